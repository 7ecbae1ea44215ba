// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/uio.h>

#include "mpa.h"

static const char *const keys[] = {
	[SIW_MPA_REQUEST]	= "MPA ID Req Frame",
	[SIW_MPA_REPLY]		= "MPA ID Rep Frame",
};

/* The socket has sent nothing yet, so it takes the whole message or has failed. */
int siw_mpa_send(struct socket *sock, enum siw_mpa_kind kind,
		 const struct siw_mpa_message *message)
{
	const struct siw_terms *terms = &message->terms;
	size_t depths_size = message->flags & MPA_ENHANCED ? sizeof(struct mpa_depths) : 0;
	u16 mode = message->peer_to_peer ? MPA_IRD_PEER_TO_PEER : 0;
	struct {
		struct mpa_setup setup;
		struct mpa_depths depths;
	} head = {
		.setup.flags = message->flags,
		.setup.revision = message->revision,
		.setup.private_length = htons(depths_size + terms->length),
		.depths.ird = htons(terms->ird | mode),
		.depths.ord = htons(terms->ord | message->rtr),
	};
	struct kvec parts[] = {
		{ &head, sizeof(head.setup) + depths_size },
		{ (void *)terms->data, terms->length },
	};
	struct msghdr msg = { .msg_flags = MSG_DONTWAIT | MSG_NOSIGNAL | MSG_EOR };
	int size = parts[0].iov_len + parts[1].iov_len;
	int sent;

	memcpy(head.setup.key, keys[kind], sizeof(head.setup.key));
	sent = kernel_sendmsg(sock, &msg, parts, ARRAY_SIZE(parts), size);
	if (sent == size)
		return 0;
	return sent < 0 && sent != -EAGAIN ? sent : -ENOBUFS;
}

/* Reads no further than @size, since FPDUs may follow the message. */
static int fill_inbox(struct socket *sock, struct siw_mpa_inbox *inbox, u32 size)
{
	while (inbox->received < size) {
		u8 *end = (u8 *)&inbox->bytes + inbox->received;
		struct kvec room = { end, size - inbox->received };
		struct msghdr msg = {};
		int got = kernel_recvmsg(sock, &msg, &room, 1, room.iov_len, MSG_DONTWAIT);

		if (got <= 0)
			return got ?: -ECONNRESET;
		inbox->received += got;
	}
	return 0;
}

/* A peer that names no depth leaves the choice to our consumer. */
static u8 depth_of(__be16 field)
{
	return min_t(u16, ntohs(field) & MPA_DEPTH, SIW_MAX_READS);
}

static void decode(const struct siw_mpa_inbox *inbox, u32 depths_size,
		   struct siw_mpa_message *message)
{
	const struct mpa_depths *depths = (const void *)inbox->bytes.data;
	const struct mpa_setup *setup = &inbox->bytes.setup;

	*message = (struct siw_mpa_message) {
		.terms.data = inbox->bytes.data + depths_size,
		.terms.length = ntohs(setup->private_length) - depths_size,
		.terms.ird = SIW_MAX_READS,
		.terms.ord = SIW_MAX_READS,
		.revision = setup->revision,
		.flags = setup->flags & (MPA_MARKERS | MPA_CRC | MPA_REJECT),
	};
	if (!depths_size)
		return;
	message->flags |= MPA_ENHANCED;
	message->terms.ird = depth_of(depths->ird);
	message->terms.ord = depth_of(depths->ord);
	message->peer_to_peer = ntohs(depths->ird) & MPA_IRD_PEER_TO_PEER;
	message->rtr = ntohs(depths->ord) & (MPA_ORD_RTR_WRITE | MPA_ORD_RTR_READ);
}

/*
 * Returns -EAGAIN until the message is whole, and -EPROTO if it is not one that
 * we can take. The private data in @message stays in @inbox.
 */
int siw_mpa_receive(struct socket *sock, enum siw_mpa_kind kind, struct siw_mpa_inbox *inbox,
		    struct siw_mpa_message *message)
{
	const struct mpa_setup *setup = &inbox->bytes.setup;
	u32 length, depths_size = 0;
	int err;

	err = fill_inbox(sock, inbox, sizeof(*setup));
	if (err)
		return err;
	if (memcmp(setup->key, keys[kind], sizeof(setup->key)) ||
	    setup->revision < 1 || setup->revision > 2)
		return -EPROTO;

	length = ntohs(setup->private_length);
	if (setup->revision == 2 && (setup->flags & MPA_ENHANCED))
		depths_size = sizeof(struct mpa_depths);
	/* Some responders echo the flag in a rejection that has no depths. */
	if (length < depths_size && kind == SIW_MPA_REPLY && (setup->flags & MPA_REJECT))
		depths_size = 0;
	if (length < depths_size || length > depths_size + SIW_MAX_PRIVATE_DATA)
		return -EPROTO;

	err = fill_inbox(sock, inbox, sizeof(*setup) + length);
	if (!err)
		decode(inbox, depths_size, message);
	return err;
}
