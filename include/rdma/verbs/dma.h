/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * DMA mapping. Part of <rdma/ib_verbs.h>.
 *
 * Each function is its namesake in the kernel's DMA API, with the same rules
 * and results, applied to dma_device or replaced by the driver's dma_ops.
 */
#ifndef KEEL_RDMA_VERBS_DMA_H
#define KEEL_RDMA_VERBS_DMA_H

#include <linux/dma-mapping.h>
#include <linux/scatterlist.h>
#include <rdma/verbs/device.h>

/* DMA_ATTR_* bits. They are hints, which a device with dma_ops does not see. */
struct dma_attrs {
	unsigned long flags;
};

/* All are mandatory but dma_address and dma_len. */
struct ib_dma_mapping_ops {
	int (*mapping_error)(struct ib_device *dev, u64 dma_addr);
	u64 (*map_single)(struct ib_device *dev, void *ptr, size_t size,
			  enum dma_data_direction dir);
	void (*unmap_single)(struct ib_device *dev, u64 addr, size_t size,
			     enum dma_data_direction dir);
	u64 (*map_page)(struct ib_device *dev, struct page *page, unsigned long offset,
			size_t size, enum dma_data_direction dir);
	void (*unmap_page)(struct ib_device *dev, u64 addr, size_t size,
			   enum dma_data_direction dir);
	int (*map_sg)(struct ib_device *dev, struct scatterlist *sg, int nents,
		      enum dma_data_direction dir);
	void (*unmap_sg)(struct ib_device *dev, struct scatterlist *sg, int nents,
			 enum dma_data_direction dir);
	u64 (*dma_address)(struct ib_device *dev, struct scatterlist *sg);
	unsigned int (*dma_len)(struct ib_device *dev, struct scatterlist *sg);
	void (*sync_single_for_cpu)(struct ib_device *dev, u64 addr, size_t size,
				    enum dma_data_direction dir);
	void (*sync_single_for_device)(struct ib_device *dev, u64 addr, size_t size,
				       enum dma_data_direction dir);
	void *(*alloc_coherent)(struct ib_device *dev, size_t size, u64 *dma_handle, gfp_t flag);
	void (*free_coherent)(struct ib_device *dev, size_t size, void *cpu_addr, u64 dma_handle);
};

static inline int ib_dma_mapping_error(struct ib_device *dev, u64 dma_addr)
{
	const struct ib_dma_mapping_ops *ops = dev->dma_ops;

	return ops ? ops->mapping_error(dev, dma_addr) :
		     dma_mapping_error(dev->dma_device, dma_addr);
}

static inline u64 ib_dma_map_single_attrs(struct ib_device *dev, void *ptr, size_t size,
					  enum dma_data_direction dir, struct dma_attrs *attrs)
{
	if (dev->dma_ops)
		return dev->dma_ops->map_single(dev, ptr, size, dir);
	return dma_map_single_attrs(dev->dma_device, ptr, size, dir, attrs ? attrs->flags : 0);
}

static inline void ib_dma_unmap_single_attrs(struct ib_device *dev, u64 addr, size_t size,
					     enum dma_data_direction dir, struct dma_attrs *attrs)
{
	if (dev->dma_ops)
		dev->dma_ops->unmap_single(dev, addr, size, dir);
	else
		dma_unmap_single_attrs(dev->dma_device, addr, size, dir, attrs ? attrs->flags : 0);
}

static inline u64 ib_dma_map_single(struct ib_device *dev, void *ptr, size_t size,
				    enum dma_data_direction dir)
{
	return ib_dma_map_single_attrs(dev, ptr, size, dir, NULL);
}

static inline void ib_dma_unmap_single(struct ib_device *dev, u64 addr, size_t size,
				       enum dma_data_direction dir)
{
	ib_dma_unmap_single_attrs(dev, addr, size, dir, NULL);
}

static inline u64 ib_dma_map_page(struct ib_device *dev, struct page *page, unsigned long offset,
				  size_t size, enum dma_data_direction dir)
{
	const struct ib_dma_mapping_ops *ops = dev->dma_ops;

	return ops ? ops->map_page(dev, page, offset, size, dir) :
		     dma_map_page(dev->dma_device, page, offset, size, dir);
}

static inline void ib_dma_unmap_page(struct ib_device *dev, u64 addr, size_t size,
				     enum dma_data_direction dir)
{
	if (dev->dma_ops)
		dev->dma_ops->unmap_page(dev, addr, size, dir);
	else
		dma_unmap_page(dev->dma_device, addr, size, dir);
}

static inline int ib_dma_map_sg_attrs(struct ib_device *dev, struct scatterlist *sg, int nents,
				      enum dma_data_direction dir, struct dma_attrs *attrs)
{
	if (dev->dma_ops)
		return dev->dma_ops->map_sg(dev, sg, nents, dir);
	return dma_map_sg_attrs(dev->dma_device, sg, nents, dir, attrs ? attrs->flags : 0);
}

static inline void ib_dma_unmap_sg_attrs(struct ib_device *dev, struct scatterlist *sg, int nents,
					 enum dma_data_direction dir, struct dma_attrs *attrs)
{
	if (dev->dma_ops)
		dev->dma_ops->unmap_sg(dev, sg, nents, dir);
	else
		dma_unmap_sg_attrs(dev->dma_device, sg, nents, dir, attrs ? attrs->flags : 0);
}

static inline int ib_dma_map_sg(struct ib_device *dev, struct scatterlist *sg, int nents,
				enum dma_data_direction dir)
{
	return ib_dma_map_sg_attrs(dev, sg, nents, dir, NULL);
}

static inline void ib_dma_unmap_sg(struct ib_device *dev, struct scatterlist *sg, int nents,
				   enum dma_data_direction dir)
{
	ib_dma_unmap_sg_attrs(dev, sg, nents, dir, NULL);
}

static inline u64 ib_sg_dma_address(struct ib_device *dev, struct scatterlist *sg)
{
	const struct ib_dma_mapping_ops *ops = dev->dma_ops;

	return ops && ops->dma_address ? ops->dma_address(dev, sg) : sg_dma_address(sg);
}

static inline unsigned int ib_sg_dma_len(struct ib_device *dev, struct scatterlist *sg)
{
	const struct ib_dma_mapping_ops *ops = dev->dma_ops;

	return ops && ops->dma_len ? ops->dma_len(dev, sg) : sg_dma_len(sg);
}

static inline void ib_dma_sync_single_for_cpu(struct ib_device *dev, u64 addr, size_t size,
					      enum dma_data_direction dir)
{
	if (dev->dma_ops)
		dev->dma_ops->sync_single_for_cpu(dev, addr, size, dir);
	else
		dma_sync_single_for_cpu(dev->dma_device, addr, size, dir);
}

static inline void ib_dma_sync_single_for_device(struct ib_device *dev, u64 addr, size_t size,
						 enum dma_data_direction dir)
{
	if (dev->dma_ops)
		dev->dma_ops->sync_single_for_device(dev, addr, size, dir);
	else
		dma_sync_single_for_device(dev->dma_device, addr, size, dir);
}

static inline void *ib_dma_alloc_coherent(struct ib_device *dev, size_t size, u64 *dma_handle,
					  gfp_t flag)
{
	dma_addr_t addr = 0;
	void *memory;

	if (dev->dma_ops)
		return dev->dma_ops->alloc_coherent(dev, size, dma_handle, flag);

	memory = dma_alloc_coherent(dev->dma_device, size, &addr, flag);
	*dma_handle = addr;
	return memory;
}

static inline void ib_dma_free_coherent(struct ib_device *dev, size_t size, void *memory,
					u64 dma_handle)
{
	if (dev->dma_ops)
		dev->dma_ops->free_coherent(dev, size, memory, dma_handle);
	else
		dma_free_coherent(dev->dma_device, size, memory, dma_handle);
}

#endif /* KEEL_RDMA_VERBS_DMA_H */
