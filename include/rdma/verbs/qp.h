/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Queue pairs. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_QP_H
#define KEEL_RDMA_VERBS_QP_H

#include <linux/atomic.h>
#include <rdma/verbs/ah.h>
#include <rdma/verbs/event.h>

enum ib_qp_type {
	IB_QPT_SMI		= 0,
	IB_QPT_GSI		= 1,
	IB_QPT_RC		= 2,
	IB_QPT_UC		= 3,
	IB_QPT_UD		= 4,
	IB_QPT_RAW_IPV6		= 5,
	IB_QPT_RAW_ETHERTYPE	= 6,
	IB_QPT_RAW_PACKET	= 8,
	IB_QPT_XRC_INI		= 9,
	IB_QPT_XRC_TGT		= 10,
	IB_QPT_MAX,
};

enum ib_sig_type {
	IB_SIGNAL_ALL_WR,
	IB_SIGNAL_REQ_WR,
};

enum ib_qp_create_flags {
	IB_QP_CREATE_IPOIB_UD_LSO		= 1 << 0,
	IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK	= 1 << 1,
	/* Bits from here up are for drivers' own use */
	IB_QP_CREATE_RESERVED_START		= 1 << 26,
	IB_QP_CREATE_RESERVED_END		= 1 << 31,
};

struct ib_qp_cap {
	u32 max_send_wr;
	u32 max_recv_wr;
	u32 max_send_sge;
	u32 max_recv_sge;
	u32 max_inline_data;
};

struct ib_qp_init_attr {
	void (*event_handler)(struct ib_event *event, void *qp_context);
	void *qp_context;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_xrcd *xrcd;		/* IB_QPT_XRC_TGT only */
	struct ib_qp_cap cap;
	enum ib_sig_type sq_sig_type;
	enum ib_qp_type qp_type;
	enum ib_qp_create_flags create_flags;
	u8 port_num;			/* IB_QPT_SMI and IB_QPT_GSI only */
	u64 reserved[4];
};

struct ib_qp_open_attr {
	void (*event_handler)(struct ib_event *event, void *qp_context);
	void *qp_context;
	u32 qp_num;
	enum ib_qp_type qp_type;
};

/* Named by their length in milliseconds, to two decimal places. */
enum ib_rnr_timeout {
	IB_RNR_TIMER_655_36,
	IB_RNR_TIMER_000_01,
	IB_RNR_TIMER_000_02,
	IB_RNR_TIMER_000_03,
	IB_RNR_TIMER_000_04,
	IB_RNR_TIMER_000_06,
	IB_RNR_TIMER_000_08,
	IB_RNR_TIMER_000_12,
	IB_RNR_TIMER_000_16,
	IB_RNR_TIMER_000_24,
	IB_RNR_TIMER_000_32,
	IB_RNR_TIMER_000_48,
	IB_RNR_TIMER_000_64,
	IB_RNR_TIMER_000_96,
	IB_RNR_TIMER_001_28,
	IB_RNR_TIMER_001_92,
	IB_RNR_TIMER_002_56,
	IB_RNR_TIMER_003_84,
	IB_RNR_TIMER_005_12,
	IB_RNR_TIMER_007_68,
	IB_RNR_TIMER_010_24,
	IB_RNR_TIMER_015_36,
	IB_RNR_TIMER_020_48,
	IB_RNR_TIMER_030_72,
	IB_RNR_TIMER_040_96,
	IB_RNR_TIMER_061_44,
	IB_RNR_TIMER_081_92,
	IB_RNR_TIMER_122_88,
	IB_RNR_TIMER_163_84,
	IB_RNR_TIMER_245_76,
	IB_RNR_TIMER_327_68,
	IB_RNR_TIMER_491_52,
};

enum ib_qp_attr_mask {
	IB_QP_STATE			= 1 << 0,
	IB_QP_CUR_STATE			= 1 << 1,
	IB_QP_EN_SQD_ASYNC_NOTIFY	= 1 << 2,
	IB_QP_ACCESS_FLAGS		= 1 << 3,
	IB_QP_PKEY_INDEX		= 1 << 4,
	IB_QP_PORT			= 1 << 5,
	IB_QP_QKEY			= 1 << 6,
	IB_QP_AV			= 1 << 7,
	IB_QP_PATH_MTU			= 1 << 8,
	IB_QP_TIMEOUT			= 1 << 9,
	IB_QP_RETRY_CNT			= 1 << 10,
	IB_QP_RNR_RETRY			= 1 << 11,
	IB_QP_RQ_PSN			= 1 << 12,
	IB_QP_MAX_QP_RD_ATOMIC		= 1 << 13,
	IB_QP_ALT_PATH			= 1 << 14,
	IB_QP_MIN_RNR_TIMER		= 1 << 15,
	IB_QP_SQ_PSN			= 1 << 16,
	IB_QP_MAX_DEST_RD_ATOMIC	= 1 << 17,
	IB_QP_PATH_MIG_STATE		= 1 << 18,
	IB_QP_CAP			= 1 << 19,
	IB_QP_DEST_QPN			= 1 << 20,
};

enum ib_qp_state {
	IB_QPS_RESET,
	IB_QPS_INIT,
	IB_QPS_RTR,
	IB_QPS_RTS,
	IB_QPS_SQD,
	IB_QPS_SQE,
	IB_QPS_ERR,
};

enum ib_mig_state {
	IB_MIG_MIGRATED,
	IB_MIG_REARM,
	IB_MIG_ARMED,
};

struct ib_qp_attr {
	enum ib_qp_state qp_state;
	enum ib_qp_state cur_qp_state;
	enum ib_mtu path_mtu;
	enum ib_mig_state path_mig_state;
	u32 qkey;
	u32 rq_psn;
	u32 sq_psn;
	u32 dest_qp_num;
	int qp_access_flags;
	struct ib_qp_cap cap;
	struct ib_ah_attr ah_attr;
	struct ib_ah_attr alt_ah_attr;
	u16 pkey_index;
	u16 alt_pkey_index;
	u8 en_sqd_async_notify;
	u8 sq_draining;
	u8 max_rd_atomic;
	u8 max_dest_rd_atomic;
	u8 min_rnr_timer;
	u8 port_num;
	u8 timeout;
	u8 retry_cnt;
	u8 rnr_retry;
	u8 alt_port_num;
	u8 alt_timeout;
	u64 reserved[4];
};

struct ib_qp {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_xrcd *xrcd;
	struct ib_qp *real_qp;		/* itself, unless it is a handle to a shared QP */
	struct ib_uobject *uobject;
	void (*event_handler)(struct ib_event *event, void *qp_context);
	void *qp_context;
	u32 qp_num;			/* set by the driver */
	enum ib_qp_type qp_type;
	atomic_t usecnt;		/* handles to a shared QP */
	u64 reserved[4];
	struct ib_core_room core;
};

/**
 * ib_create_qp() - Create a queue pair, in the reset state
 * @pd: its domain
 * @qp_init_attr: what is wanted; the capacities are updated to those granted
 *
 * Context: May sleep.
 * Return: the QP, for ib_destroy_qp(), or an ERR_PTR(): -EINVAL if a queue is
 * missing or belongs to another device, -EOPNOTSUPP for an unsupported type, or
 * the driver's error.
 */
struct ib_qp *ib_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *qp_init_attr);

/**
 * ib_modify_qp() - Change a QP's state and attributes
 * @qp: the QP
 * @qp_attr: the new values
 * @qp_attr_mask: &enum ib_qp_attr_mask, saying which of them apply
 *
 * Context: May sleep.
 * Return: 0, -EINVAL for a state or port that does not exist, or the
 * driver's error.
 */
int ib_modify_qp(struct ib_qp *qp, struct ib_qp_attr *qp_attr, int qp_attr_mask);

/**
 * ib_modify_qp_is_ok() - Check a modification against the InfiniBand state machine
 * @cur_state: the state before
 * @next_state: the state after
 * @type: the QP's type
 * @mask: the attributes given
 *
 * Context: Any.
 * Return: non-zero if the transition exists and @mask has all the attributes
 * that it requires and none that it forbids.
 */
int ib_modify_qp_is_ok(enum ib_qp_state cur_state, enum ib_qp_state next_state,
		       enum ib_qp_type type, enum ib_qp_attr_mask mask);

/**
 * ib_query_qp() - Read a QP's attributes
 * @qp: the QP
 * @qp_attr: receives the current attributes
 * @qp_attr_mask: those that are needed; the driver may give more
 * @qp_init_attr: receives the attributes fixed at creation
 *
 * Context: May sleep.
 * Return: 0, -ENOSYS, or the driver's error.
 */
int ib_query_qp(struct ib_qp *qp, struct ib_qp_attr *qp_attr, int qp_attr_mask,
		struct ib_qp_init_attr *qp_init_attr);

/**
 * ib_destroy_qp() - Destroy a queue pair
 * @qp: the QP, which survives a failure; after success no handler runs
 *
 * Context: May sleep.
 * Return: 0 or the driver's error.
 */
int ib_destroy_qp(struct ib_qp *qp);

/**
 * ib_attach_mcast() - Let a UD QP receive a multicast group's datagrams
 * @qp: the QP, to be detached before it is destroyed
 * @gid: the group's GID
 * @lid: the group's LID
 *
 * Context: May sleep.
 * Return: 0, -ENOSYS, -EINVAL for another type of QP or a unicast GID, or the
 * driver's error.
 */
int ib_attach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid);

/**
 * ib_detach_mcast() - Undo ib_attach_mcast()
 * @qp: the QP
 * @gid: the group's GID
 * @lid: the group's LID
 *
 * Context: May sleep.
 * Return: as ib_attach_mcast().
 */
int ib_detach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid);

#endif /* KEEL_RDMA_VERBS_QP_H */
