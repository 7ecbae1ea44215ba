// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a device advertises works, and what it does not is refused. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/suite.h"

#define NOBODY 65534

static bool can_create_qp(struct host *host, enum ibv_qp_type type,
			  struct ibv_qp_cap cap)
{
	struct ibv_cq *cq = host_cq(host, 1);
	struct ibv_qp_init_attr attr = {
		.send_cq = cq, .recv_cq = cq, .cap = cap, .qp_type = type,
	};
	struct ibv_qp *qp = ibv_create_qp(host->pd, &attr);
	bool created = qp;

	if (created) {
		CHECK(attr.cap.max_send_wr >= cap.max_send_wr);
		CHECK(attr.cap.max_recv_wr >= cap.max_recv_wr);
		CHECK_EQ(ibv_destroy_qp(qp), 0);
	}
	CHECK_EQ(ibv_destroy_cq(cq), 0);
	return created;
}

static void qp_limits(struct site *site)
{
	struct ibv_device_attr limits = host_limits(&site->client);
	uint32_t wrs = limits.max_qp_wr, sges = limits.max_sge;
	const struct ibv_qp_cap largest = { wrs, wrs, sges, sges, 0 };
	const struct ibv_qp_cap excessive[] = {
		{ wrs + 1, 1, 1, 1, 0 }, { 1, wrs + 1, 1, 1, 0 },
		{ 1, 1, sges + 1, 1, 0 }, { 1, 1, 1, sges + 1, 0 },
		{ UINT32_MAX, 1, 1, 1, 0 }, { 1, 1, 1, 1, MIB },
	};

	CHECK(can_create_qp(&site->client, IBV_QPT_RC, largest));
	for (size_t i = 0; i < ARRAY_SIZE(excessive); i++)
		CHECK(!can_create_qp(&site->client, IBV_QPT_RC, excessive[i]));
}

static void qp_types(struct site *site)
{
	struct host *host = &site->client;
	struct ibv_qp_cap cap = queue_sizes(1, 1);

	CHECK_EQ(can_create_qp(host, IBV_QPT_UD, cap), !is_iwarp(host));
	CHECK_EQ(can_create_qp(host, IBV_QPT_UC, cap), !is_iwarp(host));
	CHECK(!can_create_qp(host, IBV_QPT_RAW_PACKET, cap));
}

static void cq_limits(struct site *site)
{
	struct ibv_context *verbs = site->client.verbs;
	int entries = host_limits(&site->client).max_cqe;
	struct ibv_cq *cq = host_cq(&site->client, entries);

	CHECK(cq->cqe >= entries);
	CHECK_EQ(ibv_destroy_cq(cq), 0);
	CHECK(!ibv_create_cq(verbs, entries + 1, NULL, NULL, 0));
	CHECK(!ibv_create_cq(verbs, 1, NULL, NULL, verbs->num_comp_vectors));
	cq = ibv_create_cq(verbs, 1, NULL, NULL, verbs->num_comp_vectors - 1);
	CHECK(cq);
	CHECK_EQ(ibv_destroy_cq(cq), 0);
}

static struct ibv_srq *try_srq(struct host *host, uint32_t wrs, uint32_t sges)
{
	struct ibv_srq_init_attr init = { .attr = { wrs, sges, 0 } };

	return ibv_create_srq(host->pd, &init);
}

static void srq_limits(struct site *site)
{
	struct host *host = &site->client;
	struct ibv_device_attr limits = host_limits(host);
	struct ibv_srq_attr larger = { .max_wr = 64 };
	struct ibv_srq *srq;

	CHECK(!try_srq(host, limits.max_srq_wr + 1, 1));
	CHECK(!try_srq(host, 1, limits.max_srq_sge + 1));
	srq = try_srq(host, limits.max_srq_wr, limits.max_srq_sge);
	CHECK(srq);
	CHECK_EQ(ibv_destroy_srq(srq), 0);

	srq = try_srq(host, 4, 1);
	CHECK(srq);
	CHECK_EQ(!ibv_modify_srq(srq, &larger, IBV_SRQ_MAX_WR),
		 !!(limits.device_cap_flags & IBV_DEVICE_SRQ_RESIZE));
	CHECK_EQ(ibv_destroy_srq(srq), 0);
}

static void most_reads_at_once(struct site *site)
{
	struct ibv_device_attr limits = host_limits(&site->client);
	uint32_t count = limits.max_qp_init_rd_atom, size = 1001;
	struct buffer source = buffer_random(site->server.pd, count * size);
	struct buffer target = buffer_blank(site->client.pd, count * size);
	struct pair pair = { .client = { .cap = queue_sizes(count, 1), .reads = count },
			     .server.reads = count };

	CHECK(count <= UINT8_MAX && limits.max_qp_rd_atom >= (int)count);
	pair_connect(&pair, site);
	for (uint32_t i = 0; i < count; i++)
		post(&pair.client, IBV_WR_RDMA_READ, i,
		     local(&target, i * size, size), remote(&source, i * size));
	for (uint32_t i = 0; i < count; i++)
		expect_success(pair.client.send_cq, i);
	check_same(target.data, source.data, count * size);
	pair_destroy(&pair);
	buffer_free(&source);
	buffer_free(&target);
}

static bool request_succeeds(struct end *end, struct ibv_send_wr *wr)
{
	struct ibv_send_wr *refused;

	return !ibv_post_send(end->qp, wr, &refused) &&
	       next_completion(end->send_cq).status == IBV_WC_SUCCESS;
}

static void read_sge_limit(struct site *site)
{
	struct ibv_device_attr limits = host_limits(&site->client);
	struct buffer source = buffer_random(site->server.pd, 2);
	struct buffer target = buffer_blank(site->client.pd, 2);
	struct ibv_sge sges[] = { local(&target, 0, 1), local(&target, 1, 1) };
	struct ibv_send_wr wr = request(IBV_WR_RDMA_READ, 0, sges, remote(&source, 0));
	struct pair pair = { .client.cap = { 1, 1, 2, 1, 0 } };

	pair_connect(&pair, site);
	wr.num_sge = 2;
	CHECK_EQ(request_succeeds(&pair.client, &wr), limits.max_sge_rd > 1);
	if (limits.max_sge_rd > 1)
		check_same(target.data, source.data, 2);
	else
		check_blank(target.data, 2);
	pair_destroy(&pair);
	buffer_free(&source);
	buffer_free(&target);
}

static void atomics(struct site *site)
{
	bool advertised = host_limits(&site->client).atomic_cap != IBV_ATOMIC_NONE;
	struct buffer result = buffer_blank(site->client.pd, sizeof(uint64_t));
	struct ibv_sge sge = local(&result, 0, result.size);
	struct ibv_send_wr wr = request(IBV_WR_ATOMIC_FETCH_AND_ADD, 0, &sge, NO_REMOTE);
	static uint64_t counter;
	struct pair pair = {};
	struct ibv_mr *mr;

	mr = ibv_reg_mr(site->server.pd, &counter, sizeof(counter),
			ACCESS_ALL | (advertised ? IBV_ACCESS_REMOTE_ATOMIC : 0));
	CHECK(mr);
	pair_connect(&pair, site);
	wr.wr.atomic.remote_addr = (uintptr_t)&counter;
	wr.wr.atomic.rkey = mr->rkey;
	wr.wr.atomic.compare_add = 1;
	CHECK_EQ(request_succeeds(&pair.client, &wr), advertised);
	CHECK_EQ(counter, advertised);
	pair_destroy(&pair);
	buffer_free(&result);
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

static void windows_and_paging(struct site *site)
{
	struct ibv_device_attr_ex limits;
	struct ibv_pd *pd = site->client.pd;
	struct ibv_mw *window = ibv_alloc_mw(pd, IBV_MW_TYPE_1);
	struct ibv_mr *paged = ibv_reg_mr(pd, &limits, 1, IBV_ACCESS_ON_DEMAND);

	CHECK_EQ(ibv_query_device_ex(site->client.verbs, NULL, &limits), 0);
	CHECK_EQ(!!window, limits.orig_attr.max_mw > 0);
	CHECK_EQ(!!window, !!(limits.orig_attr.device_cap_flags & IBV_DEVICE_MEM_WINDOW));
	CHECK_EQ(!!paged, !!(limits.odp_caps.general_caps & IBV_ODP_SUPPORT));
	CHECK(!window || !ibv_dealloc_mw(window));
	CHECK(!paged || !ibv_dereg_mr(paged));
}

static void bad_registrations(struct site *site)
{
	const size_t page = 4 * KIB;
	struct ibv_pd *pd = site->client.pd;
	uint8_t *data = pages_map(2 * page);
	struct ibv_mr *mr;

	CHECK(!ibv_reg_mr(pd, data, page, IBV_ACCESS_REMOTE_WRITE));
	CHECK(!ibv_reg_mr(pd, data, SIZE_MAX, ACCESS_ALL));
	CHECK_EQ(munmap(data + page, page), 0);
	CHECK(!ibv_reg_mr(pd, data, page + 1, ACCESS_ALL));
	CHECK_EQ(mprotect(data, page, PROT_READ), 0);
	CHECK(!ibv_reg_mr(pd, data, page, IBV_ACCESS_LOCAL_WRITE));
	mr = ibv_reg_mr(pd, data, page, IBV_ACCESS_REMOTE_READ);
	CHECK(mr);
	CHECK_EQ(ibv_dereg_mr(mr), 0);
}

/* Not so a CQ: the siw provider unmaps its ring before it asks the kernel. */
static void domain_in_use_stays(struct site *site)
{
	struct pair pair = {};

	pair_connect(&pair, site);
	CHECK_EQ(ibv_dealloc_pd(site->client.pd), EBUSY);
	check_send(&pair.client, &pair.server, 100);
	pair_destroy(&pair);
}

static void register_as_nobody(struct ibv_device *device)
{
	const struct rlimit limit = { MIB, MIB };
	const size_t most = MIB * 3 / 4;
	uint8_t *data = pages_map(2 * most);
	struct ibv_context *verbs;
	struct ibv_pd *pd;
	struct ibv_mr *mr;

	CHECK_EQ(setrlimit(RLIMIT_MEMLOCK, &limit), 0);
	CHECK_EQ(setuid(NOBODY), 0);
	verbs = ibv_open_device(device);
	CHECK(verbs);
	pd = ibv_alloc_pd(verbs);
	CHECK(pd);

	/* Neither a refusal nor a release may leave anything charged. */
	for (int round = 0; round < 3; round++) {
		CHECK(!ibv_reg_mr(pd, data, 2 * most, ACCESS_ALL));
		CHECK_EQ(errno, ENOMEM);
		mr = ibv_reg_mr(pd, data, most, ACCESS_ALL);
		CHECK(mr);
		CHECK(!ibv_reg_mr(pd, data + most, most, ACCESS_ALL));
		CHECK_EQ(ibv_dereg_mr(mr), 0);
	}
}

static void memlock_limit(struct site *site)
{
	pid_t child = fork();
	int status;

	CHECK(child >= 0);
	if (!child) {
		register_as_nobody(site->client.verbs->device);
		_exit(EXIT_SUCCESS);
	}
	CHECK_EQ(waitpid(child, &status, 0), child);
	CHECK_EQ(status, 0);
}

int main(int argc, char **argv)
{
	static const struct scenario cases[] = {
		SCENARIO(qp_limits),
		SCENARIO(qp_types),
		SCENARIO(cq_limits),
		SCENARIO(srq_limits),
		SCENARIO(most_reads_at_once),
		SCENARIO(read_sge_limit),
		SCENARIO(atomics),
		SCENARIO(windows_and_paging),
		SCENARIO(bad_registrations),
		SCENARIO(domain_in_use_stays),
		SCENARIO(memlock_limit),
	};

	return run_suite(argc, argv, cases, ARRAY_SIZE(cases));
}
