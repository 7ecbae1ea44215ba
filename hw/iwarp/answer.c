// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The passive side over TCP: from a new connection to its MPA reply. */
#include "errand.h"
#include "listen.h"
#include "mpa.h"
#include "stream.h"

struct siw_call {
	struct siw_offer offer;
	struct siw_errand errand;
	struct siw_port *port;
	unsigned long give_up;		/* jiffies */
	unsigned int pause_ms;
	struct siw_mpa_message request;
	struct siw_mpa_inbox inbox;
};

static void free_call(struct siw_call *call)
{
	siw_port_put(call->port);
	kfree(call);
}

static void drop_call(struct siw_call *call)
{
	siw_socket_abort(call->errand.sock);
	free_call(call);
}

static struct siw_mpa_message make_reply(const struct siw_call *call, const struct siw_terms *ours)
{
	const struct siw_mpa_message *request = &call->request;
	struct siw_mpa_message reply = {
		.terms = *ours,
		.revision = request->revision,
		.flags = request->flags & (MPA_ENHANCED | MPA_CRC),
		.peer_to_peer = request->peer_to_peer,
	};

	if (READ_ONCE(siw_want_crc))
		reply.flags |= MPA_CRC;
	/* An initiator that offers neither learns what we can do, and decides. */
	if (request->peer_to_peer)
		reply.rtr = request->rtr == MPA_ORD_RTR_READ ? MPA_ORD_RTR_READ : MPA_ORD_RTR_WRITE;
	return reply;
}

static int accept_call(struct siw_offer *offer, struct siw_qp *qp, const struct siw_terms *ours)
{
	struct siw_call *call = container_of(offer, struct siw_call, offer);
	struct siw_mpa_message reply = make_reply(call, ours);
	struct socket *sock = call->errand.sock;
	int err;

	if (reply.rtr == MPA_ORD_RTR_READ && !qp->ird) {
		qp->ird = 1;
		reply.terms.ird = 1;
	}
	err = siw_socket_status(sock) ?:
	      siw_stream_open(qp, sock, reply.flags & MPA_CRC,
			      reply.peer_to_peer ? SIW_START_AFTER_RTR : SIW_START_AFTER_PEER);
	if (err) {
		drop_call(call);
		return err;
	}
	err = siw_mpa_send(sock, SIW_MPA_REPLY, &reply);
	if (err)
		siw_qp_end(qp, SIW_LOST | -err);
	free_call(call);
	return 0;
}

static void reject_call(struct siw_offer *offer, const struct siw_terms *ours)
{
	struct siw_call *call = container_of(offer, struct siw_call, offer);
	struct siw_mpa_message reply = make_reply(call, ours);

	/* If this fails, the close tells the initiator just as well. */
	reply.flags |= MPA_REJECT;
	siw_mpa_send(call->errand.sock, SIW_MPA_REPLY, &reply);
	sock_release(call->errand.sock);
	free_call(call);
}

static void offer_call(struct siw_call *call);

static int watch_caller(struct siw_errand *errand)
{
	return siw_socket_status(errand->sock) ?: -EAGAIN;
}

static void end_pause(struct siw_errand *errand, int result)
{
	struct siw_call *call = container_of(errand, struct siw_call, errand);

	if (result == -ETIMEDOUT && time_before(jiffies, call->give_up))
		offer_call(call);
	else
		drop_call(call);
}

static const struct siw_errand_ops pausing = {
	.step = watch_caller,
	.finish = end_pause,
};

static void offer_call(struct siw_call *call)
{
	static const struct siw_terms nothing;
	struct socket *sock = call->errand.sock;
	struct sockaddr_in6 local, remote;
	int err;

	if (call->request.flags & MPA_MARKERS)
		err = -EOPNOTSUPP;
	else
		err = siw_socket_addresses(sock, &local, &remote) ?:
		      siw_make_offer(&call->offer, sock_net(sock->sk), &local, &remote);
	if (err == -EBUSY) {
		call->pause_ms = siw_next_pause_ms(call->pause_ms);
		siw_errand_start(&call->errand, &pausing, call->pause_ms);
	} else if (err) {
		reject_call(&call->offer, &nothing);
	}
}

static int read_request(struct siw_errand *errand)
{
	struct siw_call *call = container_of(errand, struct siw_call, errand);

	return siw_mpa_receive(errand->sock, SIW_MPA_REQUEST, &call->inbox, &call->request);
}

static void request_read(struct siw_errand *errand, int result)
{
	struct siw_call *call = container_of(errand, struct siw_call, errand);

	if (result) {
		drop_call(call);
		return;
	}
	call->offer = (struct siw_offer) {
		.accept = accept_call,
		.reject = reject_call,
		.theirs = call->request.terms,
	};
	offer_call(call);
}

static const struct siw_errand_ops reading = {
	.step = read_request,
	.finish = request_read,
};

void siw_answer(struct socket *sock, struct siw_port *port)
{
	struct siw_call *call = kzalloc(sizeof(*call), GFP_KERNEL);

	if (!call) {
		siw_socket_abort(sock);
		siw_port_put(port);
		return;
	}
	call->port = port;
	call->give_up = jiffies + msecs_to_jiffies(SIW_CONNECT_TIMEOUT_MS);
	siw_errand_init(&call->errand, sock);
	siw_errand_start(&call->errand, &reading, SIW_CONNECT_TIMEOUT_MS);
}
