// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <net/ipv6.h>
#include <net/tcp.h>

#include "socket.h"

static int set_option(struct socket *sock, int level, int name, int value)
{
	return sock->ops->setsockopt(sock, level, name, KERNEL_SOCKPTR(&value), sizeof(value));
}

static int address_size(const struct sockaddr_in6 *address)
{
	return address->sin6_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(*address);
}

static int set_type_of_service(struct socket *sock, u8 tos)
{
	int err;

	if (!tos)
		return 0;
	/* An IPv6 listener may take IPv4 connections, so it needs both. */
	err = set_option(sock, SOL_IP, IP_TOS, tos);
	if (!err && sock->sk->sk_family == AF_INET6)
		err = set_option(sock, SOL_IPV6, IPV6_TCLASS, tos);
	return err;
}

/*
 * Not a "kernel" socket, because such a one does not keep its namespace alive
 * while TCP finishes closing it.
 */
static struct socket *open_socket(const struct iw_cm_id *id)
{
	struct socket *sock;
	int err;

	err = __sock_create(id->net, id->local_addr6.sin6_family, SOCK_STREAM, IPPROTO_TCP,
			    &sock, 0);
	if (err)
		return ERR_PTR(err);
	tcp_sock_set_nodelay(sock->sk);
	/* The RDMA CM decides who may have a port; TIME_WAIT must not overrule it. */
	sock->sk->sk_reuse = SK_CAN_REUSE;
	return sock;
}

static struct socket *socket_or_error(struct socket *sock, int err)
{
	if (!err)
		return sock;
	sock_release(sock);
	return ERR_PTR(err);
}

static int start_listening(struct socket *sock, const struct iw_cm_id *id)
{
	struct sockaddr_in6 local = id->local_addr6;
	int err = 0;

	if (local.sin6_family == AF_INET6)
		err = set_option(sock, SOL_IPV6, IPV6_V6ONLY, !!(id->flags & IW_CM_AFONLY));
	return err ?: set_type_of_service(sock, id->tos) ?:
	       kernel_bind(sock, (void *)&local, address_size(&local)) ?:
	       kernel_listen(sock, SOMAXCONN);
}

struct socket *siw_socket_listen(const struct iw_cm_id *id)
{
	struct socket *sock = open_socket(id);

	return IS_ERR(sock) ? sock : socket_or_error(sock, start_listening(sock, id));
}

static int start_connecting(struct socket *sock, const struct iw_cm_id *id, bool new_port)
{
	struct sockaddr_in6 local = id->local_addr6, remote = id->remote_addr6;
	int err = 0;

	if (new_port) {
		local.sin6_port = 0;
		err = set_option(sock, SOL_IP, IP_BIND_ADDRESS_NO_PORT, 1);
	}
	err = err ?: set_type_of_service(sock, id->tos) ?:
	      kernel_bind(sock, (void *)&local, address_size(&local));
	if (err)
		return err;
	/* Until the stream opens, each acknowledgment has a message to ride on. */
	tcp_sock_set_quickack(sock->sk, 0);
	err = kernel_connect(sock, (void *)&remote, address_size(&remote), O_NONBLOCK);
	return err == -EINPROGRESS ? 0 : err;
}

static struct socket *connect_socket(const struct iw_cm_id *id, bool new_port)
{
	struct socket *sock = open_socket(id);

	return IS_ERR(sock) ? sock : socket_or_error(sock, start_connecting(sock, id, new_port));
}

/* Does not wait for the peer. */
struct socket *siw_socket_connect(const struct iw_cm_id *id)
{
	struct socket *sock = connect_socket(id, false);
	int err = PTR_ERR_OR_ZERO(sock);

	/* The consumer may already have seen the CM's port, but TCP may be using it. */
	if ((err == -EADDRINUSE || err == -EADDRNOTAVAIL) && (id->flags & IW_CM_ANY_PORT))
		return connect_socket(id, true);
	return sock;
}

static int get_address(struct socket *sock, struct sockaddr_in6 *address, int peer)
{
	struct sockaddr_in *ipv4 = (struct sockaddr_in *)address;
	int err;

	memset(address, 0, sizeof(*address));
	err = sock->ops->getname(sock, (void *)address, peer);
	if (err < 0)
		return err;
	if (address->sin6_family == AF_INET6 && ipv6_addr_v4mapped(&address->sin6_addr)) {
		ipv4->sin_family = AF_INET;
		ipv4->sin_addr.s_addr = address->sin6_addr.s6_addr32[3];
		memset(&address->sin6_addr, 0, sizeof(address->sin6_addr));
	}
	return 0;
}

/* An IPv4 connection has IPv4 addresses, whatever socket listened for it. */
int siw_socket_addresses(struct socket *sock, struct sockaddr_in6 *local,
			 struct sockaddr_in6 *remote)
{
	return get_address(sock, local, 0) ?: get_address(sock, remote, 1);
}

/* 0 while the connection is open both ways or still being made. */
int siw_socket_status(struct socket *sock)
{
	struct sock *sk = sock->sk;

	return -READ_ONCE(sk->sk_err) ?: READ_ONCE(sk->sk_shutdown) ? -ECONNRESET : 0;
}

/* Releases the socket with a reset. */
void siw_socket_abort(struct socket *sock)
{
	sock_no_linger(sock->sk);
	sock_release(sock);
}

static int wake_task(struct wait_queue_entry *entry, unsigned int mode, int flags, void *key)
{
	soft_task_kick(entry->private);
	return 0;
}

/* Look at the socket once afterwards: what happened before brings no kick. */
void siw_watch_start(struct siw_watch *watch, struct socket *sock, struct soft_task *task)
{
	init_waitqueue_func_entry(&watch->entry, wake_task);
	watch->entry.private = task;
	add_wait_queue(&sock->wq.wait, &watch->entry);
	/* Pairs with the barrier in skwq_has_sleeper(). */
	smp_mb();
}
