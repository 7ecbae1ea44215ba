// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A QP's life: creation, the engine that runs it, its ending, and destruction. */
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "connect.h"
#include "qp.h"
#include "terminate.h"

#define QPNS		XA_LIMIT(2, SIW_MAX_QPS + 1)
#define SWEEP_INTERVAL	(HZ / 5)

static void sweep_ended_qps(struct work_struct *work);

/*
 * Posting a receive never enters the kernel, so user QPs in the error state
 * are looked at now and then for more to flush.
 */
static LIST_HEAD(ended_qps);
static DEFINE_MUTEX(ended_qps_lock);
static DECLARE_DELAYED_WORK(sweeper, sweep_ended_qps);

static void sweep_ended_qps(struct work_struct *work)
{
	struct siw_qp *qp;

	mutex_lock(&ended_qps_lock);
	list_for_each_entry(qp, &ended_qps, ended_node)
		if (siw_rq_has_work(&qp->rq))
			soft_task_kick(&qp->task);
	if (!list_empty(&ended_qps))
		queue_delayed_work(soft_control_queue, &sweeper, SWEEP_INTERVAL);
	mutex_unlock(&ended_qps_lock);
}

static void start_sweeping(struct siw_qp *qp)
{
	mutex_lock(&ended_qps_lock);
	list_add(&qp->ended_node, &ended_qps);
	queue_delayed_work(soft_control_queue, &sweeper, SWEEP_INTERVAL);
	mutex_unlock(&ended_qps_lock);
}

static void stop_sweeping(struct siw_qp *qp)
{
	lockdep_assert_held(&qp->lock);
	if (list_empty(&qp->ended_node))
		return;
	mutex_lock(&ended_qps_lock);
	list_del_init(&qp->ended_node);
	mutex_unlock(&ended_qps_lock);
}

void siw_qps_exit(void)
{
	cancel_delayed_work_sync(&sweeper);
}

static bool record_ending(struct siw_qp *qp, u32 ending)
{
	return !cmpxchg(&qp->ending, 0, ending);
}

/* Call with the QP's lock or its link's. The first cause stands. */
void siw_qp_end(struct siw_qp *qp, u32 ending)
{
	if (record_ending(qp, ending))
		soft_task_kick(&qp->task);
}

static void close_link(struct siw_qp *qp)
{
	lockdep_assert_held(&qp->lock);
	if (!qp->link)
		return;
	qp->link->ops->close(qp);
	qp->link = NULL;
	siw_report_ending(qp);
}

static void enter_error_state(struct siw_qp *qp)
{
	enum siw_reason reason = SIW_DETAIL(qp->ending);
	enum siw_cause cause = SIW_CAUSE(qp->ending);

	if (cause == SIW_TERMINATED) {
		siw_sq_blame(qp, siw_reason_status(reason));
		siw_count(qp->dev, SIW_COUNT_TERMINATES_RECEIVED, 1);
	} else if (cause == SIW_FAULT) {
		siw_count(qp->dev, SIW_COUNT_TERMINATES_SENT, 1);
	}
	close_link(qp);
	qp->stage = SIW_ENDED;

	if (cause == SIW_TERMINATED || cause == SIW_FAULT)
		soft_events_raise(&qp->events, siw_reason_event(reason));
	if (qp->ib.srq) {
		siw_rq_flush(qp);
		soft_events_raise(&qp->events, IB_EVENT_QP_LAST_WQE_REACHED);
	} else if (qp->user) {
		start_sweeping(qp);
	}
}

static void wind_up(struct siw_qp *qp)
{
	if (qp->stage == SIW_DESTROYED)
		return;
	if (qp->stage != SIW_ENDED)
		enter_error_state(qp);
	siw_sq_flush(qp);
	siw_rq_flush(qp);
}

/* The engine. */
void siw_qp_run(struct siw_qp *qp)
{
	lockdep_assert_held(&qp->lock);
	if (qp->link && !siw_qp_ending(qp))
		qp->link->ops->run(qp);
	if (siw_qp_ending(qp))
		wind_up(qp);
}

static void run_task(struct work_struct *work)
{
	struct siw_qp *qp = container_of(work, struct siw_qp, task.work);
	unsigned int flags = memalloc_noio_save();

	mutex_lock(&qp->lock);
	siw_qp_run(qp);
	mutex_unlock(&qp->lock);
	memalloc_noio_restore(flags);
}

static int siw_doorbell(struct ib_qp *ibqp)
{
	struct siw_qp *qp = to_siw_qp(ibqp);

	if (!mutex_trylock(&qp->lock)) {
		soft_task_kick(&qp->task);
		return 0;
	}
	if (qp->link && qp->link->ops->doorbell && !siw_qp_ending(qp))
		qp->link->ops->doorbell(qp);
	else
		siw_qp_run(qp);
	mutex_unlock(&qp->lock);
	return 0;
}

/* A graceful close first sends what has been posted, as far as it can at once. */
static void end_by_consumer(struct siw_qp *qp, enum siw_cause cause)
{
	if (cause == SIW_CLOSED && qp->stage == SIW_CONNECTED && !siw_qp_ending(qp))
		qp->link->ops->run(qp);
	record_ending(qp, cause);
}

/* Ends the connection, and drops the work requests without completing them. */
static void empty_silently(struct siw_qp *qp, enum siw_cause cause)
{
	end_by_consumer(qp, cause);
	qp->sq.silent = true;
	close_link(qp);
	stop_sweeping(qp);
	if (!qp->user) {
		siw_cq_forget(to_siw_cq(qp->ib.send_cq), &qp->ib);
		siw_cq_forget(to_siw_cq(qp->ib.recv_cq), &qp->ib);
	}
}

static void reset(struct siw_qp *qp)
{
	empty_silently(qp, SIW_ABORTED);
	siw_sq_flush(qp);
	siw_rq_discard(qp);
	qp->sq.silent = false;
	qp->stage = SIW_IDLE;
	qp->idle_state = IB_QPS_RESET;
	WRITE_ONCE(qp->ending, 0);
}

static int change_state(struct siw_qp *qp, enum ib_qp_state state)
{
	switch (state) {
	case IB_QPS_RESET:
		reset(qp);
		return 0;
	case IB_QPS_INIT:
	case IB_QPS_RTR:
	case IB_QPS_RTS:
		/* Only the connection manager can make an iWARP QP ready. */
		qp->idle_state = state;
		return qp->stage == SIW_ENDED ? -EINVAL : 0;
	case IB_QPS_SQD:
	case IB_QPS_ERR:
		end_by_consumer(qp, state == IB_QPS_SQD ? SIW_CLOSED : SIW_ABORTED);
		wind_up(qp);
		return 0;
	default:
		return -EINVAL;
	}
}

/* The attributes of InfiniBand paths and timers mean nothing here, and are ignored. */
static int siw_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			 struct ib_udata *udata)
{
	struct siw_qp *qp = to_siw_qp(ibqp);
	int err = 0;

	if (mask & (IB_QP_CAP | IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE))
		return -EINVAL;

	mutex_lock(&qp->lock);
	if (qp->stage == SIW_DESTROYED)
		err = -EINVAL;
	else if (mask & IB_QP_STATE)
		err = change_state(qp, attr->qp_state);
	if (!err && (mask & IB_QP_ACCESS_FLAGS))
		WRITE_ONCE(qp->access, attr->qp_access_flags);
	mutex_unlock(&qp->lock);
	return err;
}

static struct ib_qp_cap capacities(const struct siw_qp *qp)
{
	return (struct ib_qp_cap) {
		.max_send_wr = siw_ring_slots(&qp->sq.ring),
		.max_send_sge = SIW_MAX_SGE,
		.max_recv_wr = qp->ib.srq ? 0 : siw_ring_slots(&qp->rq.ring),
		.max_recv_sge = qp->ib.srq ? 0 : SIW_MAX_SGE,
		.max_inline_data = SIW_MAX_INLINE,
	};
}

static enum ib_qp_state verbs_state(const struct siw_qp *qp)
{
	if (siw_qp_ending(qp))
		return IB_QPS_ERR;
	return qp->stage == SIW_CONNECTED ? IB_QPS_RTS : qp->idle_state;
}

static int siw_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			struct ib_qp_init_attr *init)
{
	struct siw_qp *qp = to_siw_qp(ibqp);
	struct ib_port_attr port;

	mutex_lock(&qp->lock);
	*attr = (struct ib_qp_attr) {
		.qp_state = verbs_state(qp),
		.path_mtu = ib_mtu_int_to_enum(soft_query_port(ibqp->device, &port)),
		.qp_access_flags = qp->access,
		.cap = capacities(qp),
		.max_rd_atomic = qp->ord,
		.max_dest_rd_atomic = qp->ird,
		.port_num = SOFT_PORT,
	};
	mutex_unlock(&qp->lock);
	attr->cur_qp_state = attr->qp_state;

	*init = (struct ib_qp_init_attr) {
		.event_handler = ibqp->event_handler,
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = attr->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
		.port_num = SOFT_PORT,
	};
	return 0;
}

/* Returns the QP with a reference, which keeps its struct but not its queues. */
struct siw_qp *siw_qp_find(struct siw_device *dev, u32 qpn)
{
	struct siw_qp *qp;

	xa_lock(&dev->qps);
	qp = xa_load(&dev->qps, qpn);
	if (qp)
		kref_get(&qp->ref);
	xa_unlock(&dev->qps);
	return qp;
}

static void release_qp(struct kref *ref)
{
	kfree(container_of(ref, struct siw_qp, ref));
}

void siw_qp_put(struct siw_qp *qp)
{
	kref_put(&qp->ref, release_qp);
}

void siw_abort_qps(struct siw_device *dev)
{
	struct siw_qp *qp;
	unsigned long qpn;

	xa_for_each(&dev->qps, qpn, qp) {
		qp = siw_qp_find(dev, qpn);
		if (!qp)
			continue;
		mutex_lock(&qp->lock);
		record_ending(qp, SIW_ABORTED);
		wind_up(qp);
		mutex_unlock(&qp->lock);
		siw_qp_put(qp);
	}
}

static int alloc_queues(struct siw_qp *qp, const struct ib_qp_cap *cap)
{
	struct ib_ucontext *context = soft_pd_context(qp->ib.pd);
	int err;

	spin_lock_init(&qp->sq.ring.lock);
	spin_lock_init(&qp->rq.ring.lock);
	err = siw_ring_alloc(&qp->sq.ring, cap->max_send_wr, sizeof(struct siw_sqe), 0, context);
	if (err || qp->ib.srq)
		return err;
	err = siw_ring_alloc(&qp->rq.ring, cap->max_recv_wr, sizeof(struct siw_rqe), 0, context);
	if (err)
		soft_ring_free(&qp->sq.ring.memory);
	return err;
}

static void free_queues(struct siw_qp *qp)
{
	if (!qp->ib.srq)
		soft_ring_free(&qp->rq.ring.memory);
	soft_ring_free(&qp->sq.ring.memory);
}

static int siw_destroy_qp(struct ib_qp *ibqp)
{
	struct siw_qp *qp = to_siw_qp(ibqp);

	xa_erase(&qp->dev->qps, ibqp->qp_num);
	mutex_lock(&qp->lock);
	empty_silently(qp, SIW_CLOSED);
	qp->stage = SIW_DESTROYED;
	mutex_unlock(&qp->lock);

	/* With no link, no sweeper and no consumer, nothing is left to start these. */
	soft_task_cancel(&qp->task);
	soft_events_cancel(&qp->events);
	free_queues(qp);
	siw_qp_put(qp);
	return 0;
}

static int check_init_attr(const struct ib_qp_init_attr *init)
{
	const struct ib_qp_cap *cap = &init->cap;

	if (init->qp_type != IB_QPT_RC || init->create_flags)
		return -EOPNOTSUPP;
	if (!init->send_cq || !init->recv_cq || cap->max_send_wr > SIW_MAX_QUEUE ||
	    cap->max_send_sge > SIW_MAX_SGE || cap->max_inline_data > SIW_MAX_INLINE)
		return -EINVAL;
	if (!init->srq && (cap->max_recv_wr > SIW_MAX_QUEUE || cap->max_recv_sge > SIW_MAX_SGE))
		return -EINVAL;
	return 0;
}

/* The core fills in the ib_qp too, but only after the QP can be found by number. */
static void init_qp(struct siw_qp *qp, struct ib_pd *pd, const struct ib_qp_init_attr *init)
{
	qp->ib.device = pd->device;
	qp->ib.pd = pd;
	qp->ib.send_cq = init->send_cq;
	qp->ib.recv_cq = init->recv_cq;
	qp->ib.srq = init->srq;
	qp->dev = to_siw_device(pd->device);
	qp->user = pd->uobject;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	mutex_init(&qp->lock);
	soft_task_init(&qp->task, soft_data_queue, run_task);
	soft_events_init(&qp->events, &qp->ib);
	INIT_LIST_HEAD(&qp->ended_node);
	kref_init(&qp->ref);
}

static int respond_to_create(const struct siw_qp *qp, struct ib_udata *udata)
{
	struct siw_uresp_create_qp response = {
		.qp_id = qp->ib.qp_num,
		.num_sqe = siw_ring_slots(&qp->sq.ring),
		.num_rqe = capacities(qp).max_recv_wr,
		.sq_key = soft_ring_offset(&qp->sq.ring.memory),
		.rq_key = soft_ring_offset(&qp->rq.ring.memory),
	};

	return siw_respond(udata, &response, sizeof(response));
}

static struct ib_qp *siw_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *init,
				   struct ib_udata *udata)
{
	struct siw_qp *qp;
	int err;

	err = check_init_attr(init);
	if (err)
		return ERR_PTR(err);
	qp = kzalloc(sizeof(*qp), GFP_KERNEL_ACCOUNT);
	if (!qp)
		return ERR_PTR(-ENOMEM);
	init_qp(qp, pd, init);
	err = alloc_queues(qp, &init->cap);
	if (err)
		goto free_qp;
	if (xa_alloc_cyclic(&qp->dev->qps, &qp->ib.qp_num, qp, QPNS, &qp->dev->next_qpn,
			    GFP_KERNEL) < 0) {
		err = -ENOMEM;
		goto free_queues;
	}

	init->cap = capacities(qp);
	err = respond_to_create(qp, udata);
	if (err) {
		siw_destroy_qp(&qp->ib);
		return ERR_PTR(err);
	}
	return &qp->ib;

free_queues:
	free_queues(qp);
free_qp:
	kfree(qp);
	return ERR_PTR(err);
}

void siw_provide_qps(struct siw_device *dev)
{
	struct ib_device *ibdev = &dev->soft.ib;

	xa_init_flags(&dev->qps, XA_FLAGS_ALLOC);
	ibdev->create_qp = siw_create_qp;
	ibdev->modify_qp = siw_modify_qp;
	ibdev->query_qp = siw_query_qp;
	ibdev->destroy_qp = siw_destroy_qp;
	ibdev->doorbell = siw_doorbell;
}
