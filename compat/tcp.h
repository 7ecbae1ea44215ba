/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef KEEL_COMPAT_TCP_H
#define KEEL_COMPAT_TCP_H

#include <net/tcp.h>

/*
 * Queues @length bytes in @count pieces on a locked socket, by reference and
 * without waiting. Returns how many TCP took, or its error.
 */
static inline int compat_tcp_send_pages(struct sock *sk, const struct bio_vec *pieces,
					unsigned int count, u32 length)
{
#ifdef HAVE_MSG_SPLICE_PAGES
	struct msghdr msg = { .msg_flags = MSG_SPLICE_PAGES | MSG_DONTWAIT | MSG_NOSIGNAL };

	iov_iter_bvec(&msg.msg_iter, ITER_SOURCE, pieces, count, length);
	return tcp_sendmsg_locked(sk, &msg, length);
#else
	int total = 0;

	for (; count--; pieces++) {
		int more = count ? MSG_MORE | MSG_SENDPAGE_NOTLAST : 0;
		int sent = tcp_sendpage_locked(sk, pieces->bv_page, pieces->bv_offset,
					       pieces->bv_len, more | MSG_DONTWAIT | MSG_NOSIGNAL);

		if (sent < 0 && (!total || sent != -EAGAIN))
			return sent;
		total += max(sent, 0);
		if (sent != pieces->bv_len)
			break;
	}
	return total;
#endif
}

#ifndef HAVE_SKB_FRAGS_READABLE
static inline bool skb_frags_readable(const struct sk_buff *skb)
{
	return true;
}
#endif

#endif /* KEEL_COMPAT_TCP_H */
