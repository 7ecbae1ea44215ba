// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A listener for mock peers. It echoes each send, and its private data names
 * three pieces of one arena: a writable region, the whole arena for reading
 * only, and the writable region again under another domain.
 */
#include <endian.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/work.h"

#define GUARD_SIZE 64
#define REGION_SIZE KIB
#define ARENA_SIZE MIB
#define INBOX_SIZE 256
#define INBOXES 4
#define INCOMING_READS 2

/* Big-endian. */
struct offer {
	uint64_t arena;
	uint32_t writable_key, readable_key, foreign_key;
	uint32_t guard_size, region_size, arena_size, inbox_size, inboxes;
};

struct inbox {
	struct peer *peer;
	struct ibv_sge sge;
};

/* Never freed, since its completions may outlast its QP. */
struct peer {
	struct end end;
	struct inbox inboxes[INBOXES];
};

static struct host host;
static struct ibv_cq *cq;
static struct offer offer;

static uint32_t key_for(struct ibv_pd *pd, void *start, size_t size, int access)
{
	struct ibv_mr *mr = ibv_reg_mr(pd, start, size, access);

	CHECK(mr);
	return htobe32(mr->rkey);
}

static void make_offer(void)
{
	uint8_t *arena = pages_map(ARENA_SIZE), *region = arena + GUARD_SIZE;
	struct ibv_pd *foreign = ibv_alloc_pd(host.verbs);

	CHECK(foreign);
	offer = (struct offer){
		htobe64((uintptr_t)arena),
		key_for(host.pd, region, REGION_SIZE, ACCESS_ALL & ~IBV_ACCESS_REMOTE_READ),
		key_for(host.pd, arena, ARENA_SIZE, IBV_ACCESS_REMOTE_READ),
		key_for(foreign, region, REGION_SIZE, ACCESS_ALL),
		htobe32(GUARD_SIZE), htobe32(REGION_SIZE), htobe32(ARENA_SIZE),
		htobe32(INBOX_SIZE), htobe32(INBOXES),
	};
}

static void welcome(struct rdma_cm_id *id)
{
	struct buffer buffer = buffer_blank(host.pd, INBOXES * INBOX_SIZE);
	struct peer *peer = zalloc(1, sizeof(*peer));

	peer->end = (struct end){ .send_cq = cq, .recv_cq = cq, .reads = INCOMING_READS };
	end_adopt(&peer->end, &host, id);
	id->context = peer;
	for (int i = 0; i < INBOXES; i++) {
		struct inbox *inbox = &peer->inboxes[i];

		*inbox = (struct inbox){ peer, local(&buffer, i * INBOX_SIZE, INBOX_SIZE) };
		post_receive(&peer->end, (uintptr_t)inbox, inbox->sge);
	}
	end_accept(&peer->end, &offer, sizeof(offer));
}

static void handle_cm_event(void)
{
	struct cm_event event = next_cm_event(&host);
	struct peer *peer = event.id->context;

	if (event.type == RDMA_CM_EVENT_CONNECT_REQUEST) {
		welcome(event.id);
	} else if (event.type != RDMA_CM_EVENT_ESTABLISHED) {
		CHECK(peer);
		end_destroy(&peer->end);
		peer->end.qp = NULL;
	}
}

static void handle_completion(const struct ibv_wc *wc)
{
	struct inbox *inbox = (void *)wc->wr_id;
	struct end *end = &inbox->peer->end;
	struct ibv_sge echo = { inbox->sge.addr, wc->byte_len, inbox->sge.lkey };
	struct ibv_send_wr wr = request(IBV_WR_SEND, wc->wr_id, &echo, NO_REMOTE), *refused;

	if (wc->status != IBV_WC_SUCCESS || !end->qp)
		return;
	/* The connection may have failed by now; a lost echo is the peer's to notice. */
	if (wc->opcode == IBV_WC_RECV)
		ibv_post_send(end->qp, &wr, &refused);
	else
		post_receive(end, wc->wr_id, inbox->sge);
}

static void handle_cq_event(void)
{
	struct ibv_wc wc;
	void *context;

	CHECK_EQ(ibv_get_cq_event(cq->channel, &cq, &context), 0);
	ibv_ack_cq_events(cq, 1);
	CHECK_EQ(ibv_req_notify_cq(cq, 0), 0);
	while (ibv_poll_cq(cq, 1, &wc) == 1)
		handle_completion(&wc);
}

int main(int argc, char **argv)
{
	struct pollfd sources[2] = { { .events = POLLIN }, { .events = POLLIN } };
	struct ibv_comp_channel *channel;

	if (argc != 3)
		fail("usage: %s IP PORT", argv[0]);
	host_open(&host, argv[1], atoi(argv[2]));
	channel = ibv_create_comp_channel(host.verbs);
	CHECK(channel);
	cq = ibv_create_cq(host.verbs, 1024, NULL, channel, 0);
	CHECK(cq);
	CHECK_EQ(ibv_req_notify_cq(cq, 0), 0);
	make_offer();
	CHECK_EQ(rdma_listen(host.bound, 16), 0);
	puts("listening");
	fflush(stdout);

	sources[0].fd = host.events->fd;
	sources[1].fd = channel->fd;
	for (;;) {
		CHECK(poll(sources, ARRAY_SIZE(sources), -1) > 0);
		if (sources[0].revents)
			handle_cm_event();
		if (sources[1].revents)
			handle_cq_event();
	}
}
