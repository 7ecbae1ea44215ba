/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Outgoing FPDUs are built in pages of our own, which TCP then sends by
 * reference. The CRC so covers bytes that no consumer can change, at the cost
 * of the one copy that TCP would have made anyway.
 */
#ifndef SIW_FRAMES_H
#define SIW_FRAMES_H

#include <compat/crc32c.h>
#include <linux/bvec.h>
#include <net/sock.h>

#include "wire.h"

/* The room in an empty buffer, unless memory is fragmented. */
#define SIW_FRAME_BUFFER	(PAGE_SIZE << SKB_FRAG_PAGE_ORDER)

/* TCP makes full segments, and few acknowledgments, of what it is given at once. */
#define SIW_FRAME_PIECES	17

/* FPDUs that TCP has yet to take. Each piece holds its page. */
struct siw_frames {
	u32 length;
	u32 count;
	struct bio_vec pieces[SIW_FRAME_PIECES];
};

struct page_frag *siw_frames_buffer(u32 wanted);
int siw_frames_push(struct siw_frames *frames, struct sock *sk);
void siw_frames_drop(struct siw_frames *frames);
void siw_frames_exit(void);

/* Adds what has been written to @buffer since its offset was @start. */
static inline void siw_frames_add(struct siw_frames *frames, struct page_frag *buffer, u32 start)
{
	u32 length = buffer->offset - start;

	if (!length)
		return;
	get_page(buffer->page);
	frames->pieces[frames->count++] = (struct bio_vec) {
		.bv_page = buffer->page, .bv_offset = start, .bv_len = length,
	};
	frames->length += length;
}

/*
 * Completes an FPDU that has @size bytes of headers and payload: its length,
 * padding and CRC. Returns its size on the wire.
 */
static inline u32 siw_frame_seal(void *fpdu, u32 size, bool crc)
{
	u32 covered = ALIGN(size, 4);

	((struct fpdu_control *)fpdu)->length = htons(size - FPDU_LENGTH_SIZE);
	memset(fpdu + size, 0, FPDU_CRC_SIZE);	/* more than the padding can be */
	*(__le32 *)(fpdu + covered) = cpu_to_le32(crc ? ~compat_crc32c(~0, fpdu, covered) : 0);
	return covered + FPDU_CRC_SIZE;
}

#endif /* SIW_FRAMES_H */
