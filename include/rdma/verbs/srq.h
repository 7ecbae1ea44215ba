/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Shared receive queues. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_SRQ_H
#define KEEL_RDMA_VERBS_SRQ_H

#include <linux/atomic.h>
#include <rdma/verbs/event.h>

enum ib_srq_type {
	IB_SRQT_BASIC,
	IB_SRQT_XRC,
};

enum ib_srq_attr_mask {
	IB_SRQ_MAX_WR	= 1 << 0,
	IB_SRQ_LIMIT	= 1 << 1,
};

struct ib_srq_attr {
	u32 max_wr;
	u32 max_sge;
	u32 srq_limit;
};

struct ib_srq_init_attr {
	void (*event_handler)(struct ib_event *event, void *srq_context);
	void *srq_context;
	struct ib_srq_attr attr;
	enum ib_srq_type srq_type;
	union {
		struct {
			struct ib_xrcd *xrcd;
			struct ib_cq *cq;
		} xrc;
		u64 reserved[4];
	} ext;
};

struct ib_srq {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_uobject *uobject;
	void (*event_handler)(struct ib_event *event, void *srq_context);
	void *srq_context;
	enum ib_srq_type srq_type;
	atomic_t usecnt;		/* QPs that receive here */
	union {
		struct {
			struct ib_xrcd *xrcd;
			struct ib_cq *cq;
			u32 srq_num;	/* set by the driver */
		} xrc;
		u64 reserved[5];
	} ext;
	struct ib_core_room core;
};

/**
 * ib_create_srq() - Create a shared receive queue
 * @pd: its domain
 * @srq_init_attr: what is wanted; the sizes are updated to those granted
 *
 * Context: May sleep.
 * Return: the queue, for ib_destroy_srq(), or an ERR_PTR(): -ENOSYS, -EINVAL
 * for an XRC queue without a domain and CQ, or the driver's error.
 */
struct ib_srq *ib_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *srq_init_attr);

/**
 * ib_modify_srq() - Resize a queue or arm its limit event
 * @srq: the queue
 * @srq_attr: the new values
 * @srq_attr_mask: which of them apply
 *
 * Context: May sleep.
 * Return: 0, -ENOSYS, or the driver's error.
 */
int ib_modify_srq(struct ib_srq *srq, struct ib_srq_attr *srq_attr,
		  enum ib_srq_attr_mask srq_attr_mask);

/**
 * ib_query_srq() - Read a queue's sizes and limit
 * @srq: the queue
 * @srq_attr: the answer
 *
 * Context: May sleep.
 * Return: 0, -ENOSYS, or the driver's error.
 */
int ib_query_srq(struct ib_srq *srq, struct ib_srq_attr *srq_attr);

/**
 * ib_destroy_srq() - Destroy a shared receive queue
 * @srq: the queue, which survives a failure; after success no handler runs
 *
 * Context: May sleep.
 * Return: 0, -EBUSY while a QP uses it, or the driver's error.
 */
int ib_destroy_srq(struct ib_srq *srq);

#endif /* KEEL_RDMA_VERBS_SRQ_H */
