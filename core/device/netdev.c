// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The network interface behind a port, and following its state. */

#include <linux/netdevice.h>

#include "../layers.h"
#include "private.h"

struct netdev_binding {
	struct list_head node;
	struct ib_device *device;
	struct net_device *ndev;	/* held */
	u8 port;
	bool up;
	struct rcu_head rcu;
};

/* Covers the list and changes to each device's table. Nests inside RTNL. */
static DEFINE_MUTEX(bindings_lock);
static LIST_HEAD(bindings);

static bool netdev_is_up(const struct net_device *ndev)
{
	return netif_running(ndev) && netif_carrier_ok(ndev);
}

static void announce(struct ib_device *device, u8 port, enum ib_event_type type)
{
	struct ib_event event = { .device = device, .element.port_num = port, .event = type };

	if (!ib_device_try_hold(device))
		return;
	if (rdma_is_port_valid(device, port) && ib_port_is_ethernet(device, port))
		ib_dispatch_event(&event);
	ib_device_put(device);
}

static void set_state(struct netdev_binding *binding, bool up)
{
	lockdep_assert_held(&bindings_lock);
	if (binding->up == up)
		return;

	binding->up = up;
	announce(binding->device, binding->port, up ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
}

/*
 * For one that has left its device's table. A reader may yet take a hold of its
 * own, which is safe: an interface waits a grace period before it counts them.
 */
static void free_binding(struct netdev_binding *binding)
{
	lockdep_assert_held(&bindings_lock);
	list_del(&binding->node);
	dev_put(binding->ndev);
	kfree_rcu(binding, rcu);
}

static void unbind(struct ib_device *device, u8 port)
{
	struct netdev_binding *binding = xa_erase(&device->core->netdevs, port);

	if (binding) {
		set_state(binding, false);
		free_binding(binding);
	}
}

static int bind(struct ib_device *device, struct net_device *ndev, u8 port)
{
	struct netdev_binding *binding, *old;

	/* The state changes before the notifier runs, which then waits for our lock. */
	if (ndev->reg_state > NETREG_REGISTERED)
		return -ENODEV;

	binding = kmalloc(sizeof(*binding), GFP_KERNEL);
	if (!binding)
		return -ENOMEM;

	*binding = (struct netdev_binding){ .device = device, .ndev = ndev, .port = port };
	old = xa_store(&device->core->netdevs, port, binding, GFP_KERNEL);
	if (xa_is_err(old)) {
		kfree(binding);
		return xa_err(old);
	}
	dev_hold(ndev);
	list_add(&binding->node, &bindings);
	if (old) {
		binding->up = old->up;
		free_binding(old);
	}
	set_state(binding, netdev_is_up(ndev));
	return 0;
}

int ib_device_set_netdev(struct ib_device *device, struct net_device *ndev, u8 port)
{
	int err = 0;

	mutex_lock(&bindings_lock);
	if (ndev)
		err = bind(device, ndev, port);
	else
		unbind(device, port);
	mutex_unlock(&bindings_lock);

	/* The cached GIDs name the interface. */
	if (!err)
		announce(device, port, IB_EVENT_GID_CHANGE);
	return err;
}
IB_EXPORT(ib_device_set_netdev);

void ib_netdev_unbind_all(struct ib_device *device)
{
	struct netdev_binding *binding;
	unsigned long port;

	mutex_lock(&bindings_lock);
	xa_for_each(&device->core->netdevs, port, binding)
		unbind(device, port);
	mutex_unlock(&bindings_lock);
}

/* The result is valid until rcu_read_unlock(). */
struct net_device *ib_netdev_rcu(struct ib_device *device, u8 port)
{
	struct netdev_binding *binding = xa_load(&device->core->netdevs, port);

	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "port's netdev read without RCU");
	return binding ? binding->ndev : NULL;
}

struct net_device *ib_device_get_netdev(struct ib_device *device, u8 port)
{
	struct net_device *ndev;

	rcu_read_lock();
	ndev = ib_netdev_rcu(device, port);
	if (ndev)
		dev_hold(ndev);
	rcu_read_unlock();
	return ndev;
}
IB_EXPORT(ib_device_get_netdev);

static int netdev_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *ndev = netdev_notifier_info_to_dev(info);
	struct netdev_binding *binding, *next;

	mutex_lock(&bindings_lock);
	list_for_each_entry_safe(binding, next, &bindings, node) {
		if (binding->ndev != ndev)
			continue;
		if (event == NETDEV_UNREGISTER) {
			unbind(binding->device, binding->port);
			ib_links_reap();
		} else {
			set_state(binding, netdev_is_up(ndev));
		}
	}
	mutex_unlock(&bindings_lock);
	return NOTIFY_DONE;
}

static struct notifier_block netdev_notifier = {
	.notifier_call = netdev_event,
};

int ib_netdev_init(void)
{
	return register_netdevice_notifier(&netdev_notifier);
}

void ib_netdev_exit(void)
{
	unregister_netdevice_notifier(&netdev_notifier);
	ib_links_flush();
}
