// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <string.h>

#include "stream.h"

/* As in perftest, only large messages are all signaled. */
#define ALWAYS_SIGNAL_ABOVE (8 * KIB)
#define SIGNAL_EVERY 16
#define POLL_BATCH 16

static size_t source_offset(const struct stream *stream, unsigned long message)
{
	return message % (stream->depth + 1) * stream->size;
}

static size_t target_offset(const struct stream *stream, unsigned long message)
{
	return message % stream->depth * stream->size;
}

static void receive_into(struct stream *stream, struct lane *lane,
			 unsigned long message)
{
	post_receive(&lane->pair.server, lane - stream->lanes,
		     local(&lane->target, target_offset(stream, message),
			   stream->size));
}

static void lane_open(struct stream *stream, struct lane *lane,
		      struct site *site)
{
	struct end *client = &lane->pair.client, *server = &lane->pair.server;
	bool read = stream->opcode == IBV_WR_RDMA_READ;
	size_t size = stream->size, depth = stream->depth;

	client->cap = queue_sizes(depth, depth);
	client->reads = depth < 64 ? depth : 64;
	*server = *client;
	client->send_cq = stream->send_cq;
	client->recv_cq = stream->send_cq;
	server->send_cq = stream->recv_cq;
	server->recv_cq = stream->recv_cq;
	pair_connect(&lane->pair, site);

	lane->source = buffer_random(read ? site->server.pd : site->client.pd,
				     (depth + 1) * size);
	lane->target = buffer_blank(read ? site->client.pd : site->server.pd,
				    depth * size);
	lane->marker = buffer_blank(site->client.pd, 1);
	if (stream->opcode == IBV_WR_SEND)
		for (size_t message = 0; message < depth; message++)
			receive_into(stream, lane, message);
}

void stream_open(struct stream *stream, struct site *site)
{
	int entries = stream->depth * stream->lane_count;

	CHECK(stream->size >= sizeof(uint64_t));
	stream->signal_every = 1;
	if (stream->size <= ALWAYS_SIGNAL_ABOVE &&
	    stream->depth % SIGNAL_EVERY == 0)
		stream->signal_every = SIGNAL_EVERY;
	stream->send_cq = host_cq(&site->client, entries);
	stream->recv_cq = host_cq(&site->server, entries);
	stream->lanes = zalloc(stream->lane_count, sizeof(*stream->lanes));
	for (unsigned int i = 0; i < stream->lane_count; i++)
		lane_open(stream, &stream->lanes[i], site);
}

static void post_next(struct stream *stream, struct lane *lane)
{
	size_t from = source_offset(stream, lane->posted);
	size_t to = target_offset(stream, lane->posted);
	struct ibv_send_wr wr;
	struct remote far;
	struct ibv_sge sge;

	if (stream->opcode == IBV_WR_RDMA_READ) {
		sge = local(&lane->target, to, stream->size);
		far = remote(&lane->source, from);
	} else {
		sge = local(&lane->source, from, stream->size);
		far = remote(&lane->target, to);
	}
	wr = request(stream->opcode, lane - stream->lanes, &sge, far);
	if (++lane->posted % stream->signal_every)
		wr.send_flags = 0;
	post_request(&lane->pair.client, &wr);
}

/* A send is done only once its receive has been posted again. */
static unsigned long lane_done(const struct stream *stream,
			       const struct lane *lane)
{
	if (stream->opcode == IBV_WR_SEND && lane->received < lane->completed)
		return lane->received;
	return lane->completed;
}

/* Comparing one word of each message is cheap enough to be timed. */
static void check_tail(struct stream *stream, struct lane *lane,
		       unsigned long message)
{
	size_t tail = stream->size - sizeof(uint64_t);

	CHECK(!memcmp(lane->target.data + target_offset(stream, message) + tail,
		      lane->source.data + source_offset(stream, message) + tail,
		      sizeof(uint64_t)));
}

static int reap(struct stream *stream, struct ibv_cq *cq)
{
	struct ibv_wc wcs[POLL_BATCH];
	int count = ibv_poll_cq(cq, POLL_BATCH, wcs);

	CHECK(count >= 0);
	for (struct ibv_wc *wc = wcs; wc < wcs + count; wc++) {
		struct lane *lane = &stream->lanes[wc->wr_id];

		if (wc->status != IBV_WC_SUCCESS)
			fail("error completion: %s",
			     ibv_wc_status_str(wc->status));
		if (cq == stream->recv_cq) {
			CHECK(wc->byte_len == stream->size);
			check_tail(stream, lane, lane->received);
			receive_into(stream, lane, lane->received++);
			continue;
		}
		lane->completed += stream->signal_every;
		if (stream->opcode == IBV_WR_RDMA_READ)
			check_tail(stream, lane, lane->completed - 1);
	}
	return count;
}

/* Like await_writes_to(), for all lanes at once and with nothing to register. */
static void await_writes(struct stream *stream)
{
	for (unsigned int i = 0; i < stream->lane_count; i++) {
		struct lane *lane = &stream->lanes[i];

		post(&lane->pair.client, IBV_WR_RDMA_READ, 0,
		     local(&lane->marker, 0, 1), remote(&lane->target, 0));
	}
	for (unsigned int i = 0; i < stream->lane_count; i++)
		expect_success(stream->send_cq, 0);
}

/* Returns whether any lane has yet to reach @goal. */
static bool refill(struct stream *stream, unsigned long goal)
{
	bool busy = false;

	for (unsigned int i = 0; i < stream->lane_count; i++) {
		struct lane *lane = &stream->lanes[i];
		unsigned long done = lane_done(stream, lane);

		while (lane->posted < goal &&
		       lane->posted - done < stream->depth)
			post_next(stream, lane);
		busy |= done < goal;
	}
	return busy;
}

void stream_run(struct stream *stream, unsigned long count)
{
	unsigned long goal = stream->lanes->posted + count / stream->lane_count;

	while (refill(stream, goal)) {
		unsigned int empty_polls = 0;

		while (!(reap(stream, stream->send_cq) +
			 reap(stream, stream->recv_cq)))
			idle(&empty_polls, "a completion");
	}
	if (stream->opcode == IBV_WR_RDMA_WRITE)
		await_writes(stream);
}

void stream_verify(struct stream *stream)
{
	for (unsigned int i = 0; i < stream->lane_count; i++) {
		struct lane *lane = &stream->lanes[i];
		unsigned long message = lane->posted - stream->depth;

		for (; message < lane->posted; message++)
			check_same(lane->target.data +
				   target_offset(stream, message),
				   lane->source.data +
				   source_offset(stream, message),
				   stream->size);
		memset(lane->target.data, BLANK, lane->target.size);
	}
}
