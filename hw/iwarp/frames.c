// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <compat/tcp.h>
#include <linux/percpu.h>

#include "frames.h"

/*
 * Each CPU fills its buffers in turn. TCP has usually let go of one by the time
 * its turn comes again, and then it is reused, warm and without being cleared.
 */
#define BUFFERS_PER_CPU	32

struct frame_pool {
	struct page_frag buffers[BUFFERS_PER_CPU];
	unsigned int turn;
};

static DEFINE_PER_CPU(struct frame_pool, pools);

/*
 * Returns a buffer with @wanted bytes free, or an empty one if that is too
 * many; NULL without memory. It is the caller's for as long as softirqs are off.
 */
struct page_frag *siw_frames_buffer(u32 wanted)
{
	struct frame_pool *pool = this_cpu_ptr(&pools);
	struct page_frag *buffer = &pool->buffers[pool->turn];

	if (buffer->page && buffer->size - buffer->offset < wanted &&
	    page_ref_count(buffer->page) > 1) {
		pool->turn = (pool->turn + 1) % BUFFERS_PER_CPU;
		buffer = &pool->buffers[pool->turn];
	}
	/* A small page from a time of fragmentation would otherwise be reused for ever. */
	if (unlikely(buffer->page && buffer->size < SIW_FRAME_BUFFER)) {
		put_page(buffer->page);
		buffer->page = NULL;
	}
	return skb_page_frag_refill(wanted, buffer, GFP_ATOMIC | __GFP_NOWARN) ? buffer : NULL;
}

void siw_frames_drop(struct siw_frames *frames)
{
	while (frames->count)
		put_page(frames->pieces[--frames->count].bv_page);
	frames->length = 0;
}

/* @length is less than all. */
static void drop_first(struct siw_frames *frames, u32 length)
{
	struct bio_vec *piece = frames->pieces;

	frames->length -= length;
	for (; length >= piece->bv_len; piece++, frames->count--) {
		length -= piece->bv_len;
		put_page(piece->bv_page);
	}
	piece->bv_offset += length;
	piece->bv_len -= length;
	memmove(frames->pieces, piece, frames->count * sizeof(*piece));
}

/* Returns 0 once TCP has all of @frames, -EAGAIN if it is full, or its error. */
int siw_frames_push(struct siw_frames *frames, struct sock *sk)
{
	int sent;

	sock_owned_by_me(sk);
	if (!frames->length)
		return 0;
	sent = compat_tcp_send_pages(sk, frames->pieces, frames->count, frames->length);
	if (unlikely(sent < 0))
		return sent;
	if (unlikely(sent < frames->length)) {
		drop_first(frames, sent);
		return -EAGAIN;
	}
	siw_frames_drop(frames);
	return 0;
}

void siw_frames_exit(void)
{
	int cpu, i;

	for_each_possible_cpu(cpu) {
		struct page_frag *buffers = per_cpu_ptr(&pools, cpu)->buffers;

		for (i = 0; i < BUFFERS_PER_CPU; i++)
			if (buffers[i].page)
				put_page(buffers[i].page);
	}
}
