// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What ib_uverbs accepts, refuses and passes to a driver. Needs mock_verbs. */
#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/cases.h"
#include "lib/raw-verbs.h"

#define NOBODY 65534
#define POISON 0xa5

static const uint64_t bare;

static void plain_framing_errors(void)
{
	struct context context = context_open();
	struct {
		struct ib_uverbs_cmd_hdr hdr;
		uint64_t response;
	} message = { { PLAIN(ALLOC_PD), 4, 1 }, (uintptr_t)&context.pd };

	CHECK_EQ(write_errno(context.fd, &message, 4), EINVAL);
	CHECK_EQ(write_errno(context.fd, &message, 12), EINVAL);
	CHECK_EQ(write_errno(context.fd, BAD_ADDRESS, 16), EFAULT);
	CHECK_EQ(write_errno(context.fd, BAD_ADDRESS, 32), EFAULT);
	message.hdr.in_words = 3;
	CHECK_EQ(write_errno(context.fd, &message, 12), ENOSPC);
	message.hdr.in_words = 4;
	message.hdr.out_words = 0;
	CHECK_EQ(write_errno(context.fd, &message, 16), ENOSPC);
	CHECK_EQ(mock_parameter("objects"), CONTEXT_OBJECTS);

	message.hdr.out_words = 1;
	CHECK_EQ(write_errno(context.fd, &message, 16), 0);
	CHECK_EQ(mock_parameter("objects"), CONTEXT_OBJECTS + 1);
}

static void extended_framing_errors(void)
{
	struct ib_uverbs_ex_query_device_resp response;
	int fd = context_open().fd;
	struct {
		struct ib_uverbs_cmd_hdr hdr;
		struct ib_uverbs_ex_cmd_hdr ex;
		struct ib_uverbs_ex_query_device request;
		uint64_t newer;
	} message = {
		.hdr = { EXTENDED(QUERY_DEVICE), 2, sizeof(response) / 8 },
		.ex.response = (uintptr_t)&response,
	};

	CHECK_EQ(write_errno(fd, &message, sizeof(message)), 0);
	CHECK_EQ(write_errno(fd, &message, sizeof(message) - 8), EINVAL);
	CHECK_EQ(write_errno(fd, &message, 16), EINVAL);
	message.newer = 1;
	CHECK_EQ(write_errno(fd, &message, sizeof(message)), EOPNOTSUPP);
	message.newer = 0;
	message.ex.cmd_hdr_reserved = 1;
	CHECK_EQ(write_errno(fd, &message, sizeof(message)), EINVAL);
	message.ex.cmd_hdr_reserved = 0;
	message.hdr.in_words = 0;
	CHECK_EQ(write_errno(fd, &message, 24), ENOSPC);
}

static void a_zero_based_region_starts_at_zero(void)
{
	struct context context = context_open();
	struct ib_uverbs_reg_mr request = {
		.pd_handle = context.pd, .access_flags = IBV_ACCESS_ZERO_BASED,
		.start = MIB, .hca_va = MIB, .length = 1,
	};
	struct ib_uverbs_reg_mr_resp region;

	CHECK_EQ(SEND(context.fd, PLAIN(REG_MR), IN(request), OUT(region)), EOPNOTSUPP);
	request.hca_va = 0;
	CHECK_EQ(SEND(context.fd, PLAIN(REG_MR), IN(request), OUT(region)), 0);
}

static void unsupported_commands_give_the_fallback_errno(void)
{
	static const uint32_t unsupported[] = {
		PLAIN(REREG_MR), PLAIN(POLL_CQ), PLAIN(POST_RECV), PLAIN(OPEN_XRCD),
		PLAIN(OPEN_QP), 63, 0xff, 0x100 | PLAIN(ALLOC_PD), EXTENDED(CREATE_FLOW),
		EXTENDED(CREATE_WQ), IB_USER_VERBS_CMD_FLAG_EXTENDED | PLAIN(ALLOC_PD),
	};
	struct context context = context_open();
	struct ib_uverbs_post_send post = { .qp_handle = context.qp, .wr_count = 1 };
	struct ib_uverbs_ex_create_cq stamped = { .cqe = 1, .comp_channel = -1, .flags = 1 };
	struct ib_uverbs_alloc_mw window = { .pd_handle = context.pd, .mw_type = IBV_MW_TYPE_2 };
	struct ib_uverbs_ioctl_hdr call = { .length = sizeof(call) };
	uint64_t zeros[32] = {}, response[32];

	for (size_t i = 0; i < ARRAY_SIZE(unsupported); i++)
		CHECK_EQ(SEND(context.fd, unsupported[i], IN(zeros), OUT(response)), EOPNOTSUPP);
	CHECK_EQ(SEND(context.fd, PLAIN(POST_SEND), IN(post), OUT(response)), EOPNOTSUPP);
	CHECK_EQ(SEND(context.fd, EXTENDED(CREATE_CQ), IN(stamped), OUT(response)), EOPNOTSUPP);
	/* The driver lacks this method. */
	CHECK_EQ(SEND(context.fd, PLAIN(ALLOC_MW), IN(window), OUT(response)), EOPNOTSUPP);
	CHECK_EQ(ioctl(context.fd, RDMA_VERBS_IOCTL, &call), -1);
	CHECK_EQ(errno, ENOTTY);
}

static void a_file_has_one_context_and_needs_it(void)
{
	struct ib_uverbs_get_context_resp opened;
	int fd = mock_open();
	uint32_t pd;

	CHECK_EQ(SEND(fd, PLAIN(ALLOC_PD), IN(bare), OUT(pd)), EINVAL);
	CHECK_EQ(ring_doorbell(fd, 0), EINVAL);
	CHECK_EQ(SEND(fd, PLAIN(GET_CONTEXT), IN(bare), OUT(opened)), 0);
	CHECK_EQ(SEND(fd, PLAIN(GET_CONTEXT), IN(bare), OUT(opened)), EINVAL);
	CHECK_EQ(SEND(fd, PLAIN(ALLOC_PD), IN(bare), OUT(pd)), 0);
}

static void handles_belong_to_one_file_and_type(void)
{
	struct context mine = context_open(), other = context_open();
	struct ib_uverbs_create_cq cq = { .cqe = 1, .comp_channel = other.channel_fd };
	uint32_t theirs = context_create_qp(&other), counts[2];

	CHECK_EQ(ring_doorbell(mine.fd, theirs), EINVAL);
	CHECK_EQ(destroy_queue(mine.fd, PLAIN(DESTROY_QP), theirs, counts), EINVAL);
	CHECK_EQ(ring_doorbell(other.fd, theirs), 0);
	CHECK_EQ(ring_doorbell(mine.fd, mine.cq), EINVAL);
	CHECK_EQ(ring_doorbell(mine.fd, UINT32_MAX), EINVAL);
	CHECK_EQ(destroy_queue(mine.fd, PLAIN(DESTROY_CQ), mine.qp, counts), EINVAL);

	CHECK_EQ(SEND(mine.fd, PLAIN(CREATE_CQ), IN(cq), OUT(counts)), EBADF);
	cq.comp_channel = mine.async_fd;
	CHECK_EQ(SEND(mine.fd, PLAIN(CREATE_CQ), IN(cq), OUT(counts)), EBADF);
	CHECK_EQ(mock_parameter("objects"), 2 * CONTEXT_OBJECTS + 1);
}

static void changed_credentials_lose_the_file(void)
{
	struct context context = context_open();
	uint32_t pd;

	CHECK_EQ(ring_doorbell(context.fd, context.qp), 0);
	CHECK_EQ(setuid(NOBODY), 0);
	CHECK_EQ(ring_doorbell(context.fd, context.qp), EACCES);
	CHECK_EQ(SEND(context.fd, PLAIN(ALLOC_PD), IN(bare), OUT(pd)), EACCES);
}

static int set_qkey(uint32_t qkey)
{
	struct context context = context_open();
	struct ib_uverbs_modify_qp request = {
		.qp_handle = context.qp,
		.attr_mask = IBV_QP_QKEY,
		.qkey = qkey,
	};

	return SEND(context.fd, PLAIN(MODIFY_QP), IN(request));
}

static void a_controlled_qkey_needs_privilege(void)
{
	CHECK_EQ(set_qkey(0x80010000), 0);
	CHECK_EQ(setuid(NOBODY), 0);
	CHECK_EQ(set_qkey(0x80010000), EPERM);
	CHECK_EQ(set_qkey(0x7fffffff), 0);
}

static void management_qps_are_refused(void)
{
	struct context context = context_open();
	struct ib_uverbs_create_qp request = QP_REQUEST(context.pd, context.cq, context.cq);
	struct ib_uverbs_create_qp_resp response;

	for (request.qp_type = 0; request.qp_type < IBV_QPT_RC; request.qp_type++)
		CHECK_EQ(SEND(context.fd, PLAIN(CREATE_QP), IN(request), OUT(response)), EINVAL);
	request.qp_type = IBV_QPT_RAW_PACKET;
	CHECK_EQ(SEND(context.fd, PLAIN(CREATE_QP), IN(request), OUT(response)), EOPNOTSUPP);
}

static void a_short_response_is_cut_or_refused(void)
{
	struct ib_uverbs_ex_query_device_resp response;
	size_t least = offsetof(typeof(response), odp_caps);
	int fd = context_open().fd;

	memset(&response, POISON, sizeof(response));
	CHECK_EQ(SEND(fd, PLAIN(QUERY_DEVICE), IN(bare), .out = &response,
		      .out_size = sizeof(response.base) - 4), ENOSPC);
	CHECK_EQ(SEND(fd, EXTENDED(QUERY_DEVICE), IN(bare), .out = &response,
		      .out_size = least - 8), ENOSPC);
	CHECK_EQ(*(uint8_t *)&response, POISON);

	CHECK_EQ(SEND(fd, EXTENDED(QUERY_DEVICE), IN(bare), .out = &response,
		      .out_size = least), 0);
	CHECK_EQ(response.response_length, least);
	CHECK_EQ(((uint8_t *)&response)[least], POISON);
}

/* The driver sets two fields, and the core two more. */
static void what_a_driver_leaves_unset_is_zero(void)
{
	struct ib_uverbs_ex_query_device_resp response, expected = {
		.base.max_qp = INT32_MAX,
		.base.device_cap_flags = IBV_DEVICE_MEM_WINDOW,
		.base.node_guid = htobe64(0x0200000000000001),
		.base.phys_port_cnt = 1,
		.device_cap_flags_ex = IBV_DEVICE_MEM_WINDOW,
		.response_length = sizeof(expected),
	};

	memset(&response, POISON, sizeof(response));
	CHECK_EQ(SEND(context_open().fd, EXTENDED(QUERY_DEVICE), IN(bare), OUT(response)), 0);
	CHECK_EQ(memcmp(&response, &expected, sizeof(expected)), 0);
}

static void qp_attributes_and_doorbells_reach_the_driver(void)
{
	struct context context = context_open();
	struct ib_uverbs_query_qp query = { .qp_handle = context.qp };
	struct ib_uverbs_query_qp_resp got;
	struct ib_uverbs_modify_qp set = {
		.qp_handle = context.qp,
		.attr_mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_SQ_PSN | IBV_QP_DEST_QPN,
		.dest = { .dgid = { 0xfe, 0x80, [15] = 9 }, .flow_label = 77, .dlid = 5, .sl = 3,
			  .hop_limit = 64, .traffic_class = 8, .src_path_bits = 1,
			  .static_rate = 2, .is_global = 1, .port_num = 1 },
		.qp_state = IBV_QPS_RTR,
		.sq_psn = 1000,
		.dest_qp_num = 42,
	};

	CHECK_EQ(SEND(context.fd, PLAIN(MODIFY_QP), IN(set)), 0);
	for (int i = 0; i < 3; i++)
		CHECK_EQ(ring_doorbell(context.fd, context.qp), 0);
	memset(&got, POISON, sizeof(got));
	CHECK_EQ(SEND(context.fd, PLAIN(QUERY_QP), IN(query), OUT(got)), 0);

	CHECK_EQ(memcmp(&got, &(struct ib_uverbs_query_qp_resp){
		.dest = set.dest, .qp_state = IBV_QPS_RTR, .sq_psn = 1003, .dest_qp_num = 42,
	}, sizeof(got)), 0);
}

/* Sends a command with private data both ways. Returns the first word of its response. */
static uint32_t exchange(int fd, const char *method, size_t out_size, struct command command)
{
	static uint64_t token = 0x1122334455667788;
	struct mock_reply reply = {};
	struct mock_request request = { .token = ++token, .reply_address = (uintptr_t)&reply };
	uint32_t response[128] = {};
	int error;

	command.private_in = &request;
	if (out_size) {
		command.out = response;
		command.out_size = out_size;
		command.private_out_size = sizeof(reply);
	}
	error = send_command(fd, &command);
	if (error || reply.token != token || strcmp(reply.method, method))
		fail("%s: error %d, and a reply from '%s'", method, error, reply.method);
	if (out_size && memcmp((uint8_t *)response + out_size, &reply, sizeof(reply)))
		fail("%s: the reply does not follow the response", method);
	return response[0];
}

/* The last arguments initialise the request. */
#define EXCHANGE(fd, code, method, out_size, name, ...) \
	exchange(fd, method, out_size, (struct command){ \
		 code, IN(((struct ib_uverbs_##name){ __VA_ARGS__ })) })
#define ASK(fd, code, method, name, ...) \
	EXCHANGE(fd, code, method, sizeof(struct ib_uverbs_##name##_resp), name, __VA_ARGS__)
#define TELL(fd, code, method, name, ...) EXCHANGE(fd, code, method, 0, name, __VA_ARGS__)

static void private_data_for_contexts_and_memory(void)
{
	int fd = mock_open();
	uint32_t pd, handle;

	ASK(fd, PLAIN(GET_CONTEXT), "alloc_ucontext", get_context);
	ASK(fd, PLAIN(QUERY_DEVICE), "query_device", query_device);
	ASK(fd, EXTENDED(QUERY_DEVICE), "query_device", ex_query_device);
	ASK(fd, PLAIN(QUERY_PORT), "query_port", query_port, .port_num = 1);
	pd = ASK(fd, PLAIN(ALLOC_PD), "alloc_pd", alloc_pd);
	handle = ASK(fd, PLAIN(REG_MR), "reg_user_mr", reg_mr, .pd_handle = pd, .length = 1);
	TELL(fd, PLAIN(DEREG_MR), "dereg_mr", dereg_mr, handle);
	handle = ASK(fd, PLAIN(ALLOC_MW), "alloc_mw", alloc_mw, .pd_handle = pd, .mw_type = 1);
	TELL(fd, PLAIN(DEALLOC_MW), "dealloc_mw", dealloc_mw, handle);
	handle = ASK(fd, PLAIN(CREATE_AH), "create_ah", create_ah,
		     .pd_handle = pd, .attr = { .dlid = 1, .port_num = 1 });
	TELL(fd, PLAIN(DESTROY_AH), "destroy_ah", destroy_ah, handle);
	TELL(fd, PLAIN(DEALLOC_PD), "dealloc_pd", dealloc_pd, pd);
}

static void private_data_for_cqs_and_srqs(void)
{
	struct context context = context_open();
	int fd = context.fd;
	uint32_t cq, srq;

	ASK(fd, EXTENDED(CREATE_CQ), "create_cq", ex_create_cq, .cqe = 1, .comp_channel = -1);
	cq = ASK(fd, PLAIN(CREATE_CQ), "create_cq", create_cq, .cqe = 1, .comp_channel = -1);
	CHECK_EQ(ASK(fd, PLAIN(RESIZE_CQ), "resize_cq", resize_cq, .cq_handle = cq, .cqe = 9), 9);
	TELL(fd, PLAIN(REQ_NOTIFY_CQ), "req_notify_cq", req_notify_cq, .cq_handle = cq);
	ASK(fd, PLAIN(DESTROY_CQ), "destroy_cq", destroy_cq, .cq_handle = cq);

	srq = ASK(fd, PLAIN(CREATE_SRQ), "create_srq", create_srq, .pd_handle = context.pd);
	TELL(fd, PLAIN(MODIFY_SRQ), "modify_srq", modify_srq, .srq_handle = srq);
	ASK(fd, PLAIN(QUERY_SRQ), "query_srq", query_srq, .srq_handle = srq);
	ASK(fd, PLAIN(DESTROY_SRQ), "destroy_srq", destroy_srq, .srq_handle = srq);
}

static void private_data_for_qps(void)
{
	struct context context = context_open();
	uint32_t cq = context.cq, qp;
	int fd = context.fd;

	ASK(fd, EXTENDED(CREATE_QP), "create_qp", ex_create_qp, .qp_type = IBV_QPT_RC,
	    .pd_handle = context.pd, .send_cq_handle = cq, .recv_cq_handle = cq,
	    .is_srq = 1, .srq_handle = context.srq);
	qp = ASK(fd, PLAIN(CREATE_QP), "create_qp", create_qp, .qp_type = IBV_QPT_UD,
		 .pd_handle = context.pd, .send_cq_handle = cq, .recv_cq_handle = cq);
	TELL(fd, PLAIN(MODIFY_QP), "modify_qp", modify_qp, .qp_handle = qp);
	ASK(fd, EXTENDED(MODIFY_QP), "modify_qp", ex_modify_qp, .base.qp_handle = qp);
	ASK(fd, PLAIN(QUERY_QP), "query_qp", query_qp, .qp_handle = qp);
	TELL(fd, PLAIN(ATTACH_MCAST), "attach_mcast", attach_mcast,
	     .gid = { 0xff }, .qp_handle = qp, .mlid = 0xc000);
	TELL(fd, PLAIN(DETACH_MCAST), "detach_mcast", detach_mcast,
	     .gid = { 0xff }, .qp_handle = qp, .mlid = 0xc000);
	ASK(fd, PLAIN(DESTROY_QP), "destroy_qp", destroy_qp, .qp_handle = qp);
}

static const struct test_case cases[] = {
	CASE(plain_framing_errors),
	CASE(extended_framing_errors),
	CASE(a_zero_based_region_starts_at_zero),
	CASE(unsupported_commands_give_the_fallback_errno),
	CASE(a_file_has_one_context_and_needs_it),
	CASE(handles_belong_to_one_file_and_type),
	CASE(changed_credentials_lose_the_file),
	CASE(a_controlled_qkey_needs_privilege),
	CASE(management_qps_are_refused),
	CASE(a_short_response_is_cut_or_refused),
	CASE(what_a_driver_leaves_unset_is_zero),
	CASE(qp_attributes_and_doorbells_reach_the_driver),
	CASE(private_data_for_contexts_and_memory),
	CASE(private_data_for_cqs_and_srqs),
	CASE(private_data_for_qps),
};

int main(int argc, char **argv)
{
	if (argc != 2)
		fail("usage: %s CASE", argv[0]);
	return run_case(cases, ARRAY_SIZE(cases), argv[1]);
}
