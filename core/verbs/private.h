/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the files of the verbs layer share. */
#ifndef KEEL_CORE_VERBS_PRIVATE_H
#define KEEL_CORE_VERBS_PRIVATE_H

#include "../device/resource.h"
#include "user.h"

/*
 * Drivers need not zero what they allocate, so each creator sets every field
 * that is not the driver's. It then lists the object, and on failure undoes
 * everything through the public destructor.
 *
 * A destructor unlists the object before the driver frees it, and lists it
 * again if the driver refuses.
 */

/* Kernel objects are put down to the module that made their domain. */
static inline int ib_list_in_pd(struct ib_pd *pd, enum ib_res_kind kind, struct ib_res *res)
{
	res->owner = pd->uobject ? ib_res_current_process() : ib_res_of(pd)->owner;
	return ib_res_add(pd->device, kind, res);
}

bool ib_access_is_valid(int access);
int ib_check_ah_attr(struct ib_device *device, const struct ib_ah_attr *attr);
bool ib_gid_is_multicast(const union ib_gid *gid);

#endif /* KEEL_CORE_VERBS_PRIVATE_H */
