/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Assertions and deadlines. A failed check ends the process. */
#ifndef LIB_CHECK_H
#define LIB_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define KIB 1024
#define MIB (1024 * KIB)

/* How long to wait for anything that must happen, in seconds. */
#define PATIENCE 20

#define CHECK(condition) \
	check_true(condition, #condition, __FILE__, __LINE__)
#define CHECK_EQ(actual, expected) \
	check_equal(actual, expected, #actual, __FILE__, __LINE__)

noreturn void fail(const char *format, ...);
noreturn void check_failed(const char *text, const char *file, int line);
void check_equal(long long actual, long long expected, const char *text,
		 const char *file, int line);

static inline void check_true(bool holds, const char *text, const char *file,
			      int line)
{
	if (!holds)
		check_failed(text, file, line);
}

double now(void);
bool readable(int fd, int milliseconds);
void *zalloc(size_t count, size_t size);

/*
 * Call when a poll found nothing, with a counter that is zero after progress.
 * It yields the CPU, and fails once nothing has happened for PATIENCE.
 */
void idle(unsigned int *empty_polls, const char *awaited);

#endif
