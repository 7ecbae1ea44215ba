/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From IP addresses to interfaces, link-layer addresses and RDMA devices. */
#ifndef IB_ADDR_H
#define IB_ADDR_H

#include <linux/etherdevice.h>
#include <linux/if_arp.h>
#include <linux/if_vlan.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/netdevice.h>
#include <linux/socket.h>
#include <rdma/ib_verbs.h>

/* Stands for a VLAN id where there is none. */
#define RDMA_NO_VLAN		0xffff

/* An IPoIB hardware address is a QP number and a GID. */
#define RDMA_IPOIB_GID_OFFSET	4
/* The broadcast GID holds the partition key in its fifth and sixth bytes. */
#define RDMA_IPOIB_PKEY_OFFSET	(RDMA_IPOIB_GID_OFFSET + 4)

/**
 * struct rdma_addr_client - counts one module's unfinished resolutions
 *
 * The caller supplies the memory and rdma_addr_register_client() prepares it.
 */
struct rdma_addr_client {
	/* private: */
	atomic_t requests;
	u64 reserved[3];
};

/**
 * struct rdma_dev_addr - the link layer beneath a pair of IP addresses
 * @src_dev_addr: hardware address of the local interface, padded with zeros
 * @dst_dev_addr: that of the next hop; zeros on a link that has none
 * @broadcast: the interface's broadcast address
 * @dev_type: the interface's ARPHRD_* type
 * @bound_dev_if: the interface's index. Also an input to lookups: if it is
 *	not 0, only that interface is considered.
 * @transport: of the RDMA device; set by the RDMA CM
 * @vlan_id: the interface's VLAN id or %RDMA_NO_VLAN; never an input
 */
struct rdma_dev_addr {
	unsigned char src_dev_addr[MAX_ADDR_LEN];
	unsigned char dst_dev_addr[MAX_ADDR_LEN];
	unsigned char broadcast[MAX_ADDR_LEN];
	unsigned short dev_type;
	int bound_dev_if;
	enum rdma_transport_type transport;
	u16 vlan_id;
	/* private: */
	u64 reserved[3];
};

/**
 * typedef rdma_addr_callback - receives the outcome of rdma_resolve_ip()
 * @status: 0, -ETIMEDOUT, -ECANCELED, or the error of a route lookup
 * @src_addr: the local address in use; valid until the callback returns
 * @addr: as given to rdma_resolve_ip(); filled in if @status is 0
 * @context: as given to rdma_resolve_ip()
 *
 * Context: A worker thread. May sleep.
 */
typedef void (*rdma_addr_callback)(int status, struct sockaddr *src_addr,
				   struct rdma_dev_addr *addr, void *context);

/* How well a device serves a local address. Higher is better. */
enum rdma_addr_match {
	RDMA_ADDR_MATCH_NONE		= 0,
	RDMA_ADDR_MATCH_LOOPBACK	= 1,
	RDMA_ADDR_MATCH_UPPER		= 2,
	RDMA_ADDR_MATCH_OWN		= 3,
};

/**
 * rdma_addr_register_client() - prepare a client for rdma_resolve_ip()
 * @client: need not be initialised
 *
 * Context: Any.
 */
void rdma_addr_register_client(struct rdma_addr_client *client);

/**
 * rdma_addr_unregister_client() - cancel a client's resolutions and retire it
 * @client: may be freed afterwards
 *
 * Context: Sleeps until the last of the client's callbacks has returned.
 */
void rdma_addr_unregister_client(struct rdma_addr_client *client);

/**
 * rdma_translate_ip_net() - describe the interface that has a local address
 * @net: the network namespace to look in
 * @addr: IPv4 or IPv6; a link-local IPv6 address needs its scope
 * @dev_addr: filled in as by rdma_copy_addr(); @dev_addr->bound_dev_if is read
 *
 * Context: Does not sleep.
 * Return: 0, -EADDRNOTAVAIL if the address is not local, -EINVAL for a missing
 * scope, or -EAFNOSUPPORT.
 */
int rdma_translate_ip_net(struct net *net, const struct sockaddr *addr,
			  struct rdma_dev_addr *dev_addr);

/**
 * rdma_translate_ip() - rdma_translate_ip_net() in the initial namespace
 * @addr: a local address
 * @dev_addr: the result
 *
 * Return: As rdma_translate_ip_net().
 */
int rdma_translate_ip(struct sockaddr *addr, struct rdma_dev_addr *dev_addr);

/**
 * rdma_resolve_ip_net() - find the route and the next hop to an address
 * @net: the network namespace; held until the callback has run
 * @client: a registered client
 * @src_addr: the local address; NULL or a wildcard lets the route choose
 * @dst_addr: the destination
 * @addr: receives the result, and names the request for rdma_addr_cancel().
 *	@addr->bound_dev_if is read.
 * @timeout_ms: how long to wait for the next hop to answer
 * @callback: runs exactly once if this returns 0, never from within this call
 * @context: for @callback
 *
 * The two socket addresses are copied.
 *
 * Context: May sleep, but does not wait for the network.
 * Return: 0, -ENETUNREACH or another routing error, -EADDRNOTAVAIL, -EINVAL for
 * mixed families or a missing scope, -EAFNOSUPPORT or -ENOMEM.
 */
int rdma_resolve_ip_net(struct net *net, struct rdma_addr_client *client,
			const struct sockaddr *src_addr,
			const struct sockaddr *dst_addr,
			struct rdma_dev_addr *addr, int timeout_ms,
			rdma_addr_callback callback, void *context);

/**
 * rdma_resolve_ip() - rdma_resolve_ip_net() in the initial namespace
 * @client: a registered client
 * @src_addr: the local address, or NULL
 * @dst_addr: the destination
 * @addr: receives the result
 * @timeout_ms: how long to wait for the next hop to answer
 * @callback: runs exactly once if this returns 0
 * @context: for @callback
 *
 * Return: As rdma_resolve_ip_net().
 */
int rdma_resolve_ip(struct rdma_addr_client *client, struct sockaddr *src_addr,
		    struct sockaddr *dst_addr, struct rdma_dev_addr *addr,
		    int timeout_ms, rdma_addr_callback callback, void *context);

/**
 * rdma_addr_cancel() - give up a resolution
 * @addr: as given to rdma_resolve_ip(); not written once this returns
 *
 * The callback still runs exactly once, perhaps later. Its status is
 * -ECANCELED unless the request had already finished.
 *
 * Context: Any.
 */
void rdma_addr_cancel(struct rdma_dev_addr *addr);

/**
 * rdma_copy_addr() - describe an interface
 * @dev_addr: the result; its transport is left alone
 * @dev: the interface
 * @dst_dev_addr: the next hop's address, of @dev's address length, or NULL to
 *	leave that field alone
 *
 * Context: Any.
 * Return: 0.
 */
int rdma_copy_addr(struct rdma_dev_addr *dev_addr, struct net_device *dev,
		   const unsigned char *dst_dev_addr);

/**
 * rdma_addr_match_device() - tell how well a device serves a local address
 * @device: the RDMA device
 * @net: the namespace of the address
 * @local: IPv4, IPv6, or IPv4 mapped into IPv6
 *
 * Context: Does not sleep.
 * Return: %RDMA_ADDR_MATCH_OWN if an interface of the device has the address,
 * %RDMA_ADDR_MATCH_UPPER if one stacked above it has (a VLAN, say),
 * %RDMA_ADDR_MATCH_LOOPBACK for a loopback address in the device's namespace,
 * and otherwise %RDMA_ADDR_MATCH_NONE.
 */
int rdma_addr_match_device(struct ib_device *device, struct net *net,
			   const struct sockaddr *local);

/**
 * iboe_get_rate() - the InfiniBand rate that an Ethernet interface can sustain
 * @dev: the interface
 *
 * Context: Takes RTNL.
 * Return: An &enum ib_rate from 10 to 40 Gb/s, or %IB_RATE_PORT_CURRENT if the
 * link is slower or its speed is unknown.
 */
int iboe_get_rate(struct net_device *dev);

static inline int ip_addr_size(const struct sockaddr *addr)
{
	if (addr->sa_family == AF_INET6)
		return sizeof(struct sockaddr_in6);
	return sizeof(struct sockaddr_in);
}

/* Fields of an IPoIB interface's broadcast address. */

static inline u16 ib_addr_get_pkey(const struct rdma_dev_addr *dev_addr)
{
	__be16 pkey;

	memcpy(&pkey, &dev_addr->broadcast[RDMA_IPOIB_PKEY_OFFSET], sizeof(pkey));
	return be16_to_cpu(pkey);
}

static inline void ib_addr_set_pkey(struct rdma_dev_addr *dev_addr, u16 pkey)
{
	__be16 wire = cpu_to_be16(pkey);

	memcpy(&dev_addr->broadcast[RDMA_IPOIB_PKEY_OFFSET], &wire, sizeof(wire));
}

static inline void ib_addr_get_mgid(const struct rdma_dev_addr *dev_addr,
				    union ib_gid *gid)
{
	memcpy(gid->raw, &dev_addr->broadcast[RDMA_IPOIB_GID_OFFSET], sizeof(gid->raw));
}

/* VLAN interfaces. */

static inline u16 rdma_vlan_dev_vlan_id(const struct net_device *dev)
{
	return is_vlan_dev(dev) ? vlan_dev_vlan_id(dev) : RDMA_NO_VLAN;
}

static inline struct net_device *rdma_vlan_dev_real_dev(const struct net_device *dev)
{
	return is_vlan_dev(dev) ? vlan_dev_real_dev(dev) : NULL;
}

/*
 * GIDs of the first version of RoCE: the link-local IPv6 address made from a
 * MAC address, with the VLAN id, if any, in place of the ff:fe in its middle.
 */

static inline void iboe_mac_vlan_to_ll(union ib_gid *gid, const u8 *mac, u16 vid)
{
	u16 middle = vid < VLAN_N_VID ? vid : 0xfffe;

	*gid = (union ib_gid){ .raw = {
		0xfe, 0x80, 0, 0, 0, 0, 0, 0,
		mac[0] ^ 0x02, mac[1], mac[2], middle >> 8,
		middle & 0xff, mac[3], mac[4], mac[5],
	} };
}

static inline void iboe_addr_get_sgid(const struct rdma_dev_addr *dev_addr,
				      union ib_gid *gid)
{
	iboe_mac_vlan_to_ll(gid, dev_addr->src_dev_addr, dev_addr->vlan_id);
}

static inline u16 rdma_get_vlan_id(const union ib_gid *dgid)
{
	u16 middle = dgid->raw[11] * 256 + dgid->raw[12];

	return middle < VLAN_N_VID ? middle : RDMA_NO_VLAN;
}

static inline int rdma_link_local_addr(const struct in6_addr *addr)
{
	return !memcmp(addr, "\xfe\x80\0\0\0\0\0\0", 8);
}

static inline int rdma_is_multicast_addr(const struct in6_addr *addr)
{
	return addr->s6_addr[0] == 0xff;
}

static inline void rdma_get_ll_mac(const struct in6_addr *addr, u8 *mac)
{
	const u8 *eui = &addr->s6_addr[8];
	const u8 found[] = { eui[0] ^ 0x02, eui[1], eui[2], eui[5], eui[6], eui[7] };

	memcpy(mac, found, ETH_ALEN);
}

static inline void rdma_get_mcast_mac(const struct in6_addr *addr, u8 *mac)
{
	memset(mac, 0x33, 2);
	memcpy(&mac[2], &addr->s6_addr32[3], 4);
}

/* The largest path MTU that fits an Ethernet MTU, or 0 if none does. */
static inline enum ib_mtu iboe_get_mtu(int mtu)
{
	/* GRH, BTH, and the longest extended header, which is an atomic's. */
	const int headers = 40 + 12 + 28;
	enum ib_mtu fit = IB_MTU_4096;

	while (fit && ib_mtu_enum_to_int(fit) + headers > mtu)
		fit--;
	return fit;
}

/* The GIDs within a pair of hardware addresses. */

static inline int rdma_addr_gid_offset(const struct rdma_dev_addr *dev_addr)
{
	return dev_addr->dev_type == ARPHRD_INFINIBAND ? RDMA_IPOIB_GID_OFFSET : 0;
}

static inline void rdma_addr_get_sgid(const struct rdma_dev_addr *dev_addr,
				      union ib_gid *gid)
{
	int offset = rdma_addr_gid_offset(dev_addr);

	if (offset || dev_addr->transport != RDMA_TRANSPORT_IB)
		memcpy(gid->raw, &dev_addr->src_dev_addr[offset], sizeof(gid->raw));
	else
		iboe_addr_get_sgid(dev_addr, gid);
}

static inline void rdma_addr_set_sgid(struct rdma_dev_addr *dev_addr,
				      const union ib_gid *gid)
{
	int offset = rdma_addr_gid_offset(dev_addr);

	memcpy(&dev_addr->src_dev_addr[offset], gid->raw, sizeof(gid->raw));
}

static inline void rdma_addr_get_dgid(const struct rdma_dev_addr *dev_addr,
				      union ib_gid *gid)
{
	int offset = rdma_addr_gid_offset(dev_addr);

	memcpy(gid->raw, &dev_addr->dst_dev_addr[offset], sizeof(gid->raw));
}

static inline void rdma_addr_set_dgid(struct rdma_dev_addr *dev_addr,
				      const union ib_gid *gid)
{
	int offset = rdma_addr_gid_offset(dev_addr);

	memcpy(&dev_addr->dst_dev_addr[offset], gid->raw, sizeof(gid->raw));
}

#endif /* IB_ADDR_H */
