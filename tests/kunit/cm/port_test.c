// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The RDMA CM: port spaces, the choice of device, and wildcard listeners. */

#include <linux/cred.h>
#include <net/ip.h>

#include "cma_ids.h"

enum { REUSE = 1, AFONLY = 2, LISTENS = 4 };

static struct rdma_cm_id *id_with(struct kunit *test, unsigned int options)
{
	struct rdma_cm_id *id = idle_id(test);

	KUNIT_ASSERT_EQ(test, rdma_set_reuseaddr(id, options & REUSE), 0);
	KUNIT_ASSERT_EQ(test, rdma_set_afonly(id, options & AFONLY), 0);
	return id;
}

static struct rdma_cm_id *bind_with(struct kunit *test, const char *address, unsigned int options)
{
	struct rdma_cm_id *id = id_with(test, options);

	KUNIT_ASSERT_EQ(test, rdma_bind_addr(id, ip(test, address, SERVICE)), 0);
	if (options & LISTENS)
		KUNIT_ASSERT_EQ(test, rdma_listen(id, 0), 0);
	return id;
}

static void sharing_rules(struct kunit *test)
{
	static const struct {
		const char *first;
		unsigned int first_options;
		const char *second;
		unsigned int second_options;
		bool shared;
	} rules[] = {
		{ OWN_IP, 0, OWN_IP, 0, false },
		{ OWN_IP, 0, "127.0.0.1", 0, true },
		{ OWN_IP, 0, "0.0.0.0", 0, false },
		{ "0.0.0.0", 0, OWN_IP, 0, false },
		{ "0.0.0.0", 0, "::1", 0, true },
		{ OWN_IP, 0, "::ffff:" OWN_IP, 0, false },
		{ "::", 0, OWN_IP, 0, false },
		{ "0.0.0.0", 0, "::", 0, false },
		{ "::", AFONLY, "0.0.0.0", 0, true },
		{ "0.0.0.0", 0, "::", AFONLY, true },
		{ "::", AFONLY, "::1", 0, false },
		{ OWN_IP, REUSE, OWN_IP, REUSE, true },
		{ OWN_IP, REUSE, OWN_IP, 0, false },
		{ OWN_IP, 0, OWN_IP, REUSE, false },
		{ "0.0.0.0", REUSE | LISTENS, OWN_IP, REUSE, false },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(rules); i++) {
		struct rdma_cm_id *first = bind_with(test, rules[i].first, rules[i].first_options);
		struct rdma_cm_id *second = id_with(test, rules[i].second_options);
		int err = rdma_bind_addr(second, ip(test, rules[i].second, SERVICE));

		KUNIT_EXPECT_EQ_MSG(test, err, rules[i].shared ? 0 : -EADDRINUSE, "rule %u", i);
		destroy_id(test, first);
		destroy_id(test, second);
	}
}

static void late_options(struct kunit *test)
{
	struct rdma_cm_id *ipv6 = bind_with(test, "::", AFONLY);
	struct rdma_cm_id *first = bind_with(test, OWN_IP, REUSE);
	struct rdma_cm_id *second = bind_with(test, OWN_IP, REUSE);

	KUNIT_EXPECT_EQ(test, rdma_set_afonly(ipv6, 0), -EADDRINUSE);
	KUNIT_EXPECT_EQ(test, rdma_set_reuseaddr(first, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_listen(first, 0), 0);
	KUNIT_EXPECT_EQ(test, rdma_listen(second, 0), -EADDRINUSE);
	KUNIT_EXPECT_EQ(test, rdma_set_afonly(first, 1), -EINVAL);
}

static void port_spaces_are_apart(struct kunit *test)
{
	struct rdma_cm_id *udp;

	udp = rdma_create_id(cma_observe, observer_of(test), RDMA_PS_UDP, IB_QPT_UD);
	own_id(test, udp);
	bind_with(test, "0.0.0.0", 0);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(udp, ip(test, OWN_IP, SERVICE)), -ENODEV);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(udp, ip(test, "0.0.0.0", SERVICE)), 0);
	KUNIT_EXPECT_EQ(test, PTR_ERR(rdma_create_id(cma_observe, NULL, 99, IB_QPT_RC)), -EINVAL);
}

static void bad_addresses(struct kunit *test)
{
	struct sockaddr infiniband = { .sa_family = AF_IB };
	struct rdma_cm_id *id = idle_id(test);

	KUNIT_EXPECT_EQ(test, rdma_bind_addr(id, &infiniband), -EAFNOSUPPORT);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(id, ip(test, "198.18.0.2", 0)), -EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(id, ip(test, "fe80::1", 0)), -EINVAL);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(id, ip(test, OWN_IP, 0)), 0);
	KUNIT_EXPECT_EQ(test, rdma_resolve_addr(id, NULL, ip(test, "::1", 1), 0), -EINVAL);
}

static void privileged_ports(struct kunit *test)
{
	struct rdma_cm_id *low = idle_id(test), *high = idle_id(test);
	struct sockaddr *last = ip(test, OWN_IP, 1023), *next = ip(test, OWN_IP, 1024);
	struct cred *plain = prepare_creds();
	const struct cred *saved;

	KUNIT_ASSERT_NOT_NULL(test, plain);
	cap_lower(plain->cap_effective, CAP_NET_BIND_SERVICE);
	saved = override_creds(plain);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(low, last), -EACCES);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(high, next), 0);
	revert_creds(saved);
	put_cred(plain);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(low, last), 0);
}

/* Enough that a choice which ignored the ports in use would repeat one. */
static void free_ports_differ(struct kunit *test)
{
	unsigned long *used = kunit_kzalloc(test, (U16_MAX + 1) / BITS_PER_BYTE, GFP_KERNEL);
	int low, high, i;

	KUNIT_ASSERT_NOT_NULL(test, used);
	inet_get_local_port_range(&init_net, &low, &high);
	for (i = 0; i < 800; i++) {
		u16 port = port_of(bound_id(test));

		KUNIT_ASSERT_TRUE(test, port >= low && port <= high);
		KUNIT_ASSERT_FALSE(test, __test_and_set_bit(port, used));
	}
}

static void driver_may_choose_the_port(struct kunit *test)
{
	struct iw_cm_event reply = {
		.event = IW_CM_EVENT_CONNECT_REPLY,
		.local_addr.sin_port = htons(SERVICE),
	};
	struct rdma_cm_id *id = bind_with(test, OWN_IP, 0);
	struct rnic *rnic = rnic_of(test);

	connect_id(test, id, OWN_IP);
	KUNIT_EXPECT_EQ(test, rnic->id->flags, 0);
	destroy_id(test, id);

	id = connecting_id(test);
	KUNIT_EXPECT_EQ(test, rnic->id->flags, IW_CM_ANY_PORT);
	rnic_report(rnic->id, &reply);
	await_note(test, RDMA_CM_EVENT_ESTABLISHED, 0);
	KUNIT_EXPECT_EQ(test, port_of(id), SERVICE);
	KUNIT_EXPECT_EQ(test, rdma_bind_addr(idle_id(test), ip(test, OWN_IP, SERVICE)),
			-EADDRINUSE);
}

static void address_selects_the_device(struct kunit *test)
{
	struct rnic *old = rnic_add(test, 1, 0);
	struct rdma_cm_id *id = idle_id(test);

	connect_id(test, id, "::ffff:198.18.1.1");
	KUNIT_EXPECT_PTR_EQ(test, id->device, &old->ib);
	KUNIT_EXPECT_EQ(test, id->route.addr.src_addr.ss_family, AF_INET6);
	KUNIT_EXPECT_MEMEQ(test, &old->id->remote_addr, ip(test, "198.18.1.1", SERVICE),
			   sizeof(struct sockaddr_in));
	destroy_id(test, id);

	/* The one that is left has no IPv6. */
	rnic_unregister(rnic_of(test));
	KUNIT_ASSERT_EQ(test, rdma_resolve_addr(idle_id(test), NULL, ip(test, "::1", 1), 0), 0);
	await_note(test, RDMA_CM_EVENT_ADDR_ERROR, -ENODEV);
}

static void wildcard_follows_the_devices(struct kunit *test)
{
	struct rdma_cm_id *listener = bind_with(test, "::", LISTENS), *id;
	struct rnic *first = rnic_of(test), *old = rnic_add(test, 1, 0);

	KUNIT_ASSERT_STREQ(test, rnic_take_calls(test, old), "listen ");
	KUNIT_EXPECT_EQ(test, first->id->local_addr.sin_family, AF_INET6);
	KUNIT_EXPECT_MEMEQ(test, &old->id->local_addr, ip(test, "0.0.0.0", SERVICE),
			   sizeof(struct sockaddr_in));

	rnic_unregister(first);
	EXPECT_CALLS(test, first, "listen unlisten ");

	rnic_request(old->id, "198.18.1.1");
	id = await_request(test);
	KUNIT_EXPECT_PTR_EQ(test, id->device, &old->ib);
	KUNIT_EXPECT_MEMEQ(test, &id->route.addr.dst_addr, ip(test, "198.18.0.9", 999),
			   sizeof(struct sockaddr_in));
	KUNIT_EXPECT_NULL(test, listener->device);
	destroy_id(test, listener);
	EXPECT_CALLS(test, old, "unlisten ");
}

static void ipv6_alone_skips_an_ipv4_device(struct kunit *test)
{
	bind_with(test, "::", AFONLY | LISTENS);
	KUNIT_EXPECT_EQ(test, rnic_of(test)->id->flags, IW_CM_AFONLY);
	EXPECT_CALLS(test, rnic_add(test, 1, 0), "");
}

static void failed_wildcard_is_undone(struct kunit *test)
{
	struct rdma_cm_id *id = bind_with(test, "0.0.0.0", 0);

	rnic_add(test, 1, 0)->result = -EADDRINUSE;
	KUNIT_EXPECT_EQ(test, rdma_listen(id, 0), -EADDRINUSE);
	EXPECT_CALLS(test, rnic_of(test), "listen unlisten ");
}

static void requests_take_turns_across_devices(struct kunit *test)
{
	struct rnic *second = rnic_add(test, 1, IB_DRIVER_IWARP_IPV6);

	bind_with(test, "0.0.0.0", LISTENS);
	observer_of(test)->blocked = true;
	rnic_request(rnic_of(test)->id, OWN_IP);
	await_request(test);
	rnic_request(second->id, "198.18.1.1");
	expect_silence(test);
	unblock_handler(test);
	KUNIT_EXPECT_PTR_EQ(test, await_request(test)->device, &second->ib);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(sharing_rules),
	KUNIT_CASE(late_options),
	KUNIT_CASE(port_spaces_are_apart),
	KUNIT_CASE(bad_addresses),
	KUNIT_CASE(privileged_ports),
	KUNIT_CASE(free_ports_differ),
	KUNIT_CASE(driver_may_choose_the_port),
	KUNIT_CASE(address_selects_the_device),
	KUNIT_CASE(wildcard_follows_the_devices),
	KUNIT_CASE(ipv6_alone_skips_an_ipv4_device),
	KUNIT_CASE(failed_wildcard_is_undone),
	KUNIT_CASE(requests_take_turns_across_devices),
	{}
};

static struct kunit_suite suite = {
	.name = "rdma_cm_ports", .init = cma_test_init, .exit = fixture_exit, .test_cases = cases,
};

kunit_test_suite(suite);
