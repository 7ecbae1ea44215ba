/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The wire formats: RDMAP (RFC 5040), DDP (RFC 5041) and MPA (RFC 5044, 6581). */
#ifndef SIW_WIRE_H
#define SIW_WIRE_H

#include <linux/bits.h>
#include <linux/kernel.h>

/* The MPA request and reply, RFC 5044 section 7.1. Private data follows. */
struct mpa_setup {
	u8 key[16];
	u8 flags;
	u8 revision;
	__be16 private_length;
};

#define MPA_MARKERS		BIT(7)
#define MPA_CRC			BIT(6)
#define MPA_REJECT		BIT(5)
#define MPA_ENHANCED		BIT(4)

/* With MPA_ENHANCED, the start of the private data. RFC 6581 section 9. */
struct mpa_depths {
	__be16 ird;
	__be16 ord;
};

#define MPA_DEPTH		GENMASK(13, 0)	/* all ones: not negotiated here */
#define MPA_IRD_PEER_TO_PEER	BIT(15)
#define MPA_ORD_RTR_WRITE	BIT(15)
#define MPA_ORD_RTR_READ	BIT(14)

/* Every FPDU starts so. The length counts from @ddp to the end of the payload. */
struct fpdu_control {
	__be16 length;
	u8 ddp;
	u8 rdmap;
};

#define DDP_TAGGED		BIT(7)
#define DDP_LAST		BIT(6)
#define DDP_VERSION_MASK	GENMASK(1, 0)
#define DDP_VERSION		0x01
#define RDMAP_VERSION_MASK	GENMASK(7, 6)
#define RDMAP_VERSION		0x40
#define RDMAP_OPCODE		GENMASK(3, 0)

enum rdmap_opcode {
	RDMAP_WRITE,
	RDMAP_READ_REQUEST,
	RDMAP_READ_RESPONSE,
	RDMAP_SEND,
	RDMAP_SEND_INVALIDATE,
	RDMAP_SEND_SOLICITED,
	RDMAP_SEND_SOLICITED_INVALIDATE,
	RDMAP_TERMINATE,
	RDMAP_NR_OPCODES
};

enum ddp_queue {
	DDP_QUEUE_SEND,
	DDP_QUEUE_READ,
	DDP_QUEUE_TERMINATE,
	DDP_NR_QUEUES
};

struct fpdu_tagged {
	struct fpdu_control control;
	__be32 stag;
	__be64 offset;
} __packed;

struct fpdu_untagged {
	struct fpdu_control control;
	__be32 invalidate_stag;
	__be32 queue;
	__be32 msn;
	__be32 offset;
};

struct fpdu_read_request {
	struct fpdu_untagged untagged;
	__be32 sink_stag;
	__be64 sink_offset;
	__be32 length;
	__be32 source_stag;
	__be64 source_offset;
} __packed;

/* The headers of the FPDU at fault may follow. */
struct fpdu_terminate {
	struct fpdu_untagged untagged;
	__be16 reason;
	__be16 flags;
};

#define TERMINATE_HAS_LENGTH	BIT(15)
#define TERMINATE_HAS_DDP	BIT(14)
#define TERMINATE_HAS_RDMAP	BIT(13)

union fpdu_header {
	struct fpdu_control control;
	struct fpdu_tagged tagged;
	struct fpdu_untagged untagged;
	struct fpdu_read_request read;
	struct fpdu_terminate terminate;
};

#define FPDU_LENGTH_SIZE	sizeof(__be16)
#define FPDU_CRC_SIZE		sizeof(__le32)

/* The bytes on the wire for @size of headers and payload: padded, with a CRC. */
static inline u32 fpdu_wire_size(u32 size)
{
	return ALIGN(size, 4) + FPDU_CRC_SIZE;
}

/*
 * Why a stream is terminated: layer, error type and code, as a Terminate
 * carries them (RFC 5040 section 4.8). All zeros is one of them, so SIW_REASON
 * marks each, and plain zero can mean that nothing is wrong.
 */
#define SIW_REASON		0x10000

enum siw_reason {
	SIW_FINE,
	RDMAP_LOCAL_CATASTROPHE	= SIW_REASON | 0x0000,
	RDMAP_INVALID_STAG	= SIW_REASON | 0x0100,
	RDMAP_OUT_OF_BOUNDS,
	RDMAP_NO_RIGHTS,
	RDMAP_FOREIGN_STAG,
	RDMAP_OFFSET_WRAPS,
	RDMAP_CANNOT_INVALIDATE	= SIW_REASON | 0x0109,
	RDMAP_BAD_VERSION	= SIW_REASON | 0x0205,
	RDMAP_BAD_OPCODE,
	RDMAP_STREAM_CATASTROPHE,
	DDP_INVALID_STAG	= SIW_REASON | 0x1100,
	DDP_OUT_OF_BOUNDS,
	DDP_FOREIGN_STAG,
	DDP_OFFSET_WRAPS,
	DDP_BAD_TAGGED_VERSION,
	DDP_BAD_QUEUE		= SIW_REASON | 0x1201,
	DDP_NO_BUFFER,
	DDP_BAD_MSN,
	DDP_BAD_OFFSET,
	DDP_TOO_LONG,
	DDP_BAD_UNTAGGED_VERSION,
	MPA_BAD_CRC		= SIW_REASON | 0x2002,
};

#endif /* SIW_WIRE_H */
