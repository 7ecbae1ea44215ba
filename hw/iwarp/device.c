// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The module, and the links that "rdma link add ... type siw" makes. */
#include <hw/soft/region.h>
#include <linux/module.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>

#include "connect.h"
#include "errand.h"
#include "frames.h"
#include "qp.h"

bool siw_want_crc = true;
module_param_named(crc, siw_want_crc, bool, 0644);
MODULE_PARM_DESC(crc, "Ask for MPA CRCs on new connections (default: Y)");

bool siw_want_local = true;
module_param_named(local, siw_want_local, bool, 0644);
MODULE_PARM_DESC(local, "Make new connections within a host without TCP (default: Y)");

#define COMMAND(name)	BIT_ULL(IB_USER_VERBS_CMD_##name)
#define USER_COMMANDS								\
	(COMMAND(GET_CONTEXT) | COMMAND(QUERY_DEVICE) | COMMAND(QUERY_PORT) |	\
	 COMMAND(ALLOC_PD) | COMMAND(DEALLOC_PD) |				\
	 COMMAND(REG_MR) | COMMAND(DEREG_MR) |					\
	 COMMAND(CREATE_COMP_CHANNEL) | COMMAND(CREATE_CQ) | COMMAND(DESTROY_CQ) | \
	 COMMAND(CREATE_QP) | COMMAND(QUERY_QP) | COMMAND(MODIFY_QP) |		\
	 COMMAND(DESTROY_QP) | COMMAND(POST_SEND) |				\
	 COMMAND(CREATE_SRQ) | COMMAND(QUERY_SRQ) | COMMAND(MODIFY_SRQ) |	\
	 COMMAND(DESTROY_SRQ))

static const char *const counter_names[SIW_NR_COUNTERS] = {
	[SIW_COUNT_WIRE_CONNECTIONS]	= "wire_connections",
	[SIW_COUNT_TX_FPDUS]		= "tx_fpdus",
	[SIW_COUNT_TX_BYTES]		= "tx_bytes",
	[SIW_COUNT_RX_FPDUS]		= "rx_fpdus",
	[SIW_COUNT_RX_BYTES]		= "rx_bytes",
	[SIW_COUNT_CRC_ERRORS]		= "crc_errors",
	[SIW_COUNT_LOCAL_CONNECTIONS]	= "local_connections",
	[SIW_COUNT_LOCAL_BYTES]		= "local_bytes",
	[SIW_COUNT_TERMINATES_SENT]	= "terminates_sent",
	[SIW_COUNT_TERMINATES_RECEIVED]	= "terminates_received",
};

static void siw_get_counters(struct ib_device *ibdev, u8 port, u64 *values)
{
	struct siw_device *dev = to_siw_device(ibdev);
	int cpu, i;

	for (i = 0; i < SIW_NR_COUNTERS; i++) {
		values[i] = 0;
		for_each_possible_cpu(cpu)
			values[i] += READ_ONCE(per_cpu_ptr(dev->counters, cpu)->value[i]);
	}
}

static int siw_query_device(struct ib_device *ibdev, struct ib_device_attr *attr)
{
	soft_query_device(ibdev, attr);
	attr->max_qp = SIW_MAX_QPS;
	attr->max_qp_wr = SIW_MAX_QUEUE;
	attr->max_sge = SIW_MAX_SGE;
	attr->max_sge_rd = 1;
	attr->max_qp_rd_atom = SIW_MAX_READS;
	attr->max_qp_init_rd_atom = SIW_MAX_READS;
	attr->max_res_rd_atom = SIW_MAX_QPS * SIW_MAX_READS;
	attr->max_cq = 2 * SIW_MAX_QPS;
	attr->max_cqe = SIW_MAX_CQ_QUEUE;
	attr->max_srq = SIW_MAX_QPS;
	attr->max_srq_wr = SIW_MAX_SRQ_QUEUE;
	attr->max_srq_sge = SIW_MAX_SGE;
	attr->max_pkeys = 1;
	return 0;
}

static int siw_query_port(struct ib_device *ibdev, u8 port, struct ib_port_attr *attr)
{
	int mtu = soft_query_port(ibdev, attr);

	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = ib_mtu_int_to_enum(mtu);
	attr->max_msg_sz = SIW_MAX_MESSAGE;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->gid_tbl_len = 1;
	attr->pkey_tbl_len = 1;
	return 0;
}

/* By convention an RNIC's only GID starts with its MAC address. */
static int siw_query_gid(struct ib_device *ibdev, u8 port, int index, union ib_gid *gid)
{
	memset(gid, 0, sizeof(*gid));
	memcpy(gid->raw, to_soft_device(ibdev)->mac, ETH_ALEN);
	return 0;
}

static int siw_query_pkey(struct ib_device *ibdev, u8 port, u16 index, u16 *pkey)
{
	*pkey = 0xffff;
	return 0;
}

static void describe_device(struct siw_device *dev)
{
	struct ib_device *ibdev = &dev->soft.ib;

	ibdev->owner = THIS_MODULE;
	ibdev->node_type = RDMA_NODE_RNIC;
	strscpy(ibdev->node_desc, "Keel software iWARP", sizeof(ibdev->node_desc));
	ibdev->driver_id = RDMA_DRIVER_SIW;
	ibdev->uverbs_abi_ver = SIW_ABI_VERSION;
	ibdev->uverbs_cmd_mask = USER_COMMANDS;
	ibdev->counter_names = counter_names;
	ibdev->num_counters = SIW_NR_COUNTERS;
	ibdev->get_counters = siw_get_counters;
	ibdev->query_device = siw_query_device;
	ibdev->query_port = siw_query_port;
	ibdev->query_gid = siw_query_gid;
	ibdev->query_pkey = siw_query_pkey;
	siw_provide_cqs(ibdev);
	siw_provide_receiving(ibdev);
	siw_provide_sending(ibdev);
	siw_provide_qps(dev);
	siw_provide_connections(dev);
}

static void free_device(struct siw_device *dev)
{
	free_percpu(dev->counters);
	ib_dealloc_device(&dev->soft.ib);
}

static struct ib_device *siw_newlink(const char *name, struct net_device *netdev)
{
	struct ib_device *ibdev = ib_alloc_device(sizeof(struct siw_device));
	struct siw_device *dev;
	int err;

	if (!ibdev)
		return ERR_PTR(-ENOMEM);
	dev = to_siw_device(ibdev);
	describe_device(dev);
	dev->counters = alloc_percpu(struct siw_counters);
	err = dev->counters ? soft_device_init(&dev->soft, name, netdev) : -ENOMEM;
	if (!err)
		err = ib_register_device(ibdev, NULL);
	if (err) {
		free_device(dev);
		return ERR_PTR(err);
	}
	return ibdev;
}

static void siw_dellink(struct ib_device *ibdev)
{
	struct siw_device *dev = to_siw_device(ibdev);

	/* A process that only polls learns of the removal from its completions. */
	siw_abort_qps(dev);
	ib_unregister_device(ibdev);
	free_device(dev);
}

static const struct rdma_link_ops siw_link_ops = {
	.type = "siw",
	.owner = THIS_MODULE,
	.newlink = siw_newlink,
	.dellink = siw_dellink,
};

static int __init siw_module_init(void)
{
	return rdma_link_register(&siw_link_ops);
}

static void __exit siw_module_exit(void)
{
	rdma_link_unregister(&siw_link_ops);
	siw_qps_exit();
	siw_errands_exit();
	siw_frames_exit();
}

module_init(siw_module_init);
module_exit(siw_module_exit);
MODULE_DESCRIPTION("Keel: software iWARP");
MODULE_LICENSE("Dual BSD/GPL");
IB_IMPORT_INTERNAL();
MODULE_ALIAS("rdma-link-siw");
