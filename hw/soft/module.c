// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The helper module that the software devices share. */
#include <compat/dma.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>

#include "device.h"
#include "task.h"

struct workqueue_struct *soft_data_queue;
IB_EXPORT_INTERNAL(soft_data_queue);

struct workqueue_struct *soft_control_queue;
IB_EXPORT_INTERNAL(soft_control_queue);

/*
 * Consumers map their buffers for this device rather than for the NIC, so that
 * a DMA address is a physical one, whatever IOMMU the NIC sits behind.
 */
struct device *soft_dma_device;

static struct device_dma_parameters dma_limits = {
	.max_segment_size = SZ_2G,
};

static int register_dma_device(void)
{
	struct device *dev = root_device_register("rdma_soft");

	if (IS_ERR(dev))
		return PTR_ERR(dev);
	dev->dma_parms = &dma_limits;
	dev->coherent_dma_mask = DMA_BIT_MASK(64);
	dev->dma_mask = &dev->coherent_dma_mask;
	compat_set_dma_coherent(dev);
	soft_dma_device = dev;
	return 0;
}

static int __init soft_module_init(void)
{
	int err = -ENOMEM;

	/* Every copy goes through the kernel's direct mapping. */
	if (IS_ENABLED(CONFIG_HIGHMEM)) {
		pr_err("rdma_soft: software devices need a kernel without CONFIG_HIGHMEM\n");
		return -EOPNOTSUPP;
	}

	/* Data tasks must preempt consumers that spin on a CQ for their results. */
	soft_data_queue = alloc_workqueue("rdma_soft", WQ_HIGHPRI | WQ_MEM_RECLAIM, 0);
	if (!soft_data_queue)
		return -ENOMEM;
	soft_control_queue = alloc_workqueue("rdma_soft_control", WQ_MEM_RECLAIM, 0);
	if (!soft_control_queue)
		goto destroy_data_queue;
	err = register_dma_device();
	if (err)
		goto destroy_control_queue;
	soft_lulls_init();
	return 0;

destroy_control_queue:
	destroy_workqueue(soft_control_queue);
destroy_data_queue:
	destroy_workqueue(soft_data_queue);
	return err;
}

static void __exit soft_module_exit(void)
{
	soft_lulls_exit();
	root_device_unregister(soft_dma_device);
	destroy_workqueue(soft_control_queue);
	destroy_workqueue(soft_data_queue);
}

module_init(soft_module_init);
module_exit(soft_module_exit);
MODULE_DESCRIPTION("Keel: what the software RDMA devices share");
MODULE_LICENSE("Dual BSD/GPL");
