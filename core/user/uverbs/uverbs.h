/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ib_uverbs: the verbs for libibverbs.
 *
 * A command reaches the driver only from inside gates: its file's, and that of
 * each object it names. The doorbell and CQ arming pass the object's alone, so
 * that queues write to no shared memory.
 *
 * Closing a file and removing its device both detach it: they shut every gate
 * and destroy the driver's side of each object. What is left of an object is
 * its handle and its count of events, which a later destroy command collects.
 */
#ifndef KEEL_UVERBS_H
#define KEEL_UVERBS_H

#include <linux/idr.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/nospec.h>
#include <linux/sizes.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/ib_verbs.h>

#include "core/user/event_queue.h"
#include "core/verbs/user.h"
#include "gate.h"

#define UVERBS_MAX_DEVICES	8192
#define UVERBS_MAX_OBJECTS	SZ_4M	/* in one file */

/* In an order of destruction: an object depends only on types after its own. */
enum uverbs_type {
	UVERBS_AH,
	UVERBS_MW,
	UVERBS_QP,
	UVERBS_SRQ,
	UVERBS_CQ,
	UVERBS_MR,			/* a queue may live in one */
	UVERBS_PD,
	UVERBS_TYPES,
};

/**
 * struct uverbs_object - what a handle names
 * @ib: its object member is NULL unless the driver's side exists
 * @gate: shut until creation has succeeded, and during destruction
 * @type: &enum uverbs_type
 * @rcu: a lookup may still be trying the gate when the object is freed
 */
struct uverbs_object {
	struct ib_uobject ib;
	struct gate gate;
	u8 type;
	struct rcu_head rcu;
};

/* A CQ, SRQ or QP: the types that have asynchronous events. */
struct uverbs_queue {
	struct uverbs_object object;
	struct event_source async_events;
};

/* Aligned, as is a QP, so that no two gates on the data path share a cache line. */
struct uverbs_cq {
	struct uverbs_queue queue;
	struct uverbs_channel *channel;		/* referenced, or NULL */
	struct event_source completions;
	struct queued_event completion;
} ____cacheline_aligned_in_smp;

struct uverbs_qp {
	struct uverbs_queue queue;
	struct list_head groups;		/* under uverbs_file.multicast_lock */
} ____cacheline_aligned_in_smp;

/* Flat, because an xarray lookup would more than double the cost of a doorbell. */
struct uverbs_table {
	struct rcu_head rcu;
	u32 size;
	struct uverbs_object __rcu *slots[];
};

struct uverbs_async_event {
	struct queued_event queued;
	struct ib_uverbs_async_event_desc record;
};

/**
 * struct uverbs_mappings - what a file's mappings need once its device is gone
 * @space: lists the file's mappings, apart from those of the node's other openings
 * @lock: covers the rest
 * @io_mm: the one address space that maps the device's own memory, or NULL
 * @io_start: the lowest file offset of such a mapping
 * @io_end: the end of the highest
 * @spare_page: stands in for that memory after removal
 * @driver: held if a mapping has the driver's own operations
 */
struct uverbs_mappings {
	struct address_space space;
	struct mutex lock;			/* inside the mmap lock */
	struct mm_struct *io_mm;
	loff_t io_start;
	loff_t io_end;
	struct page *spare_page;
	struct module *driver;
};

/**
 * struct uverbs_file - one opening of a device
 * @table: objects by handle; changed under @lock
 * @device: its memory is held for the life of the file
 * @context: set by GET_CONTEXT; NULL again once the file is detached
 * @gate: shut when the file is detached
 * @refs: the file itself, its event files, and a removal in progress
 * @context_claimed: a GET_CONTEXT is running or has succeeded
 * @stuck: the driver refused to destroy something, so the file is never freed
 * @node: among the device's files, until the file is detached
 * @detach_lock: held while detaching, and by destroy commands afterwards
 * @lock: covers @table and @channels
 * @multicast_lock: covers the groups of every QP
 * @handles: those in use
 * @channels: its completion channels
 * @async: events for the descriptor that GET_CONTEXT returns
 * @device_events: the source of those that concern no object
 * @removal_event: needs no allocation, so that it cannot be lost
 * @event_handler: registered while there is a @context
 * @mappings: see mmap.c
 */
struct uverbs_file {
	struct uverbs_table __rcu *table;
	struct ib_device *device;
	struct ib_ucontext *context;

	struct gate gate ____cacheline_aligned_in_smp;
	struct kref refs;
	atomic_t context_claimed;
	bool stuck;
	struct list_head node;
	struct mutex detach_lock;		/* outermost */
	struct mutex lock;			/* innermost */
	struct mutex multicast_lock;		/* held across calls to the driver */
	struct ida handles;
	struct list_head channels;
	struct event_queue async;
	struct event_source device_events;
	struct uverbs_async_event removal_event;
	struct ib_event_handler event_handler;
	struct uverbs_mappings mappings;
};

/**
 * struct uverbs_call - one command
 * @file: the file written to
 * @detached: the file's gate is shut; only destroy commands run then
 * @num_held: entries in @held
 * @held: objects whose gates the dispatcher leaves afterwards
 * @unfinished: a new object, which the dispatcher undoes unless it is published
 * @response: where the response goes
 * @response_size: how much of it user space has room for
 * @udata: the driver's parts of the request and response
 * @in: the request
 */
struct uverbs_call {
	struct uverbs_file *file;
	bool detached;
	u8 num_held;
	struct uverbs_object *held[4];
	struct uverbs_object *unfinished;
	void __user *response;
	size_t response_size;
	struct ib_udata udata;
	union {
		u64 response;
		struct ib_uverbs_get_context get_context;
		struct ib_uverbs_query_device query_device;
		struct ib_uverbs_ex_query_device ex_query_device;
		struct ib_uverbs_query_port query_port;
		struct ib_uverbs_alloc_pd alloc_pd;
		struct ib_uverbs_dealloc_pd dealloc_pd;
		struct ib_uverbs_reg_mr reg_mr;
		struct ib_uverbs_dereg_mr dereg_mr;
		struct ib_uverbs_alloc_mw alloc_mw;
		struct ib_uverbs_dealloc_mw dealloc_mw;
		struct ib_uverbs_create_ah create_ah;
		struct ib_uverbs_destroy_ah destroy_ah;
		struct ib_uverbs_create_comp_channel create_comp_channel;
		struct ib_uverbs_create_cq create_cq;
		struct ib_uverbs_ex_create_cq ex_create_cq;
		struct ib_uverbs_resize_cq resize_cq;
		struct ib_uverbs_req_notify_cq req_notify_cq;
		struct ib_uverbs_destroy_cq destroy_cq;
		struct ib_uverbs_create_srq create_srq;
		struct ib_uverbs_modify_srq modify_srq;
		struct ib_uverbs_query_srq query_srq;
		struct ib_uverbs_destroy_srq destroy_srq;
		struct ib_uverbs_create_qp create_qp;
		struct ib_uverbs_ex_create_qp ex_create_qp;
		struct ib_uverbs_modify_qp modify_qp;
		struct ib_uverbs_ex_modify_qp ex_modify_qp;
		struct ib_uverbs_query_qp query_qp;
		struct ib_uverbs_destroy_qp destroy_qp;
		struct ib_uverbs_attach_mcast attach_mcast;
		struct ib_uverbs_detach_mcast detach_mcast;
	} in;
};

/* How many of a destroyed object's events were read. */
struct uverbs_event_counts {
	u32 async;
	u32 completion;
};

/* Under RCU. The object's gate may be shut. */
static inline struct uverbs_object *uverbs_find(struct uverbs_file *file, u32 handle,
						enum uverbs_type type)
{
	struct uverbs_table *table = rcu_dereference(file->table);
	struct uverbs_object *object;

	if (handle >= table->size)
		return NULL;
	object = rcu_dereference(table->slots[array_index_nospec(handle, table->size)]);
	return object && object->type == type ? object : NULL;
}

/* Returns the object with its gate entered, or NULL. */
static inline struct uverbs_object *uverbs_enter(struct uverbs_file *file, u32 handle,
						 enum uverbs_type type)
{
	struct uverbs_object *object;

	rcu_read_lock();
	object = uverbs_find(file, handle, type);
	if (object && !gate_enter(&object->gate))
		object = NULL;
	rcu_read_unlock();
	return object;
}

/* Why uverbs_enter() failed. */
static inline int uverbs_handle_error(const struct uverbs_file *file)
{
	return gate_is_shut(&file->gate) ? -EIO : -EINVAL;
}

static inline struct uverbs_queue *to_uverbs_queue(struct ib_uobject *uobject)
{
	return container_of(uobject, struct uverbs_queue, object.ib);
}

static inline struct uverbs_cq *to_uverbs_cq(struct ib_uobject *uobject)
{
	return container_of(uobject, struct uverbs_cq, queue.object.ib);
}

static inline struct uverbs_qp *to_uverbs_qp(struct ib_uobject *uobject)
{
	return container_of(uobject, struct uverbs_qp, queue.object.ib);
}

/* device.c */
int uverbs_device_add_file(unsigned int minor, struct uverbs_file *file);
void uverbs_device_remove_file(struct uverbs_file *file);

/* file.c */
extern const struct file_operations uverbs_fops;
void uverbs_file_put(struct uverbs_file *file);
void uverbs_file_cut_loose(struct uverbs_file *file);

/* command.c */
ssize_t uverbs_write(struct file *filp, const char __user *buf, size_t count, loff_t *pos);
int uverbs_respond(const struct uverbs_call *call, const void *response);

/* object.c */
int uverbs_objects_init(struct uverbs_file *file);
void uverbs_objects_detach(struct uverbs_file *file, bool flush);
void uverbs_objects_free(struct uverbs_file *file);
void *uverbs_get(struct uverbs_call *call, u32 handle, enum uverbs_type type);
struct ib_uobject *uverbs_new(struct uverbs_call *call, enum uverbs_type type, u64 user_handle);
int uverbs_publish(struct uverbs_call *call, void *created, const void *response);
int uverbs_destroy(struct uverbs_call *call, u32 handle, enum uverbs_type type,
		   struct uverbs_event_counts *counts);
void uverbs_call_finish(struct uverbs_call *call);

/* event.c */
int uverbs_open_async_file(struct uverbs_call *call, struct ib_uverbs_get_context_resp *resp);
void uverbs_events_start(struct uverbs_file *file);
void uverbs_events_stop(struct uverbs_file *file, bool removal);
void uverbs_queue_event(struct ib_event *event, void *uobject);
void uverbs_completion_event(struct ib_cq *cq, void *uobject);
int uverbs_create_comp_channel(struct uverbs_call *call);
int uverbs_cq_join_channel(struct uverbs_file *file, struct uverbs_cq *cq, int fd);
u32 uverbs_cq_leave_channel(struct uverbs_cq *cq);

/* mmap.c */
void uverbs_mappings_init(struct uverbs_mappings *mappings, struct inode *inode);
int uverbs_mmap(struct file *filp, struct vm_area_struct *vma);
void uverbs_mappings_revoke(struct uverbs_mappings *mappings);
void uverbs_mappings_free(struct uverbs_mappings *mappings);

/* context.c */
int uverbs_get_context(struct uverbs_call *call);
int uverbs_query_device(struct uverbs_call *call);
int uverbs_ex_query_device(struct uverbs_call *call);
int uverbs_query_port(struct uverbs_call *call);

/* memory.c */
int uverbs_alloc_pd(struct uverbs_call *call);
int uverbs_dealloc_pd(struct uverbs_call *call);
int uverbs_reg_mr(struct uverbs_call *call);
int uverbs_dereg_mr(struct uverbs_call *call);
int uverbs_alloc_mw(struct uverbs_call *call);
int uverbs_dealloc_mw(struct uverbs_call *call);

/* ah.c */
int uverbs_create_ah(struct uverbs_call *call);
int uverbs_destroy_ah(struct uverbs_call *call);

/* cq.c */
int uverbs_create_cq(struct uverbs_call *call);
int uverbs_ex_create_cq(struct uverbs_call *call);
int uverbs_resize_cq(struct uverbs_call *call);
int uverbs_req_notify_cq(struct uverbs_call *call);
int uverbs_destroy_cq(struct uverbs_call *call);

/* srq.c */
int uverbs_create_srq(struct uverbs_call *call);
int uverbs_modify_srq(struct uverbs_call *call);
int uverbs_query_srq(struct uverbs_call *call);
int uverbs_destroy_srq(struct uverbs_call *call);

/* qp.c */
int uverbs_create_qp(struct uverbs_call *call);
int uverbs_ex_create_qp(struct uverbs_call *call);
int uverbs_modify_qp(struct uverbs_call *call);
int uverbs_ex_modify_qp(struct uverbs_call *call);
int uverbs_query_qp(struct uverbs_call *call);
int uverbs_destroy_qp(struct uverbs_call *call);

/* multicast.c */
int uverbs_attach_mcast(struct uverbs_call *call);
int uverbs_detach_mcast(struct uverbs_call *call);
void uverbs_leave_groups(struct ib_qp *qp);

#endif /* KEEL_UVERBS_H */
