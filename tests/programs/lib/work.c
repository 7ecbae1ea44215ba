// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "work.h"

void post_request(struct end *end, struct ibv_send_wr *wr)
{
	struct ibv_send_wr *refused;
	int error = ibv_post_send(end->qp, wr, &refused);

	if (error)
		fail("posting request %lu failed with %d", wr->wr_id, error);
}

void post(struct end *end, enum ibv_wr_opcode opcode, uint64_t id,
	  struct ibv_sge sge, struct remote target)
{
	struct ibv_send_wr wr = request(opcode, id, &sge, target);

	post_request(end, &wr);
}

void post_receive_list(struct end *end, uint64_t id, struct ibv_sge *sges,
		       int count)
{
	struct ibv_recv_wr wr = { id, NULL, sges, count }, *refused;
	int error = end->srq ? ibv_post_srq_recv(end->srq, &wr, &refused) :
			       ibv_post_recv(end->qp, &wr, &refused);

	if (error)
		fail("posting receive %lu failed with %d", id, error);
}

void post_receive(struct end *end, uint64_t id, struct ibv_sge sge)
{
	post_receive_list(end, id, &sge, 1);
}

struct ibv_wc next_completion(struct ibv_cq *cq)
{
	unsigned int empty_polls = 0;
	struct ibv_wc wc;
	int count;

	while (!(count = ibv_poll_cq(cq, 1, &wc)))
		idle(&empty_polls, "a completion");
	CHECK(count == 1);
	return wc;
}

struct ibv_wc expect_status(struct ibv_cq *cq, uint64_t id,
			    enum ibv_wc_status status)
{
	struct ibv_wc wc = next_completion(cq);

	if (wc.wr_id != id || wc.status != status)
		fail("request %lu completed with '%s'; expected %lu with '%s'",
		     wc.wr_id, ibv_wc_status_str(wc.status), id,
		     ibv_wc_status_str(status));
	return wc;
}

struct ibv_wc expect_success(struct ibv_cq *cq, uint64_t id)
{
	return expect_status(cq, id, IBV_WC_SUCCESS);
}

void expect_no_completion(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	if (ibv_poll_cq(cq, 1, &wc))
		fail("request %lu completed unexpectedly with '%s'", wc.wr_id,
		     ibv_wc_status_str(wc.status));
}

/* An iWARP write completes before it arrives, but a read cannot pass it. */
void await_writes_to(struct end *end, const struct buffer *target)
{
	struct buffer sink = buffer_blank(end->host->pd, 1);

	post(end, IBV_WR_RDMA_READ, UINT64_MAX, local(&sink, 0, 1),
	     remote(target, 0));
	expect_success(end->send_cq, UINT64_MAX);
	buffer_free(&sink);
}

void force_error(struct end *end)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };

	CHECK_EQ(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE), 0);
}

void check_send(struct end *from, struct end *to, uint32_t size)
{
	struct buffer source = buffer_random(from->host->pd, size);
	struct buffer target = buffer_blank(to->host->pd, size);

	post_receive(to, 1, local(&target, 0, size));
	post(from, IBV_WR_SEND, 2, local(&source, 0, size), NO_REMOTE);
	CHECK_EQ(expect_success(to->recv_cq, 1).byte_len, size);
	expect_success(from->send_cq, 2);
	check_same(target.data, source.data, size);
	buffer_free(&source);
	buffer_free(&target);
}
