/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef KEEL_COMPAT_COPY_H
#define KEEL_COMPAT_COPY_H

#include <linux/string.h>

#if defined(CONFIG_X86_64) && !defined(CONFIG_KASAN)
#include <asm/cpufeature.h>

/*
 * memcpy() for payloads. Since Linux 6.4 the x86 one is a register loop, at
 * any length, unless the CPU has fast short strings. The string instruction
 * that copy_page() and copy_to_user() use is quicker once it has started up.
 */
static __always_inline void compat_copy_bulk(void *to, const void *from, size_t length)
{
	if (length >= 512 && !static_cpu_has(X86_FEATURE_FSRM) &&
	    static_cpu_has(X86_FEATURE_REP_GOOD)) {
		size_t words = length / 8;

		/* The odd bytes go with a word that overlaps the others. */
		memcpy(to + length - 8, from + length - 8, 8);
		asm volatile("rep movsq" : "+D" (to), "+S" (from), "+c" (words) : : "memory");
	} else {
		memcpy(to, from, length);
	}
}
#else
#define compat_copy_bulk memcpy
#endif

#endif /* KEEL_COMPAT_COPY_H */
