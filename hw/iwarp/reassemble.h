/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Finding the FPDUs in a TCP byte stream. An FPDU is acted on only once all of
 * it is here, so that nothing is placed before its CRC has been checked. It is
 * read where TCP left it, however many buffers that is.
 */
#ifndef SIW_REASSEMBLE_H
#define SIW_REASSEMBLE_H

#include <linux/skbuff.h>

/* A position in received bytes. A copy of one is an independent position. */
struct siw_bytes {
	const u8 *run;			/* contiguous bytes at the position */
	u32 run_length;
	u32 left;			/* in all; never read more */
	struct sk_buff *skb;
	struct sk_buff *last;		/* follows the held buffers */
	u32 last_offset;
	int next_frag;
};

void siw_bytes_next_run(struct siw_bytes *bytes);

/* Passes over up to @wanted contiguous bytes, and returns them with their @length. */
static inline const u8 *siw_bytes_take(struct siw_bytes *bytes, u32 wanted, u32 *length)
{
	const u8 *run;

	if (unlikely(!bytes->run_length))
		siw_bytes_next_run(bytes);
	run = bytes->run;
	*length = min(wanted, bytes->run_length);
	bytes->run += *length;
	bytes->run_length -= *length;
	bytes->left -= *length;
	return run;
}

void siw_bytes_gather(struct siw_bytes *bytes, void *to, u32 length);

static __always_inline void siw_bytes_read(struct siw_bytes *bytes, void *to, u32 length)
{
	u32 taken;

	if (likely(bytes->run_length >= length))
		memcpy(to, siw_bytes_take(bytes, length, &taken), length);
	else
		siw_bytes_gather(bytes, to, length);
}

/* The beginning of an FPDU, kept until the rest comes. */
struct siw_reassembly {
	struct sk_buff *first;		/* linked by ->next */
	struct sk_buff *last;
	u32 held;
	u32 needed;			/* before there is any point in looking again */
};

static inline int siw_reassembly_wants(const struct siw_reassembly *reassembly)
{
	return reassembly->held ? max((int)(reassembly->needed - reassembly->held), 1) : 1;
}

/*
 * Acts on the FPDU of @size bytes, less padding and CRC, at @bytes. It need not
 * read to the end. Returns false to stop the stream for good.
 */
bool siw_receive_fpdu(struct siw_reassembly *reassembly, struct siw_bytes *bytes, u32 size);

int siw_reassemble(struct siw_reassembly *reassembly, struct sk_buff *skb, u32 offset);
void siw_reassembly_drop(struct siw_reassembly *reassembly);

#endif /* SIW_REASSEMBLE_H */
