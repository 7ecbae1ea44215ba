// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Listening ids, their presence on each device, and the requests that they get. */

#include <linux/slab.h>

#include "../device/registry.h"
#include "cma.h"

/* Listeners on a wildcard address, under cma_devices_lock. */
static LIST_HEAD(wildcards);

static int listen_on(struct cma_id *id, struct cma_device *cdev)
{
	struct cma_listen *listen;
	int err;

	lockdep_assert_held(&cma_devices_lock);
	listen = kzalloc(sizeof(*listen), GFP_KERNEL_ACCOUNT);
	if (!listen)
		return -ENOMEM;
	listen->id = id;
	listen->cdev = cdev;
	err = cdev->transport->listen(listen);
	if (err) {
		kfree(listen);
		return err;
	}
	kref_get(&id->ref);
	atomic_inc(&cdev->users);
	list_add(&listen->id_node, &id->listens);
	list_add(&listen->device_node, &cdev->listens);
	return 0;
}

static int listen_if_served(struct cma_id *id, struct cma_device *cdev)
{
	int err;

	if (!cdev->transport->serves(cdev->device, id, cma_src(id)) ||
	    !addr_device_in_net(cdev->device, id->pub.net))
		return 0;
	err = listen_on(id, cdev);
	/* A device on its way out is no reason to refuse the others. */
	return err == -ENODEV ? 0 : err;
}

static int listen_everywhere(struct cma_id *id)
{
	struct cma_device *cdev;
	int err;

	list_for_each_entry(cdev, &cma_devices, node) {
		err = listen_if_served(id, cdev);
		if (err)
			return err;
	}
	list_add_tail(&id->node, &wildcards);
	return 0;
}

void cma_listen_on_new_device(struct cma_device *cdev)
{
	struct cma_id *id;

	lockdep_assert_held(&cma_devices_lock);
	list_for_each_entry(id, &wildcards, node) {
		int err = listen_if_served(id, cdev);

		if (err)
			dev_warn(&cdev->device->dev, "cannot listen on %pISpc: error %d\n",
				 &cma_src(id)->sa, err);
	}
}

static void unhook(struct cma_listen *listen, struct list_head *unhooked)
{
	lockdep_assert_held(&cma_devices_lock);
	list_del(&listen->device_node);
	list_move(&listen->id_node, unhooked);
}

static void unhook_all(struct cma_id *id, struct list_head *unhooked)
{
	struct cma_listen *listen, *next;

	list_for_each_entry_safe(listen, next, &id->listens, id_node)
		unhook(listen, unhooked);
}

static void release_unhooked(struct list_head *unhooked)
{
	struct cma_listen *listen, *next;

	list_for_each_entry_safe(listen, next, unhooked, id_node) {
		listen->cdev->transport->release(listen->handle);
		cma_device_put(listen->cdev);
		cma_put(listen->id);
		kfree(listen);
	}
}

void cma_stop_id_listens(struct cma_id *id)
{
	LIST_HEAD(unhooked);

	mutex_lock(&cma_devices_lock);
	if (addr_is_any(cma_src(id)))
		list_del_init(&id->node);
	unhook_all(id, &unhooked);
	mutex_unlock(&cma_devices_lock);
	release_unhooked(&unhooked);
}

void cma_stop_device_listens(struct cma_device *cdev)
{
	struct cma_listen *listen, *next;
	LIST_HEAD(unhooked);

	mutex_lock(&cma_devices_lock);
	list_for_each_entry_safe(listen, next, &cdev->listens, device_node)
		unhook(listen, &unhooked);
	mutex_unlock(&cma_devices_lock);
	release_unhooked(&unhooked);
}

/* What a failure leaves half done goes to @unhooked. */
static int start_listening(struct cma_id *id, int backlog, struct list_head *unhooked)
{
	static const struct sockaddr_in any = { .sin_family = AF_INET };
	int err;

	err = id->state == RDMA_CM_IDLE ? cma_bind(id, (const struct sockaddr *)&any) : 0;
	if (err)
		return err;
	if (id->state != RDMA_CM_ADDR_BOUND)
		return cma_refusal(id);
	err = cma_mark_listening(id, true);
	if (err)
		return err;

	id->backlog = backlog;
	mutex_lock(&cma_devices_lock);
	if (!id->cdev)
		err = listen_everywhere(id);
	else
		err = list_empty(&id->cdev->node) ? -ENODEV : listen_on(id, id->cdev);
	if (err)
		unhook_all(id, unhooked);
	mutex_unlock(&cma_devices_lock);

	if (err)
		cma_mark_listening(id, false);
	else
		id->state = RDMA_CM_LISTEN;
	return err;
}

int rdma_listen(struct rdma_cm_id *pub, int backlog)
{
	struct cma_id *id = cma_begin_call(pub);
	LIST_HEAD(unhooked);
	int err;

	err = cma_end_call(id, start_listening(id, backlog, &unhooked));
	release_unhooked(&unhooked);
	return err;
}
IB_EXPORT(rdma_listen);

/* Returns NULL unless the id listens: a failing rdma_listen() may have got a request. */
static struct cma_id *inherit(struct cma_id *listener)
{
	struct rdma_cm_id *from = &listener->pub;
	struct cma_id *id = NULL;

	mutex_lock(&listener->lock);
	if (listener->state == RDMA_CM_LISTEN)
		id = cma_alloc_id(from->net, from->event_handler, from->context, from->ps,
				  from->qp_type);
	mutex_unlock(&listener->lock);
	if (IS_ERR_OR_NULL(id))
		return NULL;

	id->res.res.owner = listener->res.res.owner;
	id->owns_qp = listener->owns_qp;
	id->tos = READ_ONCE(listener->tos);
	id->state = RDMA_CM_CONNECT;
	return id;
}

static int take_request(struct cma_id *id, struct cma_device *cdev,
			const struct cma_request *request)
{
	struct rdma_dev_addr *link = &id->pub.route.addr.dev_addr;
	int err;

	mutex_lock(&id->lock);
	*cma_src(id) = request->local;
	*cma_dst(id) = request->remote;
	err = rdma_translate_ip_net(id->pub.net, &request->local.sa, link) ?:
	      cma_attach(id, &request->local, cdev);
	if (!err) {
		id->conn = request->conn;
		request->adopt(request->conn, id);
	}
	mutex_unlock(&id->lock);
	return err;
}

static int offer_request(struct cma_listen *listen, struct cma_request *request)
{
	struct cma_id *id;
	bool doomed;
	int err;

	if (!cma_enter_handler(listen->id, CMA_NESTED_NOT))
		return -ECONNREFUSED;
	id = inherit(listen->id);
	if (!id) {
		mutex_unlock(&listen->id->handler_lock);
		return -ECONNREFUSED;
	}

	kref_get(&id->ref);
	mutex_lock_nested(&id->handler_lock, CMA_NESTED_REQUEST);
	err = take_request(id, listen->cdev, request);
	doomed = err || cma_call_handler(id, &request->event);
	mutex_unlock(&id->handler_lock);
	mutex_unlock(&listen->id->handler_lock);

	if (doomed)
		cma_destroy(id);
	cma_put(id);
	return err;
}

/*
 * Called from the handler of listen->handle. On success the request's conn has
 * been adopted, and may be released already; on failure it is still the caller's.
 */
int cma_offer_request(struct cma_listen *listen, struct cma_request *request)
{
	struct ib_device *device = listen->cdev->device;
	int err;

	/* The consumer's ib_client must not lose the device before it is offered. */
	if (!ib_device_try_hold(device))
		return -ENODEV;
	err = offer_request(listen, request);
	ib_device_put(device);
	return err;
}
