// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Pinning user memory, charging for it, and mapping it for DMA. */

#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <rdma/ib_umem.h>

/* Pages pinned at a time, with interrupts off. */
#define PIN_BATCH 512

/* Entries in a chunk that fills a page. */
#define CHUNK_PAGES ((PAGE_SIZE - sizeof(struct ib_umem_chunk)) / sizeof(struct scatterlist))

struct pinned_memory {
	struct ib_umem umem;
	struct ib_device *device;
	struct mm_struct *mm;		/* charged, and held by mmgrab() */
	struct page *pages[];
};

static struct pinned_memory *to_pinned(struct ib_umem *umem)
{
	return container_of(umem, struct pinned_memory, umem);
}

static int charge(struct mm_struct *mm, unsigned long npages)
{
	u64 total = atomic64_add_return(npages, &mm->pinned_vm);

	if (total <= rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT || capable(CAP_IPC_LOCK))
		return 0;

	atomic64_sub(npages, &mm->pinned_vm);
	return -ENOMEM;
}

/* Stops at the end of the mapping, since the next may be writable. */
static int pin_read_only(unsigned long address, int count, struct page **pages)
{
	struct vm_area_struct *vma;

	mmap_read_lock(current->mm);
	vma = find_vma(current->mm, address);
	if (vma)
		count = min_t(unsigned long, count, (vma->vm_end - address) >> PAGE_SHIFT);
	mmap_read_unlock(current->mm);

	return pin_user_pages_fast(address, count, FOLL_LONGTERM, pages);
}

/*
 * Even a reader pins for writing where it can. That breaks copy-on-write now;
 * otherwise, on some kernels, the owner's next store would leave the device
 * reading a stale page.
 */
static int pin_batch(struct ib_umem *umem, unsigned long address, int count)
{
	struct page **pages = umem->pages + umem->npages;
	int pinned = pin_user_pages_fast(address, count, FOLL_LONGTERM | FOLL_WRITE, pages);

	if (pinned == -EFAULT && !umem->writable)
		pinned = pin_read_only(address, count, pages);
	return pinned ?: -EFAULT;
}

static int pin_pages(struct ib_umem *umem, unsigned long first, unsigned long npages)
{
	while (umem->npages < npages) {
		int pinned = pin_batch(umem, first + (umem->npages << PAGE_SHIFT),
				       min_t(unsigned long, npages - umem->npages, PIN_BATCH));

		if (pinned < 0) {
			unpin_user_pages(umem->pages, umem->npages);
			return pinned;
		}
		umem->npages += pinned;
		cond_resched();
	}
	return 0;
}

static struct ib_umem *pin_charged(struct ib_ucontext *context, unsigned long addr, size_t size,
				   int access, unsigned long npages)
{
	struct pinned_memory *memory;
	int err;

	memory = kvmalloc(struct_size(memory, pages, npages), GFP_KERNEL | __GFP_NOWARN);
	if (!memory)
		return ERR_PTR(-ENOMEM);

	memory->umem = (struct ib_umem){
		.context = context,
		.length = size,
		.offset = offset_in_page(addr),
		.page_size = PAGE_SIZE,
		.writable = !!(access & ~(IB_ACCESS_REMOTE_READ | IB_ZERO_BASED)),
		.chunk_list = LIST_HEAD_INIT(memory->umem.chunk_list),
		.pages = memory->pages,
	};
	err = pin_pages(&memory->umem, addr & PAGE_MASK, npages);
	if (err) {
		kvfree(memory);
		return ERR_PTR(err);
	}
	memory->device = context->device;
	memory->mm = current->mm;
	mmgrab(memory->mm);
	return &memory->umem;
}

struct ib_umem *ib_umem_pin(struct ib_ucontext *context, unsigned long addr, size_t size,
			    int access)
{
	unsigned long npages, end = addr + size;
	struct ib_umem *umem;
	int err;

	if (end <= addr || PAGE_ALIGN(end) < end)
		return ERR_PTR(-EINVAL);
	if (!can_do_mlock())
		return ERR_PTR(-EPERM);

	/* This also bounds the page array of a caller who has no limit. */
	npages = (PAGE_ALIGN(end) >> PAGE_SHIFT) - (addr >> PAGE_SHIFT);
	if (npages > min_t(unsigned long, totalram_pages(), INT_MAX))
		return ERR_PTR(-ENOMEM);

	err = charge(current->mm, npages);
	if (err)
		return ERR_PTR(err);

	umem = pin_charged(context, addr, size, access, npages);
	if (IS_ERR(umem))
		atomic64_sub(npages, &current->mm->pinned_vm);
	return umem;
}
IB_EXPORT(ib_umem_pin);

static int map_chunk(struct ib_umem *umem, struct page **pages, int count)
{
	struct ib_umem_chunk *chunk = kmalloc(struct_size(chunk, page_list, count), GFP_KERNEL);
	int i;

	if (!chunk)
		return -ENOMEM;

	sg_init_table(chunk->page_list, count);
	for (i = 0; i < count; i++) {
		sg_set_page(&chunk->page_list[i], pages[i], PAGE_SIZE, 0);
		if (umem->hugetlb && !PageHuge(pages[i]))
			umem->hugetlb = 0;
	}
	chunk->nents = count;
	chunk->nmap = ib_dma_map_sg(to_pinned(umem)->device, chunk->page_list, count,
				    DMA_BIDIRECTIONAL);
	if (chunk->nmap <= 0) {
		kfree(chunk);
		return -ENOMEM;
	}
	list_add_tail(&chunk->list, &umem->chunk_list);
	return 0;
}

struct ib_umem *ib_umem_get(struct ib_ucontext *context, unsigned long addr, size_t size,
			    int access, int dmasync)
{
	struct ib_umem *umem = ib_umem_pin(context, addr, size, access);
	unsigned long done;
	int err;

	if (IS_ERR(umem))
		return umem;

	umem->hugetlb = 1;
	for (done = 0; done < umem->npages; done += CHUNK_PAGES) {
		err = map_chunk(umem, umem->pages + done,
				min_t(unsigned long, umem->npages - done, CHUNK_PAGES));
		if (err) {
			ib_umem_release(umem);
			return ERR_PTR(err);
		}
		cond_resched();
	}
	return umem;
}
IB_EXPORT(ib_umem_get);

void ib_umem_release(struct ib_umem *umem)
{
	struct pinned_memory *memory = to_pinned(umem);
	struct ib_umem_chunk *chunk, *next;
	unsigned long done;

	list_for_each_entry_safe(chunk, next, &umem->chunk_list, list) {
		ib_dma_unmap_sg(memory->device, chunk->page_list, chunk->nents, DMA_BIDIRECTIONAL);
		kfree(chunk);
	}
	for (done = 0; done < umem->npages; done += PIN_BATCH) {
		unpin_user_pages_dirty_lock(umem->pages + done,
					    min_t(unsigned long, umem->npages - done, PIN_BATCH),
					    umem->writable);
		cond_resched();
	}
	atomic64_sub(umem->npages, &memory->mm->pinned_vm);
	mmdrop(memory->mm);
	kvfree(memory);
}
IB_EXPORT(ib_umem_release);

int ib_umem_page_count(struct ib_umem *umem)
{
	return umem->npages;
}
IB_EXPORT(ib_umem_page_count);
