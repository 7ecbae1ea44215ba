// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Mappings, which the driver makes and which may outlive it. Pages of RAM are
 * held by the mapping and simply stay. The device's own memory is taken back on
 * removal, and a spare page catches the stores that still come.
 */

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>

#include "uverbs.h"

/*
 * Every opening of a node uses the same offsets. In the inode's address space,
 * revoking one file's mappings would take those of files that are still live.
 */
void uverbs_mappings_init(struct uverbs_mappings *mappings, struct inode *inode)
{
	address_space_init_once(&mappings->space);
	mappings->space.host = inode;
	mappings->space.a_ops = &empty_aops;
	mapping_set_gfp_mask(&mappings->space, mapping_gfp_mask(inode->i_mapping));
	mutex_init(&mappings->lock);
}

static vm_fault_t revoked_fault(struct vm_fault *vmf)
{
	struct uverbs_file *file = vmf->vma->vm_file->private_data;

	if (!gate_is_shut(&file->gate))
		return VM_FAULT_SIGBUS;
	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(file->mappings.spare_page));
}

static const struct vm_operations_struct revocable_ops = {
	.fault = revoked_fault,
};

static int make_revocable(struct uverbs_mappings *mappings, struct vm_area_struct *vma,
			  loff_t start)
{
	lockdep_assert_held(&mappings->lock);

	if (!mappings->io_mm) {
		mappings->spare_page = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
		if (!mappings->spare_page)
			return -ENOMEM;
		mappings->io_mm = vma->vm_mm;
		mmgrab(mappings->io_mm);
		mappings->io_start = start;
	}
	if (mappings->io_mm != vma->vm_mm)
		return -EACCES;

	mappings->io_start = min(mappings->io_start, start);
	mappings->io_end = max_t(loff_t, mappings->io_end, start + vma->vm_end - vma->vm_start);
	vma->vm_ops = &revocable_ops;
	return 0;
}

/* A driver that puts its own code behind a mapping has to stay as long as that does. */
static int pin_driver(struct uverbs_file *file, struct vm_area_struct *vma)
{
	lockdep_assert_held(&file->mappings.lock);

	if (file->mappings.driver || try_module_get(file->device->owner)) {
		file->mappings.driver = file->device->owner;
		return 0;
	}
	if (vma->vm_ops->close)
		vma->vm_ops->close(vma);
	vma->vm_ops = &revocable_ops;
	return -ENODEV;
}

static int map_in_driver(struct uverbs_file *file, struct vm_area_struct *vma)
{
	/* Pairs with uverbs_get_context(). */
	struct ib_ucontext *context = smp_load_acquire(&file->context);
	const struct vm_operations_struct *default_ops = vma->vm_ops;
	int err;

	if (!context || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	if (!file->device->mmap)
		return -EOPNOTSUPP;
	err = file->device->mmap(context, vma);
	if (err)
		return err;

	mutex_lock(&file->mappings.lock);
	if (vma->vm_ops && vma->vm_ops != default_ops)
		err = pin_driver(file, vma);
	else if (vma->vm_flags & VM_PFNMAP)
		err = make_revocable(&file->mappings, vma, (loff_t)vma->vm_pgoff << PAGE_SHIFT);
	mutex_unlock(&file->mappings.lock);
	return err;
}

int uverbs_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct uverbs_file *file = filp->private_data;
	int err;

	if (!gate_enter(&file->gate))
		return -EIO;
	err = map_in_driver(file, vma);
	gate_leave(&file->gate);
	return err;
}

/* The file's gate is shut and drained. */
void uverbs_mappings_revoke(struct uverbs_mappings *mappings)
{
	if (!mappings->io_mm)
		return;
	/* A mapping can be found only once the mmap() that made it has dropped this lock. */
	mmap_read_lock(mappings->io_mm);
	mmap_read_unlock(mappings->io_mm);
	unmap_mapping_range(&mappings->space, mappings->io_start,
			    mappings->io_end - mappings->io_start, 1);
}

/* A mapping holds its file open, so none is left. */
void uverbs_mappings_free(struct uverbs_mappings *mappings)
{
	if (mappings->io_mm) {
		mmdrop(mappings->io_mm);
		__free_page(mappings->spare_page);
	}
	module_put(mappings->driver);
}
