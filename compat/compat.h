/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Included ahead of every source file. The code is written for the newest
 * kernel; a shim here, or in a <compat/...> header beside this one, supplies
 * what an older kernel lacks. HAVE_NAME is defined if probes/name.c compiles.
 */
#ifndef KEEL_COMPAT_H
#define KEEL_COMPAT_H

#include <compat/opaque.h>
#include <compat/probed.h>

#endif /* KEEL_COMPAT_H */
