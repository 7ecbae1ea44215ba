// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <hw/soft/local.h>

#include "connect.h"
#include "listen.h"

static void report(struct siw_qp *qp, struct iw_cm_event *event, __be16 local_port)
{
	struct iw_cm_id *id = qp->id;

	lockdep_assert_held(&qp->lock);
	event->local_addr6 = id->local_addr6;
	event->remote_addr6 = id->remote_addr6;
	if (local_port)
		event->local_addr.sin_port = local_port;
	event->ird = qp->ird;
	event->ord = qp->ord;
	id->event_handler(id, event);
}

static void release_id(struct siw_qp *qp)
{
	qp->id->rem_ref(qp->id);
	qp->id = NULL;
}

static void report_reply(struct siw_qp *qp, int status, const struct siw_terms *theirs,
			 __be16 local_port)
{
	struct iw_cm_event event = {
		.event = IW_CM_EVENT_CONNECT_REPLY,
		.status = status,
		.private_data = (void *)theirs->data,
		.private_data_len = theirs->length,
	};

	report(qp, &event, local_port);
}

/* We take as many reads as the peer may issue, and issue no more than it takes. */
void siw_agree_depths(struct siw_qp *qp, const struct siw_terms *theirs)
{
	qp->ird = max(qp->ird, theirs->ord);
	qp->ord = min(qp->ord, theirs->ird);
}

/* @local_port is zero if it is the one that the id has. */
void siw_report_accepted(struct siw_qp *qp, const struct siw_terms *theirs, __be16 local_port)
{
	qp->stage = SIW_CONNECTED;
	report_reply(qp, 0, theirs, local_port);
}

void siw_report_rejected(struct siw_qp *qp, const struct siw_terms *theirs)
{
	report_reply(qp, -ECONNREFUSED, theirs, 0);
	release_id(qp);
	siw_qp_end(qp, SIW_LOST | ECONNREFUSED);
}

static int ending_status(const struct siw_qp *qp)
{
	bool connected = qp->stage == SIW_CONNECTED;

	switch (SIW_CAUSE(qp->ending)) {
	case SIW_CLOSED:
	case SIW_ABORTED:
		return connected ? 0 : -ECONNABORTED;
	case SIW_PEER_CLOSED:
		return connected ? 0 : -ECONNRESET;
	case SIW_LOST:
		return -(int)SIW_DETAIL(qp->ending);
	default:
		return -ECONNRESET;
	}
}

/* We answer a peer's close ourselves, so the CM needs no DISCONNECT first. */
void siw_report_ending(struct siw_qp *qp)
{
	struct iw_cm_event event = {
		.event = qp->stage == SIW_CONNECTED ? IW_CM_EVENT_CLOSE : IW_CM_EVENT_CONNECT_REPLY,
		.status = ending_status(qp),
	};

	if (!qp->id)
		return;
	report(qp, &event, 0);
	release_id(qp);
}

static void unlock_qp(struct siw_qp *qp)
{
	mutex_unlock(&qp->lock);
	siw_qp_put(qp);
}

/* Returns the QP that @param names, locked and tied to @id. */
static struct siw_qp *claim_qp(struct iw_cm_id *id, const struct iw_cm_conn_param *param)
{
	struct siw_qp *qp;

	if (param->ird > SIW_MAX_READS || param->ord > SIW_MAX_READS ||
	    param->private_data_len > SIW_MAX_PRIVATE_DATA)
		return ERR_PTR(-EINVAL);
	qp = siw_qp_find(to_siw_device(id->device), param->qpn);
	if (!qp)
		return ERR_PTR(-EINVAL);

	mutex_lock(&qp->lock);
	if (qp->stage != SIW_IDLE) {
		unlock_qp(qp);
		return ERR_PTR(-EINVAL);
	}
	id->add_ref(id);
	qp->id = id;
	qp->ird = param->ird;
	qp->ord = param->ord;
	qp->access = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE;
	return qp;
}

static struct siw_terms our_terms(const struct siw_qp *qp, const struct iw_cm_conn_param *param)
{
	return (struct siw_terms) {
		.data = param->private_data,
		.length = param->private_data_len,
		.ird = qp->ird,
		.ord = qp->ord,
	};
}

/* Anything else that listens on a local address is reached over TCP. */
bool siw_can_connect_locally(const struct iw_cm_id *id)
{
	return READ_ONCE(siw_want_local) && siw_is_listening(id->net, &id->remote_addr6) &&
	       soft_route_is_local(id->net, (const void *)&id->local_addr6,
				   (const void *)&id->remote_addr6);
}

static int siw_connect(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	struct siw_qp *qp = claim_qp(id, param);
	struct siw_terms ours;
	int err;

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	ours = our_terms(qp, param);
	err = siw_can_connect_locally(id) ? siw_local_connect(qp, &ours) : siw_dial(qp, &ours);
	if (err) {
		release_id(qp);
	} else {
		qp->stage = SIW_CONNECTING;
		siw_qp_run(qp);
	}
	unlock_qp(qp);
	return err;
}

static int siw_reject(struct iw_cm_id *id, const void *data, u8 length)
{
	struct siw_terms ours = { .data = data, .length = length };
	struct siw_offer *offer = id->provider_data;

	offer->reject(offer, &ours);
	return 0;
}

static int siw_accept(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	struct iw_cm_event event = { .event = IW_CM_EVENT_ESTABLISHED };
	struct siw_offer *offer = id->provider_data;
	struct siw_qp *qp = claim_qp(id, param);
	struct siw_terms ours;
	int err;

	if (IS_ERR(qp)) {
		siw_reject(id, NULL, 0);
		return PTR_ERR(qp);
	}
	siw_agree_depths(qp, &offer->theirs);
	ours = our_terms(qp, param);
	err = offer->accept(offer, qp, &ours);
	if (err) {
		release_id(qp);
	} else {
		qp->stage = SIW_CONNECTED;
		report(qp, &event, 0);
		siw_qp_run(qp);
	}
	unlock_qp(qp);
	return err;
}

static struct ib_qp *siw_hold_qp(struct ib_device *ibdev, u32 qpn)
{
	struct siw_qp *qp = siw_qp_find(to_siw_device(ibdev), qpn);

	return qp ? &qp->ib : NULL;
}

static struct ib_qp *siw_get_qp(struct ib_device *ibdev, int qpn)
{
	struct siw_qp *qp = xa_load(&to_siw_device(ibdev)->qps, qpn);

	return qp ? &qp->ib : NULL;
}

static void siw_add_qp_ref(struct ib_qp *ibqp)
{
	kref_get(&to_siw_qp(ibqp)->ref);
}

static void siw_rem_qp_ref(struct ib_qp *ibqp)
{
	siw_qp_put(to_siw_qp(ibqp));
}

void siw_provide_connections(struct siw_device *dev)
{
	struct ib_device *ibdev = &dev->soft.ib;

	dev->iwcm = (struct iw_cm_verbs) {
		.add_ref = siw_add_qp_ref,
		.rem_ref = siw_rem_qp_ref,
		.get_qp = siw_get_qp,
		.connect = siw_connect,
		.accept = siw_accept,
		.reject = siw_reject,
		.create_listen = siw_create_listen,
		.destroy_listen = siw_destroy_listen,
	};
	ibdev->iwcm = &dev->iwcm;
	ibdev->hold_qp = siw_hold_qp;
	ibdev->driver_flags |= IB_DRIVER_IWARP_IPV6;
}
