// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The memory of a device, which outlasts its registration. */

#include "private.h"

static void free_ports(struct ib_port_core *ports, unsigned int count)
{
	unsigned int port;

	for (port = 0; ports && port < count; port++)
		ib_cache_free(&ports[port].cache);
	kvfree(ports);
}

/* Sizes the per-port state, on the first attempt to register. */
int ib_device_alloc_ports(struct ib_device *device)
{
	unsigned int port, count = rdma_end_port(device) + 1;
	struct ib_port_core *ports;
	int err;

	if (device->core->ports)
		return 0;

	ports = kvcalloc(count, sizeof(*ports), GFP_KERNEL);
	if (!ports)
		return -ENOMEM;

	for (port = rdma_start_port(device); port <= rdma_end_port(device); port++) {
		err = ib_cache_alloc(device, port, &ports[port].cache);
		if (err) {
			free_ports(ports, count);
			return err;
		}
	}
	/* The driver may be looking at the cache already: pairs with ib_port_cache(). */
	smp_store_release(&device->core->ports, ports);
	return 0;
}

static void release_device(struct device *dev)
{
	struct ib_device *device = container_of(dev, struct ib_device, dev);
	struct ib_device_core *core = device->core;

	ib_res_cleanup(core);
	xa_destroy(&core->clients);
	xa_destroy(&core->netdevs);
	free_ports(core->ports, rdma_end_port(device) + 1);
	kfree(core);
	kfree(device);
}

static struct ib_device_core *alloc_core(struct ib_device *device)
{
	struct ib_device_core *core = kzalloc(sizeof(*core), GFP_KERNEL);

	if (!core)
		return NULL;

	core->device = device;
	init_completion(&core->unheld);
	INIT_LIST_HEAD(&core->node);
	xa_init(&core->clients);
	xa_init(&core->netdevs);
	INIT_LIST_HEAD(&core->sysfs_dirs);
	mutex_init(&core->refresh_lock);
	seqlock_init(&core->cache_lock);
	ib_events_setup(core);
	ib_res_setup(core);
	return core;
}

struct ib_device *ib_alloc_device(size_t size)
{
	struct ib_device *device;

	if (WARN_ON(size < sizeof(*device)))
		return NULL;

	device = kzalloc(size, GFP_KERNEL);
	if (!device)
		return NULL;

	device->core = alloc_core(device);
	if (!device->core) {
		kfree(device);
		return NULL;
	}
	device_initialize(&device->dev);
	device->dev.class = &ib_class;
	device->dev.release = release_device;
	return device;
}
IB_EXPORT(ib_alloc_device);

void ib_dealloc_device(struct ib_device *device)
{
	if (WARN_ON(refcount_read(&device->core->holds)))
		ib_unregister_device(device);

	ib_netdev_unbind_all(device);
	put_device(&device->dev);
}
IB_EXPORT(ib_dealloc_device);
