// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The multicast groups of a QP, remembered so that a closing file can leave them. */

#include <linux/slab.h>

#include "uverbs.h"

struct uverbs_group {
	struct list_head node;
	union ib_gid gid;
	u16 lid;
};

static struct list_head *groups_of(struct ib_qp *qp)
{
	return &to_uverbs_qp(qp->uobject)->groups;
}

static struct uverbs_group *find_group(struct ib_qp *qp, const u8 *gid, u16 lid)
{
	struct uverbs_group *group;

	list_for_each_entry(group, groups_of(qp), node)
		if (group->lid == lid && !memcmp(group->gid.raw, gid, sizeof(group->gid.raw)))
			return group;
	return NULL;
}

static int join_group(struct ib_qp *qp, const u8 *gid, u16 lid)
{
	struct uverbs_group *group = kmalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	int err;

	if (!group)
		return -ENOMEM;
	memcpy(group->gid.raw, gid, sizeof(group->gid.raw));
	group->lid = lid;
	err = ib_attach_mcast(qp, &group->gid, lid);
	if (err)
		kfree(group);
	else
		list_add(&group->node, groups_of(qp));
	return err;
}

static void forget_group(struct uverbs_group *group)
{
	list_del(&group->node);
	kfree(group);
}

/* Attaching twice is the same as attaching once. */
int uverbs_attach_mcast(struct uverbs_call *call)
{
	const struct ib_uverbs_attach_mcast *cmd = &call->in.attach_mcast;
	struct ib_qp *qp = uverbs_get(call, cmd->qp_handle, UVERBS_QP);
	int err = 0;

	if (!qp)
		return -EINVAL;
	mutex_lock(&call->file->multicast_lock);
	if (!find_group(qp, cmd->gid, cmd->mlid))
		err = join_group(qp, cmd->gid, cmd->mlid);
	mutex_unlock(&call->file->multicast_lock);
	return err;
}

int uverbs_detach_mcast(struct uverbs_call *call)
{
	const struct ib_uverbs_detach_mcast *cmd = &call->in.detach_mcast;
	struct ib_qp *qp = uverbs_get(call, cmd->qp_handle, UVERBS_QP);
	struct uverbs_group *group;
	int err;

	if (!qp)
		return -EINVAL;
	mutex_lock(&call->file->multicast_lock);
	group = find_group(qp, cmd->gid, cmd->mlid);
	err = group ? ib_detach_mcast(qp, &group->gid, group->lid) : -EINVAL;
	if (!err)
		forget_group(group);
	mutex_unlock(&call->file->multicast_lock);
	return err;
}

/* The QP's gate is shut and drained, which stands in for the lock. */
void uverbs_leave_groups(struct ib_qp *qp)
{
	struct uverbs_group *group, *next;

	list_for_each_entry_safe(group, next, groups_of(qp), node) {
		ib_detach_mcast(qp, &group->gid, group->lid);
		forget_group(group);
	}
}
