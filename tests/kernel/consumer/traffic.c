// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sustained traffic: posted with interrupts off, and timed. */

#include <linux/ktime.h>

#include "consumer.h"

#define SLOT_SIZE	1000
#define IN_FLIGHT	8
#define MESSAGES	256
#define INBOX		SZ_256K

static_assert(SLOT_SIZE * MESSAGES <= INBOX);

/*
 * Each end sends the first half of its buffer to the second half of the other's.
 * The server answers each message, and each answer releases another.
 */
struct volley {
	unsigned int credit;
	unsigned int posted;
	unsigned int sent;
	unsigned int received;
	int err;
};

static int post_slot_receive(struct end *end, unsigned int slot)
{
	if (slot >= MESSAGES)
		return 0;
	return post_receive_one(end, buffer_sge(end, INBOX + slot * SLOT_SIZE, SLOT_SIZE));
}

static void spend_credit(struct end *end)
{
	struct volley *volley = end->context;

	while (!volley->err && volley->posted < volley->credit && volley->posted < MESSAGES &&
	       volley->posted - volley->sent < QUEUE_DEPTH) {
		u32 offset = volley->posted++ * SLOT_SIZE;

		volley->err = post_send(end, buffer_sge(end, offset, SLOT_SIZE));
	}
}

static void take_completion(struct end *end, const struct ib_wc *wc)
{
	struct volley *volley = end->context;

	if (wc->status != IB_WC_SUCCESS) {
		volley->err = -EREMOTEIO;
	} else if (wc->opcode == IB_WC_RECV) {
		volley->err = post_slot_receive(end, volley->received++ + IN_FLIGHT);
		volley->credit++;
	} else {
		volley->sent++;
	}
}

static bool volley_over(const struct volley *volley)
{
	return READ_ONCE(volley->err) ||
	       (READ_ONCE(volley->sent) == MESSAGES && READ_ONCE(volley->received) == MESSAGES);
}

/* A handler called from within one of these verbs would deadlock on the lock. */
static void advance_volley(struct end *end)
{
	struct volley *volley = end->context;
	struct ib_wc wc;

	lockdep_assert_held(&end->lock);
	lockdep_assert_irqs_disabled();
	do {
		while (!volley->err && ib_poll_cq(end->cq, 1, &wc) > 0)
			take_completion(end, &wc);
		spend_credit(end);
	} while (!volley->err &&
		 ib_req_notify_cq(end->cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) > 0);
	if (volley_over(volley))
		wake_up(&end->wait);
}

static void start_volley(struct end *end, struct volley *volley)
{
	unsigned int slot;

	spin_lock_irq(&end->lock);
	end->context = volley;
	end->on_completion = advance_volley;
	for (slot = 0; slot < IN_FLIGHT && !volley->err; slot++)
		volley->err = post_slot_receive(end, slot);
	advance_volley(end);
	spin_unlock_irq(&end->lock);
}

static int finish_volley(struct end *end, struct volley *volley)
{
	bool over = wait_event_timeout(end->wait, volley_over(volley), PATIENCE);

	spin_lock_irq(&end->lock);
	end->on_completion = NULL;
	spin_unlock_irq(&end->lock);
	if (over && !volley->err)
		return 0;
	return fail("error %d after %u sends and %u receives", volley->err, volley->sent,
		    volley->received);
}

int test_interrupts_off(struct pair *pair)
{
	struct volley serving = {}, asking = { .credit = IN_FLIGHT };
	struct end *client = &pair->client, *server = &pair->server;
	int err;

	memcpy(server->expected + INBOX, client->expected, MESSAGES * SLOT_SIZE);
	memcpy(client->expected + INBOX, server->expected, MESSAGES * SLOT_SIZE);
	start_volley(server, &serving);
	start_volley(client, &asking);
	err = finish_volley(client, &asking);
	return finish_volley(server, &serving) ?: err;
}

#define ROUND_TRIPS	2000
#define SMALL		16
#define WRITES		1024
#define LARGE		SZ_64K

/* Polls, and lets the device's threads run when there is nothing to take. */
static int spin_for(struct end *end, int count)
{
	unsigned long deadline = jiffies + PATIENCE;
	struct ib_wc wc;

	while (count) {
		if (ib_poll_cq(end->cq, 1, &wc) > 0) {
			if (wc.status != IB_WC_SUCCESS)
				return fail("%s", ib_wc_status_msg(wc.status));
			count--;
			continue;
		}
		if (time_after(jiffies, deadline))
			return fail("no completion");
		schedule();
	}
	return 0;
}

static int one_way(struct end *from, struct end *to)
{
	return post_receive_one(to, buffer_sge(to, INBOX, SMALL)) ?:
	       post_send(from, buffer_sge(from, 0, SMALL)) ?: spin_for(to, 1) ?: spin_for(from, 1);
}

static int time_round_trips(struct pair *pair)
{
	struct end *client = &pair->client, *server = &pair->server;
	u64 start = ktime_get_ns();
	int i, err = 0;

	for (i = 0; i < ROUND_TRIPS && !err; i++)
		err = one_way(client, server) ?: one_way(server, client);
	if (!err)
		report("round trip: %llu ns", div_u64(ktime_get_ns() - start, ROUND_TRIPS));
	memcpy(server->expected + INBOX, client->expected, SMALL);
	memcpy(client->expected + INBOX, server->expected, SMALL);
	return step(err);
}

static int time_writes(struct pair *pair)
{
	struct end *client = &pair->client, *server = &pair->server;
	u64 start = ktime_get_ns();
	int i, err = 0;

	for (i = 0; i < WRITES && !err; i++)
		err = spin_for(client, i >= IN_FLIGHT) ?:
		      post_rdma(client, IB_WR_RDMA_WRITE, buffer_sge(client, 0, LARGE),
				server->region.iova, server->region.mr->rkey);
	err = err ?: spin_for(client, IN_FLIGHT) ?: synchronise(pair);
	if (!err)
		report("write: %llu MB/s",
		       div64_u64(1000ULL * WRITES * LARGE, ktime_get_ns() - start));
	memcpy(server->expected + BUFFER_SIZE - LARGE, client->expected, LARGE);
	return step(err);
}

int measure_speed(struct pair *pair)
{
	return time_round_trips(pair) ?: register_pages(&pair->server, ilog2(LARGE), 0, LARGE) ?:
	       time_writes(pair);
}
