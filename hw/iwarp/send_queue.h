/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The send queue, as far as it is the same for every kind of link. */
#ifndef SIW_SEND_QUEUE_H
#define SIW_SEND_QUEUE_H

#include <hw/soft/cursor.h>

#include "ring.h"

struct siw_qp;

/* Our own copy of a work request, checked. */
struct siw_wqe {
	struct siw_sqe sqe;
	u32 length;
	u32 done;
	enum ib_wc_status status;	/* an error, once it is known to fail */
};

/* What completing a work request takes. */
struct siw_receipt {
	u64 id;
	u32 length;
	u8 opcode;
	bool signalled;
};

struct siw_send_queue {
	struct siw_ring ring;
	struct siw_wqe wqe;		/* the one in progress, if @busy */
	bool busy;
	bool silent;			/* flush without completions */
	enum ib_wc_status blame;	/* for the first request flushed */
	const struct siw_cqe *last_cqe;	/* of the last request; NULL if it had none */
};

static inline bool siw_op_is_read(u8 opcode)
{
	return opcode == SIW_OP_READ || opcode == SIW_OP_READ_LOCAL_INV;
}

/* These concern a region of our own, and send nothing. */
static inline bool siw_op_is_regional(u8 opcode)
{
	return opcode == SIW_OP_INVAL_STAG || opcode == SIW_OP_REG_MR;
}

static inline struct siw_receipt siw_wqe_receipt(const struct siw_wqe *wqe)
{
	return (struct siw_receipt) {
		.id = wqe->sqe.id,
		.length = wqe->length,
		.opcode = wqe->sqe.opcode,
		.signalled = wqe->sqe.flags & SIW_WQE_SIGNALLED,
	};
}

/* Points @cursor at the local bytes that @wqe has yet to move. */
static inline void siw_wqe_cursor(struct siw_wqe *wqe, struct ib_pd *pd, int access,
				  struct soft_cursor *cursor)
{
	if (wqe->sqe.flags & SIW_WQE_INLINE)
		soft_cursor_init_buffer(cursor, (void *)&wqe->sqe.sge[1] + wqe->done,
					wqe->length - wqe->done);
	else
		soft_cursor_init(cursor, pd, siw_sge_list(wqe->sqe.sge), wqe->done, access);
}

void siw_provide_sending(struct ib_device *ibdev);

/* For the engine, with softirqs off. */
struct siw_wqe *siw_sq_current(struct siw_qp *qp);
void siw_sq_change_region(struct siw_qp *qp, struct siw_wqe *wqe);

bool siw_sq_has_work(const struct siw_send_queue *sq);
u32 siw_sq_next_length(const struct siw_send_queue *sq);
void siw_sq_succeed(struct siw_qp *qp, const struct siw_receipt *receipt);
void siw_sq_fail(struct siw_qp *qp, enum ib_wc_status status);
void siw_sq_blame(struct siw_qp *qp, enum ib_wc_status status);
void siw_sq_abandon(struct siw_qp *qp, const struct siw_receipt *receipt, bool suspect);
void siw_sq_flush(struct siw_qp *qp);

#endif /* SIW_SEND_QUEUE_H */
