/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Pinned user memory, for drivers. */
#ifndef KEEL_RDMA_IB_UMEM_H
#define KEEL_RDMA_IB_UMEM_H

#include <rdma/ib_verbs.h>

/* Only the core allocates one, so it may grow at the end. */
struct ib_umem {
	struct ib_ucontext *context;
	size_t length;
	int offset;			/* of the first byte in the first page */
	int page_size;
	int writable;
	int hugetlb;			/* ib_umem_get(): every page is from hugetlbfs */
	struct list_head chunk_list;	/* ib_umem_get(): the DMA mappings, in order */
	struct page **pages;
	unsigned long npages;
};

struct ib_umem_chunk {
	struct list_head list;
	int nents;			/* whole pages, one in each entry */
	int nmap;			/* DMA segments that they became */
	struct scatterlist page_list[];
};

/**
 * ib_umem_pin() - Pin memory of the calling process
 * @context: the user context that it is for
 * @addr: its start
 * @size: its length
 * @access: &enum ib_access_flags; any but remote read needs writable memory
 *
 * The pages count against RLIMIT_MEMLOCK. They are not mapped for DMA.
 *
 * Context: May sleep.
 * Return: the memory, for ib_umem_release(), or an ERR_PTR(): -EINVAL for an
 * empty or wrapping range, -EPERM if the limit is zero, -ENOMEM past the limit,
 * -EFAULT if the range is not mapped with that access.
 */
struct ib_umem *ib_umem_pin(struct ib_ucontext *context, unsigned long addr, size_t size,
			    int access);

/**
 * ib_umem_get() - Pin memory of the calling process and map it for DMA
 * @context: the user context that it is for
 * @addr: its start
 * @size: its length
 * @access: as for ib_umem_pin()
 * @dmasync: ignored; no supported platform reorders DMA writes unless asked to
 *
 * Context: May sleep.
 * Return: as ib_umem_pin(), with -ENOMEM also if the mapping fails.
 */
struct ib_umem *ib_umem_get(struct ib_ucontext *context, unsigned long addr, size_t size,
			    int access, int dmasync);

/**
 * ib_umem_release() - Unmap, unpin and free
 * @umem: memory that the device no longer accesses
 *
 * Context: May sleep. Any task, even after the owner has exited.
 */
void ib_umem_release(struct ib_umem *umem);

/**
 * ib_umem_page_count() - Number of pages that pinned memory touches
 * @umem: the memory
 *
 * Context: Any.
 * Return: the number, in units of its page_size.
 */
int ib_umem_page_count(struct ib_umem *umem);

#endif /* KEEL_RDMA_IB_UMEM_H */
