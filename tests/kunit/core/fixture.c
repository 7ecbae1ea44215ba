// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the suites of the device and verbs layers share. */

#include "core/device/private.h"
#include "fixture.h"

static void release(void *arg)
{
	struct mock_hca *mock = arg;

	WARN_ON(atomic_read(&mock->objects));
	if (ib_device_try_hold(&mock->device)) {
		ib_device_put(&mock->device);
		ib_unregister_device(&mock->device);
	}
	ib_dealloc_device(&mock->device);
}

struct mock_hca *fixture_alloc(struct kunit *test)
{
	struct mock_hca *mock = mock_hca_alloc();

	KUNIT_ASSERT_NOT_NULL(test, mock);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release, mock), 0);
	return mock;
}

struct mock_hca *fixture_register(struct kunit *test)
{
	struct mock_hca *mock = fixture_alloc(test);

	KUNIT_ASSERT_EQ(test, ib_register_device(&mock->device, NULL), 0);
	return mock;
}

void fixture_event(struct mock_hca *mock, u8 port, enum ib_event_type type)
{
	struct ib_event event = { .device = &mock->device, .event = type };

	event.element.port_num = port;
	ib_dispatch_event(&event);
	flush_work(&mock->device.core->event_work);
}

IB_IMPORT_INTERNAL();
MODULE_DESCRIPTION("Tests of the device and verbs layers of the Keel core");
MODULE_LICENSE("Dual BSD/GPL");
