// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Commands that open a context and describe its device. */

#include <rdma/ib_user_ioctl_verbs.h>

#include "uverbs.h"

/* Capabilities that user space has no name for. */
#define KERNEL_ONLY_CAPS	(IB_DEVICE_INIT_TYPE | IB_DEVICE_LOCAL_DMA_LKEY | \
				 IB_DEVICE_RESERVED | IB_DEVICE_UD_TSO | \
				 IB_DEVICE_BLOCK_MULTICAST_LOOPBACK)

static int open_context(struct uverbs_call *call)
{
	struct uverbs_file *file = call->file;
	struct ib_uverbs_get_context_resp resp = {
		.num_comp_vectors = file->device->num_comp_vectors,
	};
	struct ib_ucontext *context = ib_alloc_ucontext(file->device, &call->udata);
	int err;

	if (IS_ERR(context))
		return PTR_ERR(context);
	context->file = file;
	err = uverbs_open_async_file(call, &resp);
	if (err) {
		ib_dealloc_ucontext(context);
		return err;
	}
	uverbs_events_start(file);
	/* Other commands and mmap() take this as leave to use the context. */
	smp_store_release(&file->context, context);
	return 0;
}

int uverbs_get_context(struct uverbs_call *call)
{
	int err;

	if (atomic_xchg(&call->file->context_claimed, 1))
		return -EINVAL;
	err = open_context(call);
	if (err)
		atomic_set_release(&call->file->context_claimed, 0);
	return err;
}

static void format_limits(struct ib_uverbs_query_device_resp *resp,
			  const struct ib_device_attr *attr)
{
	resp->max_ah = attr->max_ah;
	resp->max_cq = attr->max_cq;
	resp->max_cqe = attr->max_cqe;
	resp->max_ee = attr->max_ee;
	resp->max_ee_init_rd_atom = attr->max_ee_init_rd_atom;
	resp->max_ee_rd_atom = attr->max_ee_rd_atom;
	resp->max_fmr = attr->max_fmr;
	resp->max_map_per_fmr = attr->max_map_per_fmr;
	resp->max_mcast_grp = attr->max_mcast_grp;
	resp->max_mcast_qp_attach = attr->max_mcast_qp_attach;
	resp->max_mr = attr->max_mr;
	resp->max_mr_size = attr->max_mr_size;
	resp->max_mw = attr->max_mw;
	resp->max_pd = attr->max_pd;
	resp->max_pkeys = attr->max_pkeys;
	resp->max_qp = attr->max_qp;
	resp->max_qp_init_rd_atom = attr->max_qp_init_rd_atom;
	resp->max_qp_rd_atom = attr->max_qp_rd_atom;
	resp->max_qp_wr = attr->max_qp_wr;
	resp->max_raw_ethy_qp = attr->max_raw_ethy_qp;
	resp->max_raw_ipv6_qp = attr->max_raw_ipv6_qp;
	resp->max_rdd = attr->max_rdd;
	resp->max_res_rd_atom = attr->max_res_rd_atom;
	resp->max_sge = attr->max_sge;
	resp->max_sge_rd = attr->max_sge_rd;
	resp->max_srq = attr->max_srq;
	resp->max_srq_sge = attr->max_srq_sge;
	resp->max_srq_wr = attr->max_srq_wr;
	resp->max_total_mcast_qp_attach = attr->max_total_mcast_qp_attach;
}

static int describe_device(struct ib_device *device, struct ib_uverbs_query_device_resp *resp)
{
	struct ib_device_attr attr = {};
	int err = ib_query_device(device, &attr);

	if (err)
		return err;
	format_limits(resp, &attr);
	resp->atomic_cap = attr.atomic_cap;
	resp->device_cap_flags = attr.device_cap_flags & ~KERNEL_ONLY_CAPS;
	resp->fw_ver = attr.fw_ver;
	resp->hw_ver = attr.hw_ver;
	resp->local_ca_ack_delay = attr.local_ca_ack_delay;
	resp->node_guid = device->node_guid;
	resp->page_size_cap = attr.page_size_cap;
	resp->phys_port_cnt = device->phys_port_cnt;
	resp->sys_image_guid = attr.sys_image_guid;
	resp->vendor_id = attr.vendor_id;
	resp->vendor_part_id = attr.vendor_part_id;
	return 0;
}

int uverbs_query_device(struct uverbs_call *call)
{
	struct ib_uverbs_query_device_resp resp = {};

	return describe_device(call->file->device, &resp) ?: uverbs_respond(call, &resp);
}

int uverbs_ex_query_device(struct uverbs_call *call)
{
	struct ib_uverbs_ex_query_device_resp resp = { .response_length = call->response_size };
	int err;

	if (call->in.ex_query_device.comp_mask || call->in.ex_query_device.reserved)
		return -EINVAL;
	err = describe_device(call->file->device, &resp.base);
	if (err)
		return err;
	resp.device_cap_flags_ex = resp.base.device_cap_flags;
	return uverbs_respond(call, &resp);
}

static void format_port(struct ib_uverbs_query_port_resp *resp, const struct ib_port_attr *attr)
{
	resp->active_mtu = attr->active_mtu;
	resp->active_speed = attr->active_speed;
	resp->active_width = attr->active_width;
	resp->bad_pkey_cntr = attr->bad_pkey_cntr;
	resp->gid_tbl_len = attr->gid_tbl_len;
	resp->init_type_reply = attr->init_type_reply;
	resp->lid = attr->lid;
	resp->lmc = attr->lmc;
	resp->max_msg_sz = attr->max_msg_sz;
	resp->max_mtu = attr->max_mtu;
	resp->max_vl_num = attr->max_vl_num;
	resp->phys_state = attr->phys_state;
	resp->pkey_tbl_len = attr->pkey_tbl_len;
	resp->port_cap_flags = attr->port_cap_flags;
	resp->qkey_viol_cntr = attr->qkey_viol_cntr;
	resp->sm_lid = attr->sm_lid;
	resp->sm_sl = attr->sm_sl;
	resp->state = attr->state;
	resp->subnet_timeout = attr->subnet_timeout;
}

int uverbs_query_port(struct uverbs_call *call)
{
	struct ib_device *device = call->file->device;
	struct ib_uverbs_query_port_resp resp = {};
	u8 port = call->in.query_port.port_num;
	struct ib_port_attr attr = {};
	int err = ib_query_port(device, port, &attr);

	if (err)
		return err;
	format_port(&resp, &attr);
	resp.link_layer = rdma_port_get_link_layer(device, port);
	if (ib_port_needs_grh(device, port))
		resp.flags = IB_UVERBS_QPF_GRH_REQUIRED;
	return uverbs_respond(call, &resp);
}
