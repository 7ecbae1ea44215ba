// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A wrong key, domain, right or range gives an error and changes no byte. */
#include <string.h>

#include "lib/suite.h"

/* The region shares its pages with the guard bytes around it. */
#define ARENA_SIZE (8 * KIB)
#define REGION_START 3001
#define REGION_SIZE 2000
#define MESSAGE_SIZE 256

enum fault {
	NO_FAULT,
	WRONG_KEY_BYTE,
	WRONG_KEY_INDEX,
	ZERO_KEY,
	DEREGISTERED,
	OTHER_DOMAIN,
	MISSING_RIGHT,
	BEFORE_START,
	PAST_END,
	FAR_AWAY,
	WRAPPING,
	FAULT_COUNT
};

/* One of the two buffers of an operation is the suspect one. */
struct role {
	enum ibv_wr_opcode opcode;
	bool at_server;
	/* Every right but the one that the role needs; -1 if it needs none. */
	int other_rights;
};

struct trial {
	struct pair pair;
	struct buffer sound;
	uint8_t arena[ARENA_SIZE];
	struct ibv_pd *other_pd;
	struct ibv_mr *mr;
	struct ibv_sge suspect;
};

static void register_suspect(struct trial *trial, struct host *host,
			     const struct role *role, enum fault fault)
{
	bool by_rkey = role->at_server && role->opcode != IBV_WR_SEND;
	uint8_t *start = trial->arena + REGION_START;

	if (fault == OTHER_DOMAIN) {
		trial->other_pd = ibv_alloc_pd(host->verbs);
		CHECK(trial->other_pd);
	}
	trial->mr = ibv_reg_mr(trial->other_pd ?: host->pd, start, REGION_SIZE,
			       fault == MISSING_RIGHT ? role->other_rights : ACCESS_ALL);
	CHECK(trial->mr);
	trial->suspect = (struct ibv_sge){
		(uintptr_t)start, MESSAGE_SIZE,
		by_rkey ? trial->mr->rkey : trial->mr->lkey,
	};
}

static void spoil(struct trial *trial, enum fault fault)
{
	struct ibv_sge *suspect = &trial->suspect;

	switch (fault) {
	case WRONG_KEY_BYTE:
		suspect->lkey ^= 1;
		break;
	case WRONG_KEY_INDEX:
		suspect->lkey ^= 1U << 31;
		break;
	case ZERO_KEY:
		suspect->lkey = 0;
		break;
	case DEREGISTERED:
		CHECK_EQ(ibv_dereg_mr(trial->mr), 0);
		trial->mr = NULL;
		break;
	case BEFORE_START:
		suspect->addr--;
		break;
	case PAST_END:
		suspect->addr += REGION_SIZE - MESSAGE_SIZE + 1;
		break;
	case FAR_AWAY:
		suspect->addr += 1ULL << 32;
		break;
	case WRAPPING:
		suspect->addr = -(uint64_t)MESSAGE_SIZE / 2;
		break;
	default:
		break;
	}
}

/* An iWARP write may complete before the refusal arrives; a read cannot. */
static enum ibv_wc_status write_outcome(struct end *client, struct site *site)
{
	struct buffer source = buffer_blank(site->server.pd, 1);
	struct buffer sink = buffer_blank(site->client.pd, 1);
	enum ibv_wc_status write, read;

	post(client, IBV_WR_RDMA_READ, 1, local(&sink, 0, 1), remote(&source, 0));
	write = next_completion(client->send_cq).status;
	read = next_completion(client->send_cq).status;
	buffer_free(&source);
	buffer_free(&sink);
	return write ?: read;
}

/* Returns the status of the completion that should report a fault. */
static enum ibv_wc_status attempt(struct trial *trial, struct site *site,
				  const struct role *role)
{
	struct end *client = &trial->pair.client, *server = &trial->pair.server;
	struct ibv_sge sound = local(&trial->sound, 0, MESSAGE_SIZE);
	struct ibv_sge near = role->at_server ? sound : trial->suspect;
	struct ibv_sge far = role->at_server ? trial->suspect : sound;
	struct remote target = { far.addr, role->at_server ? far.lkey : trial->sound.mr->rkey };

	if (role->opcode == IBV_WR_SEND)
		post_receive(server, 0, far);
	post(client, role->opcode, 0, near, target);
	if (role->at_server && role->opcode == IBV_WR_SEND)
		return next_completion(server->recv_cq).status;
	if (role->at_server && role->opcode == IBV_WR_RDMA_WRITE)
		return write_outcome(client, site);
	return next_completion(client->send_cq).status;
}

static bool is_right_error(const struct role *role, enum ibv_wc_status status)
{
	if (!role->at_server || role->opcode == IBV_WR_SEND)
		return status == IBV_WC_LOC_PROT_ERR || status == IBV_WC_LOC_ACCESS_ERR;
	/* The read behind a write is flushed if the refusal came first. */
	return status == IBV_WC_REM_ACCESS_ERR ||
	       (role->opcode == IBV_WR_RDMA_WRITE && status == IBV_WC_WR_FLUSH_ERR);
}

static void run_trial(struct site *site, const struct role *role, enum fault fault)
{
	uint8_t arena_before[ARENA_SIZE], sound_before[MESSAGE_SIZE];
	struct trial trial = {};
	enum ibv_wc_status status;

	pair_connect(&trial.pair, site);
	trial.sound = buffer_random(role->at_server ? site->client.pd : site->server.pd,
				    MESSAGE_SIZE);
	fill_random(trial.arena, ARENA_SIZE);
	memcpy(arena_before, trial.arena, ARENA_SIZE);
	memcpy(sound_before, trial.sound.data, MESSAGE_SIZE);
	register_suspect(&trial, role->at_server ? &site->server : &site->client, role, fault);
	spoil(&trial, fault);

	status = attempt(&trial, site, role);
	if (fault ? !is_right_error(role, status) : status != IBV_WC_SUCCESS)
		fail("fault %d gave '%s'", fault, ibv_wc_status_str(status));
	if (!fault) {
		disconnect(&trial.pair.client, &trial.pair.server);
		check_same(trial.arena + REGION_START, trial.sound.data, MESSAGE_SIZE);
	} else if (is_iwarp(&site->client)) {
		pair_expect_disconnected(&trial.pair);
	}
	pair_destroy(&trial.pair);
	if (fault && (memcmp(trial.arena, arena_before, ARENA_SIZE) ||
		      memcmp(trial.sound.data, sound_before, MESSAGE_SIZE)))
		fail("fault %d changed memory", fault);

	buffer_free(&trial.sound);
	CHECK(!trial.mr || !ibv_dereg_mr(trial.mr));
	CHECK(!trial.other_pd || !ibv_dealloc_pd(trial.other_pd));
}

/* The first trial has no fault, which shows that the others fail by theirs. */
static void try_every_fault(struct site *site, struct role role)
{
	struct pair bystander = {};

	pair_connect(&bystander, site);
	for (enum fault fault = NO_FAULT; fault < FAULT_COUNT; fault++)
		if (fault != MISSING_RIGHT || role.other_rights >= 0)
			run_trial(site, &role, fault);
	check_send(&bystander.client, &bystander.server, MESSAGE_SIZE);
	pair_destroy(&bystander);
}

static void send_source(struct site *site)
{
	try_every_fault(site, (struct role){ IBV_WR_SEND, false, -1 });
}

static void receive_buffer(struct site *site)
{
	try_every_fault(site, (struct role){ IBV_WR_SEND, true, IBV_ACCESS_REMOTE_READ });
}

static void write_source(struct site *site)
{
	try_every_fault(site, (struct role){ IBV_WR_RDMA_WRITE, false, -1 });
}

static void write_target(struct site *site)
{
	int rights = ACCESS_ALL & ~IBV_ACCESS_REMOTE_WRITE;

	try_every_fault(site, (struct role){ IBV_WR_RDMA_WRITE, true, rights });
}

static void read_sink(struct site *site)
{
	try_every_fault(site, (struct role){ IBV_WR_RDMA_READ, false, IBV_ACCESS_REMOTE_READ });
}

static void read_source(struct site *site)
{
	int rights = ACCESS_ALL & ~IBV_ACCESS_REMOTE_READ;

	try_every_fault(site, (struct role){ IBV_WR_RDMA_READ, true, rights });
}

/* Only a window or a fast registration can be invalidated by a peer. */
static void invalidating_an_ordinary_region(struct site *site)
{
	struct buffer near = buffer_blank(site->client.pd, MESSAGE_SIZE);
	struct buffer inbox = buffer_blank(site->server.pd, MESSAGE_SIZE);
	struct buffer region = buffer_random(site->server.pd, MESSAGE_SIZE);
	struct ibv_sge sge = local(&near, 0, MESSAGE_SIZE);
	struct pair pair = {}, later = {};
	struct ibv_send_wr wr;

	/* The siw provider takes the key from where a write has it. */
	wr = request(IBV_WR_SEND_WITH_INV, 0, &sge, remote(&region, 0));
	wr.invalidate_rkey = region.mr->rkey;
	pair_connect(&pair, site);
	post_receive(&pair.server, 0, local(&inbox, 0, MESSAGE_SIZE));
	post_request(&pair.client, &wr);
	CHECK(next_completion(pair.server.recv_cq).status != IBV_WC_SUCCESS);
	pair_destroy(&pair);

	pair_connect(&later, site);
	post(&later.client, IBV_WR_RDMA_READ, 1, sge, remote(&region, 0));
	expect_success(later.client.send_cq, 1);
	check_same(near.data, region.data, MESSAGE_SIZE);
	pair_destroy(&later);
	buffer_free(&near);
	buffer_free(&inbox);
	buffer_free(&region);
}

/* The good read is too long to be answered before the bad one is refused. */
static void the_bad_read_is_blamed(struct site *site)
{
	struct buffer source = buffer_random(site->server.pd, 8 * MIB);
	struct buffer sink = buffer_blank(site->client.pd, 8 * MIB);
	struct pair pair = { .client.reads = 2, .server.reads = 2 };
	struct remote nowhere = remote(&source, 8 * MIB);
	struct ibv_sge all = local(&sink, 0, 8 * MIB), one = local(&sink, 0, 1);
	struct ibv_send_wr good = request(IBV_WR_RDMA_READ, 0, &all, remote(&source, 0));
	struct ibv_send_wr bad = request(IBV_WR_RDMA_READ, 1, &one, nowhere);
	enum ibv_wc_status first;

	pair_connect(&pair, site);
	good.next = &bad;
	post_request(&pair.client, &good);
	first = next_completion(pair.client.send_cq).status;
	CHECK(first == IBV_WC_SUCCESS || first == IBV_WC_WR_FLUSH_ERR);
	CHECK_EQ(next_completion(pair.client.send_cq).status, IBV_WC_REM_ACCESS_ERR);
	pair_destroy(&pair);
	buffer_free(&source);
	buffer_free(&sink);
}

/* Its own fault comes first, though the peer has no receive for it either. */
static void a_bad_send_never_reaches_the_peer(struct site *site)
{
	struct buffer source = buffer_random(site->client.pd, MESSAGE_SIZE);
	struct pair pair = {};

	pair_connect(&pair, site);
	post(&pair.client, IBV_WR_SEND, 0, local(&source, 1, MESSAGE_SIZE), NO_REMOTE);
	CHECK_EQ(next_completion(pair.client.send_cq).status, IBV_WC_LOC_PROT_ERR);
	pair_destroy(&pair);
	buffer_free(&source);
}

int main(int argc, char **argv)
{
	static const struct scenario cases[] = {
		SCENARIO(send_source),
		SCENARIO(receive_buffer),
		SCENARIO(write_source),
		SCENARIO(write_target),
		SCENARIO(read_sink),
		SCENARIO(read_source),
		SCENARIO(invalidating_an_ordinary_region),
		SCENARIO(the_bad_read_is_blamed),
		SCENARIO(a_bad_send_never_reaches_the_peer),
	};

	return run_suite(argc, argv, cases, ARRAY_SIZE(cases));
}
