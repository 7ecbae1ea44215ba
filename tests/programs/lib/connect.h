/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Sets up both ends of a connection from one thread, through librdmacm. */
#ifndef LIB_CONNECT_H
#define LIB_CONNECT_H

#include <rdma/rdma_cma.h>

#include "check.h"

/* An IP address, and the device that serves it. */
struct host {
	struct sockaddr_storage address;
	struct rdma_event_channel *events;
	struct rdma_cm_id *bound;	/* the server's one listens */
	struct ibv_context *verbs;
	struct ibv_pd *pd;
};

struct site {
	struct host client, server;
};

/* One end. Set the first group before connecting, or leave it zero. */
struct end {
	struct ibv_qp_cap cap;		/* zero means DEFAULT_DEPTH each way */
	struct ibv_cq *send_cq, *recv_cq;	/* the caller's, if given */
	struct ibv_srq *srq;
	uint8_t reads;			/* IRD and ORD */

	struct host *host;
	struct rdma_cm_id *id;
	struct ibv_qp *qp;
	struct ibv_cq *own_send_cq, *own_recv_cq;
};

struct pair {
	struct end client, server;
};

#define DEFAULT_DEPTH 16

static inline struct ibv_qp_cap queue_sizes(uint32_t sends, uint32_t receives)
{
	return (struct ibv_qp_cap){ sends, receives, 1, 1, 0 };
}

/* What outlives the acknowledgment of a CM event. */
struct cm_event {
	enum rdma_cm_event_type type;
	int status;
	struct rdma_cm_id *id;
	uint8_t private_size;
	uint8_t private_data[UINT8_MAX];
};

struct sockaddr_storage parse_address(const char *text, uint16_t port);
void host_open(struct host *host, const char *address, uint16_t port);
void site_open(struct site *site, const char *client, const char *server);
bool is_iwarp(const struct host *host);
struct ibv_device_attr host_limits(const struct host *host);
struct ibv_cq *host_cq(struct host *host, int entries);
struct rdma_cm_id *host_id(struct host *host);

struct cm_event next_cm_event(struct host *host);
struct cm_event expect_cm_event(struct host *host,
				enum rdma_cm_event_type type);

/* The steps of pair_connect(), for callers that do something in between. */
void end_resolve(struct end *end, struct host *host, struct sockaddr *peer);
void end_connect(struct end *end, const void *data, uint8_t size);
void end_adopt(struct end *end, struct host *host, struct rdma_cm_id *request);
struct cm_event end_take_request(struct end *end, struct host *host);
void end_accept(struct end *end, const void *data, uint8_t size);
void end_destroy(struct end *end);

void pair_connect_to(struct pair *pair, struct site *site,
		     struct sockaddr *listener);
void pair_connect(struct pair *pair, struct site *site);
void disconnect(struct end *first, struct end *second);
void pair_expect_disconnected(struct pair *pair);
void pair_destroy(struct pair *pair);

#endif
