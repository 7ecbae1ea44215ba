/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Same-host delivery: the link of two QPs that exchange data by one copy.
 *
 * The engine of the QP that posted does all the work. For each chunk it takes
 * the lock of the far end of the pipe, which stands where the peer's socket
 * lock would: it covers the peer's receive queue, and keeps the peer from
 * closing. Nobody holds the locks of both ends, or of both QPs.
 */
#ifndef SIW_PIPE_H
#define SIW_PIPE_H

#include "qp.h"

struct siw_pipe;

struct pipe_end {
	struct siw_link link;
	struct siw_pipe *pipe;
	struct pipe_end *far;
	spinlock_t lock;		/* the two below, and what arrives for @qp */
	struct siw_qp *qp;
	bool hung_up;			/* the far end has closed */
} ____cacheline_aligned_in_smp;

static inline struct pipe_end *end_of(struct siw_qp *qp)
{
	return container_of(qp->link, struct pipe_end, link);
}

void siw_pipe_run(struct siw_qp *qp);

#endif /* SIW_PIPE_H */
