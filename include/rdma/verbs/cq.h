/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Completions and their queues. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_CQ_H
#define KEEL_RDMA_VERBS_CQ_H

#include <linux/atomic.h>
#include <rdma/verbs/event.h>

enum ib_wc_status {
	IB_WC_SUCCESS,
	IB_WC_LOC_LEN_ERR,
	IB_WC_LOC_QP_OP_ERR,
	IB_WC_LOC_EEC_OP_ERR,
	IB_WC_LOC_PROT_ERR,
	IB_WC_WR_FLUSH_ERR,
	IB_WC_MW_BIND_ERR,
	IB_WC_BAD_RESP_ERR,
	IB_WC_LOC_ACCESS_ERR,
	IB_WC_REM_INV_REQ_ERR,
	IB_WC_REM_ACCESS_ERR,
	IB_WC_REM_OP_ERR,
	IB_WC_RETRY_EXC_ERR,
	IB_WC_RNR_RETRY_EXC_ERR,
	IB_WC_LOC_RDD_VIOL_ERR,
	IB_WC_REM_INV_RD_REQ_ERR,
	IB_WC_REM_ABORT_ERR,
	IB_WC_INV_EECN_ERR,
	IB_WC_INV_EEC_STATE_ERR,
	IB_WC_FATAL_ERR,
	IB_WC_RESP_TIMEOUT_ERR,
	IB_WC_GENERAL_ERR,
};

enum ib_wc_opcode {
	IB_WC_SEND			= 0,
	IB_WC_RDMA_WRITE		= 1,
	IB_WC_RDMA_READ			= 2,
	IB_WC_COMP_SWAP			= 3,
	IB_WC_FETCH_ADD			= 4,
	IB_WC_BIND_MW			= 5,
	IB_WC_LOCAL_INV			= 6,
	IB_WC_LSO			= 7,
	IB_WC_FLUSH			= 8,
	IB_WC_ATOMIC_WRITE		= 9,
	/* Unknown to user space */
	IB_WC_FAST_REG_MR		= 0x40,
	IB_WC_MASKED_COMP_SWAP		= 0x41,
	IB_WC_MASKED_FETCH_ADD		= 0x42,
	/* Every receive has this bit */
	IB_WC_RECV			= 0x80,
	IB_WC_RECV_RDMA_WITH_IMM	= 0x81,
};

/* The first four have libibverbs' values, which sees them in mapped queues. */
enum ib_wc_flags {
	IB_WC_GRH			= 1 << 0,
	IB_WC_WITH_IMM			= 1 << 1,
	IB_WC_IP_CSUM_OK		= 1 << 2,
	IB_WC_WITH_INVALIDATE		= 1 << 3,
	IB_WC_WITH_NETWORK_HDR_TYPE	= 1 << 16,
};

/* What the 40 bytes ahead of a datagram hold. An IPv4 header fills the last 20. */
enum rdma_network_type {
	RDMA_NETWORK_IB,
	RDMA_NETWORK_ROCE_V1,
	RDMA_NETWORK_IPV4,
	RDMA_NETWORK_IPV6,
};

struct ib_cq;
struct ib_wc;

/* Embedded in a consumer's request, and named by wr_cqe in place of a wr_id. */
struct ib_cqe {
	void (*done)(struct ib_cq *cq, struct ib_wc *wc);
};

struct ib_wc {
	union {
		u64 wr_id;
		struct ib_cqe *wr_cqe;
	};
	enum ib_wc_status status;
	enum ib_wc_opcode opcode;
	u32 vendor_err;
	u32 byte_len;
	struct ib_qp *qp;
	union {
		__be32 imm_data;
		u32 invalidate_rkey;
	} ex;
	u32 src_qp;
	int wc_flags;
	u16 pkey_index;
	u16 slid;
	u8 sl;
	u8 dlid_path_bits;
	u8 port_num;			/* of a directed-route SMP at a switch */
	u8 network_hdr_type;		/* with IB_WC_WITH_NETWORK_HDR_TYPE */
	u32 reserved[3];
};

enum ib_cq_notify_flags {
	IB_CQ_SOLICITED			= 1 << 0,
	IB_CQ_NEXT_COMP			= 1 << 1,
	IB_CQ_SOLICITED_MASK		= IB_CQ_SOLICITED | IB_CQ_NEXT_COMP,
	IB_CQ_REPORT_MISSED_EVENTS	= 1 << 2,
};

typedef void (*ib_comp_handler)(struct ib_cq *cq, void *cq_context);

struct ib_cq {
	struct ib_device *device;
	struct ib_uobject *uobject;
	ib_comp_handler comp_handler;
	void (*event_handler)(struct ib_event *event, void *cq_context);
	void *cq_context;
	int cqe;			/* set by the driver */
	atomic_t usecnt;		/* work queues that complete here */
	u64 reserved[4];
	struct ib_core_room core;
};

/**
 * ib_create_cq() - Create a completion queue
 * @device: the device
 * @comp_handler: called once for each ib_req_notify_cq(), or NULL
 * @event_handler: called if the queue fails, or NULL
 * @cq_context: passed to both
 * @cqe: the least number of entries; the queue's cqe field has the actual one
 * @comp_vector: below the device's num_comp_vectors
 *
 * The handlers must not sleep. They never run in the call chain of a verb, and
 * a queue runs one completion handler at a time.
 *
 * Context: May sleep.
 * Return: the queue, for ib_destroy_cq(), or an ERR_PTR(): -EINVAL for a bad
 * size or vector, or the driver's error.
 */
struct ib_cq *ib_create_cq(struct ib_device *device, ib_comp_handler comp_handler,
			   void (*event_handler)(struct ib_event *, void *),
			   void *cq_context, int cqe, int comp_vector);

/**
 * ib_resize_cq() - Change a queue's size, keeping its entries
 * @cq: the queue
 * @cqe: the least number of entries
 *
 * Context: May sleep.
 * Return: 0, -EINVAL for a bad size, -ENOSYS, or the driver's error.
 */
int ib_resize_cq(struct ib_cq *cq, int cqe);

/**
 * ib_modify_cq() - Hold back notifications to batch them
 * @cq: the queue
 * @cq_count: completions that end the wait
 * @cq_period: microseconds that end the wait
 *
 * Context: May sleep.
 * Return: 0, -ENOSYS, or the driver's error.
 */
int ib_modify_cq(struct ib_cq *cq, u16 cq_count, u16 cq_period);

/**
 * ib_destroy_cq() - Destroy a completion queue
 * @cq: the queue, which survives a failure; after success no handler runs
 *
 * Context: May sleep.
 * Return: 0, -EBUSY while a QP or SRQ uses it, or the driver's error.
 */
int ib_destroy_cq(struct ib_cq *cq);

/**
 * ib_wc_status_msg() - Describe a completion status for a log
 * @status: the status
 *
 * Return: a static string, for any value.
 */
const char *ib_wc_status_msg(enum ib_wc_status status) __attribute_const__;

#endif /* KEEL_RDMA_VERBS_CQ_H */
