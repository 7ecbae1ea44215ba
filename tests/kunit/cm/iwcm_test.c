// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The iWARP CM. */

#include "fixture.h"

static struct iw_cm_conn_param terms = { .qpn = RNIC_QPN, .ird = 1, .ord = 2 };

static int handler(struct iw_cm_id *id, struct iw_cm_event *event)
{
	struct note note = { id, event->event, event->status, event->ird, event->ord };

	return observe(id->context, note, event->private_data, event->private_data_len);
}

static struct iw_cm_id *idle(struct kunit *test)
{
	struct iw_cm_id *id = iw_create_cm_id(&rnic_of(test)->ib, handler, observer_of(test));

	own_id(test, id);
	return id;
}

static struct iw_cm_id *listening(struct kunit *test)
{
	struct iw_cm_id *id = idle(test);

	KUNIT_ASSERT_EQ(test, iw_cm_listen(id, 1), 0);
	return id;
}

static struct iw_cm_id *take_request(struct kunit *test)
{
	struct iw_cm_id *id = await_note(test, IW_CM_EVENT_CONNECT_REQUEST, 0).id;

	own_id(test, id);
	return id;
}

static struct iw_cm_id *requested(struct kunit *test)
{
	struct iw_cm_id *listener = listening(test), *id;

	KUNIT_ASSERT_EQ(test, rnic_request(listener, "198.18.0.1"), 0);
	id = take_request(test);
	destroy_id(test, listener);
	return id;
}

static struct iw_cm_id *accepting(struct kunit *test)
{
	struct iw_cm_id *id = requested(test);

	KUNIT_ASSERT_EQ(test, iw_cm_accept(id, &terms), 0);
	return id;
}

static struct iw_cm_id *connecting(struct kunit *test)
{
	struct iw_cm_id *id = idle(test);

	KUNIT_ASSERT_EQ(test, iw_cm_connect(id, &terms), 0);
	return id;
}

static struct iw_cm_id *established(struct kunit *test)
{
	struct iw_cm_id *id = connecting(test);

	KUNIT_ASSERT_EQ(test, rnic_raise(id, IW_CM_EVENT_CONNECT_REPLY, 0), 0);
	await_note(test, IW_CM_EVENT_CONNECT_REPLY, 0);
	return id;
}

static struct iw_cm_id *closing(struct kunit *test)
{
	struct iw_cm_id *id = established(test);

	KUNIT_ASSERT_EQ(test, rnic_raise(id, IW_CM_EVENT_DISCONNECT, 0), 0);
	return id;
}

static struct iw_cm_id *closed(struct kunit *test)
{
	struct iw_cm_id *id = closing(test);

	KUNIT_ASSERT_EQ(test, rnic_raise(id, IW_CM_EVENT_CLOSE, -ECONNRESET), 0);
	await_note(test, IW_CM_EVENT_CLOSE, -ECONNRESET);
	KUNIT_EXPECT_EQ(test, atomic_read(&rnic_of(test)->qp_refs), 0);
	return id;
}

enum call { LISTEN, CONNECT, ACCEPT, REJECT, CLOSE, ABORT, DESTROY, CALLS };

#define EVENT(name) BIT(IW_CM_EVENT_##name)

static const struct state {
	const char *name;
	struct iw_cm_id *(*reach)(struct kunit *test);
	unsigned int events;		/* those that the driver may raise */
	const char *calls[CALLS];	/* what each asks of the driver; NULL if refused */
} states[] = {
	{ "idle", idle, 0,
	  { [LISTEN] = "listen ", [CONNECT] = "connect ", [CLOSE] = "", "", "" } },
	{ "listening", listening, EVENT(CONNECT_REQUEST), { [DESTROY] = "unlisten " } },
	{ "requested", requested, 0, { [ACCEPT] = "accept ", "reject ", "", "", "reject " } },
	{ "accepting", accepting, EVENT(ESTABLISHED) | EVENT(CLOSE),
	  { [CLOSE] = "abort ", "abort ", "abort " } },
	{ "connecting", connecting, EVENT(CONNECT_REPLY),
	  { [CLOSE] = "abort ", "abort ", "abort " } },
	{ "established", established, EVENT(DISCONNECT) | EVENT(CLOSE),
	  { [CLOSE] = "close ", "abort ", "close " } },
	{ "closing", closing, EVENT(DISCONNECT) | EVENT(CLOSE), { [CLOSE] = "", "abort ", "" } },
	{ "closed", closed, 0, { [CLOSE] = "", "", "" } },
};

static void name_state(const struct state *state, char *name)
{
	strscpy(name, state->name, KUNIT_PARAM_DESC_SIZE);
}

KUNIT_ARRAY_PARAM(state, states, name_state);

static int make_call(struct kunit *test, struct iw_cm_id *id, enum call call)
{
	switch (call) {
	case LISTEN:
		return iw_cm_listen(id, 0);
	case CONNECT:
		return iw_cm_connect(id, &terms);
	case ACCEPT:
		return iw_cm_accept(id, &terms);
	case REJECT:
		return iw_cm_reject(id, NULL, 0);
	case DESTROY:
		destroy_id(test, id);
		return 0;
	default:
		return iw_cm_disconnect(id, call == ABORT);
	}
}

static void every_call(struct kunit *test)
{
	const struct state *state = test->param_value;
	enum call call;

	for (call = 0; call < CALLS; call++) {
		struct iw_cm_id *id = state->reach(test);
		const char *wanted = state->calls[call];

		rnic_take_calls(test, rnic_of(test));
		KUNIT_EXPECT_EQ_MSG(test, make_call(test, id, call), wanted ? 0 : -EINVAL,
				    "call %d", call);
		EXPECT_CALLS(test, rnic_of(test), wanted ?: "");
		if (call != DESTROY)
			destroy_id(test, id);
		KUNIT_EXPECT_EQ(test, atomic_read(&rnic_of(test)->qp_refs), 0);
	}
}

static void every_event(struct kunit *test)
{
	const struct state *state = test->param_value;
	int type;

	for (type = 0; type <= IW_CM_EVENT_CLOSE + 1; type++) {
		struct iw_cm_id *id = state->reach(test);
		bool allowed = state->events & BIT(type);

		KUNIT_EXPECT_EQ_MSG(test, rnic_raise(id, type, 0), allowed ? 0 : -EINVAL,
				    "event %d", type);
		if (allowed && type == IW_CM_EVENT_CONNECT_REQUEST)
			take_request(test);
		else if (allowed && type != IW_CM_EVENT_DISCONNECT)
			KUNIT_EXPECT_PTR_EQ(test, await_note(test, type, 0).id, id);
		destroy_id(test, id);
	}
}

static void events_after_destroy(struct kunit *test)
{
	const struct state *state = test->param_value;
	struct iw_cm_id *id = state->reach(test);
	int type;

	id->add_ref(id);
	destroy_id(test, id);
	rnic_take_calls(test, rnic_of(test));
	KUNIT_EXPECT_EQ(test, rnic_request(id, "198.18.0.1"), -EINVAL);
	for (type = IW_CM_EVENT_CONNECT_REPLY; type <= IW_CM_EVENT_CLOSE; type++)
		if (state->events & BIT(type))
			KUNIT_EXPECT_EQ(test, rnic_raise(id, type, 0), 0);
	id->rem_ref(id);
	expect_silence(test);
	EXPECT_CALLS(test, rnic_of(test), "");
}

static void request_carries_its_terms(struct kunit *test)
{
	struct iw_cm_id *listener = listening(test), *id;
	struct note note;

	KUNIT_ASSERT_EQ(test, rnic_request(listener, "198.18.0.1"), 0);
	note = await_note(test, IW_CM_EVENT_CONNECT_REQUEST, 0);
	id = note.id;
	own_id(test, id);
	KUNIT_EXPECT_STREQ(test, note.data, "peer");
	KUNIT_EXPECT_EQ(test, note.ird, 3);
	KUNIT_EXPECT_EQ(test, note.ord, 5);
	KUNIT_EXPECT_EQ(test, ntohs(id->remote_addr.sin_port), 999);
	KUNIT_EXPECT_PTR_EQ(test, id->provider_data, listener);
	KUNIT_EXPECT_PTR_EQ(test, id->net, &init_net);
}

static void failed_attempts_end_the_id(struct kunit *test)
{
	struct iw_cm_id *id = connecting(test);

	KUNIT_ASSERT_EQ(test, rnic_raise(id, IW_CM_EVENT_CONNECT_REPLY, -ECONNREFUSED), 0);
	KUNIT_EXPECT_STREQ(test, await_note(test, IW_CM_EVENT_CONNECT_REPLY, -ECONNREFUSED).data,
			   "peer");
	KUNIT_EXPECT_EQ(test, rnic_raise(id, IW_CM_EVENT_CLOSE, 0), -EINVAL);

	id = accepting(test);
	KUNIT_ASSERT_EQ(test, rnic_raise(id, IW_CM_EVENT_ESTABLISHED, -ETIMEDOUT), 0);
	await_note(test, IW_CM_EVENT_ESTABLISHED, -ETIMEDOUT);
	KUNIT_EXPECT_EQ(test, atomic_read(&rnic_of(test)->qp_refs), 0);
}

static void driver_errors(struct kunit *test)
{
	struct iw_cm_id *request = requested(test), *id = idle(test);
	struct rnic *rnic = rnic_of(test);

	rnic->result = -EIO;
	KUNIT_EXPECT_EQ(test, iw_cm_listen(id, 0), -EIO);
	KUNIT_EXPECT_EQ(test, iw_cm_connect(id, &terms), -EIO);
	KUNIT_EXPECT_EQ(test, iw_cm_accept(request, &terms), -EIO);
	KUNIT_EXPECT_EQ(test, atomic_read(&rnic->qp_refs), 0);

	/* The failed accept has used up the request; the other id is as new. */
	rnic->result = 0;
	rnic_take_calls(test, rnic);
	destroy_id(test, request);
	KUNIT_EXPECT_EQ(test, iw_cm_connect(id, &terms), 0);
	EXPECT_CALLS(test, rnic, "connect ");
}

static void bad_arguments_spare_the_driver(struct kunit *test)
{
	struct iw_cm_id *request = requested(test), *id = idle(test);
	struct iw_cm_conn_param no_qp = { .qpn = 99 };
	struct rnic *rnic = rnic_of(test);

	rnic_take_calls(test, rnic);
	KUNIT_EXPECT_EQ(test, iw_cm_connect(id, &no_qp), -EINVAL);
	KUNIT_EXPECT_EQ(test, iw_cm_accept(request, &no_qp), -EINVAL);
	rnic->ib.driver_flags = 0;
	id->local_addr6.sin6_family = AF_INET6;
	id->remote_addr6.sin6_family = AF_INET6;
	KUNIT_EXPECT_EQ(test, iw_cm_listen(id, 0), -EAFNOSUPPORT);
	KUNIT_EXPECT_EQ(test, iw_cm_connect(id, &terms), -EAFNOSUPPORT);
	destroy_id(test, request);
	EXPECT_CALLS(test, rnic, "reject ");
}

static void connect_and_close(struct iw_cm_id *id)
{
	rnic_raise(id, IW_CM_EVENT_CONNECT_REPLY, 0);
	rnic_raise(id, IW_CM_EVENT_DISCONNECT, 0);
	rnic_raise(id, IW_CM_EVENT_CLOSE, 0);
}

static void events_within_the_call(struct kunit *test)
{
	rnic_of(test)->in_method = connect_and_close;
	connecting(test);
	await_note(test, IW_CM_EVENT_CONNECT_REPLY, 0);
	await_note(test, IW_CM_EVENT_CLOSE, 0);
}

static void handler_destroys_its_id(struct kunit *test)
{
	struct iw_cm_id *listener = listening(test), *id = idle(test);

	observer_of(test)->verdict = -EPERM;
	KUNIT_ASSERT_EQ(test, rnic_request(listener, "198.18.0.1"), 0);
	await_note(test, IW_CM_EVENT_CONNECT_REQUEST, 0);
	destroy_id(test, listener);
	EXPECT_CALLS(test, rnic_of(test), "listen reject unlisten ");

	/* The close is already queued, and must not be delivered. */
	rnic_of(test)->in_method = connect_and_close;
	disown_id(test, id);
	KUNIT_ASSERT_EQ(test, iw_cm_connect(id, &terms), 0);
	await_note(test, IW_CM_EVENT_CONNECT_REPLY, 0);
	expect_silence(test);
}

static void destroy_job(struct fixture *fixture, void *id)
{
	destroy_id(fixture->test, id);
}

static void backlog_and_listener_destruction(struct kunit *test)
{
	struct iw_cm_id *listener = listening(test);

	observer_of(test)->blocked = true;
	KUNIT_ASSERT_EQ(test, rnic_request(listener, "198.18.0.1"), 0);
	take_request(test);
	KUNIT_EXPECT_EQ(test, rnic_request(listener, "198.18.0.1"), 0);
	KUNIT_EXPECT_EQ(test, rnic_request(listener, "198.18.0.1"), -EBUSY);

	start_job(test, destroy_job, listener);
	expect_job_waits(test);
	/* Whether or not the waiting request reaches the handler first, it is rejected. */
	observer_of(test)->verdict = -EPERM;
	unblock_handler(test);
	finish_job(test);
	EXPECT_CALLS(test, rnic_of(test), "listen reject unlisten ");
	observer_of(test)->read = observer_of(test)->written;
	expect_silence(test);
}

static void qp_attributes(struct kunit *test)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTR };
	struct iw_cm_id *id = idle(test);
	int mask;

	KUNIT_EXPECT_EQ(test, iw_cm_init_qp_attr(id, &attr, &mask), 0);
	KUNIT_EXPECT_EQ(test, mask, IB_QP_STATE | IB_QP_ACCESS_FLAGS);
	KUNIT_EXPECT_EQ(test, attr.qp_access_flags, IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE);
	attr.qp_state = IB_QPS_RTS;
	KUNIT_EXPECT_EQ(test, iw_cm_init_qp_attr(id, &attr, &mask), 0);
	KUNIT_EXPECT_EQ(test, mask, 0);
	attr.qp_state = IB_QPS_ERR;
	KUNIT_EXPECT_EQ(test, iw_cm_init_qp_attr(id, &attr, &mask), -EINVAL);
}

static void destroy(void *id)
{
	iw_destroy_cm_id(id);
}

static int init(struct kunit *test)
{
	return fixture_init(test, destroy);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(every_call, state_gen_params),
	KUNIT_CASE_PARAM(every_event, state_gen_params),
	KUNIT_CASE_PARAM(events_after_destroy, state_gen_params),
	KUNIT_CASE(request_carries_its_terms),
	KUNIT_CASE(failed_attempts_end_the_id),
	KUNIT_CASE(driver_errors),
	KUNIT_CASE(bad_arguments_spare_the_driver),
	KUNIT_CASE(events_within_the_call),
	KUNIT_CASE(handler_destroys_its_id),
	KUNIT_CASE(backlog_and_listener_destruction),
	KUNIT_CASE(qp_attributes),
	{}
};

static struct kunit_suite suite = {
	.name = "iw_cm", .init = init, .exit = fixture_exit, .test_cases = cases,
};

kunit_test_suite(suite);
