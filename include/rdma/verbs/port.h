/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Ports: addresses, attributes and rates. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_PORT_H
#define KEEL_RDMA_VERBS_PORT_H

#include <rdma/ib_abi.h>

struct ib_device;

union ib_gid {
	u8 raw[16];
	struct {
		__be64 subnet_prefix;
		__be64 interface_id;
	} global;
};

enum ib_gid_type {
	IB_GID_TYPE_IB			= 0,
	IB_GID_TYPE_ROCE		= 1,
	IB_GID_TYPE_ROCE_UDP_ENCAP	= 2,	/* RoCEv2 */
};

struct ib_gid_attr {
	enum ib_gid_type gid_type;
	int ifindex;		/* in the namespace of the port's netdev; 0 for none */
	u64 reserved[2];
};

enum rdma_link_layer {
	IB_LINK_LAYER_UNSPECIFIED,
	IB_LINK_LAYER_INFINIBAND,
	IB_LINK_LAYER_ETHERNET,
};

enum ib_mtu {
	IB_MTU_256 = 1,
	IB_MTU_512,
	IB_MTU_1024,
	IB_MTU_2048,
	IB_MTU_4096,
};

enum ib_port_state {
	IB_PORT_NOP,
	IB_PORT_DOWN,
	IB_PORT_INIT,
	IB_PORT_ARMED,
	IB_PORT_ACTIVE,
	IB_PORT_ACTIVE_DEFER,
};

enum ib_port_phys_state {
	IB_PORT_PHYS_STATE_SLEEP = 1,
	IB_PORT_PHYS_STATE_POLLING,
	IB_PORT_PHYS_STATE_DISABLED,
	IB_PORT_PHYS_STATE_PORT_CONFIGURATION_TRAINING,
	IB_PORT_PHYS_STATE_LINK_UP,
	IB_PORT_PHYS_STATE_LINK_ERROR_RECOVERY,
	IB_PORT_PHYS_STATE_PHY_TEST,
};

/* PortInfo:CapabilityMask */
enum ib_port_cap_flags {
	IB_PORT_SM				= 1 << 1,
	IB_PORT_NOTICE_SUP			= 1 << 2,
	IB_PORT_TRAP_SUP			= 1 << 3,
	IB_PORT_OPT_IPD_SUP			= 1 << 4,
	IB_PORT_AUTO_MIGR_SUP			= 1 << 5,
	IB_PORT_SL_MAP_SUP			= 1 << 6,
	IB_PORT_MKEY_NVRAM			= 1 << 7,
	IB_PORT_PKEY_NVRAM			= 1 << 8,
	IB_PORT_LED_INFO_SUP			= 1 << 9,
	IB_PORT_SM_DISABLED			= 1 << 10,
	IB_PORT_SYS_IMAGE_GUID_SUP		= 1 << 11,
	IB_PORT_PKEY_SW_EXT_PORT_TRAP_SUP	= 1 << 12,
	IB_PORT_EXTENDED_SPEEDS_SUP		= 1 << 14,
	IB_PORT_CM_SUP				= 1 << 16,
	IB_PORT_SNMP_TUNNEL_SUP			= 1 << 17,
	IB_PORT_REINIT_SUP			= 1 << 18,
	IB_PORT_DEVICE_MGMT_SUP			= 1 << 19,
	IB_PORT_VENDOR_CLASS_SUP		= 1 << 20,
	IB_PORT_DR_NOTICE_SUP			= 1 << 21,
	IB_PORT_CAP_MASK_NOTICE_SUP		= 1 << 22,
	IB_PORT_BOOT_MGMT_SUP			= 1 << 23,
	IB_PORT_LINK_LATENCY_SUP		= 1 << 24,
	IB_PORT_CLIENT_REG_SUP			= 1 << 25,
	IB_PORT_IP_BASED_GIDS			= 1 << 26,	/* Ethernet ports only */
};

enum ib_port_width {
	IB_WIDTH_1X	= 1,
	IB_WIDTH_4X	= 2,
	IB_WIDTH_8X	= 4,
	IB_WIDTH_12X	= 8,
};

enum ib_port_speed {
	IB_SPEED_SDR	= 1,
	IB_SPEED_DDR	= 2,
	IB_SPEED_QDR	= 4,
	IB_SPEED_FDR10	= 8,
	IB_SPEED_FDR	= 16,
	IB_SPEED_EDR	= 32,
};

/* PathRecord:Rate */
enum ib_rate {
	IB_RATE_PORT_CURRENT	= 0,
	IB_RATE_2_5_GBPS	= 2,
	IB_RATE_10_GBPS		= 3,
	IB_RATE_30_GBPS		= 4,
	IB_RATE_5_GBPS		= 5,
	IB_RATE_20_GBPS		= 6,
	IB_RATE_40_GBPS		= 7,
	IB_RATE_60_GBPS		= 8,
	IB_RATE_80_GBPS		= 9,
	IB_RATE_120_GBPS	= 10,
	IB_RATE_14_GBPS		= 11,
	IB_RATE_56_GBPS		= 12,
	IB_RATE_112_GBPS	= 13,
	IB_RATE_168_GBPS	= 14,
	IB_RATE_25_GBPS		= 15,
	IB_RATE_100_GBPS	= 16,
	IB_RATE_200_GBPS	= 17,
	IB_RATE_300_GBPS	= 18,
};

struct ib_port_attr {
	enum ib_port_state state;
	enum ib_mtu max_mtu;
	enum ib_mtu active_mtu;
	int gid_tbl_len;
	u32 port_cap_flags;
	u32 max_msg_sz;
	u32 bad_pkey_cntr;
	u32 qkey_viol_cntr;
	u16 pkey_tbl_len;
	u16 lid;
	u16 sm_lid;
	u8 lmc;
	u8 max_vl_num;
	u8 sm_sl;
	u8 subnet_timeout;
	u8 init_type_reply;
	u8 active_width;
	u8 active_speed;
	u8 phys_state;
	u64 reserved[4];
};

enum ib_port_modify_flags {
	IB_PORT_SHUTDOWN	= 1 << 0,
	IB_PORT_INIT_TYPE	= 1 << 2,
	IB_PORT_RESET_QKEY_CNTR	= 1 << 3,
};

struct ib_port_modify {
	u32 set_port_cap_mask;
	u32 clr_port_cap_mask;
	u8 init_type;
	u64 reserved[2];
};

/**
 * ib_mtu_enum_to_int() - Size of an MTU
 * @mtu: its code
 *
 * Return: bytes, or -1 for an unknown code.
 */
static inline int ib_mtu_enum_to_int(enum ib_mtu mtu)
{
	return mtu >= IB_MTU_256 && mtu <= IB_MTU_4096 ? 128 << mtu : -1;
}

/**
 * ib_mtu_int_to_enum() - Largest MTU that fits in a size
 * @bytes: the room for payload
 *
 * Return: its code; IB_MTU_256 if none fits.
 */
static inline enum ib_mtu ib_mtu_int_to_enum(int bytes)
{
	enum ib_mtu mtu = IB_MTU_4096;

	while (mtu > IB_MTU_256 && ib_mtu_enum_to_int(mtu) > bytes)
		mtu--;
	return mtu;
}

/**
 * ib_width_enum_to_int() - Number of lanes of a link
 * @width: its code
 *
 * Return: the number, or -1 for an unknown code.
 */
static inline int ib_width_enum_to_int(enum ib_port_width width)
{
	static const u8 lanes[] = {
		[IB_WIDTH_1X] = 1, [IB_WIDTH_4X] = 4, [IB_WIDTH_8X] = 8, [IB_WIDTH_12X] = 12,
	};

	return (unsigned int)width < sizeof(lanes) && lanes[width] ? lanes[width] : -1;
}

/**
 * ib_rate_to_mult() - Express a rate in units of 2.5 Gb/s
 * @rate: its code
 *
 * Return: the multiple, or -1 unless it is an SDR, DDR or QDR rate.
 */
int ib_rate_to_mult(enum ib_rate rate) __attribute_const__;

/**
 * mult_to_ib_rate() - Inverse of ib_rate_to_mult()
 * @mult: a multiple of 2.5 Gb/s
 *
 * Return: the code, or IB_RATE_PORT_CURRENT if there is none.
 */
enum ib_rate mult_to_ib_rate(int mult) __attribute_const__;

/**
 * ib_rate_to_mbps() - Signalling speed of a rate
 * @rate: its code
 *
 * Return: Mb/s, rounded down, or -1 for an unknown code.
 */
int ib_rate_to_mbps(enum ib_rate rate) __attribute_const__;

/**
 * rdma_port_get_link_layer() - Tell an InfiniBand port from an Ethernet one
 * @device: the device
 * @port_num: the port
 *
 * Context: Any.
 * Return: the driver's answer, or else the one that the node type implies.
 */
enum rdma_link_layer rdma_port_get_link_layer(struct ib_device *device, u8 port_num);

/**
 * ib_query_port() - Ask the driver for a port's attributes
 * @device: the device
 * @port_num: the port
 * @port_attr: the answer; what the driver does not set is zero
 *
 * Context: May sleep.
 * Return: 0, -EINVAL if there is no such port, or the driver's error.
 */
int ib_query_port(struct ib_device *device, u8 port_num, struct ib_port_attr *port_attr);

/**
 * ib_modify_port() - Change a port's capability bits and settings
 * @device: the device
 * @port_num: the port
 * @port_modify_mask: &enum ib_port_modify_flags; the capability masks always apply
 * @port_modify: the new values
 *
 * Context: May sleep.
 * Return: 0, -EINVAL if there is no such port, -ENOSYS, or the driver's error.
 */
int ib_modify_port(struct ib_device *device, u8 port_num, int port_modify_mask,
		   struct ib_port_modify *port_modify);

/**
 * ib_query_gid() - Read a GID from the driver, bypassing the cache
 * @device: the device
 * @port_num: the port
 * @index: the slot
 * @gid: the answer; zero for an empty slot
 *
 * Context: May sleep.
 * Return: 0, -EINVAL if there is no such port or slot, or the driver's error.
 */
int ib_query_gid(struct ib_device *device, u8 port_num, int index, union ib_gid *gid);

/**
 * ib_query_pkey() - Read a P_Key from the driver, bypassing the cache
 * @device: the device
 * @port_num: the port
 * @index: the slot
 * @pkey: the answer
 *
 * Context: May sleep.
 * Return: 0, -EINVAL if there is no such port or slot, or the driver's error.
 */
int ib_query_pkey(struct ib_device *device, u8 port_num, u16 index, u16 *pkey);

/**
 * ib_find_gid() - Search the driver's GID tables, bypassing the cache
 * @device: the device
 * @gid: the GID
 * @port_num: receives the port that has it
 * @index: receives the slot, unless NULL
 *
 * Context: May sleep.
 * Return: 0, -ENOENT, or the driver's error.
 */
int ib_find_gid(struct ib_device *device, union ib_gid *gid, u8 *port_num, u16 *index);

/**
 * ib_find_pkey() - Search the driver's P_Key table, bypassing the cache
 * @device: the device
 * @port_num: the port
 * @pkey: the partition; its membership bit is ignored
 * @index: receives the slot, that of a full member if there is one
 *
 * Context: May sleep.
 * Return: 0, -ENOENT, -EINVAL if there is no such port, or the driver's error.
 */
int ib_find_pkey(struct ib_device *device, u8 port_num, u16 pkey, u16 *index);

#endif /* KEEL_RDMA_VERBS_PORT_H */
