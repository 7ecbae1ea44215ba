// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Cases about fast regions: RDMA Write and Read, fences and invalidation. */

#include "consumer.h"

#define REGION_ACCESS (IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_READ)
#define REGION_BASE 0x7000000000ULL

/* Gives the region a fresh key and registers what @wr describes. */
static int post_registration(struct end *end, struct ib_send_wr *wr)
{
	struct region *region = &end->region;

	ib_update_fast_reg_key(region->mr, ib_inc_rkey(region->mr->rkey));
	wr->wr.fast_reg.access_flags = REGION_ACCESS;
	wr->wr.fast_reg.rkey = region->mr->rkey;
	region->page_shift = wr->wr.fast_reg.page_shift;
	region->iova = wr->wr.fast_reg.iova_start;
	region->length = wr->wr.fast_reg.length;
	return post(end, wr);
}

/* Fills the page list from the buffer's end backwards, so no two pages adjoin. */
static struct ib_send_wr describe_pages(struct end *end, unsigned int page_shift, u32 offset,
					u32 length)
{
	unsigned int i, count = DIV_ROUND_UP(offset + length, 1U << page_shift);

	for (i = 0; i < count; i++)
		end->region.list->page_list[i] = end->dma + BUFFER_SIZE - ((i + 1) << page_shift);
	return (struct ib_send_wr){
		.opcode = IB_WR_FAST_REG_MR,
		.wr.fast_reg = {
			.iova_start = REGION_BASE + offset,
			.page_list = end->region.list,
			.page_list_len = count,
			.page_shift = page_shift,
			.length = length,
		},
	};
}

int register_pages(struct end *end, unsigned int page_shift, u32 offset, u32 length)
{
	struct ib_send_wr wr = describe_pages(end, page_shift, offset, length);

	return step(post_registration(end, &wr)) ?: step(await_success(end, IB_WC_FAST_REG_MR));
}

/* Where the region's byte number @index is expected. */
static u8 *expected_byte(struct end *end, u32 index)
{
	const struct region *region = &end->region;
	u32 mask = (1U << region->page_shift) - 1;
	u32 position = (region->iova & mask) + index;
	u64 page = region->list->page_list[position >> region->page_shift];

	return end->expected + (page - end->dma) + (position & mask);
}

static struct ib_sge region_sge(struct end *end, u32 index, u32 length)
{
	return (struct ib_sge){
		.addr = end->region.iova + index,
		.length = length,
		.lkey = end->region.mr->lkey,
	};
}

/* The client writes the start of its buffer to the server's region. */
static int write_region(struct pair *pair, u32 index, u32 length)
{
	struct end *client = &pair->client, *server = &pair->server;
	u32 i;

	for (i = 0; i < length; i++)
		*expected_byte(server, index + i) = client->expected[i];
	return step(post_rdma(client, IB_WR_RDMA_WRITE, buffer_sge(client, 0, length),
			      server->region.iova + index, server->region.mr->rkey)) ?:
	       step(await_success(client, IB_WC_RDMA_WRITE)) ?: synchronise(pair) ?:
	       step(check_buffers(pair));
}

static void expect_read(struct pair *pair, u32 index, u32 length)
{
	u32 i;

	for (i = 0; i < length; i++)
		*expected_byte(&pair->client, i) = *expected_byte(&pair->server, index + i);
}

/* Into the start of the client's region: an iWARP sink must be remotely writable. */
static int post_read(struct pair *pair, enum ib_wr_opcode opcode, u32 index, u32 length)
{
	struct region *remote = &pair->server.region;

	return post_rdma(&pair->client, opcode, region_sge(&pair->client, 0, length),
			 remote->iova + index, remote->mr->rkey);
}

static int read_region(struct pair *pair, enum ib_wr_opcode opcode, u32 index, u32 length)
{
	expect_read(pair, index, length);
	return step(post_read(pair, opcode, index, length)) ?:
	       step(await_success(&pair->client, IB_WC_RDMA_READ)) ?: step(check_buffers(pair));
}

static int read_must_fail(struct pair *pair, u32 index, u32 length)
{
	return step(post_read(pair, IB_WR_RDMA_READ, index, length)) ?:
	       step(await_error(&pair->client));
}

/* Ends with the connection broken by a read of one byte too many. */
static int exercise_region(struct pair *pair)
{
	u32 length = pair->server.region.length;

	return read_region(pair, IB_WR_RDMA_READ, 0, length) ?:
	       write_region(pair, 0, length) ?:
	       write_region(pair, length / 3, length / 2) ?:
	       write_region(pair, length - 1, 1) ?:
	       read_region(pair, IB_WR_RDMA_READ, length / 5, length / 2) ?:
	       read_must_fail(pair, length - 1, 2);
}

static int register_both(struct pair *pair, unsigned int page_shift, u32 offset, u32 length)
{
	return register_pages(&pair->server, page_shift, offset, length) ?:
	       register_pages(&pair->client, page_shift, offset / 2, length);
}

int test_small_pages(struct pair *pair)
{
	return register_both(pair, 12, 1234, 100000) ?: exercise_region(pair);
}

int test_large_pages(struct pair *pair)
{
	return register_both(pair, 16, 41234, 200000) ?: exercise_region(pair);
}

static int register_mapped(struct end *end, struct scatterlist *sg, int mapped, u32 length)
{
	struct ib_send_wr wr = {};
	int taken = ib_sg_to_fast_reg(&wr, end->region.list, sg, mapped, 12);

	if (taken != 3 || wr.wr.fast_reg.length != length)
		return fail("took %d entries, %u bytes", taken, wr.wr.fast_reg.length);
	if (wr.wr.fast_reg.iova_start != ib_sg_dma_address(end->id->device, sg))
		return fail("the region starts at %#llx", wr.wr.fast_reg.iova_start);
	return step(post_registration(end, &wr)) ?: step(await_success(end, IB_WC_FAST_REG_MR));
}

int test_scatterlist(struct pair *pair)
{
	/* The third entry ends within a page, so the fourth cannot join. */
	static const struct {
		u32 offset, length;
	} pieces[] = {
		{ 0x20100, 0x1f00 }, { 0x8000, 0x3000 }, { 0x40000, 0x0123 }, { 0x50000, 0x1000 },
	};
	struct end *server = &pair->server;
	struct scatterlist sg[ARRAY_SIZE(pieces)];
	u32 length = pieces[0].length + pieces[1].length + pieces[2].length;
	int i, mapped, err;

	sg_init_table(sg, ARRAY_SIZE(sg));
	for (i = 0; i < ARRAY_SIZE(sg); i++)
		sg_set_buf(&sg[i], server->buffer + pieces[i].offset, pieces[i].length);
	mapped = ib_dma_map_sg(server->id->device, sg, ARRAY_SIZE(sg), DMA_BIDIRECTIONAL);
	if (!mapped)
		return fail("cannot map the list");

	err = register_mapped(server, sg, mapped, length);
	if (!err && expected_byte(server, length - 0x123) != server->expected + pieces[2].offset)
		err = fail("the page list does not follow the scatterlist");
	err = err ?: register_pages(&pair->client, 12, 0, length) ?: exercise_region(pair);
	ib_dma_unmap_sg(server->id->device, sg, ARRAY_SIZE(sg), DMA_BIDIRECTIONAL);
	return err;
}

/* A fenced send returns what the read posted with it has yet to bring. */
int test_fence(struct pair *pair)
{
	struct end *client = &pair->client, *server = &pair->server;
	const u32 length = 120000;
	struct ib_sge sge;
	struct ib_send_wr send = {
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_FENCE | IB_SEND_SIGNALED,
		.sg_list = &sge,
		.num_sge = 1,
	};
	struct ib_send_wr read = {
		.next = &send,
		.opcode = IB_WR_RDMA_READ,
		.sg_list = &sge,
		.num_sge = 1,
	};
	struct ib_wc wc;
	int i, err;

	err = register_both(pair, 12, 0, length);
	if (err)
		return err;

	sge = region_sge(client, 0, length);
	read.wr.rdma.remote_addr = server->region.iova;
	read.wr.rdma.rkey = server->region.mr->rkey;
	expect_read(pair, 0, length);
	for (i = 0; i < length; i++)
		server->expected[i] = *expected_byte(client, i);

	return step(post_receive_one(server, buffer_sge(server, 0, length))) ?:
	       step(post(client, &read)) ?: step(await_success(client, IB_WC_RDMA_READ)) ?:
	       step(await_success(client, IB_WC_SEND)) ?: step(await_receive(server, length, &wc));
}

static int invalidate_locally(struct pair *pair)
{
	struct end *end = &pair->server;
	struct ib_send_wr wr = {
		.opcode = IB_WR_LOCAL_INV,
		.ex.invalidate_rkey = end->region.mr->rkey,
	};

	return step(post(end, &wr)) ?: step(await_success(end, IB_WC_LOCAL_INV));
}

static int invalidate_by_send(struct pair *pair)
{
	struct end *client = &pair->client, *server = &pair->server;
	struct ib_sge sge = buffer_sge(client, 0, 10);
	u32 key = server->region.mr->rkey;
	struct ib_send_wr wr = {
		.opcode = IB_WR_SEND_WITH_INV,
		.sg_list = &sge,
		.num_sge = 1,
		.ex.invalidate_rkey = key,
	};
	struct ib_wc wc;
	int err;

	memcpy(server->expected, client->expected, 10);
	err = step(post_receive_one(server, buffer_sge(server, 0, 10))) ?:
	      step(post(client, &wr)) ?: step(await_success(client, IB_WC_SEND)) ?:
	      step(await_receive(server, 10, &wc));
	if (err || (wc.wc_flags & IB_WC_WITH_INVALIDATE && wc.ex.invalidate_rkey == key))
		return err;
	return fail("flags %#x and key %#x, for %#x", wc.wc_flags, wc.ex.invalidate_rkey, key);
}

/* An invalid region can be registered again; its key is useless until then. */
static int check_invalidation(struct pair *pair, int (*invalidate)(struct pair *))
{
	return register_both(pair, 12, 0, 9000) ?: write_region(pair, 0, 9000) ?:
	       invalidate(pair) ?: register_pages(&pair->server, 12, 500, 9000) ?:
	       write_region(pair, 0, 9000) ?: invalidate(pair) ?: read_must_fail(pair, 0, 100);
}

int test_local_invalidate(struct pair *pair)
{
	return check_invalidation(pair, invalidate_locally);
}

int test_send_invalidate(struct pair *pair)
{
	return check_invalidation(pair, invalidate_by_send);
}

/* This one invalidates the reader's own sink. */
int test_read_invalidate(struct pair *pair)
{
	struct end *client = &pair->client, *server = &pair->server;

	return register_both(pair, 12, 100, 9000) ?:
	       read_region(pair, IB_WR_RDMA_READ_WITH_INV, 0, 9000) ?:
	       register_pages(client, 12, 700, 9000) ?:
	       read_region(pair, IB_WR_RDMA_READ_WITH_INV, 10, 8000) ?:
	       step(post_receive_one(server, buffer_sge(server, 0, 100))) ?:
	       step(post_send(client, region_sge(client, 0, 100))) ?:
	       step(await_status(client, IB_WC_LOC_PROT_ERR));
}

/* A device may notice when the page is registered, or when it is used. */
int test_region_not_ram(struct pair *pair)
{
	struct end *server = &pair->server;
	struct ib_send_wr wr = describe_pages(server, 12, 0, SZ_8K);
	struct ib_wc wc;
	int err;

	server->region.list->page_list[1] = NOT_RAM;
	err = register_pages(&pair->client, 12, 0, SZ_8K) ?:
	      step(post_registration(server, &wr)) ?: step(next_completion(server, &wc));
	if (err || wc.status != IB_WC_SUCCESS)
		return err;
	return read_must_fail(pair, SZ_4K, 100);
}
