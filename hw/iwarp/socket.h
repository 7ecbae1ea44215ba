/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Kernel TCP sockets. An address here is a struct sockaddr_in6 that may hold a
 * struct sockaddr_in instead, as in an iw_cm_id.
 */
#ifndef SIW_SOCKET_H
#define SIW_SOCKET_H

#include <hw/soft/task.h>
#include <net/sock.h>
#include <rdma/iw_cm.h>

struct socket *siw_socket_listen(const struct iw_cm_id *id);
struct socket *siw_socket_connect(const struct iw_cm_id *id);
int siw_socket_addresses(struct socket *sock, struct sockaddr_in6 *local,
			 struct sockaddr_in6 *remote);
int siw_socket_status(struct socket *sock);
void siw_socket_abort(struct socket *sock);

/* Kicks a task whenever a socket would wake a process that waits on it. */
struct siw_watch {
	struct wait_queue_entry entry;
};

void siw_watch_start(struct siw_watch *watch, struct socket *sock, struct soft_task *task);

/* No kick comes from the socket once this returns. */
static inline void siw_watch_stop(struct siw_watch *watch, struct socket *sock)
{
	remove_wait_queue(&sock->wq.wait, &watch->entry);
}

#endif /* SIW_SOCKET_H */
