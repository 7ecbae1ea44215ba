/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The queues that the siw provider shares with us. They have no indexes, only
 * SIW_WQE_VALID in each slot: the producer sets it last, with release order,
 * and the consumer clears it once it has its own copy. Kernel consumers get the
 * same rings, unmapped, so one engine serves both.
 */
#ifndef SIW_RING_H
#define SIW_RING_H

#include <hw/soft/ring.h>
#include <linux/log2.h>

#include "device.h"

struct siw_ring {
	struct soft_ring memory;
	u32 mask;
	u32 head;			/* the consumer's count, if it is in the kernel */
	u32 tail;			/* the producer's, likewise */
	spinlock_t lock;		/* the kernel's producer, and a CQ's consumer */
};

/* Makes room for at least @entries, and for @extra bytes after the last slot. */
static inline int siw_ring_alloc(struct siw_ring *ring, u32 entries, size_t slot_size,
				 size_t extra, struct ib_ucontext *context)
{
	u32 slots = roundup_pow_of_two(max(entries, 1U));

	ring->mask = slots - 1;
	return soft_ring_alloc(&ring->memory, slots * slot_size + extra, context);
}

static inline u32 siw_ring_slots(const struct siw_ring *ring)
{
	return ring->mask + 1;
}

static inline void *siw_ring_slot(const struct siw_ring *ring, u32 count, size_t slot_size)
{
	return ring->memory.base + (count & ring->mask) * slot_size;
}

/* Whether a slot is full. If so, what its producer wrote may be read. */
#define siw_slot_full(slot)	/* pairs with siw_slot_mark() */		\
	(smp_load_acquire(&(slot)->flags) & SIW_WQE_VALID)

/* Hands a slot to the other side, after all that was read or written in it. */
#define siw_slot_mark(slot, value)	/* pairs with siw_slot_full() */	\
	smp_store_release(&(slot)->flags, value)

static inline const struct ib_sge *siw_sge_list(const struct siw_sge *sge)
{
	BUILD_BUG_ON(sizeof(struct siw_sge) != sizeof(struct ib_sge));
	BUILD_BUG_ON(offsetof(struct siw_sge, lkey) != offsetof(struct ib_sge, lkey));
	return (const struct ib_sge *)sge;
}

static inline u64 siw_sge_total(const struct ib_sge *list, u32 count)
{
	u64 total = 0;

	while (count--)
		total += list++->length;
	return total;
}

/* Answers the provider, if there is one. */
static inline int siw_respond(struct ib_udata *udata, void *response, size_t size)
{
	if (!udata)
		return 0;
	return udata->outlen < size ? -EINVAL : ib_copy_to_udata(udata, response, size);
}

#endif /* SIW_RING_H */
