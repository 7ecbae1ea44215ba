// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Events, from the CM's handler to GET_EVENT. */

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/user/fields.h"
#include "ucm.h"

/**
 * struct ucm_event - an unread event, much smaller than its record
 * @queued: its source is an id's &ucm_id.events
 * @uid: whom it is for
 * @request: the id that a connection request brings. The event owns it, until
 *	reading gives it to the reader's file.
 * @type: what happened
 * @status: as the CM gave it
 * @conn: the peer's terms
 * @private_data: what the peer sent
 */
struct ucm_event {
	struct queued_event queued;
	u64 uid;
	struct ucm_id *request;
	enum rdma_cm_event_type type;
	int status;
	struct rdma_conn_param conn;
	u8 private_data[];
};

static struct ucm_event *make_event(struct ucm_id *id, const struct rdma_cm_event *cm_event,
				    gfp_t gfp)
{
	const struct rdma_conn_param *conn = &cm_event->param.conn;
	size_t private_len = conn->private_data ? conn->private_data_len : 0;
	struct ucm_event *event;

	lockdep_assert_held(&id->event_lock);

	event = event_queue_alloc(&id->channel->queue,
				  struct_size(event, private_data, private_len), gfp);
	if (!event)
		return NULL;
	event->uid = id->uid;
	event->type = cm_event->event;
	event->status = cm_event->status;
	event->conn = *conn;
	event->conn.private_data_len = private_len;
	if (private_len)
		memcpy(event->private_data, conn->private_data, private_len);
	return event;
}

/* An error refuses the request, and the CM destroys @cm_id. */
static int post_request(struct ucm_id *listener, struct rdma_cm_id *cm_id,
			const struct rdma_cm_event *cm_event)
{
	struct ucm_channel *channel = listener->channel;
	struct ucm_event *event;
	struct ucm_id *id;

	if (event_queue_full(&channel->queue) ||
	    atomic_read(&listener->unread_requests) >= UCM_BACKLOG)
		return -ENOBUFS;
	event = make_event(listener, cm_event, GFP_KERNEL);
	if (!event)
		return -ENOMEM;
	id = ucm_id_alloc(channel);
	if (!id) {
		kfree(event);
		return -ENOMEM;
	}

	id->anonymous = true;
	id->cm_id = cm_id;
	cm_id->context = id;
	event->request = id;
	atomic_inc(&listener->unread_requests);
	event_queue_post(&channel->queue, &listener->events, &event->queued);
	return 0;
}

/*
 * A lost event would hang its program. The allocation may insist because the
 * commands that can be repeated to cause more are refused on a full queue.
 */
static void post_event(struct ucm_id *id, const struct rdma_cm_event *cm_event)
{
	struct ucm_event *event = make_event(id, cm_event, GFP_KERNEL | __GFP_NOFAIL);

	event_queue_post(&id->channel->queue, &id->events, &event->queued);
}

int ucm_handle_event(struct rdma_cm_id *cm_id, struct rdma_cm_event *cm_event)
{
	struct ucm_id *id = cm_id->context;
	int err = 0;

	mutex_lock(&id->event_lock);
	if (cm_event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		err = post_request(id, cm_id, cm_event);
	else if (!id->anonymous)
		post_event(id, cm_event);
	mutex_unlock(&id->event_lock);
	return err;
}

/* For an id whose CM side is destroyed. Returns how many of its events were read. */
u32 ucm_discard_events(struct ucm_channel *channel, struct ucm_id *id)
{
	struct queued_event *queued;

	while ((queued = event_queue_withdraw(&channel->queue, &id->events))) {
		struct ucm_event *event = container_of(queued, struct ucm_event, queued);

		if (event->request)
			ucm_id_destroy_unattached(event->request);
		kfree(event);
	}
	return id->events.reported;
}

static ssize_t copy_event(struct event_queue *queue, struct queued_event *queued,
			  void __user *buf, size_t len)
{
	struct ucm_event *event = container_of(queued, struct ucm_event, queued);
	struct ucm_id *id = container_of(queued->source, struct ucm_id, events);
	struct rdma_ucm_event_resp resp;

	memset(&resp, 0, sizeof(resp));
	resp.uid = event->uid;
	resp.id = (event->request ?: id)->handle;
	resp.event = event->type;
	resp.status = event->status;
	COPY_CONN_TERMS(&resp.param.conn, &event->conn);
	memcpy(resp.param.conn.private_data, event->private_data, event->conn.private_data_len);
	if (copy_to_user_nofault(buf, &resp, min(len, sizeof(resp))))
		return -EFAULT;

	if (event->request) {
		ucm_id_attach(event->request, container_of(queue, struct ucm_channel, queue));
		atomic_dec(&id->unread_requests);
	}
	return 0;
}

int ucm_get_event(struct ucm_call *call)
{
	return event_queue_read(&call->channel->queue, copy_event, call->response,
				call->response_size, call->filp->f_flags & O_NONBLOCK);
}
