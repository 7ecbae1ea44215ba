/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Keeps symbol checksums independent of the kernel and of private state.
 *
 * genksyms hashes every type that a symbol can reach, and keeps the first
 * definition of a tag that it meets. This file is read before any other, so
 * the types named here enter a checksum by name alone. Name each kernel or
 * private structure that a public header mentions.
 */
#ifndef KEEL_COMPAT_OPAQUE_H
#define KEEL_COMPAT_OPAQUE_H

#ifdef __GENKSYMS__
#define KEEL_OPAQUE(tag) struct tag { char opaque; }

KEEL_OPAQUE(callback_head);
KEEL_OPAQUE(class);
KEEL_OPAQUE(completion);
KEEL_OPAQUE(device);
KEEL_OPAQUE(in6_addr);
KEEL_OPAQUE(inode);
KEEL_OPAQUE(__kernel_sockaddr_storage);
KEEL_OPAQUE(kobject);
KEEL_OPAQUE(kref);
KEEL_OPAQUE(module);
KEEL_OPAQUE(mutex);
KEEL_OPAQUE(net);
KEEL_OPAQUE(net_device);
KEEL_OPAQUE(page);
KEEL_OPAQUE(refcount_struct);
KEEL_OPAQUE(scatterlist);
KEEL_OPAQUE(sockaddr);
KEEL_OPAQUE(sockaddr_in);
KEEL_OPAQUE(sockaddr_in6);
KEEL_OPAQUE(spinlock);
KEEL_OPAQUE(vm_area_struct);
KEEL_OPAQUE(work_struct);

KEEL_OPAQUE(ib_device_core);

/* Public, but struct ib_device must hash alike with and without their headers. */
KEEL_OPAQUE(ib_mad);
KEEL_OPAQUE(iw_cm_verbs);
#endif

#endif /* KEEL_COMPAT_OPAQUE_H */
