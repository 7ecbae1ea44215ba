/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A program made of named cases, of which its first argument picks one. */
#ifndef LIB_CASES_H
#define LIB_CASES_H

#include <string.h>

#include "check.h"

struct test_case {
	const char *name;
	void (*run)(void);
};

/* pytest finds the names by reading the source for this macro. */
#define CASE(function) { .name = #function, .run = function }

static inline int run_case(const struct test_case *cases, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(cases[i].name, name)) {
			cases[i].run();
			return 0;
		}
	}
	fail("there is no case '%s'", name);
}

#endif
