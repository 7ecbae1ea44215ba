// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One row of the benchmark, with both ends driven from one thread. */
#include <stdio.h>
#include <string.h>

#include "lib/measure.h"
#include "lib/stream.h"

#define PINGS_PER_SIGNAL 8
#define CONNECTIONS_PER_PASS 8

/*
 * The stock siw provider rejects one mmap offset, which the in-tree driver
 * hands out after a few dozen QPs unless a large ring already covers it.
 */
#define CROWD_CQ_ENTRIES 20000

static struct site site;

/* A connection whose ends use existing CQs, as those of a server would. */
static struct pair pair_on(struct ibv_cq *client, struct ibv_cq *server)
{
	return (struct pair){
		.client = { .send_cq = client, .recv_cq = client },
		.server = { .send_cq = server, .recv_cq = server },
	};
}

static void hold_connections(unsigned int count)
{
	static struct ibv_cq *client_cq, *server_cq;

	if (!client_cq) {
		client_cq = host_cq(&site.client, CROWD_CQ_ENTRIES);
		server_cq = host_cq(&site.server, CROWD_CQ_ENTRIES);
	}
	while (count--) {
		struct pair pair = pair_on(client_cq, server_cq);

		pair_connect(&pair, &site);
	}
}

static void hold_regions(unsigned int count)
{
	uint8_t *byte = pages_map(1);

	while (count--) {
		CHECK(ibv_reg_mr(site.client.pd, byte, 1, ACCESS_ALL));
		CHECK(ibv_reg_mr(site.server.pd, byte, 1, ACCESS_ALL));
	}
}

static void set_up(const struct settings *settings)
{
	site_open(&site, settings->client, settings->server);
	if (settings->connections)
		hold_connections(settings->connections);
	hold_regions(settings->regions);
}

static void run_stream(void *stream, unsigned long count)
{
	stream_run(stream, count);
}

static void verify_stream(void *stream)
{
	stream_verify(stream);
}

static void bench_stream(const struct settings *settings,
			 enum ibv_wr_opcode opcode)
{
	struct stream stream = {
		.opcode = opcode, .size = settings->size,
		.depth = settings->depth, .lane_count = settings->qps,
	};
	struct workload workload = {
		run_stream, verify_stream, &stream,
		.unit = settings->depth * settings->qps,
		.payload = settings->size,
	};

	set_up(settings);
	stream_open(&stream, &site);
	measure(&workload, settings);
}

static void bench_write(const struct settings *settings)
{
	bench_stream(settings, IBV_WR_RDMA_WRITE);
}

static void bench_read(const struct settings *settings)
{
	bench_stream(settings, IBV_WR_RDMA_READ);
}

static void bench_send(const struct settings *settings)
{
	bench_stream(settings, IBV_WR_SEND);
}

/* The server returns each ping from the buffer in which it arrived. */
struct echo {
	struct pair pair;
	struct buffer ping, bounce, pong;
};

static void hop(struct end *from, struct buffer *source, struct end *to,
		struct buffer *target, bool signaled)
{
	struct ibv_sge sge = local(source, 0, source->size);
	struct ibv_send_wr wr = request(IBV_WR_SEND, 0, &sge, NO_REMOTE);

	if (!signaled)
		wr.send_flags = 0;
	post_receive(to, 0, local(target, 0, target->size));
	post_request(from, &wr);
	expect_success(to->recv_cq, 0);
	if (signaled)
		expect_success(from->send_cq, 0);
}

static void run_echo(void *context, unsigned long count)
{
	struct echo *echo = context;
	struct end *client = &echo->pair.client, *server = &echo->pair.server;

	while (count--) {
		bool signaled = count % PINGS_PER_SIGNAL == 0;

		echo->ping.data[0]++;
		hop(client, &echo->ping, server, &echo->bounce, signaled);
		hop(server, &echo->bounce, client, &echo->pong, signaled);
		CHECK(echo->pong.data[0] == echo->ping.data[0]);
	}
}

static void verify_echo(void *context)
{
	struct echo *echo = context;

	check_same(echo->pong.data, echo->ping.data, echo->ping.size);
	fill_random(echo->ping.data, echo->ping.size);
}

static void bench_round_trip(const struct settings *settings)
{
	struct echo echo = {};
	struct workload workload = {
		run_echo, verify_echo, &echo,
		.unit = PINGS_PER_SIGNAL, .payload = 2 * settings->size,
	};

	set_up(settings);
	pair_connect(&echo.pair, &site);
	echo.ping = buffer_random(site.client.pd, settings->size);
	echo.bounce = buffer_blank(site.server.pd, settings->size);
	echo.pong = buffer_blank(site.client.pd, settings->size);
	measure(&workload, settings);
}

static void run_connections(void *context, unsigned long count)
{
	const struct pair *model = context;

	while (count--) {
		struct pair pair = *model;

		pair_connect(&pair, &site);
		disconnect(&pair.client, &pair.server);
		pair_destroy(&pair);
	}
}

static void bench_connect(const struct settings *settings)
{
	struct pair model;
	struct workload workload = {
		run_connections, NULL, &model, .unit = CONNECTIONS_PER_PASS,
		.payload = 2 * sizeof(uint64_t),	/* private data */
	};

	set_up(settings);
	model = pair_on(host_cq(&site.client, 2 * DEFAULT_DEPTH),
			host_cq(&site.server, 2 * DEFAULT_DEPTH));
	measure(&workload, settings);
}

struct registration {
	struct pair pair;
	struct buffer region, copy;
};

static void run_registrations(void *context, unsigned long count)
{
	struct buffer *region = &((struct registration *)context)->region;

	while (count--) {
		CHECK(!ibv_dereg_mr(region->mr));
		region->mr = ibv_reg_mr(site.server.pd, region->data,
					region->size, ACCESS_ALL);
		CHECK(region->mr);
	}
}

/* The last registration must give a peer the whole region. */
static void verify_registration(void *context)
{
	struct registration *state = context;
	size_t size = state->region.size;

	fill_random(state->region.data, size);
	post(&state->pair.client, IBV_WR_RDMA_READ, 0,
	     local(&state->copy, 0, size), remote(&state->region, 0));
	expect_success(state->pair.client.send_cq, 0);
	check_same(state->copy.data, state->region.data, size);
}

static void bench_register(const struct settings *settings)
{
	struct registration state = {};
	struct workload workload = {
		run_registrations, verify_registration, &state, .unit = 8,
	};

	set_up(settings);
	pair_connect(&state.pair, &site);
	state.region = buffer_blank(site.server.pd, settings->size);
	state.copy = buffer_blank(site.client.pd, settings->size);
	measure(&workload, settings);
}

/* Pages that are free, on a per-CPU list, or hold user data or files. */
static long pages_outside_kernel(void)
{
	static const char * const formats[] = {
		" nr_free_pages %ld", " count: %ld",
		" nr_anon_pages %ld", " nr_file_pages %ld",
	};
	FILE *zones = fopen("/proc/zoneinfo", "r");
	long total = 0, pages;
	char line[256];

	CHECK(zones);
	while (fgets(line, sizeof(line), zones))
		for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
			if (sscanf(line, formats[i], &pages) == 1)
				total += pages;
	fclose(zones);
	return total;
}

/* Prints the kernel's bytes for one end of an idle connection. */
static void bench_memory(const struct settings *settings)
{
	unsigned int count = settings->connections;
	long pages;

	if (!count)
		fail("the memory workload needs -c");
	/* A first batch uses up what the allocators had in hand. */
	set_up(settings);
	pages = pages_outside_kernel();
	hold_connections(count);
	pages -= pages_outside_kernel();
	printf("{\"value\": %.1f, \"payload\": 0}\n",
	       pages * 4.0 * KIB / (2 * count));
}

int main(int argc, char **argv)
{
	static const struct benchmark table[] = {
		{ "round-trip", bench_round_trip },
		{ "write", bench_write },
		{ "read", bench_read },
		{ "send", bench_send },
		{ "connect", bench_connect },
		{ "register", bench_register },
		{ "memory", bench_memory },
	};

	return benchmark_main(argc, argv, table, ARRAY_SIZE(table));
}
