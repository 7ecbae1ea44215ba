/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The core's state for each device, shared by the files of this layer. */
#ifndef KEEL_CORE_DEVICE_PRIVATE_H
#define KEEL_CORE_DEVICE_PRIVATE_H

#include <linux/completion.h>
#include <linux/refcount.h>
#include <linux/seqlock.h>
#include <linux/xarray.h>

#include "registry.h"
#include "resource.h"

#define IB_EVENT_TYPES (IB_EVENT_GID_CHANGE + 1)

struct ib_cached_gid {
	union ib_gid gid;
	struct ib_gid_attr attr;
};

/* The lengths are fixed at registration. */
struct ib_port_cache {
	int num_gids;
	int num_pkeys;
	struct ib_cached_gid *gids;
	u16 *pkeys;
	u8 lmc;
};

/* Each possible event has its own queue entry, so that dispatching needs no memory. */
struct ib_event_slot {
	struct list_head node;
	struct ib_event event;
};

struct ib_port_core {
	struct ib_port_cache cache;
	struct ib_event_slot events[IB_EVENT_TYPES];
};

struct ib_res_table {
	struct xarray entries;		/* its lock covers the next two */
	unsigned long count;
	struct ib_res *visited;		/* may not be removed just now */
};

struct ib_device_core {
	struct ib_device *device;
	/* By port number; slot 0 also has the device's events. NULL until registration. */
	struct ib_port_core *ports;

	refcount_t holds;		/* zero unless registered */
	struct completion unheld;
	struct list_head node;		/* registry_lock */
	struct xarray clients;		/* struct attachment by client id; RCU */
	struct xarray netdevs;		/* struct netdev_binding by port; RCU */
	struct list_head sysfs_dirs;	/* newest first */

	struct mutex refresh_lock;	/* one refresh of the cache at a time */
	seqlock_t cache_lock;		/* the GID entries */

	spinlock_t queue_lock;		/* the next two, and the event slots */
	bool events_open;
	struct list_head event_queue;
	struct work_struct event_work;
	spinlock_t handlers_lock;	/* the list, and calls of its members */
	struct list_head handlers;

	struct mutex visit_lock;	/* one visitor of the tables at a time */
	struct ib_res_table resources[IB_RES_KINDS];
};

static inline bool ib_port_is_ethernet(struct ib_device *device, u8 port)
{
	return rdma_port_get_link_layer(device, port) == IB_LINK_LAYER_ETHERNET;
}

/* NULL if there is no such port, or the device has never been registered. */
static inline struct ib_port_cache *ib_port_cache(struct ib_device *device, unsigned int port)
{
	struct ib_port_core *ports = READ_ONCE(device->core->ports);

	return ports && rdma_is_port_valid(device, port) ? &ports[port].cache : NULL;
}

/* cache.c */
int ib_cache_alloc(struct ib_device *device, u8 port, struct ib_port_cache *cache);
void ib_cache_free(struct ib_port_cache *cache);
int ib_cache_refresh(struct ib_device *device, u8 port);

/* device.c */
int ib_device_alloc_ports(struct ib_device *device);

/* event.c */
void ib_events_setup(struct ib_device_core *core);
void ib_events_open(struct ib_device *device);
void ib_events_close(struct ib_device *device);

/* link.c */
int ib_link_add(const char *type, const char *name, struct net_device *ndev);
int ib_link_delete(u32 index);
void ib_links_reap(void);
void ib_links_flush(void);

/* methods.c */
const char *ib_missing_method(const struct ib_device *device);
int ib_check_driver(struct ib_device *device);

/* netdev.c */
void ib_netdev_unbind_all(struct ib_device *device);
struct net_device *ib_netdev_rcu(struct ib_device *device, u8 port);

/* query.c */
u64 *ib_read_counters(struct ib_device *device, u8 port);
int ib_search_pkeys(struct ib_device *device, u8 port, u16 pkey, u16 *index,
		    int (*read)(struct ib_device *device, u8 port, u16 index, u16 *pkey));

/* resource.c */
void ib_res_setup(struct ib_device_core *core);
void ib_res_cleanup(struct ib_device_core *core);
int ib_res_walk(struct ib_device *device, enum ib_res_kind kind, unsigned long *id,
		int (*visit)(struct ib_res *res, void *arg), void *arg);

/* sysfs.c and sysfs_port.c */
extern struct class ib_class;
int ib_sysfs_add_dirs(struct ib_device *device,
		      int (*port_callback)(struct ib_device *, u8, struct kobject *));
void ib_sysfs_remove_dirs(struct ib_device *device);

#endif /* KEEL_CORE_DEVICE_PRIVATE_H */
