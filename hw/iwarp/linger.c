// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Closing a socket gracefully, after its QP has moved on. Simply releasing it
 * would let the peer's next byte reset the connection, and so destroy messages
 * that have been completed as sent.
 */
#include "errand.h"
#include "stream.h"

#define LINGER_TIMEOUT_MS	30000
#define DISCARD_AT_ONCE		SZ_64M

struct siw_linger {
	struct siw_errand errand;
	struct siw_frames unsent;
	struct siw_last_words words;
	u32 spoken;
};

static void discard_input(struct socket *sock)
{
	struct kvec nowhere = { NULL, DISCARD_AT_ONCE };
	struct msghdr msg = {};

	if (!skb_queue_empty_lockless(&sock->sk->sk_receive_queue))
		kernel_recvmsg(sock, &msg, &nowhere, 1, nowhere.iov_len, MSG_DONTWAIT | MSG_TRUNC);
}

static int send_the_rest(struct siw_linger *linger)
{
	struct msghdr msg = { .msg_flags = MSG_DONTWAIT | MSG_NOSIGNAL };
	struct socket *sock = linger->errand.sock;
	struct kvec rest = {
		linger->words.bytes + linger->spoken, linger->words.length - linger->spoken
	};
	int result = 0;

	if (linger->unsent.length) {
		lock_sock(sock->sk);
		result = siw_frames_push(&linger->unsent, sock->sk);
		release_sock(sock->sk);
	}
	if (result || !rest.iov_len)
		return result;
	result = kernel_sendmsg(sock, &msg, &rest, 1, rest.iov_len);
	if (result < 0)
		return result;
	linger->spoken += result;
	return result == rest.iov_len ? 0 : -EAGAIN;
}

static int linger_step(struct siw_errand *errand)
{
	struct socket *sock = errand->sock;
	u8 shutdown = READ_ONCE(sock->sk->sk_shutdown);
	int err;

	discard_input(sock);
	err = send_the_rest(container_of(errand, struct siw_linger, errand));
	if (err || (shutdown & RCV_SHUTDOWN))
		return err;
	if (!(shutdown & SEND_SHUTDOWN))
		err = kernel_sock_shutdown(sock, SHUT_WR);
	return err ?: -EAGAIN;
}

static void linger_finish(struct siw_errand *errand, int result)
{
	struct siw_linger *linger = container_of(errand, struct siw_linger, errand);

	siw_frames_drop(&linger->unsent);
	sock_release(errand->sock);
	kfree(linger);
}

static const struct siw_errand_ops lingering = {
	.step = linger_step,
	.finish = linger_finish,
};

/* Takes over @sock and @unsent. Sends those, then @words, then waits for the peer's FIN. */
void siw_linger(struct socket *sock, struct siw_frames *unsent, const struct siw_last_words *words)
{
	struct siw_linger *linger = kmalloc(sizeof(*linger), GFP_NOIO);

	if (!linger) {
		siw_frames_drop(unsent);
		sock_release(sock);
		return;
	}
	linger->unsent = *unsent;
	linger->words = *words;
	linger->spoken = 0;
	siw_errand_init(&linger->errand, sock);
	siw_errand_start(&linger->errand, &lingering, LINGER_TIMEOUT_MS);
}
