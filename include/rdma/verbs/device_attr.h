/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a device reports about itself. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_DEVICE_ATTR_H
#define KEEL_RDMA_VERBS_DEVICE_ATTR_H

#include <rdma/ib_abi.h>

#define IB_DEVICE_NAME_MAX	64
#define IB_DEVICE_NODE_DESC_MAX	64

struct ib_device;

enum rdma_node_type {
	RDMA_NODE_IB_CA = 1,
	RDMA_NODE_IB_SWITCH,
	RDMA_NODE_IB_ROUTER,
	RDMA_NODE_RNIC,
};

enum rdma_transport_type {
	RDMA_TRANSPORT_IB,
	RDMA_TRANSPORT_IWARP,
};

enum ib_device_cap_flags {
	IB_DEVICE_RESIZE_MAX_WR			= 1 << 0,
	IB_DEVICE_BAD_PKEY_CNTR			= 1 << 1,
	IB_DEVICE_BAD_QKEY_CNTR			= 1 << 2,
	IB_DEVICE_RAW_MULTI			= 1 << 3,
	IB_DEVICE_AUTO_PATH_MIG			= 1 << 4,
	IB_DEVICE_CHANGE_PHY_PORT		= 1 << 5,
	IB_DEVICE_UD_AV_PORT_ENFORCE		= 1 << 6,
	IB_DEVICE_CURR_QP_STATE_MOD		= 1 << 7,
	IB_DEVICE_SHUTDOWN_PORT			= 1 << 8,
	IB_DEVICE_INIT_TYPE			= 1 << 9,
	IB_DEVICE_PORT_ACTIVE_EVENT		= 1 << 10,
	IB_DEVICE_SYS_IMAGE_GUID		= 1 << 11,
	IB_DEVICE_RC_RNR_NAK_GEN		= 1 << 12,
	IB_DEVICE_SRQ_RESIZE			= 1 << 13,
	IB_DEVICE_N_NOTIFY_CQ			= 1 << 14,
	IB_DEVICE_LOCAL_DMA_LKEY		= 1 << 15,
	IB_DEVICE_RESERVED			= 1 << 16,
	IB_DEVICE_MEM_WINDOW			= 1 << 17,
	IB_DEVICE_UD_IP_CSUM			= 1 << 18,
	IB_DEVICE_UD_TSO			= 1 << 19,
	IB_DEVICE_XRC				= 1 << 20,
	IB_DEVICE_MEM_MGT_EXTENSIONS		= 1 << 21,
	IB_DEVICE_BLOCK_MULTICAST_LOOPBACK	= 1 << 22,
	IB_DEVICE_MEM_WINDOW_TYPE_2A		= 1 << 23,
	IB_DEVICE_MEM_WINDOW_TYPE_2B		= 1 << 24,
};

enum ib_atomic_cap {
	IB_ATOMIC_NONE,
	IB_ATOMIC_HCA,
	IB_ATOMIC_GLOB,
};

struct ib_device_attr {
	u64 fw_ver;
	__be64 sys_image_guid;
	u64 max_mr_size;
	u64 page_size_cap;
	u32 vendor_id;
	u32 vendor_part_id;
	u32 hw_ver;
	int max_qp;
	int max_qp_wr;
	int device_cap_flags;
	int max_sge;
	int max_sge_rd;
	int max_cq;
	int max_cqe;
	int max_mr;
	int max_pd;
	int max_qp_rd_atom;
	int max_ee_rd_atom;
	int max_res_rd_atom;
	int max_qp_init_rd_atom;
	int max_ee_init_rd_atom;
	enum ib_atomic_cap atomic_cap;
	enum ib_atomic_cap masked_atomic_cap;
	int max_ee;
	int max_rdd;
	int max_mw;
	int max_raw_ipv6_qp;
	int max_raw_ethy_qp;
	int max_mcast_grp;
	int max_mcast_qp_attach;
	int max_total_mcast_qp_attach;
	int max_ah;
	int max_fmr;
	int max_map_per_fmr;
	int max_srq;
	int max_srq_wr;
	int max_srq_sge;
	unsigned int max_fast_reg_page_list_len;
	u16 max_pkeys;
	u8 local_ca_ack_delay;
	u64 reserved[8];
};

enum ib_device_modify_flags {
	IB_DEVICE_MODIFY_SYS_IMAGE_GUID	= 1 << 0,
	IB_DEVICE_MODIFY_NODE_DESC	= 1 << 1,
};

struct ib_device_modify {
	u64 sys_image_guid;
	char node_desc[IB_DEVICE_NODE_DESC_MAX];	/* not terminated when full */
	u64 reserved[2];
};

struct ib_protocol_stats {
};

/* The IP and TCP MIBs of an RNIC that has a stack of its own. */
struct iw_protocol_stats {
	u64 ipInReceives;
	u64 ipInHdrErrors;
	u64 ipInTooBigErrors;
	u64 ipInNoRoutes;
	u64 ipInAddrErrors;
	u64 ipInUnknownProtos;
	u64 ipInTruncatedPkts;
	u64 ipInDiscards;
	u64 ipInDelivers;
	u64 ipOutForwDatagrams;
	u64 ipOutRequests;
	u64 ipOutDiscards;
	u64 ipOutNoRoutes;
	u64 ipReasmTimeout;
	u64 ipReasmReqds;
	u64 ipReasmOKs;
	u64 ipReasmFails;
	u64 ipFragOKs;
	u64 ipFragFails;
	u64 ipFragCreates;
	u64 ipInMcastPkts;
	u64 ipOutMcastPkts;
	u64 ipInBcastPkts;
	u64 ipOutBcastPkts;
	u64 tcpRtoAlgorithm;
	u64 tcpRtoMin;
	u64 tcpRtoMax;
	u64 tcpMaxConn;
	u64 tcpActiveOpens;
	u64 tcpPassiveOpens;
	u64 tcpAttemptFails;
	u64 tcpEstabResets;
	u64 tcpCurrEstab;
	u64 tcpInSegs;
	u64 tcpOutSegs;
	u64 tcpRetransSegs;
	u64 tcpInErrs;
	u64 tcpOutRsts;
};

union rdma_protocol_stats {
	struct ib_protocol_stats ib;
	struct iw_protocol_stats iw;
};

/**
 * rdma_node_get_transport() - Tell InfiniBand and RoCE devices from iWARP ones
 * @node_type: the device's
 *
 * Return: the transport.
 */
enum rdma_transport_type
rdma_node_get_transport(enum rdma_node_type node_type) __attribute_const__;

/**
 * ib_query_device() - Ask the driver for a device's limits and capabilities
 * @device: the device
 * @device_attr: the answer; what the driver does not set is zero
 *
 * Context: May sleep.
 * Return: 0 or the driver's error.
 */
int ib_query_device(struct ib_device *device, struct ib_device_attr *device_attr);

/**
 * ib_modify_device() - Change a device's description or system image GUID
 * @device: the device
 * @device_modify_mask: &enum ib_device_modify_flags
 * @device_modify: the new values
 *
 * Context: May sleep.
 * Return: 0, the driver's error, or -ENOSYS. The description alone can be
 * changed on any device.
 */
int ib_modify_device(struct ib_device *device, int device_modify_mask,
		     struct ib_device_modify *device_modify);

#endif /* KEEL_RDMA_VERBS_DEVICE_ATTR_H */
