/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The verbs, for consumers and drivers. Include this file, not its parts.
 *
 * A function that "may sleep" needs process context. "-ENOSYS" among its
 * errors means that the driver lacks an optional method. Fields named
 * "reserved" and "core" are not for use and need no initial value.
 */
#ifndef KEEL_RDMA_IB_VERBS_H
#define KEEL_RDMA_IB_VERBS_H

/* Code written for Linux 3.7 counts on these. */
#include <linux/err.h>
#include <linux/kref.h>
#include <linux/mm.h>
#include <linux/rwsem.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include <rdma/verbs/datapath.h>
#include <rdma/verbs/device.h>
#include <rdma/verbs/dma.h>
#include <rdma/verbs/link.h>

#endif /* KEEL_RDMA_IB_VERBS_H */
