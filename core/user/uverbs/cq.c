// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Commands on completion queues. */

#include "uverbs.h"

/* The plain response is the start of the extended one. */
static int create_cq(struct uverbs_call *call, const struct ib_uverbs_ex_create_cq *cmd)
{
	struct ib_uverbs_ex_create_cq_resp resp = { .response_length = sizeof(resp) };
	struct ib_device *device = call->file->device;
	struct ib_uobject *uobject;
	struct ib_cq *cq;
	int err;

	if (cmd->cqe > INT_MAX || cmd->comp_vector >= device->num_comp_vectors)
		return -EINVAL;
	uobject = uverbs_new(call, UVERBS_CQ, cmd->user_handle);
	if (!uobject)
		return -ENOMEM;
	if (cmd->comp_channel >= 0) {
		err = uverbs_cq_join_channel(call->file, to_uverbs_cq(uobject), cmd->comp_channel);
		if (err)
			return err;
	}

	cq = ib_create_cq_user(device, uverbs_completion_event, uverbs_queue_event, uobject,
			       cmd->cqe, cmd->comp_vector, uobject, &call->udata);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	resp.base.cq_handle = uobject->id;
	resp.base.cqe = cq->cqe;
	return uverbs_publish(call, cq, &resp);
}

int uverbs_create_cq(struct uverbs_call *call)
{
	const struct ib_uverbs_create_cq *plain = &call->in.create_cq;
	const struct ib_uverbs_ex_create_cq cmd = {
		.user_handle = plain->user_handle,
		.cqe = plain->cqe,
		.comp_vector = plain->comp_vector,
		.comp_channel = plain->comp_channel,
	};

	return create_cq(call, &cmd);
}

int uverbs_ex_create_cq(struct uverbs_call *call)
{
	const struct ib_uverbs_ex_create_cq *cmd = &call->in.ex_create_cq;

	if (cmd->comp_mask || cmd->reserved)
		return -EINVAL;
	/* A driver's create_cq has no way to be told of timestamps or overruns. */
	return cmd->flags ? -EOPNOTSUPP : create_cq(call, cmd);
}

int uverbs_resize_cq(struct uverbs_call *call)
{
	const struct ib_uverbs_resize_cq *cmd = &call->in.resize_cq;
	struct ib_cq *cq = uverbs_get(call, cmd->cq_handle, UVERBS_CQ);
	struct ib_uverbs_resize_cq_resp resp = {};
	int err;

	if (!cq || cmd->cqe > INT_MAX)
		return -EINVAL;
	err = ib_resize_cq_user(cq, cmd->cqe, &call->udata);
	if (err)
		return err;
	resp.cqe = cq->cqe;
	return uverbs_respond(call, &resp);
}

int uverbs_req_notify_cq(struct uverbs_call *call)
{
	const struct ib_uverbs_req_notify_cq *cmd = &call->in.req_notify_cq;
	struct ib_cq *cq = uverbs_get(call, cmd->cq_handle, UVERBS_CQ);

	if (!cq)
		return uverbs_handle_error(call->file);
	return ib_req_notify_cq(cq, cmd->solicited_only ? IB_CQ_SOLICITED : IB_CQ_NEXT_COMP);
}

int uverbs_destroy_cq(struct uverbs_call *call)
{
	struct ib_uverbs_destroy_cq_resp resp;
	struct uverbs_event_counts counts;
	int err = uverbs_destroy(call, call->in.destroy_cq.cq_handle, UVERBS_CQ, &counts);

	if (err)
		return err;
	resp.async_events_reported = counts.async;
	resp.comp_events_reported = counts.completion;
	return uverbs_respond(call, &resp);
}
