// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Port spaces, with the sharing rules of TCP sockets. One hash table holds the
 * bound ids of all namespaces, so binding allocates nothing.
 */

#include <linux/hashtable.h>
#include <linux/random.h>
#include <net/ip.h>
#include <net/netns/hash.h>

#include "cma.h"

static DEFINE_MUTEX(ports_lock);
static DEFINE_HASHTABLE(ports, 13);

static u32 port_key(const struct cma_id *id)
{
	return net_hash_mix(id->pub.net) ^ (id->pub.ps << 16) ^ addr_port(cma_src(id));
}

/* Does @id's address, as a wildcard or exactly, take in @addr? */
static bool covers(const struct cma_id *id, const union addr_sock *addr)
{
	const union addr_sock *own = cma_src(id);
	struct in6_addr a = addr_ip(own), b = addr_ip(addr);

	if (!addr_is_any(own))
		return ipv6_addr_equal(&a, &b) && addr_scope(own) == addr_scope(addr);
	if (addr_is_ipv4(own))
		return addr_is_ipv4(addr);
	return !addr_is_ipv4(addr) || !id->afonly;
}

static bool overlap(const struct cma_id *a, const struct cma_id *b)
{
	return a != b && addr_port(cma_src(a)) == addr_port(cma_src(b)) &&
	       a->pub.ps == b->pub.ps && net_eq(a->pub.net, b->pub.net) &&
	       (covers(a, cma_src(b)) || covers(b, cma_src(a)));
}

static bool is_taken(const struct cma_id *id, bool may_share)
{
	struct cma_id *other;

	lockdep_assert_held(&ports_lock);
	hash_for_each_possible(ports, other, port_node, port_key(id))
		if (overlap(id, other) && (!may_share || !other->reuseaddr || other->listening))
			return true;
	return false;
}

static int pick_port(struct cma_id *id)
{
	struct net *net = id->pub.net;
	unsigned int count, start, i;
	int low, high;

	inet_get_local_port_range(net, &low, &high);
	count = high - low + 1;
	start = reciprocal_scale(get_random_u32(), count);
	for (i = 0; i < count; i++) {
		u16 port = low + (start + i) % count;

		cma_src(id)->in.sin_port = htons(port);
		if (!inet_is_local_reserved_port(net, port) && !is_taken(id, false))
			return 0;
	}
	return -EADDRNOTAVAIL;
}

/* Makes @addr the id's source address, with a free port if it has none. */
int cma_claim_port(struct cma_id *id, const union addr_sock *addr)
{
	struct net *net = id->pub.net;
	u16 port = addr_port(addr);
	int err;

	lockdep_assert_held(&id->lock);
	if (port && inet_port_requires_bind_service(net, port) &&
	    !ns_capable(net->user_ns, CAP_NET_BIND_SERVICE))
		return -EACCES;

	mutex_lock(&ports_lock);
	addr_copy(cma_src(id), addr);
	if (port)
		err = is_taken(id, id->reuseaddr) ? -EADDRINUSE : 0;
	else
		err = pick_port(id);
	if (err)
		memset(cma_src(id), 0, sizeof(*addr));
	else
		hash_add(ports, &id->port_node, port_key(id));
	mutex_unlock(&ports_lock);

	id->any_port = !port;
	return err;
}

void cma_release_port(struct cma_id *id)
{
	/* An id that came with a request shares its listener's port, and has no entry. */
	if (hlist_unhashed_lockless(&id->port_node))
		return;
	mutex_lock(&ports_lock);
	hash_del(&id->port_node);
	mutex_unlock(&ports_lock);
}

/* Records what routing or the transport has settled on, so it cannot be refused. */
void cma_move_source(struct cma_id *id, const union addr_sock *addr)
{
	lockdep_assert_held(&id->lock);
	mutex_lock(&ports_lock);
	hash_del(&id->port_node);
	addr_copy(cma_src(id), addr);
	hash_add(ports, &id->port_node, port_key(id));
	mutex_unlock(&ports_lock);
}

int cma_mark_listening(struct cma_id *id, bool listening)
{
	int err = 0;

	lockdep_assert_held(&id->lock);
	mutex_lock(&ports_lock);
	if (listening && is_taken(id, id->reuseaddr))
		err = -EADDRINUSE;
	else
		id->listening = listening;
	mutex_unlock(&ports_lock);
	return err;
}

int rdma_set_reuseaddr(struct rdma_cm_id *pub, int reuse)
{
	struct cma_id *id = cma_begin_call(pub);

	/* A bound id may be sharing its port already. */
	if (id->state != RDMA_CM_IDLE && (!reuse || id->listening))
		return cma_end_call(id, cma_refusal(id));

	mutex_lock(&ports_lock);
	id->reuseaddr = reuse;
	mutex_unlock(&ports_lock);
	return cma_end_call(id, 0);
}
IB_EXPORT(rdma_set_reuseaddr);

int rdma_set_afonly(struct rdma_cm_id *pub, int afonly)
{
	struct cma_id *id = cma_begin_call(pub);
	bool widens = id->state == RDMA_CM_ADDR_BOUND && id->afonly && !afonly;
	int err = 0;

	if (id->state != RDMA_CM_IDLE && id->state != RDMA_CM_ADDR_BOUND)
		return cma_end_call(id, cma_refusal(id));

	mutex_lock(&ports_lock);
	id->afonly = afonly;
	if (widens && is_taken(id, id->reuseaddr)) {
		id->afonly = true;
		err = -EADDRINUSE;
	}
	mutex_unlock(&ports_lock);
	return cma_end_call(id, err);
}
IB_EXPORT(rdma_set_afonly);
