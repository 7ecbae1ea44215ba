/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Address resolution, as seen by the rest of ib_core.
 *
 * IPv4 addresses are compared and looked up in their IPv6-mapped form, so that
 * both families, and mapped addresses from users, share one code path.
 */
#ifndef CORE_ADDR_H
#define CORE_ADDR_H

#include <net/ipv6.h>
#include <rdma/ib_addr.h>

union addr_sock {
	struct sockaddr sa;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
};

/* A question for addr_lookup(), which completes @src and fills in @link. */
struct addr_path {
	struct net *net;
	union addr_sock src;
	union addr_sock dst;
	int ifindex;			/* the only interface to consider, or 0 */
	struct rdma_dev_addr link;
};

static inline const union addr_sock *addr_sock(const void *sockaddr)
{
	return sockaddr;
}

/* Reads no more of @from than its family implies, and leaves no stray bytes. */
static inline void addr_copy(void *to, const void *from)
{
	const union addr_sock *source = from;
	union addr_sock copy = {};

	if (source->sa.sa_family == AF_INET6) {
		copy.in6 = source->in6;
	} else {
		copy.in.sin_family = source->in.sin_family;
		copy.in.sin_port = source->in.sin_port;
		copy.in.sin_addr = source->in.sin_addr;
	}
	memcpy(to, &copy, sizeof(copy));
}

static inline struct in6_addr addr_ip(const union addr_sock *addr)
{
	struct in6_addr ip;

	if (addr->sa.sa_family == AF_INET6)
		return addr->in6.sin6_addr;
	ipv6_addr_set_v4mapped(addr->in.sin_addr.s_addr, &ip);
	return ip;
}

static inline bool addr_is_ipv4(const union addr_sock *addr)
{
	return addr->sa.sa_family != AF_INET6 || ipv6_addr_v4mapped(&addr->in6.sin6_addr);
}

static inline bool addr_is_any(const union addr_sock *addr)
{
	struct in6_addr ip = addr_ip(addr);

	return addr_is_ipv4(addr) ? !ip.s6_addr32[3] : ipv6_addr_any(&ip);
}

static inline bool addr_is_link_local(const union addr_sock *addr)
{
	return addr->sa.sa_family == AF_INET6 &&
	       (ipv6_addr_type(&addr->in6.sin6_addr) & IPV6_ADDR_LINKLOCAL);
}

/* The interface that a link-local address names, or 0. */
static inline int addr_scope(const union addr_sock *addr)
{
	return addr_is_link_local(addr) ? addr->in6.sin6_scope_id : 0;
}

/* Both families keep the port in the same place. */
static inline u16 addr_port(const union addr_sock *addr)
{
	return ntohs(addr->in.sin_port);
}

/* local.c */
int addr_check_family(const struct sockaddr *addr);
struct net_device *addr_owner_rcu(struct net *net, const union addr_sock *addr, int ifindex);
int addr_match_port(struct ib_device *device, struct net *net,
		    const union addr_sock *local, u8 *port);
bool addr_device_in_net(struct ib_device *device, const struct net *net);

/* route.c */
int addr_path_init(struct addr_path *path, struct net *net, const struct sockaddr *src,
		   const struct sockaddr *dst, int ifindex);
int addr_lookup(struct addr_path *path, struct neighbour **silent);

#endif /* CORE_ADDR_H */
