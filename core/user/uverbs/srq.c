// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Commands on shared receive queues. */

#include "uverbs.h"

int uverbs_create_srq(struct uverbs_call *call)
{
	const struct ib_uverbs_create_srq *cmd = &call->in.create_srq;
	struct ib_pd *pd = uverbs_get(call, cmd->pd_handle, UVERBS_PD);
	struct ib_srq_init_attr init = {
		.srq_type = IB_SRQT_BASIC,
		.event_handler = uverbs_queue_event,
		.attr.max_wr = cmd->max_wr,
		.attr.max_sge = cmd->max_sge,
		.attr.srq_limit = cmd->srq_limit,
	};
	struct ib_uverbs_create_srq_resp resp = {};
	struct ib_uobject *uobject;
	struct ib_srq *srq;

	if (!pd)
		return -EINVAL;
	uobject = uverbs_new(call, UVERBS_SRQ, cmd->user_handle);
	if (!uobject)
		return -ENOMEM;
	init.srq_context = uobject;
	srq = ib_create_srq_user(pd, &init, uobject, &call->udata);
	if (IS_ERR(srq))
		return PTR_ERR(srq);
	resp.srq_handle = uobject->id;
	resp.max_wr = init.attr.max_wr;
	resp.max_sge = init.attr.max_sge;
	return uverbs_publish(call, srq, &resp);
}

int uverbs_modify_srq(struct uverbs_call *call)
{
	const struct ib_uverbs_modify_srq *cmd = &call->in.modify_srq;
	struct ib_srq *srq = uverbs_get(call, cmd->srq_handle, UVERBS_SRQ);
	struct ib_srq_attr attr = { .max_wr = cmd->max_wr, .srq_limit = cmd->srq_limit };

	if (!srq || cmd->attr_mask & ~(IB_SRQ_MAX_WR | IB_SRQ_LIMIT))
		return -EINVAL;
	return ib_modify_srq_user(srq, &attr, cmd->attr_mask, &call->udata);
}

int uverbs_query_srq(struct uverbs_call *call)
{
	struct ib_srq *srq = uverbs_get(call, call->in.query_srq.srq_handle, UVERBS_SRQ);
	struct ib_uverbs_query_srq_resp resp = {};
	struct ib_srq_attr attr = {};
	int err = srq ? ib_query_srq(srq, &attr) : -EINVAL;

	if (err)
		return err;
	resp.max_wr = attr.max_wr;
	resp.max_sge = attr.max_sge;
	resp.srq_limit = attr.srq_limit;
	return uverbs_respond(call, &resp);
}

int uverbs_destroy_srq(struct uverbs_call *call)
{
	struct ib_uverbs_destroy_srq_resp resp;
	struct uverbs_event_counts counts;
	int err = uverbs_destroy(call, call->in.destroy_srq.srq_handle, UVERBS_SRQ, &counts);

	if (err)
		return err;
	resp.events_reported = counts.async;
	return uverbs_respond(call, &resp);
}
