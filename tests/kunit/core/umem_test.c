// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Pinning and mapping user memory. */

#include <linux/cred.h>
#include <linux/mman.h>
#include <linux/sched/signal.h>
#include <rdma/ib_umem.h>

#include "fixture.h"

/* More than one batch of pinning, and several chunks. */
#define PAGES 600

/* DMA addresses are physical ones. Mapping fails once the budget of entries is spent. */
static int dma_budget, dma_mapped;

static int map_sg(struct ib_device *dev, struct scatterlist *sg, int nents,
		  enum dma_data_direction dir)
{
	int i;

	if (dma_mapped + nents > dma_budget)
		return 0;

	for (i = 0; i < nents; i++) {
		sg_dma_address(&sg[i]) = sg_phys(&sg[i]);
		sg_dma_len(&sg[i]) = sg[i].length;
	}
	dma_mapped += nents;
	return nents;
}

static void unmap_sg(struct ib_device *dev, struct scatterlist *sg, int nents,
		     enum dma_data_direction dir)
{
	dma_mapped -= nents;
}

static int make_context(struct kunit *test)
{
	static struct ib_dma_mapping_ops ops = { .map_sg = map_sg, .unmap_sg = unmap_sg };
	static struct ib_ucontext context;

	context.device = &fixture_alloc(test)->device;
	context.device->dma_ops = &ops;
	dma_budget = INT_MAX;
	test->priv = &context;
	return 0;
}

static unsigned long map_memory(struct kunit *test, unsigned long pages, unsigned long prot)
{
	unsigned long address = kunit_vm_mmap(test, NULL, 0, pages * PAGE_SIZE, prot,
					      MAP_ANONYMOUS | MAP_PRIVATE, 0);

	KUNIT_ASSERT_TRUE(test, address && !IS_ERR_VALUE(address));
	return address;
}

static s64 charged(void)
{
	return atomic64_read(&current->mm->pinned_vm);
}

static void chunks_cover_the_pages_in_order(struct kunit *test)
{
	unsigned long base = map_memory(test, PAGES, PROT_READ | PROT_WRITE);
	size_t size = (PAGES - 1) * PAGE_SIZE;
	struct ib_umem_chunk *chunk;
	struct ib_umem *umem;
	int i, page;

	for (page = 0; page < PAGES; page++)
		KUNIT_ASSERT_EQ(test, put_user(page, (int __user *)(base + page * PAGE_SIZE)), 0);
	umem = ib_umem_get(test->priv, base + 100, size, IB_ACCESS_LOCAL_WRITE, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, umem);
	KUNIT_EXPECT_TRUE(test, umem->offset == 100 && umem->length == size && umem->writable &&
			  !umem->hugetlb && umem->page_size == PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, ib_umem_page_count(umem), PAGES);
	KUNIT_EXPECT_EQ(test, charged(), PAGES);

	page = 0;
	list_for_each_entry(chunk, &umem->chunk_list, list)
		for (i = 0; i < chunk->nmap; i++, page++)
			KUNIT_EXPECT_EQ(test, *(int *)__va(sg_dma_address(&chunk->page_list[i])),
					page);
	KUNIT_EXPECT_EQ(test, page, PAGES);

	ib_umem_release(umem);
	KUNIT_EXPECT_EQ(test, dma_mapped, 0);
	KUNIT_EXPECT_EQ(test, charged(), 0);
}

static void a_failed_mapping_is_undone(struct kunit *test)
{
	unsigned long base = map_memory(test, PAGES, PROT_READ | PROT_WRITE);

	dma_budget = PAGES - 1;
	KUNIT_EXPECT_EQ(test, errno_of(ib_umem_get(test->priv, base, PAGES * PAGE_SIZE, 0, 0)),
			-ENOMEM);
	KUNIT_EXPECT_EQ(test, dma_mapped, 0);
	KUNIT_EXPECT_EQ(test, charged(), 0);
}

static int try_pin(struct kunit *test, unsigned long address, size_t size, int access)
{
	struct ib_umem *umem = ib_umem_pin(test->priv, address, size, access);

	if (IS_ERR(umem))
		return PTR_ERR(umem);
	ib_umem_release(umem);
	return 0;
}

static void bad_ranges_are_refused(struct kunit *test)
{
	unsigned long base = map_memory(test, 3, PROT_READ | PROT_WRITE);

	KUNIT_ASSERT_EQ(test, vm_munmap(base + PAGE_SIZE, PAGE_SIZE), 0);
	KUNIT_EXPECT_EQ(test, try_pin(test, base, 3 * PAGE_SIZE, 0), -EFAULT);
	KUNIT_EXPECT_EQ(test, try_pin(test, base, 0, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_pin(test, base, SIZE_MAX, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_pin(test, ULONG_MAX - 8, 4, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_pin(test, base, SIZE_MAX / 2, 0), -ENOMEM);
	KUNIT_EXPECT_EQ(test, try_pin(test, (unsigned long)test, 8, 0), -EFAULT);
	KUNIT_EXPECT_EQ(test, charged(), 0);
}

static void read_only_memory_is_only_for_reading(struct kunit *test)
{
	unsigned long base = map_memory(test, 2, PROT_READ);

	KUNIT_EXPECT_EQ(test, try_pin(test, base, 2 * PAGE_SIZE, IB_ACCESS_REMOTE_READ), 0);
	KUNIT_EXPECT_EQ(test, try_pin(test, base, 1, IB_ACCESS_LOCAL_WRITE), -EFAULT);
	KUNIT_EXPECT_EQ(test, try_pin(test, base, 1, IB_ACCESS_MW_BIND), -EFAULT);
}

static void a_reader_sees_later_stores(struct kunit *test)
{
	unsigned long untouched = map_memory(test, 1, PROT_READ | PROT_WRITE);
	struct ib_umem *umem = ib_umem_pin(test->priv, untouched, sizeof(int), 0);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, umem);
	KUNIT_EXPECT_EQ(test, put_user(42, (int __user *)untouched), 0);
	KUNIT_EXPECT_EQ(test, *(int *)page_address(umem->pages[0]), 42);
	ib_umem_release(umem);
}

static long release_elsewhere(void *umem)
{
	ib_umem_release(umem);
	return 0;
}

static void the_limit_covers_all_that_is_pinned(struct kunit *test)
{
	unsigned long base = map_memory(test, 4, PROT_READ | PROT_WRITE);
	struct rlimit *limit = &current->signal->rlim[RLIMIT_MEMLOCK];
	struct cred *cred = prepare_creds();
	struct ib_umem *umem;

	/* The test's thread ends with it, and these changes too. */
	KUNIT_ASSERT_NOT_NULL(test, cred);
	limit->rlim_cur = 3 * PAGE_SIZE;
	KUNIT_EXPECT_EQ(test, try_pin(test, base, 4 * PAGE_SIZE, 0), 0);
	cap_lower(cred->cap_effective, CAP_IPC_LOCK);
	commit_creds(cred);

	umem = ib_umem_pin(test->priv, base, 2 * PAGE_SIZE, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, umem);
	KUNIT_EXPECT_EQ(test, try_pin(test, base, PAGE_SIZE, 0), 0);
	KUNIT_EXPECT_EQ(test, try_pin(test, base + 1, PAGE_SIZE, 0), -ENOMEM);
	work_on_cpu(0, release_elsewhere, umem);
	KUNIT_EXPECT_EQ(test, try_pin(test, base, 3 * PAGE_SIZE, 0), 0);

	limit->rlim_cur = 0;
	KUNIT_EXPECT_EQ(test, try_pin(test, base, 1, 0), -EPERM);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(chunks_cover_the_pages_in_order),
	KUNIT_CASE(a_failed_mapping_is_undone),
	KUNIT_CASE(bad_ranges_are_refused),
	KUNIT_CASE(read_only_memory_is_only_for_reading),
	KUNIT_CASE(a_reader_sees_later_stores),
	KUNIT_CASE(the_limit_covers_all_that_is_pinned),
	{}
};

static struct kunit_suite suite = {
	.name = "keel-umem",
	.init = make_context,
	.test_cases = cases,
};

kunit_test_suite(suite);
