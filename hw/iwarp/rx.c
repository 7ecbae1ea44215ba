// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The receiver: checks each FPDU, and places it. It runs with softirqs off. */
#include <net/tcp.h>

#include "stream.h"
#include "terminate.h"

/* What CRC-32C leaves, before the final inversion, of bytes that end in their CRC. */
#define CRC_RESIDUE	0xb798b438

/* An FPDU whose DDP header has been read into rx.header. */
struct segment {
	struct siw_stream *stream;
	const union fpdu_header *header;
	struct siw_bytes *bytes;
	u32 length;			/* what follows that header */
	bool last;
};

static bool crc_is_right(const struct siw_bytes *start, u32 length)
{
	struct siw_bytes bytes = *start;
	u32 crc = ~0, taken;

	for (; length; length -= taken) {
		const u8 *run = siw_bytes_take(&bytes, length, &taken);

		crc = compat_crc32c(crc, run, taken);
	}
	return crc == CRC_RESIDUE;
}

static enum soft_fault place_payload(const struct segment *segment, struct soft_cursor *to)
{
	enum soft_fault fault = SOFT_OK;
	u32 left, taken;

	for (left = segment->length; left && !fault; left -= taken) {
		const u8 *run = siw_bytes_take(segment->bytes, left, &taken);

		fault = soft_cursor_write(to, run, taken);
	}
	soft_cursor_end(to);
	return fault;
}

static void unblock_transmitter(struct siw_stream *stream)
{
	if (!stream->tx.blocked)
		return;
	stream->tx.blocked = false;
	soft_task_kick(&stream->qp->task);
}

static enum siw_reason receive_write(const struct segment *segment)
{
	struct siw_qp *qp = segment->stream->qp;
	struct ib_sge target = {
		.addr = be64_to_cpu(segment->header->tagged.offset),
		.length = segment->length,
		.lkey = ntohl(segment->header->tagged.stag),
	};
	enum soft_fault fault;
	struct soft_cursor to;

	if (!target.length)
		return SIW_FINE;
	if (unlikely(!(READ_ONCE(qp->access) & IB_ACCESS_REMOTE_WRITE)))
		return RDMAP_NO_RIGHTS;
	WRITE_ONCE(segment->stream->burst.heard, true);
	soft_cursor_init(&to, qp->ib.pd, &target, 0, IB_ACCESS_REMOTE_WRITE);
	fault = place_payload(segment, &to);
	if (unlikely(fault))
		return siw_write_fault_reason(fault);
	siw_qp_written(qp, target.length);
	return SIW_FINE;
}

static enum siw_reason receive_send(const struct segment *segment)
{
	static const u8 flags[RDMAP_NR_OPCODES] = {
		[RDMAP_SEND_INVALIDATE]		  = SIW_WQE_REM_INVAL,
		[RDMAP_SEND_SOLICITED]		  = SIW_WQE_SOLICITED,
		[RDMAP_SEND_SOLICITED_INVALIDATE] = SIW_WQE_SOLICITED | SIW_WQE_REM_INVAL,
	};
	const struct fpdu_untagged *header = &segment->header->untagged;
	struct siw_send_piece piece = {
		.length = segment->length,
		.stag = ntohl(header->invalidate_stag),
		.flags = flags[header->control.rdmap & RDMAP_OPCODE],
	};
	struct siw_qp *qp = segment->stream->qp;
	enum siw_reason reason;
	struct soft_cursor to;

	if (unlikely(ntohl(header->offset) != qp->rq.done))
		return DDP_BAD_OFFSET;
	WRITE_ONCE(segment->stream->burst.heard, true);
	reason = siw_rq_open(qp, &piece, &to) ?:
		 siw_rq_advance(&qp->rq, piece.length, place_payload(segment, &to));
	return reason || !segment->last ? reason : siw_rq_finish(qp, &piece);
}

static enum siw_reason receive_read_request(const struct segment *segment)
{
	struct siw_stream *stream = segment->stream;
	struct fpdu_read_request *request = &stream->rx.header.read;
	const u32 body = sizeof(*request) - sizeof(request->untagged);
	struct siw_tx *tx = &stream->tx;
	struct siw_qp *qp = stream->qp;
	enum soft_fault fault;
	struct siw_debt *debt;

	if (request->untagged.offset)
		return DDP_BAD_OFFSET;
	if (segment->length > body)
		return DDP_TOO_LONG;
	if (segment->length < body || !segment->last)
		return RDMAP_STREAM_CATASTROPHE;
	if (tx->debts - tx->debts_paid == qp->ird)
		return DDP_NO_BUFFER;
	siw_bytes_read(segment->bytes, (void *)request + sizeof(request->untagged), body);
	stream->rx.culprit_size = sizeof(*request);

	debt = siw_debt(tx, tx->debts);
	debt->source.addr = be64_to_cpu(request->source_offset);
	debt->source.length = ntohl(request->length);
	debt->source.lkey = ntohl(request->source_stag);
	debt->sink_offset = be64_to_cpu(request->sink_offset);
	debt->sink_stag = ntohl(request->sink_stag);
	if (debt->source.length > SIW_MAX_MESSAGE)
		return RDMAP_OUT_OF_BOUNDS;
	if (debt->source.length && !(READ_ONCE(qp->access) & IB_ACCESS_REMOTE_READ))
		return RDMAP_NO_RIGHTS;
	fault = soft_check_list(qp->ib.pd, &debt->source, 1, IB_ACCESS_REMOTE_READ);
	if (fault)
		return siw_read_fault_reason(fault);

	tx->debts++;
	soft_task_kick(&qp->task);
	return SIW_FINE;
}

/* The flight of the oldest read that is unanswered. There is one. */
static struct siw_flight *awaited_flight(struct siw_stream *stream)
{
	u32 count = stream->tx.oldest;

	while (!siw_flight(&stream->tx, count)->awaited)
		count++;
	return siw_flight(&stream->tx, count);
}

static enum siw_reason fail_read(struct siw_qp *qp, enum ib_wc_status status,
				 enum siw_reason reason)
{
	siw_sq_blame(qp, status);
	return reason;
}

static enum siw_reason finish_read(struct siw_stream *stream, struct siw_flight *flight)
{
	if (flight->receipt.opcode == SIW_OP_READ_LOCAL_INV &&
	    soft_invalidate(stream->qp->ib.pd, flight->sink_key))
		return fail_read(stream->qp, IB_WC_LOC_PROT_ERR, RDMAP_LOCAL_CATASTROPHE);
	flight->awaited = false;
	stream->tx.reads--;
	stream->rx.read_done = 0;
	siw_tx_retire(stream);
	unblock_transmitter(stream);
	return SIW_FINE;
}

static enum siw_reason receive_read_response(const struct segment *segment)
{
	const struct fpdu_tagged *header = &segment->header->tagged;
	struct siw_stream *stream = segment->stream;
	struct siw_rx *rx = &stream->rx;
	struct siw_qp *qp = stream->qp;
	struct siw_flight *flight;
	struct soft_cursor to;
	struct ib_sge sink;
	u32 left;

	if (!stream->tx.reads)
		return RDMAP_BAD_OPCODE;
	flight = awaited_flight(stream);
	left = flight->receipt.length - rx->read_done;
	if (flight->receipt.length && ntohl(header->stag) != rx->reads_done + 1)
		return fail_read(qp, IB_WC_BAD_RESP_ERR, DDP_INVALID_STAG);
	if ((segment->length && be64_to_cpu(header->offset) != rx->read_done) ||
	    segment->length > left || (segment->last && segment->length < left))
		return fail_read(qp, IB_WC_BAD_RESP_ERR, DDP_OUT_OF_BOUNDS);

	sink = (struct ib_sge) { flight->sink_address, flight->receipt.length, flight->sink_key };
	soft_cursor_init(&to, qp->ib.pd, &sink, rx->read_done, IB_ACCESS_LOCAL_WRITE);
	if (place_payload(segment, &to))
		return fail_read(qp, IB_WC_LOC_PROT_ERR, RDMAP_LOCAL_CATASTROPHE);
	rx->read_done += segment->length;
	if (!segment->last)
		return SIW_FINE;
	rx->reads_done++;
	return finish_read(stream, flight);
}

/* A Terminate is never answered with another, however it looks. */
static enum siw_reason receive_terminate(const struct segment *segment)
{
	struct siw_stream *stream = segment->stream;
	struct {
		__be16 reason;
		__be16 flags;
		struct fpdu_untagged quoted;
	} body = {};

	siw_bytes_gather(segment->bytes, &body, min_t(u32, segment->length, sizeof(body)));
	if ((ntohs(body.flags) & TERMINATE_HAS_DDP) && !(body.quoted.control.ddp & DDP_TAGGED) &&
	    ntohl(body.quoted.queue) == DDP_QUEUE_READ) {
		u32 earlier = ntohl(body.quoted.msn) - stream->rx.reads_done - 1;

		stream->rx.blameless_reads = earlier < stream->tx.reads ? earlier : 0;
	}
	siw_qp_end(stream->qp, SIW_TERMINATED | SIW_REASON | ntohs(body.reason));
	return SIW_FINE;
}

/* Which buffers each opcode belongs in: a DDP queue, or tagged ones. */
#define TAGGED	DDP_NR_QUEUES

static const struct {
	enum siw_reason (*receive)(const struct segment *segment);
	u32 buffers;
} operations[RDMAP_NR_OPCODES] = {
	[RDMAP_WRITE]			  = { receive_write,		TAGGED },
	[RDMAP_READ_REQUEST]		  = { receive_read_request,	DDP_QUEUE_READ },
	[RDMAP_READ_RESPONSE]		  = { receive_read_response,	TAGGED },
	[RDMAP_SEND]			  = { receive_send,		DDP_QUEUE_SEND },
	[RDMAP_SEND_INVALIDATE]		  = { receive_send,		DDP_QUEUE_SEND },
	[RDMAP_SEND_SOLICITED]		  = { receive_send,		DDP_QUEUE_SEND },
	[RDMAP_SEND_SOLICITED_INVALIDATE] = { receive_send,		DDP_QUEUE_SEND },
	[RDMAP_TERMINATE]		  = { receive_terminate,	DDP_QUEUE_TERMINATE },
};

/* Reads and checks the DDP header, and says which buffers it names. */
static enum siw_reason read_ddp_header(struct siw_rx *rx, struct siw_bytes *bytes, u32 size,
				       u32 *buffers)
{
	const u32 extra = sizeof(struct fpdu_untagged) - sizeof(struct fpdu_tagged);
	const struct fpdu_untagged *untagged = &rx->header.untagged;
	u8 ddp;

	if (unlikely(size < sizeof(struct fpdu_tagged)))
		return RDMAP_STREAM_CATASTROPHE;
	siw_bytes_read(bytes, &rx->header.tagged, sizeof(struct fpdu_tagged));
	ddp = rx->header.control.ddp;
	if (ddp & DDP_TAGGED) {
		rx->culprit_size = sizeof(struct fpdu_tagged);
		*buffers = TAGGED;
		return (ddp & DDP_VERSION_MASK) == DDP_VERSION ? SIW_FINE : DDP_BAD_TAGGED_VERSION;
	}

	if (unlikely(size < sizeof(*untagged)))
		return RDMAP_STREAM_CATASTROPHE;
	siw_bytes_read(bytes, &rx->header.untagged.offset, extra);
	rx->culprit_size = sizeof(*untagged);
	*buffers = ntohl(untagged->queue);
	if (unlikely((ddp & DDP_VERSION_MASK) != DDP_VERSION))
		return DDP_BAD_UNTAGGED_VERSION;
	if (unlikely(*buffers >= DDP_NR_QUEUES))
		return DDP_BAD_QUEUE;
	if (unlikely(ntohl(untagged->msn) != rx->msn[*buffers] + 1) &&
	    *buffers != DDP_QUEUE_TERMINATE)
		return DDP_BAD_MSN;
	if (ddp & DDP_LAST)
		rx->msn[*buffers]++;
	return SIW_FINE;
}

static enum siw_reason receive(struct siw_stream *stream, struct siw_bytes *bytes, u32 size)
{
	struct siw_rx *rx = &stream->rx;
	struct segment segment = { stream, &rx->header, bytes };
	enum siw_reason reason;
	u32 buffers;
	u8 opcode;

	if (stream->crc && unlikely(!crc_is_right(bytes, fpdu_wire_size(size)))) {
		siw_count(stream->qp->dev, SIW_COUNT_CRC_ERRORS, 1);
		return MPA_BAD_CRC;
	}
	reason = read_ddp_header(rx, bytes, size, &buffers);
	if (unlikely(reason))
		return reason;

	opcode = rx->header.control.rdmap & RDMAP_OPCODE;
	if (unlikely((rx->header.control.rdmap & RDMAP_VERSION_MASK) != RDMAP_VERSION))
		return RDMAP_BAD_VERSION;
	if (unlikely(opcode >= RDMAP_NR_OPCODES || operations[opcode].buffers != buffers))
		return RDMAP_BAD_OPCODE;
	segment.length = size - rx->culprit_size;
	segment.last = rx->header.control.ddp & DDP_LAST;
	return operations[opcode].receive(&segment);
}

bool siw_receive_fpdu(struct siw_reassembly *reassembly, struct siw_bytes *bytes, u32 size)
{
	struct siw_stream *stream = container_of(reassembly, struct siw_stream, rx.reassembly);
	enum siw_reason reason = receive(stream, bytes, size);
	struct siw_tx *tx = &stream->tx;

	if (unlikely(tx->start >= SIW_START_UNHEARD)) {
		tx->start = SIW_START_FREELY;
		unblock_transmitter(stream);
	}
	if (unlikely(reason)) {
		siw_qp_end(stream->qp, SIW_FAULT | reason);
		return false;
	}
	stream->rx.culprit_size = 0;
	siw_count(stream->qp->dev, SIW_COUNT_RX_FPDUS, 1);
	return !siw_qp_ending(stream->qp);
}

static int take_skb(read_descriptor_t *desc, struct sk_buff *skb, unsigned int offset,
		    size_t length)
{
	struct siw_stream *stream = desc->arg.data;
	int taken = -EPROTO;

	if (unlikely(desc->error))
		return 0;
	/* TCP stops short at urgent data, which has no place in an RDMA stream. */
	if (likely(offset + length == skb->len))
		taken = siw_reassemble(&stream->rx.reassembly, skb, offset);
	if (unlikely(taken != length))
		desc->error = taken < 0 ? taken : -ENOMEM;
	return max(taken, 0);
}

/* Takes all that the socket has received. */
void siw_rx_run(struct siw_stream *stream)
{
	read_descriptor_t desc = { .arg.data = stream, .count = 1 };
	struct sock *sk = stream->sock->sk;
	struct siw_qp *qp = stream->qp;
	int taken;

	sock_owned_by_me(sk);
	if (siw_qp_ending(qp))
		return;
	local_bh_disable();
	taken = tcp_read_sock(sk, &desc, take_skb);
	local_bh_enable();
	siw_count(qp->dev, SIW_COUNT_RX_BYTES, max(taken, 0));
	/* TCP need not call again for less than the rest of an FPDU. */
	WRITE_ONCE(sk->sk_rcvlowat, siw_reassembly_wants(&stream->rx.reassembly));

	WRITE_ONCE(stream->rx.stalled, desc.error == -ENOMEM);
	if (unlikely(desc.error == -ENOMEM))
		soft_task_kick_after(&qp->task, SIW_MEMORY_RETRY_NS);
	else if (unlikely(desc.error || tcp_sk(sk)->urg_data))
		siw_qp_end(qp, SIW_LOST | EPROTO);
}
