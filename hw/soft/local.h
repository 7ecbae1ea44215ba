/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Same-host delivery: when two QPs may do without packets. */
#ifndef SOFT_LOCAL_H
#define SOFT_LOCAL_H

#include <linux/sizes.h>
#include <linux/socket.h>

struct net;

/* The most that is copied with softirqs off. */
#define SOFT_LOCAL_CHUNK	SZ_64K

bool soft_route_is_local(struct net *net, const struct sockaddr *from, const struct sockaddr *to);

#endif /* SOFT_LOCAL_H */
