// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Completion queues. */

#include "private.h"

/* @wanted has the fields that the core fills in, and the least size. */
static struct ib_cq *create_cq(const struct ib_cq *wanted, int comp_vector,
			       struct ib_res_owner owner, struct ib_udata *udata)
{
	struct ib_device *device = wanted->device;
	struct ib_uobject *uobject = wanted->uobject;
	struct ib_cq *cq;
	int err;

	if (wanted->cqe < 0 || comp_vector < 0 || comp_vector >= max(device->num_comp_vectors, 1))
		return ERR_PTR(-EINVAL);

	cq = device->create_cq(device, wanted->cqe, comp_vector,
			       uobject ? uobject->context : NULL, udata);
	if (IS_ERR(cq))
		return cq;

	cq->device = device;
	cq->uobject = uobject;
	cq->comp_handler = wanted->comp_handler;
	cq->event_handler = wanted->event_handler;
	cq->cq_context = wanted->cq_context;
	atomic_set(&cq->usecnt, 0);
	ib_res_of(cq)->owner = owner;
	err = ib_res_add(device, IB_RES_CQ, ib_res_of(cq));
	if (err) {
		ib_destroy_cq(cq);
		return ERR_PTR(err);
	}
	return cq;
}

struct ib_cq *ib_create_cq(struct ib_device *device, ib_comp_handler comp_handler,
			   void (*event_handler)(struct ib_event *, void *),
			   void *cq_context, int cqe, int comp_vector)
{
	const struct ib_cq wanted = {
		.device = device, .comp_handler = comp_handler, .event_handler = event_handler,
		.cq_context = cq_context, .cqe = cqe,
	};

	return create_cq(&wanted, comp_vector, ib_res_kernel_caller(_RET_IP_), NULL);
}
IB_EXPORT(ib_create_cq);

struct ib_cq *ib_create_cq_user(struct ib_device *device, ib_comp_handler comp_handler,
				void (*event_handler)(struct ib_event *, void *),
				void *cq_context, int cqe, int comp_vector,
				struct ib_uobject *uobject, struct ib_udata *udata)
{
	const struct ib_cq wanted = {
		.device = device, .comp_handler = comp_handler, .event_handler = event_handler,
		.cq_context = cq_context, .cqe = cqe, .uobject = uobject,
	};

	return create_cq(&wanted, comp_vector, ib_res_current_process(), udata);
}
IB_EXPORT_INTERNAL(ib_create_cq_user);

int ib_resize_cq_user(struct ib_cq *cq, int cqe, struct ib_udata *udata)
{
	if (!cq->device->resize_cq)
		return IB_NO_METHOD;
	if (cqe < 0)
		return -EINVAL;
	return cq->device->resize_cq(cq, cqe, udata);
}
IB_EXPORT_INTERNAL(ib_resize_cq_user);

int ib_resize_cq(struct ib_cq *cq, int cqe)
{
	return ib_resize_cq_user(cq, cqe, NULL);
}
IB_EXPORT(ib_resize_cq);

int ib_modify_cq(struct ib_cq *cq, u16 cq_count, u16 cq_period)
{
	if (!cq->device->modify_cq)
		return IB_NO_METHOD;
	return cq->device->modify_cq(cq, cq_count, cq_period);
}
IB_EXPORT(ib_modify_cq);

int ib_destroy_cq(struct ib_cq *cq)
{
	int err;

	if (atomic_read(&cq->usecnt))
		return -EBUSY;

	ib_res_remove(cq->device, IB_RES_CQ, ib_res_of(cq));
	err = cq->device->destroy_cq(cq);
	if (err)
		ib_res_add(cq->device, IB_RES_CQ, ib_res_of(cq));
	return err;
}
IB_EXPORT(ib_destroy_cq);
