/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef KEEL_COMPAT_TCP_H
#define KEEL_COMPAT_TCP_H

#include <net/tcp.h>

/* Queues part of a page on a locked socket, by reference and without waiting. */
static inline int compat_tcp_send_page(struct sock *sk, struct page *page, u32 offset,
				       u32 length, int flags)
{
#ifdef HAVE_MSG_SPLICE_PAGES
	struct bio_vec piece = { .bv_page = page, .bv_offset = offset, .bv_len = length };
	struct msghdr msg = {
		.msg_flags = flags | MSG_SPLICE_PAGES | MSG_DONTWAIT | MSG_NOSIGNAL,
	};

	iov_iter_bvec(&msg.msg_iter, ITER_SOURCE, &piece, 1, length);
	return tcp_sendmsg_locked(sk, &msg, length);
#else
	return tcp_sendpage_locked(sk, page, offset, length, flags | MSG_DONTWAIT | MSG_NOSIGNAL);
#endif
}

#ifndef HAVE_SKB_FRAGS_READABLE
static inline bool skb_frags_readable(const struct sk_buff *skb)
{
	return true;
}
#endif

#endif /* KEEL_COMPAT_TCP_H */
