// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Since Linux 6.12 a buffer's fragments may lie in another device's memory. */
#include <linux/skbuff.h>

bool probe(const struct sk_buff *skb)
{
	return skb_frags_readable(skb);
}
