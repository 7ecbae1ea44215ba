/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What keeps modules built against these headers loading, and others out. */
#ifndef KEEL_RDMA_IB_ABI_H
#define KEEL_RDMA_IB_ABI_H

#include <linux/export.h>
#include <linux/module.h>
#include <linux/types.h>

/* Covered by the promise of stability, and open to modules of any licence. */
#define IB_EXPORT(sym)		EXPORT_SYMBOL_NS(sym, KEEL)

/* For Keel's own modules, which say IB_IMPORT_INTERNAL(). May change at any time. */
#define IB_EXPORT_INTERNAL(sym)	EXPORT_SYMBOL_NS(sym, KEEL_INTERNAL)
#define IB_IMPORT_INTERNAL()	MODULE_INFO(import_ns, "KEEL_INTERNAL")

/*
 * The in-tree stack exports the same names with other layouts. A module built
 * with its headers lacks this import, and one built with ours needs a symbol
 * that it does not have, so neither loads on the wrong core.
 */
MODULE_INFO(import_ns, "KEEL");
extern const unsigned int keel_abi_version;
static const unsigned int *const keel_abi_guard __used = &keel_abi_version;

/*
 * Room for the core in an object that someone else allocates. It need not be
 * initialised, and must be left alone.
 */
struct ib_core_room {
	u64 words[4];
};

#endif /* KEEL_RDMA_IB_ABI_H */
