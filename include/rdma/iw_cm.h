/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The iWARP connection manager, which stands between an RNIC's driver and the
 * RDMA CM. Documentation/connections.rst has the rules for drivers.
 */
#ifndef IW_CM_H
#define IW_CM_H

#include <linux/in.h>
#include <linux/in6.h>
#include <rdma/ib_verbs.h>

struct iw_cm_id;
struct net;

enum iw_cm_event_type {
	/* A peer asks a listener for a connection. */
	IW_CM_EVENT_CONNECT_REQUEST = 1,
	/* The outcome of a connect. */
	IW_CM_EVENT_CONNECT_REPLY,
	/* The outcome of an accept. */
	IW_CM_EVENT_ESTABLISHED,
	/* The peer has begun to close. Consumers are not told. */
	IW_CM_EVENT_DISCONNECT,
	/* The connection is gone. */
	IW_CM_EVENT_CLOSE,
};

/* Bits of iw_cm_id.flags. */
enum iw_cm_flags {
	/* An IPv6 listener takes no IPv4 connections. */
	IW_CM_AFONLY	= 1 << 0,
	/*
	 * The consumer did not choose the local port. The driver may connect
	 * from another, and reports it in the reply event's local address.
	 */
	IW_CM_ANY_PORT	= 1 << 1,
};

/**
 * struct iw_cm_event - what a driver reports and a consumer receives
 * @event: what happened
 * @status: 0 or a negative errno
 * @local_addr: this end, in a request or a successful reply
 * @local_addr6: the same, when the family is AF_INET6
 * @remote_addr: the other end, in a request or a successful reply
 * @remote_addr6: the same, when the family is AF_INET6
 * @private_data: from the peer; valid only during the call that passes it
 * @provider_data: in a request, the driver's handle for it
 * @private_data_len: bytes at @private_data
 * @ord: how many RDMA Reads the receiver of the event may have outstanding
 * @ird: how many it should be ready to answer
 */
struct iw_cm_event {
	enum iw_cm_event_type event;
	int status;
	union {
		struct sockaddr_in local_addr;
		struct sockaddr_in6 local_addr6;
	};
	union {
		struct sockaddr_in remote_addr;
		struct sockaddr_in6 remote_addr6;
	};
	void *private_data;
	void *provider_data;
	u8 private_data_len;
	u8 ord;
	u8 ird;
	/* private: */
	u64 reserved[2];
};

/**
 * typedef iw_cm_handler - a consumer's event handler
 * @cm_id: the id concerned. For a request it is a new id, which starts with
 *	the listener's handler and context and now belongs to the consumer.
 * @event: the event
 *
 * Context: A worker thread, one event of an id at a time. May sleep, and may
 * call any function below.
 * Return: 0, or non-zero to have @cm_id destroyed.
 */
typedef int (*iw_cm_handler)(struct iw_cm_id *cm_id, struct iw_cm_event *event);

/**
 * typedef iw_event_handler - how a driver reports an event
 * @cm_id: the id concerned; for a request, the listener
 * @event: copied, along with its private data
 *
 * Context: Any, even within a call to the driver or under its locks. The
 * driver is never called from here.
 * Return: 0, or -EINVAL for an event that the id's state rules out. A request
 * may also fail with -EBUSY (backlog full) or -ENOMEM; a failed request is
 * still the driver's, and it refuses the peer.
 */
typedef int (*iw_event_handler)(struct iw_cm_id *cm_id, struct iw_cm_event *event);

/**
 * struct iw_cm_id - a listener, or one end of a connection
 * @cm_handler: the consumer's handler
 * @context: for the consumer's use
 * @device: the RNIC
 * @local_addr: set by the consumer before it listens or connects
 * @local_addr6: the same, for devices with %IB_DRIVER_IWARP_IPV6
 * @remote_addr: set by the consumer before it connects
 * @remote_addr6: the same, for devices with %IB_DRIVER_IWARP_IPV6
 * @provider_data: for the driver's use; a request's id starts with the event's
 * @event_handler: where the driver reports events
 * @add_ref: keeps the id's memory for the driver; any context
 * @rem_ref: undoes @add_ref; any context
 * @net: the namespace of the addresses, held as long as the id's memory
 * @flags: &enum iw_cm_flags, set by the consumer
 * @tos: IP type of service or traffic class, set by the consumer
 */
struct iw_cm_id {
	iw_cm_handler cm_handler;
	void *context;
	struct ib_device *device;
	union {
		struct sockaddr_in local_addr;
		struct sockaddr_in6 local_addr6;
	};
	union {
		struct sockaddr_in remote_addr;
		struct sockaddr_in6 remote_addr6;
	};
	void *provider_data;
	iw_event_handler event_handler;
	void (*add_ref)(struct iw_cm_id *cm_id);
	void (*rem_ref)(struct iw_cm_id *cm_id);
	struct net *net;
	u32 flags;
	u8 tos;
	/* private: */
	u64 reserved[2];
};

/**
 * struct iw_cm_conn_param - the terms of a connect or an accept
 * @private_data: sent to the peer; need not outlive the call
 * @private_data_len: bytes at @private_data
 * @ord: RDMA Reads that this end may have outstanding
 * @ird: RDMA Reads that this end is ready to answer
 * @qpn: the QP that will carry the connection
 */
struct iw_cm_conn_param {
	const void *private_data;
	u16 private_data_len;
	u32 ord;
	u32 ird;
	u32 qpn;
	/* private: */
	u32 reserved[3];
};

/**
 * struct iw_cm_verbs - an RNIC's connection methods, at ib_device.iwcm
 * @add_ref: keep a QP's memory, even past ib_destroy_qp()
 * @rem_ref: undo @add_ref or ib_device.hold_qp
 * @get_qp: find a QP by number, taking no reference. Unused if the device has
 *	a hold_qp method.
 * @connect: start connecting. Success promises one %IW_CM_EVENT_CONNECT_REPLY.
 * @accept: take up a request. Success promises %IW_CM_EVENT_ESTABLISHED;
 *	failure disposes of the request.
 * @reject: refuse a request and dispose of it, whatever the result
 * @create_listen: start reporting requests for the id's local address
 * @destroy_listen: stop; no request is reported on the id afterwards
 *
 * All are called in process context and may sleep, but not wait for a peer.
 */
struct iw_cm_verbs {
	void (*add_ref)(struct ib_qp *qp);
	void (*rem_ref)(struct ib_qp *qp);
	struct ib_qp *(*get_qp)(struct ib_device *device, int qpn);
	int (*connect)(struct iw_cm_id *cm_id, struct iw_cm_conn_param *conn_param);
	int (*accept)(struct iw_cm_id *cm_id, struct iw_cm_conn_param *conn_param);
	int (*reject)(struct iw_cm_id *cm_id, const void *pdata, u8 pdata_len);
	int (*create_listen)(struct iw_cm_id *cm_id, int backlog);
	int (*destroy_listen)(struct iw_cm_id *cm_id);
	/* private: */
	void *reserved[4];
};

/**
 * iw_create_cm_id_net() - make an id
 * @net: the network namespace of its addresses
 * @device: an RNIC. The id must be destroyed before the caller's &ib_client
 *	returns from the removal of this device.
 * @cm_handler: receives the id's events
 * @context: for the caller's use
 *
 * Context: May sleep.
 * Return: The id, or ERR_PTR() of -EINVAL if @device is no RNIC, or -ENOMEM.
 */
struct iw_cm_id *iw_create_cm_id_net(struct net *net, struct ib_device *device,
				     iw_cm_handler cm_handler, void *context);

/**
 * iw_create_cm_id() - iw_create_cm_id_net() in the initial namespace
 * @device: an RNIC
 * @cm_handler: receives the id's events
 * @context: for the caller's use
 *
 * Return: As iw_create_cm_id_net().
 */
struct iw_cm_id *iw_create_cm_id(struct ib_device *device,
				 iw_cm_handler cm_handler, void *context);

/**
 * iw_destroy_cm_id() - end whatever an id is doing, and release it
 * @cm_id: the id
 *
 * A connection is closed gracefully, an attempt is aborted, and an unanswered
 * request is rejected, as are those that a listener has not yet passed on.
 * The handler is not called again.
 *
 * Context: Sleeps until the id's handler, if it runs in another thread, has
 * returned. Does not wait for the peer.
 */
void iw_destroy_cm_id(struct iw_cm_id *cm_id);

/**
 * iw_cm_listen() - receive requests for an id's local address
 * @cm_id: an unused id
 * @backlog: how many requests may wait for the handler; 0 for the default
 *
 * Context: May sleep.
 * Return: 0, -EINVAL if the id is in use, -EAFNOSUPPORT, or the driver's error.
 */
int iw_cm_listen(struct iw_cm_id *cm_id, int backlog);

/**
 * iw_cm_connect() - start connecting to an id's remote address
 * @cm_id: an unused id
 * @iw_param: the terms
 *
 * %IW_CM_EVENT_CONNECT_REPLY follows. After an error the id is still unused.
 *
 * Context: May sleep, but does not wait for the peer.
 * Return: 0, -EINVAL if the id is in use or there is no such QP,
 * -EAFNOSUPPORT, -ENOMEM, or the driver's error.
 */
int iw_cm_connect(struct iw_cm_id *cm_id, struct iw_cm_conn_param *iw_param);

/**
 * iw_cm_accept() - take up a request
 * @cm_id: the request's id
 * @iw_param: the terms
 *
 * %IW_CM_EVENT_ESTABLISHED follows. If the driver fails, the request is lost.
 *
 * Context: May sleep, but does not wait for the peer.
 * Return: 0, -EINVAL if the id has no unanswered request or there is no such
 * QP, -ENOMEM, or the driver's error.
 */
int iw_cm_accept(struct iw_cm_id *cm_id, struct iw_cm_conn_param *iw_param);

/**
 * iw_cm_reject() - refuse a request
 * @cm_id: the request's id, which must still be destroyed
 * @private_data: sent to the peer
 * @private_data_len: bytes at @private_data
 *
 * Context: May sleep.
 * Return: 0, -EINVAL if the id has no unanswered request, or the driver's error.
 */
int iw_cm_reject(struct iw_cm_id *cm_id, const void *private_data, u8 private_data_len);

/**
 * iw_cm_disconnect() - start closing a connection, or abort an attempt
 * @cm_id: the id
 * @abrupt: non-zero to reset the connection and discard what is unsent
 *
 * A connection ends with %IW_CM_EVENT_CLOSE. With none, this does nothing.
 *
 * Context: May sleep, but does not wait for the peer.
 * Return: 0, or -EINVAL for a listener.
 */
int iw_cm_disconnect(struct iw_cm_id *cm_id, int abrupt);

/**
 * iw_cm_init_qp_attr() - get the attributes that move a QP to a state
 * @cm_id: the id that the QP is for, or NULL if there is none yet
 * @qp_attr: holds the wanted state, and receives the attributes
 * @qp_attr_mask: receives their mask, which for %IB_QPS_RTS is empty: the
 *	driver makes that move itself
 *
 * Context: Any.
 * Return: 0, or -EINVAL for a state other than INIT, RTR and RTS.
 */
int iw_cm_init_qp_attr(struct iw_cm_id *cm_id, struct ib_qp_attr *qp_attr,
		       int *qp_attr_mask);

#endif /* IW_CM_H */
