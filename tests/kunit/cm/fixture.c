// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the connection manager suites share, apart from the RNIC. */

#include <linux/delay.h>
#include <linux/inet.h>

#include "fixture.h"

/* Long enough for a runnable worker to have shown itself. */
#define SETTLE_MS 30

static void run_job(struct work_struct *work)
{
	struct fixture *fixture = container_of(work, struct fixture, work);

	fixture->job(fixture, fixture->subject);
	WRITE_ONCE(fixture->job_done, true);
}

int fixture_init(struct kunit *test, void (*destroy)(void *id))
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);

	if (!fixture)
		return -ENOMEM;
	test->priv = fixture;
	fixture->test = test;
	fixture->destroy_id = destroy;
	init_waitqueue_head(&fixture->observer.wait);
	spin_lock_init(&fixture->observer.lock);
	xa_init(&fixture->ids);
	INIT_WORK(&fixture->work, run_job);
	rnic_add(test, 0, IB_DRIVER_IWARP_IPV6);
	return 0;
}

void fixture_exit(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	unsigned long index;
	unsigned int i;
	void *id;

	unblock_handler(test);
	xa_for_each(&fixture->ids, index, id)
		destroy_id(test, id);
	flush_work(&fixture->work);
	for (i = 0; i < ARRAY_SIZE(fixture->rnics); i++)
		if (fixture->rnics[i])
			rnic_free(test, fixture->rnics[i]);
	KUNIT_EXPECT_FALSE(test, fixture->observer.overlapped);
	KUNIT_EXPECT_EQ_MSG(test, fixture->observer.written, fixture->observer.read,
			    "an unexpected event was delivered");
}

struct sockaddr *ip(struct kunit *test, const char *text, u16 port)
{
	struct sockaddr_storage *addr = kunit_kzalloc(test, sizeof(*addr), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, addr);
	KUNIT_ASSERT_EQ(test, inet_pton_with_scope(&init_net, AF_UNSPEC, text, NULL, addr), 0);
	((struct sockaddr_in *)addr)->sin_port = htons(port);
	return (struct sockaddr *)addr;
}

void own_id(struct kunit *test, void *id)
{
	struct fixture *fixture = test->priv;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, id);
	KUNIT_ASSERT_EQ(test, xa_insert(&fixture->ids, (unsigned long)id, id, GFP_KERNEL), 0);
}

void disown_id(struct kunit *test, void *id)
{
	struct fixture *fixture = test->priv;

	xa_erase(&fixture->ids, (unsigned long)id);
}

void destroy_id(struct kunit *test, void *id)
{
	struct fixture *fixture = test->priv;

	disown_id(test, id);
	fixture->destroy_id(id);
}

/* The body of every handler. Once its note can be read, its verdict is fixed. */
int observe(struct observer *observer, struct note note, const void *data, size_t length)
{
	int verdict = READ_ONCE(observer->verdict);
	bool blocks;

	might_sleep();
	if (atomic_inc_return(&observer->running) > 1)
		observer->overlapped = true;
	if (length)
		memcpy(note.data, data, min(length, sizeof(note.data) - 1));
	if (observer->react)
		observer->react(note.id, note.type);

	spin_lock(&observer->lock);
	observer->notes[observer->written++ % ARRAY_SIZE(observer->notes)] = note;
	blocks = observer->blocked;
	if (!blocks)
		atomic_dec(&observer->running);
	spin_unlock(&observer->lock);
	wake_up_all(&observer->wait);

	if (blocks) {
		wait_event(observer->wait, !READ_ONCE(observer->blocked));
		atomic_dec(&observer->running);
	}
	return verdict;
}

static bool take_note(struct observer *observer, struct note *note)
{
	bool found;

	spin_lock(&observer->lock);
	found = observer->read != observer->written;
	if (found)
		*note = observer->notes[observer->read++ % ARRAY_SIZE(observer->notes)];
	spin_unlock(&observer->lock);
	return found;
}

struct note await_note(struct kunit *test, int type, int status)
{
	struct observer *observer = observer_of(test);
	struct note note = {};
	long left = wait_event_timeout(observer->wait, take_note(observer, &note), PATIENCE);

	KUNIT_ASSERT_GT_MSG(test, left, 0, "no event %d", type);
	KUNIT_ASSERT_EQ(test, note.type, type);
	KUNIT_EXPECT_EQ(test, note.status, status);
	return note;
}

void expect_silence(struct kunit *test)
{
	struct note note = {};

	msleep(SETTLE_MS);
	KUNIT_EXPECT_FALSE_MSG(test, take_note(observer_of(test), &note), "event %d", note.type);
}

void unblock_handler(struct kunit *test)
{
	WRITE_ONCE(observer_of(test)->blocked, false);
	wake_up_all(&observer_of(test)->wait);
}

/* Runs something that may block in another thread. */
void start_job(struct kunit *test, void (*job)(struct fixture *, void *), void *subject)
{
	struct fixture *fixture = test->priv;

	fixture->job = job;
	fixture->subject = subject;
	fixture->job_done = false;
	queue_work(system_long_wq, &fixture->work);
}

void expect_job_waits(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	msleep(3 * SETTLE_MS);
	KUNIT_EXPECT_FALSE(test, READ_ONCE(fixture->job_done));
}

void finish_job(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	flush_work(&fixture->work);
}

MODULE_DESCRIPTION("KUnit tests of address resolution and the connection managers");
MODULE_LICENSE("Dual BSD/GPL");
