// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Joining a QP to a socket, and parting them. */
#include <net/tcp.h>

#include "stream.h"

/* Enough for every read, and for a buffer of small messages to be worth its trip. */
#define MAX_FLIGHTS	(2 * SIW_MAX_READS)

/* By this time a peer has finished setting the connection up. */
#define PATIENCE_MS	500

static struct siw_stream *stream_of(struct siw_qp *qp)
{
	return container_of(qp->link, struct siw_stream, link);
}

/* TCP calls this with the socket locked, which is also how it is put in place. */
static void stream_data_ready(struct sock *sk)
{
	siw_rx_run(sk->sk_user_data);
}

static u32 socket_ending(const struct siw_stream *stream)
{
	struct sock *sk = stream->sock->sk;

	if (sk->sk_err)
		return SIW_LOST | sk->sk_err;
	if (!(sk->sk_shutdown & RCV_SHUTDOWN))
		return 0;
	if (stream->rx.reassembly.held || stream->rx.read_done || stream->qp->rq.busy)
		return SIW_LOST | ECONNRESET;
	return SIW_PEER_CLOSED;
}

/* What arrived before a FIN or a reset still counts: it may be a Terminate. */
static void catch_up(struct siw_stream *stream)
{
	struct sock *sk = stream->sock->sk;
	u32 ending;

	lock_sock(sk);
	siw_rx_run(stream);
	ending = stream->rx.stalled ? 0 : socket_ending(stream);
	if (ending)
		siw_qp_end(stream->qp, ending);
	release_sock(sk);
}

static u32 advance(struct siw_stream *stream)
{
	if (unlikely(READ_ONCE(stream->rx.stalled) || siw_socket_status(stream->sock))) {
		catch_up(stream);
		if (siw_qp_ending(stream->qp))
			return 0;
	}
	return siw_tx_run(stream);
}

static void stream_run(struct siw_qp *qp)
{
	advance(stream_of(qp));
}

static void stream_doorbell(struct siw_qp *qp)
{
	struct siw_stream *stream = stream_of(qp);
	bool unfinished = READ_ONCE(stream->tx.oldest) != stream->tx.launched;

	if (!siw_burst_delay(&stream->burst, qp, unfinished))
		siw_burst_sent(&stream->burst, advance(stream));
}

static void detach(struct siw_stream *stream)
{
	struct sock *sk = stream->sock->sk;

	siw_watch_stop(&stream->watch, stream->sock);
	lock_sock(sk);
	WRITE_ONCE(sk->sk_data_ready, stream->saved_data_ready);
	sk->sk_user_data = NULL;
	WRITE_ONCE(sk->sk_rcvlowat, 1);
	release_sock(sk);
	siw_reassembly_drop(&stream->rx.reassembly);
}

static void abandon_flights(struct siw_stream *stream)
{
	u32 blameless = stream->rx.blameless_reads;
	struct siw_tx *tx = &stream->tx;
	bool passing = blameless;

	for (; tx->oldest != tx->launched; tx->oldest++) {
		const struct siw_flight *flight = siw_flight(tx, tx->oldest);

		if (passing && flight->awaited)
			passing = blameless--;
		siw_sq_abandon(stream->qp, &flight->receipt, !passing);
	}
}

static void stream_close(struct siw_qp *qp)
{
	struct siw_stream *stream = stream_of(qp);
	enum siw_cause cause = SIW_CAUSE(qp->ending);
	struct siw_last_words words = {};
	struct siw_tx *tx = &stream->tx;

	if (cause == SIW_FAULT) {
		/* The reads that came before the fault are answered, as far as fits. */
		siw_tx_run(stream);
		siw_tx_terminate(stream, SIW_DETAIL(qp->ending), &words);
	}
	detach(stream);
	abandon_flights(stream);

	if (cause == SIW_ABORTED || cause == SIW_LOST) {
		siw_frames_drop(&tx->unsent);
		siw_socket_abort(stream->sock);
	} else {
		siw_linger(stream->sock, &tx->unsent, &words);
	}
	kfree(stream);
}

static const struct siw_link_ops stream_ops = {
	.run = stream_run,
	.doorbell = stream_doorbell,
	.close = stream_close,
};

static struct siw_stream *alloc_stream(const struct siw_qp *qp)
{
	u32 flights = min_t(u32, siw_ring_slots(&qp->sq.ring), MAX_FLIGHTS);
	u32 debts = qp->ird ? roundup_pow_of_two(qp->ird) : 0;
	struct siw_stream *stream;

	stream = kzalloc(sizeof(*stream) + flights * sizeof(struct siw_flight) +
			 debts * sizeof(struct siw_debt), GFP_KERNEL_ACCOUNT);
	if (!stream)
		return NULL;
	stream->tx.flights = (struct siw_flight *)(stream + 1);
	stream->tx.flight_mask = flights - 1;
	stream->tx.debt_ring = (struct siw_debt *)(stream->tx.flights + flights);
	stream->tx.debt_mask = debts - 1;
	return stream;
}

/* On success, the stream is the QP's link and owns @sock. Run the engine next. */
int siw_stream_open(struct siw_qp *qp, struct socket *sock, bool crc, enum siw_start start)
{
	struct siw_stream *stream = alloc_stream(qp);
	struct sock *sk = sock->sk;

	lockdep_assert_held(&qp->lock);
	if (!stream)
		return -ENOMEM;
	stream->link.ops = &stream_ops;
	stream->qp = qp;
	stream->sock = sock;
	stream->crc = crc;
	stream->tx.start = start;
	stream->tx.patience = ktime_add_ms(ktime_get(), PATIENCE_MS);
	siw_burst_init(&stream->burst);
	qp->link = &stream->link;
	siw_count(qp->dev, SIW_COUNT_WIRE_CONNECTIONS, 1);

	siw_watch_start(&stream->watch, sock, &qp->task);
	lock_sock(sk);
	/* Writing out memory may be what this connection is for. */
	sk->sk_allocation = GFP_NOIO;
	sk->sk_user_data = stream;
	stream->saved_data_ready = sk->sk_data_ready;
	WRITE_ONCE(sk->sk_data_ready, stream_data_ready);
	if (!skb_queue_empty(&sk->sk_receive_queue))
		siw_rx_run(stream);
	release_sock(sk);
	return 0;
}
