// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Linux 6.13 replaced hrtimer_init(). */
#include <linux/hrtimer.h>

void probe(struct hrtimer *timer)
{
	hrtimer_setup(timer, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
}
