// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The mock adapter's methods, and a link type "mock_hca" that shows one to user
 * space. Objects come poisoned, since the core must not count on zeroes.
 */

#include <linux/module.h>
#include <linux/sched.h>

#include "mock_hca.h"

static bool ethernet;
module_param(ethernet, bool, 0644);
MODULE_PARM_DESC(ethernet, "Give new links Ethernet ports");

static unsigned int qps;
module_param(qps, uint, 0644);
MODULE_PARM_DESC(qps, "Give new links this many kernel QPs, with a PD, CQ, SRQ and MR");

static bool faults;
module_param(faults, bool, 0644);
MODULE_PARM_DESC(faults, "Before making a link, fail each allocation that takes in turn");

static unsigned int faults_survived;
module_param(faults_survived, uint, 0444);
MODULE_PARM_DESC(faults_survived, "Attempts that failed cleanly");

static struct mock_hca *to_mock(struct ib_device *device)
{
	return container_of(device, struct mock_hca, device);
}

static void *new_object(struct ib_device *device, size_t size)
{
	void *object;

	if (to_mock(device)->error)
		return ERR_PTR(to_mock(device)->error);

	object = kmalloc(size, GFP_ATOMIC);
	if (!object)
		return ERR_PTR(-ENOMEM);

	atomic_inc(&to_mock(device)->objects);
	return memset(object, 0x5a, size);
}

static int free_object(struct ib_device *device, void *object)
{
	if (to_mock(device)->error)
		return to_mock(device)->error;

	atomic_dec(&to_mock(device)->objects);
	kfree(object);
	return 0;
}

static int query_device(struct ib_device *device, struct ib_device_attr *attr)
{
	attr->sys_image_guid = cpu_to_be64(0xfedcba9876543210);
	attr->device_cap_flags = IB_DEVICE_SYS_IMAGE_GUID;
	return 0;
}

static int query_port(struct ib_device *device, u8 port, struct ib_port_attr *attr)
{
	attr->state = port == 1 ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	attr->phys_state = port == 1 ? IB_PORT_PHYS_STATE_LINK_UP : IB_PORT_PHYS_STATE_POLLING;
	attr->active_width = port == 1 ? IB_WIDTH_4X : IB_WIDTH_1X;
	attr->active_speed = port == 1 ? IB_SPEED_QDR : IB_SPEED_SDR;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->gid_tbl_len = MOCK_SLOTS;
	attr->pkey_tbl_len = MOCK_SLOTS;
	attr->lid = 0x10 + port;
	attr->lmc = to_mock(device)->ports[port].lmc;
	attr->sm_lid = 0x2a;
	attr->sm_sl = 3;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *device, u8 port)
{
	return to_mock(device)->ethernet ? IB_LINK_LAYER_ETHERNET : IB_LINK_LAYER_INFINIBAND;
}

static int query_gid(struct ib_device *device, u8 port, int index, union ib_gid *gid)
{
	*gid = to_mock(device)->ports[port].gids[index];
	return 0;
}

static int query_gid_attr(struct ib_device *device, u8 port, int index, struct ib_gid_attr *attr)
{
	const struct ib_gid_attr *own = &to_mock(device)->ports[port].gid_attrs[index];

	if (to_mock(device)->ethernet) {
		attr->gid_type = own->gid_type;
		attr->ifindex = own->ifindex ?: attr->ifindex;
	}
	return 0;
}

static int query_pkey(struct ib_device *device, u8 port, u16 index, u16 *pkey)
{
	*pkey = to_mock(device)->ports[port].pkeys[index];
	return 0;
}

static const char *const counter_names[] = { "port_number", "live_objects" };

static void get_counters(struct ib_device *device, u8 port, u64 *values)
{
	values[0] = port;
	values[1] = atomic_read(&to_mock(device)->objects);
}

static struct ib_ucontext *alloc_ucontext(struct ib_device *device, struct ib_udata *udata)
{
	return new_object(device, sizeof(struct ib_ucontext));
}

static int dealloc_ucontext(struct ib_ucontext *context)
{
	return free_object(context->device, context);
}

static struct ib_pd *alloc_pd(struct ib_device *device, struct ib_ucontext *context,
			      struct ib_udata *udata)
{
	return new_object(device, sizeof(struct ib_pd));
}

static int dealloc_pd(struct ib_pd *pd)
{
	return free_object(pd->device, pd);
}

static struct ib_ah *create_ah(struct ib_pd *pd, struct ib_ah_attr *attr)
{
	return new_object(pd->device, sizeof(struct ib_ah));
}

static int destroy_ah(struct ib_ah *ah)
{
	return free_object(ah->device, ah);
}

static struct ib_cq *create_cq(struct ib_device *device, int cqe, int comp_vector,
			       struct ib_ucontext *context, struct ib_udata *udata)
{
	struct ib_cq *cq = new_object(device, sizeof(*cq));

	if (!IS_ERR(cq))
		cq->cqe = cqe;
	return cq;
}

static int destroy_cq(struct ib_cq *cq)
{
	return free_object(cq->device, cq);
}

static int poll_cq(struct ib_cq *cq, int num_entries, struct ib_wc *wc)
{
	return 0;
}

static int req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	to_mock(cq->device)->armed_with = ib_current_udata(cq->device);
	return 0;
}

static struct ib_srq *create_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr,
				 struct ib_udata *udata)
{
	return new_object(pd->device, sizeof(struct ib_srq));
}

static int destroy_srq(struct ib_srq *srq)
{
	return free_object(srq->device, srq);
}

static int post_srq_recv(struct ib_srq *srq, struct ib_recv_wr *wr, struct ib_recv_wr **bad)
{
	*bad = wr;
	return -ENOMEM;
}

static struct ib_qp *create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr,
			       struct ib_udata *udata)
{
	struct ib_qp *qp = new_object(pd->device, sizeof(*qp));

	if (!IS_ERR(qp))
		qp->qp_num = 1000 + atomic_read(&to_mock(pd->device)->objects);
	return qp;
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	return 0;
}

/* QPs with even numbers are on port 1, and the others on port 2. */
static int query_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init_attr)
{
	attr->qp_state = IB_QPS_INIT;
	attr->port_num = 1 + qp->qp_num % 2;
	return 0;
}

static int destroy_qp(struct ib_qp *qp)
{
	return free_object(qp->device, qp);
}

static int post_send(struct ib_qp *qp, struct ib_send_wr *wr, struct ib_send_wr **bad)
{
	*bad = wr;
	return -ENOMEM;
}

static int post_recv(struct ib_qp *qp, struct ib_recv_wr *wr, struct ib_recv_wr **bad)
{
	*bad = wr;
	return -ENOMEM;
}

static int change_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	return 0;
}

static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return new_object(pd->device, sizeof(struct ib_mr));
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_udata *udata)
{
	return get_dma_mr(pd, access);
}

static struct ib_mr *reg_phys_mr(struct ib_pd *pd, struct ib_phys_buf *buffers, int count,
				 int access, u64 *iova)
{
	return get_dma_mr(pd, access);
}

static int rereg_phys_mr(struct ib_mr *mr, int mask, struct ib_pd *pd, struct ib_phys_buf *buffers,
			 int count, int access, u64 *iova)
{
	return to_mock(mr->device)->error;
}

static int dereg_mr(struct ib_mr *mr)
{
	return free_object(mr->device, mr);
}

static struct ib_mw *alloc_mw(struct ib_pd *pd)
{
	return new_object(pd->device, sizeof(struct ib_mw));
}

static int dealloc_mw(struct ib_mw *mw)
{
	return free_object(mw->device, mw);
}

static void set_methods(struct ib_device *device)
{
	device->query_device = query_device;
	device->query_port = query_port;
	device->get_link_layer = get_link_layer;
	device->query_gid = query_gid;
	device->query_gid_attr = query_gid_attr;
	device->query_pkey = query_pkey;
	device->get_counters = get_counters;
	device->alloc_ucontext = alloc_ucontext;
	device->dealloc_ucontext = dealloc_ucontext;
	device->alloc_pd = alloc_pd;
	device->dealloc_pd = dealloc_pd;
	device->create_ah = create_ah;
	device->destroy_ah = destroy_ah;
	device->create_cq = create_cq;
	device->destroy_cq = destroy_cq;
	device->poll_cq = poll_cq;
	device->req_notify_cq = req_notify_cq;
	device->create_srq = create_srq;
	device->destroy_srq = destroy_srq;
	device->post_srq_recv = post_srq_recv;
	device->create_qp = create_qp;
	device->modify_qp = modify_qp;
	device->query_qp = query_qp;
	device->destroy_qp = destroy_qp;
	device->post_send = post_send;
	device->post_recv = post_recv;
	device->attach_mcast = change_mcast;
	device->detach_mcast = change_mcast;
	device->get_dma_mr = get_dma_mr;
	device->reg_user_mr = reg_user_mr;
	device->reg_phys_mr = reg_phys_mr;
	device->rereg_phys_mr = rereg_phys_mr;
	device->dereg_mr = dereg_mr;
	device->alloc_mw = alloc_mw;
	device->dealloc_mw = dealloc_mw;
}

static struct mock_hca *alloc_mock(size_t size)
{
	struct ib_device *device = ib_alloc_device(size);
	struct mock_hca *mock = to_mock(device);
	int port;

	if (!device)
		return NULL;

	strscpy(device->name, "mock%d", sizeof(device->name));
	device->owner = THIS_MODULE;
	device->node_type = RDMA_NODE_IB_CA;
	device->node_guid = cpu_to_be64(0x0123456789abcdef);
	device->phys_port_cnt = MOCK_PORTS;
	device->num_comp_vectors = MOCK_VECTORS;
	device->counter_names = counter_names;
	device->num_counters = ARRAY_SIZE(counter_names);
	set_methods(device);

	for (port = 1; port <= MOCK_PORTS; port++) {
		mock->ports[port].gids[0].global.subnet_prefix = cpu_to_be64(0xfe80ULL << 48);
		mock->ports[port].gids[0].global.interface_id = cpu_to_be64(port);
		mock->ports[port].gid_attrs[0].gid_type = IB_GID_TYPE_ROCE_UDP_ENCAP;
		mock->ports[port].pkeys[0] = 0xffff;
	}
	return mock;
}

struct mock_hca *mock_hca_alloc(void)
{
	return alloc_mock(sizeof(struct mock_hca));
}
IB_EXPORT_INTERNAL(mock_hca_alloc);

/* Each pointer is NULL, an error or an object. */
struct mock_link {
	struct mock_hca mock;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct ib_mr *mr;
	unsigned int num_qps;
	struct ib_qp *qps[];
};

static int populate(struct mock_link *link, unsigned int count)
{
	struct ib_qp_init_attr qp_attr = { .qp_type = IB_QPT_RC };
	struct ib_srq_init_attr srq_attr = {};
	struct ib_qp *qp;

	link->pd = ib_alloc_pd(&link->mock.device);
	if (IS_ERR(link->pd))
		return PTR_ERR(link->pd);

	link->cq = ib_create_cq(&link->mock.device, NULL, NULL, NULL, 7, 0);
	link->srq = ib_create_srq(link->pd, &srq_attr);
	link->mr = ib_get_dma_mr(link->pd, 0);
	if (IS_ERR(link->cq) || IS_ERR(link->srq) || IS_ERR(link->mr))
		return -ENOMEM;

	qp_attr.send_cq = link->cq;
	qp_attr.recv_cq = link->cq;
	qp_attr.srq = link->srq;
	while (link->num_qps < count) {
		qp = ib_create_qp(link->pd, &qp_attr);
		if (IS_ERR(qp))
			return PTR_ERR(qp);
		link->qps[link->num_qps++] = qp;
	}
	return 0;
}

static void dellink(struct ib_device *device)
{
	struct mock_link *link = container_of(device, struct mock_link, mock.device);

	while (link->num_qps)
		ib_destroy_qp(link->qps[--link->num_qps]);
	if (!IS_ERR_OR_NULL(link->mr))
		ib_dereg_mr(link->mr);
	if (!IS_ERR_OR_NULL(link->srq))
		ib_destroy_srq(link->srq);
	if (!IS_ERR_OR_NULL(link->cq))
		ib_destroy_cq(link->cq);
	if (!IS_ERR_OR_NULL(link->pd))
		ib_dealloc_pd(link->pd);
	WARN_ON(atomic_read(&link->mock.objects));

	ib_unregister_device(device);
	ib_dealloc_device(device);
}

static struct ib_device *make_link(const char *name, struct net_device *ndev)
{
	unsigned int count = READ_ONCE(qps);
	struct mock_link *link;
	struct ib_device *device;
	int err;

	link = (struct mock_link *)alloc_mock(struct_size(link, qps, count));
	if (!link)
		return ERR_PTR(-ENOMEM);

	device = &link->mock.device;
	link->mock.ethernet = ethernet;
	strscpy(device->name, name, sizeof(device->name));
	err = ib_device_set_netdev(device, ndev, 1) ?: ib_register_device(device, NULL);
	if (err) {
		ib_dealloc_device(device);
		return ERR_PTR(err);
	}
	err = count ? populate(link, count) : 0;
	if (err)
		dellink(device);
	return err ? ERR_PTR(err) : device;
}

/* Makes this task's nth allocation from now fail. Returns how far off the last one was. */
static unsigned int fail_allocation(unsigned int nth)
{
#ifdef CONFIG_FAULT_INJECTION
	return xchg(&current->fail_nth, nth);
#else
	return nth + 1;
#endif
}

static struct ib_device *newlink(const char *name, struct net_device *ndev)
{
	struct ib_device *device;
	bool injecting = faults;
	unsigned int nth;

	for (nth = 1; injecting; nth++) {
		fail_allocation(nth);
		device = make_link(name, ndev);
		injecting = !fail_allocation(0);
		if (IS_ERR(device))
			faults_survived++;
		else
			dellink(device);
	}
	return make_link(name, ndev);
}

static const struct rdma_link_ops link_ops = {
	.type = "mock_hca",
	.owner = THIS_MODULE,
	.newlink = newlink,
	.dellink = dellink,
};

static int __init mock_hca_init(void)
{
	return rdma_link_register(&link_ops);
}

static void __exit mock_hca_exit(void)
{
	rdma_link_unregister(&link_ops);
}

module_init(mock_hca_init);
module_exit(mock_hca_exit);

MODULE_ALIAS_RDMA_LINK("mock_hca");
MODULE_DESCRIPTION("Mock channel adapter for testing the Keel core");
MODULE_LICENSE("Dual BSD/GPL");
