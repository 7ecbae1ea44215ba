// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The life of an id: creation, calls, handlers and destruction. */

#include <linux/nsproxy.h>
#include <linux/slab.h>

#include "cma.h"
#include "user_id.h"

static void describe_id(struct ib_res_cm_id *entry, struct ib_res_cm_info *info)
{
	struct cma_id *id = container_of(entry, struct cma_id, res);

	mutex_lock(&id->lock);
	info->state = id->state;
	info->port_num = id->pub.port_num;
	info->qp_type = id->pub.qp_type;
	info->qp_num = id->qp_num;
	info->port_space = id->pub.ps;
	info->src = id->pub.route.addr.src_addr;
	info->dst = id->pub.route.addr.dst_addr;
	mutex_unlock(&id->lock);
}

static bool is_port_space(enum rdma_port_space ps)
{
	return ps == RDMA_PS_TCP || ps == RDMA_PS_UDP || ps == RDMA_PS_SDP ||
	       ps == RDMA_PS_IPOIB || ps == RDMA_PS_IB;
}

struct cma_id *cma_alloc_id(struct net *net, rdma_cm_event_handler handler, void *context,
			    enum rdma_port_space ps, enum ib_qp_type qp_type)
{
	struct cma_id *id;

	if (!handler || !is_port_space(ps))
		return ERR_PTR(-EINVAL);
	id = kmem_cache_zalloc(cma_id_cache, GFP_KERNEL);
	if (!id)
		return ERR_PTR(-ENOMEM);

	id->pub.net = get_net(net);
	id->pub.event_handler = handler;
	id->pub.context = context;
	id->pub.ps = ps;
	id->pub.qp_type = qp_type;
	id->res.describe = describe_id;
#if IS_ENABLED(CONFIG_IPV6)
	id->afonly = READ_ONCE(net->ipv6.sysctl.bindv6only);
#endif
	kref_init(&id->ref);
	mutex_init(&id->handler_lock);
	mutex_init(&id->lock);
	INIT_WORK(&id->work, cma_resolution_work);
	INIT_LIST_HEAD(&id->node);
	INIT_LIST_HEAD(&id->listens);
	return id;
}

static void free_id(struct kref *ref)
{
	struct cma_id *id = container_of(ref, struct cma_id, ref);

	put_net(id->pub.net);
	kmem_cache_free(cma_id_cache, id);
}

void cma_put(struct cma_id *id)
{
	kref_put(&id->ref, free_id);
}

static struct rdma_cm_id *hand_out(struct cma_id *id, struct ib_res_owner owner)
{
	if (IS_ERR(id))
		return ERR_CAST(id);
	id->res.res.owner = owner;
	return &id->pub;
}

struct rdma_cm_id *rdma_create_id_net(struct net *net, rdma_cm_event_handler event_handler,
				      void *context, enum rdma_port_space ps,
				      enum ib_qp_type qp_type)
{
	return hand_out(cma_alloc_id(net, event_handler, context, ps, qp_type),
			ib_res_kernel_caller(_RET_IP_));
}
IB_EXPORT(rdma_create_id_net);

struct rdma_cm_id *rdma_create_id(rdma_cm_event_handler event_handler, void *context,
				  enum rdma_port_space ps, enum ib_qp_type qp_type)
{
	return hand_out(cma_alloc_id(&init_net, event_handler, context, ps, qp_type),
			ib_res_kernel_caller(_RET_IP_));
}
IB_EXPORT(rdma_create_id);

struct rdma_cm_id *rdma_create_user_id(rdma_cm_event_handler event_handler, void *context,
				       enum rdma_port_space ps, enum ib_qp_type qp_type,
				       bool (*owns_qp)(struct ib_qp *qp))
{
	struct cma_id *id;

	id = cma_alloc_id(current->nsproxy->net_ns, event_handler, context, ps, qp_type);
	if (!IS_ERR(id))
		id->owns_qp = owns_qp;
	return hand_out(id, ib_res_current_process());
}
IB_EXPORT_INTERNAL(rdma_create_user_id);

/* The reference is for a handler that destroys the id before the call returns. */
struct cma_id *cma_begin_call(struct rdma_cm_id *pub)
{
	struct cma_id *id = to_cma(pub);

	kref_get(&id->ref);
	mutex_lock(&id->lock);
	return id;
}

int cma_end_call(struct cma_id *id, int result)
{
	mutex_unlock(&id->lock);
	cma_put(id);
	return result;
}

int rdma_lock_id(struct rdma_cm_id *pub)
{
	struct cma_id *id = cma_begin_call(pub);

	return id->state == RDMA_CM_DEVICE_REMOVAL ? cma_end_call(id, -ENODEV) : 0;
}
IB_EXPORT_INTERNAL(rdma_lock_id);

void rdma_unlock_id(struct rdma_cm_id *id)
{
	cma_end_call(to_cma(id), 0);
}
IB_EXPORT_INTERNAL(rdma_unlock_id);

static void set_final_state(struct cma_id *id, enum rdma_cm_state state)
{
	lockdep_assert_held(&id->handler_lock);
	mutex_lock(&id->lock);
	id->state = state;
	mutex_unlock(&id->lock);
}

/* Takes handler_lock, unless the consumer has heard the last of this id. */
bool cma_enter_handler(struct cma_id *id, enum cma_nesting nesting)
{
	enum rdma_cm_state state;

	mutex_lock_nested(&id->handler_lock, nesting);
	state = READ_ONCE(id->state);
	if (state != RDMA_CM_DEVICE_REMOVAL && state != RDMA_CM_DESTROYING)
		return true;
	mutex_unlock(&id->handler_lock);
	return false;
}

/* Returns true if the caller must cma_destroy() the id, once it has unlocked it. */
bool cma_call_handler(struct cma_id *id, struct rdma_cm_event *event)
{
	lockdep_assert_held(&id->handler_lock);
	if (!id->pub.event_handler(&id->pub, event))
		return false;
	set_final_state(id, RDMA_CM_DESTROYING);
	return true;
}

/* Ends cma_enter_handler() by delivering @event. The id may be gone afterwards. */
void cma_leave_handler(struct cma_id *id, struct rdma_cm_event *event)
{
	bool doomed;

	/* Unlocking a mutex touches it after the next owner has been let in. */
	kref_get(&id->ref);
	doomed = cma_call_handler(id, event);
	mutex_unlock(&id->handler_lock);
	if (doomed)
		cma_destroy(id);
	cma_put(id);
}

/*
 * Destruction and device removal may both get here. Whichever takes the
 * connection takes the device too, so the device outlasts the connection.
 */
static void leave_device(struct cma_id *id)
{
	struct cma_device *cdev = NULL;
	void *conn = NULL;

	mutex_lock(&id->lock);
	swap(cdev, id->cdev);
	swap(conn, id->conn);
	id->pub.device = NULL;
	cma_cancel_query(id);
	mutex_unlock(&id->lock);

	if (conn)
		cdev->transport->release(conn);
	if (cdev)
		cma_detach(id, cdev);
}

/* For an id in RDMA_CM_DESTROYING, or one that the consumer has never seen. */
void cma_destroy(struct cma_id *id)
{
	if (id->listening)
		cma_stop_id_listens(id);
	leave_device(id);
	cma_release_port(id);
	cma_put(id);
}

void rdma_destroy_id(struct rdma_cm_id *pub)
{
	struct cma_id *id = to_cma(pub);
	bool ours;

	/* A handler that we wait for may decide on the same thing. */
	kref_get(&id->ref);
	mutex_lock_nested(&id->handler_lock, CMA_NESTED_DESTROY);
	ours = READ_ONCE(id->state) != RDMA_CM_DESTROYING;
	set_final_state(id, RDMA_CM_DESTROYING);
	mutex_unlock(&id->handler_lock);
	if (ours)
		cma_destroy(id);
	cma_put(id);
}
IB_EXPORT(rdma_destroy_id);

/* The caller holds a reference. */
void cma_report_removal(struct cma_id *id)
{
	struct rdma_cm_event event = { .event = RDMA_CM_EVENT_DEVICE_REMOVAL };

	if (!cma_enter_handler(id, CMA_NESTED_NOT))
		return;
	set_final_state(id, RDMA_CM_DEVICE_REMOVAL);
	cma_leave_handler(id, &event);
	if (cma_is_user(id))
		leave_device(id);
}

void rdma_set_service_type(struct rdma_cm_id *id, int tos)
{
	WRITE_ONCE(to_cma(id)->tos, tos);
}
IB_EXPORT(rdma_set_service_type);

const char *rdma_event_msg(enum rdma_cm_event_type event)
{
	static const char *const names[] = {
		[RDMA_CM_EVENT_ADDR_RESOLVED]	 = "address resolved",
		[RDMA_CM_EVENT_ADDR_ERROR]	 = "address not resolved",
		[RDMA_CM_EVENT_ROUTE_RESOLVED]	 = "route resolved",
		[RDMA_CM_EVENT_ROUTE_ERROR]	 = "route not resolved",
		[RDMA_CM_EVENT_CONNECT_REQUEST]	 = "connection requested",
		[RDMA_CM_EVENT_CONNECT_RESPONSE] = "connection answered",
		[RDMA_CM_EVENT_CONNECT_ERROR]	 = "connection failed",
		[RDMA_CM_EVENT_UNREACHABLE]	 = "peer unreachable",
		[RDMA_CM_EVENT_REJECTED]	 = "rejected",
		[RDMA_CM_EVENT_ESTABLISHED]	 = "established",
		[RDMA_CM_EVENT_DISCONNECTED]	 = "disconnected",
		[RDMA_CM_EVENT_DEVICE_REMOVAL]	 = "device being removed",
		[RDMA_CM_EVENT_MULTICAST_JOIN]	 = "multicast group joined",
		[RDMA_CM_EVENT_MULTICAST_ERROR]	 = "multicast group lost",
		[RDMA_CM_EVENT_ADDR_CHANGE]	 = "address moved",
		[RDMA_CM_EVENT_TIMEWAIT_EXIT]	 = "time-wait over",
	};

	return (unsigned int)event < ARRAY_SIZE(names) ? names[event] : "unknown event";
}
IB_EXPORT(rdma_event_msg);
