// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A file's handles, and the life of the objects behind them. */

#include <linux/mm.h>
#include <linux/slab.h>

#include "uverbs.h"

#define FIRST_TABLE_SIZE	16

static const u16 object_sizes[UVERBS_TYPES] = {
	[UVERBS_AH]	= sizeof(struct uverbs_object),
	[UVERBS_MW]	= sizeof(struct uverbs_object),
	[UVERBS_QP]	= sizeof(struct uverbs_qp),
	[UVERBS_SRQ]	= sizeof(struct uverbs_queue),
	[UVERBS_CQ]	= sizeof(struct uverbs_cq),
	[UVERBS_MR]	= sizeof(struct uverbs_object),
	[UVERBS_PD]	= sizeof(struct uverbs_object),
};

static bool is_queue(enum uverbs_type type)
{
	return type == UVERBS_QP || type == UVERBS_SRQ || type == UVERBS_CQ;
}

static struct uverbs_table *alloc_table(u32 size)
{
	struct uverbs_table *table = kvzalloc(struct_size(table, slots, size), GFP_KERNEL_ACCOUNT);

	if (table)
		table->size = size;
	return table;
}

int uverbs_objects_init(struct uverbs_file *file)
{
	ida_init(&file->handles);
	RCU_INIT_POINTER(file->table, alloc_table(FIRST_TABLE_SIZE));
	return rcu_access_pointer(file->table) ? 0 : -ENOMEM;
}

static struct uverbs_table *locked_table(struct uverbs_file *file)
{
	return rcu_dereference_protected(file->table, lockdep_is_held(&file->lock));
}

static int grow_table(struct uverbs_file *file, u32 handle)
{
	struct uverbs_table *old = locked_table(file);
	struct uverbs_table *table = alloc_table(roundup_pow_of_two(handle + 1));

	if (!table)
		return -ENOMEM;
	memcpy(table->slots, old->slots, flex_array_size(old, slots, old->size));
	rcu_assign_pointer(file->table, table);
	kvfree_rcu(old, rcu);
	return 0;
}

static int add_handle(struct uverbs_file *file, struct uverbs_object *object)
{
	int handle = ida_alloc_max(&file->handles, UVERBS_MAX_OBJECTS - 1, GFP_KERNEL);
	int err = 0;

	if (handle < 0)
		return -ENOMEM;
	object->ib.id = handle;

	mutex_lock(&file->lock);
	if (handle >= locked_table(file)->size)
		err = grow_table(file, handle);
	if (!err)
		rcu_assign_pointer(locked_table(file)->slots[handle], object);
	mutex_unlock(&file->lock);
	if (err)
		ida_free(&file->handles, handle);
	return err;
}

/* The object's gate is shut and drained. Its driver may refuse. */
static int destroy_in_driver(struct uverbs_object *object)
{
	void *target = object->ib.object;
	int err;

	switch (object->type) {
	case UVERBS_AH:
		err = ib_destroy_ah(target);
		break;
	case UVERBS_MW:
		err = ib_dealloc_mw(target);
		break;
	case UVERBS_QP:
		err = list_empty(&to_uverbs_qp(&object->ib)->groups) ?
		      ib_destroy_qp(target) : -EBUSY;
		break;
	case UVERBS_SRQ:
		err = ib_destroy_srq(target);
		break;
	case UVERBS_CQ:
		err = ib_destroy_cq(target);
		break;
	case UVERBS_MR:
		err = ib_dereg_mr(target);
		break;
	default:
		err = ib_dealloc_pd(target);
		break;
	}
	if (!err)
		object->ib.object = NULL;
	return err;
}

/* With the driver's side gone no event can come, so the counts are final. */
static struct uverbs_event_counts free_object(struct uverbs_file *file,
					      struct uverbs_object *object)
{
	struct uverbs_event_counts counts = {};

	if (is_queue(object->type))
		counts.async = event_queue_discard(&file->async,
						   &to_uverbs_queue(&object->ib)->async_events);
	if (object->type == UVERBS_CQ)
		counts.completion = uverbs_cq_leave_channel(to_uverbs_cq(&object->ib));

	mutex_lock(&file->lock);
	RCU_INIT_POINTER(locked_table(file)->slots[object->ib.id], NULL);
	mutex_unlock(&file->lock);
	ida_free(&file->handles, object->ib.id);
	kfree_rcu(object, rcu);
	return counts;
}

/* The PD, CQ or the like behind a handle, usable until the command ends; or NULL. */
void *uverbs_get(struct uverbs_call *call, u32 handle, enum uverbs_type type)
{
	struct uverbs_object *object;

	if (WARN_ON_ONCE(call->num_held == ARRAY_SIZE(call->held)))
		return NULL;
	object = uverbs_enter(call->file, handle, type);
	if (!object)
		return NULL;
	call->held[call->num_held++] = object;
	return object->ib.object;
}

/* Begins the one object that a command may make. Its handle works after uverbs_publish(). */
struct ib_uobject *uverbs_new(struct uverbs_call *call, enum uverbs_type type, u64 user_handle)
{
	struct uverbs_object *object = kzalloc(object_sizes[type], GFP_KERNEL_ACCOUNT);

	if (!object)
		return NULL;
	object->ib.user_handle = user_handle;
	object->ib.context = call->file->context;
	object->type = type;
	atomic_set(&object->gate.users, GATE_SHUT);
	if (is_queue(type))
		event_source_init(&to_uverbs_queue(&object->ib)->async_events);
	if (type == UVERBS_QP)
		INIT_LIST_HEAD(&to_uverbs_qp(&object->ib)->groups);

	if (add_handle(call->file, object)) {
		kfree(object);
		return NULL;
	}
	call->unfinished = object;
	return &object->ib;
}

/* Gives the new object its driver's side, and keeps it if the response gets through. */
int uverbs_publish(struct uverbs_call *call, void *created, const void *response)
{
	struct uverbs_object *object = call->unfinished;
	int err;

	object->ib.object = created;
	err = uverbs_respond(call, response);
	if (err)
		return err;
	call->unfinished = NULL;
	gate_open(&object->gate);
	return 0;
}

void uverbs_call_finish(struct uverbs_call *call)
{
	struct uverbs_object *object = call->unfinished;

	if (object) {
		/* What the driver will not let go now is tried again at close. */
		if (object->ib.object && destroy_in_driver(object))
			gate_open(&object->gate);
		else
			free_object(call->file, object);
	}
	while (call->num_held)
		gate_leave(&call->held[--call->num_held]->gate);
}

static int destroy_live(struct uverbs_file *file, u32 handle, enum uverbs_type type,
			struct uverbs_event_counts *counts)
{
	struct uverbs_object *object = uverbs_enter(file, handle, type);
	bool first;
	int err;

	if (!object)
		return -EINVAL;
	first = gate_shut(&object->gate);
	gate_leave(&object->gate);
	if (!first)
		return -EINVAL;

	gate_drain(&object->gate);
	err = destroy_in_driver(object);
	if (err)
		gate_open(&object->gate);
	else
		*counts = free_object(file, object);
	return err;
}

static int destroy_detached(struct uverbs_file *file, u32 handle, enum uverbs_type type,
			    struct uverbs_event_counts *counts)
{
	struct uverbs_object *object;
	int err = 0;

	mutex_lock(&file->detach_lock);
	rcu_read_lock();
	object = uverbs_find(file, handle, type);
	rcu_read_unlock();
	if (!object)
		err = -EINVAL;
	else if (object->ib.object)
		err = -EIO;
	else
		*counts = free_object(file, object);
	mutex_unlock(&file->detach_lock);
	return err;
}

/* @counts is NULL for a command with no response. */
int uverbs_destroy(struct uverbs_call *call, u32 handle, enum uverbs_type type,
		   struct uverbs_event_counts *counts)
{
	struct uverbs_event_counts unwanted;

	/* The counts cannot be asked for twice, so see first that they can be given. */
	if (counts && clear_user(call->response, call->response_size))
		return -EFAULT;
	if (call->detached)
		return destroy_detached(call->file, handle, type, counts ?: &unwanted);
	return destroy_live(call->file, handle, type, counts ?: &unwanted);
}

/* The file's gate is shut and drained, so nothing else changes the table. */
static struct uverbs_object *next_object(struct uverbs_file *file, u32 *handle)
{
	struct uverbs_table *table = rcu_dereference_protected(file->table, true);
	struct uverbs_object *object = NULL;

	while (!object && *handle < table->size)
		object = rcu_dereference_protected(table->slots[(*handle)++], true);
	return object;
}

static void detach_object(struct uverbs_file *file, struct uverbs_object *object, bool flush)
{
	struct ib_qp_attr failed = { .qp_state = IB_QPS_ERR };
	int err;

	gate_shut(&object->gate);
	gate_drain(&object->gate);
	if (object->type == UVERBS_QP) {
		uverbs_leave_groups(object->ib.object);
		if (flush)
			ib_modify_qp(object->ib.object, &failed, IB_QP_STATE);
	}
	err = destroy_in_driver(object);
	if (err && !file->stuck) {
		file->stuck = true;
		dev_err(&file->device->dev, "cannot destroy a user's object: %pe\n", ERR_PTR(err));
	}
}

/*
 * Destroys the driver's side of every object. With @flush, QPs fail first, so
 * that a program which only polls its CQs finds out.
 */
void uverbs_objects_detach(struct uverbs_file *file, bool flush)
{
	struct uverbs_object *object;
	enum uverbs_type type;
	u32 handle;

	lockdep_assert_held(&file->detach_lock);

	for (type = 0; type < UVERBS_TYPES; type++) {
		for (handle = 0; (object = next_object(file, &handle));) {
			if (object->type != type)
				continue;
			detach_object(file, object, flush);
			cond_resched();
		}
	}
}

/* The file is detached and closed. */
void uverbs_objects_free(struct uverbs_file *file)
{
	struct uverbs_object *object;
	u32 handle;

	for (handle = 0; (object = next_object(file, &handle));) {
		free_object(file, object);
		cond_resched();
	}
	ida_destroy(&file->handles);
	kvfree(rcu_dereference_protected(file->table, true));
}
