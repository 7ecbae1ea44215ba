// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The calls that a consumer makes on an iWARP connection id. */

#include <linux/slab.h>
#include <net/net_namespace.h>

#include "iwcm.h"

#define IWCM_DEFAULT_BACKLOG 1024

static void free_id(struct kref *ref)
{
	struct iwcm_id *id = container_of(ref, struct iwcm_id, ref);

	put_net(id->pub.net);
	kfree(id->message);
	kfree(id);
}

void iwcm_put(struct iwcm_id *id)
{
	kref_put(&id->ref, free_id);
}

static void driver_get(struct iw_cm_id *cm_id)
{
	kref_get(&to_iwcm(cm_id)->ref);
}

static void driver_put(struct iw_cm_id *cm_id)
{
	iwcm_put(to_iwcm(cm_id));
}

struct iwcm_id *iwcm_alloc_id(struct net *net, struct ib_device *device, gfp_t gfp)
{
	struct iwcm_id *id = kzalloc(sizeof(*id), gfp);

	if (!id)
		return NULL;
	id->pub.device = device;
	id->pub.net = get_net(net);
	id->pub.event_handler = iwcm_report;
	id->pub.add_ref = driver_get;
	id->pub.rem_ref = driver_put;
	id->state = IWCM_IDLE;
	kref_init(&id->ref);
	INIT_WORK(&id->work, iwcm_deliver);
	INIT_LIST_HEAD(&id->requests);
	mutex_init(&id->handler_lock);
	mutex_init(&id->call_lock);
	spin_lock_init(&id->state_lock);
	return id;
}

struct iw_cm_id *iw_create_cm_id_net(struct net *net, struct ib_device *device,
				     iw_cm_handler cm_handler, void *context)
{
	struct iwcm_id *id;

	if (!device->iwcm || !cm_handler)
		return ERR_PTR(-EINVAL);
	id = iwcm_alloc_id(net, device, GFP_KERNEL);
	if (!id)
		return ERR_PTR(-ENOMEM);
	id->pub.cm_handler = cm_handler;
	id->pub.context = context;
	return &id->pub;
}
IB_EXPORT(iw_create_cm_id_net);

struct iw_cm_id *iw_create_cm_id(struct ib_device *device,
				 iw_cm_handler cm_handler, void *context)
{
	return iw_create_cm_id_net(&init_net, device, cm_handler, context);
}
IB_EXPORT(iw_create_cm_id);

/* The driver's events may get the id destroyed before the call has returned. */
static struct iwcm_id *begin_call(struct iw_cm_id *cm_id)
{
	struct iwcm_id *id = to_iwcm(cm_id);

	kref_get(&id->ref);
	mutex_lock(&id->call_lock);
	return id;
}

static int end_call(struct iwcm_id *id, int result)
{
	mutex_unlock(&id->call_lock);
	iwcm_put(id);
	return result;
}

static int check_family(const struct iw_cm_id *cm_id, const struct sockaddr_in *addr)
{
	if (addr->sin_family == AF_INET6 && !(cm_id->device->driver_flags & IB_DRIVER_IWARP_IPV6))
		return -EAFNOSUPPORT;
	return 0;
}

static int hold_qp(struct iwcm_id *id, u32 qpn)
{
	struct ib_device *device = id->pub.device;

	if (device->hold_qp) {
		id->qp = device->hold_qp(device, qpn);
	} else {
		id->qp = device->iwcm->get_qp(device, qpn);
		if (id->qp)
			device->iwcm->add_ref(id->qp);
	}
	if (id->qp && id->may_use_qp && !id->may_use_qp(id->qp))
		iwcm_drop_qp(id);
	return id->qp ? 0 : -EINVAL;
}

void iwcm_drop_qp(struct iwcm_id *id)
{
	lockdep_assert_held(&id->call_lock);
	if (id->qp)
		id->pub.device->iwcm->rem_ref(id->qp);
	id->qp = NULL;
}

static int start_listening(struct iwcm_id *id, int backlog)
{
	int err = check_family(&id->pub, &id->pub.local_addr);

	if (err)
		return err;
	if (READ_ONCE(id->state) != IWCM_IDLE)
		return -EINVAL;

	id->backlog_room = backlog;
	iwcm_advance(id, IWCM_LISTEN);
	err = id->pub.device->iwcm->create_listen(&id->pub, backlog);
	if (err)
		iwcm_advance(id, IWCM_CALL_FAILED);
	return err;
}

int iw_cm_listen(struct iw_cm_id *cm_id, int backlog)
{
	struct iwcm_id *id = begin_call(cm_id);

	return end_call(id, start_listening(id, backlog > 0 ? backlog : IWCM_DEFAULT_BACKLOG));
}
IB_EXPORT(iw_cm_listen);

/* Only calls lead out of the state @from, so the driver cannot interfere yet. */
static int start_connection(struct iwcm_id *id, enum iwcm_state from, enum iwcm_input input,
			    struct iw_cm_conn_param *param,
			    int (*method)(struct iw_cm_id *, struct iw_cm_conn_param *))
{
	int err;

	if (READ_ONCE(id->state) != from)
		return -EINVAL;
	if (!id->message)
		id->message = kmalloc(struct_size(id->message, data, U8_MAX), GFP_KERNEL);
	if (!id->message)
		return -ENOMEM;
	err = hold_qp(id, param->qpn);
	if (err)
		return err;

	iwcm_advance(id, input);
	err = method(&id->pub, param);
	if (err) {
		iwcm_advance(id, IWCM_CALL_FAILED);
		iwcm_drop_qp(id);
	}
	return err;
}

int iw_cm_connect(struct iw_cm_id *cm_id, struct iw_cm_conn_param *iw_param)
{
	struct iwcm_id *id = begin_call(cm_id);
	int err;

	err = check_family(cm_id, &cm_id->remote_addr) ?:
	      start_connection(id, IWCM_IDLE, IWCM_CONNECT, iw_param, cm_id->device->iwcm->connect);
	return end_call(id, err);
}
IB_EXPORT(iw_cm_connect);

int iw_cm_accept(struct iw_cm_id *cm_id, struct iw_cm_conn_param *iw_param)
{
	struct iwcm_id *id = begin_call(cm_id);

	return end_call(id, start_connection(id, IWCM_REQUESTED, IWCM_ACCEPT, iw_param,
					     cm_id->device->iwcm->accept));
}
IB_EXPORT(iw_cm_accept);

static int reject_request(struct iwcm_id *id, const void *data, u8 length)
{
	if (!iwcm_advance(id, IWCM_REJECT))
		return -EINVAL;
	return id->pub.device->iwcm->reject(&id->pub, data, length);
}

int iw_cm_reject(struct iw_cm_id *cm_id, const void *private_data, u8 private_data_len)
{
	struct iwcm_id *id = begin_call(cm_id);

	return end_call(id, reject_request(id, private_data, private_data_len));
}
IB_EXPORT(iw_cm_reject);

static int close_connection(struct iwcm_id *id, bool abrupt)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	switch (iwcm_advance(id, IWCM_DISCONNECT)) {
	case IWCM_INVALID:
		return -EINVAL;
	case IWCM_CONNECTING:
	case IWCM_ACCEPTING:
		break;
	case IWCM_ESTABLISHED:
		if (!abrupt)
			attr.qp_state = IB_QPS_SQD;
		break;
	case IWCM_CLOSING:
		if (!abrupt)
			return 0;
		break;
	default:
		return 0;
	}
	/* A refusal means that the peer or the QP's owner was quicker. */
	if (id->qp)
		ib_modify_qp(id->qp, &attr, IB_QP_STATE);
	return 0;
}

int iw_cm_disconnect(struct iw_cm_id *cm_id, int abrupt)
{
	struct iwcm_id *id = begin_call(cm_id);

	return end_call(id, close_connection(id, abrupt));
}
IB_EXPORT(iw_cm_disconnect);

static void silence(struct iwcm_id *id)
{
	bool in_handler = READ_ONCE(id->handler_task) == current;

	if (!in_handler)
		mutex_lock_nested(&id->handler_lock, IWCM_NESTED_DESTROY);
	spin_lock_irq(&id->state_lock);
	id->destroyed = true;
	spin_unlock_irq(&id->state_lock);
	if (!in_handler)
		mutex_unlock(&id->handler_lock);
}

static void reject_backlog(struct iwcm_id *listener)
{
	struct iwcm_id *request;

	while ((request = iwcm_next_request(listener))) {
		iw_cm_reject(&request->pub, NULL, 0);
		iwcm_put(request);
	}
}

void iw_destroy_cm_id(struct iw_cm_id *cm_id)
{
	struct iwcm_id *id = to_iwcm(cm_id);

	silence(id);
	reject_backlog(id);

	mutex_lock(&id->call_lock);
	switch (READ_ONCE(id->state)) {
	case IWCM_LISTENING:
		cm_id->device->iwcm->destroy_listen(cm_id);
		break;
	case IWCM_REQUESTED:
		reject_request(id, NULL, 0);
		break;
	default:
		close_connection(id, false);
		iwcm_drop_qp(id);
	}
	/* The driver's references keep the memory until its last event. */
	end_call(id, 0);
}
IB_EXPORT(iw_destroy_cm_id);

int iw_cm_init_qp_attr(struct iw_cm_id *cm_id, struct ib_qp_attr *qp_attr, int *qp_attr_mask)
{
	switch (qp_attr->qp_state) {
	case IB_QPS_INIT:
	case IB_QPS_RTR:
		qp_attr->qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE;
		*qp_attr_mask = IB_QP_STATE | IB_QP_ACCESS_FLAGS;
		return 0;
	case IB_QPS_RTS:
		*qp_attr_mask = 0;
		return 0;
	default:
		return -EINVAL;
	}
}
IB_EXPORT(iw_cm_init_qp_attr);
