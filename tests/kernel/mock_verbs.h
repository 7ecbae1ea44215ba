/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The driver-private data of mock_verbs, which any command may carry. */
#ifndef MOCK_VERBS_H
#define MOCK_VERBS_H

#include <linux/types.h>

#define MOCK_DEVICE_NAME	"mock0"

/* What the page at offset 0 starts with. It is mapped as a device's memory is. */
#define MOCK_PAGE_MAGIC		0x6b636f6d

struct mock_request {
	__u64 token;		/* comes back in the reply */
	__u64 reply_address;	/* gets the reply, as does the private part of the response */
	__u32 error;		/* fail with this errno */
	__u16 async_events;	/* raise these on the CQ, SRQ or QP being armed or modified */
	__u16 completions;	/* and these on the CQ */
};

struct mock_reply {
	__u64 token;
	char method[24];	/* the one that saw the request */
};

#endif
