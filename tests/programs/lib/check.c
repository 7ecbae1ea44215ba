// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "check.h"

/* Reading the clock can cost as much as the operation being measured. */
#define POLLS_PER_CLOCK_READ 256

void fail(const char *format, ...)
{
	va_list args;

	fflush(stdout);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

void check_failed(const char *text, const char *file, int line)
{
	fail("%s:%d: %s is false (errno: %s)", file, line, text,
	     strerror(errno));
}

void check_equal(long long actual, long long expected, const char *text,
		 const char *file, int line)
{
	if (actual != expected)
		fail("%s:%d: %s is %lld, not %lld (errno: %s)", file, line,
		     text, actual, expected, strerror(errno));
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

bool readable(int fd, int milliseconds)
{
	struct pollfd wanted = { .fd = fd, .events = POLLIN };

	return poll(&wanted, 1, milliseconds) == 1;
}

void *zalloc(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	CHECK(memory);
	return memory;
}

void idle(unsigned int *empty_polls, const char *awaited)
{
	static double deadline;

	sched_yield();
	if (++*empty_polls % POLLS_PER_CLOCK_READ)
		return;
	if (*empty_polls == POLLS_PER_CLOCK_READ)
		deadline = now() + PATIENCE;
	else if (now() > deadline)
		fail("timed out waiting for %s", awaited);
}
