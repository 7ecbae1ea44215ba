// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The helper module that the software devices share. */
#include <compat/dma.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>

#include "device.h"
#include "task.h"

struct workqueue_struct *soft_workqueue;
IB_EXPORT_INTERNAL(soft_workqueue);

/*
 * Consumers map their buffers for this device rather than for the NIC, so that
 * a DMA address is a physical one, whatever IOMMU the NIC sits behind.
 */
struct device *soft_dma_device;

static struct device_dma_parameters dma_limits = {
	.max_segment_size = SZ_2G,
};

static int __init soft_module_init(void)
{
	/* Every copy goes through the kernel's direct mapping. */
	if (IS_ENABLED(CONFIG_HIGHMEM)) {
		pr_err("rdma_soft: software devices need a kernel without CONFIG_HIGHMEM\n");
		return -EOPNOTSUPP;
	}

	/*
	 * The tasks preempt consumers that spin on a CQ for their results, and
	 * they carry the writes that free memory.
	 */
	soft_workqueue = alloc_workqueue("rdma_soft", WQ_HIGHPRI | WQ_MEM_RECLAIM, 0);
	if (!soft_workqueue)
		return -ENOMEM;

	soft_dma_device = root_device_register("rdma_soft");
	if (IS_ERR(soft_dma_device)) {
		destroy_workqueue(soft_workqueue);
		return PTR_ERR(soft_dma_device);
	}
	soft_dma_device->dma_parms = &dma_limits;
	soft_dma_device->coherent_dma_mask = DMA_BIT_MASK(64);
	soft_dma_device->dma_mask = &soft_dma_device->coherent_dma_mask;
	compat_set_dma_coherent(soft_dma_device);
	soft_lulls_init();
	return 0;
}

static void __exit soft_module_exit(void)
{
	soft_lulls_exit();
	root_device_unregister(soft_dma_device);
	destroy_workqueue(soft_workqueue);
}

module_init(soft_module_init);
module_exit(soft_module_exit);
MODULE_DESCRIPTION("Keel: what the software RDMA devices share");
MODULE_LICENSE("Dual BSD/GPL");
