// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Takes an interface down under a connection, then disconnects and cleans up. */
#include <stdlib.h>

#include "lib/work.h"

/* Far below TCP's timeouts, yet enough for a busy emulator. */
#define PROMPT_SECONDS 5

int main(int argc, char **argv)
{
	struct pair pair = {};
	struct buffer source, target;
	struct site site;
	double start;

	if (argc != 4)
		fail("usage: %s CLIENT_IP SERVER_IP LINK_DOWN_COMMAND", argv[0]);
	site_open(&site, argv[1], argv[2]);
	pair_connect(&pair, &site);
	check_send(&pair.client, &pair.server, KIB);
	source = buffer_random(site.client.pd, 4 * MIB);
	target = buffer_blank(site.server.pd, source.size);
	CHECK_EQ(system(argv[3]), 0);

	/* This is more than a socket holds, so the disconnection finds it stuck. */
	start = now();
	post_receive(&pair.server, 0, local(&target, 0, target.size));
	post(&pair.client, IBV_WR_SEND, 0, local(&source, 0, source.size), NO_REMOTE);
	CHECK_EQ(rdma_disconnect(pair.client.id), 0);
	pair_destroy(&pair);
	buffer_free(&source);
	buffer_free(&target);
	CHECK(now() - start < PROMPT_SECONDS);
	return EXIT_SUCCESS;
}
