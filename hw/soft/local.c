// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <net/ip6_route.h>
#include <net/route.h>
#include <rdma/ib_verbs.h>

#include "local.h"

static bool ipv4_route_is_local(struct net *net, const struct sockaddr_in *from,
				const struct sockaddr_in *to)
{
	struct flowi4 flow = { .saddr = from->sin_addr.s_addr, .daddr = to->sin_addr.s_addr };
	struct rtable *route = ip_route_output_key(net, &flow);
	bool local;

	if (IS_ERR(route))
		return false;
	local = route->rt_type == RTN_LOCAL;
	ip_rt_put(route);
	return local;
}

static bool ipv6_route_is_local(struct net *net, const struct sockaddr_in6 *from,
				const struct sockaddr_in6 *to)
{
	struct flowi6 flow = {
		.saddr = from->sin6_addr,
		.daddr = to->sin6_addr,
		.flowi6_oif = to->sin6_scope_id,
	};
	struct dst_entry *route = ip6_route_output(net, NULL, &flow);
	bool local = container_of(route, struct rt6_info, dst)->rt6i_flags & RTF_LOCAL;

	dst_release(route);
	return local;
}

/*
 * Asks the routing tables rather than the address lists: a rule can send
 * traffic between two of the host's own addresses out through an interface.
 */
bool soft_route_is_local(struct net *net, const struct sockaddr *from, const struct sockaddr *to)
{
	if (to->sa_family == AF_INET)
		return ipv4_route_is_local(net, (const void *)from, (const void *)to);
	return IS_ENABLED(CONFIG_IPV6) &&
	       ipv6_route_is_local(net, (const void *)from, (const void *)to);
}
IB_EXPORT_INTERNAL(soft_route_is_local);
