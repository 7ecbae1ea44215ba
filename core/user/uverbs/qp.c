// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Commands on queue pairs. */

#include <linux/capability.h>

#include "core/user/caller.h"
#include "core/user/fields.h"
#include "uverbs.h"

#define KNOWN_ATTRIBUTES	(IB_QP_DEST_QPN * 2 - 1)

/* Management traffic uses Q_Keys with this bit, and InfiniBand makes them a privilege. */
#define CONTROLLED_QKEY		BIT(31)

static void qp_event(struct ib_event *event, void *qp_context)
{
	uverbs_queue_event(event, event->element.qp->uobject);
}

static int check_qp_type(u8 type)
{
	switch (type) {
	case IB_QPT_RC:
	case IB_QPT_UC:
	case IB_QPT_UD:
		return 0;
	case IB_QPT_SMI:
	case IB_QPT_GSI:
		return -EINVAL;
	default:
		return -EOPNOTSUPP;
	}
}

static int prepare_qp(struct uverbs_call *call, const struct ib_uverbs_ex_create_qp *cmd,
		      struct ib_qp_init_attr *init)
{
	int err = check_qp_type(cmd->qp_type);

	if (err)
		return err;
	*init = (struct ib_qp_init_attr) {
		.qp_type = cmd->qp_type,
		.create_flags = cmd->create_flags,
		.sq_sig_type = cmd->sq_sig_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.event_handler = qp_event,
		.qp_context = caller_qp_context(),
	};
	COPY_QP_CAP(&init->cap, cmd);
	init->send_cq = uverbs_get(call, cmd->send_cq_handle, UVERBS_CQ);
	init->recv_cq = uverbs_get(call, cmd->recv_cq_handle, UVERBS_CQ);
	if (cmd->is_srq)
		init->srq = uverbs_get(call, cmd->srq_handle, UVERBS_SRQ);
	return init->send_cq && init->recv_cq && (init->srq || !cmd->is_srq) ? 0 : -EINVAL;
}

/* The plain response is the start of the extended one. */
static int create_qp(struct uverbs_call *call, const struct ib_uverbs_ex_create_qp *cmd)
{
	struct ib_uverbs_ex_create_qp_resp resp = { .response_length = sizeof(resp) };
	struct ib_qp_init_attr init;
	struct ib_uobject *uobject;
	struct ib_pd *pd;
	struct ib_qp *qp;
	int err;

	err = prepare_qp(call, cmd, &init);
	if (err)
		return err;
	pd = uverbs_get(call, cmd->pd_handle, UVERBS_PD);
	if (!pd)
		return -EINVAL;
	uobject = uverbs_new(call, UVERBS_QP, cmd->user_handle);
	if (!uobject)
		return -ENOMEM;
	qp = ib_create_qp_user(pd, &init, uobject, &call->udata);
	if (IS_ERR(qp))
		return PTR_ERR(qp);

	resp.base.qp_handle = uobject->id;
	resp.base.qpn = qp->qp_num;
	COPY_QP_CAP(&resp.base, &init.cap);
	return uverbs_publish(call, qp, &resp);
}

int uverbs_create_qp(struct uverbs_call *call)
{
	const struct ib_uverbs_create_qp *plain = &call->in.create_qp;
	struct ib_uverbs_ex_create_qp cmd = {
		.user_handle = plain->user_handle,
		.qp_type = plain->qp_type,
		.sq_sig_all = plain->sq_sig_all,
		.pd_handle = plain->pd_handle,
		.send_cq_handle = plain->send_cq_handle,
		.recv_cq_handle = plain->recv_cq_handle,
		.is_srq = plain->is_srq,
		.srq_handle = plain->srq_handle,
	};

	COPY_QP_CAP(&cmd, plain);
	return create_qp(call, &cmd);
}

int uverbs_ex_create_qp(struct uverbs_call *call)
{
	const struct ib_uverbs_ex_create_qp *cmd = &call->in.ex_create_qp;
	struct ib_device_attr attr = {};
	int err;

	if (cmd->comp_mask || cmd->create_flags & ~IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK)
		return -EOPNOTSUPP;
	if (cmd->create_flags) {
		err = ib_query_device(call->file->device, &attr);
		if (err)
			return err;
		if (!(attr.device_cap_flags & IB_DEVICE_BLOCK_MULTICAST_LOOPBACK))
			return -EOPNOTSUPP;
	}
	return create_qp(call, cmd);
}

static void parse_dest(struct ib_ah_attr *attr, const struct ib_uverbs_qp_dest *dest)
{
	COPY_LOCAL_ROUTE(attr, dest);
	if (dest->is_global) {
		attr->ah_flags = IB_AH_GRH;
		COPY_GLOBAL_ROUTE(&attr->grh, dest);
	}
}

static void format_dest(struct ib_uverbs_qp_dest *dest, const struct ib_ah_attr *attr)
{
	COPY_LOCAL_ROUTE(dest, attr);
	if (attr->ah_flags & IB_AH_GRH) {
		dest->is_global = 1;
		COPY_GLOBAL_ROUTE(dest, &attr->grh);
	}
}

static int modify_qp(struct uverbs_call *call, const struct ib_uverbs_modify_qp *cmd)
{
	struct ib_qp *qp = uverbs_get(call, cmd->qp_handle, UVERBS_QP);
	struct ib_qp_attr attr = { .en_sqd_async_notify = cmd->en_sqd_async_notify };

	if (!qp)
		return -EINVAL;
	if (cmd->attr_mask & ~KNOWN_ATTRIBUTES)
		return -EOPNOTSUPP;
	if (cmd->attr_mask & IB_QP_QKEY && cmd->qkey & CONTROLLED_QKEY && !capable(CAP_NET_RAW))
		return -EPERM;

	COPY_QP_SETTINGS(&attr, cmd);
	if (cmd->attr_mask & IB_QP_AV)
		parse_dest(&attr.ah_attr, &cmd->dest);
	if (cmd->attr_mask & IB_QP_ALT_PATH)
		parse_dest(&attr.alt_ah_attr, &cmd->alt_dest);
	return ib_modify_qp_user(qp, &attr, cmd->attr_mask, &call->udata);
}

int uverbs_modify_qp(struct uverbs_call *call)
{
	return modify_qp(call, &call->in.modify_qp);
}

int uverbs_ex_modify_qp(struct uverbs_call *call)
{
	struct ib_uverbs_ex_modify_qp_resp resp = { .response_length = sizeof(resp) };

	return modify_qp(call, &call->in.ex_modify_qp.base) ?: uverbs_respond(call, &resp);
}

int uverbs_query_qp(struct uverbs_call *call)
{
	const struct ib_uverbs_query_qp *cmd = &call->in.query_qp;
	struct ib_qp *qp = uverbs_get(call, cmd->qp_handle, UVERBS_QP);
	struct ib_uverbs_query_qp_resp resp = {};
	struct ib_qp_init_attr init = {};
	struct ib_qp_attr attr = {};
	int err = qp ? ib_query_qp(qp, &attr, cmd->attr_mask, &init) : -EINVAL;

	if (err)
		return err;
	COPY_QP_SETTINGS(&resp, &attr);
	COPY_QP_CAP(&resp, &init.cap);
	format_dest(&resp.dest, &attr.ah_attr);
	format_dest(&resp.alt_dest, &attr.alt_ah_attr);
	resp.sq_draining = attr.sq_draining;
	resp.sq_sig_all = init.sq_sig_type == IB_SIGNAL_ALL_WR;
	return uverbs_respond(call, &resp);
}

int uverbs_destroy_qp(struct uverbs_call *call)
{
	struct ib_uverbs_destroy_qp_resp resp;
	struct uverbs_event_counts counts;
	int err = uverbs_destroy(call, call->in.destroy_qp.qp_handle, UVERBS_QP, &counts);

	if (err)
		return err;
	resp.events_reported = counts.async;
	return uverbs_respond(call, &resp);
}
