// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <string.h>

#include "buffer.h"
#include "connect.h"

#define DEFAULT_READS 16
#define BACKLOG 128

struct sockaddr_storage parse_address(const char *text, uint16_t port)
{
	struct sockaddr_storage address = {};
	struct sockaddr_in6 *v6 = (void *)&address;
	struct sockaddr_in *v4 = (void *)&address;

	if (inet_pton(AF_INET, text, &v4->sin_addr) == 1) {
		v4->sin_family = AF_INET;
		v4->sin_port = htons(port);
	} else if (inet_pton(AF_INET6, text, &v6->sin6_addr) == 1) {
		v6->sin6_family = AF_INET6;
		v6->sin6_port = htons(port);
	} else {
		fail("'%s' is not an IP address", text);
	}
	return address;
}

struct rdma_cm_id *host_id(struct host *host)
{
	struct rdma_cm_id *id;

	CHECK_EQ(rdma_create_id(host->events, &id, NULL, RDMA_PS_TCP), 0);
	return id;
}

void host_open(struct host *host, const char *address, uint16_t port)
{
	struct sockaddr_storage bound = parse_address(address, port);

	host->address = parse_address(address, 0);
	host->events = rdma_create_event_channel();
	CHECK(host->events);
	host->bound = host_id(host);
	CHECK_EQ(rdma_bind_addr(host->bound, (void *)&bound), 0);
	host->verbs = host->bound->verbs;
	if (!host->verbs)
		fail("no RDMA device serves %s", address);
	host->pd = ibv_alloc_pd(host->verbs);
	CHECK(host->pd);
}

void site_open(struct site *site, const char *client, const char *server)
{
	host_open(&site->client, client, 0);
	host_open(&site->server, server, 0);
	CHECK_EQ(rdma_listen(site->server.bound, BACKLOG), 0);
}

bool is_iwarp(const struct host *host)
{
	return host->verbs->device->transport_type == IBV_TRANSPORT_IWARP;
}

struct ibv_device_attr host_limits(const struct host *host)
{
	struct ibv_device_attr limits;

	CHECK_EQ(ibv_query_device(host->verbs, &limits), 0);
	return limits;
}

struct ibv_cq *host_cq(struct host *host, int entries)
{
	struct ibv_cq *cq = ibv_create_cq(host->verbs, entries, NULL, NULL, 0);

	CHECK(cq);
	return cq;
}

struct cm_event next_cm_event(struct host *host)
{
	struct rdma_cm_event *event;
	struct cm_event copy;

	if (!readable(host->events->fd, PATIENCE * 1000))
		fail("timed out waiting for a CM event");
	CHECK_EQ(rdma_get_cm_event(host->events, &event), 0);
	copy.type = event->event;
	copy.status = event->status;
	copy.id = event->id;
	copy.private_size = event->param.conn.private_data_len;
	if (copy.private_size)
		memcpy(copy.private_data, event->param.conn.private_data,
		       copy.private_size);
	CHECK_EQ(rdma_ack_cm_event(event), 0);
	return copy;
}

struct cm_event expect_cm_event(struct host *host, enum rdma_cm_event_type type)
{
	struct cm_event event;

	do {
		event = next_cm_event(host);
	} while (event.type == RDMA_CM_EVENT_TIMEWAIT_EXIT);
	if (event.type != type)
		fail("%s with status %d came instead of %s",
		     rdma_event_str(event.type), event.status,
		     rdma_event_str(type));
	return event;
}

static void end_create_qp(struct end *end)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC };

	if (!end->cap.max_send_wr && !end->cap.max_recv_wr)
		end->cap = queue_sizes(DEFAULT_DEPTH, DEFAULT_DEPTH);
	if (!end->send_cq) {
		end->own_send_cq = host_cq(end->host, end->cap.max_send_wr + 1);
		end->send_cq = end->own_send_cq;
	}
	if (!end->recv_cq) {
		end->own_recv_cq = host_cq(end->host, end->cap.max_recv_wr + 1);
		end->recv_cq = end->own_recv_cq;
	}
	attr.cap = end->cap;
	attr.send_cq = end->send_cq;
	attr.recv_cq = end->recv_cq;
	attr.srq = end->srq;
	CHECK_EQ(rdma_create_qp(end->id, end->host->pd, &attr), 0);
	end->cap = attr.cap;
	end->qp = end->id->qp;
}

static struct rdma_conn_param end_parameters(const struct end *end,
					     const void *data, uint8_t size)
{
	return (struct rdma_conn_param){
		.private_data = data,
		.private_data_len = size,
		.responder_resources = end->reads ?: DEFAULT_READS,
		.initiator_depth = end->reads ?: DEFAULT_READS,
		.retry_count = 6,
	};
}

void end_resolve(struct end *end, struct host *host, struct sockaddr *peer)
{
	end->host = host;
	end->id = host_id(host);
	CHECK_EQ(rdma_resolve_addr(end->id, (void *)&host->address, peer,
				   PATIENCE * 1000), 0);
	expect_cm_event(host, RDMA_CM_EVENT_ADDR_RESOLVED);
	CHECK_EQ(rdma_resolve_route(end->id, PATIENCE * 1000), 0);
	expect_cm_event(host, RDMA_CM_EVENT_ROUTE_RESOLVED);
	end_create_qp(end);
}

void end_connect(struct end *end, const void *data, uint8_t size)
{
	struct rdma_conn_param parameters = end_parameters(end, data, size);

	CHECK_EQ(rdma_connect(end->id, &parameters), 0);
}

void end_adopt(struct end *end, struct host *host, struct rdma_cm_id *request)
{
	end->host = host;
	end->id = request;
	end_create_qp(end);
}

struct cm_event end_take_request(struct end *end, struct host *host)
{
	struct cm_event request;

	request = expect_cm_event(host, RDMA_CM_EVENT_CONNECT_REQUEST);
	end_adopt(end, host, request.id);
	return request;
}

void end_accept(struct end *end, const void *data, uint8_t size)
{
	struct rdma_conn_param parameters = end_parameters(end, data, size);

	CHECK_EQ(rdma_accept(end->id, &parameters), 0);
}

void end_destroy(struct end *end)
{
	if (end->id->qp)
		rdma_destroy_qp(end->id);
	CHECK_EQ(rdma_destroy_id(end->id), 0);
	if (end->own_send_cq)
		CHECK_EQ(ibv_destroy_cq(end->own_send_cq), 0);
	if (end->own_recv_cq)
		CHECK_EQ(ibv_destroy_cq(end->own_recv_cq), 0);
}

/* Private data goes both ways, which shows that the right ends met. */
void pair_connect_to(struct pair *pair, struct site *site,
		     struct sockaddr *listener)
{
	uint64_t hello, welcome;
	struct cm_event event;

	fill_random(&hello, sizeof(hello));
	welcome = ~hello;

	end_resolve(&pair->client, &site->client, listener);
	end_connect(&pair->client, &hello, sizeof(hello));
	event = end_take_request(&pair->server, &site->server);
	CHECK(event.private_size >= sizeof(hello));
	check_same(event.private_data, &hello, sizeof(hello));

	end_accept(&pair->server, &welcome, sizeof(welcome));
	event = expect_cm_event(&site->client, RDMA_CM_EVENT_ESTABLISHED);
	CHECK(event.private_size >= sizeof(welcome));
	check_same(event.private_data, &welcome, sizeof(welcome));
	expect_cm_event(&site->server, RDMA_CM_EVENT_ESTABLISHED);
}

void pair_connect(struct pair *pair, struct site *site)
{
	pair_connect_to(pair, site, rdma_get_local_addr(site->server.bound));
}

void disconnect(struct end *first, struct end *second)
{
	CHECK_EQ(rdma_disconnect(first->id), 0);
	expect_cm_event(second->host, RDMA_CM_EVENT_DISCONNECTED);
	/* InfiniBand needs this answer; an iWARP end has closed by itself. */
	if (!is_iwarp(second->host))
		CHECK_EQ(rdma_disconnect(second->id), 0);
	expect_cm_event(first->host, RDMA_CM_EVENT_DISCONNECTED);
}

void pair_expect_disconnected(struct pair *pair)
{
	CHECK(expect_cm_event(pair->client.host,
			      RDMA_CM_EVENT_DISCONNECTED).id == pair->client.id);
	CHECK(expect_cm_event(pair->server.host,
			      RDMA_CM_EVENT_DISCONNECTED).id == pair->server.id);
}

void pair_destroy(struct pair *pair)
{
	end_destroy(&pair->client);
	end_destroy(&pair->server);
}
