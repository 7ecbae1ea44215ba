/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Commands to the mock_verbs device, written without libibverbs. */
#ifndef LIB_RAW_VERBS_H
#define LIB_RAW_VERBS_H

#include <rdma/ib_user_verbs.h>

#include "../../kernel/mock_verbs.h"
#include "check.h"

#define PLAIN(name) IB_USER_VERBS_CMD_##name
#define EXTENDED(name) (IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_##name)

/* Mapped by nobody. */
#define BAD_ADDRESS ((void *)8)

struct command {
	uint32_t code;
	const void *in;		/* a plain request's response member is filled in */
	size_t in_size;
	void *out;
	size_t out_size;
	const struct mock_request *private_in;
	size_t private_out_size;	/* room at out + out_size */
};

#define IN(request) .in = &(request), .in_size = sizeof(request)
#define OUT(response) .out = &(response), .out_size = sizeof(response)

/* The arguments after the descriptor initialise a struct command. Gives 0 or an errno. */
#define SEND(fd, ...) send_command(fd, &(struct command){ __VA_ARGS__ })

/* An open device, with one object of each common type. */
struct context {
	int fd, async_fd, channel_fd;
	uint32_t pd, cq, srq, qp;
};

/* What the driver counts for one: the context itself and its four objects. */
#define CONTEXT_OBJECTS 5

enum { CQ_USER_HANDLE = 0x100, SRQ_USER_HANDLE, QP_USER_HANDLE };

int write_errno(int fd, const void *data, size_t size);
int send_command(int fd, const struct command *command);
int ring_doorbell(int fd, uint32_t qp);

int mock_open(void);
int mock_parameter(const char *name);
void mock_hold_doorbells(bool hold);

struct context context_open(void);
uint32_t context_create_cq(const struct context *context, uint64_t user_handle);
uint32_t context_create_qp(const struct context *context);

/* Initialises a struct ib_uverbs_create_qp. */
#define QP_REQUEST(pd, send_cq, recv_cq) { \
	.user_handle = QP_USER_HANDLE, .qp_type = IBV_QPT_UD, .pd_handle = (pd), \
	.send_cq_handle = (send_cq), .recv_cq_handle = (recv_cq) }

/* Reports two counts for a CQ, and one for an SRQ or QP. Gives 0 or an errno. */
int destroy_queue(int fd, uint32_t code, uint32_t handle, uint32_t *counts);

#endif
