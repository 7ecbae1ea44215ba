// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Shared receive queues. */

#include "private.h"

static void count_uses(const struct ib_srq *srq, int change)
{
	atomic_add(change, &srq->pd->usecnt);
	if (srq->srq_type == IB_SRQT_XRC) {
		atomic_add(change, &srq->ext.xrc.xrcd->usecnt);
		atomic_add(change, &srq->ext.xrc.cq->usecnt);
	}
}

static bool type_is_complete(const struct ib_srq_init_attr *attr)
{
	if (attr->srq_type == IB_SRQT_XRC)
		return attr->ext.xrc.xrcd && attr->ext.xrc.cq;
	return attr->srq_type == IB_SRQT_BASIC;
}

struct ib_srq *ib_create_srq_user(struct ib_pd *pd, struct ib_srq_init_attr *attr,
				  struct ib_uobject *uobject, struct ib_udata *udata)
{
	struct ib_srq *srq;
	int err;

	if (!pd->device->create_srq)
		return ERR_PTR(IB_NO_METHOD);
	if (!type_is_complete(attr))
		return ERR_PTR(-EINVAL);

	srq = pd->device->create_srq(pd, attr, udata);
	if (IS_ERR(srq))
		return srq;

	srq->device = pd->device;
	srq->pd = pd;
	srq->uobject = uobject;
	srq->event_handler = attr->event_handler;
	srq->srq_context = attr->srq_context;
	srq->srq_type = attr->srq_type;
	if (srq->srq_type == IB_SRQT_XRC) {
		srq->ext.xrc.xrcd = attr->ext.xrc.xrcd;
		srq->ext.xrc.cq = attr->ext.xrc.cq;
	}
	atomic_set(&srq->usecnt, 0);
	count_uses(srq, 1);

	err = ib_list_in_pd(pd, IB_RES_SRQ, ib_res_of(srq));
	if (err) {
		ib_destroy_srq(srq);
		return ERR_PTR(err);
	}
	return srq;
}
IB_EXPORT_INTERNAL(ib_create_srq_user);

struct ib_srq *ib_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *srq_init_attr)
{
	return ib_create_srq_user(pd, srq_init_attr, NULL, NULL);
}
IB_EXPORT(ib_create_srq);

int ib_modify_srq_user(struct ib_srq *srq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		       struct ib_udata *udata)
{
	if (!srq->device->modify_srq)
		return IB_NO_METHOD;
	return srq->device->modify_srq(srq, attr, mask, udata);
}
IB_EXPORT_INTERNAL(ib_modify_srq_user);

int ib_modify_srq(struct ib_srq *srq, struct ib_srq_attr *srq_attr,
		  enum ib_srq_attr_mask srq_attr_mask)
{
	return ib_modify_srq_user(srq, srq_attr, srq_attr_mask, NULL);
}
IB_EXPORT(ib_modify_srq);

int ib_query_srq(struct ib_srq *srq, struct ib_srq_attr *srq_attr)
{
	if (!srq->device->query_srq)
		return IB_NO_METHOD;

	memset(srq_attr, 0, sizeof(*srq_attr));
	return srq->device->query_srq(srq, srq_attr);
}
IB_EXPORT(ib_query_srq);

int ib_destroy_srq(struct ib_srq *srq)
{
	const struct ib_srq was = *srq;
	int err;

	if (atomic_read(&srq->usecnt))
		return -EBUSY;

	ib_res_remove(was.device, IB_RES_SRQ, ib_res_of(srq));
	err = was.device->destroy_srq(srq);
	if (err)
		ib_res_add(was.device, IB_RES_SRQ, ib_res_of(srq));
	else
		count_uses(&was, -1);
	return err;
}
IB_EXPORT(ib_destroy_srq);
