/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef SIW_CQ_H
#define SIW_CQ_H

#include <hw/soft/task.h>

#include "ring.h"

struct siw_cq {
	struct ib_cq ib;
	struct siw_ring ring;
	struct siw_cq_ctrl *arming;	/* after the last slot */
	bool overflowed;		/* ring.lock */
	struct soft_notifier notifier;
	struct soft_events events;
};

struct siw_completion {
	u64 id;
	u32 bytes;
	u32 invalidated;		/* with SIW_WQE_REM_INVAL */
	enum ib_wc_status status;
	u8 opcode;			/* enum siw_opcode */
	u8 flags;			/* SIW_WQE_SOLICITED, SIW_WQE_REM_INVAL */
};

static inline struct siw_cq *to_siw_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct siw_cq, ib);
}

void siw_provide_cqs(struct ib_device *ibdev);
const struct siw_cqe *siw_cq_add(struct siw_cq *cq, struct ib_qp *qp,
				 const struct siw_completion *completion);
void siw_cq_wake(struct siw_cq *cq);
void siw_cq_forget(struct siw_cq *cq, const struct ib_qp *qp);

#endif /* SIW_CQ_H */
