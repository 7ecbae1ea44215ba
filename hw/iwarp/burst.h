/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Noticing a process that posts a stream of requests, one call each.
 *
 * A trip through TCP costs many times what a small message does. So when posts
 * follow each other closely, and the process is not waiting for them, the next
 * is left in the ring for about as long as one trip takes. While it lies there
 * the provider rings no doorbell, and the task then sends the lot together.
 * A lone request, or a reply to the peer, is never delayed.
 */
#ifndef SIW_BURST_H
#define SIW_BURST_H

#include <linux/types.h>

struct siw_qp;

/* Under the QP's lock, but for @heard. */
struct siw_burst {
	u64 sent_at;			/* when the last doorbell ended, if it was timed */
	u64 rung_at;			/* when this one began, or 0 if it is not timed */
	u32 trip_ns;			/* what sending a small message takes */
	u32 ring_head;			/* when a request was last left lying */
	u8 streak;			/* doorbells in a row that looked like a stream */
	bool lying;
	bool worthwhile;		/* the last delay gathered several requests */
	bool heard;			/* the peer has sent or written since the last doorbell */
};

void siw_burst_init(struct siw_burst *burst);
bool siw_burst_delay(struct siw_burst *burst, struct siw_qp *qp, bool unfinished);
void siw_burst_sent(struct siw_burst *burst, u32 bytes);

#endif /* SIW_BURST_H */
