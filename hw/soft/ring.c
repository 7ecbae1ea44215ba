// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A mapping holds its own references to a ring's pages. It may so outlive the
 * queue, the device and this module, and nothing has to revoke it.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/xarray.h>

#include "ring.h"

/*
 * Offsets start above those that a provider gives a meaning to (0x90000 is
 * siw's "invalid"), and fit the off_t of a 32-bit process.
 */
#define RING_PGOFFS	XA_LIMIT(SZ_1M >> PAGE_SHIFT, S32_MAX >> PAGE_SHIFT)

struct soft_context {
	struct ib_ucontext ib;
	struct mutex lock;		/* keeps a ring alive while it is being mapped */
	struct xarray rings;		/* by page offset */
};

static struct soft_context *to_soft_context(struct ib_ucontext *ibcontext)
{
	return container_of(ibcontext, struct soft_context, ib);
}

static void *alloc_mappable(u32 pages)
{
	gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN;

	if (pages == 1)
		return (void *)get_zeroed_page(gfp);
	return __vmalloc((size_t)pages << PAGE_SHIFT, gfp | __GFP_ZERO);
}

static void free_mappable(const struct soft_ring *ring)
{
	if (ring->pages == 1)
		free_page((unsigned long)ring->base);
	else
		vfree(ring->base);
}

static struct page *ring_page(const struct soft_ring *ring, unsigned long index)
{
	if (ring->pages == 1)
		return virt_to_page(ring->base);
	return vmalloc_to_page(ring->base + (index << PAGE_SHIFT));
}

/* @context is NULL for a kernel consumer. */
int soft_ring_alloc(struct soft_ring *ring, size_t size, struct ib_ucontext *context)
{
	int err;

	if (!context) {
		*ring = (struct soft_ring) { .base = kvzalloc(size, GFP_KERNEL) };
		return ring->base ? 0 : -ENOMEM;
	}

	ring->context = to_soft_context(context);
	ring->pages = DIV_ROUND_UP(size, PAGE_SIZE);
	ring->base = alloc_mappable(ring->pages);
	if (!ring->base)
		return -ENOMEM;
	err = xa_alloc(&ring->context->rings, &ring->pgoff, ring, RING_PGOFFS, GFP_KERNEL);
	if (err) {
		free_mappable(ring);
		return -ENOMEM;
	}
	return 0;
}
IB_EXPORT_INTERNAL(soft_ring_alloc);

void soft_ring_free(struct soft_ring *ring)
{
	struct soft_context *context = ring->context;

	if (!context) {
		kvfree(ring->base);
		return;
	}
	mutex_lock(&context->lock);
	xa_erase(&context->rings, ring->pgoff);
	mutex_unlock(&context->lock);
	free_mappable(ring);
}
IB_EXPORT_INTERNAL(soft_ring_free);

static int map_ring(const struct soft_ring *ring, struct vm_area_struct *vma)
{
	unsigned long i;
	int err = 0;

	if (!ring || vma_pages(vma) > ring->pages || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	for (i = 0; i < vma_pages(vma) && !err; i++)
		err = vm_insert_page(vma, vma->vm_start + (i << PAGE_SHIFT), ring_page(ring, i));
	return err;
}

static int soft_mmap(struct ib_ucontext *ibcontext, struct vm_area_struct *vma)
{
	struct soft_context *context = to_soft_context(ibcontext);
	int err;

	mutex_lock(&context->lock);
	err = map_ring(xa_load(&context->rings, vma->vm_pgoff), vma);
	mutex_unlock(&context->lock);
	return err;
}

static struct ib_ucontext *soft_alloc_ucontext(struct ib_device *ibdev, struct ib_udata *udata)
{
	struct soft_context *context = kzalloc(sizeof(*context), GFP_KERNEL_ACCOUNT);

	if (!context)
		return ERR_PTR(-ENOMEM);
	mutex_init(&context->lock);
	xa_init_flags(&context->rings, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	return &context->ib;
}

static int soft_dealloc_ucontext(struct ib_ucontext *ibcontext)
{
	struct soft_context *context = to_soft_context(ibcontext);

	xa_destroy(&context->rings);
	kfree(context);
	return 0;
}

void soft_provide_contexts(struct ib_device *ibdev)
{
	ibdev->alloc_ucontext = soft_alloc_ucontext;
	ibdev->dealloc_ucontext = soft_dealloc_ucontext;
	ibdev->mmap = soft_mmap;
}
