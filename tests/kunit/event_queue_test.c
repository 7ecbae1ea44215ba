// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The event queue behind the character devices. */

#include <kunit/test.h>
#include <linux/module.h>
#include <linux/workqueue.h>
#include <rdma/ib_abi.h>

#include "core/user/event_queue.h"

struct numbered_event {
	struct queued_event queued;
	int number;
};

struct fixture {
	struct event_queue queue;
	struct event_source first;
	struct event_source second;
	struct delayed_work later;
};

/* The number comes back as the result of the read, so no user memory is needed. */
static ssize_t copy_number(struct event_queue *queue, struct queued_event *event,
			   void __user *buf, size_t len)
{
	return container_of(event, struct numbered_event, queued)->number;
}

static ssize_t copy_too_long(struct event_queue *queue, struct queued_event *event,
			     void __user *buf, size_t len)
{
	return -ENOSPC;
}

static ssize_t copy_faults(struct event_queue *queue, struct queued_event *event,
			   void __user *buf, size_t len)
{
	return -EFAULT;
}

static int read_number(struct event_queue *queue)
{
	return event_queue_read(queue, copy_number, NULL, 0, true);
}

static void post_number(struct fixture *f, struct event_source *source, int number)
{
	struct numbered_event *event;

	event = event_queue_alloc(&f->queue, sizeof(*event), GFP_KERNEL | __GFP_NOFAIL);
	event->number = number;
	event_queue_post(&f->queue, source, &event->queued);
}

static void events_are_read_in_order_and_counted(struct kunit *test)
{
	struct fixture *f = test->priv;

	post_number(f, &f->first, 1);
	post_number(f, &f->second, 2);
	post_number(f, &f->first, 3);

	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 1);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 2);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 3);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), -EAGAIN);
	KUNIT_EXPECT_EQ(test, event_queue_discard(&f->queue, &f->first), 2);
	KUNIT_EXPECT_EQ(test, event_queue_discard(&f->queue, &f->second), 1);
}

static void discard_drops_only_its_own_unread_events(struct kunit *test)
{
	struct fixture *f = test->priv;

	post_number(f, &f->first, 1);
	post_number(f, &f->first, 2);
	post_number(f, &f->second, 3);
	post_number(f, &f->first, 4);

	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 1);
	KUNIT_EXPECT_EQ(test, event_queue_discard(&f->queue, &f->first), 1);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 3);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), -EAGAIN);
}

static void a_repeated_event_is_read_once_a_post_and_takes_turns(struct kunit *test)
{
	struct numbered_event repeated = { .number = 7 };
	struct fixture *f = test->priv;
	int i;

	for (i = 0; i < 3; i++)
		event_queue_post(&f->queue, &f->first, &repeated.queued);
	post_number(f, &f->second, 8);

	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 7);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 8);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 7);
	KUNIT_EXPECT_EQ(test, event_queue_discard(&f->queue, &f->first), 2);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), -EAGAIN);

	event_queue_post(&f->queue, &f->first, &repeated.queued);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 7);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), -EAGAIN);
	event_queue_discard(&f->queue, &f->first);
}

static void a_failed_copy_loses_and_counts_nothing(struct kunit *test)
{
	struct fixture *f = test->priv;

	post_number(f, &f->first, 5);

	KUNIT_EXPECT_EQ(test, event_queue_read(&f->queue, copy_too_long, NULL, 0, true), -ENOSPC);
	KUNIT_EXPECT_EQ(test, event_queue_read(&f->queue, copy_faults, NULL, 8, true), -EFAULT);
	KUNIT_EXPECT_EQ(test, f->first.reported, 0);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 5);
}

static void a_closed_queue_drains_and_then_fails(struct kunit *test)
{
	struct fixture *f = test->priv;

	KUNIT_EXPECT_TRUE(test, event_queue_poll(&f->queue, NULL, NULL) == 0);
	post_number(f, &f->first, 1);
	event_queue_close(&f->queue);
	post_number(f, &f->first, 2);

	KUNIT_EXPECT_TRUE(test, event_queue_poll(&f->queue, NULL, NULL) == (EPOLLIN | EPOLLRDNORM));
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 1);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), -EIO);
	KUNIT_EXPECT_TRUE(test, event_queue_poll(&f->queue, NULL, NULL) & EPOLLHUP);
}

static void a_move_keeps_order_and_count(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct event_queue other;

	event_queue_init(&other);
	post_number(f, &f->first, 1);
	post_number(f, &f->first, 2);
	post_number(f, &f->second, 3);
	post_number(f, &f->first, 4);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 1);

	KUNIT_EXPECT_EQ(test, event_queue_move(&f->queue, &other, &f->first), 1);

	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 3);
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), -EAGAIN);
	KUNIT_EXPECT_EQ(test, read_number(&other), 2);
	KUNIT_EXPECT_EQ(test, read_number(&other), 4);
	KUNIT_EXPECT_EQ(test, event_queue_discard(&other, &f->first), 3);
	event_queue_destroy(&other);
}

static void the_queue_is_full_at_its_limit(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct numbered_event *events;
	int i;

	events = kvcalloc(EVENT_QUEUE_LIMIT, sizeof(*events), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, events);
	for (i = 0; i < EVENT_QUEUE_LIMIT; i++)
		event_queue_post(&f->queue, &f->first, &events[i].queued);

	KUNIT_EXPECT_TRUE(test, event_queue_full(&f->queue));
	KUNIT_EXPECT_EQ(test, read_number(&f->queue), 0);
	KUNIT_EXPECT_FALSE(test, event_queue_full(&f->queue));
	event_queue_discard(&f->queue, &f->first);
	kvfree(events);
}

static void post_later(struct work_struct *work)
{
	struct fixture *f = container_of(work, struct fixture, later.work);

	post_number(f, &f->first, 9);
}

static void close_later(struct work_struct *work)
{
	event_queue_close(&container_of(work, struct fixture, later.work)->queue);
}

static int read_while(struct fixture *f, work_func_t action)
{
	int ret;

	INIT_DELAYED_WORK(&f->later, action);
	schedule_delayed_work(&f->later, msecs_to_jiffies(20));
	ret = event_queue_read(&f->queue, copy_number, NULL, 0, false);
	flush_delayed_work(&f->later);
	return ret;
}

static void a_sleeping_reader_wakes_for_a_post_and_for_the_close(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, read_while(test->priv, post_later), 9);
	KUNIT_EXPECT_EQ(test, read_while(test->priv, close_later), -EIO);
}

static int fixture_init(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	if (!f)
		return -ENOMEM;
	event_queue_init(&f->queue);
	event_source_init(&f->first);
	event_source_init(&f->second);
	test->priv = f;
	return 0;
}

static void fixture_exit(struct kunit *test)
{
	struct fixture *f = test->priv;

	if (!f)
		return;
	event_queue_discard(&f->queue, &f->first);
	event_queue_discard(&f->queue, &f->second);
	event_queue_destroy(&f->queue);
}

static struct kunit_case event_queue_cases[] = {
	KUNIT_CASE(events_are_read_in_order_and_counted),
	KUNIT_CASE(discard_drops_only_its_own_unread_events),
	KUNIT_CASE(a_repeated_event_is_read_once_a_post_and_takes_turns),
	KUNIT_CASE(a_failed_copy_loses_and_counts_nothing),
	KUNIT_CASE(a_closed_queue_drains_and_then_fails),
	KUNIT_CASE(a_move_keeps_order_and_count),
	KUNIT_CASE(the_queue_is_full_at_its_limit),
	KUNIT_CASE(a_sleeping_reader_wakes_for_a_post_and_for_the_close),
	{}
};

static struct kunit_suite event_queue_suite = {
	.name = "event_queue",
	.init = fixture_init,
	.exit = fixture_exit,
	.test_cases = event_queue_cases,
};

kunit_test_suite(event_queue_suite);

MODULE_DESCRIPTION("Tests of the RDMA character devices' event queue");
MODULE_LICENSE("Dual BSD/GPL");
IB_IMPORT_INTERNAL();
