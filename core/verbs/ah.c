// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Address handles. Nothing here sleeps. */

#include <linux/bitfield.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <rdma/ib_cache.h>

#include "private.h"

#define GRH_TRAFFIC_CLASS	GENMASK(27, 20)
#define GRH_FLOW_LABEL		GENMASK(19, 0)

static const u8 ipv4_mapped_prefix[12] = { [10] = 0xff, [11] = 0xff };

static void gid_from_ipv4(union ib_gid *gid, __be32 address)
{
	memcpy(gid->raw, ipv4_mapped_prefix, sizeof(ipv4_mapped_prefix));
	memcpy(gid->raw + sizeof(ipv4_mapped_prefix), &address, sizeof(address));
}

bool ib_gid_is_multicast(const union ib_gid *gid)
{
	__be32 address;

	if (memcmp(gid->raw, ipv4_mapped_prefix, sizeof(ipv4_mapped_prefix)))
		return gid->raw[0] == 0xff;

	memcpy(&address, gid->raw + sizeof(ipv4_mapped_prefix), sizeof(address));
	return ipv4_is_multicast(address);
}

/* RoCE has no LIDs, so only a global route names a destination. */
bool ib_port_needs_grh(struct ib_device *device, u8 port)
{
	return rdma_node_get_transport(device->node_type) == RDMA_TRANSPORT_IB &&
	       rdma_port_get_link_layer(device, port) == IB_LINK_LAYER_ETHERNET;
}
IB_EXPORT_INTERNAL(ib_port_needs_grh);

int ib_check_ah_attr(struct ib_device *device, const struct ib_ah_attr *attr)
{
	struct ib_gid_attr sgid_attr;
	union ib_gid sgid;

	if (!rdma_is_port_valid(device, attr->port_num))
		return -EINVAL;
	if (!(attr->ah_flags & IB_AH_GRH))
		return ib_port_needs_grh(device, attr->port_num) ? -EINVAL : 0;
	if (ib_get_cached_gid_attr(device, attr->port_num, attr->grh.sgid_index, &sgid, &sgid_attr))
		return -EINVAL;
	return 0;
}

struct ib_ah *ib_create_ah_user(struct ib_pd *pd, struct ib_ah_attr *attr,
				struct ib_uobject *uobject)
{
	struct ib_device *device = pd->device;
	int err = device->create_ah ? ib_check_ah_attr(device, attr) : IB_NO_METHOD;
	struct ib_ah *ah = err ? ERR_PTR(err) : device->create_ah(pd, attr);

	if (IS_ERR(ah))
		return ah;

	ah->device = device;
	ah->pd = pd;
	ah->uobject = uobject;
	atomic_inc(&pd->usecnt);
	return ah;
}
IB_EXPORT_INTERNAL(ib_create_ah_user);

struct ib_ah *ib_create_ah(struct ib_pd *pd, struct ib_ah_attr *ah_attr)
{
	return ib_create_ah_user(pd, ah_attr, NULL);
}
IB_EXPORT(ib_create_ah);

int ib_modify_ah(struct ib_ah *ah, struct ib_ah_attr *ah_attr)
{
	if (!ah->device->modify_ah)
		return IB_NO_METHOD;
	return ib_check_ah_attr(ah->device, ah_attr) ?: ah->device->modify_ah(ah, ah_attr);
}
IB_EXPORT(ib_modify_ah);

int ib_query_ah(struct ib_ah *ah, struct ib_ah_attr *ah_attr)
{
	if (!ah->device->query_ah)
		return IB_NO_METHOD;

	memset(ah_attr, 0, sizeof(*ah_attr));
	return ah->device->query_ah(ah, ah_attr);
}
IB_EXPORT(ib_query_ah);

int ib_destroy_ah(struct ib_ah *ah)
{
	struct ib_pd *pd = ah->pd;
	int err = ah->device->destroy_ah(ah);

	if (!err)
		atomic_dec(&pd->usecnt);
	return err;
}
IB_EXPORT(ib_destroy_ah);

/* Each fills in the route back, and gives the GID that the datagram was sent to. */
static void reverse_grh(const struct ib_grh *grh, struct ib_global_route *route,
			union ib_gid *local)
{
	u32 first_word = be32_to_cpu(grh->version_tclass_flow);

	route->dgid = grh->sgid;
	route->traffic_class = FIELD_GET(GRH_TRAFFIC_CLASS, first_word);
	route->flow_label = FIELD_GET(GRH_FLOW_LABEL, first_word);
	*local = grh->dgid;
}

static void reverse_ipv4(const struct ib_grh *grh, struct ib_global_route *route,
			 union ib_gid *local)
{
	const struct iphdr *ip = (const void *)(grh + 1) - sizeof(*ip);

	gid_from_ipv4(&route->dgid, ip->saddr);
	route->traffic_class = ip->tos;
	gid_from_ipv4(local, ip->daddr);
}

static int reverse_route(struct ib_device *device, u8 port, const struct ib_wc *wc,
			 const struct ib_grh *grh, struct ib_global_route *route)
{
	static const struct ib_gid_attr roce_v2 = { .gid_type = IB_GID_TYPE_ROCE_UDP_ENCAP };
	enum rdma_network_type type = RDMA_NETWORK_IB;
	union ib_gid local;
	u16 index;
	int err;

	if (wc->wc_flags & IB_WC_WITH_NETWORK_HDR_TYPE)
		type = wc->network_hdr_type;
	if (type == RDMA_NETWORK_IPV4)
		reverse_ipv4(grh, route, &local);
	else
		reverse_grh(grh, route, &local);
	route->hop_limit = U8_MAX;

	/* The answer to a multicast comes from the port's first GID. */
	if (ib_gid_is_multicast(&local))
		return 0;

	err = ib_find_cached_gid_by_port(device, port, &local,
					 type >= RDMA_NETWORK_IPV4 ? &roce_v2 : NULL, &index);
	if (err || index > U8_MAX)
		return err ?: -ENOENT;

	route->sgid_index = index;
	return 0;
}

int ib_init_ah_from_wc(struct ib_device *device, u8 port_num, struct ib_wc *wc,
		       struct ib_grh *grh, struct ib_ah_attr *ah_attr)
{
	*ah_attr = (struct ib_ah_attr){
		.dlid = wc->slid,
		.sl = wc->sl,
		.src_path_bits = wc->dlid_path_bits,
		.port_num = port_num,
	};
	if (!(wc->wc_flags & IB_WC_GRH))
		return 0;

	ah_attr->ah_flags = IB_AH_GRH;
	return reverse_route(device, port_num, wc, grh, &ah_attr->grh);
}
IB_EXPORT(ib_init_ah_from_wc);

struct ib_ah *ib_create_ah_from_wc(struct ib_pd *pd, struct ib_wc *wc, struct ib_grh *grh,
				   u8 port_num)
{
	struct ib_ah_attr attr;
	int err = ib_init_ah_from_wc(pd->device, port_num, wc, grh, &attr);

	return err ? ERR_PTR(err) : ib_create_ah(pd, &attr);
}
IB_EXPORT(ib_create_ah_from_wc);
