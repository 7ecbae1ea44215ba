// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Commands on address handles. */

#include "core/user/fields.h"
#include "uverbs.h"

int uverbs_create_ah(struct uverbs_call *call)
{
	const struct ib_uverbs_create_ah *cmd = &call->in.create_ah;
	struct ib_pd *pd = uverbs_get(call, cmd->pd_handle, UVERBS_PD);
	struct ib_uverbs_create_ah_resp resp = {};
	struct ib_ah_attr attr = {};
	struct ib_uobject *uobject;
	struct ib_ah *ah;

	if (!pd)
		return -EINVAL;
	COPY_LOCAL_ROUTE(&attr, &cmd->attr);
	if (cmd->attr.is_global) {
		attr.ah_flags = IB_AH_GRH;
		COPY_GLOBAL_ROUTE(&attr.grh, &cmd->attr.grh);
	}

	uobject = uverbs_new(call, UVERBS_AH, cmd->user_handle);
	if (!uobject)
		return -ENOMEM;
	ah = ib_create_ah_user(pd, &attr, uobject);
	if (IS_ERR(ah))
		return PTR_ERR(ah);
	resp.ah_handle = uobject->id;
	return uverbs_publish(call, ah, &resp);
}

int uverbs_destroy_ah(struct uverbs_call *call)
{
	return uverbs_destroy(call, call->in.destroy_ah.ah_handle, UVERBS_AH, NULL);
}
