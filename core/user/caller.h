/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Who may send a command, and whose a QP is. */
#ifndef KEEL_USER_CALLER_H
#define KEEL_USER_CALLER_H

#include <linux/cred.h>
#include <linux/fs.h>
#include <rdma/ib_verbs.h>

/*
 * A command names addresses that the kernel writes to, so a privileged program
 * could be harmed by being handed the file as its output. Hence only the
 * credentials that opened a file may write to it.
 */
static inline bool caller_opened(const struct file *filp)
{
	return filp->f_cred == current_cred();
}

/*
 * The qp_context of a user's QP: the credentials that its file holds. They are
 * compared and never followed, which is safe while the QP is being destroyed.
 */
static inline void *caller_qp_context(void)
{
	return (void *)current_cred();
}

static inline bool caller_owns_qp(struct ib_qp *qp)
{
	return qp->uobject && qp->qp_context == caller_qp_context();
}

#endif /* KEEL_USER_CALLER_H */
