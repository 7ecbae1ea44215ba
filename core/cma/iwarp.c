// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The RDMA CM on iWARP. Its handlers run in the iWARP CM's worker, with no further hop. */

#include "../iwcm/iwcm.h"
#include "cma.h"

static bool has_ipv6(const struct ib_device *device)
{
	return device->driver_flags & IB_DRIVER_IWARP_IPV6;
}

static bool iwarp_serves(struct ib_device *device, const struct cma_id *id,
			 const union addr_sock *local)
{
	if (!device->iwcm || id->pub.qp_type != IB_QPT_RC ||
	    (id->pub.ps != RDMA_PS_TCP && id->pub.ps != RDMA_PS_SDP))
		return false;
	return addr_is_ipv4(local) || has_ipv6(device) || (addr_is_any(local) && !id->afonly);
}

/*
 * Drivers and listeners see IPv4 as AF_INET, never mapped. @ipv4_only also turns
 * :: into 0.0.0.0.
 */
static void copy_unmapped(struct sockaddr_in6 *to, const void *from, bool ipv4_only)
{
	const union addr_sock *addr = from;
	const struct sockaddr_in ipv4 = {
		.sin_family = AF_INET,
		.sin_port = addr->in.sin_port,
		.sin_addr.s_addr = addr_ip(addr).s6_addr32[3],
	};

	if (ipv4_only || addr_is_ipv4(addr))
		addr_copy(to, &ipv4);
	else
		*to = addr->in6;
}

static struct iw_cm_id *create_iw_id(struct cma_id *id, struct ib_device *device,
				     iw_cm_handler handler, void *context)
{
	struct iw_cm_id *iw = iw_create_cm_id_net(id->pub.net, device, handler, context);

	if (IS_ERR(iw))
		return iw;
	copy_unmapped(&iw->local_addr6, cma_src(id), !has_ipv6(device));
	iw->tos = READ_ONCE(id->tos);
	iwcm_restrict_qps(iw, id->owns_qp);
	return iw;
}

static void copy_terms(struct rdma_cm_event *event, const struct iw_cm_event *from)
{
	event->status = from->status;
	event->param.conn.private_data = from->private_data;
	event->param.conn.private_data_len = from->private_data_len;
	event->param.conn.responder_resources = from->ird;
	event->param.conn.initiator_depth = from->ord;
}

static enum rdma_cm_event_type event_type(const struct iw_cm_event *event)
{
	if (event->event == IW_CM_EVENT_CLOSE)
		return RDMA_CM_EVENT_DISCONNECTED;

	switch (event->status) {
	case 0:
		return RDMA_CM_EVENT_ESTABLISHED;
	case -ECONNREFUSED:
	case -ECONNRESET:
		return RDMA_CM_EVENT_REJECTED;
	case -ETIMEDOUT:
	case -EHOSTUNREACH:
	case -ENETUNREACH:
		return RDMA_CM_EVENT_UNREACHABLE;
	default:
		return RDMA_CM_EVENT_CONNECT_ERROR;
	}
}

static void note_progress(struct cma_id *id, const struct iw_cm_event *event)
{
	union addr_sock local = *cma_src(id);
	__be16 port = event->local_addr.sin_port;

	lockdep_assert_held(&id->lock);
	if (event->event == IW_CM_EVENT_CLOSE || event->status) {
		id->state = RDMA_CM_DISCONNECT;
	} else if (id->any_port && port && port != local.in.sin_port) {
		local.in.sin_port = port;
		cma_move_source(id, &local);
	}
}

static int on_connection_event(struct iw_cm_id *iw, struct iw_cm_event *iw_event)
{
	struct rdma_cm_event event = { .event = event_type(iw_event) };
	struct cma_id *id = iw->context;

	if (!cma_enter_handler(id, CMA_NESTED_NOT))
		return 0;
	mutex_lock(&id->lock);
	note_progress(id, iw_event);
	mutex_unlock(&id->lock);

	copy_terms(&event, iw_event);
	cma_leave_handler(id, &event);
	return 0;
}

static void adopt(void *conn, struct cma_id *id)
{
	struct iw_cm_id *iw = conn;

	iw->cm_handler = on_connection_event;
	iw->context = id;
}

static int on_request(struct iw_cm_id *iw, struct iw_cm_event *iw_event)
{
	struct cma_request request = {
		.conn = iw,
		.event.event = RDMA_CM_EVENT_CONNECT_REQUEST,
		.adopt = adopt,
	};

	copy_unmapped(&request.local.in6, &iw_event->local_addr6, false);
	copy_unmapped(&request.remote.in6, &iw_event->remote_addr6, false);
	copy_terms(&request.event, iw_event);
	return cma_offer_request(iw->context, &request);
}

static int iwarp_listen(struct cma_listen *listen)
{
	struct cma_id *id = listen->id;
	struct iw_cm_id *iw;
	int err;

	iw = create_iw_id(id, listen->cdev->device, on_request, listen);
	if (IS_ERR(iw))
		return PTR_ERR(iw);
	if (id->afonly && iw->local_addr.sin_family == AF_INET6)
		iw->flags |= IW_CM_AFONLY;

	err = iw_cm_listen(iw, id->backlog);
	if (err)
		iw_destroy_cm_id(iw);
	else
		listen->handle = iw;
	return err;
}

static int open_connection(struct cma_id *id, struct iw_cm_id *iw,
			   const struct rdma_conn_param *param,
			   int (*open)(struct iw_cm_id *, struct iw_cm_conn_param *))
{
	struct iw_cm_conn_param terms = {
		.private_data = param->private_data,
		.private_data_len = param->private_data ? param->private_data_len : 0,
		.ord = param->initiator_depth,
		.ird = param->responder_resources,
		.qpn = cma_qp_num(id, param),
	};

	return cma_move_qp(id, IB_QPS_RTR) ?: open(iw, &terms);
}

static int iwarp_connect(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct iw_cm_id *iw;
	int err;

	iw = create_iw_id(id, id->pub.device, on_connection_event, id);
	if (IS_ERR(iw))
		return PTR_ERR(iw);
	copy_unmapped(&iw->remote_addr6, cma_dst(id), false);
	if (id->any_port)
		iw->flags |= IW_CM_ANY_PORT;

	err = open_connection(id, iw, param, iw_cm_connect);
	if (err)
		iw_destroy_cm_id(iw);
	else
		id->conn = iw;
	return err;
}

static int iwarp_accept(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct iw_cm_id *iw = id->conn;

	/* Checked here too, so that a stray call leaves a connected QP alone. */
	if (!param || READ_ONCE(to_iwcm(iw)->state) != IWCM_REQUESTED)
		return -EINVAL;
	iw->tos = READ_ONCE(id->tos);
	return open_connection(id, iw, param, iw_cm_accept);
}

static int iwarp_reject(struct cma_id *id, const void *data, u8 length)
{
	return iw_cm_reject(id->conn, data, data ? length : 0);
}

static int iwarp_disconnect(struct cma_id *id)
{
	return iw_cm_disconnect(id->conn, false);
}

static void iwarp_release(void *handle)
{
	iw_destroy_cm_id(handle);
}

static int iwarp_init_qp_attr(struct cma_id *id, struct ib_qp_attr *attr, int *mask)
{
	int err = iw_cm_init_qp_attr(id->conn, attr, mask);

	if (!err && attr->qp_state == IB_QPS_INIT) {
		attr->port_num = id->pub.port_num;
		*mask |= IB_QP_PORT;
	}
	return err;
}

const struct cma_transport cma_iwarp = {
	.type = RDMA_TRANSPORT_IWARP,
	.serves = iwarp_serves,
	.init_qp_attr = iwarp_init_qp_attr,
	.listen = iwarp_listen,
	.connect = iwarp_connect,
	.accept = iwarp_accept,
	.reject = iwarp_reject,
	.disconnect = iwarp_disconnect,
	.release = iwarp_release,
};
