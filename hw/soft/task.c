// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <compat/hrtimer.h>
#include <linux/sched/rt.h>

#include "task.h"

/*
 * Any context. The task stays on this CPU, with its data, unless a real-time
 * thread has the CPU: that may be spinning on a CQ for the task's result.
 */
void soft_task_kick(struct soft_task *task)
{
	unsigned int cpu = nr_cpu_ids;

	if (unlikely(rt_task(current)))
		cpu = cpumask_any_but(cpu_online_mask, raw_smp_processor_id());
	queue_work_on(cpu < nr_cpu_ids ? cpu : WORK_CPU_UNBOUND, task->queue, &task->work);
}
IB_EXPORT_INTERNAL(soft_task_kick);

static enum hrtimer_restart delay_over(struct hrtimer *timer)
{
	soft_task_kick(container_of(timer, struct soft_task, timer));
	return HRTIMER_NORESTART;
}

void soft_task_init(struct soft_task *task, struct workqueue_struct *queue, work_func_t func)
{
	task->queue = queue;
	INIT_WORK(&task->work, func);
	hrtimer_setup(&task->timer, delay_over, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	task->lull = NULL;
	INIT_LIST_HEAD(&task->lull_node);
}
IB_EXPORT_INTERNAL(soft_task_init);

/* Nothing, the task's own function included, may kick the task any more. */
void soft_task_cancel(struct soft_task *task)
{
	soft_task_leave_lull(task);
	hrtimer_cancel(&task->timer);
	cancel_work_sync(&task->work);
}
IB_EXPORT_INTERNAL(soft_task_cancel);

static void deliver_cq_event(struct ib_cq *cq, struct ib_event *event)
{
	event->device = cq->device;
	event->element.cq = cq;
	if (cq->event_handler)
		cq->event_handler(event, cq->cq_context);
}

static void deliver_srq_event(struct ib_srq *srq, struct ib_event *event)
{
	event->device = srq->device;
	event->element.srq = srq;
	if (srq->event_handler)
		srq->event_handler(event, srq->srq_context);
}

static void deliver_qp_event(struct ib_qp *qp, struct ib_event *event)
{
	event->device = qp->device;
	event->element.qp = qp;
	if (qp->event_handler)
		qp->event_handler(event, qp->qp_context);
}

/* In the order of the types, which puts an error before its "last WQE". */
static void deliver_events(struct work_struct *work)
{
	struct soft_events *events = container_of(work, struct soft_events, work);
	unsigned long pending = xchg(&events->pending, 0);
	unsigned int type;

	for_each_set_bit(type, &pending, BITS_PER_LONG) {
		struct ib_event event = { .event = type };

		if (type == IB_EVENT_CQ_ERR)
			deliver_cq_event(events->object, &event);
		else if (type == IB_EVENT_SRQ_ERR || type == IB_EVENT_SRQ_LIMIT_REACHED)
			deliver_srq_event(events->object, &event);
		else
			deliver_qp_event(events->object, &event);
	}
}

/* @object is a struct ib_cq, ib_qp or ib_srq, to match the events raised. */
void soft_events_init(struct soft_events *events, void *object)
{
	INIT_WORK(&events->work, deliver_events);
	events->pending = 0;
	events->object = object;
}
IB_EXPORT_INTERNAL(soft_events_init);

/* Any context. */
void soft_events_raise(struct soft_events *events, enum ib_event_type type)
{
	set_bit(type, &events->pending);
	queue_work(soft_control_queue, &events->work);
}
IB_EXPORT_INTERNAL(soft_events_raise);

static void call_completion_handler(struct tasklet_struct *tasklet)
{
	struct ib_cq *cq = container_of(tasklet, struct soft_notifier, tasklet)->cq;

	cq->comp_handler(cq, cq->cq_context);
}

void soft_notifier_init(struct soft_notifier *notifier, struct ib_cq *cq)
{
	tasklet_setup(&notifier->tasklet, call_completion_handler);
	notifier->cq = cq;
}
IB_EXPORT_INTERNAL(soft_notifier_init);
