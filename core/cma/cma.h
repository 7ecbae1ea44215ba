/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The RDMA CM.
 *
 * Lock order: the transport's handler locks, a listener's handler_lock, its
 * request's handler_lock, an id's lock, cma_devices_lock or the port table's,
 * the transport's call locks.
 *
 * Releasing a transport's connection or listener waits for its handler, which
 * may be waiting for any of ours. So it is first unhooked under our locks, and
 * then released by whoever unhooked it, with none held.
 */
#ifndef CORE_CMA_H
#define CORE_CMA_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <rdma/rdma_cm.h>

#include "../addr/addr.h"
#include "../device/resource.h"

struct cma_id;
struct cma_listen;
struct cma_query;

/* What differs between kinds of device. Methods that take an id hold its lock. */
struct cma_transport {
	enum rdma_transport_type type;
	/* Can @device carry this id's port space and QP type from @local? */
	bool (*serves)(struct ib_device *device, const struct cma_id *id,
		       const union addr_sock *local);
	int (*init_qp_attr)(struct cma_id *id, struct ib_qp_attr *attr, int *mask);
	/* Sets listen->handle. Requests go to cma_offer_request(). */
	int (*listen)(struct cma_listen *listen);
	/* Sets id->conn. Events go through cma_enter_handler(). */
	int (*connect)(struct cma_id *id, const struct rdma_conn_param *param);
	int (*accept)(struct cma_id *id, const struct rdma_conn_param *param);
	int (*reject)(struct cma_id *id, const void *data, u8 length);
	int (*disconnect)(struct cma_id *id);
	/* Ends a handle or a conn, perhaps from within one of its own events. */
	void (*release)(void *handle);
};

extern const struct cma_transport cma_iwarp;

struct cma_device {
	struct ib_device *device;
	const struct cma_transport *transport;
	atomic_t users;			/* ids and listens; removal waits for them */

	/* Under cma_devices_lock. */
	struct list_head node;
	struct list_head ids;
	struct list_head listens;
};

/* A listening id's presence on one device. */
struct cma_listen {
	struct cma_id *id;		/* referenced */
	struct cma_device *cdev;	/* counted among its users */
	void *handle;

	/* Under cma_devices_lock. */
	struct list_head id_node;
	struct list_head device_node;
};

/* Lockdep subclasses of handler_lock. */
enum cma_nesting {
	CMA_NESTED_NOT,
	CMA_NESTED_REQUEST,	/* within its listener's */
	CMA_NESTED_DESTROY,	/* perhaps within the handler of any other id */
};

struct cma_id {
	struct rdma_cm_id pub;
	struct ib_res_cm_id res;
	bool (*owns_qp)(struct ib_qp *qp);	/* set for user space's ids alone */
	struct work_struct work;		/* reports the end of a resolution */
	struct mutex handler_lock;		/* held while the handler runs */
	struct kref ref;
	u8 tos;

	/* The port table reads these and the source address: writers hold its lock too. */
	bool reuseaddr;
	bool afonly;
	bool listening;
	struct hlist_node port_node;

	struct mutex lock;			/* serialises calls; covers pub and these */
	enum rdma_cm_state state;		/* the last two also need handler_lock */
	int resolution_status;
	int backlog;
	u32 qp_num;				/* of the QP in use, whoever made it */
	bool any_port;
	struct cma_query *query;
	struct cma_device *cdev;
	void *conn;

	/* Under cma_devices_lock. */
	struct list_head node;			/* in cdev->ids, or among the wildcards */
	struct list_head listens;
};

/* What a transport knows about a connection request. */
struct cma_request {
	void *conn;
	union addr_sock local;
	union addr_sock remote;
	struct rdma_cm_event event;
	/* Direct the events of @conn to @id, which now owns it. */
	void (*adopt)(void *conn, struct cma_id *id);
};

static inline struct cma_id *to_cma(struct rdma_cm_id *id)
{
	return container_of(id, struct cma_id, pub);
}

static inline union addr_sock *cma_src(const struct cma_id *id)
{
	return (union addr_sock *)&id->pub.route.addr.src_addr;
}

static inline union addr_sock *cma_dst(const struct cma_id *id)
{
	return (union addr_sock *)&id->pub.route.addr.dst_addr;
}

static inline bool cma_is_user(const struct cma_id *id)
{
	return id->owns_qp;
}

/* The error for a call that does not suit the id's state. */
static inline int cma_refusal(const struct cma_id *id)
{
	return id->state == RDMA_CM_DEVICE_REMOVAL ? -ENODEV : -EINVAL;
}

/* id.c */
struct cma_id *cma_alloc_id(struct net *net, rdma_cm_event_handler handler, void *context,
			    enum rdma_port_space ps, enum ib_qp_type qp_type);
void cma_put(struct cma_id *id);
struct cma_id *cma_begin_call(struct rdma_cm_id *pub);
int cma_end_call(struct cma_id *id, int result);
bool cma_enter_handler(struct cma_id *id, enum cma_nesting nesting);
bool cma_call_handler(struct cma_id *id, struct rdma_cm_event *event);
void cma_leave_handler(struct cma_id *id, struct rdma_cm_event *event);
void cma_destroy(struct cma_id *id);
void cma_report_removal(struct cma_id *id);

/* port.c */
int cma_claim_port(struct cma_id *id, const union addr_sock *addr);
void cma_release_port(struct cma_id *id);
void cma_move_source(struct cma_id *id, const union addr_sock *addr);
int cma_mark_listening(struct cma_id *id, bool listening);

/* device.c */
extern struct kmem_cache *cma_id_cache;
extern struct mutex cma_devices_lock;
extern struct list_head cma_devices;
void cma_device_put(struct cma_device *cdev);
int cma_attach(struct cma_id *id, const union addr_sock *local, struct cma_device *only);
void cma_detach(struct cma_id *id, struct cma_device *cdev);

/* resolve.c */
int cma_bind(struct cma_id *id, const struct sockaddr *addr);
void cma_cancel_query(struct cma_id *id);
void cma_resolution_work(struct work_struct *work);
int cma_resolve_init(void);
void cma_resolve_exit(void);

/* listen.c */
void cma_listen_on_new_device(struct cma_device *cdev);
void cma_stop_device_listens(struct cma_device *cdev);
void cma_stop_id_listens(struct cma_id *id);
int cma_offer_request(struct cma_listen *listen, struct cma_request *request);

/* connect.c */
int cma_move_qp(struct cma_id *id, enum ib_qp_state state);
u32 cma_qp_num(const struct cma_id *id, const struct rdma_conn_param *param);

#endif /* CORE_CMA_H */
