/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Resource tracking: the per-device tables that "rdma resource" lists.
 * core/verbs tracks contexts and verbs objects; the RDMA CM tracks its ids.
 */
#ifndef KEEL_CORE_DEVICE_RESOURCE_H
#define KEEL_CORE_DEVICE_RESOURCE_H

#include <linux/socket.h>
#include <rdma/ib_verbs.h>

enum ib_res_kind {
	IB_RES_PD,
	IB_RES_CQ,
	IB_RES_QP,
	IB_RES_CM_ID,
	IB_RES_MR,
	IB_RES_CTX,
	IB_RES_SRQ,
	IB_RES_KINDS,
};

/* Plain values, with nothing to release: they may be copied, and outlive their subject. */
struct ib_res_owner {
	pid_t tgid;			/* 0 for the kernel */
	union {
		u64 start_time;		/* tells the process from a later one with its number */
		unsigned long caller;	/* an address in the module that asked */
	};
};

struct ib_res {
	struct ib_res_owner owner;
	u32 id;
};

static_assert(sizeof(struct ib_res) <= sizeof(struct ib_core_room));

/* The entry of a context, PD, CQ, SRQ, QP or MR. */
#define ib_res_of(object) ((struct ib_res *)&(object)->core)

struct ib_res_owner ib_res_current_process(void);

static inline struct ib_res_owner ib_res_kernel_caller(unsigned long return_address)
{
	return (struct ib_res_owner){ .caller = return_address };
}

static inline bool ib_res_same_process(const struct ib_res_owner *a, const struct ib_res_owner *b)
{
	return a->tgid && a->tgid == b->tgid && a->start_time == b->start_time;
}

/* What a CM id tells about itself. It comes zeroed. */
struct ib_res_cm_info {
	u8 state;			/* enum rdma_cm_state */
	u8 port_num;			/* 0 if unknown */
	u8 qp_type;
	u32 qp_num;			/* 0 if it has none */
	u32 port_space;
	struct sockaddr_storage src;
	struct sockaddr_storage dst;
};

/* Embedded in a CM id, whose res member is added as IB_RES_CM_ID. */
struct ib_res_cm_id {
	struct ib_res res;
	/* May sleep, but not for a lock that is held around ib_res_remove(). */
	void (*describe)(struct ib_res_cm_id *entry, struct ib_res_cm_info *info);
};

/* List @res, whose owner is set. May sleep. Returns 0 or -ENOMEM. */
int ib_res_add(struct ib_device *device, enum ib_res_kind kind, struct ib_res *res);

/* Unlist it, if it is listed. Sleeps only while this very entry is being described. */
void ib_res_remove(struct ib_device *device, enum ib_res_kind kind, struct ib_res *res);

#endif /* KEEL_CORE_DEVICE_RESOURCE_H */
