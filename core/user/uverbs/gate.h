/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A gate counts the commands that are using something, and lets its destroyer
 * turn new ones away and wait for the rest. Unlike a reader-writer lock it
 * never makes a command wait, so it has no place in any lock order.
 */
#ifndef KEEL_UVERBS_GATE_H
#define KEEL_UVERBS_GATE_H

#include <linux/atomic.h>
#include <linux/limits.h>
#include <linux/wait_bit.h>

#define GATE_SHUT	INT_MIN

/* Zeroed, it is open. */
struct gate {
	atomic_t users;			/* plus GATE_SHUT */
};

static inline bool gate_enter(struct gate *gate)
{
	return atomic_inc_unless_negative(&gate->users);
}

/* The gate may be freed at once: the wake-up uses only its address. */
static inline void gate_leave(struct gate *gate)
{
	if (unlikely(atomic_dec_return(&gate->users) == GATE_SHUT))
		wake_up_var(gate);
}

/* Returns false if it was shut already. */
static inline bool gate_shut(struct gate *gate)
{
	return atomic_fetch_or(GATE_SHUT, &gate->users) >= 0;
}

static inline bool gate_is_shut(const struct gate *gate)
{
	return atomic_read(&gate->users) < 0;
}

static inline void gate_drain(struct gate *gate)
{
	wait_var_event(gate, atomic_read_acquire(&gate->users) == GATE_SHUT);
}

/* For a gate that is shut and drained. */
static inline void gate_open(struct gate *gate)
{
	atomic_set_release(&gate->users, 0);
}

#endif /* KEEL_UVERBS_GATE_H */
