/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The driver's side of the iWARP CM, for every kind of link. */
#ifndef SIW_CONNECT_H
#define SIW_CONNECT_H

#include "qp.h"

/* From the start of a connect to the peer's reply, and for a peer's request. */
#define SIW_CONNECT_TIMEOUT_MS	30000

/* The CM's events have a u8 for the length; MPA would allow 512. */
#define SIW_MAX_PRIVATE_DATA	U8_MAX

/* What one side proposes in its request or reply, from its own point of view. */
struct siw_terms {
	const void *data;
	u8 length;
	u8 ird;
	u8 ord;
};

/* A request that a listener has been told of. One of the calls consumes it. */
struct siw_offer {
	/* Gives the locked QP its link. */
	int (*accept)(struct siw_offer *offer, struct siw_qp *qp, const struct siw_terms *ours);
	void (*reject)(struct siw_offer *offer, const struct siw_terms *ours);
	struct siw_terms theirs;
};

void siw_provide_connections(struct siw_device *dev);

/* For the engine of a QP that is connecting. */
void siw_agree_depths(struct siw_qp *qp, const struct siw_terms *theirs);
void siw_report_accepted(struct siw_qp *qp, const struct siw_terms *theirs, __be16 local_port);
void siw_report_rejected(struct siw_qp *qp, const struct siw_terms *theirs);
void siw_report_ending(struct siw_qp *qp);

bool siw_can_connect_locally(const struct iw_cm_id *id);

/* The two ways to start a connection. They give the locked QP its link. */
int siw_dial(struct siw_qp *qp, const struct siw_terms *ours);
int siw_local_connect(struct siw_qp *qp, const struct siw_terms *ours);

/* A listener that is busy, or not there yet, is asked again, ever less often. */
static inline unsigned int siw_next_pause_ms(unsigned int last)
{
	return clamp(2 * last, 4U, 1000U);
}

#endif /* SIW_CONNECT_H */
