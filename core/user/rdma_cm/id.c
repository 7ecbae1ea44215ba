// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The life of an id: creation, lookup, migration and destruction. */

#include <linux/file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/xarray.h>

#include "core/cma/user_id.h"
#include "core/user/caller.h"
#include "ucm.h"

/* An id in the table has a reference, so one may be taken under the table's lock. */
static DEFINE_XARRAY_ALLOC(handles);

/* The new id has a handle, but no command finds it before ucm_id_attach(). */
struct ucm_id *ucm_id_alloc(struct ucm_channel *payer)
{
	struct ucm_id *id = event_queue_charge(&payer->queue, sizeof(*id), GFP_KERNEL);

	if (!id)
		return NULL;
	refcount_set(&id->refs, 1);
	mutex_init(&id->lock);
	mutex_init(&id->event_lock);
	event_source_init(&id->events);
	if (xa_alloc(&handles, &id->handle, id, xa_limit_31b, GFP_KERNEL)) {
		kfree(id);
		return NULL;
	}
	return id;
}

static void put_id(struct ucm_id *id)
{
	if (refcount_dec_and_test(&id->refs))
		kfree(id);
}

static void retire_id(struct ucm_id *id)
{
	xa_erase(&handles, id->handle);
	put_id(id);
}

void ucm_id_attach(struct ucm_id *id, struct ucm_channel *channel)
{
	lockdep_assert_held(&channel->queue.lock);

	list_add_tail(&id->node, &channel->ids);
	/* Pairs with ucm_id_lock(): whoever finds the id sees it whole. */
	smp_store_release(&id->channel, channel);
}

static void join_channel(struct ucm_id *id, struct ucm_channel *channel)
{
	spin_lock_irq(&channel->queue.lock);
	ucm_id_attach(id, channel);
	spin_unlock_irq(&channel->queue.lock);
}

static void leave_channel(struct ucm_id *id)
{
	struct ucm_channel *channel = id->channel;

	spin_lock_irq(&channel->queue.lock);
	list_del(&id->node);
	WRITE_ONCE(id->channel, NULL);
	spin_unlock_irq(&channel->queue.lock);
}

/* Another file's id is as unknown as one that does not exist. */
struct ucm_id *ucm_id_lock(struct ucm_channel *channel, u32 handle)
{
	struct ucm_id *id;

	xa_lock(&handles);
	id = xa_load(&handles, handle);
	/* Pairs with ucm_id_attach(). */
	if (id && smp_load_acquire(&id->channel) == channel)
		refcount_inc(&id->refs);
	else
		id = NULL;
	xa_unlock(&handles);
	if (!id)
		return ERR_PTR(-ENOENT);

	mutex_lock(&id->lock);
	if (id->channel == channel)
		return id;
	ucm_id_unlock(id);
	return ERR_PTR(-ENOENT);
}

void ucm_id_unlock(struct ucm_id *id)
{
	mutex_unlock(&id->lock);
	put_id(id);
}

/* For an id that user space never learned of, and which therefore has no events. */
void ucm_id_destroy_unattached(struct ucm_id *id)
{
	if (id->cm_id)
		rdma_destroy_id(id->cm_id);
	retire_id(id);
}

/* Returns how many of the id's events were read. */
static u32 destroy_attached(struct ucm_id *id)
{
	u32 reported;

	rdma_destroy_id(id->cm_id);
	reported = ucm_discard_events(id->channel, id);
	leave_channel(id);
	retire_id(id);
	return reported;
}

/* The file is closed, so no command runs and no request can be claimed. */
void ucm_channel_destroy_ids(struct ucm_channel *channel)
{
	struct ucm_id *id, *next;

	list_for_each_entry_safe(id, next, &channel->ids, node) {
		destroy_attached(id);
		cond_resched();
	}
}

static int qp_type_of(const struct rdma_ucm_create_id *cmd)
{
	switch (cmd->ps) {
	case RDMA_PS_TCP:
		return IB_QPT_RC;
	case RDMA_PS_UDP:
	case RDMA_PS_IPOIB:
		return IB_QPT_UD;
	case RDMA_PS_IB:
		return cmd->qp_type;
	default:
		return -EINVAL;
	}
}

int ucm_create_id(struct ucm_call *call)
{
	const struct rdma_ucm_create_id *cmd = &call->in.create_id;
	struct rdma_ucm_create_id_resp resp;
	int qp_type = qp_type_of(cmd);
	struct rdma_cm_id *cm_id;
	struct ucm_id *id;
	int err;

	if (qp_type < 0)
		return qp_type;
	id = ucm_id_alloc(call->channel);
	if (!id)
		return -ENOMEM;
	id->uid = cmd->uid;

	cm_id = rdma_create_user_id(ucm_handle_event, id, cmd->ps, qp_type, caller_owns_qp);
	if (IS_ERR(cm_id)) {
		err = PTR_ERR(cm_id);
		goto destroy;
	}
	id->cm_id = cm_id;

	resp.id = id->handle;
	err = ucm_respond(call, &resp);
	if (err)
		goto destroy;
	join_channel(id, call->channel);
	return 0;

destroy:
	ucm_id_destroy_unattached(id);
	return err;
}

/* A count of events cannot be asked for twice, so see first that it can be given. */
static int check_response(const struct ucm_call *call)
{
	return put_user(0, (u32 __user *)call->response);
}

int ucm_destroy_id(struct ucm_call *call)
{
	struct rdma_ucm_destroy_id_resp resp;
	int err = check_response(call);

	if (err)
		return err;
	resp.events_reported = destroy_attached(call->id);
	return ucm_respond(call, &resp);
}

static int migrate(struct ucm_call *call, struct ucm_channel *from)
{
	struct ucm_id *id = ucm_id_lock(from, call->in.migrate_id.id);
	struct rdma_ucm_migrate_resp resp;

	if (IS_ERR(id))
		return PTR_ERR(id);

	mutex_lock(&id->event_lock);
	leave_channel(id);
	join_channel(id, call->channel);
	resp.events_reported = event_queue_move(&from->queue, &call->channel->queue, &id->events);
	mutex_unlock(&id->event_lock);
	ucm_id_unlock(id);
	return ucm_respond(call, &resp);
}

/* Written to the id's new file, and names the old one. */
int ucm_migrate_id(struct ucm_call *call)
{
	int err = check_response(call);
	struct file *from;

	if (err)
		return err;
	from = fget(call->in.migrate_id.fd);
	if (!from)
		return -EBADF;

	if (from->f_op != &ucm_fops)
		err = -EINVAL;
	else if (!caller_opened(from))
		err = -EACCES;
	else
		err = migrate(call, from->private_data);
	fput(from);
	return err;
}
