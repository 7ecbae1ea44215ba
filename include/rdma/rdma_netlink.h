/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The constants of RDMA netlink. This hides the kernel's header of the same name. */
#ifndef KEEL_RDMA_RDMA_NETLINK_H
#define KEEL_RDMA_RDMA_NETLINK_H

#include <rdma/ib_verbs.h>

/* The uapi header repeats enum rdma_node_type, without its tag. */
#define RDMA_NODE_IB_CA		RDMA_NL_NODE_IB_CA
#define RDMA_NODE_IB_SWITCH	RDMA_NL_NODE_IB_SWITCH
#define RDMA_NODE_IB_ROUTER	RDMA_NL_NODE_IB_ROUTER
#define RDMA_NODE_RNIC		RDMA_NL_NODE_RNIC
#include <uapi/rdma/rdma_netlink.h>
#undef RDMA_NODE_IB_CA
#undef RDMA_NODE_IB_SWITCH
#undef RDMA_NODE_IB_ROUTER
#undef RDMA_NODE_RNIC

#endif /* KEEL_RDMA_RDMA_NETLINK_H */
