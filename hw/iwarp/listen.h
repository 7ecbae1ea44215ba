/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef SIW_LISTEN_H
#define SIW_LISTEN_H

#include "connect.h"

/* Connections on one port that have been neither accepted nor rejected. */
#define SIW_MAX_HALF_OPEN	16384

struct siw_port;

int siw_create_listen(struct iw_cm_id *id, int backlog);
int siw_destroy_listen(struct iw_cm_id *id);
bool siw_is_listening(struct net *net, const struct sockaddr_in6 *local);
int siw_make_offer(struct siw_offer *offer, struct net *net, const struct sockaddr_in6 *local,
		   const struct sockaddr_in6 *remote);
void siw_port_put(struct siw_port *port);

/* Takes over a new connection, and a reference to the port that it came by. */
void siw_answer(struct socket *sock, struct siw_port *port);

#endif /* SIW_LISTEN_H */
