/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Mock adapters that last as long as a test. */
#ifndef KEEL_TESTS_CORE_FIXTURE_H
#define KEEL_TESTS_CORE_FIXTURE_H

#include <kunit/test.h>

#include "tests/kernel/mock_hca.h"

/* Both are unregistered if need be, and checked for leaked objects, when the test ends. */
struct mock_hca *fixture_alloc(struct kunit *test);
struct mock_hca *fixture_register(struct kunit *test);

/* Dispatches an event of a port and waits for its delivery. */
void fixture_event(struct mock_hca *mock, u8 port, enum ib_event_type type);

static inline int errno_of(const void *pointer)
{
	return PTR_ERR_OR_ZERO(pointer);
}

#endif /* KEEL_TESTS_CORE_FIXTURE_H */
