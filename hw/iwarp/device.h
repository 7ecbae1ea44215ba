/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The software iWARP RNIC, and its limits. */
#ifndef SIW_DEVICE_H
#define SIW_DEVICE_H

#include <hw/soft/device.h>
#include <linux/percpu.h>
#include <linux/sizes.h>
#include <rdma/iw_cm.h>
#include <rdma/siw-abi.h>

#define SIW_MAX_QPS		131072
#define SIW_MAX_QUEUE		32768		/* entries in a send or receive queue */
#define SIW_MAX_SRQ_QUEUE	262144
#define SIW_MAX_CQ_QUEUE	4194304
#define SIW_MAX_READS		128		/* IRD and ORD */
#define SIW_MAX_MESSAGE		SZ_2G

enum siw_counter {
	SIW_COUNT_WIRE_CONNECTIONS,
	SIW_COUNT_TX_FPDUS,
	SIW_COUNT_TX_BYTES,
	SIW_COUNT_RX_FPDUS,
	SIW_COUNT_RX_BYTES,
	SIW_COUNT_CRC_ERRORS,
	SIW_COUNT_LOCAL_CONNECTIONS,
	SIW_COUNT_LOCAL_BYTES,
	SIW_COUNT_TERMINATES_SENT,
	SIW_COUNT_TERMINATES_RECEIVED,
	SIW_NR_COUNTERS
};

struct siw_counters {
	u64 value[SIW_NR_COUNTERS];
};

struct siw_device {
	struct soft_device soft;	/* first, for ib_alloc_device() */
	struct iw_cm_verbs iwcm;
	struct siw_counters __percpu *counters;
	struct xarray qps;
	u32 next_qpn;
};

static inline struct siw_device *to_siw_device(struct ib_device *ibdev)
{
	return container_of(ibdev, struct siw_device, soft.ib);
}

static inline void siw_count(struct siw_device *dev, enum siw_counter counter, u32 amount)
{
	this_cpu_add(dev->counters->value[counter], amount);
}

/* Module parameters, read when a connection is made. */
extern bool siw_want_crc;
extern bool siw_want_local;

#endif /* SIW_DEVICE_H */
