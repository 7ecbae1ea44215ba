// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "qp.h"

static bool open_to_users(u8 opcode)
{
	return opcode == SIW_OP_WRITE || opcode == SIW_OP_READ || opcode == SIW_OP_SEND ||
	       opcode == SIW_OP_SEND_REMOTE_INV;
}

static struct siw_sqe *sq_slot(const struct siw_send_queue *sq, u32 count)
{
	return siw_ring_slot(&sq->ring, count, sizeof(struct siw_sqe));
}

/* Where a kernel consumer's fast registration keeps its arguments. */
static struct soft_fast_reg *fast_reg_of(struct siw_sqe *sqe)
{
	BUILD_BUG_ON(sizeof(struct soft_fast_reg) > sizeof(sqe->sge));
	return (struct soft_fast_reg *)sqe->sge;
}

bool siw_sq_has_work(const struct siw_send_queue *sq)
{
	return sq->busy || siw_slot_full(sq_slot(sq, sq->ring.head));
}

/* A hint only: the first entry of the next request, unchecked. */
u32 siw_sq_next_length(const struct siw_send_queue *sq)
{
	return READ_ONCE(sq_slot(sq, sq->ring.head)->sge[0].length);
}

/* Copies the next request out of the ring, and makes it safe to complete. */
static __always_inline bool fetch(struct siw_qp *qp)
{
	struct siw_send_queue *sq = &qp->sq;
	struct siw_sqe *slot = sq_slot(sq, sq->ring.head);
	struct siw_wqe *wqe = &sq->wqe;

	lockdep_assert_held(&qp->lock);
	if (!siw_slot_full(slot)) {
		/*
		 * The provider fills this slot, then rings only if it finds
		 * the previous one empty. One of us must see the other's store.
		 */
		smp_mb();
		if (!siw_slot_full(slot))
			return false;
	}
	memcpy(&wqe->sqe, slot, offsetofend(struct siw_sqe, sge[0]));
	barrier();	/* decide by the copy, which the process cannot change */
	if (!qp->user || wqe->sqe.num_sge > 1 || (wqe->sqe.flags & SIW_WQE_INLINE))
		memcpy(&wqe->sqe.sge[1], &slot->sge[1], SIW_MAX_INLINE);
	siw_slot_mark(slot, 0);
	sq->ring.head++;
	sq->busy = true;

	wqe->length = 0;
	wqe->done = 0;
	wqe->status = IB_WC_SUCCESS;
	if (qp->user && unlikely(!open_to_users(wqe->sqe.opcode))) {
		wqe->sqe.opcode = SIW_OP_SEND;
		wqe->status = IB_WC_LOC_QP_OP_ERR;
	}
	return true;
}

static enum ib_wc_status check_request(struct siw_qp *qp, struct siw_wqe *wqe)
{
	const struct siw_sqe *sqe = &wqe->sqe;
	const struct ib_sge *list = siw_sge_list(sqe->sge);
	bool read = siw_op_is_read(sqe->opcode);
	u64 length;

	if (read && (!qp->ord || sqe->num_sge > 1 || (sqe->flags & SIW_WQE_INLINE)))
		return IB_WC_LOC_QP_OP_ERR;
	if (sqe->flags & SIW_WQE_INLINE) {
		wqe->length = list->length;
		return wqe->length > SIW_MAX_INLINE ? IB_WC_LOC_LEN_ERR : IB_WC_SUCCESS;
	}
	if (sqe->num_sge > SIW_MAX_SGE)
		return IB_WC_LOC_QP_OP_ERR;
	length = siw_sge_total(list, sqe->num_sge);
	if (length > SIW_MAX_MESSAGE)
		return IB_WC_LOC_LEN_ERR;
	wqe->length = length;

	/* A lone entry is checked as it is copied. */
	if (sqe->num_sge > 1 && soft_check_list(qp->ib.pd, list, sqe->num_sge, 0))
		return IB_WC_LOC_PROT_ERR;
	return IB_WC_SUCCESS;
}

/* The request in progress, or else the next. The link clears sq.busy to move on. */
struct siw_wqe *siw_sq_current(struct siw_qp *qp)
{
	struct siw_wqe *wqe = &qp->sq.wqe;

	if (qp->sq.busy)
		return wqe;
	if (!fetch(qp))
		return NULL;
	if (likely(wqe->status == IB_WC_SUCCESS))
		wqe->status = check_request(qp, wqe);
	return wqe;
}

void siw_sq_change_region(struct siw_qp *qp, struct siw_wqe *wqe)
{
	enum soft_fault fault;

	if (wqe->sqe.opcode == SIW_OP_REG_MR)
		fault = soft_fast_register(qp->ib.pd, fast_reg_of(&wqe->sqe));
	else
		fault = soft_invalidate(qp->ib.pd, wqe->sqe.rkey);
	if (fault)
		wqe->status = IB_WC_MW_BIND_ERR;
}

static const struct siw_cqe *complete_request(struct siw_qp *qp, const struct siw_receipt *receipt,
					      enum ib_wc_status status)
{
	struct siw_completion completion = {
		.id = receipt->id,
		.bytes = status == IB_WC_SUCCESS ? receipt->length : 0,
		.status = status,
		.opcode = receipt->opcode,
	};

	return siw_cq_add(to_siw_cq(qp->ib.send_cq), &qp->ib, &completion);
}

void siw_sq_succeed(struct siw_qp *qp, const struct siw_receipt *receipt)
{
	const struct siw_cqe *cqe = NULL;

	if (receipt->signalled) {
		cqe = complete_request(qp, receipt, IB_WC_SUCCESS);
		if (unlikely(!cqe))
			siw_qp_end(qp, SIW_FAULT | RDMAP_LOCAL_CATASTROPHE);
	}
	WRITE_ONCE(qp->sq.last_cqe, cqe);
}

/* When the QP is flushed, its oldest unfinished request will get @status. */
void siw_sq_blame(struct siw_qp *qp, enum ib_wc_status status)
{
	WRITE_ONCE(qp->sq.blame, status);
}

/* The oldest unfinished request has failed for a reason on our side. */
void siw_sq_fail(struct siw_qp *qp, enum ib_wc_status status)
{
	siw_sq_blame(qp, status);
	siw_qp_end(qp, SIW_FAULT | RDMAP_LOCAL_CATASTROPHE);
}

/* Flushes one request, once the link is closed. The first @suspect gets the blame. */
void siw_sq_abandon(struct siw_qp *qp, const struct siw_receipt *receipt, bool suspect)
{
	enum ib_wc_status status = IB_WC_WR_FLUSH_ERR;

	lockdep_assert_held(&qp->lock);
	if (suspect && qp->sq.blame) {
		status = qp->sq.blame;
		qp->sq.blame = IB_WC_SUCCESS;
	}
	if (!qp->sq.silent)
		complete_request(qp, receipt, status);
}

void siw_sq_flush(struct siw_qp *qp)
{
	struct siw_send_queue *sq = &qp->sq;
	u32 budget = siw_ring_slots(&sq->ring) + 1;

	while (sq->busy || fetch(qp)) {
		struct siw_receipt receipt = siw_wqe_receipt(&sq->wqe);

		/* A process can refill the ring as fast as we empty it. */
		if (!budget--) {
			soft_task_kick(&qp->task);
			break;
		}
		siw_sq_abandon(qp, &receipt, true);
		sq->busy = false;
	}
	sq->blame = IB_WC_SUCCESS;
}

/* Inline data is named by kernel virtual addresses, and has no key. */
static int encode_inline(struct siw_sqe *sqe, const struct ib_send_wr *wr)
{
	void *data = &sqe->sge[1];
	u32 length = 0;
	int i;

	if (siw_sge_total(wr->sg_list, wr->num_sge) > SIW_MAX_INLINE)
		return -EINVAL;
	for (i = 0; i < wr->num_sge; i++) {
		memcpy(data + length, (void *)(uintptr_t)wr->sg_list[i].addr,
		       wr->sg_list[i].length);
		length += wr->sg_list[i].length;
	}
	sqe->sge[0].length = length;
	return 0;
}

static int encode_data(struct siw_sqe *sqe, u16 *flags, const struct ib_send_wr *wr, u8 opcode)
{
	bool read = siw_op_is_read(opcode);

	if (wr->num_sge < 0 || wr->num_sge > (read ? 1 : SIW_MAX_SGE))
		return -EINVAL;
	sqe->opcode = opcode;
	sqe->num_sge = wr->num_sge;
	if (!read && (wr->send_flags & IB_SEND_INLINE)) {
		*flags |= SIW_WQE_INLINE;
		return encode_inline(sqe, wr);
	}
	memcpy(sqe->sge, wr->sg_list, wr->num_sge * sizeof(*wr->sg_list));
	return 0;
}

static int encode_fast_reg(struct siw_sqe *sqe, const struct ib_send_wr *wr)
{
	const struct ib_fast_reg_page_list *list = wr->wr.fast_reg.page_list;

	if (wr->wr.fast_reg.page_list_len > list->max_page_list_len)
		return -EINVAL;
	sqe->opcode = SIW_OP_REG_MR;
	*fast_reg_of(sqe) = (struct soft_fast_reg) {
		.addresses = list->page_list,
		.iova = wr->wr.fast_reg.iova_start,
		.length = wr->wr.fast_reg.length,
		.count = wr->wr.fast_reg.page_list_len,
		.key = wr->wr.fast_reg.rkey,
		.block_shift = wr->wr.fast_reg.page_shift,
		.access = wr->wr.fast_reg.access_flags,
	};
	return 0;
}

static int encode(struct siw_sqe *sqe, u16 *flags, const struct ib_send_wr *wr)
{
	sqe->id = wr->wr_id;
	sqe->num_sge = 0;
	sqe->raddr = wr->wr.rdma.remote_addr;
	sqe->rkey = wr->wr.rdma.rkey;

	switch (wr->opcode) {
	case IB_WR_SEND:
		return encode_data(sqe, flags, wr, SIW_OP_SEND);
	case IB_WR_SEND_WITH_INV:
		sqe->rkey = wr->ex.invalidate_rkey;
		return encode_data(sqe, flags, wr, SIW_OP_SEND_REMOTE_INV);
	case IB_WR_RDMA_WRITE:
		return encode_data(sqe, flags, wr, SIW_OP_WRITE);
	case IB_WR_RDMA_READ:
		return encode_data(sqe, flags, wr, SIW_OP_READ);
	case IB_WR_RDMA_READ_WITH_INV:
		return wr->num_sge ? encode_data(sqe, flags, wr, SIW_OP_READ_LOCAL_INV) : -EINVAL;
	case IB_WR_LOCAL_INV:
		sqe->opcode = SIW_OP_INVAL_STAG;
		sqe->rkey = wr->ex.invalidate_rkey;
		return 0;
	case IB_WR_FAST_REG_MR:
		return encode_fast_reg(sqe, wr);
	default:
		return -EINVAL;
	}
}

static int post_one(struct siw_qp *qp, const struct ib_send_wr *wr)
{
	struct siw_sqe *slot = sq_slot(&qp->sq, qp->sq.ring.tail);
	u16 flags = SIW_WQE_VALID;
	int err;

	lockdep_assert_held(&qp->sq.ring.lock);
	if (qp->user)
		return -EOPNOTSUPP;
	if (siw_slot_full(slot))
		return -ENOMEM;
	err = encode(slot, &flags, wr);
	if (err)
		return err;

	if (qp->signal_all || (wr->send_flags & IB_SEND_SIGNALED))
		flags |= SIW_WQE_SIGNALLED;
	if (wr->send_flags & IB_SEND_SOLICITED)
		flags |= SIW_WQE_SOLICITED;
	if (wr->send_flags & IB_SEND_FENCE)
		flags |= SIW_WQE_READ_FENCE;
	siw_slot_mark(slot, flags);
	qp->sq.ring.tail++;
	return 0;
}

/* The caller's context is unknown and the engine sleeps, so the task runs it. */
static int siw_post_send(struct ib_qp *ibqp, struct ib_send_wr *wr, struct ib_send_wr **bad_wr)
{
	struct siw_qp *qp = to_siw_qp(ibqp);
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&qp->sq.ring.lock, flags);
	for (; wr; wr = wr->next) {
		err = post_one(qp, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	spin_unlock_irqrestore(&qp->sq.ring.lock, flags);
	soft_task_kick(&qp->task);
	return err;
}

void siw_provide_sending(struct ib_device *ibdev)
{
	ibdev->post_send = siw_post_send;
}
