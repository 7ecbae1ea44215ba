// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Giving an id its addresses: binding, and resolving addresses and routes. */

#include <linux/slab.h>

#include "../device/registry.h"
#include "cma.h"

/* A wait for a neighbour. Most resolutions finish without one. */
struct cma_query {
	struct cma_id *id;		/* referenced */
	struct rdma_dev_addr link;
};

static struct rdma_addr_client addr_client;
static struct workqueue_struct *resolve_wq;

static void set_link(struct cma_id *id, const struct rdma_dev_addr *link)
{
	id->pub.route.addr.dev_addr = *link;
	id->pub.route.addr.dev_addr.transport = id->cdev->transport->type;
}

static int bind_to_device(struct cma_id *id, const union addr_sock *local)
{
	struct rdma_dev_addr link = {};
	int err;

	err = rdma_translate_ip_net(id->pub.net, &local->sa, &link) ?: cma_claim_port(id, local);
	if (err)
		return err;

	err = cma_attach(id, local, NULL);
	if (err) {
		cma_release_port(id);
		memset(cma_src(id), 0, sizeof(*local));
		return err;
	}
	set_link(id, &link);
	return 0;
}

int cma_bind(struct cma_id *id, const struct sockaddr *addr)
{
	union addr_sock local;
	int err;

	lockdep_assert_held(&id->lock);
	if (id->state != RDMA_CM_IDLE)
		return cma_refusal(id);
	err = addr_check_family(addr);
	if (err)
		return err;

	addr_copy(&local, addr);
	err = addr_is_any(&local) ? cma_claim_port(id, &local) : bind_to_device(id, &local);
	if (!err)
		id->state = RDMA_CM_ADDR_BOUND;
	return err;
}

int rdma_bind_addr(struct rdma_cm_id *pub, struct sockaddr *addr)
{
	struct cma_id *id = cma_begin_call(pub);

	return cma_end_call(id, cma_bind(id, addr));
}
IB_EXPORT(rdma_bind_addr);

/* Moves the id out of its query state, and says which event tells of that. */
static enum rdma_cm_event_type conclude(struct cma_id *id, int status)
{
	lockdep_assert_held(&id->lock);
	if (id->state == RDMA_CM_ROUTE_QUERY) {
		id->state = status ? RDMA_CM_ADDR_RESOLVED : RDMA_CM_ROUTE_RESOLVED;
		return status ? RDMA_CM_EVENT_ROUTE_ERROR : RDMA_CM_EVENT_ROUTE_RESOLVED;
	}
	id->state = status ? RDMA_CM_ADDR_BOUND : RDMA_CM_ADDR_RESOLVED;
	return status ? RDMA_CM_EVENT_ADDR_ERROR : RDMA_CM_EVENT_ADDR_RESOLVED;
}

/* Consumes a reference. */
static void report_resolution(struct cma_id *id)
{
	struct rdma_cm_event event = {};
	struct ib_device *device;

	if (!cma_enter_handler(id, CMA_NESTED_NOT))
		goto put;

	mutex_lock(&id->lock);
	device = id->pub.device;
	event.status = id->resolution_status;
	/* The consumer's ib_client must not lose the device before it is offered. */
	if (!event.status && !ib_device_try_hold(device))
		event.status = -ENODEV;
	event.event = conclude(id, event.status);
	mutex_unlock(&id->lock);

	if (event.status)
		device = NULL;
	cma_leave_handler(id, &event);
	if (device)
		ib_device_put(device);
put:
	cma_put(id);
}

void cma_resolution_work(struct work_struct *work)
{
	report_resolution(container_of(work, struct cma_id, work));
}

/* Ends a call whose answer is ready, handing the call's reference on. */
static int end_call_with_answer(struct cma_id *id, int status)
{
	id->resolution_status = status;
	mutex_unlock(&id->lock);
	if (cma_is_user(id))
		report_resolution(id);
	else
		queue_work(resolve_wq, &id->work);
	return 0;
}

static int adopt_source(struct cma_id *id, const struct sockaddr *src,
			const struct rdma_dev_addr *link)
{
	union addr_sock local;
	int err;

	if (!id->cdev) {
		addr_copy(&local, src);
		local.in.sin_port = cma_src(id)->in.sin_port;
		err = cma_attach(id, &local, NULL);
		if (err)
			return err;
		cma_move_source(id, &local);
	}
	set_link(id, link);
	return 0;
}

static void query_done(int status, struct sockaddr *src, struct rdma_dev_addr *link, void *context)
{
	struct cma_query *query = context;
	struct cma_id *id = query->id;

	mutex_lock(&id->lock);
	id->query = NULL;
	if (id->state == RDMA_CM_ADDR_QUERY)
		id->resolution_status = status ?: adopt_source(id, src, link);
	mutex_unlock(&id->lock);

	kfree(query);
	report_resolution(id);
}

static int start_query(struct cma_id *id, const struct addr_path *path, int timeout_ms)
{
	struct cma_query *query = kzalloc(sizeof(*query), GFP_KERNEL_ACCOUNT);
	int err;

	if (!query)
		return -ENOMEM;
	query->id = id;
	err = rdma_resolve_ip_net(id->pub.net, &addr_client, &path->src.sa, &path->dst.sa,
				  &query->link, timeout_ms, query_done, query);
	if (err) {
		kfree(query);
		return err;
	}
	kref_get(&id->ref);
	id->query = query;
	return 0;
}

void cma_cancel_query(struct cma_id *id)
{
	lockdep_assert_held(&id->lock);
	if (id->query)
		rdma_addr_cancel(&id->query->link);
}

static int prepare_path(struct cma_id *id, struct addr_path *path, const struct sockaddr *src,
			const struct sockaddr *dst)
{
	if (id->state == RDMA_CM_ADDR_BOUND)
		return addr_path_init(path, id->pub.net, &cma_src(id)->sa, dst, 0);
	if (id->state != RDMA_CM_IDLE)
		return cma_refusal(id);
	return addr_path_init(path, id->pub.net, src, dst, 0) ?: cma_bind(id, &path->src.sa);
}

int rdma_resolve_addr(struct rdma_cm_id *pub, struct sockaddr *src_addr,
		      struct sockaddr *dst_addr, int timeout_ms)
{
	struct cma_id *id = cma_begin_call(pub);
	struct addr_path path;
	bool waits;
	int err;

	err = prepare_path(id, &path, src_addr, dst_addr) ?: addr_lookup(&path, NULL);
	waits = err == -EINPROGRESS;
	if (waits)
		err = start_query(id, &path, timeout_ms);
	if (err)
		return cma_end_call(id, err);

	*cma_dst(id) = path.dst;
	id->state = RDMA_CM_ADDR_QUERY;
	if (waits)
		return cma_end_call(id, 0);
	return end_call_with_answer(id, adopt_source(id, &path.src.sa, &path.link));
}
IB_EXPORT(rdma_resolve_addr);

int rdma_resolve_route(struct rdma_cm_id *pub, int timeout_ms)
{
	struct cma_id *id = cma_begin_call(pub);

	if (id->state != RDMA_CM_ADDR_RESOLVED)
		return cma_end_call(id, cma_refusal(id));

	/* iWARP follows the IP route, which is known by now. */
	id->state = RDMA_CM_ROUTE_QUERY;
	return end_call_with_answer(id, 0);
}
IB_EXPORT(rdma_resolve_route);

int cma_resolve_init(void)
{
	rdma_addr_register_client(&addr_client);
	resolve_wq = alloc_workqueue("rdma_cm", 0, 0);
	return resolve_wq ? 0 : -ENOMEM;
}

void cma_resolve_exit(void)
{
	rdma_addr_unregister_client(&addr_client);
	destroy_workqueue(resolve_wq);
}
