// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "region.h"
#include "ring.h"

#define FIRST_INDEX	((SOFT_LOCAL_DMA_KEY >> 8) + 1)
#define INDEXES		XA_LIMIT(FIRST_INDEX, FIRST_INDEX + SOFT_MAX_REGIONS - 1)

#define REMOTE_ACCESS	(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)

static bool pfn_is_ram(unsigned long pfn)
{
	/* Holes have struct pages too. They are reserved, as is a little RAM. */
	return pfn_valid(pfn) && (!PageReserved(pfn_to_page(pfn)) || page_is_ram(pfn));
}

/* @length is not zero. */
bool soft_dma_is_ram(u64 address, u64 length)
{
	u64 last, pfn;

	if (check_add_overflow(address, length - 1, &last) || last > PHYS_ADDR_MAX)
		return false;
	for (pfn = address >> PAGE_SHIFT; pfn <= last >> PAGE_SHIFT; pfn++)
		if (!pfn_is_ram(pfn))
			return false;
	return true;
}

static struct soft_region *region_new(struct ib_pd *pd, enum soft_region_kind kind, int access)
{
	struct soft_region *region = kzalloc(sizeof(*region), GFP_KERNEL_ACCOUNT);

	if (!region)
		return NULL;
	rwlock_init(&region->lock);
	region->pd = pd;
	region->kind = kind;
	region->access = access;
	return region;
}

static void region_free(struct soft_region *region)
{
	if (region->umem)
		ib_umem_release(region->umem);
	kvfree(region->blocks);
	kfree_rcu(region, rcu);
}

/* Gives the region a key, or frees it. Indexes rotate, so stale keys stay dead. */
static struct ib_mr *region_publish(struct soft_region *region)
{
	struct soft_device *dev = to_soft_device(region->pd->device);

	if (xa_alloc_cyclic(&dev->regions, &region->index, region, INDEXES, &dev->next_region,
			    GFP_KERNEL) < 0) {
		region_free(region);
		return ERR_PTR(-ENOMEM);
	}
	write_lock_bh(&region->lock);
	region->key = region->index << 8 | (u8)get_random_u32();
	region->valid = region->kind != SOFT_REGION_FAST;
	write_unlock_bh(&region->lock);
	cmpxchg(&dev->region_cache[region->index % SOFT_REGION_CACHE], NULL, region);
	region->ib.lkey = region->key;
	region->ib.rkey = region->key;
	return &region->ib;
}

static struct ib_mr *soft_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova,
				      int access, struct ib_udata *udata)
{
	struct soft_region *region;
	struct ib_umem *umem;

	if (!length || length - 1 > U64_MAX - iova || start > ULONG_MAX || length > SIZE_MAX)
		return ERR_PTR(-EINVAL);
	umem = ib_umem_pin(soft_pd_context(pd), start, length, access);
	if (IS_ERR(umem))
		return ERR_CAST(umem);

	region = region_new(pd, SOFT_REGION_USER, access);
	if (!region) {
		ib_umem_release(umem);
		return ERR_PTR(-ENOMEM);
	}
	region->umem = umem;
	region->pages = umem->pages;
	region->lead = offset_in_page(start);
	region->iova = iova;
	region->length = length;
	return region_publish(region);
}

static struct ib_mr *soft_get_dma_mr(struct ib_pd *pd, int access)
{
	struct soft_region *region = region_new(pd, SOFT_REGION_DMA, access);

	if (!region)
		return ERR_PTR(-ENOMEM);
	region->length = U64_MAX;
	return region_publish(region);
}

static struct ib_mr *soft_alloc_fast_reg_mr(struct ib_pd *pd, int max_blocks)
{
	struct soft_region *region;

	if (max_blocks < 1 || max_blocks > SOFT_MAX_BLOCKS)
		return ERR_PTR(-EINVAL);
	region = region_new(pd, SOFT_REGION_FAST, 0);
	if (!region)
		return ERR_PTR(-ENOMEM);
	region->max_blocks = max_blocks;
	region->blocks = kvmalloc_array(max_blocks, sizeof(*region->blocks), GFP_KERNEL);
	if (!region->blocks) {
		region_free(region);
		return ERR_PTR(-ENOMEM);
	}
	return region_publish(region);
}

static int soft_dereg_mr(struct ib_mr *mr)
{
	struct soft_region *region = container_of(mr, struct soft_region, ib);
	struct soft_device *dev = to_soft_device(mr->device);

	WRITE_ONCE(region->valid, false);
	write_lock_bh(&region->lock);
	/* Whoever has already found the region sees that it belongs to nobody. */
	region->valid = false;
	region->pd = NULL;
	write_unlock_bh(&region->lock);
	cmpxchg(&dev->region_cache[region->index % SOFT_REGION_CACHE], region, NULL);
	xa_erase(&dev->regions, region->index);
	region_free(region);
	return 0;
}

static struct ib_fast_reg_page_list *soft_alloc_page_list(struct ib_device *ibdev, int length)
{
	struct {
		struct ib_fast_reg_page_list ib;
		u64 addresses[];
	} *list;

	if (length < 1 || length > SOFT_MAX_BLOCKS)
		return ERR_PTR(-EINVAL);
	list = kvzalloc(struct_size(list, addresses, length), GFP_KERNEL);
	if (!list)
		return ERR_PTR(-ENOMEM);
	list->ib.page_list = list->addresses;
	return &list->ib;
}

static void soft_free_page_list(struct ib_fast_reg_page_list *list)
{
	kvfree(list);
}

void soft_provide_regions(struct soft_device *dev)
{
	struct ib_device *ibdev = &dev->ib;

	xa_init_flags(&dev->regions, XA_FLAGS_ALLOC);
	ibdev->local_dma_lkey = SOFT_LOCAL_DMA_KEY;
	ibdev->reg_user_mr = soft_reg_user_mr;
	ibdev->get_dma_mr = soft_get_dma_mr;
	ibdev->alloc_fast_reg_mr = soft_alloc_fast_reg_mr;
	ibdev->dereg_mr = soft_dereg_mr;
	ibdev->alloc_fast_reg_page_list = soft_alloc_page_list;
	ibdev->free_fast_reg_page_list = soft_free_page_list;
}

/* Only the bytes inside the region must be RAM, not the ends of its blocks. */
static enum soft_fault fill_blocks(struct soft_region *region, const struct soft_fast_reg *reg)
{
	u64 block_size = BIT_ULL(reg->block_shift);
	u64 lead = reg->iova & (block_size - 1);
	u64 left = reg->length;
	u32 i;

	lockdep_assert_held_write(&region->lock);
	region->lead = lead;
	for (i = 0; left; i++, lead = 0) {
		u64 used = min(left, block_size - lead);
		u64 address;

		if (i >= min(reg->count, region->max_blocks))
			return SOFT_BAD_RANGE;
		address = READ_ONCE(reg->addresses[i]) & ~(block_size - 1);
		if (!soft_dma_is_ram(address + lead, used))
			return SOFT_BAD_RANGE;
		region->blocks[i] = phys_to_virt(address + lead) - lead;
		left -= used;
	}
	return SOFT_OK;
}

static enum soft_fault check_fast_region(const struct soft_region *region, struct ib_pd *pd)
{
	lockdep_assert_held(&region->lock);
	if (region->pd != pd)
		return SOFT_BAD_DOMAIN;
	return region->kind == SOFT_REGION_FAST ? SOFT_OK : SOFT_BAD_RIGHTS;
}

static enum soft_fault fast_register(struct soft_region *region, const struct soft_fast_reg *reg)
{
	enum soft_fault fault;

	if (region->valid)
		return SOFT_BAD_KEY;
	if (reg->block_shift < SOFT_MIN_BLOCK_SHIFT || reg->block_shift > SOFT_MAX_BLOCK_SHIFT)
		return SOFT_BAD_RANGE;
	if (reg->length && reg->length - 1 > U64_MAX - reg->iova)
		return SOFT_RANGE_WRAPS;
	fault = fill_blocks(region, reg);
	if (fault)
		return fault;

	region->key = reg->key;
	region->access = reg->access;
	region->block_shift = reg->block_shift;
	region->iova = reg->iova;
	region->length = reg->length;
	region->valid = true;
	return SOFT_OK;
}

/*
 * This and the invalidations below need softirqs off, and no cursor open on
 * this CPU.
 */
enum soft_fault soft_fast_register(struct ib_pd *pd, const struct soft_fast_reg *reg)
{
	struct soft_region *region = soft_region_find(pd, reg->key);
	enum soft_fault fault;

	if (!region || READ_ONCE(region->valid))
		return SOFT_BAD_KEY;
	write_lock(&region->lock);
	fault = check_fast_region(region, pd) ?: fast_register(region, reg);
	write_unlock(&region->lock);
	return fault;
}
IB_EXPORT_INTERNAL(soft_fast_register);

/* A peer may invalidate only a key that it could have used. */
enum soft_fault soft_may_invalidate_remotely(struct ib_pd *pd, u32 key)
{
	struct soft_region *region = soft_region_find(pd, key);
	enum soft_fault fault;

	if (!region)
		return SOFT_BAD_KEY;
	read_lock(&region->lock);
	fault = region->key == key ? check_fast_region(region, pd) : SOFT_BAD_KEY;
	if (!fault && !(region->access & REMOTE_ACCESS))
		fault = SOFT_BAD_RIGHTS;
	read_unlock(&region->lock);
	return fault;
}
IB_EXPORT_INTERNAL(soft_may_invalidate_remotely);

/* Invalidating a region that is already free succeeds, whatever the key's tag. */
enum soft_fault soft_invalidate(struct ib_pd *pd, u32 key)
{
	struct soft_region *region = soft_region_find(pd, key);
	enum soft_fault fault;

	if (!region)
		return SOFT_BAD_KEY;
	read_lock(&region->lock);
	fault = check_fast_region(region, pd);
	if (!fault && READ_ONCE(region->valid) && region->key != key)
		fault = SOFT_BAD_KEY;
	if (!fault)
		WRITE_ONCE(region->valid, false);
	read_unlock(&region->lock);
	if (fault)
		return fault;

	/* Wait for the copies in flight. */
	write_lock(&region->lock);
	write_unlock(&region->lock);
	return SOFT_OK;
}
IB_EXPORT_INTERNAL(soft_invalidate);
