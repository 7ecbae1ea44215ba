/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The qualifier of the device that a class's devnode method is given. */
#ifndef KEEL_COMPAT_DEVNODE_H
#define KEEL_COMPAT_DEVNODE_H

#ifdef HAVE_DEVNODE_CONST
#define devnode_const const
#else
#define devnode_const
#endif

#endif /* KEEL_COMPAT_DEVNODE_H */
