/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Protection domains and XRC domains. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_PD_H
#define KEEL_RDMA_VERBS_PD_H

#include <linux/atomic.h>
#include <rdma/ib_abi.h>

struct ib_pd {
	struct ib_device *device;
	struct ib_uobject *uobject;
	atomic_t usecnt;		/* objects in the domain */
	u64 reserved[2];
	struct ib_core_room core;
};

struct ib_xrcd {
	struct ib_device *device;
	atomic_t usecnt;
	struct inode *inode;
	u64 reserved[4];
	struct ib_core_room core;
};

/**
 * ib_alloc_pd() - Create a protection domain
 * @device: the device
 *
 * Context: May sleep.
 * Return: the domain, for ib_dealloc_pd(), or an ERR_PTR().
 */
struct ib_pd *ib_alloc_pd(struct ib_device *device);

/**
 * ib_dealloc_pd() - Destroy a protection domain
 * @pd: the domain, which survives a failure
 *
 * Context: May sleep.
 * Return: 0, -EBUSY while it has objects, or the driver's error.
 */
int ib_dealloc_pd(struct ib_pd *pd);

#endif /* KEEL_RDMA_VERBS_PD_H */
