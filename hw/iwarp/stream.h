/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The link of a QP that is connected over TCP. Everything here is under the
 * socket's lock: the receiver runs in TCP's own softirq, and the engine takes
 * the lock to transmit.
 */
#ifndef SIW_STREAM_H
#define SIW_STREAM_H

#include "burst.h"
#include "frames.h"
#include "qp.h"
#include "reassemble.h"
#include "socket.h"

/* When to try again after an allocation has failed. */
#define SIW_MEMORY_RETRY_NS	(10 * NSEC_PER_MSEC)

/* MPA lets a responder send only after the initiator has. */
enum siw_start {
	SIW_START_FREELY,
	SIW_START_WITH_RTR,		/* we send a ready-to-receive first */
	SIW_START_UNHEARD,		/* we have, and nothing has come back yet */
	SIW_START_AFTER_RTR,		/* the peer has promised one */
	SIW_START_AFTER_PEER,		/* it has not, and may be waiting for us */
};

/* A request that has been framed, and has yet to complete. */
struct siw_flight {
	struct siw_receipt receipt;
	u64 sink_address;		/* of a read */
	u32 sink_key;
	bool awaited;			/* a read whose response is not all here */
};

/* A Read Request that has yet to be answered. */
struct siw_debt {
	struct ib_sge source;
	u64 sink_offset;
	u32 sink_stag;
};

enum siw_subject {
	SIW_SUBJECT_NONE,
	SIW_SUBJECT_REQUEST,		/* the send queue's current one */
	SIW_SUBJECT_RESPONSE,		/* to the oldest debt */
	SIW_SUBJECT_RTR,
};

/* The message being framed. One is finished before the next begins. */
struct siw_message {
	enum siw_subject subject;
	enum rdmap_opcode opcode;
	u32 header_size;
	u32 stag;
	u64 offset;
	u32 length;
	u32 done;
};

struct siw_tx {
	struct siw_message message;
	struct siw_frames unsent;
	u32 msn[DDP_NR_QUEUES];		/* of the last message begun */
	/* Counts of flights: oldest <= handed to TCP <= launched. */
	u32 oldest, handed, launched;
	u32 flight_mask;
	struct siw_flight *flights;
	u32 reads;			/* flights that are awaited */
	u32 debts_paid, debts;
	u32 debt_mask;
	struct siw_debt *debt_ring;
	bool answered_last;		/* requests and responses take turns */
	bool blocked;			/* until the receiver has news */
	enum siw_start start;
	ktime_t patience;		/* when a silent peer stops being waited for */
};

struct siw_rx {
	struct siw_reassembly reassembly;
	union fpdu_header header;	/* our copy, of the FPDU in hand */
	u32 culprit_size;		/* how much of it a Terminate quotes */
	u32 msn[DDP_NR_QUEUES];		/* of the last message finished */
	u32 reads_done;
	u32 read_done;			/* bytes of the response in hand */
	u32 blameless_reads;		/* unanswered, ahead of the one that a Terminate names */
	bool stalled;			/* for lack of memory */
};

struct siw_stream {
	struct siw_link link;
	struct siw_qp *qp;
	struct socket *sock;
	bool crc;
	struct siw_tx tx;
	struct siw_rx rx;
	struct siw_burst burst;
	struct siw_watch watch;
	void (*saved_data_ready)(struct sock *sk);
};

/* A Terminate, or nothing. */
struct siw_last_words {
	u8 bytes[sizeof(struct fpdu_terminate) + sizeof(union fpdu_header) + FPDU_CRC_SIZE]
		__aligned(4);
	u32 length;
};

static inline struct siw_flight *siw_flight(const struct siw_tx *tx, u32 count)
{
	return &tx->flights[count & tx->flight_mask];
}

static inline struct siw_debt *siw_debt(const struct siw_tx *tx, u32 count)
{
	return &tx->debt_ring[count & tx->debt_mask];
}

/* stream.c */
int siw_stream_open(struct siw_qp *qp, struct socket *sock, bool crc, enum siw_start start);

/* tx.c */
u32 siw_tx_run(struct siw_stream *stream);
void siw_tx_retire(struct siw_stream *stream);
void siw_tx_terminate(const struct siw_stream *stream, enum siw_reason reason,
		      struct siw_last_words *words);

/* rx.c */
void siw_rx_run(struct siw_stream *stream);

/* linger.c */
void siw_linger(struct socket *sock, struct siw_frames *unsent, const struct siw_last_words *words);

#endif /* SIW_STREAM_H */
