/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An RNIC whose firmware is played by the test, and a consumer that takes notes. */
#ifndef CM_TEST_FIXTURE_H
#define CM_TEST_FIXTURE_H

#include <kunit/test.h>
#include <rdma/iw_cm.h>
#include <rdma/rdma_cm.h>

#define PATIENCE	(10 * HZ)
#define RNIC_QPN	7

/* RNIC number N has the address 198.18.N.1/24, on a link where nobody answers. */
struct rnic {
	struct ib_device ib;
	struct iw_cm_verbs verbs;
	struct net_device *ndev;
	bool registered;

	/* Verbs objects. qps[0] is RNIC_QPN, and is made along with the device. */
	struct ib_pd pd;
	struct ib_cq cq;
	struct ib_qp qps[2];
	unsigned int qp_count;
	atomic_t qp_refs;

	int result;			/* of the connection methods */
	void (*in_method)(struct iw_cm_id *id);
	struct iw_cm_id *id;		/* from the last method */
	struct iw_cm_conn_param param;
	void *provider_data;

	struct mutex lock;		/* covers calls */
	char calls[128];
	/* Like slow firmware, it keeps every id until the test ends. */
	struct xarray held;
};

struct note {
	void *id;
	int type;
	int status;
	u8 ird;
	u8 ord;
	char data[16];
};

struct observer {
	wait_queue_head_t wait;
	spinlock_t lock;		/* covers the notes */
	struct note notes[16];
	unsigned int written;
	unsigned int read;
	int verdict;			/* what the handler returns */
	bool blocked;			/* keeps the handler from returning */
	atomic_t running;
	bool overlapped;
	void (*react)(void *id, int type);
};

struct fixture {
	struct kunit *test;
	struct rnic *rnics[2];
	struct observer observer;
	struct xarray ids;		/* still to be destroyed */
	void (*destroy_id)(void *id);
	struct work_struct work;
	void (*job)(struct fixture *fixture, void *subject);
	void *subject;
	bool job_done;
};

/* rnic.c */
struct rnic *rnic_add(struct kunit *test, unsigned int number, u64 driver_flags);
void rnic_unregister(struct rnic *rnic);
void rnic_free(struct kunit *test, struct rnic *rnic);
const char *rnic_take_calls(struct kunit *test, struct rnic *rnic);
int rnic_report(struct iw_cm_id *id, struct iw_cm_event *event);
int rnic_raise(struct iw_cm_id *id, enum iw_cm_event_type type, int status);
int rnic_request(struct iw_cm_id *listener, const char *local);
void rnic_answer_arp(struct kunit *test, struct rnic *rnic, const char *ip, const u8 *mac);

/* The methods called since the last check, in order, each followed by a space. */
#define EXPECT_CALLS(test, rnic, names) do {					\
	struct kunit *__test = (test);						\
										\
	KUNIT_EXPECT_STREQ(__test, rnic_take_calls(__test, rnic), names);	\
} while (0)

/* fixture.c */
int fixture_init(struct kunit *test, void (*destroy_id)(void *id));
void fixture_exit(struct kunit *test);
struct sockaddr *ip(struct kunit *test, const char *text, u16 port);
void own_id(struct kunit *test, void *id);
void disown_id(struct kunit *test, void *id);
void destroy_id(struct kunit *test, void *id);
int observe(struct observer *observer, struct note note, const void *data, size_t length);
struct note await_note(struct kunit *test, int type, int status);
void expect_silence(struct kunit *test);
void unblock_handler(struct kunit *test);
void start_job(struct kunit *test, void (*job)(struct fixture *, void *), void *subject);
void expect_job_waits(struct kunit *test);
void finish_job(struct kunit *test);

static inline struct observer *observer_of(struct kunit *test)
{
	return &((struct fixture *)test->priv)->observer;
}

static inline struct rnic *rnic_of(struct kunit *test)
{
	return ((struct fixture *)test->priv)->rnics[0];
}

#endif /* CM_TEST_FIXTURE_H */
