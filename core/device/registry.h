/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finding and holding registered devices, for the layers above. */
#ifndef KEEL_CORE_DEVICE_REGISTRY_H
#define KEEL_CORE_DEVICE_REGISTRY_H

#include <rdma/ib_verbs.h>

/*
 * A hold delays ib_unregister_device() before it has told any client, so keep
 * it briefly and never across a wait for user space. To keep only the memory,
 * use get_device(). Trying and putting work in any context; the
 * lookups need process context.
 */
bool ib_device_try_hold(struct ib_device *device);
void ib_device_put(struct ib_device *device);
struct ib_device *ib_device_hold_by_index(u32 index);
/* The device with the lowest index that is not below @index, or NULL. */
struct ib_device *ib_device_hold_next(u32 index);

bool ib_device_name_valid(const char *name);
int ib_device_rename(struct ib_device *device, const char *name);

#endif /* KEEL_CORE_DEVICE_REGISTRY_H */
