/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The verbs as ib_uverbs calls them. Each does what its namesake without
 * "_user" does, and all may sleep.
 *
 * @uobject has its context set, and outlives the object. @udata is never NULL.
 * Objects are destroyed and queried by the public verbs. A missing method
 * gives IB_NO_METHOD, which user space must see as EOPNOTSUPP.
 */
#ifndef KEEL_CORE_VERBS_USER_H
#define KEEL_CORE_VERBS_USER_H

#include <rdma/ib_verbs.h>

/* Lives on the dispatcher's stack while a command runs. */
struct ib_command {
	struct hlist_node node;
	const void *task;		/* NULL if it has no private data */
	struct ib_device *device;
	struct ib_udata *udata;
};

/*
 * Bracket every call into a driver, to serve ib_current_udata(). The lengths
 * in @udata must be set: a command without private data costs next to nothing.
 */
void ib_command_begin(struct ib_command *command, struct ib_device *device,
		      struct ib_udata *udata);
void ib_command_end(struct ib_command *command);

struct ib_ucontext *ib_alloc_ucontext(struct ib_device *device, struct ib_udata *udata);
/* Its objects must be gone. */
void ib_dealloc_ucontext(struct ib_ucontext *context);

struct ib_pd *ib_alloc_pd_user(struct ib_device *device, struct ib_uobject *uobject,
			       struct ib_udata *udata);
struct ib_ah *ib_create_ah_user(struct ib_pd *pd, struct ib_ah_attr *attr,
				struct ib_uobject *uobject);
bool ib_port_needs_grh(struct ib_device *device, u8 port);

struct ib_cq *ib_create_cq_user(struct ib_device *device, ib_comp_handler comp_handler,
				void (*event_handler)(struct ib_event *, void *),
				void *cq_context, int cqe, int comp_vector,
				struct ib_uobject *uobject, struct ib_udata *udata);
int ib_resize_cq_user(struct ib_cq *cq, int cqe, struct ib_udata *udata);

struct ib_srq *ib_create_srq_user(struct ib_pd *pd, struct ib_srq_init_attr *attr,
				  struct ib_uobject *uobject, struct ib_udata *udata);
int ib_modify_srq_user(struct ib_srq *srq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		       struct ib_udata *udata);

struct ib_qp *ib_create_qp_user(struct ib_pd *pd, struct ib_qp_init_attr *attr,
				struct ib_uobject *uobject, struct ib_udata *udata);
int ib_modify_qp_user(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata);

/* Refuses unknown or inconsistent access flags, and ranges that wrap. */
struct ib_mr *ib_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
			     struct ib_uobject *uobject, struct ib_udata *udata);
struct ib_mw *ib_alloc_mw_user(struct ib_pd *pd, enum ib_mw_type type, struct ib_uobject *uobject);

#endif /* KEEL_CORE_VERBS_USER_H */
