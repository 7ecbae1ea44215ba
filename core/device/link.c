// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Link types, and the software devices that "rdma link add" makes from them. */

#include <linux/kmod.h>
#include <linux/netdevice.h>

#include "private.h"

struct link_type {
	struct list_head node;
	const struct rdma_link_ops *ops;
};

struct link {
	struct list_head node;
	const struct rdma_link_ops *ops;
	struct ib_device *device;
};

/* Covers both lists, and is held around the drivers' callbacks. Outermost. */
static DEFINE_MUTEX(links_lock);
static LIST_HEAD(types);
static LIST_HEAD(links);

static struct link_type *find_type(const char *name)
{
	struct link_type *type;

	lockdep_assert_held(&links_lock);
	list_for_each_entry(type, &types, node)
		if (!strcmp(type->ops->type, name))
			return type;
	return NULL;
}

static bool link_is_on(const struct link *link, const struct net_device *ndev)
{
	bool same;

	rcu_read_lock();
	same = ib_netdev_rcu(link->device, rdma_start_port(link->device)) == ndev;
	rcu_read_unlock();
	return same;
}

static void delete_link(struct link *link)
{
	lockdep_assert_held(&links_lock);
	list_del(&link->node);
	link->ops->dellink(link->device);
	kfree(link);
}

static int create_link(const struct rdma_link_ops *ops, const char *name, struct net_device *ndev)
{
	struct ib_device *device;
	struct link *link;

	list_for_each_entry(link, &links, node)
		if (link->ops == ops && link_is_on(link, ndev))
			return -EEXIST;

	link = kmalloc(sizeof(*link), GFP_KERNEL);
	if (!link)
		return -ENOMEM;

	device = ops->newlink(name, ndev);
	if (IS_ERR(device)) {
		kfree(link);
		return PTR_ERR(device);
	}
	link->ops = ops;
	link->device = device;
	list_add_tail(&link->node, &links);

	if (link_is_on(link, NULL)) {
		delete_link(link);
		return -ENODEV;
	}
	return 0;
}

/* The caller holds @ndev. Returns -EOPNOTSUPP if no module provides the type. */
int ib_link_add(const char *type_name, const char *name, struct net_device *ndev)
{
	struct link_type *type;
	int err = -EOPNOTSUPP;

	if (!ib_device_name_valid(name))
		return -EINVAL;

	mutex_lock(&links_lock);
	if (!find_type(type_name)) {
		mutex_unlock(&links_lock);
		request_module("rdma-link-%s", type_name);
		mutex_lock(&links_lock);
	}
	type = find_type(type_name);
	if (type && try_module_get(type->ops->owner)) {
		err = create_link(type->ops, name, ndev);
		module_put(type->ops->owner);
	}
	mutex_unlock(&links_lock);
	return err;
}

/* Returns -ENODEV if no link has that device index. */
int ib_link_delete(u32 index)
{
	struct link *link;
	int err = -ENODEV;

	mutex_lock(&links_lock);
	list_for_each_entry(link, &links, node) {
		if (link->device->index == index) {
			delete_link(link);
			err = 0;
			break;
		}
	}
	mutex_unlock(&links_lock);
	return err;
}

static void reap_links(struct work_struct *work)
{
	struct link *link, *next;

	mutex_lock(&links_lock);
	list_for_each_entry_safe(link, next, &links, node)
		if (link_is_on(link, NULL))
			delete_link(link);
	mutex_unlock(&links_lock);
}

static DECLARE_WORK(reap_work, reap_links);

/* Deletes the links that have lost their interface. Deferred: the caller has RTNL. */
void ib_links_reap(void)
{
	queue_work(system_long_wq, &reap_work);
}

void ib_links_flush(void)
{
	flush_work(&reap_work);
}

int rdma_link_register(const struct rdma_link_ops *ops)
{
	struct link_type *type = kmalloc(sizeof(*type), GFP_KERNEL);
	int err = 0;

	if (!type)
		return -ENOMEM;

	type->ops = ops;
	mutex_lock(&links_lock);
	if (find_type(ops->type))
		err = -EEXIST;
	else
		list_add_tail(&type->node, &types);
	mutex_unlock(&links_lock);

	if (err)
		kfree(type);
	return err;
}
IB_EXPORT(rdma_link_register);

void rdma_link_unregister(const struct rdma_link_ops *ops)
{
	struct link *link, *previous;
	struct link_type *type;

	mutex_lock(&links_lock);
	list_for_each_entry_safe_reverse(link, previous, &links, node)
		if (link->ops == ops)
			delete_link(link);

	type = find_type(ops->type);
	if (!WARN_ON(!type || type->ops != ops)) {
		list_del(&type->node);
		kfree(type);
	}
	mutex_unlock(&links_lock);
}
IB_EXPORT(rdma_link_unregister);
