// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Conversions to and from the user-space ABI. Built into ib_core. */

#include <linux/string.h>
#include <rdma/ib_marshall.h>

#include "fields.h"

void ib_copy_ah_attr_to_user(struct ib_uverbs_ah_attr *dst, struct ib_ah_attr *src)
{
	memset(dst, 0, sizeof(*dst));
	COPY_LOCAL_ROUTE(dst, src);
	if (src->ah_flags & IB_AH_GRH) {
		dst->is_global = 1;
		COPY_GLOBAL_ROUTE(&dst->grh, &src->grh);
	}
}
IB_EXPORT(ib_copy_ah_attr_to_user);

void ib_copy_qp_attr_to_user(struct ib_uverbs_qp_attr *dst, struct ib_qp_attr *src)
{
	memset(dst, 0, sizeof(*dst));
	COPY_QP_SETTINGS(dst, src);
	COPY_QP_CAP(dst, &src->cap);
	dst->sq_draining = src->sq_draining;
	dst->en_sqd_async_notify = src->en_sqd_async_notify;
	ib_copy_ah_attr_to_user(&dst->ah_attr, &src->ah_attr);
	ib_copy_ah_attr_to_user(&dst->alt_ah_attr, &src->alt_ah_attr);
}
IB_EXPORT(ib_copy_qp_attr_to_user);

void ib_copy_path_rec_to_user(struct ib_user_path_rec *dst, struct ib_sa_path_rec *src)
{
	memset(dst, 0, sizeof(*dst));
	COPY_PATH_RECORD(dst, src);
}
IB_EXPORT(ib_copy_path_rec_to_user);

void ib_copy_path_rec_from_user(struct ib_sa_path_rec *dst, struct ib_user_path_rec *src)
{
	memset(dst, 0, sizeof(*dst));
	COPY_PATH_RECORD(dst, src);
}
IB_EXPORT(ib_copy_path_rec_from_user);
