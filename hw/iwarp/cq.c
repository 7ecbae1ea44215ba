// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/slab.h>

#include "cq.h"

/* The provider has fewer statuses than the verbs. A kernel CQ holds the verbs' own. */
static u16 provider_status(enum ib_wc_status status)
{
	static const u8 statuses[IB_WC_GENERAL_ERR + 1] = {
		[IB_WC_LOC_LEN_ERR]	= SIW_WC_LOC_LEN_ERR,
		[IB_WC_LOC_PROT_ERR]	= SIW_WC_LOC_PROT_ERR,
		[IB_WC_LOC_QP_OP_ERR]	= SIW_WC_LOC_QP_OP_ERR,
		[IB_WC_WR_FLUSH_ERR]	= SIW_WC_WR_FLUSH_ERR,
		[IB_WC_BAD_RESP_ERR]	= SIW_WC_BAD_RESP_ERR,
		[IB_WC_REM_ACCESS_ERR]	= SIW_WC_REM_ACCESS_ERR,
		[IB_WC_REM_INV_REQ_ERR]	= SIW_WC_REM_INV_REQ_ERR,
	};

	if (likely(status == IB_WC_SUCCESS))
		return SIW_WC_SUCCESS;
	return statuses[status] ?: SIW_WC_GENERAL_ERR;
}

static const u8 verbs_opcodes[SIW_NUM_OPCODES] = {
	[SIW_OP_WRITE]		 = IB_WC_RDMA_WRITE,
	[SIW_OP_READ]		 = IB_WC_RDMA_READ,
	[SIW_OP_READ_LOCAL_INV]	 = IB_WC_RDMA_READ,
	[SIW_OP_SEND]		 = IB_WC_SEND,
	[SIW_OP_SEND_REMOTE_INV] = IB_WC_SEND,
	[SIW_OP_RECEIVE]	 = IB_WC_RECV,
	[SIW_OP_INVAL_STAG]	 = IB_WC_LOCAL_INV,
	[SIW_OP_REG_MR]		 = IB_WC_FAST_REG_MR,
};

static struct siw_cqe *cq_slot(const struct siw_cq *cq, u32 count)
{
	return siw_ring_slot(&cq->ring, count, sizeof(struct siw_cqe));
}

static void fill_cqe(struct siw_cqe *cqe, struct ib_qp *qp, const struct siw_completion *done)
{
	cqe->id = done->id;
	cqe->opcode = done->opcode;
	cqe->bytes = done->bytes;
	cqe->inval_stag = done->invalidated;
	if (qp->uobject) {
		cqe->status = provider_status(done->status);
		cqe->qp_id = qp->qp_num;
	} else {
		cqe->status = done->status;
		cqe->base_qp = qp;
	}
	siw_slot_mark(cqe, SIW_WQE_VALID | (done->flags & SIW_WQE_REM_INVAL));
}

static void notify_if_armed(struct siw_cq *cq, bool solicited)
{
	u32 wanted = SIW_NOTIFY_NEXT_COMPLETION | (solicited ? SIW_NOTIFY_SOLICITED : 0);

	lockdep_assert_held(&cq->ring.lock);
	/* A process arms, then polls, without our lock: one of us must see the other. */
	smp_mb();
	if (READ_ONCE(cq->arming->flags) & wanted) {
		WRITE_ONCE(cq->arming->flags, SIW_NOTIFY_NOT);
		soft_notify(&cq->notifier);
	}
}

/* Returns the slot that it filled, or NULL once the CQ has overflowed. */
const struct siw_cqe *siw_cq_add(struct siw_cq *cq, struct ib_qp *qp,
				 const struct siw_completion *completion)
{
	struct siw_cqe *cqe;
	unsigned long flags;

	spin_lock_irqsave(&cq->ring.lock, flags);
	cqe = cq_slot(cq, cq->ring.tail);
	if (likely(!siw_slot_full(cqe) && !cq->overflowed)) {
		cq->ring.tail++;
		fill_cqe(cqe, qp, completion);
		notify_if_armed(cq, completion->status || (completion->flags & SIW_WQE_SOLICITED));
	} else {
		if (!cq->overflowed)
			soft_events_raise(&cq->events, IB_EVENT_CQ_ERR);
		cq->overflowed = true;
		cqe = NULL;
	}
	spin_unlock_irqrestore(&cq->ring.lock, flags);
	return cqe;
}

/* Raises an event without a completion, as the verbs allow, if the CQ is armed. */
void siw_cq_wake(struct siw_cq *cq)
{
	unsigned long flags;

	spin_lock_irqsave(&cq->ring.lock, flags);
	notify_if_armed(cq, false);
	spin_unlock_irqrestore(&cq->ring.lock, flags);
}

/* Removes a kernel QP's completions, which would otherwise point to freed memory. */
void siw_cq_forget(struct siw_cq *cq, const struct ib_qp *qp)
{
	unsigned long flags;
	u32 from, to;

	spin_lock_irqsave(&cq->ring.lock, flags);
	to = cq->ring.head;
	for (from = to; from != cq->ring.tail; from++)
		if (cq_slot(cq, from)->base_qp != qp)
			*cq_slot(cq, to++) = *cq_slot(cq, from);
	while (cq->ring.tail != to)
		cq_slot(cq, --cq->ring.tail)->flags = 0;
	spin_unlock_irqrestore(&cq->ring.lock, flags);
}

static int siw_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct siw_cq *cq = to_siw_cq(ibcq);
	unsigned long flags;
	int count;

	spin_lock_irqsave(&cq->ring.lock, flags);
	for (count = 0; count < max && cq->ring.head != cq->ring.tail; count++) {
		struct siw_cqe *cqe = cq_slot(cq, cq->ring.head++);

		wc[count] = (struct ib_wc) {
			.wr_id = cqe->id,
			.status = cqe->status,
			.opcode = verbs_opcodes[cqe->opcode],
			.byte_len = cqe->bytes,
			.qp = cqe->base_qp,
			.ex.invalidate_rkey = cqe->inval_stag,
			.wc_flags = cqe->flags & SIW_WQE_REM_INVAL ? IB_WC_WITH_INVALIDATE : 0,
			.port_num = SOFT_PORT,
		};
		cqe->flags = 0;
	}
	spin_unlock_irqrestore(&cq->ring.lock, flags);
	return count;
}

static int siw_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags how)
{
	struct siw_cq *cq = to_siw_cq(ibcq);
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&cq->ring.lock, flags);
	cq->arming->flags |= (how & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED ?
			     SIW_NOTIFY_SOLICITED : SIW_NOTIFY_NEXT_COMPLETION;
	missed = cq->ring.head != cq->ring.tail;
	spin_unlock_irqrestore(&cq->ring.lock, flags);
	return missed && (how & IB_CQ_REPORT_MISSED_EVENTS);
}

static int siw_destroy_cq(struct ib_cq *ibcq)
{
	struct siw_cq *cq = to_siw_cq(ibcq);

	soft_notifier_cancel(&cq->notifier);
	soft_events_cancel(&cq->events);
	soft_ring_free(&cq->ring.memory);
	kfree(cq);
	return 0;
}

static struct ib_cq *siw_create_cq(struct ib_device *ibdev, int entries, int vector,
				   struct ib_ucontext *context, struct ib_udata *udata)
{
	struct siw_uresp_create_cq response = {};
	struct siw_cq *cq;
	int err;

	if (entries < 1 || entries > SIW_MAX_CQ_QUEUE)
		return ERR_PTR(-EINVAL);
	cq = kzalloc(sizeof(*cq), GFP_KERNEL_ACCOUNT);
	if (!cq)
		return ERR_PTR(-ENOMEM);
	err = siw_ring_alloc(&cq->ring, entries, sizeof(struct siw_cqe), sizeof(*cq->arming),
			     context);
	if (err) {
		kfree(cq);
		return ERR_PTR(err);
	}
	spin_lock_init(&cq->ring.lock);
	cq->ib.cqe = siw_ring_slots(&cq->ring);
	cq->arming = (void *)(cq_slot(cq, cq->ring.mask) + 1);
	soft_notifier_init(&cq->notifier, &cq->ib);
	soft_events_init(&cq->events, &cq->ib);

	response.cq_id = cq->ring.memory.pgoff;
	response.num_cqe = cq->ib.cqe;
	response.cq_key = soft_ring_offset(&cq->ring.memory);
	err = siw_respond(udata, &response, sizeof(response));
	if (err) {
		siw_destroy_cq(&cq->ib);
		return ERR_PTR(err);
	}
	return &cq->ib;
}

void siw_provide_cqs(struct ib_device *ibdev)
{
	ibdev->create_cq = siw_create_cq;
	ibdev->destroy_cq = siw_destroy_cq;
	ibdev->poll_cq = siw_poll_cq;
	ibdev->req_notify_cq = siw_req_notify_cq;
}
