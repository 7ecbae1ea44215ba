/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The method that the benchmark programs share. */
#ifndef LIB_MEASURE_H
#define LIB_MEASURE_H

#include "check.h"

struct settings {
	const char *client, *server;
	unsigned int size;		/* bytes in a message or region */
	unsigned int qps;
	unsigned int depth;		/* messages in flight on each QP */
	unsigned int connections;	/* idle ones, held during the run */
	unsigned int regions;		/* likewise */
	unsigned int milliseconds;	/* least length of a timed pass */
};

struct workload {
	/* Timed. It returns once all @count operations have taken effect. */
	void (*run)(void *context, unsigned long count);
	/* Not timed, optional. It checks the data and blanks the targets. */
	void (*verify)(void *context);
	void *context;
	unsigned long unit;		/* every count is a multiple of it */
	unsigned int payload;		/* bytes that an operation moves */
};

struct benchmark {
	const char *name;
	void (*run)(const struct settings *settings);
};

/* Prints the median operations per second, and all payload bytes moved. */
void measure(const struct workload *workload, const struct settings *settings);
int benchmark_main(int argc, char **argv, const struct benchmark *table,
		   size_t count);

#endif
