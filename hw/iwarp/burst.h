/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Noticing a process that posts a burst of requests, one call each.
 *
 * A trip through TCP costs many times what a small message does. So when a post
 * looks like part of a burst, it is left in the ring for about as long as one
 * trip takes. While it lies there the provider rings no doorbell, and the task
 * then sends the lot together. A small request that starts a burst, or stands
 * alone, is never delayed.
 */
#ifndef SIW_BURST_H
#define SIW_BURST_H

#include <linux/types.h>

struct siw_qp;

/* Under the QP's lock, but for @heard. */
struct siw_burst {
	u64 rung_at;			/* when this doorbell began, or 0 if it is not timed */
	u64 sent_at;			/* when the last one ended, likewise */
	u32 trip_ns;			/* what sending a small message takes */
	u32 start;			/* the ring's head when this burst began */
	bool delayed;			/* the last doorbell was, which ends a burst */
	u8 habit;			/* not 0 if a recent burst was long */
	bool heard;			/* the peer has sent or written since the last doorbell */
};

void siw_burst_init(struct siw_burst *burst);
bool siw_burst_delay(struct siw_burst *burst, struct siw_qp *qp, bool unfinished);
void siw_burst_sent(struct siw_burst *burst, u32 bytes);

#endif /* SIW_BURST_H */
