/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The iWARP CM. Calls and driver events move an id's state at once, under a
 * spinlock. What the consumer must hear is left on the id for its work item,
 * in memory set aside beforehand, so that reporting an event cannot fail.
 *
 * Lock order: a listener's handler_lock, its request's handler_lock,
 * call_lock, the driver's locks, state_lock.
 */
#ifndef CORE_IWCM_H
#define CORE_IWCM_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <rdma/iw_cm.h>

enum iwcm_state {
	IWCM_INVALID,		/* in the table: the input is refused */
	IWCM_IDLE,
	IWCM_LISTENING,
	IWCM_REQUESTED,
	IWCM_CONNECTING,
	IWCM_ACCEPTING,
	IWCM_ESTABLISHED,
	IWCM_CLOSING,
	IWCM_CLOSED,
	IWCM_STATES
};

enum iwcm_input {
	/* From the consumer. */
	IWCM_LISTEN,
	IWCM_CONNECT,
	IWCM_ACCEPT,
	IWCM_REJECT,
	IWCM_DISCONNECT,
	/* From the driver. */
	IWCM_CALL_FAILED,
	IWCM_GOT_REQUEST,
	IWCM_GOT_REPLY,
	IWCM_GOT_BAD_REPLY,
	IWCM_GOT_ESTABLISHED,
	IWCM_GOT_BAD_ESTABLISHED,
	IWCM_GOT_DISCONNECT,
	IWCM_GOT_CLOSE,
	IWCM_INPUTS
};

/* Lockdep subclasses of handler_lock. */
enum iwcm_nesting {
	IWCM_NESTED_NOT,
	IWCM_NESTED_REQUEST,	/* within its listener's */
	IWCM_NESTED_DESTROY,	/* perhaps within the handler of any other id */
};

/* An event with its own copy of the private data. */
struct iwcm_message {
	struct iw_cm_event event;
	u8 data[];
};

struct iwcm_id {
	struct iw_cm_id pub;
	struct kref ref;
	struct work_struct work;
	bool (*may_use_qp)(struct ib_qp *qp);

	struct mutex handler_lock;	/* held while the handler runs */
	struct task_struct *handler_task;

	struct mutex call_lock;		/* serialises calls to the driver */
	struct ib_qp *qp;		/* referenced */

	spinlock_t state_lock;		/* covers the rest */
	enum iwcm_state state;
	bool destroyed;
	bool message_ready;
	bool close_ready;
	int close_status;
	/* A request, or the room for the outcome of a connect or an accept. */
	struct iwcm_message *message;
	/* A listener's undelivered requests, or a request's place among them. */
	struct list_head requests;
	unsigned int backlog_room;
};

static inline struct iwcm_id *to_iwcm(struct iw_cm_id *cm_id)
{
	return container_of(cm_id, struct iwcm_id, pub);
}

/* Only QPs that pass @may_use_qp, in the caller's context, will be connected. */
static inline void iwcm_restrict_qps(struct iw_cm_id *cm_id, bool (*may_use_qp)(struct ib_qp *))
{
	to_iwcm(cm_id)->may_use_qp = may_use_qp;
}

/* state.c */
bool iwcm_step(struct iwcm_id *id, enum iwcm_input input);
enum iwcm_state iwcm_advance(struct iwcm_id *id, enum iwcm_input input);

/* id.c */
struct iwcm_id *iwcm_alloc_id(struct net *net, struct ib_device *device, gfp_t gfp);
void iwcm_put(struct iwcm_id *id);
void iwcm_drop_qp(struct iwcm_id *id);

/* event.c */
int iwcm_report(struct iw_cm_id *cm_id, struct iw_cm_event *event);
struct iwcm_id *iwcm_next_request(struct iwcm_id *listener);
void iwcm_deliver(struct work_struct *work);

#endif /* CORE_IWCM_H */
