// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Cases about sends and receives. */

#include "consumer.h"

static int send_message(struct end *from, u32 source, struct end *to, u32 sink, u32 length)
{
	struct ib_wc wc;

	memcpy(to->expected + sink, from->expected + source, length);
	return step(post_receive_one(to, buffer_sge(to, sink, length + 8))) ?:
	       step(post_send(from, buffer_sge(from, source, length))) ?:
	       step(await_success(from, IB_WC_SEND)) ?:
	       step(await_receive(to, length, &wc));
}

int test_send(struct pair *pair)
{
	static const u32 lengths[] = { 1, 3, 64, 1499, 4096, 4097, 65535, 65536, 200001 };
	struct end *client = &pair->client, *server = &pair->server;
	unsigned int i;
	int err = 0;

	for (i = 0; i < ARRAY_SIZE(lengths) && !err; i++)
		err = send_message(client, 7 * i, server, 13 * i, lengths[i]) ?:
		      send_message(server, SZ_256K + i, client, SZ_256K, lengths[i]) ?:
		      check_buffers(pair);
	return err;
}

/* Gathers three pieces and scatters them into three that are cut elsewhere. */
static int send_pieces(struct end *from, struct end *to)
{
	struct ib_sge sources[] = {
		buffer_sge(from, 9000, 5), buffer_sge(from, 100, 4995),
		buffer_sge(from, 20000, 1000),
	};
	struct ib_sge sinks[] = {
		buffer_sge(to, 30000, 1005), buffer_sge(to, 1, 3995), buffer_sge(to, 8190, 2000),
	};
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = sources, .num_sge = 3 };
	struct ib_wc wc;

	memcpy(to->expected + 30000, from->expected + 9000, 5);
	memcpy(to->expected + 30005, from->expected + 100, 1000);
	memcpy(to->expected + 1, from->expected + 1100, 3995);
	memcpy(to->expected + 8190, from->expected + 20000, 1000);
	return step(post_receive(to, sinks, 3)) ?: step(post(from, &wr)) ?:
	       step(await_success(from, IB_WC_SEND)) ?: step(await_receive(to, 6000, &wc));
}

static int use_local_dma_lkey(struct end *end)
{
	struct ib_device_attr attr;
	int err = step(ib_query_device(end->id->device, &attr));

	end->lkey = end->id->device->local_dma_lkey;
	if (err || attr.device_cap_flags & IB_DEVICE_LOCAL_DMA_LKEY)
		return err;
	return fail("the device has no such key");
}

int test_local_dma_lkey(struct pair *pair)
{
	return use_local_dma_lkey(&pair->client) ?: use_local_dma_lkey(&pair->server) ?:
	       send_pieces(&pair->client, &pair->server) ?: test_send(pair);
}

/* Inline data is named by its kernel address, needs no key, and is taken at once. */
int test_inline(struct pair *pair)
{
	struct end *client = &pair->client, *server = &pair->server;
	u8 text[INLINE_SIZE];
	struct ib_sge pieces[] = {
		{ .addr = (uintptr_t)text, .length = 10 },
		{ .addr = (uintptr_t)text + 10, .length = sizeof(text) - 10 },
	};
	struct ib_send_wr wr = {
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_INLINE,
		.sg_list = pieces,
		.num_sge = ARRAY_SIZE(pieces),
	};
	struct ib_wc wc;
	int err;

	memcpy(text, client->expected, sizeof(text));
	memcpy(server->expected + 5, text, sizeof(text));
	err = step(post_receive_one(server, buffer_sge(server, 5, 100)));
	if (err)
		return err;

	/* With interrupts off, a software device cannot have sent it yet. */
	local_irq_disable();
	err = post(client, &wr);
	memzero_explicit(text, sizeof(text));
	local_irq_enable();

	return step(err) ?: step(await_success(client, IB_WC_SEND)) ?:
	       step(await_receive(server, sizeof(text), &wc));
}

static int fill_and_drain_srq(struct pair *pair, u32 source)
{
	struct end *client = &pair->client, *server = &pair->server;
	struct ib_wc wc;
	int i, err = 0;

	for (i = 0; i < QUEUE_DEPTH && !err; i++)
		err = step(post_receive_one(server, buffer_sge(server, i * SZ_4K, SZ_4K)));
	for (i = 0; i < QUEUE_DEPTH && !err; i++) {
		memcpy(server->expected + i * SZ_4K, client->expected + source + i, 100 * i + 1);
		err = step(post_send(client, buffer_sge(client, source + i, 100 * i + 1)));
	}
	for (i = 0; i < QUEUE_DEPTH && !err; i++) {
		err = step(await_success(client, IB_WC_SEND)) ?:
		      step(await_receive(server, 100 * i + 1, &wc));
		if (!err && wc.wr_id != server->dma + i * SZ_4K)
			err = fail("receive %d is out of order", i);
	}
	return err ?: check_buffers(pair);
}

int test_srq(struct pair *pair)
{
	return fill_and_drain_srq(pair, 0) ?: fill_and_drain_srq(pair, SZ_64K);
}

static int post_receives(struct end *end, int count)
{
	int err = 0;

	while (count-- && !err)
		err = step(post_receive_one(end, buffer_sge(end, 0, 100)));
	return err;
}

static int await_flushes(struct end *end, int count)
{
	struct ib_wc wc;
	int err = 0;

	while (count-- && !err)
		err = step(await_status(end, IB_WC_WR_FLUSH_ERR));
	return err ?: ib_poll_cq(end->cq, 1, &wc) ? fail("one completion too many") : 0;
}

/* Work is flushed whether it was posted before the error or after it. */
int test_flush(struct pair *pair)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };
	struct end *end = &pair->client;

	return post_receives(end, 5) ?:
	       step(ib_modify_qp(end->id->qp, &attr, IB_QP_STATE)) ?: await_flushes(end, 5) ?:
	       post_receives(end, 2) ?: await_flushes(end, 2) ?:
	       step(post_send(end, buffer_sge(end, 0, 100))) ?: await_flushes(end, 1);
}

int test_disconnect(struct pair *pair)
{
	struct end *client = &pair->client, *server = &pair->server;

	return post_receives(client, 3) ?: post_receives(server, 4) ?:
	       step(rdma_disconnect(client->id)) ?:
	       await_event(server, RDMA_CM_EVENT_DISCONNECTED) ?:
	       step(rdma_disconnect(server->id)) ?:
	       await_event(client, RDMA_CM_EVENT_DISCONNECTED) ?:
	       await_flushes(client, 3) ?: await_flushes(server, 4);
}

int test_send_not_ram(struct pair *pair)
{
	struct ib_sge source = { .addr = NOT_RAM, .length = 100, .lkey = pair->client.lkey };

	return post_receives(&pair->server, 1) ?: step(post_send(&pair->client, source)) ?:
	       step(await_status(&pair->client, IB_WC_LOC_PROT_ERR));
}

int test_receive_not_ram(struct pair *pair)
{
	struct ib_sge sink = { .addr = NOT_RAM, .length = 100, .lkey = pair->server.lkey };

	return step(post_receive_one(&pair->server, sink)) ?:
	       step(post_send(&pair->client, buffer_sge(&pair->client, 0, 100))) ?:
	       step(await_status(&pair->server, IB_WC_LOC_PROT_ERR));
}
