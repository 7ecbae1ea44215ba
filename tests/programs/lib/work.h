/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Posting work requests and collecting what comes of them. */
#ifndef LIB_WORK_H
#define LIB_WORK_H

#include "buffer.h"
#include "connect.h"

#define NO_REMOTE ((struct remote){})

/* A signaled request, which the caller may change before posting it. */
static inline struct ibv_send_wr request(enum ibv_wr_opcode opcode, uint64_t id,
					 struct ibv_sge *sge,
					 struct remote target)
{
	return (struct ibv_send_wr){
		.wr_id = id,
		.sg_list = sge,
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { target.addr, target.rkey },
	};
}

void post_request(struct end *end, struct ibv_send_wr *wr);
void post(struct end *end, enum ibv_wr_opcode opcode, uint64_t id,
	  struct ibv_sge sge, struct remote target);
void post_receive_list(struct end *end, uint64_t id, struct ibv_sge *sges,
		       int count);
void post_receive(struct end *end, uint64_t id, struct ibv_sge sge);

struct ibv_wc next_completion(struct ibv_cq *cq);
struct ibv_wc expect_status(struct ibv_cq *cq, uint64_t id,
			    enum ibv_wc_status status);
struct ibv_wc expect_success(struct ibv_cq *cq, uint64_t id);
void expect_no_completion(struct ibv_cq *cq);

/* Returns once every earlier write has arrived. It reads a byte of @target. */
void await_writes_to(struct end *end, const struct buffer *target);
void force_error(struct end *end);

/* Sends fresh data over a connection and checks that it arrived. */
void check_send(struct end *from, struct end *to, uint32_t size);

#endif
