// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Linux 6.14 made crc32c() an inline that calls the architecture's code directly. */
#include <linux/crc32c.h>

/* This definition clashes with the inline one. */
u32 crc32c(u32 crc, const void *address, unsigned int length)
{
	return crc;
}
