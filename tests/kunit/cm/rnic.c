// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The mock RNIC and its network interface. */

#include <linux/inet.h>
#include <linux/rtnetlink.h>
#include <net/arp.h>

#include "fixture.h"

static struct rnic *to_rnic(struct ib_device *device)
{
	return container_of(device, struct rnic, ib);
}

static void log_call(struct rnic *rnic, const char *name)
{
	mutex_lock(&rnic->lock);
	strlcat(rnic->calls, name, sizeof(rnic->calls));
	strlcat(rnic->calls, " ", sizeof(rnic->calls));
	mutex_unlock(&rnic->lock);
}

const char *rnic_take_calls(struct kunit *test, struct rnic *rnic)
{
	char *calls = kunit_kzalloc(test, sizeof(rnic->calls), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, calls);
	mutex_lock(&rnic->lock);
	strscpy(calls, rnic->calls, sizeof(rnic->calls));
	rnic->calls[0] = '\0';
	mutex_unlock(&rnic->lock);
	return calls;
}

static int take_id(struct iw_cm_id *id, const char *method)
{
	struct rnic *rnic = to_rnic(id->device);

	log_call(rnic, method);
	if (!xa_insert(&rnic->held, (unsigned long)id, id, GFP_KERNEL))
		id->add_ref(id);
	rnic->id = id;
	rnic->provider_data = id->provider_data;
	if (rnic->in_method)
		rnic->in_method(id);
	return rnic->result;
}

static int rnic_connect(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	to_rnic(id->device)->param = *param;
	return take_id(id, "connect");
}

static int rnic_accept(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	to_rnic(id->device)->param = *param;
	return take_id(id, "accept");
}

static int rnic_reject(struct iw_cm_id *id, const void *data, u8 length)
{
	to_rnic(id->device)->param.private_data_len = length;
	return take_id(id, "reject");
}

static int rnic_listen(struct iw_cm_id *id, int backlog)
{
	return take_id(id, "listen");
}

static int rnic_unlisten(struct iw_cm_id *id)
{
	log_call(to_rnic(id->device), "unlisten");
	return 0;
}

static struct ib_qp *rnic_get_qp(struct ib_device *device, int qpn)
{
	struct rnic *rnic = to_rnic(device);
	unsigned int index = qpn - RNIC_QPN;

	return index < rnic->qp_count ? &rnic->qps[index] : NULL;
}

static void rnic_add_ref(struct ib_qp *qp)
{
	atomic_inc(&to_rnic(qp->device)->qp_refs);
}

static void rnic_rem_ref(struct ib_qp *qp)
{
	atomic_dec(&to_rnic(qp->device)->qp_refs);
}

static int rnic_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			  struct ib_udata *udata)
{
	static const char *const names[] = {
		[IB_QPS_INIT] = "init", [IB_QPS_RTR] = "rtr",
		[IB_QPS_SQD] = "close", [IB_QPS_ERR] = "abort",
	};

	log_call(to_rnic(qp->device), names[attr->qp_state] ?: "modify");
	return 0;
}

static struct ib_qp *rnic_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr,
				    struct ib_udata *udata)
{
	struct rnic *rnic = to_rnic(pd->device);

	if (rnic->qp_count == ARRAY_SIZE(rnic->qps))
		return ERR_PTR(-ENOMEM);
	rnic->qps[rnic->qp_count].qp_num = RNIC_QPN + rnic->qp_count;
	return &rnic->qps[rnic->qp_count++];
}

static int rnic_destroy_qp(struct ib_qp *qp)
{
	return 0;
}

static struct ib_pd *rnic_alloc_pd(struct ib_device *device, struct ib_ucontext *context,
				   struct ib_udata *udata)
{
	return &to_rnic(device)->pd;
}

static int rnic_dealloc_pd(struct ib_pd *pd)
{
	return 0;
}

static struct ib_cq *rnic_create_cq(struct ib_device *device, int cqe, int vector,
				    struct ib_ucontext *context, struct ib_udata *udata)
{
	return &to_rnic(device)->cq;
}

static int rnic_destroy_cq(struct ib_cq *cq)
{
	return 0;
}

static int rnic_query_device(struct ib_device *device, struct ib_device_attr *attr)
{
	*attr = (struct ib_device_attr){ .max_qp = 2, .max_cq = 1, .max_cqe = 1, .max_pd = 1 };
	return 0;
}

static int rnic_query_port(struct ib_device *device, u8 port, struct ib_port_attr *attr)
{
	*attr = (struct ib_port_attr){ .state = IB_PORT_ACTIVE, .gid_tbl_len = 1 };
	return 0;
}

static int rnic_query_gid(struct ib_device *device, u8 port, int index, union ib_gid *gid)
{
	memset(gid, 0, sizeof(*gid));
	ether_addr_copy(gid->raw, to_rnic(device)->ndev->dev_addr);
	return 0;
}

/* Registration wants a data path, which these tests never use. */
static void unused_method(void)
{
	WARN_ON(1);
}

static void set_methods(struct rnic *rnic)
{
	struct ib_device *ib = &rnic->ib;
	void *unused = unused_method;

	rnic->verbs = (struct iw_cm_verbs){
		.add_ref = rnic_add_ref, .rem_ref = rnic_rem_ref, .get_qp = rnic_get_qp,
		.connect = rnic_connect, .accept = rnic_accept, .reject = rnic_reject,
		.create_listen = rnic_listen, .destroy_listen = rnic_unlisten,
	};
	ib->iwcm = &rnic->verbs;
	ib->query_device = rnic_query_device;
	ib->query_port = rnic_query_port;
	ib->query_gid = rnic_query_gid;
	ib->alloc_pd = rnic_alloc_pd;
	ib->dealloc_pd = rnic_dealloc_pd;
	ib->create_cq = rnic_create_cq;
	ib->destroy_cq = rnic_destroy_cq;
	ib->create_qp = rnic_create_qp;
	ib->modify_qp = rnic_modify_qp;
	ib->destroy_qp = rnic_destroy_qp;
	ib->post_send = unused;
	ib->post_recv = unused;
	ib->poll_cq = unused;
	ib->req_notify_cq = unused;
	ib->get_dma_mr = unused;
	ib->dereg_mr = unused;
}

static netdev_tx_t drop_frame(struct sk_buff *skb, struct net_device *ndev)
{
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

/*
 * The message is handled within the send. With no explicit destination the
 * kernel would check the credentials of a file, and this socket has none.
 */
static int send_rtnetlink(struct nlmsghdr *message)
{
	struct kvec vector = { message, message->nlmsg_len };
	struct sockaddr_nl kernel = { .nl_family = AF_NETLINK };
	struct msghdr header = { .msg_name = &kernel, .msg_namelen = sizeof(kernel) };
	struct socket *socket;
	int err;

	err = sock_create_kern(&init_net, AF_NETLINK, SOCK_RAW, NETLINK_ROUTE, &socket);
	if (err)
		return err;
	err = kernel_sendmsg(socket, &header, &vector, 1, vector.iov_len);
	sock_release(socket);
	return min(err, 0);
}

static int add_address(struct net_device *ndev, __be32 address)
{
	struct {
		struct nlmsghdr header;
		struct ifaddrmsg ifa;
		struct nlattr local;
		__be32 address;
	} message = {
		{ sizeof(message), RTM_NEWADDR, NLM_F_REQUEST | NLM_F_CREATE },
		{ .ifa_family = AF_INET, .ifa_prefixlen = 24, .ifa_index = ndev->ifindex },
		{ nla_attr_size(sizeof(address)), IFA_LOCAL },
		address,
	};

	return send_rtnetlink(&message.header);
}

static int bring_up(struct net_device *ndev)
{
	struct {
		struct nlmsghdr header;
		struct ifinfomsg link;
	} message = {
		{ sizeof(message), RTM_SETLINK, NLM_F_REQUEST },
		{ .ifi_index = ndev->ifindex, .ifi_flags = IFF_UP, .ifi_change = IFF_UP },
	};

	return send_rtnetlink(&message.header);
}

static struct net_device *add_interface(struct kunit *test, unsigned int number)
{
	static const struct net_device_ops ops = { .ndo_start_xmit = drop_frame };
	struct net_device *ndev = alloc_netdev(0, "cmtest%d", NET_NAME_ENUM, ether_setup);

	KUNIT_ASSERT_NOT_NULL(test, ndev);
	ndev->netdev_ops = &ops;
	ndev->needs_free_netdev = true;
	eth_hw_addr_random(ndev);
	KUNIT_ASSERT_EQ(test, register_netdev(ndev), 0);
	KUNIT_EXPECT_EQ(test, bring_up(init_net.loopback_dev), 0);
	KUNIT_EXPECT_EQ(test, bring_up(ndev), 0);
	KUNIT_EXPECT_EQ(test, add_address(ndev, htonl(0xc6120001 + (number << 8))), 0);
	return ndev;
}

static void create_objects(struct kunit *test, struct rnic *rnic)
{
	struct ib_qp_init_attr attr = {
		.send_cq = &rnic->cq, .recv_cq = &rnic->cq, .qp_type = IB_QPT_RC,
	};

	KUNIT_ASSERT_PTR_EQ(test, ib_alloc_pd(&rnic->ib), &rnic->pd);
	KUNIT_ASSERT_PTR_EQ(test, ib_create_cq(&rnic->ib, NULL, NULL, NULL, 1, 0), &rnic->cq);
	KUNIT_ASSERT_PTR_EQ(test, ib_create_qp(&rnic->pd, &attr), &rnic->qps[0]);
}

/* With no flags it behaves like a driver for Linux 3.7, and names no interface. */
struct rnic *rnic_add(struct kunit *test, unsigned int number, u64 driver_flags)
{
	struct rnic *rnic = (struct rnic *)ib_alloc_device(sizeof(*rnic));
	struct fixture *fixture = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, rnic);
	mutex_init(&rnic->lock);
	xa_init(&rnic->held);
	rnic->ndev = add_interface(test, number);
	fixture->rnics[number] = rnic;

	strscpy(rnic->ib.name, "cmtest%d", sizeof(rnic->ib.name));
	rnic->ib.owner = THIS_MODULE;
	rnic->ib.node_type = RDMA_NODE_RNIC;
	rnic->ib.phys_port_cnt = 1;
	rnic->ib.num_comp_vectors = 1;
	rnic->ib.driver_flags = driver_flags;
	set_methods(rnic);
	if (driver_flags)
		KUNIT_ASSERT_EQ(test, ib_device_set_netdev(&rnic->ib, rnic->ndev, 1), 0);
	KUNIT_ASSERT_EQ(test, ib_register_device(&rnic->ib, NULL), 0);
	create_objects(test, rnic);
	rnic->registered = true;
	return rnic;
}

void rnic_unregister(struct rnic *rnic)
{
	if (!rnic->registered)
		return;
	rnic->registered = false;
	ib_destroy_qp(&rnic->qps[0]);
	ib_destroy_cq(&rnic->cq);
	ib_dealloc_pd(&rnic->pd);
	ib_unregister_device(&rnic->ib);
}

void rnic_free(struct kunit *test, struct rnic *rnic)
{
	struct iw_cm_id *id;
	unsigned long index;

	rnic_unregister(rnic);
	KUNIT_EXPECT_EQ(test, atomic_read(&rnic->qp_refs), 0);
	xa_for_each(&rnic->held, index, id)
		id->rem_ref(id);
	xa_destroy(&rnic->held);
	unregister_netdev(rnic->ndev);
	ib_dealloc_device(&rnic->ib);
}

/* As from an interrupt, with private data that is overwritten at once. */
int rnic_report(struct iw_cm_id *id, struct iw_cm_event *event)
{
	char data[] = "peer";
	unsigned long flags;
	int err;

	event->private_data = data;
	event->private_data_len = sizeof(data);
	event->ird = 3;
	event->ord = 5;
	local_irq_save(flags);
	err = id->event_handler(id, event);
	memzero_explicit(data, sizeof(data));
	local_irq_restore(flags);
	return err;
}

int rnic_raise(struct iw_cm_id *id, enum iw_cm_event_type type, int status)
{
	struct iw_cm_event event = { .event = type, .status = status };

	return rnic_report(id, &event);
}

/* From port 999 of 198.18.0.9. Its provider data is the listener's address. */
int rnic_request(struct iw_cm_id *listener, const char *local)
{
	struct iw_cm_event event = {
		.event = IW_CM_EVENT_CONNECT_REQUEST,
		.local_addr = { AF_INET, listener->local_addr.sin_port, { in_aton(local) } },
		.remote_addr = { AF_INET, htons(999), { in_aton("198.18.0.9") } },
		.provider_data = listener,
	};

	return rnic_report(listener, &event);
}

void rnic_answer_arp(struct kunit *test, struct rnic *rnic, const char *ip, const u8 *mac)
{
	__be32 key = in_aton(ip);
	struct neighbour *neigh = __neigh_lookup(&arp_tbl, &key, rnic->ndev, true);

	KUNIT_ASSERT_NOT_NULL(test, neigh);
	KUNIT_EXPECT_EQ(test, neigh_update(neigh, mac, NUD_REACHABLE, 0, 0), 0);
	neigh_release(neigh);
}
