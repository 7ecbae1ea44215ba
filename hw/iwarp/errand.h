/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Something that a socket must finish while no QP owns it. An errand has a time
 * limit and holds no device, so removal and unloading need not wait for a peer.
 */
#ifndef SIW_ERRAND_H
#define SIW_ERRAND_H

#include "socket.h"

struct siw_errand;

struct siw_errand_ops {
	/* Does what it can without waiting. Returns -EAGAIN to be called again. */
	int (*step)(struct siw_errand *errand);
	/*
	 * Gets the result of the last step, -ETIMEDOUT or -ESHUTDOWN. Nothing
	 * refers to the errand any more: it may be freed, or started anew.
	 */
	void (*finish)(struct siw_errand *errand, int result);
};

struct siw_errand {
	struct socket *sock;
	const struct siw_errand_ops *ops;
	struct siw_watch watch;
	struct soft_task task;
	struct list_head node;
	ktime_t deadline;
	int result;
};

void siw_errand_init(struct siw_errand *errand, struct socket *sock);
void siw_errand_start(struct siw_errand *errand, const struct siw_errand_ops *ops,
		      unsigned int timeout_ms);
void siw_errands_exit(void);

#endif /* SIW_ERRAND_H */
