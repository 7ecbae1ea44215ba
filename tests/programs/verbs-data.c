// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sends, writes and reads put the right bytes in the right place, in order. */
#include <pthread.h>
#include <stdatomic.h>
#include <sched.h>
#include <string.h>

#include "lib/stream.h"
#include "lib/suite.h"

#define GUARD 64
#define LARGEST (3 * MIB + 5)
#define MAX_PIECES 32
#define INLINE_SIZE 64

/* A connection, and a buffer for each end of a transfer that the client asks for. */
struct rig {
	struct pair pair;
	struct end *client, *server;
	struct buffer source, target;
};

static void rig_open(struct rig *rig, struct site *site,
		     enum ibv_wr_opcode opcode, size_t size)
{
	bool read = opcode == IBV_WR_RDMA_READ;

	pair_connect(&rig->pair, site);
	rig->client = &rig->pair.client;
	rig->server = &rig->pair.server;
	rig->source = buffer_random(read ? site->server.pd : site->client.pd, size);
	rig->target = buffer_blank(read ? site->client.pd : site->server.pd, size);
}

static void rig_close(struct rig *rig)
{
	expect_no_completion(rig->client->send_cq);
	expect_no_completion(rig->server->recv_cq);
	pair_destroy(&rig->pair);
	buffer_free(&rig->source);
	buffer_free(&rig->target);
}

static void transfer(struct rig *rig, enum ibv_wr_opcode opcode, size_t from,
		     size_t to, uint32_t size)
{
	struct ibv_sge source = local(&rig->source, from, size);
	struct ibv_sge target = local(&rig->target, to, size);
	struct ibv_wc wc;

	switch (opcode) {
	case IBV_WR_RDMA_READ:
		post(rig->client, opcode, size, target, remote(&rig->source, from));
		wc = expect_success(rig->client->send_cq, size);
		CHECK_EQ(wc.opcode, IBV_WC_RDMA_READ);
		CHECK_EQ(wc.byte_len, size);
		break;
	case IBV_WR_RDMA_WRITE:
		post(rig->client, opcode, size, source, remote(&rig->target, to));
		wc = expect_success(rig->client->send_cq, size);
		CHECK_EQ(wc.opcode, IBV_WC_RDMA_WRITE);
		await_writes_to(rig->client, &rig->target);
		break;
	default:
		target.length += GUARD;
		post_receive(rig->server, size, target);
		post(rig->client, opcode, size, source, NO_REMOTE);
		wc = expect_success(rig->server->recv_cq, size);
		CHECK_EQ(wc.opcode, IBV_WC_RECV);
		CHECK_EQ(wc.byte_len, size);
		CHECK_EQ(wc.qp_num, rig->server->qp->qp_num);
		wc = expect_success(rig->client->send_cq, size);
		CHECK_EQ(wc.opcode, IBV_WC_SEND);
	}
	CHECK_EQ(wc.qp_num, rig->client->qp->qp_num);
}

static void every_size(struct site *site, enum ibv_wr_opcode opcode)
{
	static const uint32_t sizes[] = {
		0, 1, 2, 3, 4, 7, 63, 255, 1447, 1500, 4095, 4096, 4097, 32769,
		65517, 65521, 65535, 65536, 65537, 300001, LARGEST,
	};
	struct rig rig = {};

	rig_open(&rig, site, opcode, LARGEST + 8 * KIB);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t from = i * 1021 % 4096, to = GUARD + i * 613 % 4096;

		transfer(&rig, opcode, from, to, sizes[i]);
		check_blank(rig.target.data, to);
		check_same(rig.target.data + to, rig.source.data + from, sizes[i]);
		check_blank(rig.target.data + to + sizes[i], GUARD);
		memset(rig.target.data + to, BLANK, sizes[i]);
	}
	rig_close(&rig);
}

static void send_sizes(struct site *site)
{
	every_size(site, IBV_WR_SEND);
}

static void write_sizes(struct site *site)
{
	every_size(site, IBV_WR_RDMA_WRITE);
}

static void read_sizes(struct site *site)
{
	every_size(site, IBV_WR_RDMA_READ);
}

static void send_without_sges(struct site *site)
{
	struct ibv_send_wr wr = request(IBV_WR_SEND, 1, NULL, NO_REMOTE);
	struct rig rig = {};

	rig_open(&rig, site, IBV_WR_SEND, GUARD);
	wr.num_sge = 0;
	post_receive(rig.server, 2, local(&rig.target, 0, GUARD));
	post_request(rig.client, &wr);
	expect_success(rig.client->send_cq, 1);
	CHECK_EQ(expect_success(rig.server->recv_cq, 2).byte_len, 0);
	check_blank(rig.target.data, GUARD);
	rig_close(&rig);
}

/* Describes @total bytes as uneven pieces, from the buffer's end backwards. */
static void scatter(struct ibv_sge *sges, int count, struct buffer *buffer,
		    uint32_t total, uint32_t divisor)
{
	size_t offset = buffer->size;

	for (int i = 0; i < count; i++) {
		uint32_t length = i < count - 1 ? total / divisor : total;

		offset -= length + GUARD;
		sges[i] = local(buffer, offset, length);
		total -= length;
	}
}

static void gather(uint8_t *flat, const struct ibv_sge *sges, int count)
{
	for (int i = 0; i < count; i++)
		flat = mempcpy(flat, (void *)sges[i].addr, sges[i].length);
}

static void many_sges(struct site *site)
{
	int count = host_limits(&site->client).max_sge;
	struct ibv_sge from[MAX_PIECES], to[MAX_PIECES];
	static uint8_t sent[150001], got[sizeof(sent)];
	struct ibv_send_wr wr;
	struct rig rig = {};

	CHECK(count > 1 && count <= MAX_PIECES);
	rig.pair.client.cap = (struct ibv_qp_cap){ 4, 4, count, count, 0 };
	rig.pair.server.cap = rig.pair.client.cap;
	rig_open(&rig, site, IBV_WR_SEND, sizeof(sent) + count * GUARD);
	scatter(from, count, &rig.source, sizeof(sent), 2);
	scatter(to, count, &rig.target, sizeof(sent), 11);
	gather(sent, from, count);

	wr = request(IBV_WR_SEND, 1, from, remote(&rig.target, 0));
	wr.num_sge = count;
	post_receive_list(rig.server, 2, to, count);
	post_request(rig.client, &wr);
	expect_success(rig.client->send_cq, 1);
	CHECK_EQ(expect_success(rig.server->recv_cq, 2).byte_len, sizeof(sent));
	gather(got, to, count);
	check_same(got, sent, sizeof(sent));
	for (int i = 0; i < count; i++)
		check_blank((void *)(to[i].addr + to[i].length), GUARD);

	wr.opcode = IBV_WR_RDMA_WRITE;
	post_request(rig.client, &wr);
	expect_success(rig.client->send_cq, 1);
	await_writes_to(rig.client, &rig.target);
	check_same(rig.target.data, sent, sizeof(sent));
	rig_close(&rig);
}

/* The data is in no region, and is gone as soon as the post returns. */
static void post_inline(struct rig *rig, enum ibv_wr_opcode opcode,
			uint32_t size, size_t offset)
{
	uint8_t data[INLINE_SIZE];
	struct ibv_sge sge = { (uintptr_t)data, size, 0 };
	struct ibv_send_wr wr = request(opcode, size, &sge,
					remote(&rig->target, offset));

	memcpy(data, rig->source.data + offset, size);
	wr.send_flags |= IBV_SEND_INLINE;
	post_request(rig->client, &wr);
	explicit_bzero(data, size);
	expect_success(rig->client->send_cq, size);
}

static void inline_data(struct site *site)
{
	struct rig rig = {};

	rig.pair.client.cap = (struct ibv_qp_cap){ 4, 4, 1, 1, INLINE_SIZE };
	rig_open(&rig, site, IBV_WR_SEND, 2 * INLINE_SIZE);
	for (uint32_t size = 1; size <= INLINE_SIZE; size += 9) {
		fill_random(rig.source.data, rig.source.size);
		post_receive(rig.server, 0, local(&rig.target, size, size));
		post_inline(&rig, IBV_WR_RDMA_WRITE, size, 0);
		post_inline(&rig, IBV_WR_SEND, size, size);
		CHECK_EQ(expect_success(rig.server->recv_cq, 0).byte_len, size);
		check_same(rig.target.data, rig.source.data, 2 * size);
	}
	rig_close(&rig);
}

/* Reads a buffer and, in the same post, writes what was read somewhere else. */
static void read_then_write(struct site *site, unsigned int write_flags)
{
	const uint32_t size = 256 * KIB;
	struct buffer copy = buffer_blank(site->server.pd, size);
	struct ibv_send_wr read, write;
	struct rig rig = {};
	struct ibv_sge sge;

	rig_open(&rig, site, IBV_WR_RDMA_READ, size);
	sge = local(&rig.target, 0, size);
	read = request(IBV_WR_RDMA_READ, 1, &sge, remote(&rig.source, 0));
	write = request(IBV_WR_RDMA_WRITE, 2, &sge, remote(&copy, 0));
	read.next = &write;
	write.send_flags |= write_flags;
	post_request(rig.client, &read);
	expect_success(rig.client->send_cq, 1);
	expect_success(rig.client->send_cq, 2);
	await_writes_to(rig.client, &copy);
	check_same(rig.target.data, rig.source.data, size);
	if (write_flags & IBV_SEND_FENCE)
		check_same(copy.data, rig.source.data, size);
	rig_close(&rig);
	buffer_free(&copy);
}

static void completions_in_posting_order(struct site *site)
{
	read_then_write(site, 0);
}

static void fence(struct site *site)
{
	read_then_write(site, IBV_SEND_FENCE);
}

/* Goes round the send queue several times, signaling once a lap. */
static void unsignaled(struct site *site)
{
	const uint32_t size = 5001, count = 4 * DEFAULT_DEPTH;
	struct rig rig = {};

	rig_open(&rig, site, IBV_WR_RDMA_WRITE, count * size);
	for (uint32_t i = 0; i < count; i++) {
		struct ibv_sge sge = local(&rig.source, i * size, size);
		struct ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, i, &sge,
						remote(&rig.target, i * size));

		if ((i + 1) % DEFAULT_DEPTH)
			wr.send_flags = 0;
		post_request(rig.client, &wr);
		if (wr.send_flags)
			expect_success(rig.client->send_cq, i);
	}
	await_writes_to(rig.client, &rig.target);
	check_same(rig.target.data, rig.source.data, count * size);
	rig_close(&rig);
}

static void more_reads_than_ord(struct site *site)
{
	struct rig rig = { .pair = { .client.reads = 2, .server.reads = 2 } };
	const uint32_t size = 20011;

	rig_open(&rig, site, IBV_WR_RDMA_READ, DEFAULT_DEPTH * size);
	for (uint32_t i = 0; i < DEFAULT_DEPTH; i++)
		post(rig.client, IBV_WR_RDMA_READ, i,
		     local(&rig.target, i * size, size),
		     remote(&rig.source, i * size));
	for (uint32_t i = 0; i < DEFAULT_DEPTH; i++)
		expect_success(rig.client->send_cq, i);
	check_same(rig.target.data, rig.source.data, DEFAULT_DEPTH * size);
	rig_close(&rig);
}

/* Each end's read responses share its stream with its own writes. */
static void both_directions_at_once(struct site *site)
{
	const uint32_t size = 400 * KIB + 3;
	struct buffer sources[2], targets[2];
	struct pair pair = {};
	struct end *ends[] = { &pair.client, &pair.server };

	pair_connect(&pair, site);
	for (int i = 0; i < 2; i++) {
		sources[i] = buffer_random(ends[i]->host->pd, size);
		targets[i] = buffer_blank(ends[i]->host->pd, 2 * size);
	}
	for (int i = 0; i < 2; i++) {
		post(ends[i], IBV_WR_RDMA_WRITE, 1, local(&sources[i], 0, size),
		     remote(&targets[!i], 0));
		post(ends[i], IBV_WR_RDMA_READ, 2, local(&targets[i], size, size),
		     remote(&sources[!i], 0));
	}
	for (int i = 0; i < 2; i++) {
		expect_success(ends[i]->send_cq, 1);
		expect_success(ends[i]->send_cq, 2);
	}
	pair_destroy(&pair);
	for (int i = 0; i < 2; i++) {
		check_same(targets[!i].data, sources[i].data, size);
		check_same(targets[!i].data + size, sources[i].data, size);
		buffer_free(&sources[i]);
		buffer_free(&targets[!i]);
	}
}

static atomic_bool scribbling;

static void *scribble(void *argument)
{
	struct buffer *buffer = argument;

	for (size_t at = 0; scribbling; at += 4099)
		buffer->data[at % buffer->size]++;
	return NULL;
}

static void rewrite_during(struct site *site, enum ibv_wr_opcode opcode)
{
	const uint32_t size = 128 * KIB;
	struct rig rig = {};
	pthread_t thread;

	rig_open(&rig, site, opcode, size + GUARD);
	scribbling = true;
	CHECK_EQ(pthread_create(&thread, NULL, scribble, &rig.source), 0);
	for (int i = 0; i < 8; i++)
		transfer(&rig, opcode, 0, 0, size);
	scribbling = false;
	CHECK_EQ(pthread_join(thread, NULL), 0);

	transfer(&rig, opcode, 0, 0, size);
	check_same(rig.target.data, rig.source.data, size);
	rig_close(&rig);
}

static void source_rewritten_in_flight(struct site *site)
{
	rewrite_during(site, IBV_WR_SEND);
	rewrite_during(site, IBV_WR_RDMA_WRITE);
	rewrite_during(site, IBV_WR_RDMA_READ);
}

/* Only the bytes outside the target are defined, unless it is the source itself. */
static void overlapping_buffers(struct site *site)
{
	static const int shifts[] = { 0, 1, -1, 4096, -5000 };
	static uint8_t before[256 * KIB];
	const uint32_t from = 8 * KIB, size = 200 * KIB;
	struct rig rig = {};
	struct buffer alias;

	rig_open(&rig, site, IBV_WR_RDMA_WRITE, sizeof(before));
	alias = rig.source;
	alias.mr = ibv_reg_mr(site->server.pd, alias.data, alias.size, ACCESS_ALL);
	CHECK(alias.mr);
	for (size_t i = 0; i < ARRAY_SIZE(shifts); i++) {
		uint32_t to = from + shifts[i], end = to + size;

		memcpy(before, alias.data, sizeof(before));
		post(rig.client, IBV_WR_RDMA_WRITE, i,
		     local(&rig.source, from, size), remote(&alias, to));
		expect_success(rig.client->send_cq, i);
		await_writes_to(rig.client, &alias);
		check_same(alias.data, before, shifts[i] ? to : end);
		check_same(alias.data + end, before + end, sizeof(before) - end);
	}
	CHECK_EQ(ibv_dereg_mr(alias.mr), 0);
	rig_close(&rig);
}

/* The driver's workers cannot preempt this thread, and must find another CPU. */
static void real_time_thread(struct site *site)
{
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ };

	CHECK_EQ(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }), 0);
	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++) {
		struct stream stream = {
			.opcode = opcodes[i], .size = 20000, .depth = 8, .lane_count = 2,
		};

		stream_open(&stream, site);
		stream_run(&stream, 160);
		stream_verify(&stream);
	}
	CHECK_EQ(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }), 0);
}

int main(int argc, char **argv)
{
	static const struct scenario cases[] = {
		SCENARIO(send_sizes),
		SCENARIO(write_sizes),
		SCENARIO(read_sizes),
		SCENARIO(send_without_sges),
		SCENARIO(many_sges),
		SCENARIO(inline_data),
		SCENARIO(completions_in_posting_order),
		SCENARIO(fence),
		SCENARIO(unsignaled),
		SCENARIO(more_reads_than_ord),
		SCENARIO(both_directions_at_once),
		SCENARIO(source_rewritten_in_flight),
		SCENARIO(overlapping_buffers),
		SCENARIO(real_time_thread),
	};

	return run_suite(argc, argv, cases, ARRAY_SIZE(cases));
}
