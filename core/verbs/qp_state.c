// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The QP state machine of the InfiniBand specification. A type of QP has
 * certain attributes, and a transition needs or allows certain attributes;
 * what counts for a modification is in both sets.
 */

#include <rdma/ib_verbs.h>

#define PATH		(IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN)
#define MIGRATION	(IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE)
#define REQUESTER	(IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC)
#define RESPONDER	(IB_QP_MIN_RNR_TIMER | IB_QP_MAX_DEST_RD_ATOMIC)
#define PERMISSIONS	(IB_QP_ACCESS_FLAGS | IB_QP_QKEY)
#define MEMBERSHIP	(IB_QP_PKEY_INDEX | IB_QP_PORT | PERMISSIONS)
#define WHILE_SENDING	(IB_QP_CUR_STATE | PERMISSIONS | MIGRATION | IB_QP_MIN_RNR_TIMER)

#define ANY_QP		(IB_QP_CUR_STATE | IB_QP_EN_SQD_ASYNC_NOTIFY | IB_QP_PKEY_INDEX | \
			 IB_QP_SQ_PSN)
#define CONNECTED	(ANY_QP | IB_QP_PORT | IB_QP_ACCESS_FLAGS | IB_QP_RQ_PSN | PATH | MIGRATION)

static const int type_attrs[IB_QPT_MAX] = {
	[IB_QPT_SMI]		= ANY_QP | IB_QP_QKEY,
	[IB_QPT_GSI]		= ANY_QP | IB_QP_QKEY,
	[IB_QPT_UD]		= ANY_QP | IB_QP_QKEY | IB_QP_PORT,
	[IB_QPT_UC]		= CONNECTED,
	[IB_QPT_RC]		= CONNECTED | REQUESTER | RESPONDER,
	[IB_QPT_XRC_INI]	= CONNECTED | REQUESTER,
	[IB_QPT_XRC_TGT]	= CONNECTED | RESPONDER | IB_QP_TIMEOUT,
	[IB_QPT_RAW_PACKET]	= IB_QP_PORT,
};

#define RELIABLE_TYPES (BIT(IB_QPT_RC) | BIT(IB_QPT_XRC_INI) | BIT(IB_QPT_XRC_TGT))

/* The first row that matches applies. */
static const struct transition {
	enum ib_qp_state from;
	enum ib_qp_state to;
	int required;
	int optional;
	unsigned int types;		/* 0 for all */
} transitions[] = {
	{ IB_QPS_RESET, IB_QPS_INIT, MEMBERSHIP, 0 },
	{ IB_QPS_INIT, IB_QPS_INIT, 0, MEMBERSHIP },
	{ IB_QPS_INIT, IB_QPS_RTR, PATH | IB_QP_RQ_PSN | RESPONDER,
	  IB_QP_PKEY_INDEX | PERMISSIONS | IB_QP_ALT_PATH },
	{ IB_QPS_RTR, IB_QPS_RTS, IB_QP_SQ_PSN | REQUESTER, WHILE_SENDING },
	{ IB_QPS_RTS, IB_QPS_RTS, 0, WHILE_SENDING },
	{ IB_QPS_RTS, IB_QPS_SQD, 0, IB_QP_EN_SQD_ASYNC_NOTIFY },
	{ IB_QPS_SQD, IB_QPS_RTS, 0, WHILE_SENDING },
	{ IB_QPS_SQD, IB_QPS_SQD, 0, MEMBERSHIP | IB_QP_AV | MIGRATION | REQUESTER | RESPONDER,
	  RELIABLE_TYPES },
	{ IB_QPS_SQD, IB_QPS_SQD, 0, IB_QP_PKEY_INDEX | PERMISSIONS | IB_QP_AV | MIGRATION },
	{ IB_QPS_SQE, IB_QPS_RTS, 0, 0, RELIABLE_TYPES },
	{ IB_QPS_SQE, IB_QPS_RTS, 0, IB_QP_CUR_STATE | PERMISSIONS },
};

static const struct transition *find_transition(enum ib_qp_state from, enum ib_qp_state to,
						enum ib_qp_type type)
{
	static const struct transition bare;
	const struct transition *row;

	if (to == IB_QPS_RESET || (to == IB_QPS_ERR && from != IB_QPS_RESET))
		return &bare;

	for (row = transitions; row < transitions + ARRAY_SIZE(transitions); row++)
		if (row->from == from && row->to == to && (!row->types || (row->types & BIT(type))))
			return row;
	return NULL;
}

int ib_modify_qp_is_ok(enum ib_qp_state cur_state, enum ib_qp_state next_state,
		       enum ib_qp_type type, enum ib_qp_attr_mask mask)
{
	const struct transition *row;
	int required, allowed;

	if ((unsigned int)cur_state > IB_QPS_ERR || (unsigned int)type >= IB_QPT_MAX)
		return 0;

	row = find_transition(cur_state, next_state, type);
	if (!row)
		return 0;

	required = row->required & type_attrs[type];
	allowed = IB_QP_STATE | required | (row->optional & type_attrs[type]);
	return (mask & required) == required && !(mask & ~allowed);
}
IB_EXPORT(ib_modify_qp_is_ok);
