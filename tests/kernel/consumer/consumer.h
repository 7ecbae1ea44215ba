/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A kernel consumer that plays both ends of a connection, through the public
 * API alone and with no knowledge of the device.
 */
#ifndef TEST_CONSUMER_H
#define TEST_CONSUMER_H

#include <linux/sizes.h>
#include <rdma/rdma_cm.h>

#define BUFFER_SIZE	SZ_512K
#define QUEUE_DEPTH	32
#define MAX_PAGES	32
#define INLINE_SIZE	64
#define PATIENCE	(20 * HZ)

/* A fast region, and where its pages lie in its end's buffer. */
struct region {
	struct ib_mr *mr;
	struct ib_fast_reg_page_list *list;
	unsigned int page_shift;
	u64 iova;
	u32 length;
};

struct end {
	struct rdma_cm_id *id;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct ib_mr *dma_mr;
	struct region region;
	u32 lkey;			/* covers the buffer */

	u8 *buffer;
	u64 dma;
	u8 *expected;			/* what the buffer should hold */

	wait_queue_head_t wait;
	unsigned long events;		/* a bit for each CM event seen */
	int status;			/* of the last */

	/* If set, completions go here instead of waking the test. */
	void (*on_completion)(struct end *end);
	spinlock_t lock;		/* held around on_completion */
	void *context;
};

struct pair {
	struct net *server_net;
	struct net *client_net;
	struct sockaddr_storage address;
	bool shared_receives;		/* give the server an SRQ */

	struct rdma_cm_id *listener;
	struct end server;
	struct end client;
};

/* main.c: each adds a line to the report, and fail() returns -EIO. */
__printf(1, 2) void report(const char *format, ...);
#define fail(format, ...) \
	(report("%s:%d: " format, __func__, __LINE__, ##__VA_ARGS__), -EIO)

/* Evaluates to the error of @call, which it reports so as to leave a backtrace. */
#define step(call) trace_step(call, __func__, __LINE__)
int trace_step(int err, const char *function, int line);

/* pair.c */
int pair_connect(struct pair *pair);
void pair_destroy(struct pair *pair);
int await_event(struct end *end, enum rdma_cm_event_type event);

/* work.c */
struct ib_sge buffer_sge(const struct end *end, u32 offset, u32 length);
int post(struct end *end, struct ib_send_wr *wr);
int post_send(struct end *end, struct ib_sge sge);
int post_receive(struct end *end, struct ib_sge *sges, int count);
int post_receive_one(struct end *end, struct ib_sge sge);
int post_rdma(struct end *end, enum ib_wr_opcode opcode, struct ib_sge sge, u64 address, u32 key);
int next_completion(struct end *end, struct ib_wc *wc);
int await_success(struct end *end, enum ib_wc_opcode opcode);
int await_receive(struct end *end, u32 length, struct ib_wc *wc);
int await_status(struct end *end, enum ib_wc_status status);
int await_error(struct end *end);
int synchronise(struct pair *pair);
int check_buffers(struct pair *pair);

/* messages.c */
int test_send(struct pair *pair);
int test_local_dma_lkey(struct pair *pair);
int test_inline(struct pair *pair);
int test_srq(struct pair *pair);
int test_flush(struct pair *pair);
int test_disconnect(struct pair *pair);
int test_send_not_ram(struct pair *pair);
int test_receive_not_ram(struct pair *pair);

/* regions.c */
int register_pages(struct end *end, unsigned int page_shift, u32 offset, u32 length);
int test_small_pages(struct pair *pair);
int test_large_pages(struct pair *pair);
int test_scatterlist(struct pair *pair);
int test_fence(struct pair *pair);
int test_local_invalidate(struct pair *pair);
int test_send_invalidate(struct pair *pair);
int test_read_invalidate(struct pair *pair);
int test_region_not_ram(struct pair *pair);

/* traffic.c */
int test_interrupts_off(struct pair *pair);
int measure_speed(struct pair *pair);

/* Beyond the RAM of any guest, and within what a physical address can be. */
#define NOT_RAM BIT_ULL(44)

#endif /* TEST_CONSUMER_H */
