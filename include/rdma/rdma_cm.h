/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The RDMA connection manager: connections by IP address and port, on any kind
 * of device. Documentation/connections.rst describes its behaviour.
 *
 * Unless it says otherwise, each function here may sleep and does not wait for
 * the network. Several threads may call on one id; they take turns. A call that
 * does not suit the id's state fails with -EINVAL, or with -ENODEV once the id
 * has been told that its device is going.
 */
#ifndef RDMA_CM_H
#define RDMA_CM_H

#include <linux/in6.h>
#include <linux/socket.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_sa.h>
#include <rdma/rdma_user_cm.h>

enum rdma_cm_event_type {
	RDMA_CM_EVENT_ADDR_RESOLVED	= 0,
	RDMA_CM_EVENT_ADDR_ERROR	= 1,
	RDMA_CM_EVENT_ROUTE_RESOLVED	= 2,
	RDMA_CM_EVENT_ROUTE_ERROR	= 3,
	RDMA_CM_EVENT_CONNECT_REQUEST	= 4,
	RDMA_CM_EVENT_CONNECT_RESPONSE	= 5,
	RDMA_CM_EVENT_CONNECT_ERROR	= 6,
	RDMA_CM_EVENT_UNREACHABLE	= 7,
	RDMA_CM_EVENT_REJECTED		= 8,
	RDMA_CM_EVENT_ESTABLISHED	= 9,
	RDMA_CM_EVENT_DISCONNECTED	= 10,
	RDMA_CM_EVENT_DEVICE_REMOVAL	= 11,
	RDMA_CM_EVENT_MULTICAST_JOIN	= 12,
	RDMA_CM_EVENT_MULTICAST_ERROR	= 13,
	RDMA_CM_EVENT_ADDR_CHANGE	= 14,
	RDMA_CM_EVENT_TIMEWAIT_EXIT	= 15,
};

enum rdma_port_space {
	RDMA_PORT_SPACE_SDP	= 0x0001,
	RDMA_PORT_SPACE_IPOIB	= 0x0002,
	RDMA_PORT_SPACE_TCP	= 0x0106,
	RDMA_PORT_SPACE_UDP	= 0x0111,
	RDMA_PORT_SPACE_IB	= 0x013f,
};

/* The user-space header has these names too, but in an enum without SDP. */
#define RDMA_PS_SDP	RDMA_PORT_SPACE_SDP
#define RDMA_PS_IPOIB	RDMA_PORT_SPACE_IPOIB
#define RDMA_PS_TCP	RDMA_PORT_SPACE_TCP
#define RDMA_PS_UDP	RDMA_PORT_SPACE_UDP
#define RDMA_PS_IB	RDMA_PORT_SPACE_IB

/* The states that "rdma resource show cm_id" prints. */
enum rdma_cm_state {
	RDMA_CM_IDLE		= 0,
	RDMA_CM_ADDR_QUERY	= 1,
	RDMA_CM_ADDR_RESOLVED	= 2,
	RDMA_CM_ROUTE_QUERY	= 3,
	RDMA_CM_ROUTE_RESOLVED	= 4,
	RDMA_CM_CONNECT		= 5,
	RDMA_CM_DISCONNECT	= 6,
	RDMA_CM_ADDR_BOUND	= 7,
	RDMA_CM_LISTEN		= 8,
	RDMA_CM_DEVICE_REMOVAL	= 9,
	RDMA_CM_DESTROYING	= 10,
};

/**
 * struct rdma_addr - the two ends of an id
 * @src_addr: the local address and port
 * @dst_addr: the peer's
 * @dev_addr: the link layer beneath them
 */
struct rdma_addr {
	struct sockaddr_storage src_addr;
	struct sockaddr_storage dst_addr;
	struct rdma_dev_addr dev_addr;
};

/**
 * struct rdma_route - the ends of an id and the paths between them
 * @addr: the ends
 * @path_rec: the paths, owned by the id; NULL on iWARP
 * @num_paths: how many there are
 */
struct rdma_route {
	struct rdma_addr addr;
	struct ib_sa_path_rec *path_rec;
	int num_paths;
};

/**
 * struct rdma_conn_param - the terms of a connection
 * @private_data: carried to the peer. In an event it is valid only until the
 *	handler returns.
 * @private_data_len: bytes at @private_data
 * @responder_resources: RDMA Reads that this end is ready to answer
 * @initiator_depth: RDMA Reads that this end may have outstanding
 * @flow_control: whether this end gives receive credits; unused on iWARP
 * @retry_count: retransmissions after a timeout; unused on iWARP
 * @rnr_retry_count: retransmissions to a receiver not ready; unused on iWARP
 * @srq: whether the QP has an SRQ; read only if the id has no QP of its own
 * @qp_num: the QP to connect; read only if the id has no QP of its own
 *
 * In an event, "this end" is the receiver of the event.
 */
struct rdma_conn_param {
	const void *private_data;
	u8 private_data_len;
	u8 responder_resources;
	u8 initiator_depth;
	u8 flow_control;
	u8 retry_count;
	u8 rnr_retry_count;
	u8 srq;
	u32 qp_num;
	/* private: */
	u32 reserved[3];
};

/**
 * struct rdma_ud_param - how to reach a datagram peer or a multicast group
 * @private_data: from the peer; valid only until the handler returns
 * @private_data_len: bytes at @private_data
 * @ah_attr: for an address handle
 * @qp_num: the QP to send to
 * @qkey: its Q_Key
 */
struct rdma_ud_param {
	const void *private_data;
	u8 private_data_len;
	struct ib_ah_attr ah_attr;
	u32 qp_num;
	u32 qkey;
};

/**
 * struct rdma_cm_event - something that happened to an id
 * @event: what it was
 * @status: 0, or why it failed; on iWARP always a negative errno
 * @param: what the peer sent
 * @param.conn: for connected QP types
 * @param.ud: for datagram QP types
 */
struct rdma_cm_event {
	enum rdma_cm_event_type event;
	int status;
	union {
		struct rdma_conn_param conn;
		struct rdma_ud_param ud;
	} param;
	/* private: */
	u64 reserved[2];
};

struct rdma_cm_id;

/**
 * typedef rdma_cm_event_handler - a consumer's event handler
 * @id: the id concerned. For %RDMA_CM_EVENT_CONNECT_REQUEST it is a new id,
 *	which starts with the listener's handler and context and now belongs to
 *	the consumer.
 * @event: the event
 *
 * A handler may call any function on @id except rdma_destroy_id(). A request
 * counts as an event of the listener too, so it must not destroy that either.
 *
 * Context: A thread that may sleep, never within a call on @id. One event of
 * an id is handled at a time.
 * Return: 0, or non-zero to have @id destroyed. Its QP must be gone by then.
 */
typedef int (*rdma_cm_event_handler)(struct rdma_cm_id *id, struct rdma_cm_event *event);

/**
 * struct rdma_cm_id - a listener, or one end of a connection
 * @device: NULL until the id has a specific local address, then fixed
 * @context: for the consumer's use
 * @qp: from rdma_create_qp(), or NULL
 * @event_handler: receives the id's events
 * @route: the addresses
 * @ps: the port space
 * @qp_type: the kind of QP that the id connects
 * @port_num: the port of @device
 * @net: the network namespace, held until the id is destroyed
 */
struct rdma_cm_id {
	struct ib_device *device;
	void *context;
	struct ib_qp *qp;
	rdma_cm_event_handler event_handler;
	struct rdma_route route;
	enum rdma_port_space ps;
	enum ib_qp_type qp_type;
	u8 port_num;
	struct net *net;
	/* private: */
	u64 reserved[2];
};

/**
 * rdma_create_id_net() - make an id
 * @net: the network namespace of its addresses, ports and devices
 * @event_handler: receives its events
 * @context: for the caller's use
 * @ps: the port space
 * @qp_type: the kind of QP that it will connect
 *
 * Return: The id, or ERR_PTR() of -EINVAL for an unknown port space, or -ENOMEM.
 */
struct rdma_cm_id *rdma_create_id_net(struct net *net, rdma_cm_event_handler event_handler,
				      void *context, enum rdma_port_space ps,
				      enum ib_qp_type qp_type);

/**
 * rdma_create_id() - rdma_create_id_net() in the initial namespace
 * @event_handler: receives the id's events
 * @context: for the caller's use
 * @ps: the port space
 * @qp_type: the kind of QP that it will connect
 *
 * Return: As rdma_create_id_net().
 */
struct rdma_cm_id *rdma_create_id(rdma_cm_event_handler event_handler, void *context,
				  enum rdma_port_space ps, enum ib_qp_type qp_type);

/**
 * rdma_destroy_id() - end whatever an id is doing, and release it
 * @id: an id whose QP, if it had one, has been destroyed
 *
 * A connection is closed, an attempt is aborted and an unanswered request is
 * rejected. The ids that a listener has handed out live on.
 *
 * Context: Waits for the id's handler if it is running, so hold nothing that
 * the handler needs. It is not called again.
 */
void rdma_destroy_id(struct rdma_cm_id *id);

/**
 * rdma_bind_addr() - give an id its local address and port
 * @id: a new id
 * @addr: IPv4 or IPv6. Any address but a wildcard also selects @id->device.
 *	Port 0 picks a free port.
 *
 * Return: 0, -EADDRINUSE, -EACCES for a privileged port, -EADDRNOTAVAIL if the
 * address is not local or no port is free, -ENODEV if no device serves the
 * address, -EINVAL for a link-local address with no scope, or -EAFNOSUPPORT.
 */
int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr);

/**
 * rdma_resolve_addr() - find the device that reaches a destination
 * @id: a new or bound id
 * @src_addr: for a new id, what to bind it to; may be NULL
 * @dst_addr: the destination; a wildcard means this host
 * @timeout_ms: how long to wait for the next hop to answer
 *
 * %RDMA_CM_EVENT_ADDR_RESOLVED follows, or %RDMA_CM_EVENT_ADDR_ERROR, after
 * which the id is still bound and may try again.
 *
 * Return: 0, an error of rdma_bind_addr(), or one of rdma_resolve_ip_net().
 */
int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *src_addr,
		      struct sockaddr *dst_addr, int timeout_ms);

/**
 * rdma_resolve_route() - find the path to a resolved destination
 * @id: an id that has seen %RDMA_CM_EVENT_ADDR_RESOLVED
 * @timeout_ms: how long to wait for the fabric; iWARP has nothing to ask
 *
 * %RDMA_CM_EVENT_ROUTE_RESOLVED or %RDMA_CM_EVENT_ROUTE_ERROR follows.
 *
 * Return: 0 or a negative errno.
 */
int rdma_resolve_route(struct rdma_cm_id *id, int timeout_ms);

/**
 * rdma_create_qp() - make a QP whose state the id will manage
 * @id: an id with a device and no QP
 * @pd: a protection domain of that device
 * @qp_init_attr: as for ib_create_qp()
 *
 * The QP is at @id->qp, and receives may be posted to it at once.
 *
 * Return: 0, -EINVAL, or an error of ib_create_qp() or ib_modify_qp().
 */
int rdma_create_qp(struct rdma_cm_id *id, struct ib_pd *pd,
		   struct ib_qp_init_attr *qp_init_attr);

/**
 * rdma_destroy_qp() - destroy the QP from rdma_create_qp(), if there is one
 * @id: the id
 */
void rdma_destroy_qp(struct rdma_cm_id *id);

/**
 * rdma_init_qp_attr() - get the attributes that move the caller's own QP
 * @id: an id with a device
 * @qp_attr: holds the wanted state, and receives the attributes
 * @qp_attr_mask: receives their mask, which may be empty
 *
 * Return: 0, or -EINVAL for a state other than INIT, RTR and RTS.
 */
int rdma_init_qp_attr(struct rdma_cm_id *id, struct ib_qp_attr *qp_attr, int *qp_attr_mask);

/**
 * rdma_connect() - start connecting
 * @id: an id that has seen %RDMA_CM_EVENT_ROUTE_RESOLVED
 * @conn_param: the terms
 *
 * One of %RDMA_CM_EVENT_ESTABLISHED, %RDMA_CM_EVENT_REJECTED,
 * %RDMA_CM_EVENT_UNREACHABLE and %RDMA_CM_EVENT_CONNECT_ERROR follows.
 *
 * Return: 0, or a negative errno, after which the call may be repeated.
 */
int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param);

/**
 * rdma_listen() - receive connection requests
 * @id: a bound id, or a new one, which is bound to a free port of 0.0.0.0
 * @backlog: how many requests may wait for the handler on each device; 0 for
 *	the default
 *
 * A wildcard address listens on every device in the id's namespace, including
 * those that come later.
 *
 * Return: 0, -EADDRINUSE, or another negative errno.
 */
int rdma_listen(struct rdma_cm_id *id, int backlog);

/**
 * rdma_accept() - take up a request
 * @id: the id that came with %RDMA_CM_EVENT_CONNECT_REQUEST
 * @conn_param: the terms; required on iWARP
 *
 * %RDMA_CM_EVENT_ESTABLISHED follows, unless the connection fails first.
 *
 * Return: 0, or a negative errno, after which the id should be destroyed.
 */
int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param);

/**
 * rdma_reject() - refuse a request
 * @id: the id that came with the request; it must still be destroyed
 * @private_data: carried to the peer
 * @private_data_len: bytes at @private_data
 *
 * Return: 0 or a negative errno.
 */
int rdma_reject(struct rdma_cm_id *id, const void *private_data, u8 private_data_len);

/**
 * rdma_notify() - pass on a QP's asynchronous event
 * @id: the QP's id
 * @event: %IB_EVENT_COMM_EST, when data overtakes the handshake. iWARP has no
 *	use for it.
 *
 * Context: Any.
 * Return: 0, or -EINVAL if the id has no connection.
 */
int rdma_notify(struct rdma_cm_id *id, enum ib_event_type event);

/**
 * rdma_disconnect() - start closing a connection, or abort an attempt
 * @id: an id that has connected or accepted
 *
 * The QP's work is flushed, and both ends of an established connection get
 * %RDMA_CM_EVENT_DISCONNECTED. Repeating the call is harmless.
 *
 * Return: 0, or -EINVAL if the id never had a connection or a request.
 */
int rdma_disconnect(struct rdma_cm_id *id);

/**
 * rdma_set_service_type() - choose the IP type of service or traffic class
 * @id: an id that has not yet resolved its route or begun to listen
 * @tos: the value; a listener passes it on to its connections
 *
 * Context: Any.
 */
void rdma_set_service_type(struct rdma_cm_id *id, int tos);

/**
 * rdma_set_reuseaddr() - let ids share a local address and port
 * @id: a new id; turning the option on is allowed until it listens
 * @reuse: non-zero to share with other such ids, while none of them listens
 *
 * Return: 0 or -EINVAL.
 */
int rdma_set_reuseaddr(struct rdma_cm_id *id, int reuse);

/**
 * rdma_set_afonly() - choose whether an id bound to :: covers IPv4 as well
 * @id: a new or bound id
 * @afonly: non-zero for IPv6 alone. The default is net.ipv6.bindv6only.
 *
 * Return: 0, -EINVAL, or -EADDRINUSE if another id has the IPv4 port.
 */
int rdma_set_afonly(struct rdma_cm_id *id, int afonly);

/**
 * rdma_event_msg() - name an event
 * @event: any value
 *
 * Context: Any.
 * Return: A constant string.
 */
const char *rdma_event_msg(enum rdma_cm_event_type event);

#endif /* RDMA_CM_H */
