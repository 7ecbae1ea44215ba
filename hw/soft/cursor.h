/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The copy cursor: a position in a scatter list of registered memory. All data
 * moves through one, so this is where keys, rights and ranges are enforced.
 *
 * Softirqs must be off from the first copy until soft_cursor_end(), and the
 * caller bounds the bytes that it moves in between. The list must be a private
 * copy, and long enough for the copies asked of it.
 */
#ifndef SOFT_CURSOR_H
#define SOFT_CURSOR_H

#include "region.h"

struct soft_cursor {
	void *run;			/* contiguous bytes at the position */
	u32 run_length;
	u32 left;			/* in the open entry, beyond the run */
	u64 next;			/* of those: a DMA address, or an offset in the blocks */
	struct soft_region *region;	/* of the open entry, and locked */
	const struct ib_sge *sge;	/* the entry to open next */
	u32 skip;			/* bytes to pass over before the first copy */
	int access;
	struct ib_pd *pd;
};

/*
 * An entry is checked whole when the cursor enters it, so a list of one either
 * fails before its first byte or not at all. Give a longer list to
 * soft_check_list() first. A list is entered at @offset 0 before any other.
 */
static inline void soft_cursor_init(struct soft_cursor *cursor, struct ib_pd *pd,
				    const struct ib_sge *list, u32 offset, int access)
{
	cursor->run_length = 0;
	cursor->left = 0;
	cursor->region = NULL;
	cursor->sge = list;
	cursor->skip = offset;
	cursor->access = access;
	cursor->pd = pd;
}

/* For inline data. */
static inline void soft_cursor_init_buffer(struct soft_cursor *cursor, void *data, u32 length)
{
	cursor->run = data;
	cursor->run_length = length;
	cursor->region = NULL;
}

static inline void soft_cursor_end(struct soft_cursor *cursor)
{
	if (!cursor->region)
		return;
	__acquire(&cursor->region->lock);	/* from the cursor */
	read_unlock(&cursor->region->lock);
	cursor->region = NULL;
}

enum soft_fault soft_check_list(struct ib_pd *pd, const struct ib_sge *list, u32 count,
				int access);
enum soft_fault soft_cursor_check(struct soft_cursor *cursor, u32 length);
enum soft_fault soft_cursor_read(struct soft_cursor *from, void *to, u32 length);
enum soft_fault soft_cursor_write(struct soft_cursor *to, const void *from, u32 length);

/* What stopped a copy between two cursors. At most one is set. */
struct soft_faults {
	enum soft_fault to;
	enum soft_fault from;
};

struct soft_faults soft_cursor_copy(struct soft_cursor *to, struct soft_cursor *from, u32 length);

#endif /* SOFT_CURSOR_H */
