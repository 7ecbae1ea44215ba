// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "errand.h"

static LIST_HEAD(errands);
static DEFINE_MUTEX(errands_lock);	/* the list, and an errand's start */
static bool unloading;

static int take_step(struct siw_errand *errand)
{
	int result = READ_ONCE(unloading) ? -ESHUTDOWN : errand->ops->step(errand);

	if (result == -EAGAIN && !ktime_before(ktime_get(), errand->deadline))
		return -ETIMEDOUT;
	return result;
}

static void run_errand(struct work_struct *work)
{
	struct siw_errand *errand = container_of(work, struct siw_errand, task.work);

	if (errand->result == -EAGAIN) {
		errand->result = take_step(errand);
		if (errand->result == -EAGAIN)
			return;
		mutex_lock(&errands_lock);
		list_del(&errand->node);
		mutex_unlock(&errands_lock);
		siw_watch_stop(&errand->watch, errand->sock);
		hrtimer_cancel(&errand->task.timer);
	}
	/* No new kick can come. If an old one is queued, that run is the last. */
	if (!work_pending(work))
		errand->ops->finish(errand, errand->result);
}

void siw_errand_init(struct siw_errand *errand, struct socket *sock)
{
	errand->sock = sock;
	soft_task_init(&errand->task, soft_control_queue, run_errand);
}

/* May sleep. If the first step settles the errand, it finishes here. */
void siw_errand_start(struct siw_errand *errand, const struct siw_errand_ops *ops,
		      unsigned int timeout_ms)
{
	errand->ops = ops;
	errand->deadline = ktime_add_ms(ktime_get(), timeout_ms);
	errand->result = take_step(errand);
	if (errand->result != -EAGAIN) {
		ops->finish(errand, errand->result);
		return;
	}

	/* The task may run at once, but cannot finish until we let go of the lock. */
	mutex_lock(&errands_lock);
	list_add(&errand->node, &errands);
	siw_watch_start(&errand->watch, errand->sock, &errand->task);
	soft_task_kick_after(&errand->task, (u64)timeout_ms * NSEC_PER_MSEC);
	soft_task_kick(&errand->task);
	mutex_unlock(&errands_lock);
}

static bool kick_errands(void)
{
	struct siw_errand *errand;
	bool any;

	mutex_lock(&errands_lock);
	list_for_each_entry(errand, &errands, node)
		soft_task_kick(&errand->task);
	any = !list_empty(&errands);
	mutex_unlock(&errands_lock);
	return any;
}

/* The devices are gone, so only an errand can still start an errand. */
void siw_errands_exit(void)
{
	WRITE_ONCE(unloading, true);
	do {
		flush_workqueue(soft_control_queue);
	} while (kick_errands());
	/* One that has left the list may yet be running, and then queued for its last run. */
	flush_workqueue(soft_control_queue);
	flush_workqueue(soft_control_queue);
}
