// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <compat/tcp.h>

#include "reassemble.h"
#include "wire.h"

/* Scraps are copied together into buffers of this size. */
#define SCRAP_BUFFER	SKB_WITH_OVERHEAD(SZ_4K)

/* A held buffer counts from here to the end of its fragments. */
struct held_cb {
	u32 offset;
	bool scraps;
};

static struct held_cb *held_cb(struct sk_buff *skb)
{
	return (struct held_cb *)skb->cb;
}

/* Takes neighbouring fragments together, since the CRC is quicker on long runs. */
static void enter_frags(struct siw_bytes *bytes)
{
	const struct skb_shared_info *info = skb_shinfo(bytes->skb);
	const skb_frag_t *frag = &info->frags[bytes->next_frag];
	const skb_frag_t *last = &info->frags[info->nr_frags];
	const u8 *end = skb_frag_address(frag);

	bytes->run = end;
	do {
		end += skb_frag_size(frag++);
	} while (frag < last && skb_frag_address(frag) == end);
	bytes->run_length = end - bytes->run;
	bytes->next_frag = frag - info->frags;
}

/* Enters @skb at @offset, which lies within it. */
static void enter_skb(struct siw_bytes *bytes, struct sk_buff *skb, u32 offset)
{
	bytes->skb = skb;
	bytes->next_frag = 0;
	bytes->run = skb->data;
	bytes->run_length = skb_headlen(skb);
	while (offset >= bytes->run_length) {
		offset -= bytes->run_length;
		enter_frags(bytes);
	}
	bytes->run += offset;
	bytes->run_length -= offset;
}

void siw_bytes_next_run(struct siw_bytes *bytes)
{
	struct sk_buff *skb = bytes->skb;

	if (bytes->next_frag < skb_shinfo(skb)->nr_frags)
		enter_frags(bytes);
	else if (skb->next)
		enter_skb(bytes, skb->next, held_cb(skb->next)->offset);
	else
		enter_skb(bytes, bytes->last, bytes->last_offset);
}

void siw_bytes_gather(struct siw_bytes *bytes, void *to, u32 length)
{
	u32 taken;

	for (; length; to += taken, length -= taken) {
		const u8 *run = siw_bytes_take(bytes, length, &taken);

		memcpy(to, run, taken);
	}
}

static void skip_until(struct siw_bytes *bytes, u32 left)
{
	u32 taken;

	while (bytes->left > left)
		siw_bytes_take(bytes, bytes->left - left, &taken);
}

/* The size of the next FPDU, less padding and CRC. */
static u32 peek_size(struct siw_bytes *bytes)
{
	struct siw_bytes copy;
	__be16 length;

	/* Here, so that the copies made of this position need not each do it. */
	if (!bytes->run_length)
		siw_bytes_next_run(bytes);
	if (likely(bytes->run_length >= sizeof(length))) {
		memcpy(&length, bytes->run, sizeof(length));
	} else {
		copy = *bytes;
		siw_bytes_gather(&copy, &length, sizeof(length));
	}
	return FPDU_LENGTH_SIZE + ntohs(length);
}

void siw_reassembly_drop(struct siw_reassembly *reassembly)
{
	while (reassembly->first) {
		struct sk_buff *skb = reassembly->first;

		reassembly->first = skb->next;
		skb_mark_not_on_list(skb);
		consume_skb(skb);
	}
	reassembly->last = NULL;
	reassembly->held = 0;
}

static void append(struct siw_reassembly *reassembly, struct sk_buff *skb, struct held_cb cb)
{
	*held_cb(skb) = cb;
	if (reassembly->last)
		reassembly->last->next = skb;
	else
		reassembly->first = skb;
	reassembly->last = skb;
}

static u32 hold_copy(struct siw_reassembly *reassembly, struct sk_buff *skb, u32 offset, u32 length)
{
	u32 done, step;

	for (done = 0; done < length; done += step) {
		struct sk_buff *last = reassembly->last;

		if (!last || !held_cb(last)->scraps || !skb_tailroom(last)) {
			last = alloc_skb(SCRAP_BUFFER, GFP_ATOMIC | __GFP_NOWARN);
			if (!last)
				break;
			append(reassembly, last, (struct held_cb) { .scraps = true });
		}
		step = min_t(u32, length - done, skb_tailroom(last));
		skb_copy_bits(skb, offset + done, skb_put(last, step), step);
	}
	return done;
}

/*
 * Keeps the last @length bytes of a piece, and returns how many it could. The
 * socket no longer accounts for them, so after the first buffer we keep only
 * those that are mostly payload: a trickle of bytes cannot pin much memory.
 */
static u32 hold(struct siw_reassembly *reassembly, struct sk_buff *skb, u32 offset, u32 length)
{
	struct sk_buff *clone;

	if (length < skb->truesize / 4 && (reassembly->first || length < SZ_1K)) {
		length = hold_copy(reassembly, skb, offset, length);
	} else {
		clone = skb_clone(skb, GFP_ATOMIC | __GFP_NOWARN);
		if (!clone)
			return 0;
		append(reassembly, clone, (struct held_cb) { .offset = offset });
	}
	reassembly->held += length;
	return length;
}

/* A piece is one buffer's head and fragments. Returns the bytes taken, or -EPROTO. */
static int take_piece(struct siw_reassembly *reassembly, struct sk_buff *skb, u32 offset,
		      u32 length)
{
	struct siw_bytes bytes = {
		.left = reassembly->held + length,
		.last = skb,
		.last_offset = offset,
	};
	u32 rest;

	if (bytes.left < reassembly->needed)
		return hold(reassembly, skb, offset, length);
	if (reassembly->first)
		enter_skb(&bytes, reassembly->first, held_cb(reassembly->first)->offset);
	else
		enter_skb(&bytes, skb, offset);

	reassembly->needed = FPDU_LENGTH_SIZE;
	while (bytes.left >= FPDU_LENGTH_SIZE) {
		u32 size = peek_size(&bytes);

		if (bytes.left < fpdu_wire_size(size)) {
			reassembly->needed = fpdu_wire_size(size);
			break;
		}
		rest = bytes.left - fpdu_wire_size(size);
		if (unlikely(!siw_receive_fpdu(reassembly, &bytes, size)))
			return -EPROTO;
		skip_until(&bytes, rest);
	}

	/* What was held is less than an FPDU, so it is either all used or all still there. */
	if (bytes.left < length)
		siw_reassembly_drop(reassembly);
	rest = min(bytes.left, length);
	return length - rest + (rest ? hold(reassembly, skb, offset + length - rest, rest) : 0);
}

/*
 * Takes @skb from @offset to its end. Returns the bytes taken, which are fewer
 * if memory is short, or -EPROTO if the stream must stop.
 */
int siw_reassemble(struct siw_reassembly *reassembly, struct sk_buff *skb, u32 offset)
{
	u32 end = skb_has_frag_list(skb) ? skb_pagelen(skb) : skb->len;
	struct sk_buff *member;
	u32 at = offset;
	int taken;

	if (unlikely(!skb_frags_readable(skb)))
		return -EPROTO;
	if (at < end) {
		taken = take_piece(reassembly, skb, at, end - at);
		if (taken < 0)
			return taken;
		at += taken;
	}
	skb_walk_frags(skb, member) {
		if (at < end)
			break;
		if (at < end + member->len) {
			taken = siw_reassemble(reassembly, member, at - end);
			if (taken < 0)
				return taken;
			at += taken;
		}
		end += member->len;
	}
	return at - offset;
}
