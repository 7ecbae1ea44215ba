// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Setting up and taking down the two ends. */

#include <linux/random.h>
#include <linux/vmalloc.h>

#include "consumer.h"

#define RESOLVE_MS 10000

static const char question[] = "from the client";
static const char answer[] = "from the server";

static bool carries(const struct rdma_cm_event *event, const char *text)
{
	/* InfiniBand pads private data. */
	return event->param.conn.private_data_len > strlen(text) &&
	       !memcmp(event->param.conn.private_data, text, strlen(text) + 1);
}

static void note_event(struct end *end, const struct rdma_cm_event *event, int status)
{
	WRITE_ONCE(end->status, status);
	/* Pairs with await_event(): the status and the id come before the bit. */
	smp_store_release(&end->events, end->events | BIT(event->event));
	wake_up(&end->wait);
}

static int on_client_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	bool garbled = event->event == RDMA_CM_EVENT_ESTABLISHED && !carries(event, answer);

	note_event(id->context, event, garbled ? -EBADMSG : event->status);
	return 0;
}

static int on_server_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct end *end = id->context;
	int status = event->status;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		if (end->id)
			return -EBUSY;
		end->id = id;
		status = carries(event, question) ? 0 : -EBADMSG;
	}
	note_event(end, event, status);
	return 0;
}

int await_event(struct end *end, enum rdma_cm_event_type event)
{
	/* Pairs with note_event(). */
	if (wait_event_timeout(end->wait, smp_load_acquire(&end->events) & BIT(event), PATIENCE))
		return step(READ_ONCE(end->status));
	return fail("no \"%s\"; events %#lx, status %d", rdma_event_msg(event), end->events,
		    end->status);
}

static void on_cq_event(struct ib_cq *cq, void *context)
{
	struct end *end = context;
	unsigned long flags;

	spin_lock_irqsave(&end->lock, flags);
	if (end->on_completion)
		end->on_completion(end);
	else
		wake_up(&end->wait);
	spin_unlock_irqrestore(&end->lock, flags);
}

/* Stores a new object in @slot, or evaluates to its error. */
#define keep(slot, call) ({						\
	typeof(slot) *__slot = &(slot);					\
	void *__object = (call);					\
									\
	*__slot = IS_ERR(__object) ? NULL : __object;			\
	step(PTR_ERR_OR_ZERO(__object));				\
})

/* The guests' DMA is coherent, so the buffer is mapped once and never synced. */
static int create_buffer(struct end *end)
{
	u64 dma;

	end->expected = vmalloc(BUFFER_SIZE);
	end->buffer = alloc_pages_exact(BUFFER_SIZE, GFP_KERNEL);
	if (!end->expected || !end->buffer)
		return -ENOMEM;
	get_random_bytes(end->buffer, BUFFER_SIZE);
	memcpy(end->expected, end->buffer, BUFFER_SIZE);

	dma = ib_dma_map_single(end->id->device, end->buffer, BUFFER_SIZE, DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(end->id->device, dma))
		return -ENOMEM;
	end->dma = dma;
	return 0;
}

static int create_queues(struct end *end, bool shared_receives)
{
	struct ib_srq_init_attr srq = { .attr = { .max_wr = QUEUE_DEPTH, .max_sge = 3 } };
	struct ib_qp_init_attr qp = {
		.cap = {
			.max_send_wr = QUEUE_DEPTH,
			.max_recv_wr = QUEUE_DEPTH,
			.max_send_sge = 3,
			.max_recv_sge = 3,
			.max_inline_data = INLINE_SIZE,
		},
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
	};
	int err;

	err = keep(end->cq, ib_create_cq(end->id->device, on_cq_event, NULL, end,
					 2 * QUEUE_DEPTH, 0));
	if (!err && shared_receives)
		err = keep(end->srq, ib_create_srq(end->pd, &srq));
	if (err)
		return err;

	qp.send_cq = end->cq;
	qp.recv_cq = end->cq;
	qp.srq = end->srq;
	return step(rdma_create_qp(end->id, end->pd, &qp));
}

static int equip(struct end *end, bool shared_receives)
{
	struct ib_device *device = end->id->device;
	int err;

	err = step(create_buffer(end)) ?:
	      keep(end->pd, ib_alloc_pd(device)) ?:
	      keep(end->dma_mr, ib_get_dma_mr(end->pd, IB_ACCESS_LOCAL_WRITE)) ?:
	      keep(end->region.mr, ib_alloc_fast_reg_mr(end->pd, MAX_PAGES)) ?:
	      keep(end->region.list, ib_alloc_fast_reg_page_list(device, MAX_PAGES));
	if (err)
		return err;
	end->lkey = end->dma_mr->lkey;
	return create_queues(end, shared_receives);
}

static void strip(struct end *end)
{
	if (!end->id)
		return;
	rdma_destroy_qp(end->id);
	if (end->srq)
		WARN_ON(ib_destroy_srq(end->srq));
	if (end->cq)
		WARN_ON(ib_destroy_cq(end->cq));
	if (end->region.list)
		ib_free_fast_reg_page_list(end->region.list);
	if (end->region.mr)
		WARN_ON(ib_dereg_mr(end->region.mr));
	if (end->dma_mr)
		WARN_ON(ib_dereg_mr(end->dma_mr));
	if (end->pd)
		WARN_ON(ib_dealloc_pd(end->pd));
	if (end->dma)
		ib_dma_unmap_single(end->id->device, end->dma, BUFFER_SIZE, DMA_BIDIRECTIONAL);
	if (end->buffer)
		free_pages_exact(end->buffer, BUFFER_SIZE);
	vfree(end->expected);
	rdma_destroy_id(end->id);
}

static struct rdma_conn_param terms(const char *text)
{
	return (struct rdma_conn_param){
		.private_data = text,
		.private_data_len = strlen(text) + 1,
		.responder_resources = 8,
		.initiator_depth = 8,
		.retry_count = 7,
		.rnr_retry_count = 7,
	};
}

static int start_server(struct pair *pair)
{
	return keep(pair->listener, rdma_create_id_net(pair->server_net, on_server_event,
						       &pair->server, RDMA_PS_TCP, IB_QPT_RC)) ?:
	       step(rdma_bind_addr(pair->listener, (struct sockaddr *)&pair->address)) ?:
	       step(rdma_listen(pair->listener, 1));
}

static int start_client(struct pair *pair)
{
	struct sockaddr *server = (struct sockaddr *)&pair->listener->route.addr.src_addr;
	struct rdma_conn_param param = terms(question);
	struct end *end = &pair->client;

	return keep(end->id, rdma_create_id_net(pair->client_net, on_client_event, end,
						RDMA_PS_TCP, IB_QPT_RC)) ?:
	       step(rdma_resolve_addr(end->id, NULL, server, RESOLVE_MS)) ?:
	       await_event(end, RDMA_CM_EVENT_ADDR_RESOLVED) ?:
	       step(rdma_resolve_route(end->id, RESOLVE_MS)) ?:
	       await_event(end, RDMA_CM_EVENT_ROUTE_RESOLVED) ?:
	       equip(end, false) ?:
	       step(rdma_connect(end->id, &param));
}

static void init_end(struct end *end)
{
	init_waitqueue_head(&end->wait);
	spin_lock_init(&end->lock);
}

/* pair_destroy() must follow, whatever the result. */
int pair_connect(struct pair *pair)
{
	struct rdma_conn_param param = terms(answer);
	struct end *server = &pair->server;

	init_end(server);
	init_end(&pair->client);
	return start_server(pair) ?: start_client(pair) ?:
	       await_event(server, RDMA_CM_EVENT_CONNECT_REQUEST) ?:
	       equip(server, pair->shared_receives) ?:
	       step(rdma_accept(server->id, &param)) ?:
	       await_event(&pair->client, RDMA_CM_EVENT_ESTABLISHED) ?:
	       await_event(server, RDMA_CM_EVENT_ESTABLISHED) ?:
	       /* On iWARP the client must be the first to speak. */
	       step(synchronise(pair));
}

void pair_destroy(struct pair *pair)
{
	if (pair->listener)
		rdma_destroy_id(pair->listener);
	strip(&pair->client);
	strip(&pair->server);
}
