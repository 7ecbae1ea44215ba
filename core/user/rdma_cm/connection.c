// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Commands that open and close connections. */

#include <rdma/ib_marshall.h>

#include "core/user/fields.h"
#include "ucm.h"

int ucm_init_qp_attr(struct ucm_call *call)
{
	u32 state = call->in.init_qp_attr.qp_state;
	struct ib_qp_attr attr = { .qp_state = state };
	struct ib_uverbs_qp_attr resp;
	int mask = 0;
	int err;

	if (state > IB_QPS_ERR)
		return -EINVAL;
	err = rdma_init_qp_attr(call->id->cm_id, &attr, &mask);
	if (err)
		return err;
	ib_copy_qp_attr_to_user(&resp, &attr);
	resp.qp_attr_mask = mask;
	return ucm_respond(call, &resp);
}

/*
 * Programs ask for a small backlog and count on the peer to try again, as it
 * would on TCP or InfiniBand. An iWARP peer asks once, so a request must be
 * kept somewhere until it is read, and the event queue keeps them in order.
 */
int ucm_listen(struct ucm_call *call)
{
	return rdma_listen(call->id->cm_id, UCM_BACKLOG);
}

static struct rdma_conn_param conn_param_of(const struct rdma_ucm_conn_param *in)
{
	struct rdma_conn_param param = { .private_data = in->private_data };

	COPY_CONN_TERMS(&param, in);
	return param;
}

int ucm_connect(struct ucm_call *call)
{
	const struct rdma_ucm_connect *cmd = &call->in.connect;
	struct rdma_conn_param param = conn_param_of(&cmd->conn_param);

	if (!cmd->conn_param.valid)
		return -EINVAL;
	if (event_queue_full(&call->channel->queue))
		return -ENOBUFS;
	return rdma_connect(call->id->cm_id, &param);
}

static void name_request(struct ucm_id *id, u64 uid)
{
	mutex_lock(&id->event_lock);
	if (id->anonymous) {
		id->uid = uid;
		id->anonymous = false;
	}
	mutex_unlock(&id->event_lock);
}

int ucm_accept(struct ucm_call *call)
{
	const struct rdma_ucm_accept *cmd = &call->in.accept;
	struct rdma_conn_param param = conn_param_of(&cmd->conn_param);

	/* With no terms, it is the active side confirming a CONNECT_RESPONSE. */
	if (!cmd->conn_param.valid)
		return rdma_accept(call->id->cm_id, NULL);

	/* First, because ESTABLISHED may come before the call returns. */
	name_request(call->id, cmd->uid);
	return rdma_accept(call->id->cm_id, &param);
}

int ucm_reject(struct ucm_call *call)
{
	const struct rdma_ucm_reject *cmd = &call->in.reject;

	return rdma_reject(call->id->cm_id, cmd->private_data, cmd->private_data_len);
}

int ucm_notify(struct ucm_call *call)
{
	return rdma_notify(call->id->cm_id, call->in.notify.event);
}

int ucm_disconnect(struct ucm_call *call)
{
	return rdma_disconnect(call->id->cm_id);
}
