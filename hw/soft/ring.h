/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Zeroed memory for a queue, which its process may map. */
#ifndef SOFT_RING_H
#define SOFT_RING_H

#include <rdma/ib_verbs.h>

struct soft_context;

struct soft_ring {
	void *base;
	struct soft_context *context;	/* NULL for a kernel consumer's */
	u32 pages;
	u32 pgoff;
};

int soft_ring_alloc(struct soft_ring *ring, size_t size, struct ib_ucontext *context);
void soft_ring_free(struct soft_ring *ring);
void soft_provide_contexts(struct ib_device *ibdev);

/* Where the process maps the ring from. */
static inline u64 soft_ring_offset(const struct soft_ring *ring)
{
	return (u64)ring->pgoff << PAGE_SHIFT;
}

static inline struct ib_ucontext *soft_pd_context(const struct ib_pd *pd)
{
	return pd->uobject ? pd->uobject->context : NULL;
}

#endif /* SOFT_RING_H */
