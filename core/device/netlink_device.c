// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The netlink commands behind "rdma dev", "link", "stat" and "system", and discovery. */

#include <linux/netdevice.h>
#include <net/sock.h>
#include <rdma/ib_cache.h>

#include "chardev.h"
#include "netlink.h"

#define NETNS_SHARED 1

static const char *string_attr(const struct nl_request *req, int type)
{
	return req->attrs[type] ? nla_data(req->attrs[type]) : NULL;
}

static int refuse(struct nl_request *req, const char *why, int err)
{
	req->extack->_msg = why;
	return err;
}

int nl_put_device_name(struct nl_request *req)
{
	char name[IB_DEVICE_NAME_MAX];

	/* A copy, because its length must not change under nla_put_string(). */
	strscpy(name, req->device->name, sizeof(name));
	return nla_put_u32(req->reply, RDMA_NLDEV_ATTR_DEV_INDEX, req->device->index) ?:
	       nla_put_string(req->reply, RDMA_NLDEV_ATTR_DEV_NAME, name);
}

static int put_port_name(struct nl_request *req)
{
	return nl_put_device_name(req) ?:
	       nla_put_u32(req->reply, RDMA_NLDEV_ATTR_PORT_INDEX, req->port);
}

static const char *protocol_name(struct ib_device *device)
{
	if (device->node_type == RDMA_NODE_RNIC)
		return "iw";
	return ib_port_is_ethernet(device, rdma_start_port(device)) ? "roce" : "ib";
}

int nl_get_device(struct nl_request *req)
{
	struct ib_device *device = req->device;
	struct sk_buff *skb = req->reply;
	struct ib_device_attr attr;

	/* A device that has failed must stay visible, and not hide the others from a dump. */
	if (ib_query_device(device, &attr))
		memset(&attr, 0, sizeof(attr));

	return nl_put_device_name(req) ?:
	       nla_put_u32(skb, RDMA_NLDEV_ATTR_PORT_INDEX, rdma_end_port(device)) ?:
	       nla_put_u8(skb, RDMA_NLDEV_ATTR_DEV_NODE_TYPE, device->node_type) ?:
	       nla_put_string(skb, RDMA_NLDEV_ATTR_DEV_PROTOCOL, protocol_name(device)) ?:
	       nl_put_u64(skb, RDMA_NLDEV_ATTR_CAP_FLAGS, (u32)attr.device_cap_flags) ?:
	       nl_put_u64(skb, RDMA_NLDEV_ATTR_NODE_GUID, be64_to_cpu(device->node_guid)) ?:
	       nl_put_u64(skb, RDMA_NLDEV_ATTR_SYS_IMAGE_GUID, be64_to_cpu(attr.sys_image_guid));
}

int nl_set_device(struct nl_request *req)
{
	const char *name = string_attr(req, RDMA_NLDEV_ATTR_DEV_NAME);

	if (!name)
		return refuse(req, "Only a device's name can be changed", -EOPNOTSUPP);
	return ib_device_rename(req->device, name);
}

static int put_subnet(struct nl_request *req, const struct ib_port_attr *attr)
{
	struct sk_buff *skb = req->reply;
	union ib_gid gid = {};

	if (ib_port_is_ethernet(req->device, req->port))
		return 0;

	ib_get_cached_gid(req->device, req->port, 0, &gid);
	return nl_put_u64(skb, RDMA_NLDEV_ATTR_CAP_FLAGS, attr->port_cap_flags) ?:
	       nl_put_u64(skb, RDMA_NLDEV_ATTR_SUBNET_PREFIX,
			  be64_to_cpu(gid.global.subnet_prefix)) ?:
	       nla_put_u32(skb, RDMA_NLDEV_ATTR_LID, attr->lid) ?:
	       nla_put_u32(skb, RDMA_NLDEV_ATTR_SM_LID, attr->sm_lid) ?:
	       nla_put_u8(skb, RDMA_NLDEV_ATTR_LMC, attr->lmc);
}

/* An interface's name and index mean nothing in another namespace. */
static int put_netdev(struct nl_request *req)
{
	struct net_device *ndev;
	char name[IFNAMSIZ];
	int ifindex = 0;

	rcu_read_lock();
	ndev = ib_netdev_rcu(req->device, req->port);
	if (ndev && net_eq(dev_net(ndev), sock_net(req->skb->sk))) {
		ifindex = ndev->ifindex;
		strscpy(name, ndev->name, sizeof(name));
	}
	rcu_read_unlock();

	if (!ifindex)
		return 0;
	return nla_put_u32(req->reply, RDMA_NLDEV_ATTR_NDEV_INDEX, ifindex) ?:
	       nla_put_string(req->reply, RDMA_NLDEV_ATTR_NDEV_NAME, name);
}

int nl_get_port(struct nl_request *req)
{
	struct ib_port_attr attr;

	return ib_query_port(req->device, req->port, &attr) ?:
	       put_port_name(req) ?:
	       nla_put_u8(req->reply, RDMA_NLDEV_ATTR_PORT_STATE, attr.state) ?:
	       nla_put_u8(req->reply, RDMA_NLDEV_ATTR_PORT_PHYS_STATE, attr.phys_state) ?:
	       put_subnet(req, &attr) ?:
	       put_netdev(req);
}

static int put_counter(struct sk_buff *skb, const char *name, u64 value)
{
	struct nlattr *entry = nla_nest_start_noflag(skb, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY);

	if (!entry || nla_put_string(skb, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, name) ||
	    nl_put_u64(skb, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, value))
		return -EMSGSIZE;

	nla_nest_end(skb, entry);
	return 0;
}

static int put_counters(struct nl_request *req, const u64 *values, unsigned int count)
{
	struct nlattr *table = nla_nest_start_noflag(req->reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	unsigned int i;

	if (!table)
		return -EMSGSIZE;

	for (i = 0; i < count; i++)
		if (put_counter(req->reply, req->device->counter_names[i], values[i]))
			return -EMSGSIZE;
	nla_nest_end(req->reply, table);
	return 0;
}

int nl_get_counters(struct nl_request *req)
{
	u64 *values;
	int err;

	if (req->attrs[RDMA_NLDEV_ATTR_STAT_RES])
		return refuse(req, "Counters are kept for ports, not for objects", -EOPNOTSUPP);
	/* An error would stop "rdma stat" short of the other devices. */
	if (!req->device->get_counters)
		return put_port_name(req) ?: put_counters(req, NULL, 0);

	values = ib_read_counters(req->device, req->port);
	if (!values)
		return -ENOMEM;

	err = put_port_name(req) ?: put_counters(req, values, req->device->num_counters);
	kfree(values);
	return err;
}

int nl_get_chardev(struct nl_request *req)
{
	const char *type = string_attr(req, RDMA_NLDEV_ATTR_CHARDEV_TYPE);
	struct ib_chardev_info info = {};
	struct sk_buff *skb = req->reply;
	int err;

	if (!type)
		return -EINVAL;

	err = ib_chardev_describe(type, req->device, req->port, &info) ?:
	      nl_put_u64(skb, RDMA_NLDEV_ATTR_CHARDEV, huge_encode_dev(info.devt)) ?:
	      nl_put_u64(skb, RDMA_NLDEV_ATTR_CHARDEV_ABI, info.abi) ?:
	      nla_put_string(skb, RDMA_NLDEV_ATTR_CHARDEV_NAME, info.name);
	if (!err && req->device)
		err = nla_put_u32(skb, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID, req->device->driver_id);
	return err;
}

int nl_new_link(struct nl_request *req)
{
	const char *ndev_name = string_attr(req, RDMA_NLDEV_ATTR_NDEV_NAME);
	const char *type = string_attr(req, RDMA_NLDEV_ATTR_LINK_TYPE);
	const char *name = string_attr(req, RDMA_NLDEV_ATTR_DEV_NAME);
	struct net_device *ndev;
	int err;

	/* A hold on a device here could block its deletion, which we would then wait for. */
	if (!name || !type || !ndev_name || req->device)
		return refuse(req, "A link takes a name, a type and an interface", -EINVAL);

	ndev = dev_get_by_name(sock_net(req->skb->sk), ndev_name);
	if (!ndev)
		return refuse(req, "No such network interface", -ENODEV);

	err = ib_link_add(type, name, ndev);
	dev_put(ndev);
	return err;
}

int nl_delete_link(struct nl_request *req)
{
	u32 index = req->device->index;

	/* Deleting waits for every hold, ours included. */
	ib_device_put(req->device);
	req->device = NULL;

	if (ib_link_delete(index))
		return refuse(req, "The device was not made by adding a link", -EOPNOTSUPP);
	return 0;
}

/* COPY_ON_FORK: fork() gives the child its own copy of pinned pages. */
int nl_get_system(struct nl_request *req)
{
	return nla_put_u8(req->reply, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, NETNS_SHARED) ?:
	       nla_put_u8(req->reply, RDMA_NLDEV_SYS_ATTR_COPY_ON_FORK, 1);
}

int nl_set_system(struct nl_request *req)
{
	const struct nlattr *mode = req->attrs[RDMA_NLDEV_SYS_ATTR_NETNS_MODE];

	if (!mode || nla_get_u8(mode) != NETNS_SHARED)
		return refuse(req, "Devices are always shared between namespaces", -EOPNOTSUPP);
	return 0;
}
