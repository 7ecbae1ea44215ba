// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posting work, awaiting its completions and checking what it did. */

#include "consumer.h"

struct ib_sge buffer_sge(const struct end *end, u32 offset, u32 length)
{
	return (struct ib_sge){ .addr = end->dma + offset, .length = length, .lkey = end->lkey };
}

/* Asks for a completion of the first request. */
int post(struct end *end, struct ib_send_wr *wr)
{
	struct ib_send_wr *bad;

	wr->send_flags |= IB_SEND_SIGNALED;
	return ib_post_send(end->id->qp, wr, &bad);
}

int post_send(struct end *end, struct ib_sge sge)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = &sge, .num_sge = !!sge.length };

	return post(end, &wr);
}

int post_rdma(struct end *end, enum ib_wr_opcode opcode, struct ib_sge sge, u64 address, u32 key)
{
	struct ib_send_wr wr = {
		.opcode = opcode,
		.sg_list = &sge,
		.num_sge = 1,
		.wr.rdma = { .remote_addr = address, .rkey = key },
	};

	return post(end, &wr);
}

/* A receive's wr_id is the address of its first byte. */
int post_receive(struct end *end, struct ib_sge *sges, int count)
{
	struct ib_recv_wr wr = { .wr_id = sges->addr, .sg_list = sges, .num_sge = count }, *bad;

	if (end->srq)
		return ib_post_srq_recv(end->srq, &wr, &bad);
	return ib_post_recv(end->id->qp, &wr, &bad);
}

int post_receive_one(struct end *end, struct ib_sge sge)
{
	return post_receive(end, &sge, 1);
}

static bool poll_or_arm(struct end *end, struct ib_wc *wc)
{
	do {
		if (ib_poll_cq(end->cq, 1, wc) > 0)
			return true;
	} while (ib_req_notify_cq(end->cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) > 0);
	return false;
}

int next_completion(struct end *end, struct ib_wc *wc)
{
	unsigned long deadline = jiffies + PATIENCE;

	/* A completion that only the timeout brought to light is a lost notification. */
	if (!wait_event_timeout(end->wait, poll_or_arm(end, wc), PATIENCE) ||
	    time_after_eq(jiffies, deadline))
		return fail("no completion, or no notice of it");
	return wc->qp == end->id->qp ? 0 : fail("a completion names the wrong QP");
}

static int await_wc(struct end *end, enum ib_wc_opcode opcode, struct ib_wc *wc)
{
	int err = next_completion(end, wc);

	if (err || (wc->status == IB_WC_SUCCESS && wc->opcode == opcode))
		return err;
	return fail("wanted opcode %d, got %d: %s", opcode, wc->opcode,
		    ib_wc_status_msg(wc->status));
}

int await_success(struct end *end, enum ib_wc_opcode opcode)
{
	struct ib_wc wc;

	return await_wc(end, opcode, &wc);
}

int await_receive(struct end *end, u32 length, struct ib_wc *wc)
{
	return await_wc(end, IB_WC_RECV, wc) ?:
	       wc->byte_len == length ? 0 : fail("received %u bytes of %u", wc->byte_len, length);
}

int await_status(struct end *end, enum ib_wc_status status)
{
	struct ib_wc wc;
	int err = next_completion(end, &wc);

	if (err || wc.status == status)
		return err;
	return fail("wanted \"%s\", got \"%s\"", ib_wc_status_msg(status),
		    ib_wc_status_msg(wc.status));
}

/* For faults that transports report under different statuses. */
int await_error(struct end *end)
{
	struct ib_wc wc;

	return next_completion(end, &wc) ?: wc.status ? 0 : fail("the request succeeded");
}

/* An empty message. Once it has arrived, so have the client's earlier writes. */
int synchronise(struct pair *pair)
{
	struct ib_wc wc;

	return step(post_receive_one(&pair->server, buffer_sge(&pair->server, 0, 1))) ?:
	       step(post_send(&pair->client, (struct ib_sge){})) ?:
	       step(await_success(&pair->client, IB_WC_SEND)) ?:
	       step(await_receive(&pair->server, 0, &wc));
}

static int check_buffer(const struct end *end, const char *name)
{
	u32 i = 0;

	if (!memcmp(end->buffer, end->expected, BUFFER_SIZE))
		return 0;
	while (i < BUFFER_SIZE - 1 && end->buffer[i] == end->expected[i])
		i++;
	return fail("the %s's byte %#x is wrong", name, i);
}

/* All of both, so a stray byte shows as well as a missing one. */
int check_buffers(struct pair *pair)
{
	return check_buffer(&pair->server, "server") ?: check_buffer(&pair->client, "client");
}
