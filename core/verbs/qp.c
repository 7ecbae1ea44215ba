// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Queue pairs and their multicast groups. */

#include "private.h"

static void count_uses(const struct ib_qp *qp, int change)
{
	atomic_add(change, &qp->pd->usecnt);
	atomic_add(change, &qp->send_cq->usecnt);
	if (qp->recv_cq)
		atomic_add(change, &qp->recv_cq->usecnt);
	if (qp->srq)
		atomic_add(change, &qp->srq->usecnt);
}

static bool has_receive_queue(enum ib_qp_type type)
{
	return type != IB_QPT_XRC_INI;
}

static int check_init_attr(const struct ib_device *device, const struct ib_qp_init_attr *attr)
{
	if ((unsigned int)attr->qp_type >= IB_QPT_MAX || attr->qp_type == IB_QPT_XRC_TGT)
		return -EOPNOTSUPP;
	if (!attr->send_cq || attr->send_cq->device != device)
		return -EINVAL;
	if (!has_receive_queue(attr->qp_type))
		return 0;
	if (!attr->recv_cq || attr->recv_cq->device != device)
		return -EINVAL;
	return attr->srq && attr->srq->device != device ? -EINVAL : 0;
}

struct ib_qp *ib_create_qp_user(struct ib_pd *pd, struct ib_qp_init_attr *attr,
				struct ib_uobject *uobject, struct ib_udata *udata)
{
	int err = check_init_attr(pd->device, attr);
	struct ib_qp *qp = err ? ERR_PTR(err) : pd->device->create_qp(pd, attr, udata);
	bool receives = has_receive_queue(attr->qp_type);

	if (IS_ERR(qp))
		return qp;

	qp->device = pd->device;
	qp->pd = pd;
	qp->send_cq = attr->send_cq;
	qp->recv_cq = receives ? attr->recv_cq : NULL;
	qp->srq = receives ? attr->srq : NULL;
	qp->xrcd = NULL;
	qp->real_qp = qp;
	qp->uobject = uobject;
	qp->event_handler = attr->event_handler;
	qp->qp_context = attr->qp_context;
	qp->qp_type = attr->qp_type;
	atomic_set(&qp->usecnt, 0);
	count_uses(qp, 1);

	err = ib_list_in_pd(pd, IB_RES_QP, ib_res_of(qp));
	if (err) {
		ib_destroy_qp(qp);
		return ERR_PTR(err);
	}
	return qp;
}
IB_EXPORT_INTERNAL(ib_create_qp_user);

struct ib_qp *ib_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *qp_init_attr)
{
	return ib_create_qp_user(pd, qp_init_attr, NULL, NULL);
}
IB_EXPORT(ib_create_qp);

/* The values that drivers use as indices. */
static bool indices_valid(const struct ib_device *device, const struct ib_qp_attr *attr, int mask)
{
	if ((mask & IB_QP_STATE) && (unsigned int)attr->qp_state > IB_QPS_ERR)
		return false;
	if ((mask & IB_QP_CUR_STATE) && (unsigned int)attr->cur_qp_state > IB_QPS_ERR)
		return false;
	if ((mask & IB_QP_ALT_PATH) && !rdma_is_port_valid(device, attr->alt_port_num))
		return false;
	return !(mask & IB_QP_PORT) || rdma_is_port_valid(device, attr->port_num);
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	if (!indices_valid(qp->device, attr, mask))
		return -EINVAL;
	return qp->device->modify_qp(qp, attr, mask, udata);
}

int ib_modify_qp(struct ib_qp *qp, struct ib_qp_attr *qp_attr, int qp_attr_mask)
{
	return modify_qp(qp, qp_attr, qp_attr_mask, NULL);
}
IB_EXPORT(ib_modify_qp);

/* Paths are checked for users only: old kernel consumers leave their port unset. */
int ib_modify_qp_user(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	if ((mask & IB_QP_AV) && ib_check_ah_attr(qp->device, &attr->ah_attr))
		return -EINVAL;
	if ((mask & IB_QP_ALT_PATH) && ib_check_ah_attr(qp->device, &attr->alt_ah_attr))
		return -EINVAL;
	return modify_qp(qp, attr, mask, udata);
}
IB_EXPORT_INTERNAL(ib_modify_qp_user);

int ib_query_qp(struct ib_qp *qp, struct ib_qp_attr *qp_attr, int qp_attr_mask,
		struct ib_qp_init_attr *qp_init_attr)
{
	if (!qp->device->query_qp)
		return IB_NO_METHOD;

	memset(qp_attr, 0, sizeof(*qp_attr));
	*qp_init_attr = (struct ib_qp_init_attr){
		.event_handler = qp->event_handler,
		.qp_context = qp->qp_context,
		.send_cq = qp->send_cq,
		.recv_cq = qp->recv_cq,
		.srq = qp->srq,
		.qp_type = qp->qp_type,
	};
	return qp->device->query_qp(qp, qp_attr, qp_attr_mask, qp_init_attr);
}
IB_EXPORT(ib_query_qp);

int ib_destroy_qp(struct ib_qp *qp)
{
	const struct ib_qp was = *qp;
	int err;

	ib_res_remove(was.device, IB_RES_QP, ib_res_of(qp));
	err = was.device->destroy_qp(qp);
	if (err)
		ib_res_add(was.device, IB_RES_QP, ib_res_of(qp));
	else
		count_uses(&was, -1);
	return err;
}
IB_EXPORT(ib_destroy_qp);

static int change_membership(struct ib_qp *qp, union ib_gid *gid, u16 lid,
			     int (*method)(struct ib_qp *qp, union ib_gid *gid, u16 lid))
{
	if (!method)
		return IB_NO_METHOD;
	if (qp->qp_type != IB_QPT_UD || !ib_gid_is_multicast(gid))
		return -EINVAL;
	return method(qp, gid, lid);
}

int ib_attach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	return change_membership(qp, gid, lid, qp->device->attach_mcast);
}
IB_EXPORT(ib_attach_mcast);

int ib_detach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	return change_membership(qp, gid, lid, qp->device->detach_mcast);
}
IB_EXPORT(ib_detach_mcast);
