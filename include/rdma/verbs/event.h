/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Asynchronous events. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_EVENT_H
#define KEEL_RDMA_VERBS_EVENT_H

#include <linux/list.h>
#include <rdma/ib_abi.h>

enum ib_event_type {
	IB_EVENT_CQ_ERR,
	IB_EVENT_QP_FATAL,
	IB_EVENT_QP_REQ_ERR,
	IB_EVENT_QP_ACCESS_ERR,
	IB_EVENT_COMM_EST,
	IB_EVENT_SQ_DRAINED,
	IB_EVENT_PATH_MIG,
	IB_EVENT_PATH_MIG_ERR,
	IB_EVENT_DEVICE_FATAL,
	IB_EVENT_PORT_ACTIVE,
	IB_EVENT_PORT_ERR,
	IB_EVENT_LID_CHANGE,
	IB_EVENT_PKEY_CHANGE,
	IB_EVENT_SM_CHANGE,
	IB_EVENT_SRQ_ERR,
	IB_EVENT_SRQ_LIMIT_REACHED,
	IB_EVENT_QP_LAST_WQE_REACHED,
	IB_EVENT_CLIENT_REREGISTER,
	IB_EVENT_GID_CHANGE,
};

struct ib_event {
	struct ib_device *device;
	union {
		struct ib_cq *cq;
		struct ib_qp *qp;
		struct ib_srq *srq;
		u8 port_num;
	} element;
	enum ib_event_type event;
};

struct ib_event_handler {
	struct ib_device *device;
	void (*handler)(struct ib_event_handler *handler, struct ib_event *event);
	struct list_head list;
};

#define INIT_IB_EVENT_HANDLER(ptr, dev, function) ({		\
	struct ib_event_handler *__handler = (ptr);		\
								\
	__handler->device = (dev);				\
	__handler->handler = (function);			\
	INIT_LIST_HEAD(&__handler->list);			\
})

/**
 * ib_register_event_handler() - Subscribe to the events of a device and its ports
 * @event_handler: set up by INIT_IB_EVENT_HANDLER(); in use until it is unregistered
 *
 * The handlers of a device run one at a time with interrupts off, after the
 * GID and P_Key cache has caught up with the event.
 *
 * Context: Any but a handler.
 * Return: 0.
 */
int ib_register_event_handler(struct ib_event_handler *event_handler);

/**
 * ib_unregister_event_handler() - End a subscription
 * @event_handler: the handler, which is not running once this returns
 *
 * Context: Any but a handler.
 * Return: 0.
 */
int ib_unregister_event_handler(struct ib_event_handler *event_handler);

/**
 * ib_dispatch_event() - Report an event of a device or port
 * @event: copied; events of a CQ, QP or SRQ go to that object's handler instead
 *
 * Delivery is deferred, in order, and cannot fail. An event that repeats one
 * still waiting replaces it, at the end of the queue. Events of a device that
 * is not registered are dropped.
 *
 * Context: Any.
 */
void ib_dispatch_event(struct ib_event *event);

/**
 * ib_event_msg() - Describe an event for a log
 * @event: its type
 *
 * Return: a static string, for any value.
 */
const char *ib_event_msg(enum ib_event_type event) __attribute_const__;

#endif /* KEEL_RDMA_VERBS_EVENT_H */
