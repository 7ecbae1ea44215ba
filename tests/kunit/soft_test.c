// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The software devices' regions, and the cursor that enforces their keys. */
#include <hw/soft/cursor.h>
#include <kunit/test.h>
#include <linux/io.h>
#include <net/net_namespace.h>

#define BLOCK_SHIFT	9
#define BLOCK		BIT(BLOCK_SHIFT)
#define BLOCKS		8
#define LEAD		100
#define IOVA		(0x7000000000ULL + LEAD)
#define LENGTH		(BLOCKS * BLOCK - LEAD - 7)
#define RIGHTS		(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE)

/* One fast-registered region, whose blocks lie in @memory in reverse. */
struct rig {
	struct soft_device *dev;
	struct ib_pd pd, other_pd;
	struct ib_mr *mr;
	struct soft_fast_reg reg;
	u64 addresses[BLOCKS];
	u8 *memory;
	u8 data[LENGTH], back[LENGTH];
};

#define atomically(call) ({		\
	enum soft_fault fault;		\
					\
	local_bh_disable();		\
	fault = (call);			\
	local_bh_enable();		\
	fault;				\
})

static enum soft_fault write_list(struct rig *rig, struct ib_pd *pd, const struct ib_sge *list,
				  u32 offset, u32 length, int access)
{
	struct soft_cursor cursor;
	enum soft_fault fault;

	local_bh_disable();
	soft_cursor_init(&cursor, pd, list, offset, access);
	fault = soft_cursor_write(&cursor, rig->data + offset, length);
	soft_cursor_end(&cursor);
	local_bh_enable();
	return fault;
}

static enum soft_fault write_byte(struct rig *rig, u32 key)
{
	struct ib_sge sge = { IOVA, 1, key };

	return write_list(rig, &rig->pd, &sge, 0, 1, RIGHTS);
}

static u8 region_byte(const struct rig *rig, u32 offset)
{
	offset += LEAD;
	return rig->memory[(BLOCKS - 1 - offset / BLOCK) * BLOCK + offset % BLOCK];
}

static void lists_are_resumed_across_entries_and_blocks(struct kunit *test)
{
	struct rig *rig = test->priv;
	const struct ib_sge list[] = {
		{ IOVA, 413, rig->reg.key },
		{ 0, 0, 0 },
		{ IOVA + 413, LENGTH - 413, rig->reg.key },
	};
	u32 at, step;

	for (at = 0; at < LENGTH; at += step) {
		step = min_t(u32, at + 59, LENGTH - at);
		KUNIT_ASSERT_EQ(test, write_list(rig, &rig->pd, list, at, step, RIGHTS), SOFT_OK);
	}
	for (at = 0; at < LENGTH; at++)
		rig->back[at] = region_byte(rig, at);
	KUNIT_EXPECT_EQ(test, memcmp(rig->back, rig->data, LENGTH), 0);
	KUNIT_EXPECT_EQ(test, region_byte(rig, -1), 0);
	KUNIT_EXPECT_EQ(test, region_byte(rig, LENGTH), 0);
}

static void refusals_change_no_byte(struct kunit *test)
{
	struct rig *rig = test->priv;
	u32 key = rig->reg.key;
	const struct {
		struct ib_sge sge;
		struct ib_pd *pd;
		int access;
		enum soft_fault fault;
	} rows[] = {
		{ { IOVA, 8, key ^ 1 }, &rig->pd, RIGHTS, SOFT_BAD_KEY },
		{ { IOVA, 8, key + (SOFT_REGION_CACHE << 8) }, &rig->pd, RIGHTS, SOFT_BAD_KEY },
		{ { IOVA, 8, 0 }, &rig->pd, RIGHTS, SOFT_BAD_KEY },
		{ { IOVA, 8, key }, &rig->other_pd, RIGHTS, SOFT_BAD_DOMAIN },
		{ { IOVA, 8, key }, &rig->pd, IB_ACCESS_REMOTE_READ, SOFT_BAD_RIGHTS },
		{ { IOVA - 1, 8, key }, &rig->pd, RIGHTS, SOFT_BAD_RANGE },
		{ { IOVA + LENGTH - 7, 8, key }, &rig->pd, RIGHTS, SOFT_BAD_RANGE },
		{ { IOVA, U32_MAX, key }, &rig->pd, RIGHTS, SOFT_BAD_RANGE },
		{ { U64_MAX - 3, 8, key }, &rig->pd, RIGHTS, SOFT_RANGE_WRAPS },
		{ { rig->addresses[0], 8, SOFT_LOCAL_DMA_KEY }, &rig->pd, RIGHTS, SOFT_BAD_KEY },
		{ { BIT_ULL(50), 8, SOFT_LOCAL_DMA_KEY }, &rig->pd, 0, SOFT_BAD_RANGE },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(rows); i++)
		KUNIT_EXPECT_EQ_MSG(test,
				    write_list(rig, rows[i].pd, &rows[i].sge, 0, 8, rows[i].access),
				    rows[i].fault, "row %d", i);
	KUNIT_EXPECT_NULL(test, memchr_inv(rig->memory, 0, BLOCKS * BLOCK));
}

static void the_dma_key_is_for_the_kernel_only(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_sge sge = { virt_to_phys(rig->memory), 8, SOFT_LOCAL_DMA_KEY };
	struct ib_uobject owner = {};

	rig->other_pd.uobject = &owner;
	KUNIT_EXPECT_EQ(test, write_list(rig, &rig->other_pd, &sge, 0, 8, 0), SOFT_BAD_KEY);
	KUNIT_EXPECT_EQ(test, write_list(rig, &rig->pd, &sge, 0, 8, 0), SOFT_OK);
	KUNIT_EXPECT_EQ(test, memcmp(rig->memory, rig->data, 8), 0);
}

static void a_region_is_registered_only_while_free(struct kunit *test)
{
	struct rig *rig = test->priv;
	u32 old_key = rig->reg.key;

	rig->reg.key ^= 0x55;
	KUNIT_EXPECT_EQ(test, atomically(soft_fast_register(&rig->pd, &rig->reg)), SOFT_BAD_KEY);
	KUNIT_EXPECT_EQ(test, atomically(soft_invalidate(&rig->pd, rig->reg.key)), SOFT_BAD_KEY);
	KUNIT_EXPECT_EQ(test, atomically(soft_invalidate(&rig->other_pd, old_key)),
			SOFT_BAD_DOMAIN);
	KUNIT_EXPECT_EQ(test, write_byte(rig, old_key), SOFT_OK);

	KUNIT_EXPECT_EQ(test, atomically(soft_invalidate(&rig->pd, old_key)), SOFT_OK);
	KUNIT_EXPECT_EQ(test, write_byte(rig, old_key), SOFT_BAD_KEY);
	rig->reg.length += 8;
	KUNIT_EXPECT_EQ(test, atomically(soft_fast_register(&rig->pd, &rig->reg)), SOFT_BAD_RANGE);
	rig->reg.length--;
	KUNIT_EXPECT_EQ(test, atomically(soft_fast_register(&rig->pd, &rig->reg)), SOFT_OK);
	KUNIT_EXPECT_EQ(test, write_byte(rig, old_key), SOFT_BAD_KEY);
	KUNIT_EXPECT_EQ(test, write_byte(rig, rig->reg.key), SOFT_OK);
}

static int rig_init(struct kunit *test)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct ib_device *ibdev = ib_alloc_device(sizeof(struct soft_device));
	int i;

	KUNIT_ASSERT_TRUE(test, rig && ibdev);
	rig->dev = to_soft_device(ibdev);
	rig->memory = kunit_kzalloc(test, BLOCKS * BLOCK, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, rig->memory);
	KUNIT_ASSERT_EQ(test, soft_device_init(rig->dev, "soft", init_net.loopback_dev), 0);
	rig->pd.device = ibdev;
	rig->other_pd.device = ibdev;
	rig->mr = ibdev->alloc_fast_reg_mr(&rig->pd, BLOCKS);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, rig->mr);
	rig->mr->device = ibdev;
	test->priv = rig;

	for (i = 0; i < BLOCKS; i++)
		rig->addresses[i] = virt_to_phys(rig->memory + (BLOCKS - 1 - i) * BLOCK);
	for (i = 0; i < LENGTH; i++)
		rig->data[i] = 1 + i % 251;
	rig->reg = (struct soft_fast_reg) {
		.addresses = rig->addresses, .count = BLOCKS, .block_shift = BLOCK_SHIFT,
		.iova = IOVA, .length = LENGTH, .key = rig->mr->rkey, .access = RIGHTS,
	};
	KUNIT_ASSERT_EQ(test, atomically(soft_fast_register(&rig->pd, &rig->reg)), SOFT_OK);
	return 0;
}

static void rig_exit(struct kunit *test)
{
	struct rig *rig = test->priv;

	if (!rig)
		return;
	rig->dev->ib.dereg_mr(rig->mr);
	ib_dealloc_device(&rig->dev->ib);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(lists_are_resumed_across_entries_and_blocks),
	KUNIT_CASE(refusals_change_no_byte),
	KUNIT_CASE(the_dma_key_is_for_the_kernel_only),
	KUNIT_CASE(a_region_is_registered_only_while_free),
	{}
};

static struct kunit_suite suite = {
	.name = "soft_regions",
	.init = rig_init,
	.exit = rig_exit,
	.test_cases = cases,
};

kunit_test_suite(suite);

MODULE_DESCRIPTION("Keel: KUnit tests of the software devices' regions");
MODULE_LICENSE("Dual BSD/GPL");
IB_IMPORT_INTERNAL();
