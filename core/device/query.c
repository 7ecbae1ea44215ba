// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The attributes of devices and ports, straight from the driver. */

#include "private.h"

#define PKEY_FULL_MEMBER 0x8000

enum rdma_transport_type rdma_node_get_transport(enum rdma_node_type node_type)
{
	return node_type == RDMA_NODE_RNIC ? RDMA_TRANSPORT_IWARP : RDMA_TRANSPORT_IB;
}
IB_EXPORT(rdma_node_get_transport);

enum rdma_link_layer rdma_port_get_link_layer(struct ib_device *device, u8 port_num)
{
	if (device->get_link_layer)
		return device->get_link_layer(device, port_num);
	if (device->node_type == RDMA_NODE_RNIC)
		return IB_LINK_LAYER_ETHERNET;
	return IB_LINK_LAYER_INFINIBAND;
}
IB_EXPORT(rdma_port_get_link_layer);

int ib_query_device(struct ib_device *device, struct ib_device_attr *device_attr)
{
	memset(device_attr, 0, sizeof(*device_attr));
	return device->query_device(device, device_attr);
}
IB_EXPORT(ib_query_device);

int ib_modify_device(struct ib_device *device, int device_modify_mask,
		     struct ib_device_modify *device_modify)
{
	if (device->modify_device)
		return device->modify_device(device, device_modify_mask, device_modify);
	if (device_modify_mask != IB_DEVICE_MODIFY_NODE_DESC)
		return IB_NO_METHOD;

	memcpy(device->node_desc, device_modify->node_desc, sizeof(device->node_desc));
	return 0;
}
IB_EXPORT(ib_modify_device);

int ib_query_port(struct ib_device *device, u8 port_num, struct ib_port_attr *port_attr)
{
	if (!rdma_is_port_valid(device, port_num))
		return -EINVAL;

	memset(port_attr, 0, sizeof(*port_attr));
	return device->query_port(device, port_num, port_attr);
}
IB_EXPORT(ib_query_port);

int ib_modify_port(struct ib_device *device, u8 port_num, int port_modify_mask,
		   struct ib_port_modify *port_modify)
{
	if (!device->modify_port)
		return IB_NO_METHOD;
	if (!rdma_is_port_valid(device, port_num))
		return -EINVAL;
	return device->modify_port(device, port_num, port_modify_mask, port_modify);
}
IB_EXPORT(ib_modify_port);

int ib_query_gid(struct ib_device *device, u8 port_num, int index, union ib_gid *gid)
{
	const struct ib_port_cache *sizes = ib_port_cache(device, port_num);

	if (!sizes || index < 0 || index >= sizes->num_gids)
		return -EINVAL;

	memset(gid, 0, sizeof(*gid));
	return device->query_gid(device, port_num, index, gid);
}
IB_EXPORT(ib_query_gid);

int ib_query_pkey(struct ib_device *device, u8 port_num, u16 index, u16 *pkey)
{
	const struct ib_port_cache *sizes = ib_port_cache(device, port_num);

	if (!sizes || index >= sizes->num_pkeys)
		return -EINVAL;
	return device->query_pkey(device, port_num, index, pkey);
}
IB_EXPORT(ib_query_pkey);

/* Returns the slot, or a negative errno. */
static int search_gids(struct ib_device *device, u8 port, const union ib_gid *gid)
{
	const struct ib_port_cache *sizes = ib_port_cache(device, port);
	union ib_gid entry;
	int i, err;

	for (i = 0; sizes && i < sizes->num_gids; i++) {
		err = ib_query_gid(device, port, i, &entry);
		if (err)
			return err;
		if (!memcmp(&entry, gid, sizeof(entry)))
			return i;
	}
	return -ENOENT;
}

int ib_find_gid(struct ib_device *device, union ib_gid *gid, u8 *port_num, u16 *index)
{
	unsigned int port;

	for (port = rdma_start_port(device); port <= rdma_end_port(device); port++) {
		int slot = search_gids(device, port, gid);

		if (slot == -ENOENT)
			continue;
		if (slot < 0)
			return slot;

		*port_num = port;
		if (index)
			*index = slot;
		return 0;
	}
	return -ENOENT;
}
IB_EXPORT(ib_find_gid);

int ib_search_pkeys(struct ib_device *device, u8 port, u16 pkey, u16 *index,
		    int (*read)(struct ib_device *device, u8 port, u16 index, u16 *pkey))
{
	const struct ib_port_cache *sizes = ib_port_cache(device, port);
	int i, err, found = -1;
	u16 entry;

	if (!sizes)
		return -EINVAL;

	for (i = 0; i < sizes->num_pkeys; i++) {
		err = read(device, port, i, &entry);
		if (err)
			return err;
		if (entry == (pkey | PKEY_FULL_MEMBER)) {
			found = i;
			break;
		}
		if (entry == (pkey & ~PKEY_FULL_MEMBER) && found < 0)
			found = i;
	}
	if (found < 0)
		return -ENOENT;

	*index = found;
	return 0;
}

int ib_find_pkey(struct ib_device *device, u8 port_num, u16 pkey, u16 *index)
{
	return ib_search_pkeys(device, port_num, pkey, index, ib_query_pkey);
}
IB_EXPORT(ib_find_pkey);

/* Returns num_counters values, for kfree(); or NULL. */
u64 *ib_read_counters(struct ib_device *device, u8 port)
{
	u64 *values = kcalloc(device->num_counters, sizeof(*values), GFP_KERNEL);

	if (values)
		device->get_counters(device, port, values);
	return values;
}
