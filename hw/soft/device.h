/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The part of a software device that no transport cares about. */
#ifndef SOFT_DEVICE_H
#define SOFT_DEVICE_H

#include <linux/netdevice.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>

#define SOFT_PORT	1

#define SOFT_REGION_CACHE	1024

struct soft_region;

struct soft_device {
	struct ib_device ib;		/* first, for ib_alloc_device() */
	struct xarray regions;		/* by the index in a key */
	u32 next_region;
	u8 mac[ETH_ALEN];		/* made up if the interface has none */
	/* Saves walking @regions. A region keeps its slot, if it got one, for life. */
	struct soft_region *region_cache[SOFT_REGION_CACHE];
};

static inline struct soft_device *to_soft_device(struct ib_device *ibdev)
{
	return container_of(ibdev, struct soft_device, ib);
}

extern struct device *soft_dma_device;

int soft_device_init(struct soft_device *dev, const char *name, struct net_device *netdev);
void soft_query_device(struct ib_device *ibdev, struct ib_device_attr *attr);
int soft_query_port(struct ib_device *ibdev, struct ib_port_attr *attr);

#endif /* SOFT_DEVICE_H */
