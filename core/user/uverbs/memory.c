// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Commands on protection domains, memory regions and windows. */

#include <linux/mm.h>

#include "uverbs.h"

int uverbs_alloc_pd(struct uverbs_call *call)
{
	struct ib_uobject *uobject = uverbs_new(call, UVERBS_PD, 0);
	struct ib_uverbs_alloc_pd_resp resp = {};
	struct ib_pd *pd;

	if (!uobject)
		return -ENOMEM;
	pd = ib_alloc_pd_user(call->file->device, uobject, &call->udata);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	resp.pd_handle = uobject->id;
	return uverbs_publish(call, pd, &resp);
}

int uverbs_dealloc_pd(struct uverbs_call *call)
{
	return uverbs_destroy(call, call->in.dealloc_pd.pd_handle, UVERBS_PD, NULL);
}

int uverbs_reg_mr(struct uverbs_call *call)
{
	const struct ib_uverbs_reg_mr *cmd = &call->in.reg_mr;
	struct ib_pd *pd = uverbs_get(call, cmd->pd_handle, UVERBS_PD);
	struct ib_uverbs_reg_mr_resp resp = {};
	struct ib_uobject *uobject;
	struct ib_mr *mr;

	/* Devices translate whole pages, so both addresses must fall alike in theirs. */
	if (!pd || offset_in_page(cmd->start ^ cmd->hca_va))
		return -EINVAL;
	uobject = uverbs_new(call, UVERBS_MR, 0);
	if (!uobject)
		return -ENOMEM;
	mr = ib_reg_user_mr(pd, cmd->start, cmd->length, cmd->hca_va, cmd->access_flags,
			    uobject, &call->udata);
	if (IS_ERR(mr))
		return PTR_ERR(mr);
	resp.mr_handle = uobject->id;
	resp.lkey = mr->lkey;
	resp.rkey = mr->rkey;
	return uverbs_publish(call, mr, &resp);
}

int uverbs_dereg_mr(struct uverbs_call *call)
{
	return uverbs_destroy(call, call->in.dereg_mr.mr_handle, UVERBS_MR, NULL);
}

int uverbs_alloc_mw(struct uverbs_call *call)
{
	const struct ib_uverbs_alloc_mw *cmd = &call->in.alloc_mw;
	struct ib_pd *pd = uverbs_get(call, cmd->pd_handle, UVERBS_PD);
	struct ib_uverbs_alloc_mw_resp resp = {};
	struct ib_uobject *uobject;
	struct ib_mw *mw;

	if (!pd)
		return -EINVAL;
	uobject = uverbs_new(call, UVERBS_MW, 0);
	if (!uobject)
		return -ENOMEM;
	mw = ib_alloc_mw_user(pd, cmd->mw_type, uobject);
	if (IS_ERR(mw))
		return PTR_ERR(mw);
	resp.mw_handle = uobject->id;
	resp.rkey = mw->rkey;
	return uverbs_publish(call, mw, &resp);
}

int uverbs_dealloc_mw(struct uverbs_call *call)
{
	return uverbs_destroy(call, call->in.dealloc_mw.mw_handle, UVERBS_MW, NULL);
}
