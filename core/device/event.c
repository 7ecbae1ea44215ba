// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Events of devices and ports: queued by the driver, delivered by a work item. */

#include "private.h"

#define PORT_EVENTS (BIT(IB_EVENT_PORT_ACTIVE) | BIT(IB_EVENT_PORT_ERR) |		\
		     BIT(IB_EVENT_LID_CHANGE) | BIT(IB_EVENT_PKEY_CHANGE) |		\
		     BIT(IB_EVENT_SM_CHANGE) | BIT(IB_EVENT_CLIENT_REREGISTER) |	\
		     BIT(IB_EVENT_GID_CHANGE))

int ib_register_event_handler(struct ib_event_handler *event_handler)
{
	struct ib_device_core *core = event_handler->device->core;
	unsigned long flags;

	spin_lock_irqsave(&core->handlers_lock, flags);
	list_add_tail(&event_handler->list, &core->handlers);
	spin_unlock_irqrestore(&core->handlers_lock, flags);
	return 0;
}
IB_EXPORT(ib_register_event_handler);

int ib_unregister_event_handler(struct ib_event_handler *event_handler)
{
	struct ib_device_core *core = event_handler->device->core;
	unsigned long flags;

	spin_lock_irqsave(&core->handlers_lock, flags);
	list_del_init(&event_handler->list);
	spin_unlock_irqrestore(&core->handlers_lock, flags);
	return 0;
}
IB_EXPORT(ib_unregister_event_handler);

static struct ib_event_slot *slot_for(const struct ib_event *event)
{
	struct ib_port_core *ports = event->device->core->ports;
	unsigned int type = event->event;

	if (type == IB_EVENT_DEVICE_FATAL)
		return &ports[0].events[type];
	if (type < IB_EVENT_TYPES && (BIT(type) & PORT_EVENTS) &&
	    rdma_is_port_valid(event->device, event->element.port_num))
		return &ports[event->element.port_num].events[type];
	return NULL;
}

static void queue_event(struct ib_device_core *core, const struct ib_event *event)
{
	struct ib_event_slot *slot = slot_for(event);

	lockdep_assert_held(&core->queue_lock);
	if (!slot) {
		dev_warn_ratelimited(&core->device->dev, "dropped event %d: not of a valid port\n",
				     event->event);
		return;
	}
	list_move_tail(&slot->node, &core->event_queue);
	schedule_work(&core->event_work);
}

void ib_dispatch_event(struct ib_event *event)
{
	struct ib_device_core *core = event->device->core;
	unsigned long flags;

	spin_lock_irqsave(&core->queue_lock, flags);
	if (core->events_open)
		queue_event(core, event);
	spin_unlock_irqrestore(&core->queue_lock, flags);
}
IB_EXPORT(ib_dispatch_event);

static const struct ib_event *take_event(struct ib_device_core *core)
{
	struct ib_event_slot *slot;

	spin_lock_irq(&core->queue_lock);
	slot = list_first_entry_or_null(&core->event_queue, struct ib_event_slot, node);
	if (slot)
		list_del_init(&slot->node);
	spin_unlock_irq(&core->queue_lock);
	return slot ? &slot->event : NULL;
}

static void deliver(struct ib_device_core *core, const struct ib_event *event)
{
	struct ib_event_handler *handler;

	spin_lock_irq(&core->handlers_lock);
	list_for_each_entry(handler, &core->handlers, list) {
		struct ib_event copy = *event;

		handler->handler(handler, &copy);
	}
	spin_unlock_irq(&core->handlers_lock);
}

static void event_work(struct work_struct *work)
{
	struct ib_device_core *core = container_of(work, struct ib_device_core, event_work);
	const struct ib_event *event;

	while ((event = take_event(core))) {
		if (event->event != IB_EVENT_DEVICE_FATAL &&
		    ib_cache_refresh(core->device, event->element.port_num))
			dev_warn_ratelimited(&core->device->dev, "cannot read port %u's tables\n",
					     event->element.port_num);
		deliver(core, event);
		cond_resched();
	}
}

void ib_events_setup(struct ib_device_core *core)
{
	spin_lock_init(&core->queue_lock);
	INIT_LIST_HEAD(&core->event_queue);
	INIT_WORK(&core->event_work, event_work);
	spin_lock_init(&core->handlers_lock);
	INIT_LIST_HEAD(&core->handlers);
}

static void set_open(struct ib_device_core *core, bool open)
{
	spin_lock_irq(&core->queue_lock);
	core->events_open = open;
	spin_unlock_irq(&core->queue_lock);
}

void ib_events_open(struct ib_device *device)
{
	unsigned int port, type;

	for (port = 0; port <= rdma_end_port(device); port++) {
		for (type = 0; type < IB_EVENT_TYPES; type++) {
			struct ib_event_slot *slot = &device->core->ports[port].events[type];

			INIT_LIST_HEAD(&slot->node);
			slot->event.device = device;
			slot->event.element.port_num = port;
			slot->event.event = type;
		}
	}
	set_open(device->core, true);
}

/* Delivers what is queued. Afterwards no handler runs. */
void ib_events_close(struct ib_device *device)
{
	set_open(device->core, false);
	flush_work(&device->core->event_work);
}
