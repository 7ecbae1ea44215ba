// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Statuses and events in words. */

#include <rdma/ib_verbs.h>

static const char *const statuses[] = {
	[IB_WC_SUCCESS]			= "success",
	[IB_WC_LOC_LEN_ERR]		= "local length error",
	[IB_WC_LOC_QP_OP_ERR]		= "local QP operation error",
	[IB_WC_LOC_EEC_OP_ERR]		= "local EE context operation error",
	[IB_WC_LOC_PROT_ERR]		= "local protection error",
	[IB_WC_WR_FLUSH_ERR]		= "work request flushed",
	[IB_WC_MW_BIND_ERR]		= "memory window bind error",
	[IB_WC_BAD_RESP_ERR]		= "bad response",
	[IB_WC_LOC_ACCESS_ERR]		= "local access error",
	[IB_WC_REM_INV_REQ_ERR]		= "request invalid at the peer",
	[IB_WC_REM_ACCESS_ERR]		= "remote access error",
	[IB_WC_REM_OP_ERR]		= "remote operation error",
	[IB_WC_RETRY_EXC_ERR]		= "transport retries exhausted",
	[IB_WC_RNR_RETRY_EXC_ERR]	= "receiver-not-ready retries exhausted",
	[IB_WC_LOC_RDD_VIOL_ERR]	= "local RD domain violation",
	[IB_WC_REM_INV_RD_REQ_ERR]	= "RD request invalid at the peer",
	[IB_WC_REM_ABORT_ERR]		= "aborted by the peer",
	[IB_WC_INV_EECN_ERR]		= "invalid EE context number",
	[IB_WC_INV_EEC_STATE_ERR]	= "invalid EE context state",
	[IB_WC_FATAL_ERR]		= "fatal error",
	[IB_WC_RESP_TIMEOUT_ERR]	= "response timed out",
	[IB_WC_GENERAL_ERR]		= "general error",
};

static const char *const events[] = {
	[IB_EVENT_CQ_ERR]		= "CQ failed",
	[IB_EVENT_QP_FATAL]		= "QP failed",
	[IB_EVENT_QP_REQ_ERR]		= "QP received an invalid request",
	[IB_EVENT_QP_ACCESS_ERR]	= "QP access violation",
	[IB_EVENT_COMM_EST]		= "communication established",
	[IB_EVENT_SQ_DRAINED]		= "send queue drained",
	[IB_EVENT_PATH_MIG]		= "path migrated",
	[IB_EVENT_PATH_MIG_ERR]		= "path migration failed",
	[IB_EVENT_DEVICE_FATAL]		= "device failed",
	[IB_EVENT_PORT_ACTIVE]		= "port active",
	[IB_EVENT_PORT_ERR]		= "port down",
	[IB_EVENT_LID_CHANGE]		= "LID changed",
	[IB_EVENT_PKEY_CHANGE]		= "P_Key table changed",
	[IB_EVENT_SM_CHANGE]		= "subnet manager changed",
	[IB_EVENT_SRQ_ERR]		= "SRQ failed",
	[IB_EVENT_SRQ_LIMIT_REACHED]	= "SRQ limit reached",
	[IB_EVENT_QP_LAST_WQE_REACHED]	= "last WQE reached",
	[IB_EVENT_CLIENT_REREGISTER]	= "subnet manager asks for reregistration",
	[IB_EVENT_GID_CHANGE]		= "GID table changed",
};

const char *ib_wc_status_msg(enum ib_wc_status status)
{
	return (unsigned int)status < ARRAY_SIZE(statuses) ? statuses[status] : "unknown status";
}
IB_EXPORT(ib_wc_status_msg);

const char *ib_event_msg(enum ib_event_type event)
{
	return (unsigned int)event < ARRAY_SIZE(events) ? events[event] : "unknown event";
}
IB_EXPORT(ib_event_msg);
