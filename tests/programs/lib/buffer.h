/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Registered memory, and the data that shows whether it moved correctly. */
#ifndef LIB_BUFFER_H
#define LIB_BUFFER_H

#include <infiniband/verbs.h>

#include "check.h"

#define ACCESS_ALL (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | \
		    IBV_ACCESS_REMOTE_READ)

/* What a buffer holds until something is stored in it. */
#define BLANK 0xa5

struct buffer {
	uint8_t *data;
	size_t size;
	struct ibv_mr *mr;
};

uint8_t *pages_map(size_t size);
void fill_random(void *data, size_t size);
void check_same(const void *actual, const void *expected, size_t size);
void check_blank(const void *data, size_t size);

struct buffer buffer_blank(struct ibv_pd *pd, size_t size);
struct buffer buffer_random(struct ibv_pd *pd, size_t size);
void buffer_free(struct buffer *buffer);

/* A piece of a buffer for local use, named by its lkey. */
static inline struct ibv_sge local(const struct buffer *buffer, size_t offset,
				   uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)buffer->data + offset, length,
				 buffer->mr->lkey };
}

struct remote {
	uint64_t addr;
	uint32_t rkey;
};

static inline struct remote remote(const struct buffer *buffer, size_t offset)
{
	return (struct remote){ (uintptr_t)buffer->data + offset,
				buffer->mr->rkey };
}

#endif
