/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef KEEL_COMPAT_CRC32C_H
#define KEEL_COMPAT_CRC32C_H

#include <linux/crc32c.h>

#if defined(CONFIG_X86_64) && defined(HAVE_CRC32C_BY_CRYPTO_API)
#include <asm/cpufeature.h>

/* From this length the library interleaves three streams, which is worth the call. */
#define COMPAT_CRC32C_LONG	512

/*
 * The library reaches the CPU's instruction through the crypto API, and for a
 * header or a small message the way there costs more than the CRC.
 */
static inline u32 compat_crc32c(u32 seed, const void *data, unsigned int length)
{
	const u8 *byte = data, *end = byte + length;
	u64 crc = seed;

	if (length >= COMPAT_CRC32C_LONG || !static_cpu_has(X86_FEATURE_XMM4_2))
		return crc32c(seed, data, length);
	for (; end - byte >= 8; byte += 8)
		asm("crc32q %1, %0" : "+r" (crc) : "m" (*(const u64 *)byte));
	if (end - byte >= 4) {
		asm("crc32l %1, %k0" : "+r" (crc) : "m" (*(const u32 *)byte));
		byte += 4;
	}
	for (; byte < end; byte++)
		asm("crc32b %1, %k0" : "+r" (crc) : "m" (*byte));
	return crc;
}
#else
#define compat_crc32c crc32c
#endif

#endif /* KEEL_COMPAT_CRC32C_H */
