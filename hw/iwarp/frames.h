/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Outgoing FPDUs are built in pages of our own, which TCP then sends by
 * reference. The CRC so covers bytes that no consumer can change, at the cost
 * of the one copy that TCP would have made anyway.
 */
#ifndef SIW_FRAMES_H
#define SIW_FRAMES_H

#include <linux/crc32c.h>
#include <net/sock.h>

#include "wire.h"

/* The room in an empty buffer, unless memory is fragmented. */
#define SIW_FRAME_BUFFER	(PAGE_SIZE << SKB_FRAG_PAGE_ORDER)

/* Whole FPDUs that TCP has yet to take. Holds the page while @length is not 0. */
struct siw_frames {
	struct page *page;
	u32 offset;
	u32 length;
};

struct page_frag *siw_frames_buffer(u32 wanted);
int siw_frames_push(struct siw_frames *frames, struct sock *sk, int flags);
void siw_frames_exit(void);

static inline void siw_frames_drop(struct siw_frames *frames)
{
	if (frames->length)
		put_page(frames->page);
	frames->length = 0;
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
	*(__le32 *)(fpdu + covered) = cpu_to_le32(crc ? ~crc32c(~0, fpdu, covered) : 0);
	return covered + FPDU_CRC_SIZE;
}

#endif /* SIW_FRAMES_H */
