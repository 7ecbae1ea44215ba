// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Event queues for the character devices. Built into ib_core, which they share. */

#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <rdma/ib_abi.h>

#include "event_queue.h"

/* The calling process pays for the queue's events. */
void event_queue_init(struct event_queue *queue)
{
	spin_lock_init(&queue->lock);
	queue->length = 0;
	queue->closed = false;
	INIT_LIST_HEAD(&queue->events);
	init_waitqueue_head(&queue->wait);
	queue->fasync = NULL;
	queue->memcg = get_mem_cgroup_from_mm(current->mm);
}
IB_EXPORT_INTERNAL(event_queue_init);

static void wake_readers(struct event_queue *queue, __poll_t why)
{
	if (wq_has_sleeper(&queue->wait))
		wake_up_interruptible_poll(&queue->wait, why);
	if (READ_ONCE(queue->fasync))
		kill_fasync(&queue->fasync, SIGIO, POLL_IN);
}

/* Later posts are dropped. Readers get what is queued, and then -EIO. */
void event_queue_close(struct event_queue *queue)
{
	spin_lock_irq(&queue->lock);
	WRITE_ONCE(queue->closed, true);
	spin_unlock_irq(&queue->lock);
	wake_readers(queue, EPOLLIN | EPOLLHUP);
}
IB_EXPORT_INTERNAL(event_queue_close);

/* Every source has been discarded. */
void event_queue_destroy(struct event_queue *queue)
{
	WARN_ON_ONCE(queue->length);
	mem_cgroup_put(queue->memcg);
}
IB_EXPORT_INTERNAL(event_queue_destroy);

/* kzalloc() at the expense of the queue's owner. */
void *event_queue_charge(struct event_queue *queue, size_t size, gfp_t gfp)
{
	struct mem_cgroup *old = set_active_memcg(queue->memcg);
	void *memory = kzalloc(size, gfp | __GFP_ACCOUNT);

	set_active_memcg(old);
	return memory;
}
IB_EXPORT_INTERNAL(event_queue_charge);

/* A zeroed event of @size bytes, to be posted once. */
void *event_queue_alloc(struct event_queue *queue, size_t size, gfp_t gfp)
{
	struct queued_event *event = event_queue_charge(queue, size, gfp);

	if (event)
		event->allocated = true;
	return event;
}
IB_EXPORT_INTERNAL(event_queue_alloc);

static void free_event(struct queued_event *event)
{
	if (event->allocated)
		kfree(event);
}

static void link_event(struct event_queue *queue, struct queued_event *event)
{
	lockdep_assert_held(&queue->lock);

	list_add_tail(&event->queue_node, &queue->events);
	list_add_tail(&event->source_node, &event->source->unread);
	WRITE_ONCE(queue->length, queue->length + 1);
}

static void unlink_event(struct event_queue *queue, struct queued_event *event)
{
	lockdep_assert_held(&queue->lock);

	list_del(&event->queue_node);
	list_del(&event->source_node);
	WRITE_ONCE(queue->length, queue->length - 1);
}

/* Callable from any context. */
void event_queue_post(struct event_queue *queue, struct event_source *source,
		      struct queued_event *event)
{
	unsigned long flags;

	spin_lock_irqsave(&queue->lock, flags);
	if (unlikely(queue->closed)) {
		spin_unlock_irqrestore(&queue->lock, flags);
		free_event(event);
		return;
	}
	if (!event->pending) {
		event->source = source;
		link_event(queue, event);
	}
	if (event->pending < U32_MAX)
		event->pending++;
	spin_unlock_irqrestore(&queue->lock, flags);
	wake_readers(queue, EPOLLIN | EPOLLRDNORM);
}
IB_EXPORT_INTERNAL(event_queue_post);

static void count_as_read(struct event_queue *queue, struct queued_event *event)
{
	event->source->reported++;
	unlink_event(queue, event);
	/* A repeat goes to the back, so that one busy source starves no other. */
	if (--event->pending)
		link_event(queue, event);
	else
		free_event(event);
}

static ssize_t deliver_oldest(struct event_queue *queue, event_copy_fn copy,
			      void __user *buf, size_t len)
{
	struct queued_event *event;
	ssize_t ret;

	spin_lock_irq(&queue->lock);
	event = list_first_entry_or_null(&queue->events, struct queued_event, queue_node);
	if (event) {
		ret = copy(queue, event, buf, len);
		if (ret >= 0)
			count_as_read(queue, event);
	} else {
		ret = queue->closed ? -EIO : -EAGAIN;
	}
	spin_unlock_irq(&queue->lock);
	return ret;
}

static bool readable(const struct event_queue *queue)
{
	return READ_ONCE(queue->length) || READ_ONCE(queue->closed);
}

/**
 * event_queue_read() - deliver the oldest event
 * @queue: the queue
 * @copy: writes the record
 * @buf: the user's buffer
 * @len: its size, cut to the longest record, since all of it may be zeroed
 * @nonblock: give -EAGAIN rather than wait
 *
 * Return: what @copy returned, or -EIO once a closed queue is empty. No error
 * loses an event.
 */
ssize_t event_queue_read(struct event_queue *queue, event_copy_fn copy,
			 void __user *buf, size_t len, bool nonblock)
{
	for (;;) {
		ssize_t ret = deliver_oldest(queue, copy, buf, len);

		if (ret == -EFAULT) {
			if (clear_user(buf, len) || fatal_signal_pending(current))
				return ret;
		} else if (ret != -EAGAIN || nonblock) {
			return ret;
		} else if (wait_event_interruptible(queue->wait, readable(queue))) {
			return -ERESTARTSYS;
		}
	}
}
IB_EXPORT_INTERNAL(event_queue_read);

__poll_t event_queue_poll(struct event_queue *queue, struct file *filp, poll_table *wait)
{
	poll_wait(filp, &queue->wait, wait);
	/* Pairs with wq_has_sleeper() in wake_readers(). */
	smp_mb();
	if (READ_ONCE(queue->length))
		return EPOLLIN | EPOLLRDNORM;
	return READ_ONCE(queue->closed) ? EPOLLIN | EPOLLHUP : 0;
}
IB_EXPORT_INTERNAL(event_queue_poll);

/* Takes back a source's oldest unread event, with its repeats. It is now the caller's. */
struct queued_event *event_queue_withdraw(struct event_queue *queue, struct event_source *source)
{
	struct queued_event *event;

	spin_lock_irq(&queue->lock);
	event = list_first_entry_or_null(&source->unread, struct queued_event, source_node);
	if (event) {
		unlink_event(queue, event);
		event->pending = 0;
	}
	spin_unlock_irq(&queue->lock);
	return event;
}
IB_EXPORT_INTERNAL(event_queue_withdraw);

/* Drops the unread events of a source that posts no more. Returns how many were read. */
u32 event_queue_discard(struct event_queue *queue, struct event_source *source)
{
	struct queued_event *event;

	while ((event = event_queue_withdraw(queue, source)))
		free_event(event);
	return source->reported;
}
IB_EXPORT_INTERNAL(event_queue_discard);

/*
 * Hands a source to another queue, with its unread events in order. The caller
 * keeps it from posting meanwhile. Returns how many were read before the move.
 */
u32 event_queue_move(struct event_queue *from, struct event_queue *to,
		     struct event_source *source)
{
	struct queued_event *event, *next;
	LIST_HEAD(moving);
	u32 reported;

	spin_lock_irq(&from->lock);
	list_for_each_entry_safe(event, next, &source->unread, source_node) {
		unlink_event(from, event);
		list_add_tail(&event->queue_node, &moving);
	}
	reported = source->reported;
	spin_unlock_irq(&from->lock);
	if (list_empty(&moving))
		return reported;

	spin_lock_irq(&to->lock);
	list_for_each_entry_safe(event, next, &moving, queue_node)
		link_event(to, event);
	spin_unlock_irq(&to->lock);
	wake_readers(to, EPOLLIN | EPOLLRDNORM);
	return reported;
}
IB_EXPORT_INTERNAL(event_queue_move);
