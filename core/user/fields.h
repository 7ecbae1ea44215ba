/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The user-space ABI repeats the kernel's structures in other layouts, under
 * the same member names. Each set of members is listed once, here, for every
 * layout and both directions.
 */
#ifndef KEEL_USER_FIELDS_H
#define KEEL_USER_FIELDS_H

#define COPY_QP_CAP(to, from) do {						\
	typeof(to) to_ = (to);							\
	typeof(from) from_ = (from);						\
										\
	to_->max_inline_data = from_->max_inline_data;				\
	to_->max_recv_sge = from_->max_recv_sge;				\
	to_->max_recv_wr = from_->max_recv_wr;					\
	to_->max_send_sge = from_->max_send_sge;				\
	to_->max_send_wr = from_->max_send_wr;					\
} while (0)

/* The QP attributes that are numbers, and can be both set and queried. */
#define COPY_QP_SETTINGS(to, from) do {						\
	typeof(to) to_ = (to);							\
	typeof(from) from_ = (from);						\
										\
	to_->alt_pkey_index = from_->alt_pkey_index;				\
	to_->alt_port_num = from_->alt_port_num;				\
	to_->alt_timeout = from_->alt_timeout;					\
	to_->cur_qp_state = from_->cur_qp_state;				\
	to_->dest_qp_num = from_->dest_qp_num;					\
	to_->max_dest_rd_atomic = from_->max_dest_rd_atomic;			\
	to_->max_rd_atomic = from_->max_rd_atomic;				\
	to_->min_rnr_timer = from_->min_rnr_timer;				\
	to_->path_mig_state = from_->path_mig_state;				\
	to_->path_mtu = from_->path_mtu;					\
	to_->pkey_index = from_->pkey_index;					\
	to_->port_num = from_->port_num;					\
	to_->qkey = from_->qkey;						\
	to_->qp_access_flags = from_->qp_access_flags;				\
	to_->qp_state = from_->qp_state;					\
	to_->retry_cnt = from_->retry_cnt;					\
	to_->rnr_retry = from_->rnr_retry;					\
	to_->rq_psn = from_->rq_psn;						\
	to_->sq_psn = from_->sq_psn;						\
	to_->timeout = from_->timeout;						\
} while (0)

/* An address, without its global route. */
#define COPY_LOCAL_ROUTE(to, from) do {						\
	typeof(to) to_ = (to);							\
	typeof(from) from_ = (from);						\
										\
	to_->dlid = from_->dlid;						\
	to_->port_num = from_->port_num;					\
	to_->sl = from_->sl;							\
	to_->src_path_bits = from_->src_path_bits;				\
	to_->static_rate = from_->static_rate;					\
} while (0)

#define COPY_GLOBAL_ROUTE(to, from) do {					\
	typeof(to) to_ = (to);							\
	typeof(from) from_ = (from);						\
										\
	memcpy(&to_->dgid, &from_->dgid, sizeof(to_->dgid));			\
	to_->flow_label = from_->flow_label;					\
	to_->hop_limit = from_->hop_limit;					\
	to_->sgid_index = from_->sgid_index;					\
	to_->traffic_class = from_->traffic_class;				\
} while (0)

#define COPY_PATH_RECORD(to, from) do {						\
	typeof(to) to_ = (to);							\
	typeof(from) from_ = (from);						\
										\
	memcpy(&to_->dgid, &from_->dgid, sizeof(to_->dgid));			\
	memcpy(&to_->sgid, &from_->sgid, sizeof(to_->sgid));			\
	to_->dlid = from_->dlid;						\
	to_->flow_label = from_->flow_label;					\
	to_->hop_limit = from_->hop_limit;					\
	to_->mtu = from_->mtu;							\
	to_->mtu_selector = from_->mtu_selector;				\
	to_->numb_path = from_->numb_path;					\
	to_->packet_life_time = from_->packet_life_time;			\
	to_->packet_life_time_selector = from_->packet_life_time_selector;	\
	to_->pkey = from_->pkey;						\
	to_->preference = from_->preference;					\
	to_->rate = from_->rate;						\
	to_->rate_selector = from_->rate_selector;				\
	to_->raw_traffic = from_->raw_traffic;					\
	to_->reversible = from_->reversible;					\
	to_->sl = from_->sl;							\
	to_->slid = from_->slid;						\
	to_->traffic_class = from_->traffic_class;				\
} while (0)

/* The terms of a connection, without the private data itself. */
#define COPY_CONN_TERMS(to, from) do {						\
	typeof(to) to_ = (to);							\
	typeof(from) from_ = (from);						\
										\
	to_->flow_control = from_->flow_control;				\
	to_->initiator_depth = from_->initiator_depth;				\
	to_->private_data_len = from_->private_data_len;			\
	to_->qp_num = from_->qp_num;						\
	to_->responder_resources = from_->responder_resources;			\
	to_->retry_count = from_->retry_count;					\
	to_->rnr_retry_count = from_->rnr_retry_count;				\
	to_->srq = from_->srq;							\
} while (0)

#endif /* KEEL_USER_FIELDS_H */
