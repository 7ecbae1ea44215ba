/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * memcpy() for payloads. On an x86 without fast short strings, Linux 6.4 and
 * later copy through integer registers at any length. Vector registers do it in
 * about half the time, once there is enough to repay saving them, and so does
 * the string instruction, once there is enough to repay its start.
 */
#ifndef KEEL_COMPAT_COPY_H
#define KEEL_COMPAT_COPY_H

#include <linux/string.h>

#if defined(CONFIG_X86_64) && !defined(CONFIG_KASAN)
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

#define COMPAT_VECTOR_TOTAL	8192
#define COMPAT_VECTOR_BLOCK	256
#define COMPAT_STRING_LENGTH	512

/* Comes before copies of @total bytes. Give the result to the other two calls. */
static __always_inline bool compat_copy_begin(size_t total)
{
	if (total < COMPAT_VECTOR_TOTAL || static_cpu_has(X86_FEATURE_FSRM) ||
	    !static_cpu_has(X86_FEATURE_AVX2) || !irq_fpu_usable())
		return false;
	kernel_fpu_begin();
	return true;
}

static __always_inline void compat_copy_end(bool vectors)
{
	if (vectors) {
		asm volatile("vzeroupper");
		kernel_fpu_end();
	}
}

static __always_inline void compat_copy_block(void *to, const void *from)
{
	asm volatile(".irp n,0,1,2,3,4,5,6,7; vmovdqu \\n*32(%1), %%ymm\\n; .endr;"
		     ".irp n,0,1,2,3,4,5,6,7; vmovdqu %%ymm\\n, \\n*32(%0); .endr"
		     : : "r" (to), "r" (from) : "memory");
}

/* The odd bytes go with a last block, or word, that overlaps the others. */
static __always_inline void compat_copy(void *to, const void *from, size_t length, bool vectors)
{
	if (vectors && length >= COMPAT_VECTOR_BLOCK) {
		size_t last = length - COMPAT_VECTOR_BLOCK;
		const void *end = from + last;

		compat_copy_block(to + last, end);
		for (; from < end; from += COMPAT_VECTOR_BLOCK, to += COMPAT_VECTOR_BLOCK)
			compat_copy_block(to, from);
	} else if (length >= COMPAT_STRING_LENGTH && !static_cpu_has(X86_FEATURE_FSRM) &&
		   static_cpu_has(X86_FEATURE_REP_GOOD)) {
		size_t words = length / 8;

		memcpy(to + length - 8, from + length - 8, 8);
		asm volatile("rep movsq" : "+D" (to), "+S" (from), "+c" (words) : : "memory");
	} else {
		memcpy(to, from, length);
	}
}
#else
static inline bool compat_copy_begin(size_t total)
{
	return false;
}

static inline void compat_copy_end(bool vectors)
{
}

static inline void compat_copy(void *to, const void *from, size_t length, bool vectors)
{
	memcpy(to, from, length);
}
#endif

#endif /* KEEL_COMPAT_COPY_H */
