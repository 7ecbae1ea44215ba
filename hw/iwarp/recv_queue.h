/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Receive queues, private and shared, and the placing of a Send in one. */
#ifndef SIW_RECV_QUEUE_H
#define SIW_RECV_QUEUE_H

#include <hw/soft/cursor.h>

#include "ring.h"
#include "wire.h"

struct siw_qp;

/* Under the link's lock, and under the QP's once the link has closed. */
struct siw_recv_queue {
	struct siw_ring ring;		/* unused with an SRQ */
	struct siw_rqe rqe;		/* our copy of the one being filled, if @busy */
	u32 capacity;
	u32 done;
	enum ib_wc_status status;	/* an error, once it is known to fail */
	bool busy;
};

/* A Send, or a piece of one. */
struct siw_send_piece {
	u32 length;			/* what must fit in the rest of the buffer */
	u32 stag;			/* with SIW_WQE_REM_INVAL */
	u8 flags;			/* SIW_WQE_SOLICITED, SIW_WQE_REM_INVAL */
};

void siw_provide_receiving(struct ib_device *ibdev);

/*
 * With softirqs off: siw_rq_open() points a cursor at the place for a piece.
 * The link copies, and gives the outcome to siw_rq_advance(). After the last
 * piece it calls siw_rq_finish().
 */
enum siw_reason siw_rq_open(struct siw_qp *qp, const struct siw_send_piece *piece,
			    struct soft_cursor *cursor);
enum siw_reason siw_rq_advance(struct siw_recv_queue *rq, u32 length, enum soft_fault fault);
enum siw_reason siw_rq_finish(struct siw_qp *qp, const struct siw_send_piece *piece);

bool siw_rq_has_work(const struct siw_recv_queue *rq);
void siw_rq_flush(struct siw_qp *qp);
void siw_rq_discard(struct siw_qp *qp);

#endif /* SIW_RECV_QUEUE_H */
