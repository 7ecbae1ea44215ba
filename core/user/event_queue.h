/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The queue of events behind a file that user space reads or polls.
 *
 * An event is about one source: a CQ, a connection id. User space frees its
 * side of a source once it has acknowledged as many events as the kernel says
 * it read. So an event is copied out, counted and dequeued in one step, and
 * what is unread can be withdrawn without a search.
 */
#ifndef KEEL_EVENT_QUEUE_H
#define KEEL_EVENT_QUEUE_H

#include <linux/fs.h>
#include <linux/list.h>
#include <linux/poll.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#define EVENT_QUEUE_LIMIT	65536

struct event_queue;

/**
 * struct event_source - an object's share of one queue, under the queue's lock
 * @unread: its events in the queue
 * @reported: how many of its events user space has read
 */
struct event_source {
	struct list_head unread;
	u32 reported;
};

/**
 * struct queued_event - the first member of an event
 * @queue_node: in the queue
 * @source_node: in &event_source.unread
 * @source: what the event is about
 * @pending: posts not yet read; zero when not queued
 * @allocated: from event_queue_alloc(), and so freed once read or discarded
 *
 * An event that is instead part of a longer-lived object starts zeroed, and
 * may be posted again while queued: it is read once for each post.
 */
struct queued_event {
	struct list_head queue_node;
	struct list_head source_node;
	struct event_source *source;
	u32 pending;
	bool allocated;
};

/**
 * typedef event_copy_fn - write an event's record to user space
 * @queue: the queue being read
 * @event: its oldest event
 * @buf: where to
 * @len: the room there
 *
 * Runs under the queue's lock, so it uses copy_to_user_nofault(); after -EFAULT
 * it is called again once @buf is resident. Success delivers the event.
 *
 * Return: the bytes written, or an error that leaves the event queued.
 */
typedef ssize_t (*event_copy_fn)(struct event_queue *queue, struct queued_event *event,
				 void __user *buf, size_t len);

/**
 * struct event_queue - events in the order of their arrival
 * @lock: covers the queue and its sources; taken from any context
 * @length: entries in @events
 * @closed: no more will come
 * @events: oldest first
 * @wait: readers and pollers
 * @fasync: those who asked for SIGIO
 * @memcg: pays for the events, whichever task allocates them
 */
struct event_queue {
	spinlock_t lock;		/* innermost */
	unsigned int length;
	bool closed;
	struct list_head events;
	wait_queue_head_t wait;
	struct fasync_struct *fasync;
	struct mem_cgroup *memcg;
};

static inline void event_source_init(struct event_source *source)
{
	INIT_LIST_HEAD(&source->unread);
	source->reported = 0;
}

/* Whoever can cause events without bound checks this first. */
static inline bool event_queue_full(const struct event_queue *queue)
{
	return READ_ONCE(queue->length) >= EVENT_QUEUE_LIMIT;
}

void event_queue_init(struct event_queue *queue);
void event_queue_close(struct event_queue *queue);
void event_queue_destroy(struct event_queue *queue);

void *event_queue_charge(struct event_queue *queue, size_t size, gfp_t gfp);
void *event_queue_alloc(struct event_queue *queue, size_t size, gfp_t gfp);
void event_queue_post(struct event_queue *queue, struct event_source *source,
		      struct queued_event *event);

ssize_t event_queue_read(struct event_queue *queue, event_copy_fn copy,
			 void __user *buf, size_t len, bool nonblock);
__poll_t event_queue_poll(struct event_queue *queue, struct file *filp, poll_table *wait);

struct queued_event *event_queue_withdraw(struct event_queue *queue, struct event_source *source);
u32 event_queue_discard(struct event_queue *queue, struct event_source *source);
u32 event_queue_move(struct event_queue *from, struct event_queue *to,
		     struct event_source *source);

#endif /* KEEL_EVENT_QUEUE_H */
