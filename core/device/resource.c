// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The tables of live objects. Listing and unlisting take one spinlock of one
 * device. A visitor marks the entry that it is looking at, and only the
 * removal of that entry waits for it.
 */

#include <linux/sched/signal.h>
#include <linux/wait_bit.h>

#include "private.h"

void ib_res_setup(struct ib_device_core *core)
{
	int kind;

	mutex_init(&core->visit_lock);
	for (kind = 0; kind < IB_RES_KINDS; kind++)
		xa_init_flags(&core->resources[kind].entries, XA_FLAGS_ALLOC);
}

void ib_res_cleanup(struct ib_device_core *core)
{
	int kind;

	for (kind = 0; kind < IB_RES_KINDS; kind++) {
		struct ib_res_table *table = &core->resources[kind];

		WARN(table->count, "%s was freed with %lu objects of kind %d\n",
		     core->device->name, table->count, kind);
		xa_destroy(&table->entries);
	}
}

struct ib_res_owner ib_res_current_process(void)
{
	return (struct ib_res_owner){
		.tgid = task_tgid_nr(current),
		.start_time = current->group_leader->start_time,
	};
}
IB_EXPORT_INTERNAL(ib_res_current_process);

int ib_res_add(struct ib_device *device, enum ib_res_kind kind, struct ib_res *res)
{
	struct ib_res_table *table = &device->core->resources[kind];
	int err;

	res->id = 0;
	xa_lock(&table->entries);
	err = __xa_alloc(&table->entries, &res->id, res, xa_limit_31b, GFP_KERNEL);
	if (!err)
		table->count++;
	xa_unlock(&table->entries);
	return err;
}

void ib_res_remove(struct ib_device *device, enum ib_res_kind kind, struct ib_res *res)
{
	struct ib_res_table *table = &device->core->resources[kind];
	bool visited;

	might_sleep();
	xa_lock(&table->entries);
	if (__xa_cmpxchg(&table->entries, res->id, res, NULL, 0) == res)
		table->count--;
	visited = table->visited == res;
	xa_unlock(&table->entries);

	if (unlikely(visited))
		/* Pairs with the release in end_visit(). */
		wait_var_event(&table->visited, smp_load_acquire(&table->visited) != res);
}

static struct ib_res *begin_visit(struct ib_res_table *table, unsigned long *id)
{
	struct ib_res *res;

	xa_lock(&table->entries);
	res = xa_find(&table->entries, id, ULONG_MAX, XA_PRESENT);
	WRITE_ONCE(table->visited, res);
	xa_unlock(&table->entries);
	return res;
}

static void end_visit(struct ib_res_table *table)
{
	xa_lock(&table->entries);
	/* The entry may be freed as soon as its remover sees this. */
	smp_store_release(&table->visited, NULL);
	xa_unlock(&table->entries);

	smp_mb();	/* wake_up_var() looks for waiters without their lock */
	wake_up_var(&table->visited);
}

/*
 * Calls @visit, which may sleep, for each entry from *@id upwards. Stops at the
 * first non-zero result and returns it, with *@id naming that entry.
 */
int ib_res_walk(struct ib_device *device, enum ib_res_kind kind, unsigned long *id,
		int (*visit)(struct ib_res *res, void *arg), void *arg)
{
	struct ib_res_table *table = &device->core->resources[kind];
	struct ib_res *res;
	int result = 0;

	mutex_lock(&device->core->visit_lock);
	while ((res = begin_visit(table, id))) {
		result = visit(res, arg);
		end_visit(table);
		if (result)
			break;
		++*id;
		cond_resched();
	}
	mutex_unlock(&device->core->visit_lock);
	return result;
}
IB_EXPORT_INTERNAL(ib_res_walk);
