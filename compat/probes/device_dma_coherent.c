// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Present where the architecture has devices that do not snoop its caches. */
#include <linux/device.h>

void probe(struct device *dev)
{
	dev->dma_coherent = true;
}
