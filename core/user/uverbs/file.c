// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The life of an open file, which may end before its device's or after it. */

#include <linux/module.h>
#include <linux/slab.h>

#include "uverbs.h"

static void free_file(struct kref *refs)
{
	struct uverbs_file *file = container_of(refs, struct uverbs_file, refs);

	event_queue_discard(&file->async, &file->device_events);
	event_queue_destroy(&file->async);
	kfree(file);
}

void uverbs_file_put(struct uverbs_file *file)
{
	kref_put(&file->refs, free_file);
}

static void end_context(struct uverbs_file *file, bool removal)
{
	file->context->closing = 1;
	uverbs_objects_detach(file, removal);
	uverbs_events_stop(file, removal);
	if (removal)
		uverbs_mappings_revoke(&file->mappings);
	if (!file->stuck)
		ib_dealloc_ucontext(file->context);
	file->context = NULL;
}

/* Whichever of close and removal comes second finds nothing to do, but waits for the first. */
static void detach(struct uverbs_file *file, bool removal)
{
	mutex_lock(&file->detach_lock);
	if (gate_shut(&file->gate)) {
		gate_drain(&file->gate);
		if (file->context)
			end_context(file, removal);
		uverbs_device_remove_file(file);
	}
	mutex_unlock(&file->detach_lock);
}

/* The device is going. Afterwards the file never calls its driver. */
void uverbs_file_cut_loose(struct uverbs_file *file)
{
	detach(file, true);
}

static struct uverbs_file *alloc_file(struct inode *inode)
{
	struct uverbs_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return NULL;
	if (uverbs_objects_init(file)) {
		kfree(file);
		return NULL;
	}
	kref_init(&file->refs);
	mutex_init(&file->detach_lock);
	mutex_init(&file->lock);
	mutex_init(&file->multicast_lock);
	uverbs_mappings_init(&file->mappings, inode);
	INIT_LIST_HEAD(&file->channels);
	event_queue_init(&file->async);
	event_source_init(&file->device_events);
	return file;
}

static int uverbs_open(struct inode *inode, struct file *filp)
{
	struct uverbs_file *file = alloc_file(inode);
	int err;

	if (!file)
		return -ENOMEM;
	err = uverbs_device_add_file(iminor(inode), file);
	if (err) {
		uverbs_objects_free(file);
		uverbs_file_put(file);
		return err;
	}
	filp->private_data = file;
	filp->f_mapping = &file->mappings.space;
	return stream_open(inode, filp);
}

static int uverbs_release(struct inode *inode, struct file *filp)
{
	struct uverbs_file *file = filp->private_data;

	detach(file, false);
	uverbs_mappings_free(&file->mappings);
	if (file->stuck) {
		/* The driver may yet call our handlers for what it kept. */
		__module_get(THIS_MODULE);
		return 0;
	}
	uverbs_objects_free(file);
	put_device(&file->device->dev);
	uverbs_file_put(file);
	return 0;
}

/* With no ioctl method every ioctl gives ENOTTY, which sends libibverbs to write(). */
const struct file_operations uverbs_fops = {
	.owner = THIS_MODULE,
	.open = uverbs_open,
	.release = uverbs_release,
	.write = uverbs_write,
	.mmap = uverbs_mmap,
};
