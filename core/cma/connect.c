// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* An id's QP and its connection, as far as all transports agree. */

#include "cma.h"

static bool has_usable_device(const struct cma_id *id)
{
	lockdep_assert_held(&id->lock);
	return id->cdev && id->state != RDMA_CM_DEVICE_REMOVAL && id->state != RDMA_CM_DESTROYING;
}

int rdma_init_qp_attr(struct rdma_cm_id *pub, struct ib_qp_attr *qp_attr, int *qp_attr_mask)
{
	struct cma_id *id = cma_begin_call(pub);

	if (!has_usable_device(id))
		return cma_end_call(id, cma_refusal(id));
	return cma_end_call(id, id->cdev->transport->init_qp_attr(id, qp_attr, qp_attr_mask));
}
IB_EXPORT(rdma_init_qp_attr);

/* Does nothing if the consumer manages the QP itself. */
int cma_move_qp(struct cma_id *id, enum ib_qp_state state)
{
	struct ib_qp_attr attr;
	int mask;

	lockdep_assert_held(&id->lock);
	if (!id->pub.qp)
		return 0;
	attr = (struct ib_qp_attr){ .qp_state = state };
	return id->cdev->transport->init_qp_attr(id, &attr, &mask) ?:
	       ib_modify_qp(id->pub.qp, &attr, mask);
}

static void destroy_qp(struct cma_id *id)
{
	/* Its handlers may read id->qp until they have been stopped. */
	if (id->pub.qp)
		ib_destroy_qp(id->pub.qp);
	id->pub.qp = NULL;
	id->qp_num = 0;
}

static int create_qp(struct cma_id *id, struct ib_pd *pd, struct ib_qp_init_attr *attr,
		     unsigned long caller)
{
	struct ib_qp *qp;
	int err;

	if (!has_usable_device(id))
		return cma_refusal(id);
	if (id->pub.qp || pd->device != id->pub.device)
		return -EINVAL;

	qp = ib_create_qp(pd, attr);
	if (IS_ERR(qp))
		return PTR_ERR(qp);
	ib_res_of(qp)->owner = ib_res_kernel_caller(caller);
	id->pub.qp = qp;
	id->qp_num = qp->qp_num;
	err = cma_move_qp(id, IB_QPS_INIT);
	if (err)
		destroy_qp(id);
	return err;
}

int rdma_create_qp(struct rdma_cm_id *pub, struct ib_pd *pd, struct ib_qp_init_attr *qp_init_attr)
{
	struct cma_id *id = cma_begin_call(pub);

	return cma_end_call(id, create_qp(id, pd, qp_init_attr, _RET_IP_));
}
IB_EXPORT(rdma_create_qp);

void rdma_destroy_qp(struct rdma_cm_id *pub)
{
	struct cma_id *id = cma_begin_call(pub);

	destroy_qp(id);
	cma_end_call(id, 0);
}
IB_EXPORT(rdma_destroy_qp);

/* The number of the QP that a connect or an accept is about. */
u32 cma_qp_num(const struct cma_id *id, const struct rdma_conn_param *param)
{
	return id->pub.qp ? id->pub.qp->qp_num : param->qp_num;
}

int rdma_connect(struct rdma_cm_id *pub, struct rdma_conn_param *conn_param)
{
	struct cma_id *id = cma_begin_call(pub);
	int err;

	if (id->state != RDMA_CM_ROUTE_RESOLVED || !conn_param)
		return cma_end_call(id, cma_refusal(id));

	err = id->cdev->transport->connect(id, conn_param);
	if (!err) {
		id->state = RDMA_CM_CONNECT;
		id->qp_num = cma_qp_num(id, conn_param);
	}
	return cma_end_call(id, err);
}
IB_EXPORT(rdma_connect);

int rdma_accept(struct rdma_cm_id *pub, struct rdma_conn_param *conn_param)
{
	struct cma_id *id = cma_begin_call(pub);
	int err;

	if (id->state != RDMA_CM_CONNECT)
		return cma_end_call(id, cma_refusal(id));

	err = id->cdev->transport->accept(id, conn_param);
	if (!err && conn_param)
		id->qp_num = cma_qp_num(id, conn_param);
	return cma_end_call(id, err);
}
IB_EXPORT(rdma_accept);

int rdma_reject(struct rdma_cm_id *pub, const void *private_data, u8 private_data_len)
{
	struct cma_id *id = cma_begin_call(pub);

	if (!id->conn)
		return cma_end_call(id, cma_refusal(id));
	return cma_end_call(id, id->cdev->transport->reject(id, private_data, private_data_len));
}
IB_EXPORT(rdma_reject);

int rdma_disconnect(struct rdma_cm_id *pub)
{
	struct cma_id *id = cma_begin_call(pub);

	if (!id->conn)
		return cma_end_call(id, cma_refusal(id));
	return cma_end_call(id, id->cdev->transport->disconnect(id));
}
IB_EXPORT(rdma_disconnect);

/* On iWARP the handshake and the data share one stream, so neither overtakes. */
int rdma_notify(struct rdma_cm_id *pub, enum ib_event_type event)
{
	return READ_ONCE(to_cma(pub)->conn) ? 0 : -EINVAL;
}
IB_EXPORT(rdma_notify);
