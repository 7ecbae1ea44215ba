/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The main function of a program that is a table of test cases. */
#ifndef LIB_SUITE_H
#define LIB_SUITE_H

#include "work.h"

struct scenario {
	const char *name;
	void (*run)(struct site *site);
};

#define SCENARIO(function) { #function, function }

/*
 * Takes CLIENT_IP SERVER_IP [CASE...], and prints "ok NAME" or "FAILED NAME"
 * for each case. The cases share a process until one of them fails.
 */
int run_suite(int argc, char **argv, const struct scenario *cases,
	      size_t count);

#endif
