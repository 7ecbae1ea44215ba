/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the RDMA CM offers to rdma_ucm alone. */
#ifndef CMA_USER_ID_H
#define CMA_USER_ID_H

#include <rdma/rdma_cm.h>

/**
 * rdma_create_user_id() - make an id for the current process, in its namespace
 * @event_handler: receives the id's events
 * @context: for the caller's use
 * @ps: the port space
 * @qp_type: the kind of QP that it will connect
 * @owns_qp: tells whether the current process may connect a QP that it named
 *	by number. Called within rdma_connect() and rdma_accept(), which fail
 *	with -EINVAL if not. The QP's memory is held, but it may be undergoing
 *	destruction.
 *
 * Such an id, and those that its requests bring, differ from the kernel's:
 *
 * - To save a thread switch, the handler may run within rdma_resolve_addr() and
 *   rdma_resolve_route(), so their caller holds no lock that the handler takes.
 * - The handler makes no call on the id, and returns non-zero only to refuse a
 *   connection request.
 * - Device removal does not wait for the id. After the handler has seen
 *   %RDMA_CM_EVENT_DEVICE_REMOVAL the connection is closed and the id's device
 *   becomes NULL. Calls fail with -ENODEV until the id is destroyed.
 *
 * Return: As rdma_create_id_net().
 */
struct rdma_cm_id *rdma_create_user_id(rdma_cm_event_handler event_handler, void *context,
				       enum rdma_port_space ps, enum ib_qp_type qp_type,
				       bool (*owns_qp)(struct ib_qp *qp));

/*
 * Keep an id's route, port number and device (which may be NULL) steady, in
 * order to read them. Make no other call on the id in between. May sleep.
 * Fails with -ENODEV, leaving the id unlocked, once its device has been removed.
 */
int rdma_lock_id(struct rdma_cm_id *id);
void rdma_unlock_id(struct rdma_cm_id *id);

#endif /* CMA_USER_ID_H */
