// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <infiniband/verbs.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "raw-verbs.h"

#define PARAMETERS "/sys/module/mock_verbs/parameters/"

int write_errno(int fd, const void *data, size_t size)
{
	ssize_t written = write(fd, data, size);

	if (written < 0)
		return errno;
	CHECK_EQ(written, size);
	return 0;
}

int send_command(int fd, const struct command *command)
{
	size_t private_size = command->private_in ? sizeof(*command->private_in) : 0;
	struct ib_uverbs_ex_cmd_hdr ex = {
		.response = (uintptr_t)command->out,
		.provider_in_words = private_size / 8,
		.provider_out_words = command->private_out_size / 8,
	};
	struct ib_uverbs_cmd_hdr hdr = { .command = command->code };
	bool extended = command->code & IB_USER_VERBS_CMD_FLAG_EXTENDED;
	size_t body = sizeof(hdr) + (extended ? sizeof(ex) : 0);
	size_t size = body + command->in_size + private_size;
	uint8_t message[512];

	CHECK(size <= sizeof(message));
	memcpy(message + body, command->in, command->in_size);
	if (private_size)
		memcpy(message + body + command->in_size, command->private_in, private_size);
	if (extended) {
		hdr.in_words = command->in_size / 8;
		hdr.out_words = command->out_size / 8;
		memcpy(message + sizeof(hdr), &ex, sizeof(ex));
	} else {
		hdr.in_words = size / 4;
		hdr.out_words = (command->out_size + command->private_out_size) / 4;
		if (command->out)
			memcpy(message + body, &ex.response, sizeof(ex.response));
	}
	memcpy(message, &hdr, sizeof(hdr));
	return write_errno(fd, message, size);
}

int ring_doorbell(int fd, uint32_t qp)
{
	struct ib_uverbs_post_send request = { .qp_handle = qp };
	struct ib_uverbs_post_send_resp response;

	return SEND(fd, PLAIN(POST_SEND), IN(request), OUT(response));
}

static void read_word(const char *path, char word[64])
{
	FILE *file = fopen(path, "r");

	CHECK(file);
	CHECK_EQ(fscanf(file, "%63s", word), 1);
	fclose(file);
}

int mock_open(void)
{
	char name[64], path[64];
	int fd = -1;
	glob_t found;

	CHECK_EQ(glob("/sys/class/infiniband_verbs/uverbs*/ibdev", 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		read_word(found.gl_pathv[i], name);
		if (strcmp(name, MOCK_DEVICE_NAME))
			continue;
		snprintf(path, sizeof(path), "/dev/infiniband/%s",
			 basename(dirname(found.gl_pathv[i])));
		fd = open(path, O_RDWR | O_CLOEXEC);
	}
	globfree(&found);
	CHECK(fd >= 0);
	return fd;
}

int mock_parameter(const char *name)
{
	char path[128], word[64];

	snprintf(path, sizeof(path), PARAMETERS "%s", name);
	read_word(path, word);
	return atoi(word);
}

void mock_hold_doorbells(bool hold)
{
	int fd = open(PARAMETERS "hold", O_WRONLY);

	CHECK_EQ(write_errno(fd, hold ? "1" : "0", 1), 0);
	close(fd);
}

uint32_t context_create_cq(const struct context *context, uint64_t user_handle)
{
	struct ib_uverbs_create_cq request = {
		.user_handle = user_handle,
		.cqe = 1,
		.comp_channel = context->channel_fd,
	};
	struct ib_uverbs_create_cq_resp response;

	CHECK_EQ(SEND(context->fd, PLAIN(CREATE_CQ), IN(request), OUT(response)), 0);
	return response.cq_handle;
}

uint32_t context_create_qp(const struct context *context)
{
	struct ib_uverbs_create_qp request = QP_REQUEST(context->pd, context->cq, context->cq);
	struct ib_uverbs_create_qp_resp response;

	CHECK_EQ(SEND(context->fd, PLAIN(CREATE_QP), IN(request), OUT(response)), 0);
	return response.qp_handle;
}

static uint32_t context_create_srq(const struct context *context)
{
	struct ib_uverbs_create_srq request = {
		.user_handle = SRQ_USER_HANDLE,
		.pd_handle = context->pd,
	};
	struct ib_uverbs_create_srq_resp response;

	CHECK_EQ(SEND(context->fd, PLAIN(CREATE_SRQ), IN(request), OUT(response)), 0);
	return response.srq_handle;
}

/* Its event descriptors do not block. */
struct context context_open(void)
{
	struct context context = { .fd = mock_open() };
	struct ib_uverbs_get_context_resp opened;
	uint64_t bare = 0;

	CHECK_EQ(SEND(context.fd, PLAIN(GET_CONTEXT), IN(bare), OUT(opened)), 0);
	context.async_fd = opened.async_fd;
	CHECK_EQ(SEND(context.fd, PLAIN(CREATE_COMP_CHANNEL), IN(bare),
		      OUT(context.channel_fd)), 0);
	CHECK_EQ(fcntl(context.async_fd, F_SETFL, O_NONBLOCK), 0);
	CHECK_EQ(fcntl(context.channel_fd, F_SETFL, O_NONBLOCK), 0);

	CHECK_EQ(SEND(context.fd, PLAIN(ALLOC_PD), IN(bare), OUT(context.pd)), 0);
	context.cq = context_create_cq(&context, CQ_USER_HANDLE);
	context.srq = context_create_srq(&context);
	context.qp = context_create_qp(&context);
	return context;
}

int destroy_queue(int fd, uint32_t code, uint32_t handle, uint32_t *counts)
{
	/* The three requests have one layout. */
	struct ib_uverbs_destroy_cq request = { .cq_handle = handle };

	return SEND(fd, code, IN(request), .out = counts,
		    .out_size = sizeof(*counts) * (code == PLAIN(DESTROY_CQ) ? 2 : 1));
}
