/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The verbs that go straight to the driver. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_DATAPATH_H
#define KEEL_RDMA_VERBS_DATAPATH_H

#include <linux/errno.h>
#include <rdma/verbs/device.h>

/* What a verb returns in the kernel when the driver lacks its method. */
#define IB_NO_METHOD (-ENOSYS)

/**
 * ib_post_send() - Queue work on a send queue
 * @qp: the QP
 * @send_wr: a list of requests, which may be reused on return
 * @bad_send_wr: on failure, receives the first request that was not queued
 *
 * Context: Any.
 * Return: 0 or the driver's error.
 */
static inline int ib_post_send(struct ib_qp *qp, struct ib_send_wr *send_wr,
			       struct ib_send_wr **bad_send_wr)
{
	return qp->device->post_send(qp, send_wr, bad_send_wr);
}

/**
 * ib_post_recv() - Queue buffers on a receive queue
 * @qp: the QP
 * @recv_wr: a list of requests, which may be reused on return
 * @bad_recv_wr: on failure, receives the first request that was not queued
 *
 * Context: Any.
 * Return: 0 or the driver's error.
 */
static inline int ib_post_recv(struct ib_qp *qp, struct ib_recv_wr *recv_wr,
			       struct ib_recv_wr **bad_recv_wr)
{
	return qp->device->post_recv(qp, recv_wr, bad_recv_wr);
}

/**
 * ib_post_srq_recv() - Queue buffers on a shared receive queue
 * @srq: the queue
 * @recv_wr: a list of requests, which may be reused on return
 * @bad_recv_wr: on failure, receives the first request that was not queued
 *
 * Context: Any.
 * Return: 0 or the driver's error.
 */
static inline int ib_post_srq_recv(struct ib_srq *srq, struct ib_recv_wr *recv_wr,
				   struct ib_recv_wr **bad_recv_wr)
{
	return srq->device->post_srq_recv(srq, recv_wr, bad_recv_wr);
}

/**
 * ib_poll_cq() - Take completions from a queue
 * @cq: the queue
 * @num_entries: room in @wc
 * @wc: receives them, oldest first
 *
 * Context: Any.
 * Return: how many were taken, or the driver's error.
 */
static inline int ib_poll_cq(struct ib_cq *cq, int num_entries, struct ib_wc *wc)
{
	return cq->device->poll_cq(cq, num_entries, wc);
}

/**
 * ib_peek_cq() - Count completions without taking them
 * @cq: the queue
 * @wc_cnt: where to stop counting
 *
 * Context: Any.
 * Return: the count, -ENOSYS, or the driver's error.
 */
static inline int ib_peek_cq(struct ib_cq *cq, int wc_cnt)
{
	if (!cq->device->peek_cq)
		return IB_NO_METHOD;
	return cq->device->peek_cq(cq, wc_cnt);
}

/**
 * ib_req_notify_cq() - Ask for one call of the completion handler
 * @cq: the queue
 * @flags: IB_CQ_NEXT_COMP or IB_CQ_SOLICITED, and perhaps IB_CQ_REPORT_MISSED_EVENTS
 *
 * Completions that are already queued need not cause the call.
 *
 * Context: Any.
 * Return: 0 or the driver's error. With IB_CQ_REPORT_MISSED_EVENTS, a positive
 * value if the queue may hold such completions and must be polled again.
 */
static inline int ib_req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	return cq->device->req_notify_cq(cq, flags);
}

/**
 * ib_req_ncomp_notif() - Ask for a call once several completions are queued
 * @cq: the queue
 * @wc_cnt: how many
 *
 * Context: Any.
 * Return: 0, -ENOSYS, or the driver's error.
 */
static inline int ib_req_ncomp_notif(struct ib_cq *cq, int wc_cnt)
{
	if (!cq->device->req_ncomp_notif)
		return IB_NO_METHOD;
	return cq->device->req_ncomp_notif(cq, wc_cnt);
}

/**
 * ib_bind_mw() - Queue the binding of a type 1 window to part of a region
 * @qp: the QP whose send queue carries the request
 * @mw: the window, whose rkey changes
 * @mw_bind: the range and its access
 *
 * Context: Any.
 * Return: 0, -ENOSYS, or the driver's error.
 */
static inline int ib_bind_mw(struct ib_qp *qp, struct ib_mw *mw, struct ib_mw_bind *mw_bind)
{
	if (!mw->device->bind_mw)
		return IB_NO_METHOD;
	return mw->device->bind_mw(qp, mw, mw_bind);
}

/**
 * ib_map_phys_fmr() - Map pages into an FMR, changing its keys
 * @fmr: the region
 * @page_list: DMA addresses
 * @list_len: how many
 * @iova: the address of the region's first byte
 *
 * Context: Any.
 * Return: 0 or the driver's error.
 */
static inline int ib_map_phys_fmr(struct ib_fmr *fmr, u64 *page_list, int list_len, u64 iova)
{
	return fmr->device->map_phys_fmr(fmr, page_list, list_len, iova);
}

#endif /* KEEL_RDMA_VERBS_DATAPATH_H */
