/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Memory regions and windows. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_MR_H
#define KEEL_RDMA_VERBS_MR_H

#include <linux/atomic.h>
#include <linux/list.h>
#include <rdma/ib_abi.h>

struct ib_send_wr;
struct scatterlist;

/* A region with remote write or atomic access needs local write access too. */
enum ib_access_flags {
	IB_ACCESS_LOCAL_WRITE	= 1 << 0,
	IB_ACCESS_REMOTE_WRITE	= 1 << 1,
	IB_ACCESS_REMOTE_READ	= 1 << 2,
	IB_ACCESS_REMOTE_ATOMIC	= 1 << 3,
	IB_ACCESS_MW_BIND	= 1 << 4,
	IB_ZERO_BASED		= 1 << 5,
};

struct ib_mr {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_uobject *uobject;
	u32 lkey;			/* set by the driver */
	u32 rkey;			/* set by the driver */
	atomic_t usecnt;		/* bound windows, counted by the driver */
	u64 iova;			/* as registered; 0 for DMA and fast regions */
	u64 length;			/* likewise */
	u64 reserved[4];
	struct ib_core_room core;
};

struct ib_phys_buf {
	u64 addr;
	u64 size;
};

struct ib_mr_attr {
	struct ib_pd *pd;
	u64 device_virt_addr;
	u64 size;
	int mr_access_flags;
	u32 lkey;
	u32 rkey;
};

enum ib_mr_rereg_flags {
	IB_MR_REREG_TRANS	= 1 << 0,
	IB_MR_REREG_PD		= 1 << 1,
	IB_MR_REREG_ACCESS	= 1 << 2,
};

struct ib_fast_reg_page_list {
	struct ib_device *device;
	u64 *page_list;			/* DMA addresses */
	unsigned int max_page_list_len;
};

enum ib_mw_type {
	IB_MW_TYPE_1 = 1,		/* bound by ib_bind_mw() */
	IB_MW_TYPE_2 = 2,		/* bound by IB_WR_BIND_MW */
};

struct ib_mw {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_uobject *uobject;
	u32 rkey;			/* set by the driver */
	enum ib_mw_type type;
	u64 reserved[2];
};

struct ib_mw_bind {
	struct ib_mr *mr;
	u64 wr_id;
	u64 addr;
	u32 length;
	int send_flags;
	int mw_access_flags;
};

struct ib_mw_bind_info {
	struct ib_mr *mr;
	u64 addr;
	u64 length;
	int mw_access_flags;
};

struct ib_fmr_attr {
	int max_pages;
	int max_maps;
	u8 page_shift;
};

struct ib_fmr {
	struct ib_device *device;
	struct ib_pd *pd;
	struct list_head list;		/* the consumer's, for ib_unmap_fmr() */
	u32 lkey;
	u32 rkey;
	u64 reserved[2];
};

/**
 * ib_get_dma_mr() - Create a region that covers every DMA address
 * @pd: its domain
 * @mr_access_flags: &enum ib_access_flags; remote access exposes all memory
 *
 * Context: May sleep.
 * Return: the region, for ib_dereg_mr(), or an ERR_PTR(): -EINVAL for
 * inconsistent flags, or the driver's error.
 */
struct ib_mr *ib_get_dma_mr(struct ib_pd *pd, int mr_access_flags);

/**
 * ib_reg_phys_mr() - Create a region from a list of DMA ranges
 * @pd: its domain
 * @phys_buf_array: the ranges, in order
 * @num_phys_buf: how many
 * @mr_access_flags: &enum ib_access_flags
 * @iova_start: the address wanted for its first byte; receives the one granted
 *
 * Context: May sleep.
 * Return: the region, for ib_dereg_mr(), or an ERR_PTR(): -ENOSYS, -EINVAL for
 * inconsistent flags or an empty list, or the driver's error.
 */
struct ib_mr *ib_reg_phys_mr(struct ib_pd *pd, struct ib_phys_buf *phys_buf_array,
			     int num_phys_buf, int mr_access_flags, u64 *iova_start);

/**
 * ib_rereg_phys_mr() - Change a physical region in place
 * @mr: the region
 * @mr_rereg_mask: &enum ib_mr_rereg_flags, saying which arguments apply
 * @pd: the new domain
 * @phys_buf_array: the new ranges
 * @num_phys_buf: how many
 * @mr_access_flags: the new access
 * @iova_start: as for ib_reg_phys_mr()
 *
 * Context: May sleep.
 * Return: 0, -EBUSY while a window is bound to it, or an error as from
 * ib_reg_phys_mr().
 */
int ib_rereg_phys_mr(struct ib_mr *mr, int mr_rereg_mask, struct ib_pd *pd,
		     struct ib_phys_buf *phys_buf_array, int num_phys_buf,
		     int mr_access_flags, u64 *iova_start);

/**
 * ib_query_mr() - Read a region's attributes
 * @mr: the region
 * @mr_attr: the answer
 *
 * Context: May sleep.
 * Return: 0, -ENOSYS, or the driver's error.
 */
int ib_query_mr(struct ib_mr *mr, struct ib_mr_attr *mr_attr);

/**
 * ib_dereg_mr() - Destroy a region
 * @mr: the region, which survives a failure; after success its memory is not accessed
 *
 * Context: May sleep.
 * Return: 0, -EBUSY while a window is bound to it, or the driver's error.
 */
int ib_dereg_mr(struct ib_mr *mr);

/**
 * ib_alloc_fast_reg_mr() - Create an empty region for IB_WR_FAST_REG_MR to fill
 * @pd: its domain
 * @max_page_list_len: the most pages that it will hold
 *
 * Context: May sleep.
 * Return: the region, for ib_dereg_mr(), or an ERR_PTR(): -ENOSYS, -EINVAL for
 * a negative length, or the driver's error.
 */
struct ib_mr *ib_alloc_fast_reg_mr(struct ib_pd *pd, int max_page_list_len);

/**
 * ib_alloc_fast_reg_page_list() - Allocate a page list for IB_WR_FAST_REG_MR
 * @device: the device
 * @page_list_len: the least number of entries
 *
 * The device owns the list from the posting of a request until its completion.
 *
 * Context: May sleep.
 * Return: the list, for ib_free_fast_reg_page_list(), or an ERR_PTR(): -ENOSYS,
 * -EINVAL for a negative length, or the driver's error.
 */
struct ib_fast_reg_page_list *ib_alloc_fast_reg_page_list(struct ib_device *device,
							  int page_list_len);

/**
 * ib_free_fast_reg_page_list() - Free a page list
 * @page_list: a list that no outstanding request names
 *
 * Context: May sleep.
 */
void ib_free_fast_reg_page_list(struct ib_fast_reg_page_list *page_list);

/**
 * ib_sg_to_fast_reg() - Describe a scatterlist in a fast-register request
 * @wr: receives the opcode and all of wr.fast_reg but access_flags and rkey
 * @list: receives the pages
 * @sg: a DMA-mapped scatterlist
 * @nents: its mapped entries
 * @page_shift: log2 of the region's page size
 *
 * Takes whole entries for as long as they make one region: it stops at a gap
 * that is not on a page boundary, when @list is full, and short of 4 GiB. The
 * region's address is the DMA address of its first byte.
 *
 * Context: Any.
 * Return: the entries taken, or -EINVAL if not even one can be.
 */
int ib_sg_to_fast_reg(struct ib_send_wr *wr, struct ib_fast_reg_page_list *list,
		      struct scatterlist *sg, int nents, unsigned int page_shift);

/**
 * ib_update_fast_reg_key() - Choose the low byte of a region's next keys
 * @mr: an invalid fast region
 * @newkey: the byte
 *
 * Context: Any.
 */
static inline void ib_update_fast_reg_key(struct ib_mr *mr, u8 newkey)
{
	mr->lkey = (mr->lkey & ~0xffU) + newkey;
	mr->rkey = (mr->rkey & ~0xffU) + newkey;
}

/**
 * ib_inc_rkey() - Step the low byte of a key
 * @rkey: the key
 *
 * Return: the next key of the same region or window.
 */
static inline u32 ib_inc_rkey(u32 rkey)
{
	return (rkey & ~0xffU) + ((rkey + 1) & 0xff);
}

/**
 * ib_alloc_mw() - Create a type 1 memory window
 * @pd: its domain
 *
 * Context: May sleep.
 * Return: the window, for ib_dealloc_mw(), or an ERR_PTR(): -ENOSYS or the
 * driver's error.
 */
struct ib_mw *ib_alloc_mw(struct ib_pd *pd);

/**
 * ib_alloc_mw_type2() - Create a type 2 memory window
 * @pd: its domain
 *
 * Context: May sleep.
 * Return: as ib_alloc_mw().
 */
struct ib_mw *ib_alloc_mw_type2(struct ib_pd *pd);

/**
 * ib_dealloc_mw() - Destroy a memory window
 * @mw: the window, which survives a failure
 *
 * Context: May sleep.
 * Return: 0 or the driver's error.
 */
int ib_dealloc_mw(struct ib_mw *mw);

/**
 * ib_alloc_fmr() - Create an empty region for ib_map_phys_fmr() to fill
 * @pd: its domain
 * @mr_access_flags: &enum ib_access_flags
 * @fmr_attr: its limits
 *
 * Context: May sleep.
 * Return: the region, for ib_dealloc_fmr(), or an ERR_PTR(): -ENOSYS, -EINVAL
 * for inconsistent flags, or the driver's error.
 */
struct ib_fmr *ib_alloc_fmr(struct ib_pd *pd, int mr_access_flags, struct ib_fmr_attr *fmr_attr);

/**
 * ib_unmap_fmr() - Revoke the mappings of some FMRs
 * @fmr_list: FMRs of one device, linked by their list fields; may be empty
 *
 * Context: May sleep.
 * Return: 0 or the driver's error.
 */
int ib_unmap_fmr(struct list_head *fmr_list);

/**
 * ib_dealloc_fmr() - Destroy an unmapped FMR
 * @fmr: the region, which survives a failure
 *
 * Context: May sleep.
 * Return: 0 or the driver's error.
 */
int ib_dealloc_fmr(struct ib_fmr *fmr);

#endif /* KEEL_RDMA_VERBS_MR_H */
