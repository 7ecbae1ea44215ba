// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Turning a scatterlist into a fast registration. */

#include <linux/sizes.h>

#include "fixture.h"

#define MAX_ENTRIES	3
#define MAX_PAGES	4

static const struct example {
	const char *name;
	unsigned int page_shift;
	struct ib_phys_buf entries[MAX_ENTRIES];
	int nents;
	int result;
	u32 length;
	u64 pages[MAX_PAGES];		/* up to the first zero */
} examples[] = {
	{ "offset at both ends", 12, { { 0x1100, 0x1f00 }, { 0x9000, 0x80 } }, 2,
	  2, 0x1f80, { 0x1000, 0x2000, 0x9000 } },
	{ "shared page", 12, { { 0x1000, 0x200 }, { 0x1200, 0x200 }, { 0x1400, 0xe00 } },
	  3, 3, 0x1200, { 0x1000, 0x2000 } },
	{ "entries that meet at a boundary", 12, { { 0x1000, 0x1000 }, { 0x2000, 1 } }, 2,
	  2, 0x1001, { 0x1000, 0x2000 } },
	{ "gap after an entry", 12, { { 0x1000, 0x800 }, { 0x5000, 0x1000 } }, 2,
	  1, 0x800, { 0x1000 } },
	{ "gap before an entry", 12, { { 0x1000, 0x1000 }, { 0x5010, 0x10 } }, 2,
	  1, 0x1000, { 0x1000 } },
	{ "empty entry", 12, { { 0x1000, 0x1000 }, { 0x7777, 0 }, { 0x4000, 8 } }, 3,
	  3, 0x1008, { 0x1000, 0x4000 } },
	{ "64 KiB pages", 16, { { 0x13000, 0xd000 }, { 0x50000, 0x1000 }, { 0x60000, 8 } }, 3,
	  2, 0xe000, { 0x10000, 0x50000 } },
	{ "list fills", 12, { { 0x1000, 0x3000 }, { 0x8000, 0x1000 }, { 0xa000, 1 } }, 3,
	  2, 0x4000, { 0x1000, 0x2000, 0x3000, 0x8000 } },
	{ "4 GiB", 31, { { SZ_2G, SZ_2G }, { SZ_8G, SZ_2G } }, 2, 1, SZ_2G, { SZ_2G } },
	{ "first entry too long", 12, { { 0x1001, 0x4000 } }, 1, -EINVAL },
	{ "no entries", 12, {}, 0, -EINVAL },
	{ "absurd page size", 64, { { 0x1000, 1 } }, 1, -EINVAL },
};

KUNIT_ARRAY_PARAM_DESC(examples, examples, name);

static void a_scatterlist_becomes_a_region(struct kunit *test)
{
	const struct example *example = test->param_value;
	struct scatterlist sg[MAX_ENTRIES];
	u64 pages[MAX_PAGES] = {};
	struct ib_fast_reg_page_list list = { &fixture_alloc(test)->device, pages, MAX_PAGES };
	struct ib_send_wr wr = {};
	int i, count = 0;

	sg_init_table(sg, MAX_ENTRIES);
	for (i = 0; i < MAX_ENTRIES; i++) {
		sg_dma_address(&sg[i]) = example->entries[i].addr;
		sg_dma_len(&sg[i]) = example->entries[i].size;
	}
	KUNIT_ASSERT_EQ(test, ib_sg_to_fast_reg(&wr, &list, sg, example->nents,
						example->page_shift),
			example->result);
	KUNIT_EXPECT_MEMEQ(test, pages, example->pages, sizeof(pages));
	if (example->result < 0)
		return;

	while (count < MAX_PAGES && example->pages[count])
		count++;
	KUNIT_EXPECT_EQ(test, wr.opcode, IB_WR_FAST_REG_MR);
	KUNIT_EXPECT_PTR_EQ(test, wr.wr.fast_reg.page_list, &list);
	KUNIT_EXPECT_EQ(test, wr.wr.fast_reg.page_list_len, count);
	KUNIT_EXPECT_EQ(test, wr.wr.fast_reg.page_shift, example->page_shift);
	KUNIT_EXPECT_EQ(test, wr.wr.fast_reg.iova_start, example->entries[0].addr);
	KUNIT_EXPECT_EQ(test, wr.wr.fast_reg.length, example->length);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(a_scatterlist_becomes_a_region, examples_gen_params),
	{}
};

static struct kunit_suite suite = { .name = "keel-fast-reg", .test_cases = cases };

kunit_test_suite(suite);
