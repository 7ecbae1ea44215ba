// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Memory windows. */

#include "private.h"

struct ib_mw *ib_alloc_mw_user(struct ib_pd *pd, enum ib_mw_type type, struct ib_uobject *uobject)
{
	struct ib_device *device = pd->device;
	struct ib_mw *(*method)(struct ib_pd *pd);
	struct ib_mw *mw;

	if (type != IB_MW_TYPE_1 && type != IB_MW_TYPE_2)
		return ERR_PTR(-EINVAL);

	method = type == IB_MW_TYPE_1 ? device->alloc_mw : device->alloc_mw_type2;
	mw = method ? method(pd) : ERR_PTR(IB_NO_METHOD);
	if (IS_ERR(mw))
		return mw;

	mw->device = device;
	mw->pd = pd;
	mw->uobject = uobject;
	mw->type = type;
	atomic_inc(&pd->usecnt);
	return mw;
}
IB_EXPORT_INTERNAL(ib_alloc_mw_user);

struct ib_mw *ib_alloc_mw(struct ib_pd *pd)
{
	return ib_alloc_mw_user(pd, IB_MW_TYPE_1, NULL);
}
IB_EXPORT(ib_alloc_mw);

struct ib_mw *ib_alloc_mw_type2(struct ib_pd *pd)
{
	return ib_alloc_mw_user(pd, IB_MW_TYPE_2, NULL);
}
IB_EXPORT(ib_alloc_mw_type2);

int ib_dealloc_mw(struct ib_mw *mw)
{
	struct ib_pd *pd = mw->pd;
	int err = pd->device->dealloc_mw(mw);

	if (!err)
		atomic_dec(&pd->usecnt);
	return err;
}
IB_EXPORT(ib_dealloc_mw);
