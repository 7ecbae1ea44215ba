// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/slab.h>

#include "qp.h"

struct siw_srq {
	struct ib_srq ib;
	struct siw_ring ring;
	spinlock_t take_lock;		/* ring.head and @limit */
	u32 limit;
	struct soft_events events;
};

static struct siw_srq *to_siw_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct siw_srq, ib);
}

static struct siw_rqe *rq_slot(const struct siw_ring *ring, u32 count)
{
	return siw_ring_slot(ring, count, sizeof(struct siw_rqe));
}

/* A hint, for callers that hold no lock. */
bool siw_rq_has_work(const struct siw_recv_queue *rq)
{
	return siw_slot_full(rq_slot(&rq->ring, READ_ONCE(rq->ring.head)));
}

static bool take(struct siw_ring *ring, struct siw_rqe *copy)
{
	struct siw_rqe *slot = rq_slot(ring, ring->head);

	if (!siw_slot_full(slot))
		return false;
	memcpy(copy, slot, offsetofend(struct siw_rqe, sge[0]));
	barrier();	/* decide by the copy, which the process cannot change */
	if (copy->num_sge > 1)
		memcpy(&copy->sge[1], &slot->sge[1], sizeof(slot->sge) - sizeof(slot->sge[0]));
	siw_slot_mark(slot, 0);
	WRITE_ONCE(ring->head, ring->head + 1);
	return true;
}

static bool take_shared(struct siw_srq *srq, struct siw_rqe *copy)
{
	bool taken;

	spin_lock(&srq->take_lock);
	taken = take(&srq->ring, copy);
	/* The ring has no count: fewer than n are left if the nth is not there. */
	if (srq->limit && !siw_slot_full(rq_slot(&srq->ring, srq->ring.head + srq->limit - 1))) {
		srq->limit = 0;
		soft_events_raise(&srq->events, IB_EVENT_SRQ_LIMIT_REACHED);
	}
	spin_unlock(&srq->take_lock);
	return taken;
}

static struct ib_pd *buffer_domain(const struct siw_qp *qp)
{
	return qp->ib.srq ? qp->ib.srq->pd : qp->ib.pd;
}

/* The flush that follows completes the receive with @status. */
static enum siw_reason fail_receive(struct siw_recv_queue *rq, enum ib_wc_status status,
				    enum siw_reason reason)
{
	rq->status = status;
	return reason;
}

static enum siw_reason begin_receive(struct siw_qp *qp)
{
	struct siw_recv_queue *rq = &qp->rq;
	const struct ib_sge *list = siw_sge_list(rq->rqe.sge);

	rq->busy = qp->ib.srq ? take_shared(to_siw_srq(qp->ib.srq), &rq->rqe) :
				take(&rq->ring, &rq->rqe);
	if (unlikely(!rq->busy))
		return DDP_NO_BUFFER;
	if (unlikely(rq->rqe.num_sge > SIW_MAX_SGE))
		return fail_receive(rq, IB_WC_LOC_QP_OP_ERR, RDMAP_LOCAL_CATASTROPHE);
	if (rq->rqe.num_sge > 1 &&
	    soft_check_list(buffer_domain(qp), list, rq->rqe.num_sge, IB_ACCESS_LOCAL_WRITE))
		return fail_receive(rq, IB_WC_LOC_PROT_ERR, RDMAP_LOCAL_CATASTROPHE);
	rq->capacity = min_t(u64, siw_sge_total(list, rq->rqe.num_sge), SIW_MAX_MESSAGE);
	return SIW_FINE;
}

enum siw_reason siw_rq_open(struct siw_qp *qp, const struct siw_send_piece *piece,
			    struct soft_cursor *cursor)
{
	struct siw_recv_queue *rq = &qp->rq;

	if ((piece->flags & SIW_WQE_REM_INVAL) &&
	    soft_may_invalidate_remotely(qp->ib.pd, piece->stag))
		return RDMAP_CANNOT_INVALIDATE;
	if (!rq->busy) {
		enum siw_reason reason = begin_receive(qp);

		if (unlikely(reason))
			return reason;
	}
	if (unlikely(piece->length > rq->capacity - rq->done))
		return fail_receive(rq, IB_WC_LOC_LEN_ERR, DDP_TOO_LONG);
	soft_cursor_init(cursor, buffer_domain(qp), siw_sge_list(rq->rqe.sge), rq->done,
			 IB_ACCESS_LOCAL_WRITE);
	return SIW_FINE;
}

enum siw_reason siw_rq_advance(struct siw_recv_queue *rq, u32 length, enum soft_fault fault)
{
	if (unlikely(fault))
		return fail_receive(rq, IB_WC_LOC_PROT_ERR, RDMAP_LOCAL_CATASTROPHE);
	rq->done += length;
	return SIW_FINE;
}

static void forget_receive(struct siw_recv_queue *rq)
{
	rq->busy = false;
	rq->done = 0;
	rq->status = IB_WC_SUCCESS;
}

static bool complete_receive(struct siw_qp *qp, struct siw_completion *completion)
{
	completion->id = qp->rq.rqe.id;
	completion->opcode = SIW_OP_RECEIVE;
	forget_receive(&qp->rq);
	return siw_cq_add(to_siw_cq(qp->ib.recv_cq), &qp->ib, completion);
}

enum siw_reason siw_rq_finish(struct siw_qp *qp, const struct siw_send_piece *piece)
{
	struct siw_completion completion = { .bytes = qp->rq.done, .flags = piece->flags };

	if (piece->flags & SIW_WQE_REM_INVAL) {
		if (soft_invalidate(qp->ib.pd, piece->stag))
			return RDMAP_CANNOT_INVALIDATE;
		completion.invalidated = piece->stag;
	}
	return complete_receive(qp, &completion) ? SIW_FINE : RDMAP_LOCAL_CATASTROPHE;
}

/* Gives up on a ringful at most. What is posted meanwhile brings us back. */
static void abandon_receives(struct siw_qp *qp, bool complete)
{
	struct siw_recv_queue *rq = &qp->rq;
	u32 budget = siw_ring_slots(&rq->ring) + 1;

	lockdep_assert_held(&qp->lock);
	while (budget-- && (rq->busy || (!qp->ib.srq && take(&rq->ring, &rq->rqe)))) {
		struct siw_completion completion = { .status = rq->status ?: IB_WC_WR_FLUSH_ERR };

		if (complete)
			complete_receive(qp, &completion);
		else
			forget_receive(rq);
	}
}

void siw_rq_flush(struct siw_qp *qp)
{
	abandon_receives(qp, true);
}

void siw_rq_discard(struct siw_qp *qp)
{
	abandon_receives(qp, false);
}

static int post_one(struct siw_ring *ring, const struct ib_recv_wr *wr)
{
	struct siw_rqe *slot = rq_slot(ring, ring->tail);

	lockdep_assert_held(&ring->lock);
	if (!ring->memory.base || wr->num_sge < 0 || wr->num_sge > SIW_MAX_SGE)
		return -EINVAL;
	if (siw_slot_full(slot))
		return -ENOMEM;
	slot->id = wr->wr_id;
	slot->num_sge = wr->num_sge;
	memcpy(slot->sge, wr->sg_list, wr->num_sge * sizeof(*wr->sg_list));
	siw_slot_mark(slot, SIW_WQE_VALID);
	ring->tail++;
	return 0;
}

static int post_receives(struct siw_ring *ring, struct ib_recv_wr *wr, struct ib_recv_wr **bad_wr)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&ring->lock, flags);
	for (; wr; wr = wr->next) {
		err = post_one(ring, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	spin_unlock_irqrestore(&ring->lock, flags);
	return err;
}

static int siw_post_recv(struct ib_qp *ibqp, struct ib_recv_wr *wr, struct ib_recv_wr **bad_wr)
{
	struct siw_qp *qp = to_siw_qp(ibqp);
	int err = post_receives(&qp->rq.ring, wr, bad_wr);

	/* Either the flush sees these receives, or we see the ending's cmpxchg(). */
	smp_mb();
	if (siw_qp_ending(qp))
		soft_task_kick(&qp->task);
	return err;
}

static int siw_post_srq_recv(struct ib_srq *ibsrq, struct ib_recv_wr *wr,
			     struct ib_recv_wr **bad_wr)
{
	return post_receives(&to_siw_srq(ibsrq)->ring, wr, bad_wr);
}

static int siw_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr,
			  enum ib_srq_attr_mask mask, struct ib_udata *udata)
{
	struct siw_srq *srq = to_siw_srq(ibsrq);

	if (mask & ~IB_SRQ_LIMIT)
		return -EOPNOTSUPP;
	if (!mask)
		return 0;
	if (attr->srq_limit > siw_ring_slots(&srq->ring))
		return -EINVAL;
	spin_lock_bh(&srq->take_lock);
	srq->limit = attr->srq_limit;
	spin_unlock_bh(&srq->take_lock);
	return 0;
}

static int siw_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct siw_srq *srq = to_siw_srq(ibsrq);

	attr->max_wr = siw_ring_slots(&srq->ring);
	attr->max_sge = SIW_MAX_SGE;
	attr->srq_limit = READ_ONCE(srq->limit);
	return 0;
}

static int siw_destroy_srq(struct ib_srq *ibsrq)
{
	struct siw_srq *srq = to_siw_srq(ibsrq);

	soft_events_cancel(&srq->events);
	soft_ring_free(&srq->ring.memory);
	kfree(srq);
	return 0;
}

/* An SRQ starts unarmed: the verbs give srq_limit no meaning at creation. */
static struct ib_srq *siw_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *init,
				     struct ib_udata *udata)
{
	struct siw_uresp_create_srq response = {};
	struct ib_srq_attr *attr = &init->attr;
	struct siw_srq *srq;
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return ERR_PTR(-EOPNOTSUPP);
	if (!attr->max_wr || attr->max_wr > SIW_MAX_SRQ_QUEUE || attr->max_sge > SIW_MAX_SGE)
		return ERR_PTR(-EINVAL);
	srq = kzalloc(sizeof(*srq), GFP_KERNEL_ACCOUNT);
	if (!srq)
		return ERR_PTR(-ENOMEM);
	err = siw_ring_alloc(&srq->ring, attr->max_wr, sizeof(struct siw_rqe), 0,
			     soft_pd_context(pd));
	if (err) {
		kfree(srq);
		return ERR_PTR(err);
	}
	spin_lock_init(&srq->ring.lock);
	spin_lock_init(&srq->take_lock);
	soft_events_init(&srq->events, &srq->ib);
	siw_query_srq(&srq->ib, attr);

	response.num_rqe = attr->max_wr;
	response.srq_key = soft_ring_offset(&srq->ring.memory);
	err = siw_respond(udata, &response, sizeof(response));
	if (err) {
		siw_destroy_srq(&srq->ib);
		return ERR_PTR(err);
	}
	return &srq->ib;
}

void siw_provide_receiving(struct ib_device *ibdev)
{
	ibdev->post_recv = siw_post_recv;
	ibdev->create_srq = siw_create_srq;
	ibdev->modify_srq = siw_modify_srq;
	ibdev->query_srq = siw_query_srq;
	ibdev->destroy_srq = siw_destroy_srq;
	ibdev->post_srq_recv = siw_post_srq_recv;
}
