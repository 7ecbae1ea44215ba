// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Listeners. The RDMA CM repeats a wildcard listen on every device, but TCP
 * binds an address once, so such listeners share a port, and each request goes
 * to the device that serves its local address best.
 */
#include <linux/delay.h>
#include <linux/hashtable.h>
#include <net/inet_connection_sock.h>
#include <net/ipv6.h>
#include <rdma/ib_addr.h>

#include "listen.h"
#include "socket.h"

/* The pause after accepting has failed for lack of memory. */
#define ACCEPT_RETRY_MS	20

struct siw_port {
	struct socket *sock;
	struct siw_watch watch;
	struct soft_task task;
	unsigned int listeners;		/* ports_lock */
	struct kref ref;		/* one, and one for each half-open connection */
};

struct siw_listener {
	struct iw_cm_id *id;
	struct siw_port *port;
	struct hlist_node node;
};

/* A port's task reads the table, and is cancelled under ports_lock: hence two locks. */
static DEFINE_MUTEX(ports_lock);
static DECLARE_RWSEM(listeners_lock);
static DEFINE_HASHTABLE(listeners, 10);	/* by port number; written under both */

static bool is_wildcard(const struct sockaddr_in6 *address)
{
	if (address->sin6_family == AF_INET)
		return !((const struct sockaddr_in *)address)->sin_addr.s_addr;
	return ipv6_addr_any(&address->sin6_addr);
}

static bool same_host(const struct sockaddr_in6 *a, const struct sockaddr_in6 *b)
{
	if (a->sin6_family != b->sin6_family)
		return false;
	if (a->sin6_family == AF_INET)
		return ((const struct sockaddr_in *)a)->sin_addr.s_addr ==
		       ((const struct sockaddr_in *)b)->sin_addr.s_addr;
	return ipv6_addr_equal(&a->sin6_addr, &b->sin6_addr) &&
	       (!(ipv6_addr_type(&a->sin6_addr) & IPV6_ADDR_LINKLOCAL) ||
		a->sin6_scope_id == b->sin6_scope_id);
}

static bool on_port(const struct iw_cm_id *id, struct net *net, const struct sockaddr_in6 *local)
{
	return net_eq(id->net, net) && id->local_addr6.sin6_port == local->sin6_port;
}

/* How well @id suits a connection to @local. 0 is not at all. */
static int suitability(const struct iw_cm_id *id, struct net *net, const struct sockaddr_in6 *local)
{
	const struct sockaddr_in6 *bound = &id->local_addr6;

	if (!on_port(id, net, local))
		return 0;
	if (!is_wildcard(bound))
		return same_host(bound, local) ? INT_MAX : 0;
	if (bound->sin6_family != local->sin6_family &&
	    (bound->sin6_family == AF_INET || (id->flags & IW_CM_AFONLY)))
		return 0;
	return rdma_addr_match_device(id->device, net, (const struct sockaddr *)local);
}

static struct iw_cm_id *find_listener(struct net *net, const struct sockaddr_in6 *local)
{
	struct siw_listener *listener;
	struct iw_cm_id *best = NULL;
	int best_score = 0;

	lockdep_assert_held(&listeners_lock);
	hash_for_each_possible(listeners, listener, node, ntohs(local->sin6_port)) {
		int score = suitability(listener->id, net, local);

		if (score > best_score) {
			best_score = score;
			best = listener->id;
		}
	}
	return best;
}

bool siw_is_listening(struct net *net, const struct sockaddr_in6 *local)
{
	bool found;

	down_read(&listeners_lock);
	found = find_listener(net, local);
	up_read(&listeners_lock);
	return found;
}

/*
 * Returns 0 if a listener has taken @offer, which may then be consumed at any
 * moment; -EBUSY if it is worth asking again; or -ECONNREFUSED.
 */
int siw_make_offer(struct siw_offer *offer, struct net *net, const struct sockaddr_in6 *local,
		   const struct sockaddr_in6 *remote)
{
	struct iw_cm_event event = {
		.event = IW_CM_EVENT_CONNECT_REQUEST,
		.local_addr6 = *local,
		.remote_addr6 = *remote,
		.provider_data = offer,
		.private_data = (void *)offer->theirs.data,
		.private_data_len = offer->theirs.length,
		.ird = offer->theirs.ord,
		.ord = offer->theirs.ird,
	};
	struct iw_cm_id *id;
	int err;

	down_read(&listeners_lock);
	id = find_listener(net, local);
	err = id ? id->event_handler(id, &event) : -ECONNREFUSED;
	up_read(&listeners_lock);
	if (err == -EBUSY || err == -ENOMEM)
		return -EBUSY;
	return err ? -ECONNREFUSED : 0;
}

static void release_port(struct kref *ref)
{
	kfree(container_of(ref, struct siw_port, ref));
}

void siw_port_put(struct siw_port *port)
{
	kref_put(&port->ref, release_port);
}

static bool has_connections(const struct siw_port *port)
{
	return !reqsk_queue_empty(&inet_csk(port->sock->sk)->icsk_accept_queue);
}

/* Takes one connection a run, so that a flood cannot keep the port from closing. */
static void accept_connection(struct work_struct *work)
{
	struct siw_port *port = container_of(work, struct siw_port, task.work);
	struct socket *sock;

	if (!has_connections(port))
		return;
	if (kernel_accept(port->sock, &sock, O_NONBLOCK)) {
		msleep(ACCEPT_RETRY_MS);
	} else if (kref_read(&port->ref) > SIW_MAX_HALF_OPEN) {
		siw_socket_abort(sock);
	} else {
		kref_get(&port->ref);
		siw_answer(sock, port);
	}
	if (has_connections(port))
		soft_task_kick(&port->task);
}

static struct siw_port *open_port(const struct iw_cm_id *id)
{
	struct siw_port *port = kzalloc(sizeof(*port), GFP_KERNEL_ACCOUNT);
	struct socket *sock;

	if (!port)
		return ERR_PTR(-ENOMEM);
	sock = siw_socket_listen(id);
	if (IS_ERR(sock)) {
		kfree(port);
		return ERR_CAST(sock);
	}
	port->sock = sock;
	kref_init(&port->ref);
	soft_task_init(&port->task, soft_control_queue, accept_connection);
	siw_watch_start(&port->watch, sock, &port->task);
	return port;
}

static void close_port(struct siw_port *port)
{
	siw_watch_stop(&port->watch, port->sock);
	soft_task_cancel(&port->task);
	sock_release(port->sock);
	siw_port_put(port);
}

static struct siw_port *share_or_open_port(const struct iw_cm_id *id)
{
	const struct sockaddr_in6 *local = &id->local_addr6;
	struct siw_listener *other;
	struct siw_port *port = NULL;

	lockdep_assert_held(&ports_lock);
	hash_for_each_possible(listeners, other, node, ntohs(local->sin6_port)) {
		if (!on_port(other->id, id->net, local) ||
		    !same_host(&other->id->local_addr6, local))
			continue;
		if (other->id->device == id->device || !is_wildcard(local))
			return ERR_PTR(-EADDRINUSE);
		port = other->port;
	}
	return port ?: open_port(id);
}

static int add_listener(struct siw_listener *listener, struct iw_cm_id *id)
{
	struct siw_port *port = share_or_open_port(id);

	lockdep_assert_held_write(&listeners_lock);
	if (IS_ERR(port))
		return PTR_ERR(port);
	port->listeners++;
	listener->id = id;
	listener->port = port;
	id->provider_data = listener;
	hash_add(listeners, &listener->node, ntohs(id->local_addr6.sin6_port));
	soft_task_kick(&port->task);
	return 0;
}

/* The CM enforces @backlog, by refusing our offers. */
int siw_create_listen(struct iw_cm_id *id, int backlog)
{
	struct siw_listener *listener = kzalloc(sizeof(*listener), GFP_KERNEL_ACCOUNT);
	int err;

	if (!listener)
		return -ENOMEM;
	mutex_lock(&ports_lock);
	/* Held from before the port opens, so that whoever gets through finds the listener. */
	down_write(&listeners_lock);
	err = add_listener(listener, id);
	up_write(&listeners_lock);
	mutex_unlock(&ports_lock);
	if (err)
		kfree(listener);
	return err;
}

int siw_destroy_listen(struct iw_cm_id *id)
{
	struct siw_listener *listener = id->provider_data;

	mutex_lock(&ports_lock);
	down_write(&listeners_lock);
	hash_del(&listener->node);
	up_write(&listeners_lock);
	if (!--listener->port->listeners)
		close_port(listener->port);
	mutex_unlock(&ports_lock);
	kfree(listener);
	return 0;
}
