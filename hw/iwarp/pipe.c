// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Making and closing a pipe. */
#include "listen.h"
#include "pipe.h"

enum verdict { UNOFFERED, OFFERED, ACCEPTED, REJECTED };

struct siw_pipe {
	struct pipe_end active, passive;
	struct kref ref;		/* one for each end */
	struct siw_offer offer;		/* with a copy of the private data */
	struct siw_terms reply;		/* likewise; valid once there is a verdict */
	enum verdict verdict;		/* a listener sets it under active.lock */
	ktime_t deadline;
	unsigned int pause_ms;
};

static void release_pipe(struct kref *ref)
{
	struct siw_pipe *pipe = container_of(ref, struct siw_pipe, ref);

	kfree(pipe->offer.theirs.data);
	kfree(pipe->reply.data);
	kfree(pipe);
}

/* What the peer would have made of our closing a socket. */
static u32 ending_for_peer(u32 ending)
{
	switch (SIW_CAUSE(ending)) {
	case SIW_FAULT:
		return SIW_TERMINATED | SIW_DETAIL(ending);
	case SIW_ABORTED:
	case SIW_LOST:
		return SIW_LOST | ECONNRESET;
	default:
		return SIW_PEER_CLOSED;
	}
}

static void pipe_close(struct siw_qp *qp)
{
	struct pipe_end *end = end_of(qp), *far = end->far;

	spin_lock_bh(&end->lock);
	end->qp = NULL;
	spin_unlock_bh(&end->lock);

	spin_lock_bh(&far->lock);
	far->hung_up = true;
	if (far->qp)
		siw_qp_end(far->qp, ending_for_peer(qp->ending));
	spin_unlock_bh(&far->lock);
	kref_put(&end->pipe->ref, release_pipe);
}

static const struct siw_link_ops pipe_ops = {
	.run = siw_pipe_run,
	.close = pipe_close,
};

static int copy_terms(struct siw_terms *to, const struct siw_terms *from)
{
	void *data = from->length ? kmemdup(from->data, from->length, GFP_KERNEL) : NULL;

	if (from->length && !data)
		return -ENOMEM;
	*to = *from;
	to->data = data;
	return 0;
}

static void forget_data(struct siw_terms *terms)
{
	kfree(terms->data);
	terms->data = NULL;
}

static void give_verdict(struct siw_pipe *pipe, enum verdict verdict)
{
	forget_data(&pipe->offer.theirs);
	spin_lock_bh(&pipe->active.lock);
	pipe->verdict = verdict;
	if (pipe->active.qp)
		soft_task_kick(&pipe->active.qp->task);
	spin_unlock_bh(&pipe->active.lock);
}

static void reject_pipe(struct siw_offer *offer, const struct siw_terms *ours)
{
	struct siw_pipe *pipe = container_of(offer, struct siw_pipe, offer);

	/* Short of memory, the rejection goes without its private data. */
	if (ours)
		copy_terms(&pipe->reply, ours);
	give_verdict(pipe, REJECTED);
	kref_put(&pipe->ref, release_pipe);
}

static int accept_pipe(struct siw_offer *offer, struct siw_qp *qp, const struct siw_terms *ours)
{
	struct siw_pipe *pipe = container_of(offer, struct siw_pipe, offer);
	struct pipe_end *end = &pipe->passive;
	int err = copy_terms(&pipe->reply, ours);

	spin_lock_bh(&end->lock);
	if (!err && end->hung_up)
		err = -ECONNRESET;
	if (!err)
		end->qp = qp;
	spin_unlock_bh(&end->lock);
	if (err) {
		reject_pipe(offer, NULL);
		return err;
	}
	qp->link = &end->link;
	siw_count(qp->dev, SIW_COUNT_LOCAL_CONNECTIONS, 1);
	give_verdict(pipe, ACCEPTED);
	return 0;
}

static enum verdict read_verdict(struct siw_pipe *pipe)
{
	enum verdict verdict;

	spin_lock_bh(&pipe->active.lock);
	verdict = pipe->verdict;
	spin_unlock_bh(&pipe->active.lock);
	return verdict;
}

static void make_offer(struct siw_qp *qp, struct siw_pipe *pipe, s64 time_left_ns)
{
	const struct iw_cm_id *id = qp->id;
	int err;

	pipe->verdict = OFFERED;
	kref_get(&pipe->ref);
	err = siw_make_offer(&pipe->offer, id->net, &id->remote_addr6, &id->local_addr6);
	if (!err) {
		soft_task_kick_after(&qp->task, time_left_ns);
		return;
	}
	kref_put(&pipe->ref, release_pipe);
	pipe->verdict = UNOFFERED;
	pipe->pause_ms = siw_next_pause_ms(pipe->pause_ms);
	if (err == -EBUSY)
		soft_task_kick_after(&qp->task, (u64)pipe->pause_ms * NSEC_PER_MSEC);
	else
		siw_qp_end(qp, SIW_LOST | -err);
}

static void take_up_acceptance(struct siw_qp *qp, struct siw_pipe *pipe)
{
	hrtimer_cancel(&qp->task.timer);
	pipe->active.link.ops = &pipe_ops;
	siw_agree_depths(qp, &pipe->reply);
	siw_count(qp->dev, SIW_COUNT_LOCAL_CONNECTIONS, 1);
	siw_report_accepted(qp, &pipe->reply, 0);
	forget_data(&pipe->reply);
}

static void connecting_run(struct siw_qp *qp)
{
	struct siw_pipe *pipe = end_of(qp)->pipe;
	s64 time_left_ns = ktime_to_ns(ktime_sub(pipe->deadline, ktime_get()));
	enum verdict verdict = read_verdict(pipe);

	if (verdict == ACCEPTED) {
		take_up_acceptance(qp, pipe);
		siw_pipe_run(qp);
	} else if (verdict == REJECTED) {
		siw_report_rejected(qp, &pipe->reply);
	} else if (time_left_ns <= 0) {
		siw_qp_end(qp, SIW_LOST | ETIMEDOUT);
	} else if (verdict == UNOFFERED) {
		make_offer(qp, pipe, time_left_ns);
	}
}

/* The peer may have accepted, sent and closed before our task has run at all. */
static void connecting_close(struct siw_qp *qp)
{
	struct siw_pipe *pipe = end_of(qp)->pipe;

	if (read_verdict(pipe) == ACCEPTED)
		take_up_acceptance(qp, pipe);
	pipe_close(qp);
}

static const struct siw_link_ops connecting_ops = {
	.run = connecting_run,
	.close = connecting_close,
};

static void init_end(struct siw_pipe *pipe, struct pipe_end *end, struct pipe_end *far,
		     const struct siw_link_ops *ops)
{
	end->link.ops = ops;
	end->pipe = pipe;
	end->far = far;
	spin_lock_init(&end->lock);
}

int siw_local_connect(struct siw_qp *qp, const struct siw_terms *ours)
{
	struct siw_pipe *pipe = kzalloc(sizeof(*pipe), GFP_KERNEL_ACCOUNT);

	if (!pipe || copy_terms(&pipe->offer.theirs, ours)) {
		kfree(pipe);
		return -ENOMEM;
	}
	kref_init(&pipe->ref);
	init_end(pipe, &pipe->active, &pipe->passive, &connecting_ops);
	init_end(pipe, &pipe->passive, &pipe->active, &pipe_ops);
	pipe->offer.accept = accept_pipe;
	pipe->offer.reject = reject_pipe;
	pipe->deadline = ktime_add_ms(ktime_get(), SIW_CONNECT_TIMEOUT_MS);
	pipe->active.qp = qp;
	qp->link = &pipe->active.link;
	return 0;
}
