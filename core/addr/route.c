// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the routing and neighbour tables say about a destination right now. */

#include <net/neighbour.h>
#include <net/route.h>

#include "addr.h"

static void set_ip(union addr_sock *addr, const struct in6_addr *ip)
{
	if (addr->sa.sa_family == AF_INET6)
		addr->in6.sin6_addr = *ip;
	else
		addr->in.sin_addr.s_addr = ip->s6_addr32[3];
}

static void set_ipv4(union addr_sock *addr, __be32 ipv4)
{
	struct in6_addr ip;

	ipv6_addr_set_v4mapped(ipv4, &ip);
	set_ip(addr, &ip);
}

static void set_loopback(union addr_sock *addr)
{
	static const struct in6_addr ipv6_loopback = IN6ADDR_LOOPBACK_INIT;

	if (addr_is_ipv4(addr))
		set_ipv4(addr, htonl(INADDR_LOOPBACK));
	else
		set_ip(addr, &ipv6_loopback);
}

/* As for a socket, a wildcard destination means this host. */
static void aim_at_this_host(struct addr_path *path)
{
	__be16 port = path->dst.in.sin_port;

	if (addr_is_any(&path->src)) {
		set_loopback(&path->dst);
	} else {
		path->dst = path->src;
		path->dst.in.sin_port = port;
	}
}

static int settle_scope(struct addr_path *path, union addr_sock *addr)
{
	if (!addr_is_link_local(addr))
		return 0;
	if (!addr->in6.sin6_scope_id)
		addr->in6.sin6_scope_id = path->ifindex;
	return path->ifindex && addr->in6.sin6_scope_id == path->ifindex ? 0 : -EINVAL;
}

/* Checks and copies the caller's addresses. @src may be NULL or AF_UNSPEC. */
int addr_path_init(struct addr_path *path, struct net *net, const struct sockaddr *src,
		   const struct sockaddr *dst, int ifindex)
{
	int err = addr_check_family(dst);

	if (err)
		return err;

	*path = (struct addr_path){ .net = net, .src.sa.sa_family = dst->sa_family };
	addr_copy(&path->dst, dst);
	if (src && src->sa_family != AF_UNSPEC) {
		if (src->sa_family != dst->sa_family)
			return -EINVAL;
		addr_copy(&path->src, src);
	}
	if (addr_is_any(&path->dst))
		aim_at_this_host(path);
	if (!addr_is_any(&path->src) && addr_is_ipv4(&path->src) != addr_is_ipv4(&path->dst))
		return -EINVAL;

	path->ifindex = ifindex ?: addr_scope(&path->src) ?: addr_scope(&path->dst);
	return settle_scope(path, &path->src) ?: settle_scope(path, &path->dst);
}

static struct dst_entry *route_ipv4(struct addr_path *path)
{
	struct flowi4 flow = {
		.flowi4_oif = path->ifindex,
		.saddr = addr_ip(&path->src).s6_addr32[3],
		.daddr = addr_ip(&path->dst).s6_addr32[3],
	};
	struct rtable *route = ip_route_output_key(path->net, &flow);

	if (IS_ERR(route))
		return ERR_CAST(route);
	set_ipv4(&path->src, flow.saddr);
	return &route->dst;
}

static struct dst_entry *route_ipv6(struct addr_path *path)
{
	struct flowi6 flow = {
		.flowi6_oif = path->ifindex,
		.daddr = path->dst.in6.sin6_addr,
	};
	struct dst_entry *route;

	if (!IS_ENABLED(CONFIG_IPV6))
		return ERR_PTR(-EAFNOSUPPORT);

	if (!addr_is_any(&path->src))
		flow.saddr = path->src.in6.sin6_addr;
	route = ip6_dst_lookup_flow(path->net, NULL, &flow, NULL);
	if (IS_ERR(route))
		return route;

	path->src.in6.sin6_addr = flow.saddr;
	if (addr_is_link_local(&path->src))
		path->src.in6.sin6_scope_id = path->ifindex ?: route->dev->ifindex;
	return route;
}

static int describe_source(struct addr_path *path)
{
	path->link.bound_dev_if = addr_scope(&path->src);
	return rdma_translate_ip_net(path->net, &path->src.sa, &path->link);
}

static void describe_local_destination(struct addr_path *path)
{
	struct net_device *owner;

	rcu_read_lock();
	owner = addr_owner_rcu(path->net, &path->dst, 0);
	if (owner)
		memcpy(path->link.dst_dev_addr, owner->dev_addr, owner->addr_len);
	rcu_read_unlock();
}

static int describe_next_hop(struct addr_path *path, struct dst_entry *route,
			     struct neighbour **silent)
{
	struct in6_addr ip = addr_ip(&path->dst);
	struct neighbour *neigh;
	bool known;

	if (route->dev->flags & IFF_LOOPBACK) {
		describe_local_destination(path);
		return 0;
	}
	if (route->dev->flags & IFF_NOARP || !route->dev->addr_len)
		return 0;

	neigh = dst_neigh_lookup(route, &ip.s6_addr32[addr_is_ipv4(&path->dst) ? 3 : 0]);
	if (!neigh)
		return -ENOBUFS;
	known = READ_ONCE(neigh->nud_state) & NUD_VALID;
	if (known)
		neigh_ha_snapshot(path->link.dst_dev_addr, neigh, neigh->dev);

	if (!known && silent)
		*silent = neigh;
	else
		neigh_release(neigh);
	return known ? 0 : -EINPROGRESS;
}

/*
 * Sends nothing and waits for nothing. -EINPROGRESS means that the next hop's
 * address is not known; that neighbour is then returned, held, in @silent
 * unless that is NULL.
 */
int addr_lookup(struct addr_path *path, struct neighbour **silent)
{
	bool source_given = !addr_is_any(&path->src);
	struct dst_entry *route;
	int err;

	err = source_given ? describe_source(path) : 0;
	if (err)
		return err;

	route = addr_is_ipv4(&path->dst) ? route_ipv4(path) : route_ipv6(path);
	if (IS_ERR(route))
		return PTR_ERR(route);

	err = source_given ? 0 : describe_source(path);
	if (!err)
		err = describe_next_hop(path, route, silent);
	dst_release(route);
	return err;
}
