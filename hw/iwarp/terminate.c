// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "terminate.h"

/* DDP checks a write, except for the rights. RDMAP checks a read request. */
static const struct {
	enum siw_reason write;
	enum siw_reason read;
} fault_reasons[SOFT_NR_FAULTS] = {
	[SOFT_OK]		= { SIW_FINE,		SIW_FINE },
	[SOFT_BAD_KEY]		= { DDP_INVALID_STAG,	RDMAP_INVALID_STAG },
	[SOFT_BAD_DOMAIN]	= { DDP_FOREIGN_STAG,	RDMAP_FOREIGN_STAG },
	[SOFT_BAD_RIGHTS]	= { RDMAP_NO_RIGHTS,	RDMAP_NO_RIGHTS },
	[SOFT_BAD_RANGE]	= { DDP_OUT_OF_BOUNDS,	RDMAP_OUT_OF_BOUNDS },
	[SOFT_RANGE_WRAPS]	= { DDP_OFFSET_WRAPS,	RDMAP_OFFSET_WRAPS },
};

enum siw_reason siw_write_fault_reason(enum soft_fault fault)
{
	return fault_reasons[fault].write;
}

enum siw_reason siw_read_fault_reason(enum soft_fault fault)
{
	return fault_reasons[fault].read;
}

/* The layer and error type, without the code. */
#define KIND(reason)	((reason) & 0xff00)

/* The status for the oldest unfinished request of the side that is told @reason. */
enum ib_wc_status siw_reason_status(enum siw_reason reason)
{
	switch (KIND(reason)) {
	case KIND(RDMAP_INVALID_STAG):
	case KIND(DDP_INVALID_STAG):
		return IB_WC_REM_ACCESS_ERR;
	case KIND(RDMAP_BAD_VERSION):
	case KIND(DDP_BAD_QUEUE):
		return IB_WC_REM_INV_REQ_ERR;
	default:
		return IB_WC_REM_OP_ERR;
	}
}

/* The asynchronous event, on both sides. */
enum ib_event_type siw_reason_event(enum siw_reason reason)
{
	switch (siw_reason_status(reason)) {
	case IB_WC_REM_ACCESS_ERR:
		return IB_EVENT_QP_ACCESS_ERR;
	case IB_WC_REM_INV_REQ_ERR:
		return IB_EVENT_QP_REQ_ERR;
	default:
		return IB_EVENT_QP_FATAL;
	}
}
