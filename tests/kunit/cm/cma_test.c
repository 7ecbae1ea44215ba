// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The RDMA CM: states, events and lifetimes. */

#include "../../../core/cma/user_id.h"
#include "cma_ids.h"

IB_IMPORT_INTERNAL();

enum call { BIND, LISTEN, ADDR, ROUTE, CONNECT, ACCEPT, REJECT, DISCONNECT, NOTIFY, CALLS };

#define HAS_CONNECTION (BIT(DISCONNECT) | BIT(NOTIFY))

static const struct state {
	const char *name;
	struct rdma_cm_id *(*reach)(struct kunit *test);
	unsigned int calls;		/* those that succeed */
	const char *ending;		/* what its destruction asks of the driver */
} states[] = {
	{ "idle", idle_id, BIT(BIND) | BIT(LISTEN) | BIT(ADDR), "" },
	{ "bound", bound_id, BIT(LISTEN) | BIT(ADDR), "" },
	{ "listening", listening_id, 0, "unlisten " },
	{ "querying", querying_id, 0, "" },
	{ "resolved", resolved_id, BIT(ROUTE), "" },
	{ "routed", routed_id, BIT(CONNECT), "" },
	{ "connecting", connecting_id, HAS_CONNECTION, "abort " },
	{ "requested", requested_id, HAS_CONNECTION | BIT(ACCEPT) | BIT(REJECT), "reject " },
	{ "established", established_id, HAS_CONNECTION, "close " },
	{ "disconnected", disconnected_id, HAS_CONNECTION, "" },
};

static void name_state(const struct state *state, char *name)
{
	strscpy(name, state->name, KUNIT_PARAM_DESC_SIZE);
}

KUNIT_ARRAY_PARAM(state, states, name_state);

static int make_call(struct kunit *test, struct rdma_cm_id *id, enum call call)
{
	switch (call) {
	case BIND:
		return rdma_bind_addr(id, ip(test, OWN_IP, 0));
	case LISTEN:
		return rdma_listen(id, 0);
	case ADDR:
		return rdma_resolve_addr(id, NULL, ip(test, OWN_IP, SERVICE), 0) ?:
		       await_note(test, RDMA_CM_EVENT_ADDR_RESOLVED, 0).status;
	case ROUTE:
		return rdma_resolve_route(id, 0) ?:
		       await_note(test, RDMA_CM_EVENT_ROUTE_RESOLVED, 0).status;
	case CONNECT:
		return rdma_connect(id, &cma_terms);
	case ACCEPT:
		return rdma_accept(id, &cma_terms);
	case REJECT:
		return rdma_reject(id, "no", 3);
	case DISCONNECT:
		return rdma_disconnect(id);
	default:
		return rdma_notify(id, IB_EVENT_COMM_EST);
	}
}

static void every_call(struct kunit *test)
{
	const struct state *state = test->param_value;
	enum call call;

	for (call = 0; call < CALLS; call++) {
		struct rdma_cm_id *id = state->reach(test);

		KUNIT_EXPECT_EQ_MSG(test, make_call(test, id, call),
				    state->calls & BIT(call) ? 0 : -EINVAL, "call %d", call);
		destroy_id(test, id);
	}
}

static void destruction(struct kunit *test)
{
	const struct state *state = test->param_value;
	struct rdma_cm_id *id = state->reach(test);

	rnic_take_calls(test, rnic_of(test));
	destroy_id(test, id);
	EXPECT_CALLS(test, rnic_of(test), state->ending);
	expect_silence(test);
}

static void remove_job(struct fixture *fixture, void *rnic)
{
	rnic_unregister(rnic);
}

static void removal_waits_for_the_id(struct kunit *test)
{
	const struct state *state = test->param_value;
	struct rdma_cm_id *id = state->reach(test);
	struct rnic *rnic = rnic_of(test);
	enum call call;

	rnic_take_calls(test, rnic);
	start_job(test, remove_job, rnic);
	if (id->device) {
		KUNIT_EXPECT_PTR_EQ(test, await_note(test, RDMA_CM_EVENT_DEVICE_REMOVAL, 0).id, id);
		expect_job_waits(test);
		for (call = BIND; call <= ACCEPT; call++)
			KUNIT_EXPECT_EQ(test, make_call(test, id, call), -ENODEV);
		destroy_id(test, id);
	}
	finish_job(test);
	EXPECT_CALLS(test, rnic, state->ending);
}

static void removal_handler_destroys_the_id(struct kunit *test)
{
	const struct state *state = test->param_value;
	struct rdma_cm_id *id = state->reach(test);
	bool attached = id->device;

	rnic_take_calls(test, rnic_of(test));
	if (attached)
		disown_id(test, id);
	observer_of(test)->verdict = 1;
	rnic_unregister(rnic_of(test));
	if (attached)
		await_note(test, RDMA_CM_EVENT_DEVICE_REMOVAL, 0);
	EXPECT_CALLS(test, rnic_of(test), state->ending);
}

static void outcomes_of_connecting(struct kunit *test)
{
	static const struct {
		int status;
		enum rdma_cm_event_type event;
	} outcomes[] = {
		{ 0, RDMA_CM_EVENT_ESTABLISHED },
		{ -ECONNREFUSED, RDMA_CM_EVENT_REJECTED },
		{ -ECONNRESET, RDMA_CM_EVENT_REJECTED },
		{ -ETIMEDOUT, RDMA_CM_EVENT_UNREACHABLE },
		{ -EHOSTUNREACH, RDMA_CM_EVENT_UNREACHABLE },
		{ -ECONNABORTED, RDMA_CM_EVENT_CONNECT_ERROR },
	};
	struct rnic *rnic = rnic_of(test);
	struct note note;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(outcomes); i++) {
		connecting_id(test);
		KUNIT_EXPECT_EQ(test, rnic->param.ird, cma_terms.responder_resources);
		KUNIT_EXPECT_EQ(test, rnic->param.ord, cma_terms.initiator_depth);
		KUNIT_EXPECT_EQ(test, rnic->param.private_data_len, cma_terms.private_data_len);
		rnic_raise(rnic->id, IW_CM_EVENT_CONNECT_REPLY, outcomes[i].status);
		note = await_note(test, outcomes[i].event, outcomes[i].status);
		KUNIT_EXPECT_STREQ(test, note.data, "peer");
		KUNIT_EXPECT_EQ(test, note.ird, 3);
		KUNIT_EXPECT_EQ(test, note.ord, 5);
	}
	KUNIT_EXPECT_STREQ(test, rdma_event_msg(RDMA_CM_EVENT_REJECTED), "rejected");
	KUNIT_EXPECT_STREQ(test, rdma_event_msg(RDMA_CM_EVENT_TIMEWAIT_EXIT + 1), "unknown event");
}

static void failures_can_be_retried(struct kunit *test)
{
	struct rdma_cm_id *id = idle_id(test), *routed = routed_id(test), *bound = bound_id(test);
	struct rnic *rnic = rnic_of(test);

	KUNIT_EXPECT_EQ(test, rdma_resolve_addr(id, NULL, ip(test, "198.19.0.1", 1), 0),
			-ENETUNREACH);
	KUNIT_ASSERT_EQ(test, rdma_resolve_addr(id, NULL, ip(test, "198.18.0.2", 1), 20), 0);
	await_note(test, RDMA_CM_EVENT_ADDR_ERROR, -ETIMEDOUT);
	KUNIT_EXPECT_NULL(test, id->device);
	KUNIT_ASSERT_EQ(test, rdma_resolve_addr(id, NULL, ip(test, "198.18.0.2", 1), INT_MAX), 0);
	rnic_answer_arp(test, rnic, "198.18.0.2", "\2peer!");
	await_note(test, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
	KUNIT_EXPECT_PTR_EQ(test, id->device, &rnic->ib);
	KUNIT_EXPECT_MEMEQ(test, id->route.addr.dev_addr.dst_dev_addr, "\2peer!", ETH_ALEN);
	KUNIT_EXPECT_EQ(test, id->route.addr.dev_addr.transport, RDMA_TRANSPORT_IWARP);

	rnic->result = -EIO;
	KUNIT_EXPECT_EQ(test, rdma_connect(routed, &cma_terms), -EIO);
	KUNIT_EXPECT_EQ(test, rdma_listen(bound, 0), -EIO);
	rnic->result = 0;
	KUNIT_EXPECT_EQ(test, rdma_connect(routed, &cma_terms), 0);
	KUNIT_EXPECT_EQ(test, rdma_listen(bound, 0), 0);
}

static void managed_qp(struct kunit *test)
{
	struct rdma_cm_id *id = routed_id(test);
	struct rnic *rnic = rnic_of(test);
	struct ib_qp_init_attr init = {
		.send_cq = &rnic->cq, .recv_cq = &rnic->cq, .qp_type = IB_QPT_RC,
	};
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT };
	int mask;

	KUNIT_EXPECT_EQ(test, rdma_init_qp_attr(idle_id(test), &attr, &mask), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_init_qp_attr(id, &attr, &mask), 0);
	KUNIT_EXPECT_EQ(test, attr.port_num, 1);
	KUNIT_EXPECT_EQ(test, rdma_create_qp(idle_id(test), &rnic->pd, &init), -EINVAL);
	KUNIT_ASSERT_EQ(test, rdma_create_qp(id, &rnic->pd, &init), 0);
	KUNIT_EXPECT_EQ(test, rdma_create_qp(id, &rnic->pd, &init), -EINVAL);

	rdma_set_service_type(id, 0x28);
	KUNIT_EXPECT_EQ(test, rdma_connect(id, &cma_terms), 0);
	KUNIT_EXPECT_EQ(test, rnic->param.qpn, RNIC_QPN + 1);
	KUNIT_EXPECT_EQ(test, rnic->id->tos, 0x28);
	EXPECT_CALLS(test, rnic, "init rtr connect ");
	rdma_destroy_qp(id);
	KUNIT_EXPECT_NULL(test, id->qp);
}

static void take_next_step(void *id, int type)
{
	if (type == RDMA_CM_EVENT_ADDR_RESOLVED)
		WARN_ON(rdma_resolve_route(id, 0));
	else if (type == RDMA_CM_EVENT_ROUTE_RESOLVED)
		WARN_ON(rdma_connect(id, &cma_terms));
	else if (type == RDMA_CM_EVENT_CONNECT_REQUEST)
		WARN_ON(rdma_accept(id, &cma_terms));
	else if (type == RDMA_CM_EVENT_ESTABLISHED)
		WARN_ON(rdma_disconnect(id));
}

/* Only the event that suits the id takes effect. */
static void succeed_at_once(struct iw_cm_id *id)
{
	rnic_raise(id, IW_CM_EVENT_CONNECT_REPLY, 0);
	rnic_raise(id, IW_CM_EVENT_ESTABLISHED, 0);
}

static void handlers_call_back_in(struct kunit *test)
{
	struct rnic *rnic = rnic_of(test);

	observer_of(test)->react = take_next_step;
	rnic->in_method = succeed_at_once;
	resolved_id(test);
	await_note(test, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
	await_note(test, RDMA_CM_EVENT_ESTABLISHED, 0);

	listening_id(test);
	rnic_request(rnic->id, OWN_IP);
	await_request(test);
	await_note(test, RDMA_CM_EVENT_ESTABLISHED, 0);
	EXPECT_CALLS(test, rnic, "connect close listen accept close ");
}

/* Its end is in progress once the handler has been seen, so wait for the port. */
static void await_port_free(struct kunit *test, u16 port)
{
	struct sockaddr *address = ip(test, OWN_IP, port);
	unsigned long deadline = jiffies + PATIENCE;
	struct rdma_cm_id *id = idle_id(test);

	while (rdma_bind_addr(id, address) && time_before(jiffies, deadline))
		schedule_timeout_uninterruptible(1);
	KUNIT_EXPECT_EQ(test, port_of(id), port);
}

static void handler_destroys_its_id(struct kunit *test)
{
	struct rdma_cm_id *bound = bound_id(test), *id = connecting_id(test), *listener;
	struct rnic *rnic = rnic_of(test);
	u16 port = port_of(bound);

	observer_of(test)->verdict = -EPERM;
	disown_id(test, bound);
	KUNIT_EXPECT_EQ(test, make_call(test, bound, ADDR), 0);
	await_port_free(test, port);

	port = port_of(id);
	disown_id(test, id);
	rnic_raise(rnic->id, IW_CM_EVENT_CONNECT_REPLY, 0);
	await_note(test, RDMA_CM_EVENT_ESTABLISHED, 0);
	await_port_free(test, port);
	KUNIT_EXPECT_EQ(test, rnic_raise(rnic->id, IW_CM_EVENT_CLOSE, 0), 0);

	listener = listening_id(test);
	rnic_request(rnic->id, OWN_IP);
	await_note(test, RDMA_CM_EVENT_CONNECT_REQUEST, 0);
	destroy_id(test, listener);
	EXPECT_CALLS(test, rnic, "connect close listen reject unlisten ");
}

static void destroy_job(struct fixture *fixture, void *id)
{
	destroy_id(fixture->test, id);
}

/* The handler wants the id destroyed as well, and a further event is waiting. */
static void destroy_waits_for_the_handler(struct kunit *test)
{
	struct rdma_cm_id *id = connecting_id(test);
	struct iw_cm_id *iw = rnic_of(test)->id;

	observer_of(test)->blocked = true;
	observer_of(test)->verdict = 1;
	rnic_raise(iw, IW_CM_EVENT_CONNECT_REPLY, 0);
	await_note(test, RDMA_CM_EVENT_ESTABLISHED, 0);
	rnic_raise(iw, IW_CM_EVENT_CLOSE, 0);
	start_job(test, destroy_job, id);
	expect_job_waits(test);
	unblock_handler(test);
	finish_job(test);
	expect_silence(test);
}

static bool owns_first_qp(struct ib_qp *qp)
{
	return qp->qp_num == RNIC_QPN;
}

static bool owns_no_qp(struct ib_qp *qp)
{
	return false;
}

static struct rdma_cm_id *user_id(struct kunit *test, bool (*owns_qp)(struct ib_qp *))
{
	struct rdma_cm_id *id;

	id = rdma_create_user_id(cma_observe, observer_of(test), RDMA_PS_TCP, IB_QPT_RC, owns_qp);
	own_id(test, id);
	return id;
}

static void user_ids_are_cut_loose(struct kunit *test)
{
	struct rdma_cm_id *id = user_id(test, owns_first_qp);

	connect_id(test, id, OWN_IP);
	rnic_unregister(rnic_of(test));
	await_note(test, RDMA_CM_EVENT_DEVICE_REMOVAL, 0);
	EXPECT_CALLS(test, rnic_of(test), "connect abort ");
	KUNIT_EXPECT_NULL(test, id->device);
	KUNIT_EXPECT_EQ(test, rdma_disconnect(id), -ENODEV);
}

static void requests_inherit_the_qp_check(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, rdma_listen(user_id(test, owns_no_qp), 0), 0);
	rnic_request(rnic_of(test)->id, OWN_IP);
	KUNIT_EXPECT_EQ(test, rdma_accept(await_request(test), &cma_terms), -EINVAL);
	EXPECT_CALLS(test, rnic_of(test), "listen ");
}

static struct kunit *removing_test;

/* Runs before the RDMA CM learns of the removal, as any later client does. */
static void offer_work_during_removal(struct ib_device *device)
{
	struct kunit *test = removing_test;
	struct rdma_cm_id *id;

	if (device != &rnic_of(test)->ib)
		return;
	rnic_request(rnic_of(test)->id, OWN_IP);
	id = idle_id(test);
	KUNIT_EXPECT_EQ(test, rdma_resolve_addr(id, NULL, ip(test, OWN_IP, SERVICE), 0), 0);
	await_note(test, RDMA_CM_EVENT_ADDR_ERROR, -ENODEV);
	destroy_id(test, id);
}

static void a_departing_device_is_not_offered(struct kunit *test)
{
	static struct ib_client client = { .name = "cm_test", .remove = offer_work_during_removal };

	removing_test = test;
	KUNIT_ASSERT_EQ(test, rdma_listen(idle_id(test), 0), 0);
	KUNIT_ASSERT_EQ(test, ib_register_client(&client), 0);
	rnic_unregister(rnic_of(test));
	ib_unregister_client(&client);
	EXPECT_CALLS(test, rnic_of(test), "listen reject unlisten ");
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(every_call, state_gen_params),
	KUNIT_CASE_PARAM(destruction, state_gen_params),
	KUNIT_CASE_PARAM(removal_waits_for_the_id, state_gen_params),
	KUNIT_CASE_PARAM(removal_handler_destroys_the_id, state_gen_params),
	KUNIT_CASE(outcomes_of_connecting),
	KUNIT_CASE(failures_can_be_retried),
	KUNIT_CASE(managed_qp),
	KUNIT_CASE(handlers_call_back_in),
	KUNIT_CASE(handler_destroys_its_id),
	KUNIT_CASE(destroy_waits_for_the_handler),
	KUNIT_CASE(user_ids_are_cut_loose),
	KUNIT_CASE(requests_inherit_the_qp_check),
	KUNIT_CASE(a_departing_device_is_not_offered),
	{}
};

static struct kunit_suite suite = {
	.name = "rdma_cm", .init = cma_test_init, .exit = fixture_exit, .test_cases = cases,
};

kunit_test_suite(suite);
