// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/sched/clock.h>
#include <linux/sched/rt.h>

#include "burst.h"
#include "qp.h"

/* A trip is measured, so that these rules suit a fast machine and a slow one. */
#define MIN_TRIP_NS		(4 * NSEC_PER_USEC)
#define FIRST_TRIP_NS		(10 * NSEC_PER_USEC)
#define MAX_TRIP_NS		(200 * NSEC_PER_USEC)
#define SMALL_MESSAGE		SZ_8K

/* Posts no more than this many trips apart follow each other closely. */
#define CLOSE_TRIPS		4

/* From this many requests, sending them together wins back more than the delay. */
#define LONG_BURST		4

/* So that one request between long bursts, a flag or a fence, does not break the habit. */
#define HABIT_MEMORY		2

void siw_burst_init(struct siw_burst *burst)
{
	burst->trip_ns = FIRST_TRIP_NS;
}

/* A process that had waited for its last request would have reaped its completion. */
static bool last_is_unreaped(const struct siw_qp *qp)
{
	const struct siw_cqe *cqe = READ_ONCE(qp->sq.last_cqe);

	return !cqe || siw_slot_full(cqe);
}

/* Whether this post follows on one that the process did not wait for. */
static bool continues(struct siw_burst *burst, const struct siw_qp *qp, bool unfinished, bool large)
{
	/* An answer to the peer is in too much of a hurry to look at the clock. */
	if (READ_ONCE(burst->heard)) {
		WRITE_ONCE(burst->heard, false);
		burst->rung_at = 0;
		return false;
	}
	burst->rung_at = local_clock();
	if (burst->delayed || !(unfinished || last_is_unreaped(qp)))
		return false;
	/* Beside a large message a wasted delay is nothing, so any gap will do. */
	return large || !burst->sent_at ||
	       burst->rung_at - burst->sent_at <= CLOSE_TRIPS * burst->trip_ns;
}

/*
 * For each doorbell. @unfinished says that earlier requests have not completed.
 * Returns true if the task will see to this one; if not, the caller sends it
 * and calls siw_burst_sent().
 */
bool siw_burst_delay(struct siw_burst *burst, struct siw_qp *qp, bool unfinished)
{
	bool large = siw_sq_next_length(&qp->sq) > SMALL_MESSAGE;
	u32 earlier = qp->sq.ring.head - burst->start;

	lockdep_assert_held(&qp->lock);
	if (continues(burst, qp, unfinished, large)) {
		burst->delayed = burst->habit || earlier >= LONG_BURST;
	} else {
		burst->habit = earlier >= LONG_BURST ? HABIT_MEMORY : max(burst->habit - 1, 0);
		burst->start = qp->sq.ring.head;
		burst->delayed = burst->habit && large;
	}
	/* The task cannot preempt a real-time thread. */
	burst->delayed &= !rt_task(current);
	if (burst->delayed)
		soft_task_kick_at_lull(&qp->task, burst->trip_ns * (large ? 2 : 3) / 2);
	return burst->delayed;
}

void siw_burst_sent(struct siw_burst *burst, u32 bytes)
{
	u64 took;

	burst->sent_at = burst->rung_at ? local_clock() : 0;
	if (!burst->rung_at || !bytes || bytes > SMALL_MESSAGE)
		return;

	/* Being preempted once must not lengthen the delays much. */
	took = min_t(u64, burst->sent_at - burst->rung_at, 2 * burst->trip_ns);
	burst->trip_ns = clamp_t(u64, (burst->trip_ns + took) / 2, MIN_TRIP_NS, MAX_TRIP_NS);
}
