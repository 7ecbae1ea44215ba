// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Events, the cache that they refresh, and the interfaces that cause them. */

#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>
#include <rdma/ib_cache.h>

#include "core/device/private.h"
#include "fixture.h"

struct listener {
	struct ib_event_handler handler;
	struct ib_event events[8];
	int count;
	u16 pkey;			/* the cache's slot 1 of port 1, at the last event */
	bool irqs_were_on;
};

static void handle(struct ib_event_handler *handler, struct ib_event *event)
{
	struct listener *listener = container_of(handler, struct listener, handler);

	listener->events[listener->count++ % ARRAY_SIZE(listener->events)] = *event;
	listener->irqs_were_on |= !irqs_disabled();
	ib_get_cached_pkey(event->device, 1, 1, &listener->pkey);
}

static void stop_listening(void *handler)
{
	ib_unregister_event_handler(handler);
}

static struct listener *listen_to(struct kunit *test, struct mock_hca *mock)
{
	struct listener *listener = kunit_kzalloc(test, sizeof(*listener), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, listener);
	INIT_IB_EVENT_HANDLER(&listener->handler, &mock->device, handle);
	ib_register_event_handler(&listener->handler);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, stop_listening, listener), 0);
	return listener;
}

static void dispatch(struct mock_hca *mock, u8 port, enum ib_event_type type)
{
	struct ib_event event = { .device = &mock->device, .event = type };

	event.element.port_num = port;
	ib_dispatch_event(&event);
}

static void handlers_see_a_current_cache(struct kunit *test)
{
	struct mock_hca *mock = fixture_register(test);
	struct listener *listener = listen_to(test, mock);

	mock->ports[1].pkeys[1] = 0x8123;
	fixture_event(mock, 1, IB_EVENT_PKEY_CHANGE);
	KUNIT_EXPECT_EQ(test, listener->count, 1);
	KUNIT_EXPECT_EQ(test, listener->pkey, 0x8123);
	KUNIT_EXPECT_FALSE(test, listener->irqs_were_on);

	ib_unregister_event_handler(&listener->handler);
	fixture_event(mock, 1, IB_EVENT_PKEY_CHANGE);
	KUNIT_EXPECT_EQ(test, listener->count, 1);
}

static void a_flood_ends_in_the_last_state(struct kunit *test)
{
	struct mock_hca *mock = fixture_register(test);
	struct listener *listener = listen_to(test, mock);
	int i;

	/* Delivery stalls on the first event, so the rest pile up. */
	mutex_lock(&mock->device.core->refresh_lock);
	local_irq_disable();
	dispatch(mock, 2, IB_EVENT_LID_CHANGE);
	for (i = 0; i < 1000; i++) {
		dispatch(mock, 1, IB_EVENT_PORT_ERR);
		dispatch(mock, 1, IB_EVENT_PORT_ACTIVE);
	}
	dispatch(mock, 1, IB_EVENT_PORT_ERR);
	local_irq_enable();
	mutex_unlock(&mock->device.core->refresh_lock);
	flush_work(&mock->device.core->event_work);

	KUNIT_ASSERT_EQ(test, listener->count, 3);
	KUNIT_EXPECT_EQ(test, listener->events[0].event, IB_EVENT_LID_CHANGE);
	KUNIT_EXPECT_EQ(test, listener->events[0].element.port_num, 2);
	KUNIT_EXPECT_EQ(test, listener->events[1].event, IB_EVENT_PORT_ACTIVE);
	KUNIT_EXPECT_EQ(test, listener->events[2].event, IB_EVENT_PORT_ERR);
}

static void only_a_registered_device_has_events(struct kunit *test)
{
	struct mock_hca *mock = fixture_alloc(test);
	struct listener *listener = listen_to(test, mock);

	fixture_event(mock, 1, IB_EVENT_PORT_ACTIVE);
	KUNIT_ASSERT_EQ(test, ib_register_device(&mock->device, NULL), 0);
	fixture_event(mock, MOCK_PORTS + 1, IB_EVENT_PORT_ACTIVE);
	fixture_event(mock, 1, IB_EVENT_QP_FATAL);
	KUNIT_EXPECT_EQ(test, listener->count, 0);

	dispatch(mock, 0xff, IB_EVENT_DEVICE_FATAL);
	ib_unregister_device(&mock->device);
	fixture_event(mock, 1, IB_EVENT_PORT_ERR);
	KUNIT_EXPECT_EQ(test, listener->count, 1);
	KUNIT_EXPECT_EQ(test, listener->events[0].event, IB_EVENT_DEVICE_FATAL);
}

static void the_cache_changes_with_events_only(struct kunit *test)
{
	union ib_gid gid = { .raw = { 0x20, 1, [15] = 9 } }, found;
	struct mock_hca *mock = fixture_register(test);
	struct ib_device *device = &mock->device;
	u8 port = 0, lmc = 0;
	u16 index = 0;

	mock->ports[2].gids[3] = gid;
	mock->ports[2].lmc = 2;
	KUNIT_EXPECT_EQ(test, ib_find_cached_gid(device, &gid, &port, &index), -ENOENT);
	KUNIT_EXPECT_EQ(test, ib_find_gid(device, &gid, &port, &index), 0);
	KUNIT_EXPECT_TRUE(test, port == 2 && index == 3);

	fixture_event(mock, 2, IB_EVENT_GID_CHANGE);
	port = 0;
	index = 0;
	KUNIT_EXPECT_EQ(test, ib_find_cached_gid(device, &gid, &port, &index), 0);
	KUNIT_EXPECT_TRUE(test, port == 2 && index == 3);
	KUNIT_EXPECT_EQ(test, ib_get_cached_gid(device, 2, 3, &found), 0);
	KUNIT_EXPECT_MEMEQ(test, &found, &gid, sizeof(gid));
	KUNIT_EXPECT_EQ(test, ib_get_cached_lmc(device, 2, &lmc), 0);
	KUNIT_EXPECT_EQ(test, lmc, 2);
}

static void slots_and_ports_are_checked(struct kunit *test)
{
	struct ib_device *device = &fixture_register(test)->device;
	struct ib_gid_attr attr;
	union ib_gid gid;
	u16 pkey;
	u8 byte;

	KUNIT_EXPECT_EQ(test, ib_get_cached_gid(device, 0, 0, &gid), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_get_cached_gid(device, 1, -1, &gid), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_get_cached_gid(device, 1, MOCK_SLOTS, &gid), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_query_gid(device, 1, MOCK_SLOTS, &gid), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_get_cached_pkey(device, 1, MOCK_SLOTS, &pkey), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_query_pkey(device, MOCK_PORTS + 1, 0, &pkey), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_get_cached_lmc(device, MOCK_PORTS + 1, &byte), -EINVAL);

	/* An empty slot reads as zero, and zero is found nowhere. */
	KUNIT_EXPECT_EQ(test, ib_get_cached_gid_attr(device, 1, 1, &gid, &attr), -ENOENT);
	KUNIT_ASSERT_EQ(test, ib_get_cached_gid(device, 1, 1, &gid), 0);
	KUNIT_EXPECT_NULL(test, memchr_inv(&gid, 0, sizeof(gid)));
	KUNIT_EXPECT_EQ(test, ib_find_cached_gid(device, &gid, &byte, NULL), -ENOENT);
}

static void full_membership_is_preferred(struct kunit *test)
{
	static const u16 pkeys[MOCK_SLOTS] = { 0xffff, 0x0005, 0x8005, 0x0006 };
	struct mock_hca *mock = fixture_alloc(test);
	struct ib_device *device = &mock->device;
	u16 index = 0;

	memcpy(mock->ports[1].pkeys, pkeys, sizeof(pkeys));
	KUNIT_ASSERT_EQ(test, ib_register_device(device, NULL), 0);
	KUNIT_EXPECT_EQ(test, ib_find_cached_pkey(device, 1, 0x0005, &index) ?: index, 2);
	KUNIT_EXPECT_EQ(test, ib_find_cached_pkey(device, 1, 0x8006, &index) ?: index, 3);
	KUNIT_EXPECT_EQ(test, ib_find_pkey(device, 1, 0x0005, &index) ?: index, 2);
	KUNIT_EXPECT_EQ(test, ib_find_cached_pkey(device, 2, 0x8005, &index), -ENOENT);
}

static int slot_of(struct mock_hca *mock, enum ib_gid_type type, int ifindex)
{
	const struct ib_gid_attr attr = { .gid_type = type, .ifindex = ifindex };
	u16 index;

	return ib_find_cached_gid_by_port(&mock->device, 1, mock->ports[1].gids, &attr, &index) ?:
	       index;
}

static void equal_gids_differ_by_type_and_interface(struct kunit *test)
{
	struct mock_hca *mock = fixture_alloc(test);
	struct mock_port *port = &mock->ports[1];

	mock->ethernet = true;
	port->gids[1] = port->gids[0];
	port->gids[2] = port->gids[0];
	port->gid_attrs[1].gid_type = IB_GID_TYPE_ROCE;
	port->gid_attrs[2] = (struct ib_gid_attr){ IB_GID_TYPE_ROCE_UDP_ENCAP, 77 };
	KUNIT_ASSERT_EQ(test, ib_device_set_netdev(&mock->device, init_net.loopback_dev, 1), 0);
	KUNIT_ASSERT_EQ(test, ib_register_device(&mock->device, NULL), 0);

	KUNIT_EXPECT_EQ(test, slot_of(mock, IB_GID_TYPE_ROCE_UDP_ENCAP, LOOPBACK_IFINDEX), 0);
	KUNIT_EXPECT_EQ(test, slot_of(mock, IB_GID_TYPE_ROCE, 0), 1);
	KUNIT_EXPECT_EQ(test, slot_of(mock, IB_GID_TYPE_ROCE_UDP_ENCAP, 77), 2);
	KUNIT_EXPECT_EQ(test, slot_of(mock, IB_GID_TYPE_ROCE, 77), -ENOENT);
}

static netdev_tx_t discard(struct sk_buff *skb, struct net_device *ndev)
{
	dev_kfree_skb(skb);
	return NETDEV_TX_OK;
}

static void a_port_follows_its_interface(struct kunit *test)
{
	static const struct net_device_ops ops = { .ndo_start_xmit = discard };
	struct mock_hca *mock = fixture_alloc(test);
	struct listener *listener = listen_to(test, mock);
	struct net_device *held, *ndev = alloc_etherdev(0);

	KUNIT_ASSERT_NOT_NULL(test, ndev);
	ndev->netdev_ops = &ops;
	mock->ethernet = true;
	KUNIT_ASSERT_EQ(test, register_netdev(ndev), 0);
	KUNIT_EXPECT_EQ(test, ib_device_set_netdev(&mock->device, ndev, 2), 0);
	KUNIT_EXPECT_EQ(test, ib_register_device(&mock->device, NULL), 0);
	held = ib_device_get_netdev(&mock->device, 2);
	KUNIT_EXPECT_PTR_EQ(test, held, ndev);
	dev_put(held);

	rtnl_lock();
	KUNIT_EXPECT_EQ(test, dev_open(ndev, NULL), 0);
	rtnl_unlock();
	unregister_netdev(ndev);
	flush_work(&mock->device.core->event_work);

	KUNIT_EXPECT_EQ(test, listener->count, 2);
	KUNIT_EXPECT_EQ(test, listener->events[0].event, IB_EVENT_PORT_ACTIVE);
	KUNIT_EXPECT_EQ(test, listener->events[1].event, IB_EVENT_PORT_ERR);
	KUNIT_EXPECT_EQ(test, listener->events[1].element.port_num, 2);
	KUNIT_EXPECT_NULL(test, ib_device_get_netdev(&mock->device, 2));
	KUNIT_EXPECT_EQ(test, ib_device_set_netdev(&mock->device, ndev, 2), -ENODEV);
	free_netdev(ndev);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(handlers_see_a_current_cache),
	KUNIT_CASE(a_flood_ends_in_the_last_state),
	KUNIT_CASE(only_a_registered_device_has_events),
	KUNIT_CASE(the_cache_changes_with_events_only),
	KUNIT_CASE(slots_and_ports_are_checked),
	KUNIT_CASE(full_membership_is_preferred),
	KUNIT_CASE(equal_gids_differ_by_type_and_interface),
	KUNIT_CASE(a_port_follows_its_interface),
	{}
};

static struct kunit_suite suite = { .name = "keel-events", .test_cases = cases };

kunit_test_suite(suite);
