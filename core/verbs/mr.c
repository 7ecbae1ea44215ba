// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Memory regions. */

#include <linux/overflow.h>

#include "private.h"

#define KNOWN_ACCESS (IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_READ | \
		      IB_ACCESS_REMOTE_ATOMIC | IB_ACCESS_MW_BIND | IB_ZERO_BASED)

bool ib_access_is_valid(int access)
{
	if (access & ~KNOWN_ACCESS)
		return false;
	return (access & IB_ACCESS_LOCAL_WRITE) ||
	       !(access & (IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC));
}

/* Completes what a driver returned, which may be an error. */
static struct ib_mr *adopt(struct ib_mr *mr, struct ib_pd *pd, struct ib_uobject *uobject,
			   u64 iova, u64 length)
{
	int err;

	if (IS_ERR(mr))
		return mr;

	mr->device = pd->device;
	mr->pd = pd;
	mr->uobject = uobject;
	mr->iova = iova;
	mr->length = length;
	atomic_set(&mr->usecnt, 0);
	atomic_inc(&pd->usecnt);

	err = ib_list_in_pd(pd, IB_RES_MR, ib_res_of(mr));
	if (err) {
		ib_dereg_mr(mr);
		return ERR_PTR(err);
	}
	return mr;
}

struct ib_mr *ib_get_dma_mr(struct ib_pd *pd, int mr_access_flags)
{
	if (!ib_access_is_valid(mr_access_flags))
		return ERR_PTR(-EINVAL);
	return adopt(pd->device->get_dma_mr(pd, mr_access_flags), pd, NULL, 0, 0);
}
IB_EXPORT(ib_get_dma_mr);

struct ib_mr *ib_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
			     struct ib_uobject *uobject, struct ib_udata *udata)
{
	struct ib_mr *mr;

	if (!pd->device->reg_user_mr)
		return ERR_PTR(IB_NO_METHOD);
	/* Drivers address a region by @iova alone, so only that can make it zero-based. */
	if (access & ~KNOWN_ACCESS || (access & IB_ZERO_BASED && iova))
		return ERR_PTR(-EOPNOTSUPP);
	/* Drivers pass the range on as unsigned long and size_t. */
	if (!ib_access_is_valid(access) || start + length < start || start + length > ULONG_MAX ||
	    iova + length < iova)
		return ERR_PTR(-EINVAL);

	mr = pd->device->reg_user_mr(pd, start, length, iova, access, udata);
	return adopt(mr, pd, uobject, iova, length);
}
IB_EXPORT_INTERNAL(ib_reg_user_mr);

/* Zero if the list is empty or its size overflows. */
static u64 total_size(const struct ib_phys_buf *buffers, int count)
{
	u64 total = 0;
	int i;

	for (i = 0; i < count; i++)
		if (check_add_overflow(total, buffers[i].size, &total))
			return 0;
	return total;
}

struct ib_mr *ib_reg_phys_mr(struct ib_pd *pd, struct ib_phys_buf *phys_buf_array,
			     int num_phys_buf, int mr_access_flags, u64 *iova_start)
{
	u64 length = total_size(phys_buf_array, num_phys_buf);
	struct ib_mr *mr;

	if (!pd->device->reg_phys_mr)
		return ERR_PTR(IB_NO_METHOD);
	if (!length || !ib_access_is_valid(mr_access_flags))
		return ERR_PTR(-EINVAL);

	mr = pd->device->reg_phys_mr(pd, phys_buf_array, num_phys_buf, mr_access_flags, iova_start);
	return adopt(mr, pd, NULL, *iova_start, length);
}
IB_EXPORT(ib_reg_phys_mr);

int ib_rereg_phys_mr(struct ib_mr *mr, int mr_rereg_mask, struct ib_pd *pd,
		     struct ib_phys_buf *phys_buf_array, int num_phys_buf,
		     int mr_access_flags, u64 *iova_start)
{
	bool moves = mr_rereg_mask & IB_MR_REREG_TRANS;
	u64 length = moves ? total_size(phys_buf_array, num_phys_buf) : mr->length;
	struct ib_pd *old_pd = mr->pd, *new_pd = mr_rereg_mask & IB_MR_REREG_PD ? pd : old_pd;
	int err;

	if (!mr->device->rereg_phys_mr)
		return IB_NO_METHOD;
	if (atomic_read(&mr->usecnt))
		return -EBUSY;
	if ((moves && !length) || new_pd->device != mr->device ||
	    ((mr_rereg_mask & IB_MR_REREG_ACCESS) && !ib_access_is_valid(mr_access_flags)))
		return -EINVAL;

	/* Unlisted meanwhile, so that no reader follows its pointer to the old domain. */
	ib_res_remove(mr->device, IB_RES_MR, ib_res_of(mr));
	err = mr->device->rereg_phys_mr(mr, mr_rereg_mask, pd, phys_buf_array, num_phys_buf,
					mr_access_flags, iova_start);
	if (!err) {
		atomic_inc(&new_pd->usecnt);
		atomic_dec(&old_pd->usecnt);
		mr->pd = new_pd;
		mr->iova = moves ? *iova_start : mr->iova;
		mr->length = length;
	}
	ib_res_add(mr->device, IB_RES_MR, ib_res_of(mr));
	return err;
}
IB_EXPORT(ib_rereg_phys_mr);

struct ib_mr *ib_alloc_fast_reg_mr(struct ib_pd *pd, int max_page_list_len)
{
	if (!pd->device->alloc_fast_reg_mr)
		return ERR_PTR(IB_NO_METHOD);
	if (max_page_list_len < 0)
		return ERR_PTR(-EINVAL);
	return adopt(pd->device->alloc_fast_reg_mr(pd, max_page_list_len), pd, NULL, 0, 0);
}
IB_EXPORT(ib_alloc_fast_reg_mr);

int ib_query_mr(struct ib_mr *mr, struct ib_mr_attr *mr_attr)
{
	if (!mr->device->query_mr)
		return IB_NO_METHOD;

	memset(mr_attr, 0, sizeof(*mr_attr));
	return mr->device->query_mr(mr, mr_attr);
}
IB_EXPORT(ib_query_mr);

int ib_dereg_mr(struct ib_mr *mr)
{
	struct ib_pd *pd = mr->pd;
	int err;

	if (atomic_read(&mr->usecnt))
		return -EBUSY;

	ib_res_remove(pd->device, IB_RES_MR, ib_res_of(mr));
	err = pd->device->dereg_mr(mr);
	if (err)
		ib_res_add(pd->device, IB_RES_MR, ib_res_of(mr));
	else
		atomic_dec(&pd->usecnt);
	return err;
}
IB_EXPORT(ib_dereg_mr);
