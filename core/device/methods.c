// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a driver must supply before its device is registered. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "private.h"

struct member {
	const char *name;
	size_t offset;
};

#define MEMBER(field) { #field, offsetof(struct ib_device, field) }

static const struct member always[] = {
	MEMBER(query_device), MEMBER(query_port), MEMBER(query_gid),
	MEMBER(alloc_pd), MEMBER(dealloc_pd),
	MEMBER(create_cq), MEMBER(destroy_cq), MEMBER(poll_cq), MEMBER(req_notify_cq),
	MEMBER(create_qp), MEMBER(modify_qp), MEMBER(destroy_qp),
	MEMBER(post_send), MEMBER(post_recv),
	MEMBER(get_dma_mr), MEMBER(dereg_mr),
};

static const struct member infiniband[] = {
	MEMBER(query_pkey), MEMBER(create_ah), MEMBER(destroy_ah),
};

/* An optional method makes those that use or undo it mandatory. */
static const struct {
	struct member given;
	struct member needed;
} implied[] = {
	{ MEMBER(alloc_ucontext), MEMBER(dealloc_ucontext) },
	{ MEMBER(create_ah), MEMBER(destroy_ah) },
	{ MEMBER(create_srq), MEMBER(post_srq_recv) },
	{ MEMBER(create_srq), MEMBER(destroy_srq) },
	{ MEMBER(attach_mcast), MEMBER(detach_mcast) },
	{ MEMBER(alloc_fast_reg_page_list), MEMBER(free_fast_reg_page_list) },
	{ MEMBER(alloc_mw), MEMBER(dealloc_mw) },
	{ MEMBER(alloc_mw_type2), MEMBER(dealloc_mw) },
	{ MEMBER(alloc_fmr), MEMBER(map_phys_fmr) },
	{ MEMBER(alloc_fmr), MEMBER(unmap_fmr) },
	{ MEMBER(alloc_fmr), MEMBER(dealloc_fmr) },
	{ MEMBER(alloc_xrcd), MEMBER(dealloc_xrcd) },
	{ MEMBER(counter_names), MEMBER(get_counters) },
	{ MEMBER(get_counters), MEMBER(counter_names) },
};

static bool has(const struct ib_device *device, const struct member *member)
{
	return *(void *const *)((const void *)device + member->offset);
}

static const char *first_missing(const struct ib_device *device, const struct member *members,
				 size_t count)
{
	for (; count; count--, members++)
		if (!has(device, members))
			return members->name;
	return NULL;
}

/* The name of a mandatory method that the device lacks, or NULL. */
const char *ib_missing_method(const struct ib_device *device)
{
	const char *name = first_missing(device, always, ARRAY_SIZE(always));
	size_t i;

	if (!name && device->node_type != RDMA_NODE_RNIC)
		name = first_missing(device, infiniband, ARRAY_SIZE(infiniband));

	for (i = 0; !name && i < ARRAY_SIZE(implied); i++)
		if (has(device, &implied[i].given))
			name = first_missing(device, &implied[i].needed, 1);
	return name;
}
IB_EXPORT_INTERNAL(ib_missing_method);

int ib_check_driver(struct ib_device *device)
{
	const char *missing = ib_missing_method(device);

	if (device->node_type < RDMA_NODE_IB_CA || device->node_type > RDMA_NODE_RNIC)
		pr_err("device %.63s has no valid node_type\n", device->name);
	else if (!rdma_is_port_valid(device, rdma_start_port(device)))
		pr_err("device %.63s has no ports\n", device->name);
	else if (missing)
		pr_err("device %.63s lacks the mandatory method %s\n", device->name, missing);
	else
		return 0;
	return -EINVAL;
}
