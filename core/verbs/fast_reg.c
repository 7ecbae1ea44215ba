// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Page lists for fast registration. */

#include <rdma/ib_verbs.h>

struct ib_fast_reg_page_list *ib_alloc_fast_reg_page_list(struct ib_device *device,
							  int page_list_len)
{
	struct ib_fast_reg_page_list *list;

	if (!device->alloc_fast_reg_page_list)
		return ERR_PTR(IB_NO_METHOD);
	if (page_list_len < 0)
		return ERR_PTR(-EINVAL);

	list = device->alloc_fast_reg_page_list(device, page_list_len);
	if (!IS_ERR(list)) {
		list->device = device;
		list->max_page_list_len = page_list_len;
	}
	return list;
}
IB_EXPORT(ib_alloc_fast_reg_page_list);

void ib_free_fast_reg_page_list(struct ib_fast_reg_page_list *page_list)
{
	page_list->device->free_fast_reg_page_list(page_list);
}
IB_EXPORT(ib_free_fast_reg_page_list);

/* A region being put together. */
struct region {
	struct ib_fast_reg_page_list *list;
	unsigned int page_shift;
	unsigned int pages;
	u32 length;
	u64 start;
	u64 end;			/* DMA address just past the last byte */
};

/* Takes the whole range or nothing. */
static bool extend(struct region *region, u64 address, u32 length)
{
	const u64 page_size = 1ULL << region->page_shift;
	u64 page = round_down(address, page_size);
	u64 count;

	if (region->length && address == region->end)
		page = round_up(address, page_size);	/* a shared page is listed already */
	else if (region->length && !IS_ALIGNED(address | region->end, page_size))
		return false;

	count = (round_up(address + length, page_size) - page) >> region->page_shift;
	if (count > region->list->max_page_list_len - region->pages ||
	    length > U32_MAX - region->length)
		return false;

	for (; count; count--, page += page_size)
		region->list->page_list[region->pages++] = page;
	if (!region->length)
		region->start = address;
	region->length += length;
	region->end = address + length;
	return true;
}

int ib_sg_to_fast_reg(struct ib_send_wr *wr, struct ib_fast_reg_page_list *list,
		      struct scatterlist *sg, int nents, unsigned int page_shift)
{
	struct region region = { .list = list, .page_shift = page_shift };
	struct scatterlist *entry;
	int taken;

	if (page_shift >= BITS_PER_TYPE(u64))
		return -EINVAL;

	for_each_sg(sg, entry, nents, taken) {
		u32 length = ib_sg_dma_len(list->device, entry);

		if (length && !extend(&region, ib_sg_dma_address(list->device, entry), length))
			break;
	}
	if (!region.length)
		return -EINVAL;

	wr->opcode = IB_WR_FAST_REG_MR;
	wr->wr.fast_reg.iova_start = region.start;
	wr->wr.fast_reg.page_list = list;
	wr->wr.fast_reg.page_shift = page_shift;
	wr->wr.fast_reg.page_list_len = region.pages;
	wr->wr.fast_reg.length = region.length;
	return taken;
}
IB_EXPORT(ib_sg_to_fast_reg);
