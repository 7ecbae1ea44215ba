/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Address handles. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_AH_H
#define KEEL_RDMA_VERBS_AH_H

#include <asm/byteorder.h>
#include <rdma/verbs/port.h>

struct ib_wc;

#define IB_LID_PERMISSIVE cpu_to_be16(0xffff)

enum {
	IB_MULTICAST_QPN = 0xffffff,
};

/* The global route header, as it is on the wire. */
struct ib_grh {
	__be32 version_tclass_flow;
	__be16 paylen;
	u8 next_hdr;
	u8 hop_limit;
	union ib_gid sgid;
	union ib_gid dgid;
};

struct ib_global_route {
	union ib_gid dgid;
	u32 flow_label;
	u8 sgid_index;
	u8 hop_limit;
	u8 traffic_class;
};

enum ib_ah_flags {
	IB_AH_GRH = 1 << 0,
};

struct ib_ah_attr {
	struct ib_global_route grh;	/* with IB_AH_GRH */
	u16 dlid;
	u8 sl;
	u8 src_path_bits;
	u8 static_rate;
	u8 ah_flags;
	u8 port_num;
	u64 reserved[2];
};

struct ib_ah {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_uobject *uobject;
	u64 reserved[2];
};

/**
 * ib_create_ah() - Create an address handle for datagram sends
 * @pd: its domain
 * @ah_attr: the destination
 *
 * Context: Any.
 * Return: the handle, for ib_destroy_ah(), or an ERR_PTR(): -EINVAL if the
 * port or source GID does not exist, or a RoCE port is given no global route;
 * -ENOSYS; or the driver's error.
 */
struct ib_ah *ib_create_ah(struct ib_pd *pd, struct ib_ah_attr *ah_attr);

/**
 * ib_init_ah_from_wc() - Work out the way back to the sender of a datagram
 * @device: the device that received it
 * @port_num: the port that received it
 * @wc: its completion
 * @grh: the first 40 bytes of its buffer; read only if @wc has IB_WC_GRH
 * @ah_attr: the answer
 *
 * Context: Any.
 * Return: 0, or -ENOENT if it was sent to a unicast GID that the port lacks.
 */
int ib_init_ah_from_wc(struct ib_device *device, u8 port_num, struct ib_wc *wc,
		       struct ib_grh *grh, struct ib_ah_attr *ah_attr);

/**
 * ib_create_ah_from_wc() - Create a handle that answers a datagram
 * @pd: its domain
 * @wc: the datagram's completion
 * @grh: the first 40 bytes of its buffer; read only if @wc has IB_WC_GRH
 * @port_num: the port that received it
 *
 * Context: Any.
 * Return: as ib_create_ah(), or the error of ib_init_ah_from_wc().
 */
struct ib_ah *ib_create_ah_from_wc(struct ib_pd *pd, struct ib_wc *wc, struct ib_grh *grh,
				   u8 port_num);

/**
 * ib_modify_ah() - Point a handle at another destination
 * @ah: the handle
 * @ah_attr: the destination
 *
 * Context: Any.
 * Return: 0, or an error as from ib_create_ah().
 */
int ib_modify_ah(struct ib_ah *ah, struct ib_ah_attr *ah_attr);

/**
 * ib_query_ah() - Read a handle's destination
 * @ah: the handle
 * @ah_attr: the answer
 *
 * Context: Any.
 * Return: 0, -ENOSYS, or the driver's error.
 */
int ib_query_ah(struct ib_ah *ah, struct ib_ah_attr *ah_attr);

/**
 * ib_destroy_ah() - Destroy a handle that no outstanding send uses
 * @ah: the handle, which survives a failure
 *
 * Context: Any.
 * Return: 0 or the driver's error.
 */
int ib_destroy_ah(struct ib_ah *ah);

#endif /* KEEL_RDMA_VERBS_AH_H */
