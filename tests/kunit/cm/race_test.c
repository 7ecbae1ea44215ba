// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The RDMA CM under random calls from several threads, while its device goes. */

#include <linux/kthread.h>
#include <linux/random.h>

#include "../../../core/cma/user_id.h"
#include "cma_ids.h"

#define THREADS		3
#define IDS		64
#define CALLS_PER_ID	24

struct subject {
	struct rdma_cm_id *id;
	atomic_t commitments;		/* listens and resolutions that succeeded */
	atomic_t connects;
	atomic_t in_handler;
	bool removed;
	bool misbehaved;
};

struct race {
	struct subject subjects[IDS];
	struct sockaddr *local;
	struct sockaddr *service;
	atomic_t turn;
	struct completion halfway;
};

static int handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct subject *subject = id->context;

	if (atomic_inc_return(&subject->in_handler) > 1 || subject->removed)
		subject->misbehaved = true;
	subject->removed = event->event == RDMA_CM_EVENT_DEVICE_REMOVAL;
	if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED)
		atomic_inc(&subject->commitments);
	cond_resched();
	atomic_dec(&subject->in_handler);
	return 0;
}

static void random_call(struct race *race, struct subject *subject)
{
	struct rdma_cm_id *id = subject->id;

	switch (get_random_u32() % 16) {
	case 0:
		rdma_bind_addr(id, race->local);
		break;
	case 1:
		atomic_add(!rdma_listen(id, 0), &subject->commitments);
		break;
	case 2 ... 4:
		rdma_resolve_addr(id, NULL, race->service, 0);
		break;
	case 5 ... 7:
		rdma_resolve_route(id, 0);
		break;
	case 8 ... 11:
		atomic_add(!rdma_connect(id, &cma_terms), &subject->connects);
		break;
	case 12:
		rdma_accept(id, &cma_terms);
		break;
	case 13:
		rdma_set_reuseaddr(id, 1);
		break;
	default:
		rdma_disconnect(id);
	}
}

/* All threads work on one id for a while, and end up going round all of them. */
static int call_at_random(void *data)
{
	struct race *race = data;

	while (!kthread_should_stop()) {
		unsigned int turn = atomic_inc_return(&race->turn);

		if (turn == IDS * CALLS_PER_ID / 2)
			complete(&race->halfway);
		random_call(race, &race->subjects[turn / CALLS_PER_ID % IDS]);
		schedule();
	}
	return 0;
}

static void connect_and_close(struct iw_cm_id *id)
{
	if (!rnic_raise(id, IW_CM_EVENT_CONNECT_REPLY, 0) && get_random_u32() % 2)
		rnic_raise(id, IW_CM_EVENT_CLOSE, 0);
}

static bool owns_every_qp(struct ib_qp *qp)
{
	return true;
}

/* User ids, because the removal need not wait for those. */
static void random_calls(struct kunit *test)
{
	struct race *race = kunit_kzalloc(test, sizeof(*race), GFP_KERNEL);
	struct task_struct *threads[THREADS];
	int i, connects = 0;

	KUNIT_ASSERT_NOT_NULL(test, race);
	race->local = ip(test, OWN_IP, 0);
	race->service = ip(test, OWN_IP, SERVICE);
	init_completion(&race->halfway);
	rnic_of(test)->in_method = connect_and_close;
	for (i = 0; i < IDS; i++) {
		race->subjects[i].id = rdma_create_user_id(handler, &race->subjects[i], RDMA_PS_TCP,
							   IB_QPT_RC, owns_every_qp);
		own_id(test, race->subjects[i].id);
	}

	for (i = 0; i < THREADS; i++)
		threads[i] = kthread_run(call_at_random, race, "cm_race");
	KUNIT_EXPECT_TRUE(test, wait_for_completion_timeout(&race->halfway, PATIENCE));
	rnic_unregister(rnic_of(test));
	for (i = 0; i < THREADS; i++)
		if (!WARN_ON(IS_ERR(threads[i])))
			kthread_stop(threads[i]);

	for (i = 0; i < IDS; i++) {
		struct subject *subject = &race->subjects[i];

		KUNIT_EXPECT_NULL(test, subject->id->device);
		destroy_id(test, subject->id);
		KUNIT_EXPECT_FALSE(test, subject->misbehaved);
		KUNIT_EXPECT_LE(test, atomic_read(&subject->commitments), 1);
		KUNIT_EXPECT_LE(test, atomic_read(&subject->connects), 1);
		connects += atomic_read(&subject->connects);
	}
	KUNIT_EXPECT_GT(test, connects, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(random_calls),
	{}
};

static struct kunit_suite suite = {
	.name = "rdma_cm_races", .init = cma_test_init, .exit = fixture_exit, .test_cases = cases,
};

kunit_test_suite(suite);
