// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Carrying out work requests through a pipe, with the checks that a peer would make. */
#include <hw/soft/local.h>

#include "pipe.h"
#include "terminate.h"

/* The peer refuses the request, as it would with a Terminate. */
static void refuse(struct siw_qp *qp, struct siw_qp *peer, enum siw_reason reason)
{
	siw_qp_end(peer, SIW_FAULT | reason);
	siw_qp_end(qp, SIW_TERMINATED | reason);
}

/* Moves @length bytes, ends both cursors, and returns the fault of @remote. */
static __always_inline enum soft_fault copy(struct siw_wqe *wqe, struct soft_cursor *own,
					    struct soft_cursor *remote, u32 length, bool read)
{
	struct soft_faults faults;

	faults = soft_cursor_copy(read ? own : remote, read ? remote : own, length);
	soft_cursor_end(own);
	soft_cursor_end(remote);
	if (unlikely(read ? faults.to : faults.from))
		wqe->status = IB_WC_LOC_PROT_ERR;
	return read ? faults.from : faults.to;
}

static enum siw_reason access_memory(struct siw_qp *qp, struct siw_qp *peer, struct siw_wqe *wqe,
				     u32 length)
{
	bool read = siw_op_is_read(wqe->sqe.opcode);
	int access = read ? IB_ACCESS_REMOTE_READ : IB_ACCESS_REMOTE_WRITE;
	struct ib_sge range = { wqe->sqe.raddr, wqe->length, wqe->sqe.rkey };
	struct soft_cursor own, remote;
	enum soft_fault fault;

	if (unlikely(!(READ_ONCE(peer->access) & access)) && length)
		return RDMAP_NO_RIGHTS;
	siw_wqe_cursor(wqe, qp->ib.pd, read ? IB_ACCESS_LOCAL_WRITE : 0, &own);
	soft_cursor_init(&remote, peer->ib.pd, &range, wqe->done, access);
	fault = copy(wqe, &own, &remote, length, read);
	if (unlikely(fault))
		return read ? siw_read_fault_reason(fault) : siw_write_fault_reason(fault);
	if (!read && length)
		siw_qp_written(peer, wqe->length);
	return SIW_FINE;
}

static enum siw_reason deliver_send(struct siw_qp *qp, struct siw_qp *peer, struct siw_wqe *wqe,
				    u32 length)
{
	struct siw_send_piece piece = {
		.length = wqe->length - wqe->done,
		.stag = wqe->sqe.rkey,
		.flags = wqe->sqe.flags & SIW_WQE_SOLICITED,
	};
	enum siw_reason reason = SIW_FINE;
	struct soft_cursor own, remote;

	if (wqe->sqe.opcode == SIW_OP_SEND_REMOTE_INV)
		piece.flags |= SIW_WQE_REM_INVAL;

	/* A send that could never have left must not use up a receive. */
	siw_wqe_cursor(wqe, qp->ib.pd, 0, &own);
	if (unlikely(soft_cursor_check(&own, length)))
		wqe->status = IB_WC_LOC_PROT_ERR;
	else
		reason = siw_rq_open(peer, &piece, &remote) ?:
			 siw_rq_advance(&peer->rq, length, copy(wqe, &own, &remote, length, false));
	soft_cursor_end(&own);
	if (reason || wqe->status || length < piece.length)
		return reason;
	return siw_rq_finish(peer, &piece);
}

/* Returns false if the connection is over. The peer's close will say so, if we do not. */
static bool move_chunk(struct siw_qp *qp, struct pipe_end *far, struct siw_wqe *wqe, u32 length)
{
	bool send = wqe->sqe.opcode == SIW_OP_SEND || wqe->sqe.opcode == SIW_OP_SEND_REMOTE_INV;
	struct siw_qp *peer = far->qp;
	enum siw_reason reason;

	lockdep_assert_held(&far->lock);
	if (unlikely(!peer || siw_qp_ending(peer)))
		return false;
	reason = send ? deliver_send(qp, peer, wqe, length) : access_memory(qp, peer, wqe, length);
	if (unlikely(reason)) {
		refuse(qp, peer, reason);
		return false;
	}
	wqe->done += length;
	siw_count(qp->dev, SIW_COUNT_LOCAL_BYTES, length);
	return true;
}

static void finish_request(struct siw_qp *qp, struct siw_wqe *wqe)
{
	struct siw_receipt receipt = siw_wqe_receipt(wqe);

	if (unlikely(wqe->sqe.opcode == SIW_OP_READ_LOCAL_INV) &&
	    soft_invalidate(qp->ib.pd, wqe->sqe.sge[0].lkey)) {
		siw_sq_fail(qp, IB_WC_LOC_PROT_ERR);
		return;
	}
	qp->sq.busy = false;
	if (receipt.signalled)
		siw_sq_succeed(qp, &receipt);
}

/* What a request costs against the budget, besides its bytes. */
#define REQUEST_COST	SZ_1K

/* Does one chunk of one request. Returns its cost, or 0 if there is nothing to do. */
static u32 step(struct siw_qp *qp, struct pipe_end *far)
{
	struct siw_wqe *wqe = siw_sq_current(qp);
	bool moved = true;
	u32 length;

	if (!wqe)
		return 0;
	length = min_t(u32, wqe->length - wqe->done, SOFT_LOCAL_CHUNK);
	if (unlikely(siw_op_is_regional(wqe->sqe.opcode))) {
		siw_sq_change_region(qp, wqe);
	} else if (likely(!wqe->status)) {
		spin_lock(&far->lock);
		moved = move_chunk(qp, far, wqe, length);
		spin_unlock(&far->lock);
	}
	if (unlikely(!moved))
		return 0;
	if (unlikely(wqe->status))
		siw_sq_fail(qp, wqe->status);
	else if (wqe->done == wqe->length)
		finish_request(qp, wqe);
	return length + REQUEST_COST;
}

/* Does about a chunk's worth. Returns its cost, or 0 if nothing is left to do. */
static u32 run_briefly(struct siw_qp *qp, struct pipe_end *far)
{
	u32 spent = 0, cost;

	local_bh_disable();
	do {
		cost = siw_qp_ending(qp) ? 0 : step(qp, far);
		spent += cost;
	} while (cost && spent < SOFT_LOCAL_CHUNK);
	local_bh_enable();
	return cost ? spent : 0;
}

void siw_pipe_run(struct siw_qp *qp)
{
	struct pipe_end *far = end_of(qp)->far;
	u32 spent = 0, cost;

	while ((cost = run_briefly(qp, far))) {
		spent += cost;
		if (spent >= SIW_ENGINE_BUDGET) {
			soft_task_kick(&qp->task);
			return;
		}
	}
}
