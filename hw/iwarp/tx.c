// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The transmitter: frames work requests and Read Responses into a buffer, as
 * many as fit, and hands that to TCP. A request completes once TCP has all of
 * it, and for a read once the response is here too, in the order of posting.
 */
#include "stream.h"
#include "terminate.h"

/* A message too long for any buffer is cut, but not into pieces smaller than this. */
#define MIN_PIECE	SZ_2K

/* Bounds a run whose requests carry few bytes, or none. */
#define MAX_ROUNDS	16

/* RFC 6581 leaves the STag of a zero-length write open. Some RNICs refuse zero. */
#define RTR_STAG	1

static struct fpdu_control make_control(enum rdmap_opcode opcode, u8 ddp_flags)
{
	return (struct fpdu_control) {
		.ddp = DDP_VERSION | ddp_flags,
		.rdmap = RDMAP_VERSION | opcode,
	};
}

static void write_untagged(struct fpdu_untagged *header, enum rdmap_opcode opcode, u8 ddp_flags,
			   enum ddp_queue queue, u32 msn)
{
	*header = (struct fpdu_untagged) {
		.control = make_control(opcode, ddp_flags),
		.queue = htonl(queue),
		.msn = htonl(msn),
	};
}

/* The sink is named by the read's number, which tells the peer nothing of our memory. */
static void write_read_request(struct siw_stream *stream, struct fpdu_read_request *header)
{
	u32 msn = stream->tx.msn[DDP_QUEUE_READ];

	write_untagged(&header->untagged, RDMAP_READ_REQUEST, DDP_LAST, DDP_QUEUE_READ, msn);
	header->sink_stag = htonl(msn);
	header->sink_offset = 0;
	header->length = htonl(stream->qp->sq.wqe.length);
	header->source_stag = htonl(stream->tx.message.stag);
	header->source_offset = cpu_to_be64(stream->tx.message.offset);
}

static void write_header(struct siw_stream *stream, union fpdu_header *header, u8 ddp_flags)
{
	const struct siw_message *message = &stream->tx.message;

	switch (message->opcode) {
	case RDMAP_WRITE:
	case RDMAP_READ_RESPONSE:
		header->control = make_control(message->opcode, DDP_TAGGED | ddp_flags);
		header->tagged.stag = htonl(message->stag);
		header->tagged.offset = cpu_to_be64(message->offset + message->done);
		break;
	case RDMAP_READ_REQUEST:
		write_read_request(stream, &header->read);
		break;
	default:
		write_untagged(&header->untagged, message->opcode, ddp_flags, DDP_QUEUE_SEND,
			       stream->tx.msn[DDP_QUEUE_SEND]);
		header->untagged.invalidate_stag = htonl(message->stag);
		header->untagged.offset = htonl(message->done);
	}
}

/* Quotes the headers of the FPDU at fault, if the receiver has kept them. */
void siw_tx_terminate(const struct siw_stream *stream, enum siw_reason reason,
		      struct siw_last_words *words)
{
	struct fpdu_terminate *header = (struct fpdu_terminate *)words->bytes;
	u32 quoted = stream->rx.culprit_size;
	u16 flags = quoted ? TERMINATE_HAS_LENGTH | TERMINATE_HAS_DDP : 0;

	if (quoted == sizeof(struct fpdu_read_request))
		flags |= TERMINATE_HAS_RDMAP;
	write_untagged(&header->untagged, RDMAP_TERMINATE, DDP_LAST, DDP_QUEUE_TERMINATE, 1);
	header->reason = htons(reason & ~SIW_REASON);
	header->flags = htons(flags);
	memcpy(words->bytes + sizeof(*header), &stream->rx.header, quoted);
	words->length = siw_frame_seal(words->bytes, sizeof(*header) + quoted, stream->crc);
}

static void begin_tagged(struct siw_tx *tx, enum siw_subject subject, enum rdmap_opcode opcode,
			 u32 stag, u64 offset, u32 length)
{
	tx->message = (struct siw_message) {
		.subject = subject,
		.opcode = opcode,
		.header_size = sizeof(struct fpdu_tagged),
		.stag = stag,
		.offset = offset,
		.length = length,
	};
}

static void begin_send(struct siw_tx *tx, const struct siw_wqe *wqe)
{
	static const u8 opcodes[2][2] = {
		{ RDMAP_SEND, RDMAP_SEND_INVALIDATE },
		{ RDMAP_SEND_SOLICITED, RDMAP_SEND_SOLICITED_INVALIDATE },
	};
	bool invalidate = wqe->sqe.opcode == SIW_OP_SEND_REMOTE_INV;

	tx->msn[DDP_QUEUE_SEND]++;
	tx->message = (struct siw_message) {
		.subject = SIW_SUBJECT_REQUEST,
		.opcode = opcodes[!!(wqe->sqe.flags & SIW_WQE_SOLICITED)][invalidate],
		.header_size = sizeof(struct fpdu_untagged),
		.stag = invalidate ? wqe->sqe.rkey : 0,
		.length = wqe->length,
	};
}

static void begin_read(struct siw_tx *tx, const struct siw_wqe *wqe)
{
	tx->msn[DDP_QUEUE_READ]++;
	tx->message = (struct siw_message) {
		.subject = SIW_SUBJECT_REQUEST,
		.opcode = RDMAP_READ_REQUEST,
		.header_size = sizeof(struct fpdu_read_request),
		.stag = wqe->sqe.rkey,
		.offset = wqe->sqe.raddr,
	};
}

static void launch(struct siw_stream *stream)
{
	struct siw_send_queue *sq = &stream->qp->sq;
	struct siw_tx *tx = &stream->tx;
	struct siw_flight *flight = siw_flight(tx, tx->launched++);

	flight->receipt = siw_wqe_receipt(&sq->wqe);
	flight->awaited = siw_op_is_read(sq->wqe.sqe.opcode);
	if (flight->awaited) {
		flight->sink_address = sq->wqe.sqe.sge[0].laddr;
		flight->sink_key = sq->wqe.sqe.sge[0].lkey;
		tx->reads++;
	}
	sq->busy = false;
}

/* A request that has failed waits for those before it, which may yet succeed. */
static bool must_wait(const struct siw_stream *stream, const struct siw_wqe *wqe)
{
	const struct siw_tx *tx = &stream->tx;
	u32 flights = tx->launched - tx->oldest;

	if (unlikely(wqe->status))
		return flights;
	if (flights > tx->flight_mask)
		return true;
	return tx->reads && ((wqe->sqe.flags & SIW_WQE_READ_FENCE) ||
			     (siw_op_is_read(wqe->sqe.opcode) && tx->reads == stream->qp->ord));
}

static bool sink_is_usable(struct siw_qp *qp, const struct siw_wqe *wqe)
{
	return !soft_check_list(qp->ib.pd, siw_sge_list(wqe->sqe.sge), wqe->sqe.num_sge,
				IB_ACCESS_LOCAL_WRITE);
}

/* The next request that has something to send now. Deals with any others on the way. */
static struct siw_wqe *next_request(struct siw_stream *stream)
{
	struct siw_qp *qp = stream->qp;
	struct siw_wqe *wqe;

	while (!siw_qp_ending(qp) && (wqe = siw_sq_current(qp))) {
		if (must_wait(stream, wqe)) {
			stream->tx.blocked = true;
			break;
		}
		if (unlikely(wqe->status)) {
			siw_sq_fail(qp, wqe->status);
		} else if (unlikely(siw_op_is_regional(wqe->sqe.opcode))) {
			siw_sq_change_region(qp, wqe);
			if (!wqe->status)
				launch(stream);
		} else if (siw_op_is_read(wqe->sqe.opcode) && !sink_is_usable(qp, wqe)) {
			wqe->status = IB_WC_LOC_PROT_ERR;
		} else {
			return wqe;
		}
	}
	return NULL;
}

static bool begin_request(struct siw_stream *stream)
{
	const struct siw_wqe *wqe = next_request(stream);
	struct siw_tx *tx = &stream->tx;

	if (!wqe)
		return false;
	if (wqe->sqe.opcode == SIW_OP_WRITE)
		begin_tagged(tx, SIW_SUBJECT_REQUEST, RDMAP_WRITE, wqe->sqe.rkey, wqe->sqe.raddr,
			     wqe->length);
	else if (siw_op_is_read(wqe->sqe.opcode))
		begin_read(tx, wqe);
	else
		begin_send(tx, wqe);
	tx->answered_last = false;
	return true;
}

static bool begin_response(struct siw_tx *tx)
{
	const struct siw_debt *debt = siw_debt(tx, tx->debts_paid);

	if (tx->debts_paid == tx->debts)
		return false;
	begin_tagged(tx, SIW_SUBJECT_RESPONSE, RDMAP_READ_RESPONSE, debt->sink_stag,
		     debt->sink_offset, debt->source.length);
	tx->answered_last = true;
	return true;
}

static bool have_message(struct siw_stream *stream)
{
	struct siw_tx *tx = &stream->tx;

	if (tx->message.subject)
		return true;
	if (tx->answered_last)
		return begin_request(stream) || begin_response(tx);
	return begin_response(tx) || begin_request(stream);
}

static void end_message(struct siw_stream *stream)
{
	struct siw_tx *tx = &stream->tx;

	if (tx->message.subject == SIW_SUBJECT_REQUEST)
		launch(stream);
	else if (tx->message.subject == SIW_SUBJECT_RESPONSE)
		tx->debts_paid++;
	tx->message.subject = SIW_SUBJECT_NONE;
}

static void abandon_message(struct siw_stream *stream, enum soft_fault fault)
{
	struct siw_tx *tx = &stream->tx;

	if (tx->message.subject == SIW_SUBJECT_REQUEST) {
		stream->qp->sq.wqe.status = IB_WC_LOC_PROT_ERR;
	} else {
		tx->debts_paid = tx->debts;
		siw_qp_end(stream->qp, SIW_FAULT | siw_read_fault_reason(fault));
	}
	tx->message.subject = SIW_SUBJECT_NONE;
}

static enum soft_fault read_payload(struct siw_stream *stream, void *to, u32 length)
{
	struct siw_tx *tx = &stream->tx;
	struct siw_qp *qp = stream->qp;
	struct soft_cursor from;
	enum soft_fault fault;

	if (tx->message.subject == SIW_SUBJECT_REQUEST) {
		siw_wqe_cursor(&qp->sq.wqe, qp->ib.pd, 0, &from);
		qp->sq.wqe.done += length;
	} else {
		soft_cursor_init(&from, qp->ib.pd, &siw_debt(tx, tx->debts_paid)->source,
				 tx->message.done, IB_ACCESS_REMOTE_READ);
	}
	fault = soft_cursor_read(&from, to, length);
	soft_cursor_end(&from);
	return fault;
}

/* Frames as much of the message as fits in @buffer. */
static void frame(struct siw_stream *stream, struct page_frag *buffer)
{
	struct siw_message *message = &stream->tx.message;
	void *fpdu = page_address(buffer->page) + buffer->offset;
	u32 room = min_t(u32, buffer->size - buffer->offset, SZ_64K);
	u32 left = message->length - message->done;
	u32 length = min_t(u32, left, room - message->header_size - FPDU_CRC_SIZE);
	enum soft_fault fault;

	write_header(stream, fpdu, length == left ? DDP_LAST : 0);
	fault = length ? read_payload(stream, fpdu + message->header_size, length) : SOFT_OK;
	if (unlikely(fault)) {
		abandon_message(stream, fault);
		return;
	}
	buffer->offset += siw_frame_seal(fpdu, message->header_size + length, stream->crc);
	siw_count(stream->qp->dev, SIW_COUNT_TX_FPDUS, 1);
	message->done += length;
	if (length == left)
		end_message(stream);
}

/* A message that can be one FPDU is, so that the peer takes all of it or none. */
static u32 room_wanted(const struct siw_message *message)
{
	u32 whole = fpdu_wire_size(message->header_size + (message->length - message->done));

	return !message->done && whole <= SIW_FRAME_BUFFER ? whole : min_t(u32, whole, MIN_PIECE);
}

enum fill_result { FILL_ALL, FILL_PART, FILL_NO_MEMORY };

static enum fill_result fill_buffer(struct siw_stream *stream)
{
	struct siw_tx *tx = &stream->tx;
	struct page_frag *buffer;
	bool more;
	u32 start;

	tx->blocked = false;
	if (!have_message(stream))
		return FILL_ALL;
	buffer = siw_frames_buffer(room_wanted(&tx->message));
	if (unlikely(!buffer))
		return FILL_NO_MEMORY;

	start = buffer->offset;
	do {
		frame(stream, buffer);
		more = have_message(stream);
	} while (more && room_wanted(&tx->message) <= buffer->size - buffer->offset);

	siw_frames_add(&tx->unsent, buffer, start);
	return more ? FILL_PART : FILL_ALL;
}

/* Frames no more than TCP looks ready to take, since nothing accounts for the rest. */
static enum fill_result fill_buffers(struct siw_stream *stream)
{
	struct siw_frames *unsent = &stream->tx.unsent;
	struct socket *sock = stream->sock;
	enum fill_result filled;

	do {
		local_bh_disable();
		filled = fill_buffer(stream);
		local_bh_enable();
		if (filled != FILL_PART || unsent->count == SIW_FRAME_PIECES)
			return filled;
	} while ((int)unsent->length < sk_stream_wspace(sock->sk));

	/* TCP enlarges its buffer only for a sender that has run out of room. */
	set_bit(SOCK_NOSPACE, &sock->flags);
	return filled;
}

/* Completes the oldest requests, as far as they are finished. */
void siw_tx_retire(struct siw_stream *stream)
{
	struct siw_tx *tx = &stream->tx;

	sock_owned_by_me(stream->sock->sk);
	while (tx->oldest != tx->handed && !siw_flight(tx, tx->oldest)->awaited) {
		siw_sq_succeed(stream->qp, &siw_flight(tx, tx->oldest)->receipt);
		WRITE_ONCE(tx->oldest, tx->oldest + 1);
	}
}

static void begin_rtr(struct siw_tx *tx)
{
	if (!tx->message.subject)
		begin_tagged(tx, SIW_SUBJECT_RTR, RDMAP_WRITE, RTR_STAG, 0, 0);
}

/* Whether MPA lets us send yet. The receiver frees us when the first FPDU comes. */
static bool may_start(struct siw_stream *stream)
{
	struct siw_tx *tx = &stream->tx;
	s64 wait_ns = max_t(s64, ktime_to_ns(ktime_sub(tx->patience, ktime_get())), 0);
	struct siw_qp *qp = stream->qp;

	switch (tx->start) {
	case SIW_START_WITH_RTR:
		begin_rtr(tx);
		tx->start = SIW_START_UNHEARD;
		soft_task_kick_after(&qp->task, wait_ns);
		return true;
	case SIW_START_UNHEARD:
		/* Linux's siw overlooks frames that follow its reply closely, until more come. */
		if (!wait_ns) {
			begin_rtr(tx);
			tx->start = SIW_START_FREELY;
		}
		return true;
	case SIW_START_AFTER_PEER:
		if (!wait_ns) {
			tx->start = SIW_START_FREELY;
			return true;
		}
		if (siw_sq_has_work(&qp->sq))
			soft_task_kick_after(&qp->task, wait_ns);
		fallthrough;
	default:
		tx->blocked = siw_sq_has_work(&qp->sq);
		return false;
	}
}

/* Sends one batch, and adds its length to @bytes. Returns whether more may follow. */
static bool send_batch(struct siw_stream *stream, u32 *bytes)
{
	bool resumed = stream->tx.unsent.length;
	enum fill_result filled = FILL_ALL;
	struct siw_tx *tx = &stream->tx;
	u32 oldest = tx->oldest;
	int err;

	if (unlikely(tx->start) && !may_start(stream))
		return false;
	if (!resumed) {
		filled = fill_buffers(stream);
		*bytes += tx->unsent.length;
	}

	err = siw_frames_push(&tx->unsent, stream->sock->sk);
	if (unlikely(err)) {
		/* TCP kicks the task when it has room again. */
		if (err != -EAGAIN)
			siw_qp_end(stream->qp, SIW_LOST | -err);
		return false;
	}
	tx->handed = tx->launched;
	siw_tx_retire(stream);

	if (unlikely(filled == FILL_NO_MEMORY))
		soft_task_kick_after(&stream->qp->task, SIW_MEMORY_RETRY_NS);
	return resumed || filled == FILL_PART || (tx->blocked && tx->oldest != oldest);
}

/* Sends what it can without waiting, and returns how many bytes that was. */
u32 siw_tx_run(struct siw_stream *stream)
{
	struct sock *sk = stream->sock->sk;
	u32 bytes = 0, rounds = 0;
	bool more;

	lockdep_assert_held(&stream->qp->lock);
	/* Letting go of the socket between batches lets TCP take in acknowledgments. */
	do {
		lock_sock(sk);
		more = send_batch(stream, &bytes);
		release_sock(sk);
	} while (more && bytes < SIW_ENGINE_BUDGET && ++rounds < MAX_ROUNDS);

	if (more)
		soft_task_kick(&stream->qp->task);
	siw_count(stream->qp->dev, SIW_COUNT_TX_BYTES, bytes);
	return bytes;
}
