// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Putting tasks off until a process pauses in its posting. The process may be
 * feeding many QPs in turn, so the tasks of a CPU wait on one timer, which each
 * newcomer pushes back.
 */
#include <compat/hrtimer.h>
#include <linux/percpu.h>

#include "task.h"

/* The first task waits at most this many times as long as it asked to. */
#define MAX_STRETCH	8

struct soft_lull {
	spinlock_t lock;		/* the rest, and the lull fields of its tasks */
	struct list_head tasks;
	struct hrtimer timer;
	ktime_t limit;
};

static DEFINE_PER_CPU(struct soft_lull, lulls);

static enum hrtimer_restart lull_reached(struct hrtimer *timer)
{
	struct soft_lull *lull = container_of(timer, struct soft_lull, timer);
	struct soft_task *task, *next;
	unsigned long flags;

	spin_lock_irqsave(&lull->lock, flags);
	list_for_each_entry_safe(task, next, &lull->tasks, lull_node) {
		list_del_init(&task->lull_node);
		soft_task_kick(task);
	}
	spin_unlock_irqrestore(&lull->lock, flags);
	return HRTIMER_NORESTART;
}

/* A task remembers its last lull, so this also waits for a kick that is under way. */
void soft_task_leave_lull(struct soft_task *task)
{
	unsigned long flags;

	if (!task->lull)
		return;
	spin_lock_irqsave(&task->lull->lock, flags);
	list_del_init(&task->lull_node);
	spin_unlock_irqrestore(&task->lull->lock, flags);
}

/*
 * Kicks @task once @nsecs pass with no such call on this CPU. Calls for one task
 * must not overlap.
 */
void soft_task_kick_at_lull(struct soft_task *task, u32 nsecs)
{
	struct soft_lull *lull = get_cpu_ptr(&lulls);
	ktime_t now = ktime_get();
	unsigned long flags;

	if (task->lull != lull)
		soft_task_leave_lull(task);
	spin_lock_irqsave(&lull->lock, flags);
	if (list_empty(&lull->tasks))
		lull->limit = ktime_add_ns(now, (u64)nsecs * MAX_STRETCH);
	task->lull = lull;
	list_move_tail(&task->lull_node, &lull->tasks);
	hrtimer_start(&lull->timer, min(ktime_add_ns(now, nsecs), lull->limit),
		      HRTIMER_MODE_ABS_PINNED);
	spin_unlock_irqrestore(&lull->lock, flags);
	put_cpu_ptr(&lulls);
}
IB_EXPORT_INTERNAL(soft_task_kick_at_lull);

void soft_lulls_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct soft_lull *lull = per_cpu_ptr(&lulls, cpu);

		spin_lock_init(&lull->lock);
		INIT_LIST_HEAD(&lull->tasks);
		hrtimer_setup(&lull->timer, lull_reached, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED);
	}
}

void soft_lulls_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu_ptr(&lulls, cpu)->timer);
}
