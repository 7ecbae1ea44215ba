/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Conversions between the kernel's structures and those of the user-space ABI.
 * Both sides are in kernel memory. Each function writes every byte of @dst, and
 * may be called from any context.
 */
#ifndef KEEL_RDMA_IB_MARSHALL_H
#define KEEL_RDMA_IB_MARSHALL_H

#include <rdma/ib_sa.h>
#include <rdma/ib_user_sa.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/ib_verbs.h>

/**
 * ib_copy_ah_attr_to_user() - Convert an address
 * @dst: the user form; its global route is zero unless @src has one
 * @src: the kernel form
 */
void ib_copy_ah_attr_to_user(struct ib_uverbs_ah_attr *dst, struct ib_ah_attr *src);

/**
 * ib_copy_qp_attr_to_user() - Convert a QP's attributes
 * @dst: the user form; set its qp_attr_mask afterwards
 * @src: the kernel form
 */
void ib_copy_qp_attr_to_user(struct ib_uverbs_qp_attr *dst, struct ib_qp_attr *src);

/**
 * ib_copy_path_rec_to_user() - Convert a path record
 * @dst: the user form, which has no service id or QoS class
 * @src: the kernel form
 */
void ib_copy_path_rec_to_user(struct ib_user_path_rec *dst, struct ib_sa_path_rec *src);

/**
 * ib_copy_path_rec_from_user() - Convert a path record back
 * @dst: the kernel form, with a service id and QoS class of zero
 * @src: the user form
 */
void ib_copy_path_rec_from_user(struct ib_sa_path_rec *dst, struct ib_user_path_rec *src);

#endif /* KEEL_RDMA_IB_MARSHALL_H */
