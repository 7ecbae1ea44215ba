// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The GID, P_Key and LMC cache. Entries are updated in place, so a refresh
 * needs no memory and readers write nothing.
 */

#include <linux/netdevice.h>
#include <rdma/ib_cache.h>

#include "private.h"

/* Slots are named by 16-bit indices. */
#define MAX_GIDS (U16_MAX + 1)

int ib_cache_alloc(struct ib_device *device, u8 port, struct ib_port_cache *cache)
{
	struct ib_port_attr attr;
	int err = ib_query_port(device, port, &attr);

	if (err)
		return err;
	if (attr.gid_tbl_len < 0 || attr.gid_tbl_len > MAX_GIDS)
		return -EINVAL;

	cache->num_gids = attr.gid_tbl_len;
	cache->num_pkeys = device->query_pkey ? attr.pkey_tbl_len : 0;
	cache->gids = kvcalloc(cache->num_gids, sizeof(*cache->gids), GFP_KERNEL);
	cache->pkeys = kvcalloc(cache->num_pkeys, sizeof(*cache->pkeys), GFP_KERNEL);
	return cache->gids && cache->pkeys ? 0 : -ENOMEM;
}

void ib_cache_free(struct ib_port_cache *cache)
{
	kvfree(cache->gids);
	kvfree(cache->pkeys);
}

static bool gid_is_empty(const union ib_gid *gid)
{
	return !gid->global.subnet_prefix && !gid->global.interface_id;
}

/* What a GID has unless the driver says otherwise. */
static struct ib_gid_attr port_gid_attr(struct ib_device *device, u8 port)
{
	struct ib_gid_attr attr = { .gid_type = IB_GID_TYPE_IB };
	struct net_device *ndev;

	if (!ib_port_is_ethernet(device, port))
		return attr;
	if (device->node_type != RDMA_NODE_RNIC)
		attr.gid_type = IB_GID_TYPE_ROCE;

	ndev = ib_device_get_netdev(device, port);
	if (ndev) {
		attr.ifindex = ndev->ifindex;
		dev_put(ndev);
	}
	return attr;
}

static int refresh_gid(struct ib_device *device, u8 port, int index, struct ib_gid_attr attr)
{
	struct ib_device_core *core = device->core;
	struct ib_cached_gid entry = { .attr = attr };
	int err = ib_query_gid(device, port, index, &entry.gid);

	lockdep_assert_held(&core->refresh_lock);
	if (!err && device->query_gid_attr && !gid_is_empty(&entry.gid))
		err = device->query_gid_attr(device, port, index, &entry.attr);
	if (err)
		return err;

	write_seqlock_irq(&core->cache_lock);
	core->ports[port].cache.gids[index] = entry;
	write_sequnlock_irq(&core->cache_lock);
	return 0;
}

static int refresh_port(struct ib_device *device, u8 port)
{
	struct ib_port_cache *cache = ib_port_cache(device, port);
	struct ib_gid_attr gid_attr = port_gid_attr(device, port);
	struct ib_port_attr attr;
	int i, err;
	u16 pkey;

	err = ib_query_port(device, port, &attr);
	if (err)
		return err;
	WRITE_ONCE(cache->lmc, attr.lmc);

	for (i = 0; i < cache->num_pkeys; i++) {
		err = ib_query_pkey(device, port, i, &pkey);
		if (err)
			return err;
		WRITE_ONCE(cache->pkeys[i], pkey);
	}
	for (i = 0; i < cache->num_gids && !err; i++)
		err = refresh_gid(device, port, i, gid_attr);
	return err;
}

/* On failure, the entries not yet read keep their values. */
int ib_cache_refresh(struct ib_device *device, u8 port)
{
	int err;

	mutex_lock(&device->core->refresh_lock);
	err = refresh_port(device, port);
	mutex_unlock(&device->core->refresh_lock);
	return err;
}

static int read_gid(struct ib_device *device, u8 port, int index, struct ib_cached_gid *entry)
{
	const struct ib_port_cache *cache = ib_port_cache(device, port);
	unsigned int seq;

	if (!cache || index < 0 || index >= cache->num_gids)
		return -EINVAL;

	do {
		seq = read_seqbegin(&device->core->cache_lock);
		*entry = cache->gids[index];
	} while (read_seqretry(&device->core->cache_lock, seq));
	return 0;
}

int ib_get_cached_gid(struct ib_device *device, u8 port_num, int index, union ib_gid *gid)
{
	struct ib_cached_gid entry;
	int err = read_gid(device, port_num, index, &entry);

	if (!err)
		*gid = entry.gid;
	return err;
}
IB_EXPORT(ib_get_cached_gid);

int ib_get_cached_gid_attr(struct ib_device *device, u8 port_num, int index, union ib_gid *gid,
			   struct ib_gid_attr *attr)
{
	struct ib_cached_gid entry;
	int err = read_gid(device, port_num, index, &entry);

	if (err)
		return err;
	if (gid_is_empty(&entry.gid))
		return -ENOENT;

	*gid = entry.gid;
	*attr = entry.attr;
	return 0;
}
IB_EXPORT(ib_get_cached_gid_attr);

static bool attr_matches(const struct ib_gid_attr *attr, const struct ib_gid_attr *wanted)
{
	return !wanted || (attr->gid_type == wanted->gid_type &&
			   (!wanted->ifindex || attr->ifindex == wanted->ifindex));
}

int ib_find_cached_gid_by_port(struct ib_device *device, u8 port_num, const union ib_gid *gid,
			       const struct ib_gid_attr *attr, u16 *index)
{
	struct ib_cached_gid entry;
	int i;

	if (!ib_port_cache(device, port_num))
		return -EINVAL;
	if (gid_is_empty(gid))
		return -ENOENT;

	for (i = 0; !read_gid(device, port_num, i, &entry); i++) {
		if (memcmp(&entry.gid, gid, sizeof(*gid)) || !attr_matches(&entry.attr, attr))
			continue;
		if (index)
			*index = i;
		return 0;
	}
	return -ENOENT;
}
IB_EXPORT(ib_find_cached_gid_by_port);

int ib_find_cached_gid(struct ib_device *device, union ib_gid *gid, u8 *port_num, u16 *index)
{
	unsigned int port;

	for (port = rdma_start_port(device); port <= rdma_end_port(device); port++) {
		if (!ib_find_cached_gid_by_port(device, port, gid, NULL, index)) {
			*port_num = port;
			return 0;
		}
	}
	return -ENOENT;
}
IB_EXPORT(ib_find_cached_gid);

int ib_get_cached_pkey(struct ib_device *device, u8 port_num, int index, u16 *pkey)
{
	const struct ib_port_cache *cache = ib_port_cache(device, port_num);

	if (!cache || index < 0 || index >= cache->num_pkeys)
		return -EINVAL;

	*pkey = READ_ONCE(cache->pkeys[index]);
	return 0;
}
IB_EXPORT(ib_get_cached_pkey);

static int read_pkey(struct ib_device *device, u8 port, u16 index, u16 *pkey)
{
	return ib_get_cached_pkey(device, port, index, pkey);
}

int ib_find_cached_pkey(struct ib_device *device, u8 port_num, u16 pkey, u16 *index)
{
	return ib_search_pkeys(device, port_num, pkey, index, read_pkey);
}
IB_EXPORT(ib_find_cached_pkey);

int ib_get_cached_lmc(struct ib_device *device, u8 port_num, u8 *lmc)
{
	const struct ib_port_cache *cache = ib_port_cache(device, port_num);

	if (!cache)
		return -EINVAL;

	*lmc = READ_ONCE(cache->lmc);
	return 0;
}
IB_EXPORT(ib_get_cached_lmc);
