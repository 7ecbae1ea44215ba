// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "suite.h"

#define CASE_SECONDS (3 * PATIENCE)

struct plan {
	size_t next, count;
	const struct scenario *cases[];
};

static const struct scenario *find_case(const struct scenario *cases,
					size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(cases[i].name, name))
			return &cases[i];
	fail("there is no case '%s'", name);
}

/* The plan is shared with the children, so that it shows where one failed. */
static struct plan *make_plan(const struct scenario *cases, size_t count,
			      char **names, size_t name_count)
{
	size_t chosen = name_count ?: count;
	struct plan *plan;

	plan = mmap(NULL, sizeof(*plan) + chosen * sizeof(*plan->cases),
		    PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	CHECK(plan != MAP_FAILED);
	plan->count = chosen;
	for (size_t i = 0; i < chosen; i++) {
		if (name_count)
			plan->cases[i] = find_case(cases, count, names[i]);
		else
			plan->cases[i] = &cases[i];
	}
	return plan;
}

static void follow_plan(struct plan *plan, const char *client,
			const char *server)
{
	struct site site;

	site_open(&site, client, server);
	for (; plan->next < plan->count; plan->next++) {
		alarm(CASE_SECONDS);
		plan->cases[plan->next]->run(&site);
		printf("ok %s\n", plan->cases[plan->next]->name);
	}
	exit(EXIT_SUCCESS);
}

int run_suite(int argc, char **argv, const struct scenario *cases,
	      size_t count)
{
	int result = EXIT_SUCCESS, status;
	struct plan *plan;

	if (argc < 3)
		fail("usage: %s CLIENT_IP SERVER_IP [CASE...]", argv[0]);
	setlinebuf(stdout);
	plan = make_plan(cases, count, argv + 3, argc - 3);

	while (plan->next < plan->count) {
		pid_t child = fork();

		CHECK(child >= 0);
		if (!child)
			follow_plan(plan, argv[1], argv[2]);
		CHECK_EQ(waitpid(child, &status, 0), child);
		if (!status)
			break;
		result = EXIT_FAILURE;
		if (WIFSIGNALED(status))
			puts(strsignal(WTERMSIG(status)));
		if (plan->next < plan->count)
			printf("FAILED %s\n", plan->cases[plan->next++]->name);
	}
	return result;
}
