// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Making, refusing and ending connections. $BLACK_HOLE is an address that the
 * client can resolve and that drops everything.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>

#include "lib/suite.h"

/* The most that a request, a reply and a rejection can carry on InfiniBand. */
#define IB_PRIVATE_SIZE 56
/* The library's limit, less the IRD and ORD that share MPA's field. */
#define IWARP_PRIVATE_SIZE 251
/* Far below any wait for a dead peer, yet enough for a busy emulator. */
#define PROMPT_SECONDS 3
#define SIZE 100000

static struct sockaddr *listener_of(struct site *site)
{
	return rdma_get_local_addr(site->server.bound);
}

/* InfiniBand pads private data to the size of its field. */
static void check_private(const struct host *host, const struct cm_event *event,
			  const uint8_t *data, uint8_t size)
{
	CHECK(event->private_size == size ||
	      (event->private_size > size && !is_iwarp(host)));
	check_same(event->private_data, data, size);
}

static void connect_with_private(struct site *site, uint8_t size)
{
	uint8_t hello[UINT8_MAX], welcome[UINT8_MAX];
	struct pair pair = {};
	struct cm_event event;

	fill_random(hello, size);
	fill_random(welcome, size);
	end_resolve(&pair.client, &site->client, listener_of(site));
	end_connect(&pair.client, hello, size);
	event = end_take_request(&pair.server, &site->server);
	check_private(&site->server, &event, hello, size);
	end_accept(&pair.server, welcome, size);
	event = expect_cm_event(&site->client, RDMA_CM_EVENT_ESTABLISHED);
	check_private(&site->client, &event, welcome, size);
	expect_cm_event(&site->server, RDMA_CM_EVENT_ESTABLISHED);
	check_send(&pair.client, &pair.server, 1);
	pair_destroy(&pair);
}

static void private_data(struct site *site)
{
	connect_with_private(site, 0);
	connect_with_private(site, 1);
	connect_with_private(site, IB_PRIVATE_SIZE);
	if (is_iwarp(&site->client))
		connect_with_private(site, IWARP_PRIVATE_SIZE);
}

static void ends_agree_on_addresses(struct site *site)
{
	struct rdma_cm_id *client, *server;
	struct pair pair = {};

	pair_connect(&pair, site);
	client = pair.client.id;
	server = pair.server.id;
	CHECK(rdma_get_src_port(client));
	CHECK_EQ(rdma_get_dst_port(server), rdma_get_src_port(client));
	CHECK_EQ(rdma_get_dst_port(client), rdma_get_src_port(site->server.bound));
	check_same(rdma_get_peer_addr(server), rdma_get_local_addr(client),
		   sizeof(struct sockaddr));
	check_same(rdma_get_peer_addr(client), rdma_get_local_addr(server),
		   sizeof(struct sockaddr));
	pair_destroy(&pair);
}

static void rejection_with_private_data(struct site *site)
{
	uint8_t reason[IB_PRIVATE_SIZE];
	struct pair pair = {};
	struct cm_event event;

	fill_random(reason, sizeof(reason));
	end_resolve(&pair.client, &site->client, listener_of(site));
	end_connect(&pair.client, NULL, 0);
	end_take_request(&pair.server, &site->server);
	CHECK_EQ(rdma_reject(pair.server.id, reason, sizeof(reason)), 0);
	event = expect_cm_event(&site->client, RDMA_CM_EVENT_REJECTED);
	check_private(&site->client, &event, reason, sizeof(reason));
	pair_destroy(&pair);
}

static void request_destroyed_unanswered(struct site *site)
{
	struct pair pair = {};

	end_resolve(&pair.client, &site->client, listener_of(site));
	end_connect(&pair.client, NULL, 0);
	end_take_request(&pair.server, &site->server);
	end_destroy(&pair.server);
	expect_cm_event(&site->client, RDMA_CM_EVENT_REJECTED);
	end_destroy(&pair.client);
}

static struct rdma_cm_id *bound_id(struct host *host, void *address)
{
	struct rdma_cm_id *id = host_id(host);

	CHECK_EQ(rdma_bind_addr(id, address), 0);
	return id;
}

static void closed_port(struct site *site)
{
	struct rdma_cm_id *deaf = bound_id(&site->server, &site->server.address);
	struct end client = {};

	end_resolve(&client, &site->client, rdma_get_local_addr(deaf));
	end_connect(&client, NULL, 0);
	expect_cm_event(&site->client, RDMA_CM_EVENT_REJECTED);
	end_destroy(&client);
	CHECK_EQ(rdma_destroy_id(deaf), 0);
}

/* As perftest does, on a machine where its client is the quicker. */
static void listener_just_too_late(struct site *site)
{
	struct rdma_cm_id *late = bound_id(&site->server, &site->server.address);
	struct pair pair = {};

	end_resolve(&pair.client, &site->client, rdma_get_local_addr(late));
	end_connect(&pair.client, NULL, 0);
	CHECK_EQ(rdma_listen(late, 1), 0);
	end_take_request(&pair.server, &site->server);
	end_accept(&pair.server, NULL, 0);
	expect_cm_event(&site->client, RDMA_CM_EVENT_ESTABLISHED);
	expect_cm_event(&site->server, RDMA_CM_EVENT_ESTABLISHED);
	pair_destroy(&pair);
	CHECK_EQ(rdma_destroy_id(late), 0);
}

static void port_in_use(struct site *site)
{
	struct rdma_cm_id *first = bound_id(&site->server, &site->server.address);
	struct sockaddr_storage address = first->route.addr.src_storage;
	struct rdma_cm_id *second = host_id(&site->server);
	struct pair pair = {};

	CHECK_EQ(rdma_listen(first, 1), 0);
	CHECK_EQ(rdma_bind_addr(second, (void *)&address), -1);
	CHECK_EQ(errno, EADDRINUSE);

	CHECK_EQ(rdma_destroy_id(first), 0);
	CHECK_EQ(rdma_bind_addr(second, (void *)&address), 0);
	CHECK_EQ(rdma_listen(second, 1), 0);
	pair_connect_to(&pair, site, (void *)&address);
	pair_destroy(&pair);
	CHECK_EQ(rdma_destroy_id(second), 0);
}

static void ipv4_client_of_ipv6_wildcard(struct site *site)
{
	struct sockaddr_storage any = parse_address("::", 0);
	struct sockaddr_storage server = site->server.address;
	struct rdma_cm_id *listener = bound_id(&site->server, &any);
	struct pair pair = {};

	CHECK_EQ(server.ss_family, AF_INET);
	CHECK_EQ(rdma_listen(listener, 1), 0);
	((struct sockaddr_in *)&server)->sin_port = rdma_get_src_port(listener);
	pair_connect_to(&pair, site, (void *)&server);
	check_send(&pair.client, &pair.server, SIZE);
	pair_destroy(&pair);
	CHECK_EQ(rdma_destroy_id(listener), 0);
}

static void black_hole(struct site *site)
{
	const char *address = getenv("BLACK_HOLE");
	struct sockaddr_storage hole;
	struct end client = {};
	double start;

	CHECK(address);
	hole = parse_address(address, 7471);
	end_resolve(&client, &site->client, (void *)&hole);
	start = now();
	end_connect(&client, NULL, 0);
	CHECK(!readable(site->client.events->fd, 200));
	end_destroy(&client);
	CHECK(now() - start < PROMPT_SECONDS);
}

static void passive_side_sends_first(struct site *site)
{
	struct buffer source = buffer_random(site->server.pd, SIZE);
	struct buffer target = buffer_blank(site->client.pd, SIZE);
	struct pair pair = {};

	end_resolve(&pair.client, &site->client, listener_of(site));
	post_receive(&pair.client, 1, local(&target, 0, SIZE));
	end_connect(&pair.client, NULL, 0);
	end_take_request(&pair.server, &site->server);
	end_accept(&pair.server, NULL, 0);
	if (!is_iwarp(&site->client))
		expect_cm_event(&site->client, RDMA_CM_EVENT_ESTABLISHED);
	expect_cm_event(&site->server, RDMA_CM_EVENT_ESTABLISHED);
	post(&pair.server, IBV_WR_SEND, 2, local(&source, 0, SIZE), NO_REMOTE);
	expect_success(pair.client.recv_cq, 1);
	expect_success(pair.server.send_cq, 2);
	check_same(target.data, source.data, SIZE);
	pair_destroy(&pair);
	buffer_free(&source);
	buffer_free(&target);
}

/* A send that has completed arrives, however soon the disconnection follows. */
static void send_and_disconnect(struct end *first, struct end *second)
{
	struct buffer source = buffer_random(first->host->pd, SIZE);
	struct buffer target = buffer_blank(second->host->pd, SIZE);

	post_receive(first, 0, local(&source, 0, SIZE));
	post_receive(second, 1, local(&target, 0, SIZE));
	post_receive(second, 2, local(&target, 0, SIZE));
	post(first, IBV_WR_SEND, 3, local(&source, 0, SIZE), NO_REMOTE);
	expect_success(first->send_cq, 3);
	disconnect(first, second);

	expect_success(second->recv_cq, 1);
	check_same(target.data, source.data, SIZE);
	expect_status(second->recv_cq, 2, IBV_WC_WR_FLUSH_ERR);
	expect_status(first->recv_cq, 0, IBV_WC_WR_FLUSH_ERR);
	buffer_free(&source);
	buffer_free(&target);
}

static void client_disconnects(struct site *site)
{
	struct pair pair = {};

	pair_connect(&pair, site);
	send_and_disconnect(&pair.client, &pair.server);
	pair_destroy(&pair);
}

static void server_disconnects(struct site *site)
{
	struct pair pair = {};

	pair_connect(&pair, site);
	check_send(&pair.client, &pair.server, 1);
	send_and_disconnect(&pair.server, &pair.client);
	pair_destroy(&pair);
}

static void client_vanishes(struct site *site)
{
	struct pair pair = {};

	pair_connect(&pair, site);
	end_destroy(&pair.client);
	expect_cm_event(&site->server, RDMA_CM_EVENT_DISCONNECTED);
	end_destroy(&pair.server);
}

/* On iWARP, moving a QP to the error state is an abortive close. */
static void abortive_close(struct site *site)
{
	struct buffer inbox = buffer_blank(site->server.pd, 1);
	struct pair pair = {};

	pair_connect(&pair, site);
	post_receive(&pair.server, 0, local(&inbox, 0, 1));
	force_error(&pair.client);
	if (is_iwarp(&site->client))
		pair_expect_disconnected(&pair);
	else
		disconnect(&pair.client, &pair.server);
	expect_status(pair.server.recv_cq, 0, IBV_WC_WR_FLUSH_ERR);
	pair_destroy(&pair);
	buffer_free(&inbox);
}

int main(int argc, char **argv)
{
	static const struct scenario cases[] = {
		SCENARIO(private_data),
		SCENARIO(ends_agree_on_addresses),
		SCENARIO(rejection_with_private_data),
		SCENARIO(request_destroyed_unanswered),
		SCENARIO(closed_port),
		SCENARIO(listener_just_too_late),
		SCENARIO(port_in_use),
		SCENARIO(ipv4_client_of_ipv6_wildcard),
		SCENARIO(black_hole),
		SCENARIO(passive_side_sends_first),
		SCENARIO(client_disconnects),
		SCENARIO(server_disconnects),
		SCENARIO(client_vanishes),
		SCENARIO(abortive_close),
	};

	return run_suite(argc, argv, cases, ARRAY_SIZE(cases));
}
