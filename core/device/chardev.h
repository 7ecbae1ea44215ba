/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How the modules that own character devices answer RDMA_NLDEV_CMD_GET_CHARDEV. */
#ifndef KEEL_CORE_DEVICE_CHARDEV_H
#define KEEL_CORE_DEVICE_CHARDEV_H

#include <rdma/ib_verbs.h>

/* The core loads a missing type by this alias. */
#define MODULE_ALIAS_RDMA_CLIENT(type) MODULE_ALIAS("rdma-client-" type)

struct ib_chardev_info {
	dev_t devt;
	char name[32];			/* under /dev/infiniband */
	u64 abi;
};

struct ib_chardev_type {
	const char *name;		/* "uverbs", "rdma_cm" */
	bool global;			/* one node for all devices */
	/*
	 * @device is held, or NULL for a global type; @port is valid, or -1 if the
	 * request named none. May sleep. Returns 0 or a negative errno.
	 */
	int (*describe)(struct ib_device *device, int port, struct ib_chardev_info *info);
	struct list_head list;		/* the core's */
};

/* Both may sleep. After unregistration describe is not running. */
void ib_chardev_register(struct ib_chardev_type *type);
void ib_chardev_unregister(struct ib_chardev_type *type);

int ib_chardev_describe(const char *name, struct ib_device *device, int port,
			struct ib_chardev_info *info);

#endif /* KEEL_CORE_DEVICE_CHARDEV_H */
