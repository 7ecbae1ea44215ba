// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The benchmark's plain TCP rows, by the same method as rdma-bench. */
#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>

#include "lib/buffer.h"
#include "lib/connect.h"
#include "lib/measure.h"

struct flow {
	int client, server;
	size_t size, ring_size;
	uint8_t *source, *bounce, *target;
};

static int bound_socket(struct sockaddr_storage *address)
{
	int fd = socket(address->ss_family, SOCK_STREAM, 0), on = 1;
	socklen_t size = sizeof(*address);

	CHECK(fd >= 0);
	CHECK_EQ(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)), 0);
	CHECK_EQ(bind(fd, (void *)address, size), 0);
	CHECK_EQ(getsockname(fd, (void *)address, &size), 0);
	return fd;
}

static struct flow flow_open(const struct settings *settings, size_t slots)
{
	struct sockaddr_storage client = parse_address(settings->client, 0);
	struct sockaddr_storage server = parse_address(settings->server, 0);
	int listener = bound_socket(&server);
	struct flow flow = {
		.client = bound_socket(&client),
		.size = settings->size,
		.ring_size = slots * settings->size,
	};

	CHECK_EQ(listen(listener, 1), 0);
	CHECK_EQ(connect(flow.client, (void *)&server, sizeof(server)), 0);
	flow.server = accept(listener, NULL, NULL);
	CHECK(flow.server >= 0);
	flow.source = pages_map(flow.ring_size);
	flow.bounce = pages_map(flow.ring_size);
	flow.target = pages_map(flow.ring_size);
	fill_random(flow.source, flow.ring_size);
	return flow;
}

static size_t moved(ssize_t result)
{
	CHECK(result > 0 || (result < 0 && errno == EAGAIN));
	return result > 0 ? result : 0;
}

/* Moves @total bytes from one ring to another, a message at a time. */
static void transfer(const struct flow *flow, int from, const uint8_t *source,
		     int to, uint8_t *target, size_t total)
{
	size_t size = flow->size, ring = flow->ring_size, sent = 0, got = 0;
	unsigned int empty_polls = 0;

	while (got < total) {
		size_t arrived;

		if (sent < total)
			sent += moved(send(from, source + sent % ring,
					   size - sent % size, MSG_DONTWAIT));
		arrived = moved(recv(to, target + got % ring, ring - got % ring,
				     MSG_DONTWAIT));
		got += arrived;
		if (arrived)
			empty_polls = 0;
		else
			idle(&empty_polls, "TCP data");
	}
}

static void run_stream(void *context, unsigned long count)
{
	struct flow *flow = context;

	transfer(flow, flow->client, flow->source, flow->server, flow->target,
		 count * flow->size);
}

static void run_echo(void *context, unsigned long count)
{
	struct flow *flow = context;

	while (count--) {
		flow->source[0]++;
		transfer(flow, flow->client, flow->source, flow->server,
			 flow->bounce, flow->size);
		transfer(flow, flow->server, flow->bounce, flow->client,
			 flow->target, flow->size);
		CHECK(flow->target[0] == flow->source[0]);
	}
}

static void verify(void *context)
{
	struct flow *flow = context;

	check_same(flow->target, flow->source, flow->ring_size);
	fill_random(flow->source, flow->ring_size);
}

static void bench_stream(const struct settings *settings)
{
	struct flow flow = flow_open(settings, settings->depth);
	struct workload workload = {
		run_stream, verify, &flow,
		.unit = settings->depth, .payload = settings->size,
	};

	measure(&workload, settings);
}

static void bench_round_trip(const struct settings *settings)
{
	struct flow flow = flow_open(settings, 1);
	struct workload workload = {
		run_echo, verify, &flow,
		.unit = 8, .payload = 2 * settings->size,
	};

	measure(&workload, settings);
}

int main(int argc, char **argv)
{
	static const struct benchmark table[] = {
		{ "round-trip", bench_round_trip },
		{ "stream", bench_stream },
	};

	return benchmark_main(argc, argv, table, ARRAY_SIZE(table));
}
