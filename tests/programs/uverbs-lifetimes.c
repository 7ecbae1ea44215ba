// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* How the objects, events and files of ib_uverbs end. Needs mock_verbs, and may unload it. */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/cases.h"
#include "lib/raw-verbs.h"

#define MANY 10000

static const uint64_t bare;

static int raise_on_cq(int fd, uint32_t cq, uint16_t async_events, uint16_t completions)
{
	struct mock_request private = { .async_events = async_events, .completions = completions };
	struct ib_uverbs_req_notify_cq request = { .cq_handle = cq };

	return SEND(fd, PLAIN(REQ_NOTIFY_CQ), IN(request), .private_in = &private);
}

static void raise_on_qp_and_srq(const struct context *context, uint16_t events)
{
	struct ib_uverbs_modify_srq srq = { .srq_handle = context->srq };
	struct ib_uverbs_modify_qp qp = { .qp_handle = context->qp };
	struct mock_request private = { .async_events = events };

	CHECK_EQ(SEND(context->fd, PLAIN(MODIFY_QP), IN(qp), .private_in = &private), 0);
	CHECK_EQ(SEND(context->fd, PLAIN(MODIFY_SRQ), IN(srq), .private_in = &private), 0);
}

static void expect_async(const struct context *context, uint64_t element, enum ibv_event_type type)
{
	struct ib_uverbs_async_event_desc events[2];

	CHECK_EQ(read(context->async_fd, events, sizeof(events)), sizeof(*events));
	CHECK_EQ(events->element, element);
	CHECK_EQ(events->event_type, type);
	CHECK_EQ(events->reserved, 0);
}

static void expect_completion(const struct context *context, uint64_t user_handle)
{
	uint64_t event;

	CHECK_EQ(read(context->channel_fd, &event, sizeof(event)), sizeof(event));
	CHECK_EQ(event, user_handle);
}

static int read_errno(int fd)
{
	uint64_t record[2];

	return read(fd, record, sizeof(record)) < 0 ? errno : 0;
}

static void expect_destroyed(int fd, uint32_t code, uint32_t handle, int first, int second)
{
	uint32_t counts[2] = {};

	CHECK_EQ(destroy_queue(fd, code, handle, counts), 0);
	CHECK_EQ(counts[0], first);
	CHECK_EQ(counts[1], second);
}

static void destroy_counts_read_events_and_drops_the_rest(void)
{
	struct context context = context_open();
	uint32_t survivor = context_create_cq(&context, 7);

	raise_on_qp_and_srq(&context, 3);
	CHECK_EQ(raise_on_cq(context.fd, context.cq, 4, 5), 0);
	CHECK_EQ(raise_on_cq(context.fd, survivor, 1, 0), 0);

	expect_async(&context, QP_USER_HANDLE, IBV_EVENT_QP_FATAL);
	expect_async(&context, QP_USER_HANDLE, IBV_EVENT_QP_FATAL);
	expect_destroyed(context.fd, PLAIN(DESTROY_QP), context.qp, 2, 0);
	expect_async(&context, SRQ_USER_HANDLE, IBV_EVENT_SRQ_ERR);
	expect_destroyed(context.fd, PLAIN(DESTROY_SRQ), context.srq, 1, 0);
	expect_async(&context, CQ_USER_HANDLE, IBV_EVENT_CQ_ERR);
	for (int i = 0; i < 3; i++)
		expect_completion(&context, CQ_USER_HANDLE);
	expect_destroyed(context.fd, PLAIN(DESTROY_CQ), context.cq, 3, 1);

	expect_async(&context, 7, IBV_EVENT_CQ_ERR);
	CHECK_EQ(read_errno(context.async_fd), EAGAIN);
	CHECK_EQ(read_errno(context.channel_fd), EAGAIN);
	CHECK(!readable(context.channel_fd, 0));
}

static void a_bad_read_loses_no_event(void)
{
	uint64_t *untouched = mmap(NULL, 1, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct context context = context_open();

	CHECK_EQ(raise_on_cq(context.fd, context.cq, 0, 1), 0);
	CHECK_EQ(syscall(SYS_read, context.channel_fd, BAD_ADDRESS, 8), -1);
	CHECK_EQ(errno, EFAULT);
	CHECK_EQ(read(context.channel_fd, untouched, 7), -1);
	CHECK_EQ(errno, EINVAL);

	/* This page has yet to be faulted in. */
	CHECK_EQ(read(context.channel_fd, untouched, 8), 8);
	CHECK_EQ(*untouched, CQ_USER_HANDLE);
	expect_destroyed(context.fd, PLAIN(DESTROY_QP), context.qp, 0, 0);
	expect_destroyed(context.fd, PLAIN(DESTROY_CQ), context.cq, 1, 0);
}

static void events_raise_sigio(void)
{
	struct context context = context_open();
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGIO);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	CHECK_EQ(fcntl(context.channel_fd, F_SETOWN, getpid()), 0);
	CHECK_EQ(fcntl(context.channel_fd, F_SETFL, O_ASYNC), 0);
	CHECK_EQ(raise_on_cq(context.fd, context.cq, 0, 1), 0);
	CHECK_EQ(sigtimedwait(&signals, NULL, &(struct timespec){ .tv_sec = PATIENCE }), SIGIO);
	CHECK(readable(context.channel_fd, 0));
}

static int lowest_free_fd(void)
{
	int fd = dup(0);

	close(fd);
	return fd;
}

static void a_lost_response_changes_nothing(void)
{
	struct context context = context_open();
	struct ib_uverbs_create_cq cq = { .cqe = 1, .comp_channel = context.channel_fd };
	struct ib_uverbs_create_qp qp = QP_REQUEST(context.pd, context.cq, context.cq);
	struct command lost = { .out = BAD_ADDRESS, .out_size = 32 };
	int fresh = mock_open(), free_fd = lowest_free_fd();
	struct ib_uverbs_get_context_resp opened;

	CHECK_EQ(SEND(context.fd, PLAIN(ALLOC_PD), IN(bare), lost.out, lost.out_size), EFAULT);
	CHECK_EQ(SEND(context.fd, PLAIN(CREATE_CQ), IN(cq), lost.out, lost.out_size), EFAULT);
	CHECK_EQ(SEND(context.fd, PLAIN(CREATE_QP), IN(qp), lost.out, lost.out_size), EFAULT);
	CHECK_EQ(SEND(context.fd, PLAIN(CREATE_COMP_CHANNEL), IN(bare), lost.out, 4), EFAULT);
	CHECK_EQ(SEND(fresh, PLAIN(GET_CONTEXT), IN(bare), lost.out, lost.out_size), EFAULT);
	CHECK_EQ(destroy_queue(context.fd, PLAIN(DESTROY_QP), context.qp, BAD_ADDRESS), EFAULT);

	CHECK_EQ(mock_parameter("objects"), CONTEXT_OBJECTS);
	CHECK_EQ(lowest_free_fd(), free_fd);
	CHECK_EQ(ring_doorbell(context.fd, context.qp), 0);
	CHECK_EQ(SEND(fresh, PLAIN(GET_CONTEXT), IN(bare), OUT(opened)), 0);
}

static void a_refused_destroy_leaves_the_object_usable(void)
{
	struct context context = context_open();
	struct ib_uverbs_attach_mcast group = { { 0xff }, context.qp, .mlid = 0xc000 };
	struct ib_uverbs_destroy_qp qp = { .qp_handle = context.qp };
	struct mock_request refuse = { .error = EPROTO };
	uint32_t counts[2];

	CHECK_EQ(SEND(context.fd, PLAIN(DEALLOC_PD), IN(context.pd)), EBUSY);
	CHECK_EQ(destroy_queue(context.fd, PLAIN(DESTROY_CQ), context.cq, counts), EBUSY);
	CHECK_EQ(SEND(context.fd, PLAIN(DESTROY_QP), IN(qp), OUT(counts[0]), &refuse), EPROTO);
	CHECK_EQ(SEND(context.fd, PLAIN(ATTACH_MCAST), IN(group)), 0);
	CHECK_EQ(SEND(context.fd, PLAIN(ATTACH_MCAST), IN(group)), 0);
	CHECK_EQ(destroy_queue(context.fd, PLAIN(DESTROY_QP), context.qp, counts), EBUSY);

	CHECK_EQ(ring_doorbell(context.fd, context.qp), 0);
	context_create_qp(&context);
	CHECK_EQ(SEND(context.fd, PLAIN(DETACH_MCAST), IN(group)), 0);
	CHECK_EQ(SEND(context.fd, PLAIN(DETACH_MCAST), IN(group)), EINVAL);
	expect_destroyed(context.fd, PLAIN(DESTROY_QP), context.qp, 0, 0);
}

static void close_destroys_everything(void)
{
	struct context context = context_open();
	struct ib_uverbs_attach_mcast group = { { 0xff }, context.qp, .mlid = 0xc000 };

	for (int i = 0; i < MANY; i++)
		CHECK_EQ(ring_doorbell(context.fd, context_create_qp(&context)), 0);
	CHECK_EQ(SEND(context.fd, PLAIN(ATTACH_MCAST), IN(group)), 0);
	CHECK_EQ(raise_on_cq(context.fd, context.cq, 1, 1), 0);
	CHECK_EQ(mock_parameter("objects"), CONTEXT_OBJECTS + MANY + 1);

	close(context.fd);
	CHECK_EQ(mock_parameter("objects"), 0);
	CHECK_EQ(read_errno(context.async_fd), EIO);
	CHECK_EQ(read_errno(context.channel_fd), EIO);
}

static void a_cq_outlives_its_event_descriptors(void)
{
	struct context context = context_open();

	close(context.channel_fd);
	close(context.async_fd);
	CHECK_EQ(raise_on_cq(context.fd, context.cq, 2, 2), 0);
	expect_destroyed(context.fd, PLAIN(DESTROY_QP), context.qp, 0, 0);
	expect_destroyed(context.fd, PLAIN(DESTROY_CQ), context.cq, 0, 0);
}

static void *ring(void *argument)
{
	struct context *context = argument;

	CHECK_EQ(ring_doorbell(context->fd, context->qp), 0);
	return NULL;
}

static void *destroy_qp(void *argument)
{
	struct context *context = argument;

	expect_destroyed(context->fd, PLAIN(DESTROY_QP), context->qp, 0, 0);
	return NULL;
}

static pthread_t start(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	CHECK_EQ(pthread_create(&thread, NULL, function, argument), 0);
	return thread;
}

static void destroy_waits_for_its_own_doorbell_only(void)
{
	struct context context = context_open();
	struct ib_uverbs_modify_qp probe = { .qp_handle = context.qp };
	uint32_t other = context_create_qp(&context);
	pthread_t ringer, destroyer;
	unsigned int polls = 0;

	mock_hold_doorbells(true);
	ringer = start(ring, &context);
	while (!mock_parameter("ringing"))
		idle(&polls, "the doorbell");
	destroyer = start(destroy_qp, &context);
	while (!SEND(context.fd, PLAIN(MODIFY_QP), IN(probe)))
		idle(&polls, "the destroy command");

	expect_destroyed(context.fd, PLAIN(DESTROY_QP), other, 0, 0);
	CHECK_EQ(pthread_tryjoin_np(destroyer, NULL), EBUSY);
	CHECK_EQ(mock_parameter("objects"), CONTEXT_OBJECTS);

	mock_hold_doorbells(false);
	pthread_join(ringer, NULL);
	pthread_join(destroyer, NULL);
	CHECK_EQ(mock_parameter("objects"), CONTEXT_OBJECTS - 1);
}

static void unload_driver(void)
{
	CHECK_EQ(syscall(SYS_delete_module, "mock_verbs", O_NONBLOCK), 0);
}

static void removal_cuts_the_file_loose(void)
{
	struct context context = context_open();
	int unused = mock_open();
	uint32_t response[2];

	raise_on_qp_and_srq(&context, 1);
	expect_async(&context, QP_USER_HANDLE, IBV_EVENT_QP_FATAL);
	unload_driver();

	expect_async(&context, SRQ_USER_HANDLE, IBV_EVENT_SRQ_ERR);
	expect_async(&context, 0, IBV_EVENT_DEVICE_FATAL);
	CHECK_EQ(read_errno(context.async_fd), EIO);
	CHECK_EQ(read_errno(context.channel_fd), EIO);
	CHECK_EQ(ring_doorbell(context.fd, context.qp), EIO);
	CHECK_EQ(raise_on_cq(context.fd, context.cq, 0, 0), EIO);
	CHECK_EQ(SEND(context.fd, PLAIN(ALLOC_PD), IN(bare), OUT(response)), EIO);
	CHECK_EQ(SEND(unused, PLAIN(GET_CONTEXT), IN(bare), OUT(response)), EIO);

	expect_destroyed(context.fd, PLAIN(DESTROY_QP), context.qp, 1, 0);
	expect_destroyed(context.fd, PLAIN(DESTROY_SRQ), context.srq, 1, 0);
	expect_destroyed(context.fd, PLAIN(DESTROY_CQ), context.cq, 0, 0);
	CHECK_EQ(SEND(context.fd, PLAIN(DEALLOC_PD), IN(context.pd)), 0);
	CHECK_EQ(SEND(context.fd, PLAIN(DEALLOC_PD), IN(context.pd)), EINVAL);
}

static void *map_page(int fd, int sharing)
{
	return mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, sharing, fd, 0);
}

static void removal_takes_back_device_memory(void)
{
	int fd = context_open().fd;
	volatile uint32_t *page = map_page(fd, MAP_SHARED);

	CHECK(page != MAP_FAILED);
	CHECK(map_page(fd, MAP_PRIVATE) == MAP_FAILED);
	CHECK_EQ(*page, MOCK_PAGE_MAGIC);
	unload_driver();

	CHECK_EQ(*page, 0);
	*page = 1;
	CHECK(map_page(fd, MAP_SHARED) == MAP_FAILED);
	CHECK_EQ(errno, EIO);
}

static void *unload(void *unused __attribute__((unused)))
{
	unload_driver();
	return NULL;
}

/* Files are cut loose newest first, so a held doorbell stops the removal between the two. */
static void removal_takes_back_one_files_memory_at_a_time(void)
{
	volatile uint32_t *oldest = map_page(context_open().fd, MAP_SHARED);
	struct context stalled = context_open();
	volatile uint32_t *newest = map_page(context_open().fd, MAP_SHARED);
	struct ib_uverbs_modify_qp probe = { .qp_handle = stalled.qp };
	pthread_t ringer, remover;
	unsigned int polls = 0;

	CHECK(oldest != MAP_FAILED && newest != MAP_FAILED);
	mock_hold_doorbells(true);
	ringer = start(ring, &stalled);
	while (!mock_parameter("ringing"))
		idle(&polls, "the doorbell");
	remover = start(unload, NULL);
	while (!SEND(stalled.fd, PLAIN(MODIFY_QP), IN(probe)))
		idle(&polls, "the removal");

	CHECK_EQ(*newest, 0);
	CHECK_EQ(*oldest, MOCK_PAGE_MAGIC);

	mock_hold_doorbells(false);
	pthread_join(ringer, NULL);
	pthread_join(remover, NULL);
	CHECK_EQ(*oldest, 0);
}

static unsigned int busy_threads;

/* Makes, uses and destroys QPs until the device goes. */
static void *churn(void *argument)
{
	struct context *context = argument;
	struct ib_uverbs_create_qp request = QP_REQUEST(context->pd, context->cq, context->cq);
	struct ib_uverbs_create_qp_resp qp;
	int rounds = 0, error;

	while (!(error = SEND(context->fd, PLAIN(CREATE_QP), IN(request), OUT(qp)))) {
		error = ring_doorbell(context->fd, qp.qp_handle);
		CHECK(!error || error == EIO);
		error = raise_on_cq(context->fd, context->cq, 0, 1);
		CHECK(!error || error == EIO);
		expect_destroyed(context->fd, PLAIN(DESTROY_QP), qp.qp_handle, 0, 0);
		if (++rounds == 100)
			__atomic_add_fetch(&busy_threads, 1, __ATOMIC_RELAXED);
	}
	CHECK_EQ(error, EIO);
	return NULL;
}

static void *wait_for_completion(void *argument)
{
	struct context *context = argument;

	CHECK_EQ(fcntl(context->channel_fd, F_SETFL, 0), 0);
	while (!read_errno(context->channel_fd))
		;
	CHECK_EQ(errno, EIO);
	return NULL;
}

static void removal_under_commands_from_several_threads(void)
{
	struct context context = context_open();
	unsigned int polls = 0;
	pthread_t threads[5];

	threads[0] = start(wait_for_completion, &context);
	for (size_t i = 1; i < ARRAY_SIZE(threads); i++)
		threads[i] = start(churn, &context);
	while (__atomic_load_n(&busy_threads, __ATOMIC_RELAXED) < ARRAY_SIZE(threads) - 1)
		idle(&polls, "the threads");
	unload_driver();
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static const struct test_case cases[] = {
	CASE(destroy_counts_read_events_and_drops_the_rest),
	CASE(a_bad_read_loses_no_event),
	CASE(events_raise_sigio),
	CASE(a_lost_response_changes_nothing),
	CASE(a_refused_destroy_leaves_the_object_usable),
	CASE(close_destroys_everything),
	CASE(a_cq_outlives_its_event_descriptors),
	CASE(destroy_waits_for_its_own_doorbell_only),
	CASE(removal_cuts_the_file_loose),
	CASE(removal_takes_back_device_memory),
	CASE(removal_takes_back_one_files_memory_at_a_time),
	CASE(removal_under_commands_from_several_threads),
};

int main(int argc, char **argv)
{
	if (argc != 2)
		fail("usage: %s CASE", argv[0]);
	return run_case(cases, ARRAY_SIZE(cases), argv[1]);
}
