// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <compat/copy.h>
#include <linux/io.h>
#include <linux/mm.h>

#include "cursor.h"

static __always_inline enum soft_fault
check_access(const struct soft_region *region, const struct ib_pd *pd, const struct ib_sge *sge,
	     int access)
{
	u64 offset = sge->addr - region->iova;

	lockdep_assert_held(&region->lock);
	if (!READ_ONCE(region->valid) || region->key != sge->lkey)
		return SOFT_BAD_KEY;
	if (region->pd != pd)
		return SOFT_BAD_DOMAIN;
	if (access & ~region->access)
		return SOFT_BAD_RIGHTS;
	if (sge->length - 1 > U64_MAX - sge->addr)
		return SOFT_RANGE_WRAPS;
	if (sge->addr < region->iova || offset >= region->length ||
	    sge->length > region->length - offset)
		return SOFT_BAD_RANGE;
	return SOFT_OK;
}

/* Notes in @cursor the region that it locks, even if that refuses the access. */
static __always_inline enum soft_fault lock_region(struct soft_cursor *cursor,
						   const struct ib_sge *sge)
{
	struct soft_region *region = soft_region_find(cursor->pd, sge->lkey);

	if (likely(region && READ_ONCE(region->valid))) {
		cursor->region = region;
		read_lock(&region->lock);
		__release(&region->lock);	/* to the cursor */
		return check_access(region, cursor->pd, sge, cursor->access);
	}
	/* The device's own key has no region: kernel QPs would all write its lock. */
	if (sge->lkey == SOFT_LOCAL_DMA_KEY && !cursor->pd->uobject &&
	    !(cursor->access & ~IB_ACCESS_LOCAL_WRITE))
		return SOFT_OK;
	return SOFT_BAD_KEY;
}

static bool by_dma_address(const struct soft_region *region)
{
	return !region || region->kind == SOFT_REGION_DMA;
}

/* Moves on to the next entry that has bytes to give. */
static __always_inline enum soft_fault open_entry(struct soft_cursor *cursor)
{
	const struct ib_sge *sge = cursor->sge;
	const struct soft_region *region;
	u32 skip = cursor->skip;
	enum soft_fault fault;

	soft_cursor_end(cursor);
	for (; unlikely(skip >= sge->length); sge++)
		skip -= sge->length;
	cursor->sge = sge + 1;
	cursor->skip = 0;

	fault = lock_region(cursor, sge);
	if (unlikely(fault))
		return fault;
	region = cursor->region;
	cursor->left = sge->length - skip;
	cursor->next = sge->addr + skip;
	if (!by_dma_address(region))
		cursor->next += region->lead - region->iova;
	/* This takes a step for each page, so only the first visit pays. */
	else if (!skip && !soft_dma_is_ram(sge->addr, sge->length))
		return SOFT_BAD_RANGE;
	return SOFT_OK;
}

/* Takes neighbouring pages together, as far as @wanted: huge pages have many. */
static __always_inline u32 user_run(struct soft_cursor *cursor, u32 wanted)
{
	struct page **page = cursor->region->pages + (cursor->next >> PAGE_SHIFT);
	u32 offset = offset_in_page(cursor->next);
	u32 length = PAGE_SIZE - offset;

	cursor->run = page_address(*page) + offset;
	for (; length < wanted && page_to_pfn(page[1]) == page_to_pfn(page[0]) + 1; page++)
		length += PAGE_SIZE;
	return length;
}

static __always_inline u32 block_run(struct soft_cursor *cursor)
{
	const struct soft_region *region = cursor->region;
	u32 size = 1U << region->block_shift;
	u32 offset = cursor->next & (size - 1);

	cursor->run = region->blocks[cursor->next >> region->block_shift] + offset;
	return size - offset;
}

/* Finds the next run, of no more than @wanted bytes. */
static __always_inline enum soft_fault next_run(struct soft_cursor *cursor, u32 wanted)
{
	u32 length;

	if (!cursor->left) {
		enum soft_fault fault = open_entry(cursor);

		if (unlikely(fault))
			return fault;
	}
	length = min(wanted, cursor->left);
	if (by_dma_address(cursor->region))
		cursor->run = phys_to_virt(cursor->next);
	else if (cursor->region->pages)
		length = min(length, user_run(cursor, length));
	else
		length = min(length, block_run(cursor));
	cursor->run_length = length;
	cursor->left -= length;
	cursor->next += length;
	return SOFT_OK;
}

static __always_inline enum soft_fault find_run(struct soft_cursor *cursor, u32 wanted)
{
	return cursor->run_length ? SOFT_OK : next_run(cursor, wanted);
}

static __always_inline void advance(struct soft_cursor *cursor, u32 length)
{
	cursor->run += length;
	cursor->run_length -= length;
}

/* Consumers poll on the last byte of a message to learn that all of it is there. */
static __always_inline void place(u8 *to, const u8 *from, u32 length, bool last, bool vectors)
{
	u8 byte = from[length - 1];

	if (unlikely(abs(to - from) < length))
		memmove(to, from, length - last);
	else
		compat_copy(to, from, length - last, vectors);
	if (last) {
		/* Pairs with whatever orders the consumer's reads after its poll. */
		smp_wmb();
		WRITE_ONCE(to[length - 1], byte);
	}
}

enum soft_fault soft_check_list(struct ib_pd *pd, const struct ib_sge *list, u32 count,
				int access)
{
	enum soft_fault fault = SOFT_OK;
	struct soft_cursor cursor;

	for (; count && !fault; count--, list++) {
		if (!list->length)
			continue;
		soft_cursor_init(&cursor, pd, list, 0, access);
		fault = open_entry(&cursor);
		soft_cursor_end(&cursor);
	}
	return fault;
}
IB_EXPORT_INTERNAL(soft_check_list);

/* Finds out now, at no cost to the copy of @length bytes, whether it can begin. */
enum soft_fault soft_cursor_check(struct soft_cursor *cursor, u32 length)
{
	return length ? find_run(cursor, length) : SOFT_OK;
}
IB_EXPORT_INTERNAL(soft_cursor_check);

enum soft_fault soft_cursor_read(struct soft_cursor *from, void *to, u32 length)
{
	bool vectors = compat_copy_begin(length);
	enum soft_fault fault = SOFT_OK;

	while (length) {
		u32 step;

		fault = find_run(from, length);
		if (unlikely(fault))
			break;
		step = min(length, from->run_length);
		compat_copy(to, from->run, step, vectors);
		advance(from, step);
		to += step;
		length -= step;
	}
	compat_copy_end(vectors);
	return fault;
}
IB_EXPORT_INTERNAL(soft_cursor_read);

enum soft_fault soft_cursor_write(struct soft_cursor *to, const void *from, u32 length)
{
	bool vectors = compat_copy_begin(length);
	enum soft_fault fault = SOFT_OK;

	while (length) {
		u32 step;

		fault = find_run(to, length);
		if (unlikely(fault))
			break;
		step = min(length, to->run_length);
		length -= step;
		place(to->run, from, step, !length, vectors);
		advance(to, step);
		from += step;
	}
	compat_copy_end(vectors);
	return fault;
}
IB_EXPORT_INTERNAL(soft_cursor_write);

/* The two may overlap, with a result as undefined as it is on a wire. */
struct soft_faults soft_cursor_copy(struct soft_cursor *to, struct soft_cursor *from, u32 length)
{
	bool vectors = compat_copy_begin(length);
	struct soft_faults faults = {};

	while (length) {
		u32 step;

		faults.from = find_run(from, length);
		if (unlikely(faults.from))
			break;
		faults.to = find_run(to, length);
		if (unlikely(faults.to))
			break;
		step = min3(length, to->run_length, from->run_length);
		length -= step;
		place(to->run, from->run, step, !length, vectors);
		advance(to, step);
		advance(from, step);
	}
	compat_copy_end(vectors);
	return faults;
}
IB_EXPORT_INTERNAL(soft_cursor_copy);
