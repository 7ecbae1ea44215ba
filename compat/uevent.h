/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The qualifier of the device that a class's dev_uevent method is given. */
#ifndef KEEL_COMPAT_UEVENT_H
#define KEEL_COMPAT_UEVENT_H

#ifdef HAVE_DEV_UEVENT_CONST
#define uevent_const const
#else
#define uevent_const
#endif

#endif /* KEEL_COMPAT_UEVENT_H */
