// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The link of a QP that is connecting over TCP, up to the MPA reply. */
#include <net/tcp.h>

#include "mpa.h"
#include "socket.h"
#include "stream.h"

struct siw_dial {
	struct siw_link link;
	struct socket *sock;
	struct siw_watch watch;
	ktime_t deadline;
	bool requested;
	struct siw_mpa_message request;
	struct siw_mpa_inbox inbox;	/* holds our private data until it is sent */
};

static struct siw_dial *dial_of(struct siw_qp *qp)
{
	return container_of(qp->link, struct siw_dial, link);
}

static int send_request(struct siw_dial *dial)
{
	int err;

	if (dial->requested)
		return 0;
	err = siw_socket_status(dial->sock);
	if (err)
		return err;
	if (READ_ONCE(dial->sock->sk->sk_state) != TCP_ESTABLISHED)
		return -EAGAIN;
	dial->requested = true;
	return siw_mpa_send(dial->sock, SIW_MPA_REQUEST, &dial->request) ?: -EAGAIN;
}

/* On success the QP has a stream in place of the dial. */
static int become_stream(struct siw_qp *qp, struct siw_dial *dial,
			 const struct siw_mpa_message *reply)
{
	bool crc = (dial->request.flags | reply->flags) & MPA_CRC;
	struct sock *sk = dial->sock->sk;
	int err;

	if ((reply->flags & MPA_MARKERS) ||
	    (reply->peer_to_peer && !(reply->rtr & dial->request.rtr)))
		return -EPROTO;
	siw_agree_depths(qp, &reply->terms);
	err = siw_stream_open(qp, dial->sock, crc,
			      reply->peer_to_peer ? SIW_START_WITH_RTR : SIW_START_FREELY);
	if (err)
		return err;

	siw_watch_stop(&dial->watch, dial->sock);
	hrtimer_cancel(&qp->task.timer);
	siw_report_accepted(qp, &reply->terms, inet_sk(sk)->inet_sport);
	kfree(dial);
	qp->link->ops->run(qp);
	tcp_sock_set_quickack(sk, 1);
	return 0;
}

static void dial_run(struct siw_qp *qp)
{
	struct siw_dial *dial = dial_of(qp);
	struct siw_mpa_message reply;
	int err;

	err = send_request(dial) ?:
	      siw_mpa_receive(dial->sock, SIW_MPA_REPLY, &dial->inbox, &reply);
	if (err == -EAGAIN) {
		if (ktime_before(ktime_get(), dial->deadline))
			return;
		err = -ETIMEDOUT;
	}
	if (!err && (reply.flags & MPA_REJECT)) {
		siw_report_rejected(qp, &reply.terms);
		return;
	}
	err = err ?: become_stream(qp, dial, &reply);
	if (err)
		siw_qp_end(qp, SIW_LOST | -err);
}

static void dial_close(struct siw_qp *qp)
{
	struct siw_dial *dial = dial_of(qp);

	siw_watch_stop(&dial->watch, dial->sock);
	siw_socket_abort(dial->sock);
	kfree(dial);
}

static const struct siw_link_ops dial_ops = {
	.run = dial_run,
	.close = dial_close,
};

int siw_dial(struct siw_qp *qp, const struct siw_terms *ours)
{
	struct siw_dial *dial = kzalloc(sizeof(*dial), GFP_KERNEL_ACCOUNT);
	struct socket *sock;

	if (!dial)
		return -ENOMEM;
	sock = siw_socket_connect(qp->id);
	if (IS_ERR(sock)) {
		kfree(dial);
		return PTR_ERR(sock);
	}

	/* Peer-to-peer mode is what lets the passive side be the first to send. */
	dial->request = (struct siw_mpa_message) {
		.terms = *ours,
		.revision = 2,
		.flags = MPA_ENHANCED | (READ_ONCE(siw_want_crc) ? MPA_CRC : 0),
		.peer_to_peer = true,
		.rtr = MPA_ORD_RTR_WRITE,
	};
	dial->request.terms.data = memcpy(dial->inbox.bytes.data, ours->data, ours->length);
	dial->link.ops = &dial_ops;
	dial->sock = sock;
	dial->deadline = ktime_add_ms(ktime_get(), SIW_CONNECT_TIMEOUT_MS);
	qp->link = &dial->link;
	siw_watch_start(&dial->watch, sock, &qp->task);
	soft_task_kick_after(&qp->task, (u64)SIW_CONNECT_TIMEOUT_MS * NSEC_PER_MSEC);
	return 0;
}
