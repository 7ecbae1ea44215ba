// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Local addresses: which interface has one, and which RDMA device serves it. */

#include <linux/ethtool.h>
#include <linux/inetdevice.h>
#include <linux/rtnetlink.h>
#include <net/addrconf.h>
#include <rdma/ib_cache.h>

#include "addr.h"

int addr_check_family(const struct sockaddr *addr)
{
	if (addr->sa_family == AF_INET)
		return 0;
	if (addr->sa_family == AF_INET6 && ipv6_mod_enabled())
		return 0;
	return -EAFNOSUPPORT;
}

static struct net_device *ipv4_owner(struct net *net, __be32 ip, struct net_device *only)
{
	struct net_device *first = __ip_dev_find(net, ip, false);
	const struct in_ifaddr *ifa;
	struct in_device *in_dev;

	if (!first || !only || first == only)
		return first;

	/* Several interfaces may have the same address. */
	in_dev = __in_dev_get_rcu(only);
	if (!in_dev)
		return NULL;
	in_dev_for_each_ifa_rcu(ifa, in_dev)
		if (ifa->ifa_local == ip)
			return only;
	return NULL;
}

/* The interface that has @addr. Its scope, or else @ifindex, narrows the search. */
struct net_device *addr_owner_rcu(struct net *net, const union addr_sock *addr, int ifindex)
{
	struct in6_addr ip = addr_ip(addr);
	struct net_device *only = NULL;

	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "the owner is not held");

	ifindex = addr_scope(addr) ?: ifindex;
	if (ifindex) {
		only = dev_get_by_index_rcu(net, ifindex);
		if (!only)
			return NULL;
	}
	if (addr_is_ipv4(addr))
		return ipv4_owner(net, ip.s6_addr32[3], only);
	if (!IS_ENABLED(CONFIG_IPV6) || !ipv6_mod_enabled())
		return NULL;
	return ipv6_dev_find(net, &ip, only);
}

static void copy_hw_addr(unsigned char *to, const unsigned char *from,
			 const struct net_device *dev)
{
	memset(to, 0, MAX_ADDR_LEN);
	memcpy(to, from, dev->addr_len);
}

int rdma_copy_addr(struct rdma_dev_addr *dev_addr, struct net_device *dev,
		   const unsigned char *dst_dev_addr)
{
	copy_hw_addr(dev_addr->src_dev_addr, dev->dev_addr, dev);
	copy_hw_addr(dev_addr->broadcast, dev->broadcast, dev);
	if (dst_dev_addr)
		copy_hw_addr(dev_addr->dst_dev_addr, dst_dev_addr, dev);
	dev_addr->dev_type = dev->type;
	dev_addr->bound_dev_if = dev->ifindex;
	dev_addr->vlan_id = rdma_vlan_dev_vlan_id(dev);
	return 0;
}
IB_EXPORT(rdma_copy_addr);

int rdma_translate_ip_net(struct net *net, const struct sockaddr *addr,
			  struct rdma_dev_addr *dev_addr)
{
	const union addr_sock *local = addr_sock(addr);
	struct net_device *owner;
	int err;

	err = addr_check_family(addr);
	if (err)
		return err;
	if (addr_is_link_local(local) && !addr_scope(local) && !dev_addr->bound_dev_if)
		return -EINVAL;

	rcu_read_lock();
	owner = addr_owner_rcu(net, local, dev_addr->bound_dev_if);
	err = owner ? rdma_copy_addr(dev_addr, owner, NULL) : -EADDRNOTAVAIL;
	rcu_read_unlock();
	return err;
}
IB_EXPORT(rdma_translate_ip_net);

int rdma_translate_ip(struct sockaddr *addr, struct rdma_dev_addr *dev_addr)
{
	return rdma_translate_ip_net(&init_net, addr, dev_addr);
}
IB_EXPORT(rdma_translate_ip);

static bool is_loopback(const union addr_sock *addr)
{
	struct in6_addr ip = addr_ip(addr);

	return ipv6_addr_v4mapped_loopback(&ip) || ipv6_addr_loopback(&ip);
}

static int match_netdev(struct net_device *ndev, struct net *net, const union addr_sock *local)
{
	struct net_device *owner;

	if (!net_eq(dev_net(ndev), net))
		return RDMA_ADDR_MATCH_NONE;
	if (addr_owner_rcu(net, local, ndev->ifindex) == ndev)
		return RDMA_ADDR_MATCH_OWN;
	if (is_loopback(local))
		return RDMA_ADDR_MATCH_LOOPBACK;
	owner = addr_owner_rcu(net, local, 0);
	if (owner && netdev_has_upper_dev_all_rcu(ndev, owner))
		return RDMA_ADDR_MATCH_UPPER;
	return RDMA_ADDR_MATCH_NONE;
}

/*
 * An RNIC driver written for Linux 3.7 names neither itself nor its interfaces.
 * It lives in the initial namespace, and a port's GID starts with its MAC.
 */
static bool is_known_by_mac(const struct ib_device *device, const struct net *net)
{
	return !device->driver_id && device->node_type == RDMA_NODE_RNIC &&
	       net_eq(net, &init_net);
}

static int match_mac(struct ib_device *device, u8 port, const union addr_sock *local)
{
	struct net_device *owner = addr_owner_rcu(&init_net, local, 0);
	union ib_gid gid;

	if (is_loopback(local))
		return RDMA_ADDR_MATCH_LOOPBACK;
	if (owner && owner->addr_len == ETH_ALEN && !ib_get_cached_gid(device, port, 0, &gid) &&
	    !memcmp(gid.raw, owner->dev_addr, ETH_ALEN))
		return RDMA_ADDR_MATCH_OWN;
	return RDMA_ADDR_MATCH_NONE;
}

static int match_one_port(struct ib_device *device, u8 port, struct net *net,
			  const union addr_sock *local)
{
	struct net_device *ndev = ib_device_get_netdev(device, port);
	int match = RDMA_ADDR_MATCH_NONE;

	rcu_read_lock();
	if (ndev) {
		match = match_netdev(ndev, net, local);
		dev_put(ndev);
	} else if (is_known_by_mac(device, net)) {
		match = match_mac(device, port, local);
	}
	rcu_read_unlock();
	return match;
}

/* rdma_addr_match_device(), which also gives the best port if there is a match. */
int addr_match_port(struct ib_device *device, struct net *net,
		    const union addr_sock *local, u8 *port)
{
	int best = RDMA_ADDR_MATCH_NONE;
	unsigned int i;

	for (i = 1; i <= device->phys_port_cnt; i++) {
		int match = match_one_port(device, i, net, local);

		if (match > best) {
			best = match;
			*port = i;
		}
	}
	return best;
}

int rdma_addr_match_device(struct ib_device *device, struct net *net,
			   const struct sockaddr *local)
{
	u8 port;

	if (addr_check_family(local))
		return RDMA_ADDR_MATCH_NONE;
	return addr_match_port(device, net, addr_sock(local), &port);
}
IB_EXPORT(rdma_addr_match_device);

bool addr_device_in_net(struct ib_device *device, const struct net *net)
{
	bool found = false;
	unsigned int port;

	for (port = 1; port <= device->phys_port_cnt && !found; port++) {
		struct net_device *ndev = ib_device_get_netdev(device, port);

		if (ndev) {
			found = net_eq(dev_net(ndev), net);
			dev_put(ndev);
		} else {
			found = is_known_by_mac(device, net);
		}
	}
	return found;
}

int iboe_get_rate(struct net_device *dev)
{
	static const enum ib_rate fastest_first[] = {
		IB_RATE_40_GBPS, IB_RATE_30_GBPS, IB_RATE_20_GBPS, IB_RATE_10_GBPS,
	};
	struct ethtool_link_ksettings link;
	unsigned int i;
	int err;

	rtnl_lock();
	err = __ethtool_get_link_ksettings(dev, &link);
	rtnl_unlock();
	if (err || link.base.speed == (u32)SPEED_UNKNOWN)
		return IB_RATE_PORT_CURRENT;

	for (i = 0; i < ARRAY_SIZE(fastest_first); i++)
		if (ib_rate_to_mbps(fastest_first[i]) <= link.base.speed)
			return fastest_first[i];
	return IB_RATE_PORT_CURRENT;
}
IB_EXPORT(iboe_get_rate);
