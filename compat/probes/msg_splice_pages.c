// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Linux 6.5 replaced the sendpage calls with this flag. */
#include <linux/socket.h>

int probe(void)
{
	return MSG_SPLICE_PAGES;
}
