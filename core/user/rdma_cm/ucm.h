/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* rdma_ucm: the RDMA CM for librdmacm. */
#ifndef KEEL_UCM_H
#define KEEL_UCM_H

#include <linux/mutex.h>
#include <linux/refcount.h>
#include <rdma/rdma_cm.h>

#include "core/user/event_queue.h"

/* Unread requests that a listener may have, whatever backlog it asked for. */
#define UCM_BACKLOG		16384

/**
 * struct ucm_channel - an open file
 * @queue: the events of its ids
 * @ids: under @queue's lock
 */
struct ucm_channel {
	struct event_queue queue;
	struct list_head ids;
};

/**
 * struct ucm_id - a connection id of user space
 * @cm_id: the CM's side
 * @channel: the file that may name it. NULL while it is a request that has not
 *	been read, and once it is destroyed. Migration holds both locks.
 * @uid: user space's name for it; under @event_lock
 * @handle: our name for it; unique across files, since migration keeps it
 * @refs: one for its existence, and one for each command waiting on @lock
 * @unread_requests: how many a listener has
 * @anonymous: a request before its ACCEPT, whose events have no @uid to go to;
 *	under @event_lock
 * @lock: held through each command
 * @event_lock: held while an event is made and posted
 * @events: its events, which for a listener include the requests
 * @node: in &ucm_channel.ids
 */
struct ucm_id {
	struct rdma_cm_id *cm_id;
	struct ucm_channel *channel;
	u64 uid;
	u32 handle;
	refcount_t refs;
	atomic_t unread_requests;
	bool anonymous;
	struct mutex lock;		/* outside the CM's locks */
	struct mutex event_lock;	/* inside them */
	struct event_source events;
	struct list_head node;
};

/**
 * struct ucm_call - one command
 * @filp: the file written to
 * @channel: the same
 * @id: the id named, locked, if the command table asks for it
 * @response: where the response goes
 * @response_size: the room there, cut to the size of the response
 * @in: the request; what user space left off its end is zero
 */
struct ucm_call {
	struct file *filp;
	struct ucm_channel *channel;
	struct ucm_id *id;
	void __user *response;
	size_t response_size;
	union {
		struct rdma_ucm_create_id create_id;
		struct rdma_ucm_destroy_id destroy_id;
		struct rdma_ucm_migrate_id migrate_id;
		struct rdma_ucm_get_event get_event;
		struct rdma_ucm_set_option set_option;
		struct rdma_ucm_bind_ip bind_ip;
		struct rdma_ucm_resolve_ip resolve_ip;
		struct rdma_ucm_resolve_route resolve_route;
		struct rdma_ucm_query query_route;
		struct rdma_ucm_init_qp_attr init_qp_attr;
		struct rdma_ucm_listen listen;
		struct rdma_ucm_connect connect;
		struct rdma_ucm_accept accept;
		struct rdma_ucm_reject reject;
		struct rdma_ucm_notify notify;
		struct rdma_ucm_disconnect disconnect;
	} in;
};

/* file.c */
extern const struct file_operations ucm_fops;
int ucm_respond(const struct ucm_call *call, const void *response);

/* id.c */
struct ucm_id *ucm_id_alloc(struct ucm_channel *payer);
void ucm_id_attach(struct ucm_id *id, struct ucm_channel *channel);
struct ucm_id *ucm_id_lock(struct ucm_channel *channel, u32 handle);
void ucm_id_unlock(struct ucm_id *id);
void ucm_id_destroy_unattached(struct ucm_id *id);
void ucm_channel_destroy_ids(struct ucm_channel *channel);
int ucm_create_id(struct ucm_call *call);
int ucm_destroy_id(struct ucm_call *call);
int ucm_migrate_id(struct ucm_call *call);

/* event.c */
int ucm_handle_event(struct rdma_cm_id *cm_id, struct rdma_cm_event *cm_event);
u32 ucm_discard_events(struct ucm_channel *channel, struct ucm_id *id);
int ucm_get_event(struct ucm_call *call);

/* address.c */
int ucm_set_option(struct ucm_call *call);
int ucm_bind_ip(struct ucm_call *call);
int ucm_resolve_ip(struct ucm_call *call);
int ucm_resolve_route(struct ucm_call *call);
int ucm_query_route(struct ucm_call *call);

/* connection.c */
int ucm_init_qp_attr(struct ucm_call *call);
int ucm_listen(struct ucm_call *call);
int ucm_connect(struct ucm_call *call);
int ucm_accept(struct ucm_call *call);
int ucm_reject(struct ucm_call *call);
int ucm_notify(struct ucm_call *call);
int ucm_disconnect(struct ucm_call *call);

#endif /* KEEL_UCM_H */
