// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Protection domains. */

#include "private.h"

static struct ib_pd *alloc_pd(struct ib_device *device, struct ib_res_owner owner,
			      struct ib_uobject *uobject, struct ib_udata *udata)
{
	struct ib_pd *pd = device->alloc_pd(device, uobject ? uobject->context : NULL, udata);
	int err;

	if (IS_ERR(pd))
		return pd;

	pd->device = device;
	pd->uobject = uobject;
	atomic_set(&pd->usecnt, 0);
	ib_res_of(pd)->owner = owner;
	err = ib_res_add(device, IB_RES_PD, ib_res_of(pd));
	if (err) {
		ib_dealloc_pd(pd);
		return ERR_PTR(err);
	}
	return pd;
}

struct ib_pd *ib_alloc_pd(struct ib_device *device)
{
	return alloc_pd(device, ib_res_kernel_caller(_RET_IP_), NULL, NULL);
}
IB_EXPORT(ib_alloc_pd);

struct ib_pd *ib_alloc_pd_user(struct ib_device *device, struct ib_uobject *uobject,
			       struct ib_udata *udata)
{
	return alloc_pd(device, ib_res_current_process(), uobject, udata);
}
IB_EXPORT_INTERNAL(ib_alloc_pd_user);

int ib_dealloc_pd(struct ib_pd *pd)
{
	int err;

	if (atomic_read(&pd->usecnt))
		return -EBUSY;

	ib_res_remove(pd->device, IB_RES_PD, ib_res_of(pd));
	err = pd->device->dealloc_pd(pd);
	if (err)
		ib_res_add(pd->device, IB_RES_PD, ib_res_of(pd));
	return err;
}
IB_EXPORT(ib_dealloc_pd);
