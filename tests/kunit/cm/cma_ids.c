// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Bringing RDMA CM ids to each state. */

#include "cma_ids.h"

struct rdma_conn_param cma_terms = {
	.private_data = "hello",
	.private_data_len = 6,
	.responder_resources = 1,
	.initiator_depth = 2,
	.qp_num = RNIC_QPN,
};

static void destroy(void *id)
{
	rdma_destroy_id(id);
}

int cma_test_init(struct kunit *test)
{
	return fixture_init(test, destroy);
}

int cma_observe(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct rdma_conn_param *conn = &event->param.conn;
	struct note note = {
		id, event->event, event->status, conn->responder_resources, conn->initiator_depth,
	};

	return observe(id->context, note, conn->private_data, conn->private_data_len);
}

struct rdma_cm_id *idle_id(struct kunit *test)
{
	struct rdma_cm_id *id;

	id = rdma_create_id(cma_observe, observer_of(test), RDMA_PS_TCP, IB_QPT_RC);
	own_id(test, id);
	return id;
}

struct rdma_cm_id *bound_id(struct kunit *test)
{
	struct rdma_cm_id *id = idle_id(test);

	KUNIT_ASSERT_EQ(test, rdma_bind_addr(id, ip(test, OWN_IP, 0)), 0);
	return id;
}

struct rdma_cm_id *listening_id(struct kunit *test)
{
	struct rdma_cm_id *id = bound_id(test);

	KUNIT_ASSERT_EQ(test, rdma_listen(id, 0), 0);
	return id;
}

struct rdma_cm_id *querying_id(struct kunit *test)
{
	struct rdma_cm_id *id = bound_id(test);
	struct sockaddr *silent = ip(test, "198.18.0.2", SERVICE);

	KUNIT_ASSERT_EQ(test, rdma_resolve_addr(id, NULL, silent, INT_MAX), 0);
	return id;
}

static void resolve_addr(struct kunit *test, struct rdma_cm_id *id, const char *destination)
{
	KUNIT_ASSERT_EQ(test, rdma_resolve_addr(id, NULL, ip(test, destination, SERVICE), 0), 0);
	await_note(test, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
}

static void resolve_route(struct kunit *test, struct rdma_cm_id *id)
{
	KUNIT_ASSERT_EQ(test, rdma_resolve_route(id, 0), 0);
	await_note(test, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
}

struct rdma_cm_id *resolved_id(struct kunit *test)
{
	struct rdma_cm_id *id = idle_id(test);

	resolve_addr(test, id, OWN_IP);
	return id;
}

struct rdma_cm_id *routed_id(struct kunit *test)
{
	struct rdma_cm_id *id = resolved_id(test);

	resolve_route(test, id);
	return id;
}

void connect_id(struct kunit *test, struct rdma_cm_id *id, const char *destination)
{
	resolve_addr(test, id, destination);
	resolve_route(test, id);
	KUNIT_ASSERT_EQ(test, rdma_connect(id, &cma_terms), 0);
}

struct rdma_cm_id *connecting_id(struct kunit *test)
{
	struct rdma_cm_id *id = idle_id(test);

	connect_id(test, id, OWN_IP);
	return id;
}

struct rdma_cm_id *await_request(struct kunit *test)
{
	struct note note = await_note(test, RDMA_CM_EVENT_CONNECT_REQUEST, 0);

	own_id(test, note.id);
	KUNIT_EXPECT_STREQ(test, note.data, "peer");
	return note.id;
}

struct rdma_cm_id *requested_id(struct kunit *test)
{
	struct rdma_cm_id *listener = listening_id(test), *id;

	KUNIT_ASSERT_EQ(test, rnic_request(rnic_of(test)->id, OWN_IP), 0);
	id = await_request(test);
	destroy_id(test, listener);
	return id;
}

struct rdma_cm_id *established_id(struct kunit *test)
{
	struct rdma_cm_id *id = requested_id(test);

	KUNIT_ASSERT_EQ(test, rdma_accept(id, &cma_terms), 0);
	KUNIT_ASSERT_EQ(test, rnic_raise(rnic_of(test)->id, IW_CM_EVENT_ESTABLISHED, 0), 0);
	await_note(test, RDMA_CM_EVENT_ESTABLISHED, 0);
	return id;
}

struct rdma_cm_id *disconnected_id(struct kunit *test)
{
	struct rdma_cm_id *id = established_id(test);

	KUNIT_ASSERT_EQ(test, rnic_raise(rnic_of(test)->id, IW_CM_EVENT_CLOSE, 0), 0);
	await_note(test, RDMA_CM_EVENT_DISCONNECTED, 0);
	return id;
}
