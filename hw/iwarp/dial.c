// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The link of a QP that is connecting over TCP, up to the MPA reply. */
#include <net/tcp.h>

#include "mpa.h"
#include "socket.h"
#include "stream.h"

/*
 * A closed port is tried again for a moment. Programs such as perftest tell
 * their peer to connect just before they listen, and rely on winning the race.
 */
#define LAST_REDIAL_MS	128

struct siw_dial {
	struct siw_link link;
	struct socket *sock;		/* NULL between attempts */
	struct siw_watch watch;
	ktime_t deadline;
	ktime_t redial_at;
	unsigned int pause_ms;
	bool requested;
	struct siw_mpa_message request;
	struct siw_mpa_inbox inbox;	/* holds our private data until it is sent */
};

static struct siw_dial *dial_of(struct siw_qp *qp)
{
	return container_of(qp->link, struct siw_dial, link);
}

static int place_call(struct siw_qp *qp, struct siw_dial *dial)
{
	struct socket *sock = siw_socket_connect(qp->id);

	if (IS_ERR(sock))
		return PTR_ERR(sock);
	dial->sock = sock;
	siw_watch_start(&dial->watch, sock, &qp->task);
	soft_task_kick_after(&qp->task, max_t(s64, ktime_sub(dial->deadline, ktime_get()), 0));
	return 0;
}

static void hang_up(struct siw_dial *dial)
{
	if (!dial->sock)
		return;
	siw_watch_stop(&dial->watch, dial->sock);
	siw_socket_abort(dial->sock);
	dial->sock = NULL;
}

/* Returns 0 once TCP has connected. */
static int await_tcp(struct siw_qp *qp, struct siw_dial *dial)
{
	int err = 0;

	if (!dial->sock)
		err = ktime_before(ktime_get(), dial->redial_at) ? -EAGAIN : place_call(qp, dial);
	err = err ?: siw_socket_status(dial->sock);
	if (err == -ECONNREFUSED && dial->pause_ms < LAST_REDIAL_MS) {
		hang_up(dial);
		dial->pause_ms = siw_next_pause_ms(dial->pause_ms);
		dial->redial_at = ktime_add_ms(ktime_get(), dial->pause_ms);
		soft_task_kick_after(&qp->task, (u64)dial->pause_ms * NSEC_PER_MSEC);
		return -EAGAIN;
	}
	return err ?: READ_ONCE(dial->sock->sk->sk_state) == TCP_ESTABLISHED ? 0 : -EAGAIN;
}

/* On success the QP has a pipe in place of the dial. */
static int become_pipe(struct siw_qp *qp, struct siw_dial *dial)
{
	int err = siw_local_connect(qp, &dial->request.terms);

	if (err)
		return err;
	hang_up(dial);
	kfree(dial);
	qp->link->ops->run(qp);
	return 0;
}

static int send_request(struct siw_qp *qp, struct siw_dial *dial)
{
	int err = await_tcp(qp, dial);

	if (err)
		return err;
	/* A listener of our own may have come since the connect began. */
	if (siw_can_connect_locally(qp->id))
		return become_pipe(qp, dial);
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

static int take_reply(struct siw_qp *qp, struct siw_dial *dial)
{
	struct siw_mpa_message reply;
	int err = siw_mpa_receive(dial->sock, SIW_MPA_REPLY, &dial->inbox, &reply);

	if (err)
		return err;
	if (!(reply.flags & MPA_REJECT))
		return become_stream(qp, dial, &reply);
	siw_report_rejected(qp, &reply.terms);
	return 0;
}

static void dial_run(struct siw_qp *qp)
{
	struct siw_dial *dial = dial_of(qp);
	int err = dial->requested ? take_reply(qp, dial) : send_request(qp, dial);

	if (err == -EAGAIN)
		err = ktime_before(ktime_get(), dial->deadline) ? 0 : -ETIMEDOUT;
	if (err)
		siw_qp_end(qp, SIW_LOST | -err);
}

static void dial_close(struct siw_qp *qp)
{
	hang_up(dial_of(qp));
	kfree(dial_of(qp));
}

static const struct siw_link_ops dial_ops = {
	.run = dial_run,
	.close = dial_close,
};

int siw_dial(struct siw_qp *qp, const struct siw_terms *ours)
{
	struct siw_dial *dial = kzalloc(sizeof(*dial), GFP_KERNEL_ACCOUNT);
	int err;

	if (!dial)
		return -ENOMEM;
	dial->deadline = ktime_add_ms(ktime_get(), SIW_CONNECT_TIMEOUT_MS);
	err = place_call(qp, dial);
	if (err) {
		kfree(dial);
		return err;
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
	qp->link = &dial->link;
	return 0;
}
