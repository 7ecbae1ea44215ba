// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* User contexts, and the private data of the commands that run in them. */

#include <linux/hash.h>

#include "private.h"

struct ib_ucontext *ib_alloc_ucontext(struct ib_device *device, struct ib_udata *udata)
{
	struct ib_ucontext *context;
	int err;

	if (!device->alloc_ucontext)
		return ERR_PTR(IB_NO_METHOD);

	context = device->alloc_ucontext(device, udata);
	if (IS_ERR(context))
		return context;

	*context = (struct ib_ucontext){ .device = device };
	ib_res_of(context)->owner = ib_res_current_process();
	err = ib_res_add(device, IB_RES_CTX, ib_res_of(context));
	if (err) {
		device->dealloc_ucontext(context);
		return ERR_PTR(err);
	}
	return context;
}
IB_EXPORT_INTERNAL(ib_alloc_ucontext);

void ib_dealloc_ucontext(struct ib_ucontext *context)
{
	ib_res_remove(context->device, IB_RES_CTX, ib_res_of(context));
	context->device->dealloc_ucontext(context);
}
IB_EXPORT_INTERNAL(ib_dealloc_ucontext);

/*
 * The running commands that have private data, hashed by task, since a module
 * has no task-local storage. Two tasks seldom share a bucket or its cache line.
 */
#define BUCKET_BITS 7

struct bucket {
	spinlock_t lock;	/* the list */
	struct hlist_head commands;
} ____cacheline_aligned_in_smp;

static struct bucket buckets[1 << BUCKET_BITS] = {
	[0 ... (1 << BUCKET_BITS) - 1] = { .lock = __SPIN_LOCK_UNLOCKED(buckets.lock) },
};

static struct bucket *current_bucket(void)
{
	return &buckets[hash_ptr(current, BUCKET_BITS)];
}

void ib_command_begin(struct ib_command *command, struct ib_device *device,
		      struct ib_udata *udata)
{
	struct bucket *bucket = current_bucket();

	command->task = NULL;
	if (!udata->inlen && !udata->outlen)
		return;

	command->task = current;
	command->device = device;
	command->udata = udata;
	spin_lock(&bucket->lock);
	hlist_add_head(&command->node, &bucket->commands);
	spin_unlock(&bucket->lock);
}
IB_EXPORT_INTERNAL(ib_command_begin);

void ib_command_end(struct ib_command *command)
{
	struct bucket *bucket = current_bucket();

	if (!command->task)
		return;

	spin_lock(&bucket->lock);
	hlist_del(&command->node);
	spin_unlock(&bucket->lock);
}
IB_EXPORT_INTERNAL(ib_command_end);

struct ib_udata *ib_current_udata(struct ib_device *device)
{
	struct bucket *bucket = current_bucket();
	struct ib_udata *udata = NULL;
	struct ib_command *command;

	/*
	 * An interrupt has only borrowed the task. And a user's command reaches a
	 * method with interrupts and softirqs on, so any other caller is the kernel.
	 */
	if (in_interrupt() || irqs_disabled() || hlist_empty(&bucket->commands))
		return NULL;

	spin_lock(&bucket->lock);
	hlist_for_each_entry(command, &bucket->commands, node) {
		if (command->task == current && command->device == device) {
			udata = command->udata;
			break;
		}
	}
	spin_unlock(&bucket->lock);
	return udata;
}
IB_EXPORT(ib_current_udata);
