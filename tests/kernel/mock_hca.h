/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A two-port channel adapter that moves no data, for testing the core. */
#ifndef KEEL_TESTS_KERNEL_MOCK_HCA_H
#define KEEL_TESTS_KERNEL_MOCK_HCA_H

#include <rdma/ib_verbs.h>

#define MOCK_PORTS	2
#define MOCK_SLOTS	4		/* in each GID and P_Key table */
#define MOCK_VECTORS	2

struct mock_port {
	union ib_gid gids[MOCK_SLOTS];
	struct ib_gid_attr gid_attrs[MOCK_SLOTS];	/* used on Ethernet */
	u16 pkeys[MOCK_SLOTS];
	u8 lmc;
};

struct mock_hca {
	struct ib_device device;
	struct mock_port ports[MOCK_PORTS + 1];
	bool ethernet;
	int error;			/* for every create and destroy to return */
	atomic_t objects;		/* that exist */
	struct ib_udata *armed_with;	/* what the last req_notify_cq saw */
};

/* Named "mock%d" and not yet registered. Each port has a GID and the default P_Key. */
struct mock_hca *mock_hca_alloc(void);

#endif /* KEEL_TESTS_KERNEL_MOCK_HCA_H */
