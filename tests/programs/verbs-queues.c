// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Completion channels, shared and empty queues, flushes, and their events. */
#include "lib/suite.h"

#define SIZE 100
/* How long an event that must not come is waited for. */
#define QUIET_MS 100
/* A flush is due within a second; the rest allows for a busy emulator. */
#define FLUSH_SECONDS 3

/* A connection that carries small sends from the client. */
struct rig {
	struct pair pair;
	struct buffer source, target;
	struct ibv_comp_channel *channel;
};

static void rig_open(struct rig *rig, struct site *site)
{
	pair_connect(&rig->pair, site);
	rig->source = buffer_random(site->client.pd, SIZE);
	rig->target = buffer_blank(site->server.pd, SIZE);
}

static void rig_open_with_channel(struct rig *rig, struct site *site)
{
	struct end *server = &rig->pair.server;

	rig->channel = ibv_create_comp_channel(site->server.verbs);
	CHECK(rig->channel);
	server->own_recv_cq = ibv_create_cq(site->server.verbs, DEFAULT_DEPTH,
					    rig, rig->channel, 0);
	CHECK(server->own_recv_cq);
	server->recv_cq = server->own_recv_cq;
	rig_open(rig, site);
}

static void rig_close(struct rig *rig)
{
	pair_destroy(&rig->pair);
	buffer_free(&rig->source);
	buffer_free(&rig->target);
	if (rig->channel) {
		CHECK(!readable(rig->channel->fd, 0));
		CHECK_EQ(ibv_destroy_comp_channel(rig->channel), 0);
	}
}

static void offer(struct rig *rig, uint64_t id)
{
	post_receive(&rig->pair.server, id, local(&rig->target, 0, SIZE));
}

static void send_one(struct rig *rig, unsigned int flags)
{
	struct ibv_sge sge = local(&rig->source, 0, SIZE);
	struct ibv_send_wr wr = request(IBV_WR_SEND, 0, &sge, NO_REMOTE);

	fill_random(rig->source.data, SIZE);
	wr.send_flags |= flags;
	post_request(&rig->pair.client, &wr);
}

static struct ibv_wc deliver(struct rig *rig, uint64_t id, unsigned int flags)
{
	struct ibv_wc wc;

	send_one(rig, flags);
	wc = expect_success(rig->pair.server.recv_cq, id);
	expect_success(rig->pair.client.send_cq, 0);
	check_same(rig->target.data, rig->source.data, SIZE);
	return wc;
}

static void exchange(struct rig *rig, unsigned int flags)
{
	offer(rig, 0);
	deliver(rig, 0, flags);
}

static void expect_cq_event(struct rig *rig)
{
	struct ibv_cq *cq;
	void *context;

	CHECK(readable(rig->channel->fd, PATIENCE * 1000));
	CHECK_EQ(ibv_get_cq_event(rig->channel, &cq, &context), 0);
	CHECK(cq == rig->pair.server.recv_cq && context == rig);
	ibv_ack_cq_events(cq, 1);
}

/* Passes over events of other types, in which devices differ. */
static struct ibv_async_event await_event(struct host *host, enum ibv_event_type type)
{
	struct ibv_async_event event;

	do {
		if (!readable(host->verbs->async_fd, PATIENCE * 1000))
			fail("no event '%s' came", ibv_event_type_str(type));
		CHECK_EQ(ibv_get_async_event(host->verbs, &event), 0);
		ibv_ack_async_event(&event);
	} while (event.event_type != type);
	return event;
}

static void one_event_per_arming(struct site *site)
{
	struct rig rig = {};

	rig_open_with_channel(&rig, site);
	for (int round = 0; round < 2; round++) {
		exchange(&rig, 0);
		CHECK(!readable(rig.channel->fd, QUIET_MS));
		CHECK_EQ(ibv_req_notify_cq(rig.pair.server.recv_cq, 0), 0);
		exchange(&rig, 0);
		exchange(&rig, 0);
		expect_cq_event(&rig);
	}
	rig_close(&rig);
}

static void solicited_events(struct site *site)
{
	struct rig rig = {};

	rig_open_with_channel(&rig, site);
	CHECK_EQ(ibv_req_notify_cq(rig.pair.server.recv_cq, 1), 0);
	exchange(&rig, 0);
	CHECK(!readable(rig.channel->fd, QUIET_MS));
	exchange(&rig, IBV_SEND_SOLICITED);
	expect_cq_event(&rig);

	/* An error counts as solicited. */
	CHECK_EQ(ibv_req_notify_cq(rig.pair.server.recv_cq, 1), 0);
	offer(&rig, 1);
	force_error(&rig.pair.server);
	expect_cq_event(&rig);
	rig_close(&rig);
}

static struct ibv_srq *create_srq(struct host *host)
{
	struct ibv_srq_init_attr init = {
		.attr = { .max_wr = DEFAULT_DEPTH, .max_sge = 1 },
	};
	struct ibv_srq *srq = ibv_create_srq(host->pd, &init);

	CHECK(srq);
	return srq;
}

static void set_srq_limit(struct ibv_srq *srq, uint32_t limit)
{
	struct ibv_srq_attr attr = { .srq_limit = limit };

	CHECK_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT), 0);
}

static void srq_serves_several_qps(struct site *site)
{
	struct ibv_srq *srq = create_srq(&site->server);
	struct rig rigs[3] = {};

	for (size_t i = 0; i < ARRAY_SIZE(rigs); i++) {
		rigs[i].pair.server.srq = srq;
		rig_open(&rigs[i], site);
	}
	for (uint64_t id = 0; id < 3 * DEFAULT_DEPTH; id++) {
		struct rig *rig = &rigs[id % ARRAY_SIZE(rigs)];

		offer(rig, id);
		CHECK_EQ(deliver(rig, id, 0).qp_num, rig->pair.server.qp->qp_num);
	}

	/* A QP that fails leaves the shared receives to the others. */
	offer(&rigs[1], 0);
	force_error(&rigs[0].pair.server);
	CHECK(await_event(&site->server, IBV_EVENT_QP_LAST_WQE_REACHED).element.qp ==
	      rigs[0].pair.server.qp);
	deliver(&rigs[1], 0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(rigs); i++)
		rig_close(&rigs[i]);
	CHECK_EQ(ibv_destroy_srq(srq), 0);
}

static void srq_limit_event(struct site *site)
{
	struct ibv_srq *srq = create_srq(&site->server);
	struct rig rig = { .pair.server.srq = srq };
	int events = site->server.verbs->async_fd;
	uint64_t id;

	rig_open(&rig, site);
	for (id = 0; id < 8; id++)
		offer(&rig, id);
	set_srq_limit(srq, 4);
	for (id = 0; id < 4; id++)
		deliver(&rig, id, 0);
	CHECK(!readable(events, QUIET_MS));
	deliver(&rig, id++, 0);
	CHECK(await_event(&site->server, IBV_EVENT_SRQ_LIMIT_REACHED).element.srq == srq);
	deliver(&rig, id, 0);
	CHECK(!readable(events, QUIET_MS));
	rig_close(&rig);
	CHECK_EQ(ibv_destroy_srq(srq), 0);
}

static void unread_events_go_with_their_objects(struct site *site)
{
	struct ibv_srq *srq = create_srq(&site->server);
	struct rig rig = { .pair.server.srq = srq };
	int events = site->server.verbs->async_fd;

	rig_open_with_channel(&rig, site);
	offer(&rig, 0);
	offer(&rig, 1);
	set_srq_limit(srq, 2);
	CHECK_EQ(ibv_req_notify_cq(rig.pair.server.recv_cq, 0), 0);
	deliver(&rig, 0, 0);
	force_error(&rig.pair.server);
	CHECK(readable(rig.channel->fd, PATIENCE * 1000));
	CHECK(readable(events, PATIENCE * 1000));
	CHECK(readable(site->client.events->fd, PATIENCE * 1000));

	rig_close(&rig);
	CHECK_EQ(ibv_destroy_srq(srq), 0);
	CHECK(!readable(events, QUIET_MS));
	CHECK(!readable(site->client.verbs->async_fd, 0));
	CHECK(!readable(site->client.events->fd, 0));
	CHECK(!readable(site->server.events->fd, 0));
}

static void qps_without_sends_or_receives(struct site *site)
{
	struct rig rig = {};

	rig.pair.client.cap = (struct ibv_qp_cap){ .max_send_wr = 1, .max_send_sge = 1 };
	rig.pair.server.cap = (struct ibv_qp_cap){ .max_recv_wr = 1, .max_recv_sge = 1 };
	rig_open(&rig, site);
	exchange(&rig, 0);
	exchange(&rig, 0);
	rig_close(&rig);
}

static void expect_flushed(struct ibv_cq *cq, uint64_t count)
{
	for (uint64_t id = 0; id < count; id++)
		expect_status(cq, id, IBV_WC_WR_FLUSH_ERR);
	expect_no_completion(cq);
}

static void receives_flushed(struct site *site)
{
	struct rig rig = {};

	rig_open(&rig, site);
	for (uint64_t id = 0; id < DEFAULT_DEPTH; id++)
		offer(&rig, id);
	force_error(&rig.pair.server);
	expect_flushed(rig.pair.server.recv_cq, DEFAULT_DEPTH);
	check_blank(rig.target.data, SIZE);
	rig_close(&rig);
}

/* Even unsignaled requests complete when they are flushed. */
static void sends_flushed_behind_a_failure(struct site *site)
{
	struct ibv_send_wr wrs[4], failing;
	struct ibv_sge good, bad;
	struct rig rig = {};

	rig_open(&rig, site);
	good = local(&rig.source, 0, SIZE);
	bad = local(&rig.source, 1, SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(wrs); i++) {
		wrs[i] = request(IBV_WR_RDMA_WRITE, i, &good, remote(&rig.target, 0));
		wrs[i].send_flags = i % 2 ? IBV_SEND_SIGNALED : 0;
		wrs[i].next = i + 1 < ARRAY_SIZE(wrs) ? &wrs[i + 1] : NULL;
	}
	failing = request(IBV_WR_RDMA_WRITE, 99, &bad, remote(&rig.target, 0));
	failing.next = wrs;
	post_request(&rig.pair.client, &failing);
	expect_status(rig.pair.client.send_cq, 99, IBV_WC_LOC_PROT_ERR);
	expect_flushed(rig.pair.client.send_cq, ARRAY_SIZE(wrs));
	check_blank(rig.target.data, SIZE);
	rig_close(&rig);
}

static void sends_posted_after_the_error(struct site *site)
{
	struct rig rig = {};

	rig_open(&rig, site);
	force_error(&rig.pair.client);
	for (int i = 0; i < 2 * DEFAULT_DEPTH; i++) {
		send_one(&rig, 0);
		expect_flushed(rig.pair.client.send_cq, 1);
	}
	rig_close(&rig);
}

static void receives_posted_after_the_error(struct site *site)
{
	struct rig rig = {};

	rig_open(&rig, site);
	offer(&rig, 0);
	force_error(&rig.pair.server);
	expect_flushed(rig.pair.server.recv_cq, 1);
	for (int round = 0; round < 2; round++) {
		double start = now();

		offer(&rig, 0);
		expect_flushed(rig.pair.server.recv_cq, 1);
		CHECK(now() - start < FLUSH_SECONDS);
	}
	rig_close(&rig);
}

static void cq_overflow(struct site *site)
{
	struct ibv_cq *cq = host_cq(&site->server, 2);
	struct rig rig = { .pair.server.recv_cq = cq };
	int count = 2 * cq->cqe + 1;

	rig.pair.client.cap = queue_sizes(count, count);
	rig.pair.server.cap = rig.pair.client.cap;
	rig_open(&rig, site);
	for (int i = 0; i < count; i++)
		offer(&rig, i);
	for (int i = 0; i < count; i++)
		send_one(&rig, 0);
	CHECK(await_event(&site->server, IBV_EVENT_CQ_ERR).element.cq == cq);
	rig_close(&rig);
	CHECK_EQ(ibv_destroy_cq(cq), 0);
}

/* On iWARP the refused send may have succeeded, so look at a receive. */
static void expect_client_failure(struct rig *rig)
{
	expect_status(rig->pair.client.recv_cq, 0, IBV_WC_WR_FLUSH_ERR);
	if (is_iwarp(rig->pair.client.host))
		pair_expect_disconnected(&rig->pair);
}

static void send_with_no_receive(struct site *site)
{
	struct rig rig = {}, bystander = {};

	rig_open(&rig, site);
	rig_open(&bystander, site);
	post_receive(&rig.pair.client, 0, local(&rig.source, 0, SIZE));
	send_one(&rig, 0);
	expect_client_failure(&rig);
	exchange(&bystander, 0);
	rig_close(&rig);
	rig_close(&bystander);
}

static void send_longer_than_the_receive(struct site *site)
{
	struct rig rig = {};

	rig_open(&rig, site);
	post_receive(&rig.pair.client, 0, local(&rig.source, 0, SIZE));
	post_receive(&rig.pair.server, 1, local(&rig.target, 0, SIZE - 1));
	send_one(&rig, 0);
	expect_status(rig.pair.server.recv_cq, 1, IBV_WC_LOC_LEN_ERR);
	check_blank(rig.target.data + SIZE - 1, 1);
	expect_client_failure(&rig);
	rig_close(&rig);
}

int main(int argc, char **argv)
{
	static const struct scenario cases[] = {
		SCENARIO(one_event_per_arming),
		SCENARIO(solicited_events),
		SCENARIO(srq_serves_several_qps),
		SCENARIO(srq_limit_event),
		SCENARIO(unread_events_go_with_their_objects),
		SCENARIO(qps_without_sends_or_receives),
		SCENARIO(receives_flushed),
		SCENARIO(sends_flushed_behind_a_failure),
		SCENARIO(sends_posted_after_the_error),
		SCENARIO(receives_posted_after_the_error),
		SCENARIO(cq_overflow),
		SCENARIO(send_with_no_receive),
		SCENARIO(send_longer_than_the_receive),
	};

	return run_suite(argc, argv, cases, ARRAY_SIZE(cases));
}
