// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Events on their way from an RNIC's driver to the consumer's handler. */

#include <linux/slab.h>

#include "../layers.h"
#include "iwcm.h"

static struct workqueue_struct *iwcm_wq;

/* The caller holds a reference, so the one taken here is never the last. */
static void schedule_delivery(struct iwcm_id *id)
{
	kref_get(&id->ref);
	if (!queue_work(iwcm_wq, &id->work))
		iwcm_put(id);
}

/* Field by field: old drivers leave the rest of the struct uninitialised. */
static void fill_message(struct iwcm_message *message, const struct iw_cm_event *event)
{
	u8 length = event->private_data ? event->private_data_len : 0;

	message->event = (struct iw_cm_event){
		.event = event->event,
		.status = event->status,
		.local_addr6 = event->local_addr6,
		.remote_addr6 = event->remote_addr6,
		.provider_data = event->provider_data,
		.ord = event->ord,
		.ird = event->ird,
	};
	if (length) {
		message->event.private_data = memcpy(message->data, event->private_data, length);
		message->event.private_data_len = length;
	}
}

static struct iwcm_id *alloc_request(struct iwcm_id *listener, const struct iw_cm_event *event)
{
	const gfp_t gfp = GFP_ATOMIC | __GFP_NOWARN;
	struct iwcm_id *id;

	id = iwcm_alloc_id(listener->pub.net, listener->pub.device, gfp);
	if (!id)
		return NULL;
	id->message = kmalloc(struct_size(id->message, data, event->private_data_len), gfp);
	if (!id->message) {
		iwcm_put(id);
		return NULL;
	}
	fill_message(id->message, event);
	id->state = IWCM_REQUESTED;
	id->may_use_qp = listener->may_use_qp;
	id->pub.local_addr6 = event->local_addr6;
	id->pub.remote_addr6 = event->remote_addr6;
	id->pub.provider_data = event->provider_data;
	id->pub.tos = listener->pub.tos;
	return id;
}

static int record_request(struct iwcm_id *listener, const struct iw_cm_event *event)
{
	struct iwcm_id *id;

	if (listener->destroyed || event->status || !iwcm_step(listener, IWCM_GOT_REQUEST))
		return -EINVAL;
	if (!listener->backlog_room)
		return -EBUSY;

	id = alloc_request(listener, event);
	if (!id)
		return -ENOMEM;
	listener->backlog_room--;
	list_add_tail(&id->requests, &listener->requests);
	return 0;
}

static int record_outcome(struct iwcm_id *id, const struct iw_cm_event *event,
			  enum iwcm_input good, enum iwcm_input bad)
{
	if (!iwcm_step(id, event->status ? bad : good))
		return -EINVAL;
	fill_message(id->message, event);
	id->message_ready = true;
	return 0;
}

static int record_close(struct iwcm_id *id, const struct iw_cm_event *event)
{
	if (!iwcm_step(id, IWCM_GOT_CLOSE))
		return -EINVAL;
	id->close_status = event->status;
	id->close_ready = true;
	return 0;
}

static int record_event(struct iwcm_id *id, const struct iw_cm_event *event)
{
	lockdep_assert_held(&id->state_lock);

	switch (event->event) {
	case IW_CM_EVENT_CONNECT_REQUEST:
		return record_request(id, event);
	case IW_CM_EVENT_CONNECT_REPLY:
		return record_outcome(id, event, IWCM_GOT_REPLY, IWCM_GOT_BAD_REPLY);
	case IW_CM_EVENT_ESTABLISHED:
		return record_outcome(id, event, IWCM_GOT_ESTABLISHED, IWCM_GOT_BAD_ESTABLISHED);
	case IW_CM_EVENT_DISCONNECT:
		return iwcm_step(id, IWCM_GOT_DISCONNECT) ? 0 : -EINVAL;
	case IW_CM_EVENT_CLOSE:
		return record_close(id, event);
	}
	return -EINVAL;
}

/* iw_cm_id.event_handler */
int iwcm_report(struct iw_cm_id *cm_id, struct iw_cm_event *event)
{
	struct iwcm_id *id = to_iwcm(cm_id);
	unsigned long flags;
	int err;

	spin_lock_irqsave(&id->state_lock, flags);
	err = record_event(id, event);
	if (!err && !id->destroyed && event->event != IW_CM_EVENT_DISCONNECT)
		schedule_delivery(id);
	spin_unlock_irqrestore(&id->state_lock, flags);
	return err;
}

/* Takes the oldest undelivered request off a listener. */
struct iwcm_id *iwcm_next_request(struct iwcm_id *listener)
{
	struct iwcm_id *id;

	spin_lock_irq(&listener->state_lock);
	id = list_first_entry_or_null(&listener->requests, struct iwcm_id, requests);
	if (id) {
		list_del_init(&id->requests);
		listener->backlog_room++;
	}
	spin_unlock_irq(&listener->state_lock);
	return id;
}

static void enter_handler(struct iwcm_id *id, enum iwcm_nesting nesting)
{
	mutex_lock_nested(&id->handler_lock, nesting);
	WRITE_ONCE(id->handler_task, current);
}

static void leave_handler(struct iwcm_id *id)
{
	WRITE_ONCE(id->handler_task, NULL);
	mutex_unlock(&id->handler_lock);
}

/* @destroyed is set under handler_lock as well, so it is steady here. */
static void call_handler(struct iwcm_id *id, struct iw_cm_event *event)
{
	lockdep_assert_held(&id->handler_lock);
	if (!id->destroyed && id->pub.cm_handler(&id->pub, event) && !id->destroyed)
		iw_destroy_cm_id(&id->pub);
}

static void deliver_request(struct iwcm_id *listener, struct iwcm_id *id)
{
	struct iwcm_message *request = id->message;

	id->message = NULL;
	id->pub.cm_handler = listener->pub.cm_handler;
	id->pub.context = listener->pub.context;

	kref_get(&id->ref);
	enter_handler(id, IWCM_NESTED_REQUEST);
	call_handler(id, &request->event);
	leave_handler(id);
	iwcm_put(id);
	kfree(request);
}

/* One at a time, so that a stream of them cannot keep iw_destroy_cm_id() out. */
static bool deliver_next_request(struct iwcm_id *listener)
{
	struct iwcm_id *id = listener->destroyed ? NULL : iwcm_next_request(listener);

	if (id)
		deliver_request(listener, id);
	return id;
}

static void deliver_progress(struct iwcm_id *id)
{
	struct iw_cm_event close = { .event = IW_CM_EVENT_CLOSE };
	struct iwcm_message *outcome = NULL;
	bool closed, over;

	spin_lock_irq(&id->state_lock);
	if (id->message_ready)
		swap(outcome, id->message);
	closed = id->close_ready;
	close.status = id->close_status;
	over = id->state == IWCM_CLOSED;
	id->message_ready = false;
	id->close_ready = false;
	spin_unlock_irq(&id->state_lock);

	/* First, since a driver may not let the handler destroy a QP that we hold. */
	if (over) {
		mutex_lock(&id->call_lock);
		iwcm_drop_qp(id);
		mutex_unlock(&id->call_lock);
	}
	if (outcome)
		call_handler(id, &outcome->event);
	if (closed)
		call_handler(id, &close);
	kfree(outcome);
}

void iwcm_deliver(struct work_struct *work)
{
	struct iwcm_id *id = container_of(work, struct iwcm_id, work);
	bool more;

	do {
		more = false;
		enter_handler(id, IWCM_NESTED_NOT);
		if (READ_ONCE(id->state) == IWCM_LISTENING)
			more = deliver_next_request(id) && !list_empty(&id->requests);
		else
			deliver_progress(id);
		leave_handler(id);
		cond_resched();
	} while (more);
	iwcm_put(id);
}

int iwcm_init(void)
{
	iwcm_wq = alloc_workqueue("iw_cm", 0, 0);
	return iwcm_wq ? 0 : -ENOMEM;
}

void iwcm_exit(void)
{
	destroy_workqueue(iwcm_wq);
}
