// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Address resolution, and the address helpers. */

#include <linux/rtnetlink.h>

#include "fixture.h"

#define RESOLVED 1

static const u8 peer_mac[ETH_ALEN] = { 0x02, 0x11, 0x22, 0x33, 0x44, 0x55 };

static void callback(int status, struct sockaddr *src, struct rdma_dev_addr *addr, void *observer)
{
	char text[16];

	observe(observer, (struct note){ addr, RESOLVED, status }, text,
		scnprintf(text, sizeof(text), "%pISc", src));
}

static struct rdma_addr_client *new_client(struct kunit *test)
{
	struct rdma_addr_client *client = kunit_kmalloc(test, sizeof(*client), GFP_KERNEL);

	own_id(test, client);
	rdma_addr_register_client(client);
	return client;
}

static int try_resolve(struct kunit *test, struct rdma_addr_client *client, const char *src,
		       const char *dst, struct rdma_dev_addr *addr, int timeout_ms)
{
	return rdma_resolve_ip(client, src ? ip(test, src, 0) : NULL, ip(test, dst, 0), addr,
			       timeout_ms, callback, observer_of(test));
}

static struct rdma_dev_addr *resolve(struct kunit *test, struct rdma_addr_client *client,
				     const char *dst, int timeout_ms)
{
	struct rdma_dev_addr *addr = kunit_kzalloc(test, sizeof(*addr), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, addr);
	KUNIT_ASSERT_EQ(test, try_resolve(test, client, NULL, dst, addr, timeout_ms), 0);
	return addr;
}

static void neighbour_wakes_the_request(struct kunit *test)
{
	struct rdma_addr_client *client = new_client(test);
	struct rdma_dev_addr *addr = resolve(test, client, "198.18.0.2", 3600 * 1000);
	struct net_device *ndev = rnic_of(test)->ndev;

	expect_silence(test);
	rnic_answer_arp(test, rnic_of(test), "198.18.0.2", peer_mac);
	KUNIT_EXPECT_STREQ(test, await_note(test, RESOLVED, 0).data, "198.18.0.1");
	KUNIT_EXPECT_MEMEQ(test, addr->dst_dev_addr, peer_mac, ETH_ALEN);
	KUNIT_EXPECT_MEMEQ(test, addr->src_dev_addr, ndev->dev_addr, ETH_ALEN);
	KUNIT_EXPECT_EQ(test, addr->bound_dev_if, ndev->ifindex);
	KUNIT_EXPECT_EQ(test, addr->dev_type, ARPHRD_ETHER);

	resolve(test, client, "::ffff:198.18.0.2", 0);
	await_note(test, RESOLVED, 0);
}

static void local_destinations(struct kunit *test)
{
	static const char *const pairs[][2] = {
		{ "198.18.0.1", "198.18.0.1" }, { "127.0.0.1", "127.0.0.1" },
		{ "0.0.0.0", "127.0.0.1" }, { "::1", "::1" }, { "::", "::1" },
	};
	struct rdma_addr_client *client = new_client(test);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(pairs); i++) {
		resolve(test, client, pairs[i][0], 0);
		KUNIT_EXPECT_STREQ(test, await_note(test, RESOLVED, 0).data, pairs[i][1]);
	}
}

static void timeout_and_cancellation(struct kunit *test)
{
	struct rdma_addr_client *client = new_client(test);
	struct rdma_dev_addr *addr;

	resolve(test, client, "198.18.0.3", 50);
	await_note(test, RESOLVED, -ETIMEDOUT);

	addr = resolve(test, client, "198.18.0.3", 3600 * 1000);
	resolve(test, client, "198.18.0.3", 3600 * 1000);
	rdma_addr_cancel(addr);
	KUNIT_EXPECT_PTR_EQ(test, await_note(test, RESOLVED, -ECANCELED).id, addr);
	KUNIT_EXPECT_EQ(test, addr->bound_dev_if, 0);
	rdma_addr_cancel(addr);
	expect_silence(test);

	destroy_id(test, client);
	await_note(test, RESOLVED, -ECANCELED);
}

static void interface_goes_down(struct kunit *test)
{
	resolve(test, new_client(test), "198.18.0.3", 3600 * 1000);
	expect_silence(test);
	rtnl_lock();
	dev_close(rnic_of(test)->ndev);
	rtnl_unlock();
	await_note(test, RESOLVED, -ENETUNREACH);
}

static void refusals(struct kunit *test)
{
	struct rdma_addr_client *client = new_client(test);
	struct sockaddr unix_address = { .sa_family = AF_UNIX };
	struct rdma_dev_addr addr = {};

	KUNIT_EXPECT_EQ(test, try_resolve(test, client, NULL, "198.19.0.1", &addr, 0),
			-ENETUNREACH);
	KUNIT_EXPECT_EQ(test, try_resolve(test, client, NULL, "fe80::1", &addr, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_resolve(test, client, "::1", "127.0.0.1", &addr, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_resolve(test, client, "198.18.0.7", "198.18.0.2", &addr, 0),
			-EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, rdma_translate_ip(&unix_address, &addr), -EAFNOSUPPORT);
	KUNIT_EXPECT_EQ(test, rdma_translate_ip(ip(test, "198.18.0.2", 0), &addr), -EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, rdma_translate_ip(ip(test, "198.18.0.1", 0), &addr), 0);
	KUNIT_EXPECT_EQ(test, addr.bound_dev_if, rnic_of(test)->ndev->ifindex);
	KUNIT_EXPECT_EQ(test, rdma_translate_ip(ip(test, "127.0.0.1", 0), &addr), -EADDRNOTAVAIL);
}

static void device_matching(struct kunit *test)
{
	static const struct {
		const char *address;
		int match[2];
	} rows[] = {
		{ "198.18.0.1", { RDMA_ADDR_MATCH_OWN, RDMA_ADDR_MATCH_NONE } },
		{ "::ffff:198.18.1.1", { RDMA_ADDR_MATCH_NONE, RDMA_ADDR_MATCH_OWN } },
		{ "127.0.0.9", { RDMA_ADDR_MATCH_LOOPBACK, RDMA_ADDR_MATCH_LOOPBACK } },
		{ "::1", { RDMA_ADDR_MATCH_LOOPBACK, RDMA_ADDR_MATCH_LOOPBACK } },
		{ "198.18.0.2" }, { "0.0.0.0" },
	};
	struct rnic *rnics[] = { rnic_of(test), rnic_add(test, 1, 0) };
	unsigned int i, n;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		struct sockaddr *local = ip(test, rows[i].address, 0);

		for (n = 0; n < ARRAY_SIZE(rnics); n++) {
			int match = rdma_addr_match_device(&rnics[n]->ib, &init_net, local);

			KUNIT_EXPECT_EQ_MSG(test, match, rows[i].match[n], "row %u on %u", i, n);
		}
	}
}

static void ethernet_helpers(struct kunit *test)
{
	struct in6_addr *expected = &((struct sockaddr_in6 *)ip(test, "fe80::11:22ff:fe33:4455",
								0))->sin6_addr;
	union ib_gid gid;
	u8 mac[ETH_ALEN];

	iboe_mac_vlan_to_ll(&gid, peer_mac, RDMA_NO_VLAN);
	KUNIT_EXPECT_MEMEQ(test, &gid, expected, sizeof(gid));
	KUNIT_EXPECT_EQ(test, rdma_get_vlan_id(&gid), RDMA_NO_VLAN);
	KUNIT_EXPECT_TRUE(test, rdma_link_local_addr(expected));
	rdma_get_ll_mac(expected, mac);
	KUNIT_EXPECT_MEMEQ(test, mac, peer_mac, ETH_ALEN);
	rdma_get_mcast_mac(expected, mac);
	KUNIT_EXPECT_MEMEQ(test, mac, "\x33\x33\xfe\x33\x44\x55", ETH_ALEN);
	iboe_mac_vlan_to_ll(&gid, peer_mac, 0x123);
	KUNIT_EXPECT_EQ(test, rdma_get_vlan_id(&gid), 0x123);

	KUNIT_EXPECT_EQ(test, iboe_get_mtu(9000), IB_MTU_4096);
	KUNIT_EXPECT_EQ(test, iboe_get_mtu(1104), IB_MTU_1024);
	KUNIT_EXPECT_EQ(test, iboe_get_mtu(1103), IB_MTU_512);
	KUNIT_EXPECT_EQ(test, iboe_get_mtu(335), 0);
	KUNIT_EXPECT_EQ(test, iboe_get_rate(rnic_of(test)->ndev), IB_RATE_PORT_CURRENT);
}

static void unregister_client(void *client)
{
	rdma_addr_unregister_client(client);
}

static int init(struct kunit *test)
{
	return fixture_init(test, unregister_client);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(neighbour_wakes_the_request),
	KUNIT_CASE(local_destinations),
	KUNIT_CASE(timeout_and_cancellation),
	KUNIT_CASE(interface_goes_down),
	KUNIT_CASE(refusals),
	KUNIT_CASE(device_matching),
	KUNIT_CASE(ethernet_helpers),
	{}
};

static struct kunit_suite suite = {
	.name = "ib_addr", .init = init, .exit = fixture_exit, .test_cases = cases,
};

kunit_test_suite(suite);
