/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef KEEL_COMPAT_DMA_H
#define KEEL_COMPAT_DMA_H

#include <linux/device.h>

/* Architectures on which all DMA is coherent have no such field. */
static inline void compat_set_dma_coherent(struct device *dev)
{
#ifdef HAVE_DEVICE_DMA_COHERENT
	dev->dma_coherent = true;
#endif
}

#endif /* KEEL_COMPAT_DMA_H */
