/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Work requests. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_WR_H
#define KEEL_RDMA_VERBS_WR_H

#include <rdma/verbs/mr.h>

enum ib_wr_opcode {
	IB_WR_RDMA_WRITE			= 0,
	IB_WR_RDMA_WRITE_WITH_IMM		= 1,
	IB_WR_SEND				= 2,
	IB_WR_SEND_WITH_IMM			= 3,
	IB_WR_RDMA_READ				= 4,
	IB_WR_ATOMIC_CMP_AND_SWP		= 5,
	IB_WR_ATOMIC_FETCH_AND_ADD		= 6,
	IB_WR_LOCAL_INV				= 7,
	IB_WR_BIND_MW				= 8,
	IB_WR_SEND_WITH_INV			= 9,
	IB_WR_LSO				= 10,
	IB_WR_RDMA_READ_WITH_INV		= 11,
	IB_WR_MASKED_ATOMIC_CMP_AND_SWP		= 12,
	IB_WR_MASKED_ATOMIC_FETCH_AND_ADD	= 13,
	IB_WR_FLUSH				= 14,
	IB_WR_ATOMIC_WRITE			= 15,
	/* Unknown to user space */
	IB_WR_FAST_REG_MR			= 0x20,
};

enum ib_send_flags {
	IB_SEND_FENCE		= 1 << 0,
	IB_SEND_SIGNALED	= 1 << 1,
	IB_SEND_SOLICITED	= 1 << 2,
	IB_SEND_INLINE		= 1 << 3,
	IB_SEND_IP_CSUM		= 1 << 4,
};

struct ib_sge {
	u64 addr;
	u32 length;
	u32 lkey;
};

struct ib_send_wr {
	struct ib_send_wr *next;
	union {
		u64 wr_id;
		struct ib_cqe *wr_cqe;
	};
	struct ib_sge *sg_list;
	int num_sge;
	enum ib_wr_opcode opcode;
	int send_flags;
	union {
		__be32 imm_data;
		u32 invalidate_rkey;
	} ex;
	union {
		struct {
			u64 remote_addr;
			u32 rkey;
		} rdma;
		struct {
			u64 remote_addr;
			u64 compare_add;
			u64 swap;
			u64 compare_add_mask;
			u64 swap_mask;
			u32 rkey;
		} atomic;
		struct {
			struct ib_ah *ah;
			void *header;		/* this and the next two: IB_WR_LSO */
			int hlen;
			int mss;
			u32 remote_qpn;
			u32 remote_qkey;
			u16 pkey_index;		/* from QP1 */
			u8 port_num;		/* of a directed-route SMP at a switch */
		} ud;
		struct {
			u64 iova_start;
			struct ib_fast_reg_page_list *page_list;
			unsigned int page_shift;
			unsigned int page_list_len;
			u32 length;
			int access_flags;
			u32 rkey;
		} fast_reg;
		struct {
			struct ib_mw *mw;
			u32 rkey;		/* the window's key once bound */
			struct ib_mw_bind_info bind_info;
		} bind_mw;
		u64 reserved[7];
	} wr;
	u32 xrc_remote_srq_num;
	u32 reserved;
};

struct ib_recv_wr {
	struct ib_recv_wr *next;
	union {
		u64 wr_id;
		struct ib_cqe *wr_cqe;
	};
	struct ib_sge *sg_list;
	int num_sge;
};

#endif /* KEEL_RDMA_VERBS_WR_H */
