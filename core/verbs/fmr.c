// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* FMRs: regions that are remapped without a work request. */

#include "private.h"

struct ib_fmr *ib_alloc_fmr(struct ib_pd *pd, int mr_access_flags, struct ib_fmr_attr *fmr_attr)
{
	struct ib_fmr *fmr;

	if (!pd->device->alloc_fmr)
		return ERR_PTR(IB_NO_METHOD);
	if (!ib_access_is_valid(mr_access_flags))
		return ERR_PTR(-EINVAL);

	fmr = pd->device->alloc_fmr(pd, mr_access_flags, fmr_attr);
	if (IS_ERR(fmr))
		return fmr;

	fmr->device = pd->device;
	fmr->pd = pd;
	INIT_LIST_HEAD(&fmr->list);
	atomic_inc(&pd->usecnt);
	return fmr;
}
IB_EXPORT(ib_alloc_fmr);

int ib_unmap_fmr(struct list_head *fmr_list)
{
	struct ib_fmr *first = list_first_entry_or_null(fmr_list, struct ib_fmr, list);

	return first ? first->device->unmap_fmr(fmr_list) : 0;
}
IB_EXPORT(ib_unmap_fmr);

int ib_dealloc_fmr(struct ib_fmr *fmr)
{
	struct ib_pd *pd = fmr->pd;
	int err = pd->device->dealloc_fmr(fmr);

	if (!err)
		atomic_dec(&pd->usecnt);
	return err;
}
IB_EXPORT(ib_dealloc_fmr);
