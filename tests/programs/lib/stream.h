/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps connections full of writes, reads or sends, with checked data. */
#ifndef LIB_STREAM_H
#define LIB_STREAM_H

#include "work.h"

/*
 * Message n goes from source slot n % (depth + 1) to target slot n % depth.
 * A target slot thus gets different data on each lap, although no source is
 * ever rewritten.
 */
struct lane {
	struct pair pair;
	struct buffer source, target, marker;
	unsigned long posted, completed, received;
};

struct stream {
	enum ibv_wr_opcode opcode;
	unsigned int size, depth, lane_count;

	unsigned int signal_every;
	struct ibv_cq *send_cq, *recv_cq;
	struct lane *lanes;
};

/* The caller sets the first group of fields. */
void stream_open(struct stream *stream, struct site *site);
/* @count is a multiple of depth * lane_count. */
void stream_run(struct stream *stream, unsigned long count);
void stream_verify(struct stream *stream);

#endif
