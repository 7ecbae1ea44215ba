// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "measure.h"

#define PASSES 3

static double timed_pass(const struct workload *workload, unsigned long count)
{
	double start = now(), elapsed;

	workload->run(workload->context, count);
	elapsed = now() - start;
	if (workload->verify)
		workload->verify(workload->context);
	return elapsed;
}

static int compare_times(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

void measure(const struct workload *workload, const struct settings *settings)
{
	unsigned long unit = workload->unit, count, total;
	double times[PASSES], unit_time;

	/* The first pass takes the page faults; the second sizes the rest. */
	timed_pass(workload, unit);
	unit_time = timed_pass(workload, unit);
	count = unit * (unsigned long)(settings->milliseconds / 1e3 /
				       unit_time + 1);
	total = 2 * unit + PASSES * count;

	for (int pass = 0; pass < PASSES; pass++)
		times[pass] = timed_pass(workload, count);
	qsort(times, PASSES, sizeof(*times), compare_times);
	printf("{\"value\": %.1f, \"payload\": %lu}\n",
	       count / times[PASSES / 2], total * workload->payload);
}

static void usage(const char *program, const struct benchmark *table,
		  size_t count)
{
	for (size_t i = 0; i < count; i++)
		fprintf(stderr, "%s%s", i ? ", " : "workloads: ", table[i].name);
	fail("\nusage: %s [-s SIZE] [-q QPS] [-d DEPTH] [-c IDLE_CONNECTIONS]\n"
	     "\t[-r IDLE_REGIONS] [-t MILLISECONDS] WORKLOAD CLIENT_IP SERVER_IP",
	     program);
}

static unsigned int parse_count(const char *text)
{
	char *rest;
	long value = strtol(text, &rest, 0);

	if (*rest || value < 1 || value > INT32_MAX)
		fail("'%s' is not a positive number", text);
	return value;
}

int benchmark_main(int argc, char **argv, const struct benchmark *table,
		   size_t count)
{
	struct settings settings = {
		.size = 64, .qps = 1, .depth = 16, .milliseconds = 15,
	};
	unsigned int *fields[] = {
		&settings.size, &settings.qps, &settings.depth,
		&settings.connections, &settings.regions,
		&settings.milliseconds,
	};
	static const char options[] = "s:q:d:c:r:t:";
	int option;

	while ((option = getopt(argc, argv, options)) != -1) {
		const char *known = strchr(options, option);

		if (!known)
			usage(argv[0], table, count);
		*fields[(known - options) / 2] = parse_count(optarg);
	}
	if (argc - optind != 3)
		usage(argv[0], table, count);
	settings.client = argv[optind + 1];
	settings.server = argv[optind + 2];

	for (size_t i = 0; i < count; i++) {
		if (!strcmp(table[i].name, argv[optind])) {
			table[i].run(&settings);
			return EXIT_SUCCESS;
		}
	}
	usage(argv[0], table, count);
	return EXIT_FAILURE;
}
