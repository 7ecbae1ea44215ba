/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The core's copy of each port's GIDs, P_Keys and LMC. It is brought up to date
 * before an event of the port reaches any handler.
 */
#ifndef KEEL_RDMA_IB_CACHE_H
#define KEEL_RDMA_IB_CACHE_H

#include <rdma/ib_verbs.h>

/**
 * ib_get_cached_gid() - Read a GID
 * @device: the device
 * @port_num: the port
 * @index: the slot
 * @gid: the answer; zero for an empty slot
 *
 * Context: Any.
 * Return: 0, or -EINVAL if there is no such port or slot.
 */
int ib_get_cached_gid(struct ib_device *device, u8 port_num, int index, union ib_gid *gid);

/**
 * ib_get_cached_gid_attr() - Read a GID with its type and interface
 * @device: the device
 * @port_num: the port
 * @index: the slot
 * @gid: receives the GID
 * @attr: receives the rest
 *
 * Context: Any.
 * Return: 0, -ENOENT for an empty slot, or -EINVAL if there is no such port or slot.
 */
int ib_get_cached_gid_attr(struct ib_device *device, u8 port_num, int index, union ib_gid *gid,
			   struct ib_gid_attr *attr);

/**
 * ib_find_cached_gid() - Search every port for a GID of any type
 * @device: the device
 * @gid: the GID
 * @port_num: receives the port that has it
 * @index: receives the slot, unless NULL
 *
 * Context: Any.
 * Return: 0 or -ENOENT.
 */
int ib_find_cached_gid(struct ib_device *device, union ib_gid *gid, u8 *port_num, u16 *index);

/**
 * ib_find_cached_gid_by_port() - Search one port for a GID
 * @device: the device
 * @port_num: the port
 * @gid: the GID
 * @attr: the type that it must have, and the interface unless that is 0; or NULL
 * @index: receives the slot, unless NULL
 *
 * Context: Any.
 * Return: 0, -ENOENT, or -EINVAL if there is no such port.
 */
int ib_find_cached_gid_by_port(struct ib_device *device, u8 port_num, const union ib_gid *gid,
			       const struct ib_gid_attr *attr, u16 *index);

/**
 * ib_get_cached_pkey() - Read a P_Key
 * @device: the device
 * @port_num: the port
 * @index: the slot
 * @pkey: the answer
 *
 * Context: Any.
 * Return: 0, or -EINVAL if there is no such port or slot.
 */
int ib_get_cached_pkey(struct ib_device *device, u8 port_num, int index, u16 *pkey);

/**
 * ib_find_cached_pkey() - Search a port for a partition
 * @device: the device
 * @port_num: the port
 * @pkey: the partition; its membership bit is ignored
 * @index: receives the slot, that of a full member if there is one
 *
 * Context: Any.
 * Return: 0, -ENOENT, or -EINVAL if there is no such port.
 */
int ib_find_cached_pkey(struct ib_device *device, u8 port_num, u16 pkey, u16 *index);

/**
 * ib_get_cached_lmc() - Read the number of path bits in a port's LIDs
 * @device: the device
 * @port_num: the port
 * @lmc: the answer
 *
 * Context: Any.
 * Return: 0, or -EINVAL if there is no such port.
 */
int ib_get_cached_lmc(struct ib_device *device, u8 port_num, u8 *lmc);

#endif /* KEEL_RDMA_IB_CACHE_H */
