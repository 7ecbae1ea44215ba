// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Devices, clients and names. */

#include <linux/delay.h>

#include "core/device/private.h"
#include "fixture.h"

/* Clients note their calls here: "+a0" when client a gets the device mock0. */
static char calls[64];
static struct ib_client client_a, client_b;

static void note(const char *what, struct ib_device *device)
{
	snprintf(calls + strlen(calls), sizeof(calls) - strlen(calls), "%s%s ", what,
		 device->name + strlen("mock"));
}

static void add_a(struct ib_device *device)
{
	note("+a", device);
	ib_set_client_data(device, &client_a, device->name);
}

static void remove_a(struct ib_device *device)
{
	note(ib_get_client_data(device, &client_a) == device->name ? "-a" : "lost", device);
}

static void add_b(struct ib_device *device)
{
	note("+b", device);
}

static void remove_b(struct ib_device *device)
{
	note("-b", device);
}

static struct ib_client client_a = { .name = "a", .add = add_a, .remove = remove_a };
static struct ib_client client_b = { .name = "b", .add = add_b, .remove = remove_b };

static void expect_calls(struct kunit *test, const char *expected)
{
	KUNIT_EXPECT_STREQ(test, calls, expected);
	calls[0] = '\0';
}

static void clients_come_in_order_and_go_in_reverse(struct kunit *test)
{
	struct mock_hca *first = fixture_register(test);

	KUNIT_ASSERT_EQ(test, ib_register_client(&client_a), 0);
	KUNIT_ASSERT_EQ(test, ib_register_client(&client_b), 0);
	expect_calls(test, "+a0 +b0 ");
	fixture_register(test);
	expect_calls(test, "+a1 +b1 ");

	ib_unregister_device(&first->device);
	expect_calls(test, "-b0 -a0 ");
	ib_unregister_client(&client_a);
	ib_unregister_client(&client_b);
	expect_calls(test, "-a1 -b1 ");
}

static void client_data_belongs_to_one_client(struct kunit *test)
{
	struct ib_device *device = &fixture_register(test)->device;
	struct ib_client silent = { .name = "silent" };

	KUNIT_ASSERT_EQ(test, ib_register_client(&silent), 0);
	KUNIT_EXPECT_NULL(test, ib_get_client_data(device, &silent));
	ib_unregister_client(&silent);

	/* It takes the id that the other had. */
	KUNIT_ASSERT_EQ(test, ib_register_client(&client_a), 0);
	KUNIT_EXPECT_PTR_EQ(test, ib_get_client_data(device, &client_a), (void *)device->name);
	KUNIT_EXPECT_NULL(test, ib_get_client_data(device, &silent));
	ib_unregister_client(&client_a);
	KUNIT_EXPECT_NULL(test, ib_get_client_data(device, &client_a));
	expect_calls(test, "+a0 -a0 ");
}

static int register_as(struct mock_hca *mock, const char *name)
{
	strscpy(mock->device.name, name, sizeof(mock->device.name));
	return ib_register_device(&mock->device, NULL);
}

static void names_take_the_lowest_free_number(struct kunit *test)
{
	struct mock_hca *first = fixture_register(test), *second = fixture_register(test);
	struct mock_hca *other = fixture_alloc(test);

	KUNIT_EXPECT_STREQ(test, second->device.name, "mock1");
	ib_unregister_device(&first->device);
	KUNIT_EXPECT_STREQ(test, fixture_register(test)->device.name, "mock0");
	KUNIT_EXPECT_STREQ(test, fixture_register(test)->device.name, "mock2");
	KUNIT_EXPECT_EQ(test, register_as(other, "a%db"), 0);
	KUNIT_EXPECT_STREQ(test, dev_name(&other->device.dev), "a0b");
}

static void bad_and_taken_names_are_refused(struct kunit *test)
{
	static const char *const bad[] = { "", ".", "..", "a/b", "a b", "a\n", "%s", "%d%d" };
	struct mock_hca *first = fixture_register(test), *mock = fixture_alloc(test);
	int i;

	for (i = 0; i < ARRAY_SIZE(bad); i++) {
		KUNIT_EXPECT_EQ_MSG(test, register_as(mock, bad[i]), -EINVAL, "%s", bad[i]);
		KUNIT_EXPECT_EQ(test, ib_device_rename(&first->device, bad[i]), -EINVAL);
	}
	memset(mock->device.name, 'x', sizeof(mock->device.name));
	KUNIT_EXPECT_EQ(test, ib_register_device(&mock->device, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, register_as(mock, "mock0"), -EEXIST);

	KUNIT_EXPECT_EQ(test, ib_device_rename(&first->device, "new"), 0);
	KUNIT_EXPECT_EQ(test, register_as(mock, "mock0"), 0);
	KUNIT_EXPECT_EQ(test, ib_device_rename(&first->device, "mock0"), -EEXIST);
	KUNIT_EXPECT_STREQ(test, first->device.name, "new");
}

static void expect_missing(struct kunit *test, struct ib_device *device, const char *method)
{
	KUNIT_EXPECT_STREQ(test, ib_missing_method(device) ?: "", method);
	KUNIT_EXPECT_EQ(test, ib_register_device(device, NULL), -EINVAL);
}

static void missing_methods_are_named(struct kunit *test)
{
	struct ib_device *device = &fixture_alloc(test)->device;

	device->destroy_srq = NULL;
	expect_missing(test, device, "destroy_srq");
	device->create_ah = NULL;
	expect_missing(test, device, "create_ah");
	device->poll_cq = NULL;
	expect_missing(test, device, "poll_cq");
}

static void an_rnic_needs_no_infiniband_methods(struct kunit *test)
{
	struct ib_device *device = &fixture_alloc(test)->device;
	u16 pkey;

	device->node_type = RDMA_NODE_RNIC;
	device->create_ah = NULL;
	device->destroy_ah = NULL;
	device->query_pkey = NULL;
	KUNIT_ASSERT_EQ(test, ib_register_device(device, NULL), 0);
	KUNIT_EXPECT_EQ(test, ib_query_pkey(device, 1, 0, &pkey), -EINVAL);
}

static int refuse_second_port(struct ib_device *device, u8 port, struct kobject *dir)
{
	note(kobject_name(dir), device);
	return port == 2 ? -EIO : 0;
}

static void a_failed_port_callback_undoes_registration(struct kunit *test)
{
	struct ib_device *device = &fixture_alloc(test)->device;

	KUNIT_ASSERT_EQ(test, ib_register_client(&client_b), 0);
	KUNIT_EXPECT_EQ(test, ib_register_device(device, refuse_second_port), -EIO);
	ib_unregister_client(&client_b);
	expect_calls(test, "10 20 ");
	KUNIT_EXPECT_NULL(test, ib_device_hold_by_index(device->index));
	KUNIT_EXPECT_STREQ(test, fixture_register(test)->device.name, "mock0");
}

struct removal {
	struct work_struct work;
	struct ib_device *device;
};

static void remove_device(struct work_struct *work)
{
	ib_unregister_device(container_of(work, struct removal, work)->device);
}

static void a_hold_delays_removal(struct kunit *test)
{
	struct removal removal = { .device = &fixture_register(test)->device };
	u32 index = removal.device->index;

	KUNIT_ASSERT_EQ(test, ib_register_client(&client_b), 0);
	KUNIT_ASSERT_PTR_EQ(test, ib_device_hold_by_index(index), removal.device);
	INIT_WORK_ONSTACK(&removal.work, remove_device);
	schedule_work(&removal.work);
	while (ib_device_hold_by_index(index)) {
		ib_device_put(removal.device);
		msleep(20);
	}
	msleep(100);
	/* The holder can still take the registry's lock. */
	KUNIT_EXPECT_EQ(test, ib_device_rename(removal.device, "mock7"), 0);
	expect_calls(test, "+b0 ");

	ib_device_put(removal.device);
	flush_work(&removal.work);
	destroy_work_on_stack(&removal.work);
	expect_calls(test, "-b7 ");
	KUNIT_EXPECT_FALSE(test, ib_device_try_hold(removal.device));
	ib_unregister_client(&client_b);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(clients_come_in_order_and_go_in_reverse),
	KUNIT_CASE(client_data_belongs_to_one_client),
	KUNIT_CASE(names_take_the_lowest_free_number),
	KUNIT_CASE(bad_and_taken_names_are_refused),
	KUNIT_CASE(missing_methods_are_named),
	KUNIT_CASE(an_rnic_needs_no_infiniband_methods),
	KUNIT_CASE(a_failed_port_callback_undoes_registration),
	KUNIT_CASE(a_hold_delays_removal),
	{}
};

static struct kunit_suite suite = { .name = "keel-registry", .test_cases = cases };

kunit_test_suite(suite);
