/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Work that a software device puts off: to a thread, or to a softirq. */
#ifndef SOFT_TASK_H
#define SOFT_TASK_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/workqueue.h>
#include <rdma/ib_verbs.h>

struct soft_lull;

/*
 * Data tasks may be writing out memory. They have a queue, and so a rescuer, to
 * themselves, away from work that allocates or that calls a consumer.
 */
extern struct workqueue_struct *soft_data_queue;
extern struct workqueue_struct *soft_control_queue;

/*
 * A function that runs in a thread, now or after a delay. Kicks may merge and
 * may be spurious, so the function looks at its object to learn what is due.
 */
struct soft_task {
	struct work_struct work;
	struct workqueue_struct *queue;
	struct hrtimer timer;
	struct soft_lull *lull;
	struct list_head lull_node;
};

void soft_task_init(struct soft_task *task, struct workqueue_struct *queue, work_func_t func);
void soft_task_kick(struct soft_task *task);
void soft_task_cancel(struct soft_task *task);

/* Any context. Replaces an earlier delay. */
static inline void soft_task_kick_after(struct soft_task *task, u64 nsecs)
{
	hrtimer_start(&task->timer, ns_to_ktime(nsecs), HRTIMER_MODE_REL);
}

/* lull.c */
void soft_task_kick_at_lull(struct soft_task *task, u32 nsecs);
void soft_task_leave_lull(struct soft_task *task);
void soft_lulls_init(void);
void soft_lulls_exit(void);

/*
 * The asynchronous events of one CQ, QP or SRQ. They reach the consumer from a
 * thread, because no handler may run in the call chain of a verb.
 */
struct soft_events {
	struct work_struct work;
	unsigned long pending;		/* a bit for each enum ib_event_type */
	void *object;
};

void soft_events_init(struct soft_events *events, void *object);
void soft_events_raise(struct soft_events *events, enum ib_event_type type);

/* Nothing may raise an event any more. */
static inline void soft_events_cancel(struct soft_events *events)
{
	cancel_work_sync(&events->work);
}

/* Calls one CQ's completion handler. */
struct soft_notifier {
	struct tasklet_struct tasklet;
	struct ib_cq *cq;
};

void soft_notifier_init(struct soft_notifier *notifier, struct ib_cq *cq);

/*
 * Call with the CQ's lock held. A user CQ's handler only queues an event for
 * its file. A kernel consumer's may post, or take a lock that the poster holds,
 * so it waits for a softirq.
 */
static inline void soft_notify(struct soft_notifier *notifier)
{
	struct ib_cq *cq = notifier->cq;

	if (!cq->comp_handler)
		return;
	if (cq->uobject)
		cq->comp_handler(cq, cq->cq_context);
	else
		tasklet_schedule(&notifier->tasklet);
}

static inline void soft_notifier_cancel(struct soft_notifier *notifier)
{
	tasklet_kill(&notifier->tasklet);
}

#endif /* SOFT_TASK_H */
