/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Memory regions and their keys. A key is a 24-bit index above an 8-bit tag,
 * and serves as both lkey and rkey.
 */
#ifndef SOFT_REGION_H
#define SOFT_REGION_H

#include <rdma/ib_umem.h>

#include "device.h"

#define SOFT_MAX_REGIONS	1048576
#define SOFT_MAX_BLOCKS		8192	/* in one fast registration */
#define SOFT_MIN_BLOCK_SHIFT	9
#define SOFT_MAX_BLOCK_SHIFT	31

/* Index 0 is left out so that a key which was never set matches nothing. */
#define SOFT_LOCAL_DMA_KEY	0x100

/* Why a key does not give the access that was asked for. */
enum soft_fault {
	SOFT_OK,
	SOFT_BAD_KEY,
	SOFT_BAD_DOMAIN,
	SOFT_BAD_RIGHTS,
	SOFT_BAD_RANGE,
	SOFT_RANGE_WRAPS,
	SOFT_NR_FAULTS
};

enum soft_region_kind {
	SOFT_REGION_USER,		/* pinned pages of a process */
	SOFT_REGION_DMA,		/* all RAM, by DMA address */
	SOFT_REGION_FAST,		/* blocks that a work request supplies */
};

/*
 * A copy holds @lock for reading, with softirqs off and for a bounded length.
 * Whoever takes it for writing has therefore waited out the copies in flight.
 * Such readers overtake a waiting writer, so it clears @valid first, and they
 * look at that before they take the lock as well as after.
 */
struct soft_region {
	struct ib_mr ib;
	rwlock_t lock;			/* the fields from @key to @length, and @blocks */
	enum soft_region_kind kind;
	u32 index;
	u32 key;
	bool valid;
	u8 block_shift;
	int access;
	u32 lead;			/* bytes of the first block ahead of @iova */
	u64 iova;
	u64 length;
	struct ib_pd *pd;
	struct ib_umem *umem;
	struct page **pages;		/* the umem's */
	void **blocks;
	u32 max_blocks;
	struct rcu_head rcu;
};

/* Softirqs must be off: they stand for the RCU read lock. */
static inline struct soft_region *soft_region_find(const struct ib_pd *pd, u32 key)
{
	struct soft_device *dev = to_soft_device(pd->device);
	u32 index = key >> 8;
	struct soft_region *region = READ_ONCE(dev->region_cache[index % SOFT_REGION_CACHE]);

	if (likely(region && region->index == index))
		return region;
	return xa_load(&dev->regions, index);
}

/* The arguments of IB_WR_FAST_REG_MR, as a send queue keeps them. */
struct soft_fast_reg {
	const u64 *addresses;
	u64 iova;
	u32 length;
	u32 count;
	u32 key;
	u32 block_shift;
	int access;
};

void soft_provide_regions(struct soft_device *dev);
bool soft_dma_is_ram(u64 address, u64 length);
enum soft_fault soft_fast_register(struct ib_pd *pd, const struct soft_fast_reg *reg);
enum soft_fault soft_may_invalidate_remotely(struct ib_pd *pd, u32 key);
enum soft_fault soft_invalidate(struct ib_pd *pd, u32 key);

#endif /* SOFT_REGION_H */
