// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <string.h>
#include <sys/mman.h>

#include "buffer.h"

/* Blank memory in small pages, so that results do not depend on huge ones. */
uint8_t *pages_map(size_t size)
{
	uint8_t *data = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(data != MAP_FAILED);
	madvise(data, size, MADV_NOHUGEPAGE);
	return memset(data, BLANK, size);
}

/* No two calls give the same data, so a stale or misplaced copy shows. */
void fill_random(void *data, size_t size)
{
	static uint64_t state = 1;
	uint8_t *next = data;
	uint64_t word = state;

	for (; size >= sizeof(word); size -= sizeof(word)) {
		word = (word ^ word >> 29) * 0x9e3779b97f4a7c15 + 1;
		memcpy(next, &word, sizeof(word));
		next += sizeof(word);
	}
	state = ~word * 0x9e3779b97f4a7c15;
	memcpy(next, &state, size);
}

void check_same(const void *actual, const void *expected, size_t size)
{
	const uint8_t *got = actual, *wanted = expected;
	size_t at = 0;

	if (!memcmp(got, wanted, size))
		return;
	while (at < size - 1 && got[at] == wanted[at])
		at++;
	fail("byte %zu of %zu is %#x, not %#x", at, size, got[at], wanted[at]);
}

void check_blank(const void *data, size_t size)
{
	const uint8_t *bytes = data;

	if (size && (bytes[0] != BLANK || memcmp(bytes, bytes + 1, size - 1)))
		fail("%zu bytes that nothing may write have changed", size);
}

struct buffer buffer_blank(struct ibv_pd *pd, size_t size)
{
	struct buffer buffer = { .data = pages_map(size), .size = size };

	buffer.mr = ibv_reg_mr(pd, buffer.data, size, ACCESS_ALL);
	CHECK(buffer.mr);
	return buffer;
}

struct buffer buffer_random(struct ibv_pd *pd, size_t size)
{
	struct buffer buffer = buffer_blank(pd, size);

	fill_random(buffer.data, size);
	return buffer;
}

void buffer_free(struct buffer *buffer)
{
	CHECK_EQ(ibv_dereg_mr(buffer->mr), 0);
	munmap(buffer->data, buffer->size);
}
