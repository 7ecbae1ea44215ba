// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/sched/clock.h>

#include "burst.h"
#include "qp.h"

/* A trip is measured, so that these rules suit a fast machine and a slow one. */
#define MIN_TRIP_NS		(4 * NSEC_PER_USEC)
#define FIRST_TRIP_NS		(10 * NSEC_PER_USEC)
#define MAX_TRIP_NS		(200 * NSEC_PER_USEC)
#define SMALL_MESSAGE		SZ_8K

/* Posts no more than this many trips apart follow each other closely. */
#define CLOSE_TRIPS		4

/* The requests that go at once, so that a short fixed sequence is never delayed. */
#define HEAD_START		4
#define WORTHWHILE_BATCH	4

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

/*
 * For each doorbell. @unfinished says that earlier requests have not completed.
 * Returns true if the task will see to this one; if not, the caller sends it
 * and calls siw_burst_sent().
 */
bool siw_burst_delay(struct siw_burst *burst, struct siw_qp *qp, bool unfinished)
{
	lockdep_assert_held(&qp->lock);
	if (burst->lying)
		burst->worthwhile = qp->sq.ring.head - burst->ring_head >= WORTHWHILE_BATCH;
	burst->lying = false;

	if (READ_ONCE(burst->heard) || !(unfinished || last_is_unreaped(qp))) {
		WRITE_ONCE(burst->heard, false);
		burst->rung_at = 0;
		burst->streak = 0;
		return false;
	}

	burst->rung_at = local_clock();
	if (!burst->streak || burst->rung_at - burst->sent_at <= CLOSE_TRIPS * burst->trip_ns)
		burst->streak++;
	else
		burst->streak = 1;
	if (burst->streak < (burst->worthwhile ? 1 : HEAD_START))
		return false;

	burst->lying = true;
	burst->streak = 0;
	burst->ring_head = qp->sq.ring.head;
	soft_task_kick_after(&qp->task, burst->trip_ns);
	return true;
}

void siw_burst_sent(struct siw_burst *burst, u32 bytes)
{
	u64 took;

	if (!burst->rung_at)
		return;
	burst->sent_at = local_clock();
	if (!bytes || bytes > SMALL_MESSAGE)
		return;

	/* Being preempted once must not lengthen the delays much. */
	took = min_t(u64, burst->sent_at - burst->rung_at, 2 * burst->trip_ns);
	burst->trip_ns = clamp_t(u64, (burst->trip_ns + took) / 2, MIN_TRIP_NS, MAX_TRIP_NS);
}
