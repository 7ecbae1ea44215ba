// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Commands that give an id its options, addresses and route. */

#include <linux/uaccess.h>
#include <rdma/ib_marshall.h>

#include "core/cma/user_id.h"
#include "ucm.h"

static int read_option(const struct rdma_ucm_set_option *cmd, void *value, size_t size)
{
	if (cmd->optlen != size)
		return -EINVAL;
	return copy_from_user(value, u64_to_user_ptr(cmd->optval), size) ? -EFAULT : 0;
}

static int set_id_option(struct rdma_cm_id *cm_id, const struct rdma_ucm_set_option *cmd)
{
	int flag, err;
	u8 tos;

	switch (cmd->optname) {
	case RDMA_OPTION_ID_TOS:
		err = read_option(cmd, &tos, sizeof(tos));
		if (!err)
			rdma_set_service_type(cm_id, tos);
		return err;
	case RDMA_OPTION_ID_REUSEADDR:
		return read_option(cmd, &flag, sizeof(flag)) ?: rdma_set_reuseaddr(cm_id, flag);
	case RDMA_OPTION_ID_AFONLY:
		return read_option(cmd, &flag, sizeof(flag)) ?: rdma_set_afonly(cm_id, flag);
	default:
		return -EOPNOTSUPP;
	}
}

int ucm_set_option(struct ucm_call *call)
{
	const struct rdma_ucm_set_option *cmd = &call->in.set_option;

	return cmd->level == RDMA_OPTION_ID ? set_id_option(call->id->cm_id, cmd) : -EOPNOTSUPP;
}

/* These commands have room for an IPv6 address, and so for no other family's. */
static bool is_ip(const struct sockaddr_in6 *addr)
{
	return addr->sin6_family == AF_INET || addr->sin6_family == AF_INET6;
}

int ucm_bind_ip(struct ucm_call *call)
{
	struct sockaddr_in6 *addr = &call->in.bind_ip.addr;

	if (!is_ip(addr))
		return -EAFNOSUPPORT;
	return rdma_bind_addr(call->id->cm_id, (struct sockaddr *)addr);
}

static int timeout_of(u32 timeout_ms)
{
	return min_t(u32, timeout_ms, INT_MAX);
}

int ucm_resolve_ip(struct ucm_call *call)
{
	struct rdma_ucm_resolve_ip *cmd = &call->in.resolve_ip;
	struct sockaddr_in6 *src = cmd->src_addr.sin6_family ? &cmd->src_addr : NULL;

	if (!is_ip(&cmd->dst_addr) || (src && !is_ip(src)))
		return -EAFNOSUPPORT;
	if (event_queue_full(&call->channel->queue))
		return -ENOBUFS;
	return rdma_resolve_addr(call->id->cm_id, (struct sockaddr *)src,
				 (struct sockaddr *)&cmd->dst_addr, timeout_of(cmd->timeout_ms));
}

int ucm_resolve_route(struct ucm_call *call)
{
	if (event_queue_full(&call->channel->queue))
		return -ENOBUFS;
	return rdma_resolve_route(call->id->cm_id, timeout_of(call->in.resolve_route.timeout_ms));
}

/* Leaves out the padding of an IPv4 address, which its maker need not have cleared. */
static void format_address(struct sockaddr_in6 *out, const struct sockaddr_storage *addr)
{
	if (addr->ss_family == AF_INET6)
		memcpy(out, addr, sizeof(*out));
	else if (addr->ss_family == AF_INET)
		memcpy(out, addr, offsetofend(struct sockaddr_in, sin_addr));
}

/* With no path record, the library still takes the two GIDs from the first slot. */
static void format_paths(struct rdma_ucm_query_route_resp *resp, struct rdma_route *route)
{
	union ib_gid gid;
	int i;

	resp->num_paths = min_t(int, route->num_paths, ARRAY_SIZE(resp->ib_route));
	for (i = 0; i < resp->num_paths; i++)
		ib_copy_path_rec_to_user(&resp->ib_route[i], &route->path_rec[i]);
	if (resp->num_paths)
		return;

	rdma_addr_get_sgid(&route->addr.dev_addr, &gid);
	memcpy(resp->ib_route[0].sgid, gid.raw, sizeof(gid.raw));
	rdma_addr_get_dgid(&route->addr.dev_addr, &gid);
	memcpy(resp->ib_route[0].dgid, gid.raw, sizeof(gid.raw));
}

int ucm_query_route(struct ucm_call *call)
{
	struct rdma_cm_id *cm_id = call->id->cm_id;
	struct rdma_ucm_query_route_resp resp;
	int err;

	/* Without the error, the library would pass on an event whose id has no device. */
	err = rdma_lock_id(cm_id);
	if (err)
		return err;
	memset(&resp, 0, sizeof(resp));
	format_address(&resp.src_addr, &cm_id->route.addr.src_addr);
	format_address(&resp.dst_addr, &cm_id->route.addr.dst_addr);
	if (cm_id->device) {
		resp.node_guid = (__force u64)cm_id->device->node_guid;
		resp.ibdev_index = cm_id->device->index;
		resp.port_num = cm_id->port_num;
		format_paths(&resp, &cm_id->route);
	}
	rdma_unlock_id(cm_id);
	return ucm_respond(call, &resp);
}
