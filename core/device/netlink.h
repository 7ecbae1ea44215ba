/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* RDMA netlink: what the dispatcher and the commands share. */
#ifndef KEEL_CORE_DEVICE_NETLINK_H
#define KEEL_CORE_DEVICE_NETLINK_H

#include <net/netlink.h>
#include <rdma/rdma_netlink.h>

#include "private.h"

/* A parsed request, and the message being built for it. */
struct nl_request {
	struct sk_buff *skb;		/* the request itself */
	unsigned int command;
	struct nlattr **attrs;
	struct netlink_ext_ack *extack;
	struct ib_device *device;	/* held; NULL if none was named */
	int port;			/* valid; -1 if none was named */
	struct sk_buff *reply;
};

static inline int nl_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, RDMA_NLDEV_ATTR_PAD);
}

/* netlink_device.c */
int nl_put_device_name(struct nl_request *req);
int nl_get_device(struct nl_request *req);
int nl_set_device(struct nl_request *req);
int nl_get_port(struct nl_request *req);
int nl_get_counters(struct nl_request *req);
int nl_get_chardev(struct nl_request *req);
int nl_new_link(struct nl_request *req);
int nl_delete_link(struct nl_request *req);
int nl_get_system(struct nl_request *req);
int nl_set_system(struct nl_request *req);

/* netlink_resource.c */
int nl_get_summary(struct nl_request *req);
int nl_get_resource(struct nl_request *req);
int nl_list_resources(struct nl_request *req, unsigned long *cursor);

#endif /* KEEL_CORE_DEVICE_NETLINK_H */
