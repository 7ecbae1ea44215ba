// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* RDMA netlink: the socket of each namespace, and the dispatch of its commands. */

#include <linux/nospec.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>
#include <net/sock.h>

#include "../layers.h"
#include "netlink.h"

enum command_flags {
	ADMIN	= BIT(0),	/* changes something, and sends no reply */
	DEVICE	= BIT(1),	/* must name a device */
	PORT	= BIT(2),	/* must name a port too */
};

enum dump_style {
	NO_DUMP,
	EACH_DEVICE,		/* run the command on each device */
	EACH_PORT,		/* run it on each port of the named device */
	EACH_RESOURCE,
};

static const struct command {
	int (*run)(struct nl_request *req);
	unsigned int flags;
	enum dump_style dump;
} commands[] = {
	[RDMA_NLDEV_CMD_GET]		= { nl_get_device, DEVICE, EACH_DEVICE },
	[RDMA_NLDEV_CMD_SET]		= { nl_set_device, ADMIN | DEVICE },
	[RDMA_NLDEV_CMD_NEWLINK]	= { nl_new_link, ADMIN },
	[RDMA_NLDEV_CMD_DELLINK]	= { nl_delete_link, ADMIN | DEVICE },
	[RDMA_NLDEV_CMD_PORT_GET]	= { nl_get_port, DEVICE | PORT, EACH_PORT },
	[RDMA_NLDEV_CMD_SYS_GET]	= { nl_get_system },
	[RDMA_NLDEV_CMD_SYS_SET]	= { nl_set_system, ADMIN },
	[RDMA_NLDEV_CMD_GET_CHARDEV]	= { nl_get_chardev },
	[RDMA_NLDEV_CMD_STAT_GET]	= { nl_get_counters, DEVICE | PORT },
	[RDMA_NLDEV_CMD_RES_GET]	= { nl_get_summary, DEVICE, EACH_DEVICE },
	[RDMA_NLDEV_CMD_RES_PD_GET]	= { nl_get_resource, DEVICE, EACH_RESOURCE },
	[RDMA_NLDEV_CMD_RES_CQ_GET]	= { nl_get_resource, DEVICE, EACH_RESOURCE },
	[RDMA_NLDEV_CMD_RES_QP_GET]	= { nl_get_resource, DEVICE, EACH_RESOURCE },
	[RDMA_NLDEV_CMD_RES_CM_ID_GET]	= { nl_get_resource, DEVICE, EACH_RESOURCE },
	[RDMA_NLDEV_CMD_RES_MR_GET]	= { nl_get_resource, DEVICE, EACH_RESOURCE },
	[RDMA_NLDEV_CMD_RES_CTX_GET]	= { nl_get_resource, DEVICE, EACH_RESOURCE },
	[RDMA_NLDEV_CMD_RES_SRQ_GET]	= { nl_get_resource, DEVICE, EACH_RESOURCE },
};

#define TYPE_NAME_MAX 31

/* Every attribute whose value a command reads. */
static const struct nla_policy policy[RDMA_NLDEV_ATTR_MAX] = {
	[RDMA_NLDEV_ATTR_DEV_INDEX]	= { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_PORT_INDEX]	= { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_DEV_NAME]	= { .type = NLA_NUL_STRING, .len = IB_DEVICE_NAME_MAX - 1 },
	[RDMA_NLDEV_ATTR_NDEV_NAME]	= { .type = NLA_NUL_STRING, .len = IFNAMSIZ - 1 },
	[RDMA_NLDEV_ATTR_LINK_TYPE]	= { .type = NLA_NUL_STRING, .len = TYPE_NAME_MAX },
	[RDMA_NLDEV_ATTR_CHARDEV_TYPE]	= { .type = NLA_NUL_STRING, .len = TYPE_NAME_MAX },
	[RDMA_NLDEV_SYS_ATTR_NETNS_MODE] = { .type = NLA_U8 },
	[RDMA_NLDEV_ATTR_RES_PDN]	= { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_CQN]	= { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_LQPN]	= { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_CM_IDN]	= { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_MRN]	= { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_CTXN]	= { .type = NLA_U32 },
	[RDMA_NLDEV_ATTR_RES_SRQN]	= { .type = NLA_U32 },
};

static void close_request(struct nl_request *req)
{
	if (req->device)
		ib_device_put(req->device);
	kfree(req->attrs);
}

static int find_subject(struct nl_request *req, unsigned int flags)
{
	const struct nlattr *index = req->attrs[RDMA_NLDEV_ATTR_DEV_INDEX];
	const struct nlattr *port = req->attrs[RDMA_NLDEV_ATTR_PORT_INDEX];

	if (!index)
		return (flags & DEVICE) || port ? -EINVAL : 0;

	req->device = ib_device_hold_by_index(nla_get_u32(index));
	if (!req->device)
		return -ENODEV;
	if (!port)
		return flags & PORT ? -EINVAL : 0;
	if (!rdma_is_port_valid(req->device, nla_get_u32(port)))
		return -EINVAL;

	req->port = nla_get_u32(port);
	return 0;
}

/* Needs close_request() whatever the result. Unknown attributes are from newer tools. */
static int open_request(struct nl_request *req, const struct nlmsghdr *header, unsigned int flags)
{
	req->command = RDMA_NL_GET_OP(header->nlmsg_type);
	req->port = -1;
	req->attrs = kcalloc(RDMA_NLDEV_ATTR_MAX, sizeof(*req->attrs), GFP_KERNEL);
	if (!req->attrs)
		return -ENOMEM;

	return nlmsg_parse_deprecated(header, 0, req->attrs, RDMA_NLDEV_ATTR_MAX - 1, policy,
				      req->extack) ?: find_subject(req, flags);
}

static struct nlmsghdr *start_message(struct nl_request *req, const struct nlmsghdr *header,
				      int flags)
{
	return nlmsg_put(req->reply, NETLINK_CB(req->skb).portid, header->nlmsg_seq,
			 header->nlmsg_type, 0, flags);
}

static int finish_message(struct nl_request *req, struct nlmsghdr *message, int err)
{
	if (err)
		nlmsg_cancel(req->reply, message);
	else
		nlmsg_end(req->reply, message);
	return err;
}

static int append_answer(struct nl_request *req, const struct nlmsghdr *header, int flags)
{
	struct nlmsghdr *message = start_message(req, header, flags);

	if (!message)
		return -EMSGSIZE;
	return finish_message(req, message, commands[req->command].run(req));
}

static int answer(struct nl_request *req, const struct nlmsghdr *header)
{
	int err;

	req->reply = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!req->reply)
		return -ENOMEM;

	err = append_answer(req, header, 0);
	if (err) {
		nlmsg_free(req->reply);
		return err;
	}
	return nlmsg_unicast(req->skb->sk, req->reply, NETLINK_CB(req->skb).portid);
}

/* Each dump resumes at *@cursor, and returns -EMSGSIZE if there is more to come. */
static int dump_devices(struct nl_request *req, const struct nlmsghdr *header,
			unsigned long *cursor)
{
	struct nl_request each = *req;
	int err = 0;

	while (!err && (each.device = ib_device_hold_next(*cursor))) {
		err = append_answer(&each, header, NLM_F_MULTI);
		if (!err)
			*cursor = each.device->index + 1;
		ib_device_put(each.device);
	}
	return err;
}

static int dump_ports(struct nl_request *req, const struct nlmsghdr *header, unsigned long *cursor)
{
	int err;

	for (;; ++*cursor) {
		req->port = rdma_start_port(req->device) + *cursor;
		if (req->port > rdma_end_port(req->device))
			return 0;

		err = append_answer(req, header, NLM_F_MULTI);
		if (err)
			return err;
	}
}

static int dump_resources(struct nl_request *req, const struct nlmsghdr *header,
			  unsigned long *cursor)
{
	struct nlmsghdr *message = start_message(req, header, NLM_F_MULTI);
	int listed;

	if (!message)
		return -EMSGSIZE;

	listed = nl_list_resources(req, cursor);
	finish_message(req, message, listed <= 0);
	return min(listed, 0);
}

static int dump(struct sk_buff *reply, struct netlink_callback *cb)
{
	enum dump_style style = commands[RDMA_NL_GET_OP(cb->nlh->nlmsg_type)].dump;
	struct nl_request req = { .skb = cb->skb, .reply = reply };
	unsigned long *cursor = &cb->args[0];
	int err = open_request(&req, cb->nlh, style == EACH_DEVICE ? 0 : DEVICE);

	if (!err && style == EACH_DEVICE)
		err = dump_devices(&req, cb->nlh, cursor);
	else if (!err && style == EACH_PORT)
		err = dump_ports(&req, cb->nlh, cursor);
	else if (!err)
		err = dump_resources(&req, cb->nlh, cursor);
	close_request(&req);

	/* We are called again for as long as we produce something. */
	if (err == -EMSGSIZE && reply->len)
		err = 0;
	return err ?: reply->len;
}

static int receive_message(struct sk_buff *skb, struct nlmsghdr *header,
			   struct netlink_ext_ack *extack)
{
	struct netlink_dump_control control = { .dump = dump };
	struct nl_request req = { .skb = skb, .extack = extack };
	unsigned int op = RDMA_NL_GET_OP(header->nlmsg_type);
	const struct command *command;
	int err;

	if (RDMA_NL_GET_CLIENT(header->nlmsg_type) != RDMA_NL_NLDEV || op >= ARRAY_SIZE(commands))
		return -EOPNOTSUPP;

	command = &commands[array_index_nospec(op, ARRAY_SIZE(commands))];
	if (!command->run)
		return -EOPNOTSUPP;
	/* Devices are visible in every namespace, so a container's root may not change them. */
	if ((command->flags & ADMIN) && !netlink_capable(skb, CAP_NET_ADMIN))
		return -EPERM;

	if (header->nlmsg_flags & NLM_F_DUMP && !(command->flags & ADMIN))
		return command->dump ? netlink_dump_start(skb->sk, skb, header, &control) :
				       -EOPNOTSUPP;

	err = open_request(&req, header, command->flags);
	if (!err)
		err = command->flags & ADMIN ? command->run(&req) : answer(&req, header);
	close_request(&req);
	return err;
}

static void receive(struct sk_buff *skb)
{
	netlink_rcv_skb(skb, receive_message);
}

static unsigned int net_id;

static int __net_init open_socket(struct net *net)
{
	struct netlink_kernel_cfg config = { .input = receive };
	struct sock **sk = net_generic(net, net_id);

	*sk = netlink_kernel_create(net, NETLINK_RDMA, &config);
	return *sk ? 0 : -ENOMEM;
}

static void __net_exit close_socket(struct net *net)
{
	struct sock **sk = net_generic(net, net_id);

	netlink_kernel_release(*sk);
}

static struct pernet_operations net_ops = {
	.init = open_socket,
	.exit = close_socket,
	.id = &net_id,
	.size = sizeof(struct sock *),
};

int ib_netlink_init(void)
{
	return register_pernet_subsys(&net_ops);
}

void ib_netlink_exit(void)
{
	unregister_pernet_subsys(&net_ops);
}

MODULE_ALIAS_NET_PF_PROTO(PF_NETLINK, NETLINK_RDMA);
MODULE_ALIAS("rdma-netlink-subsys-5");
