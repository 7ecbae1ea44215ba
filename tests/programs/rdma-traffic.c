// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Moves checked writes, reads and sends until it is killed or gets an error.
 * With a count, it instead opens that many connections, uses each, and exits.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lib/stream.h"

#define MESSAGE_SIZE (48 * KIB)
#define DEPTH 4
#define LANES 2
#define GREETING_SIZE 64

static void flow(struct site *site)
{
	struct stream streams[] = {
		{ .opcode = IBV_WR_RDMA_WRITE },
		{ .opcode = IBV_WR_RDMA_READ },
		{ .opcode = IBV_WR_SEND },
	};

	for (size_t i = 0; i < ARRAY_SIZE(streams); i++) {
		streams[i].size = MESSAGE_SIZE;
		streams[i].depth = DEPTH;
		streams[i].lane_count = LANES;
		stream_open(&streams[i], site);
	}
	for (size_t round = 0; ; round++) {
		struct stream *stream = &streams[round % ARRAY_SIZE(streams)];

		stream_run(stream, 2 * DEPTH * LANES);
		stream_verify(stream);
		if (round == ARRAY_SIZE(streams)) {
			puts("flowing");
			fflush(stdout);
		}
	}
}

static void crowd(struct site *site, int count)
{
	struct stream stream = {
		.opcode = IBV_WR_SEND, .size = GREETING_SIZE, .depth = 1,
		.lane_count = count,
	};

	stream_open(&stream, site);
	stream_run(&stream, 2 * count);
	stream_verify(&stream);
	printf("%d connections carried data\n", count);
}

int main(int argc, char **argv)
{
	struct site site;

	if (argc < 3 || argc > 4 || (argv[3] && atoi(argv[3]) < 1))
		fail("usage: %s CLIENT_IP SERVER_IP [CONNECTIONS]", argv[0]);
	site_open(&site, argv[1], argv[2]);
	if (argv[3])
		crowd(&site, atoi(argv[3]));
	else
		flow(&site);
	return EXIT_SUCCESS;
}
