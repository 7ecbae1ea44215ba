/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Translating between faults, Terminate reasons and what a consumer is told. */
#ifndef SIW_TERMINATE_H
#define SIW_TERMINATE_H

#include <hw/soft/region.h>

#include "wire.h"

enum siw_reason siw_write_fault_reason(enum soft_fault fault);
enum siw_reason siw_read_fault_reason(enum soft_fault fault);
enum ib_wc_status siw_reason_status(enum siw_reason reason);
enum ib_event_type siw_reason_event(enum siw_reason reason);

#endif /* SIW_TERMINATE_H */
