/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Devices that sit on a network interface. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_LINK_H
#define KEEL_RDMA_VERBS_LINK_H

#include <rdma/ib_abi.h>

struct ib_device;
struct net_device;

/*
 * A type for "rdma link add", whose module has the alias "rdma-link-TYPE".
 * The callbacks may sleep, and run one at a time without RTNL.
 */
struct rdma_link_ops {
	const char *type;
	struct module *owner;
	/* Returns a registered device with @ndev bound to its first port, or an ERR_PTR(). */
	struct ib_device *(*newlink)(const char *name, struct net_device *ndev);
	/* Unregisters and deallocates it. Called once for each link. */
	void (*dellink)(struct ib_device *device);
	u64 reserved[4];
};

#define MODULE_ALIAS_RDMA_LINK(type) MODULE_ALIAS("rdma-link-" type)

/**
 * rdma_link_register() - Offer a link type
 * @ops: in use until it is unregistered
 *
 * A link is deleted on request, or when its interface is unregistered or
 * leaves its namespace. An interface carries at most one link of each type.
 *
 * Context: May sleep. Not under RTNL.
 * Return: 0, -EEXIST if the type is taken, or -ENOMEM.
 */
int rdma_link_register(const struct rdma_link_ops *ops);

/**
 * rdma_link_unregister() - Withdraw a link type and delete its links
 * @ops: the type; no callback runs once this returns
 *
 * Context: May sleep. Not under RTNL.
 */
void rdma_link_unregister(const struct rdma_link_ops *ops);

/**
 * ib_device_set_netdev() - Bind a port to a network interface
 * @device: the device, registered or not
 * @ndev: the interface, or NULL to unbind
 * @port: the port
 *
 * The core holds @ndev until it is unregistered or @device is deallocated. For
 * an Ethernet port it dispatches IB_EVENT_PORT_ACTIVE and IB_EVENT_PORT_ERR as
 * the interface starts and stops running with a carrier.
 *
 * Context: May sleep.
 * Return: 0, -ENODEV if @ndev is being unregistered, or -ENOMEM.
 */
int ib_device_set_netdev(struct ib_device *device, struct net_device *ndev, u8 port);

/**
 * ib_device_get_netdev() - Find a port's network interface
 * @device: the device
 * @port: the port
 *
 * Context: Any.
 * Return: the interface, for a prompt dev_put(), or NULL.
 */
struct net_device *ib_device_get_netdev(struct ib_device *device, u8 port);

#endif /* KEEL_RDMA_VERBS_LINK_H */
