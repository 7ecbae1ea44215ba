/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The MPA request and reply that turn a TCP connection into an RDMA stream. */
#ifndef SIW_MPA_H
#define SIW_MPA_H

#include <linux/net.h>

#include "connect.h"
#include "wire.h"

enum siw_mpa_kind { SIW_MPA_REQUEST, SIW_MPA_REPLY };

struct siw_mpa_message {
	struct siw_terms terms;
	u8 revision;
	u8 flags;			/* MPA_CRC and so on */
	bool peer_to_peer;		/* the initiator's first FPDU is a ready-to-receive */
	u16 rtr;			/* MPA_ORD_RTR_*: what kinds that may be */
};

/* One message as it arrives. */
struct siw_mpa_inbox {
	u32 received;
	struct {
		struct mpa_setup setup;
		u8 data[sizeof(struct mpa_depths) + SIW_MAX_PRIVATE_DATA];
	} bytes;
};

int siw_mpa_send(struct socket *sock, enum siw_mpa_kind kind,
		 const struct siw_mpa_message *message);
int siw_mpa_receive(struct socket *sock, enum siw_mpa_kind kind, struct siw_mpa_inbox *inbox,
		    struct siw_mpa_message *message);

#endif /* SIW_MPA_H */
