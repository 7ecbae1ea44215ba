/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A queue pair, and the link that carries its connection: a TCP socket, or a
 * pipe to another QP of this host.
 *
 * Two locks cover a QP. @lock, a mutex, belongs to whoever runs its engine:
 * the doorbell, the QP's task or a verb. The engine sends, and makes every
 * change of stage. The link's own lock (the socket's, or the pipe end's) covers
 * what arrives, and the receive queue with it.
 *
 * Anyone may end a connection, from any context, with siw_qp_end(). That only
 * records the cause. The engine then closes the link, which shuts out arrivals
 * for good, and flushes both queues as their only user.
 */
#ifndef SIW_QP_H
#define SIW_QP_H

#include <linux/kref.h>

#include "cq.h"
#include "recv_queue.h"
#include "send_queue.h"

enum siw_stage {
	SIW_IDLE,
	SIW_CONNECTING,
	SIW_CONNECTED,
	SIW_ENDED,
	SIW_DESTROYED,
};

/* An ending is one of these, ORed with a detail. */
enum siw_cause {
	SIW_CLOSED	= 1 << 24,	/* gracefully, by our consumer */
	SIW_ABORTED	= 2 << 24,	/* abortively, by our consumer */
	SIW_PEER_CLOSED	= 3 << 24,
	SIW_LOST	= 4 << 24,	/* detail: a positive errno */
	SIW_FAULT	= 5 << 24,	/* detail: the siw_reason to tell the peer */
	SIW_TERMINATED	= 6 << 24,	/* detail: the siw_reason that the peer gave */
};

#define SIW_CAUSE(ending)	((ending) & 0xff000000)
#define SIW_DETAIL(ending)	((ending) & 0x00ffffff)

/* The bytes that an engine moves before it lets other work run. */
#define SIW_ENGINE_BUDGET	SZ_1M

/* Each kind of link starts with a pointer to one of these. */
struct siw_link_ops {
	/* Does what is due, without waiting. */
	void (*run)(struct siw_qp *qp);
	/* Stands in for @run when a process has posted. Optional. */
	void (*doorbell)(struct siw_qp *qp);
	/* Parts from the QP, in the way that its ending calls for. */
	void (*close)(struct siw_qp *qp);
};

struct siw_link {
	const struct siw_link_ops *ops;
};

struct siw_qp {
	struct ib_qp ib;
	struct siw_device *dev;
	struct mutex lock;		/* the engine; see above */
	struct siw_link *link;		/* while connecting or connected */
	struct iw_cm_id *id;		/* likewise */
	u32 ending;			/* zero, then set once */
	enum siw_stage stage;
	enum ib_qp_state idle_state;	/* what to report before a connection */
	int access;			/* what the peer may do */
	u8 ird;
	u8 ord;
	bool user;
	bool signal_all;
	struct siw_send_queue sq;
	struct siw_recv_queue rq;
	struct soft_task task;
	struct soft_events events;
	struct list_head ended_node;
	struct kref ref;
};

static inline struct siw_qp *to_siw_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct siw_qp, ib);
}

static inline bool siw_qp_ending(const struct siw_qp *qp)
{
	return unlikely(READ_ONCE(qp->ending));
}

/*
 * The peer has written @length bytes. With no RNR retry, iWARP senders wait for
 * credits, which come as a write of one word. One that has used up its credits
 * may be asleep on its send CQ with nothing left to complete: ib_send_bw -e is,
 * whenever it outruns its receiver, and only a slow device saves it.
 */
static inline void siw_qp_written(struct siw_qp *qp, u32 length)
{
	if (unlikely(length <= sizeof(u64)) && qp->user && qp->ib.send_cq != qp->ib.recv_cq &&
	    READ_ONCE(qp->sq.wqe.sqe.opcode) == SIW_OP_SEND)
		siw_cq_wake(to_siw_cq(qp->ib.send_cq));
}

void siw_provide_qps(struct siw_device *dev);
void siw_abort_qps(struct siw_device *dev);
void siw_qps_exit(void);

struct siw_qp *siw_qp_find(struct siw_device *dev, u32 qpn);
void siw_qp_put(struct siw_qp *qp);
void siw_qp_end(struct siw_qp *qp, u32 ending);
void siw_qp_run(struct siw_qp *qp);

#endif /* SIW_QP_H */
