/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a driver sees of user space. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_UCONTEXT_H
#define KEEL_RDMA_VERBS_UCONTEXT_H

#include <linux/uaccess.h>
#include <rdma/ib_abi.h>

/* One opening of a device by a process. The driver allocates it. */
struct ib_ucontext {
	struct ib_device *device;
	int closing;			/* set while its objects are being torn down */
	void *file;			/* belongs to ib_uverbs */
	u64 reserved[4];
	struct ib_core_room core;
};

/* The handle of an object that user space made. Kernel objects have none. */
struct ib_uobject {
	u64 user_handle;
	struct ib_ucontext *context;
	void *object;
	int id;
};

/* The parts of a command and of its response that are private to the driver. */
struct ib_udata {
	void __user *inbuf;
	void __user *outbuf;
	size_t inlen;
	size_t outlen;
	u64 reserved[2];
};

/**
 * ib_current_udata() - Reach the private data of the command being served
 * @device: the device whose method is running
 *
 * Works in every method, whether or not it has a udata argument. A method
 * that a driver also reaches through kernel objects of its own should ask only
 * for those objects that have a uobject.
 *
 * Context: Any.
 * Return: the data, valid until the method returns. NULL if the caller is not
 * serving a user's command to @device, or the command has no private data in
 * either direction. When it is not NULL the method may sleep.
 */
struct ib_udata *ib_current_udata(struct ib_device *device);

/**
 * ib_copy_from_udata() - Read the start of a command's private data
 * @dest: where to put it
 * @udata: the command's
 * @len: bytes to read
 *
 * Context: May sleep.
 * Return: 0, -EINVAL if the command has fewer than @len bytes, or -EFAULT.
 */
static inline int ib_copy_from_udata(void *dest, struct ib_udata *udata, size_t len)
{
	if (len > udata->inlen)
		return -EINVAL;
	return copy_from_user(dest, udata->inbuf, len) ? -EFAULT : 0;
}

/**
 * ib_copy_to_udata() - Write the start of a response's private data
 * @udata: the command's
 * @src: what to write
 * @len: bytes to write
 *
 * Context: May sleep.
 * Return: 0, -EINVAL if there is room for fewer than @len bytes, or -EFAULT.
 */
static inline int ib_copy_to_udata(struct ib_udata *udata, const void *src, size_t len)
{
	if (len > udata->outlen)
		return -EINVAL;
	return copy_to_user(udata->outbuf, src, len) ? -EFAULT : 0;
}

#endif /* KEEL_RDMA_VERBS_UCONTEXT_H */
