// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Asynchronous resolution. A request repeats its lookup whenever the neighbour
 * that it waits for changes, and a last time at its deadline.
 */

#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>
#include <net/neighbour.h>
#include <net/netevent.h>

#include "../layers.h"
#include "addr.h"

#define REQUEST_HASH_BITS 10

struct addr_request {
	struct delayed_work work;
	struct addr_path path;
	unsigned long deadline;
	struct rdma_addr_client *client;
	struct rdma_dev_addr *result;
	rdma_addr_callback callback;
	void *context;

	/* Under requests_lock. */
	struct hlist_node result_node;
	struct hlist_node neighbour_node;
	/*
	 * Only compared: a reference would pin the interface. A neighbour's
	 * removal is announced like any other change.
	 */
	const void *neighbour;
	bool cancelled;
};

static DEFINE_SPINLOCK(requests_lock);
static DEFINE_HASHTABLE(by_result, REQUEST_HASH_BITS);
static DEFINE_HASHTABLE(by_neighbour, REQUEST_HASH_BITS);
static struct workqueue_struct *addr_wq;

static void wake_request(struct addr_request *req)
{
	mod_delayed_work(addr_wq, &req->work, 0);
}

static void cancel_request(struct addr_request *req)
{
	lockdep_assert_held(&requests_lock);
	WRITE_ONCE(req->cancelled, true);
	wake_request(req);
}

/* Also restarts a neighbour that has given up, so the caller's timeout rules. */
static void await_neighbour(struct addr_request *req, struct neighbour *neigh, long patience)
{
	spin_lock_irq(&requests_lock);
	req->neighbour = neigh;
	hash_del(&req->neighbour_node);
	hash_add(by_neighbour, &req->neighbour_node, (unsigned long)neigh);
	spin_unlock_irq(&requests_lock);

	queue_delayed_work(addr_wq, &req->work, patience);
	/* It may have changed before we were listening. */
	if (!neigh_event_send(neigh, NULL) || READ_ONCE(neigh->dead))
		wake_request(req);
}

static void finish_request(struct addr_request *req, int status)
{
	struct rdma_addr_client *client = req->client;

	spin_lock_irq(&requests_lock);
	hash_del(&req->result_node);
	hash_del(&req->neighbour_node);
	if (req->cancelled)
		status = -ECANCELED;
	if (!status) {
		req->path.link.transport = req->result->transport;
		*req->result = req->path.link;
	}
	spin_unlock_irq(&requests_lock);

	/* Nothing can wake the request now, but something may just have. */
	cancel_delayed_work(&req->work);

	req->callback(status, &req->path.src.sa, req->result, req->context);
	put_net(req->path.net);
	kfree(req);
	if (atomic_dec_and_test(&client->requests))
		wake_up_var(&client->requests);
}

static void run_request(struct work_struct *work)
{
	struct addr_request *req = container_of(work, struct addr_request, work.work);
	long patience = req->deadline - jiffies;
	struct neighbour *neigh;
	int status;

	status = READ_ONCE(req->cancelled) ? -ECANCELED : addr_lookup(&req->path, &neigh);
	if (status != -EINPROGRESS) {
		finish_request(req, status);
		return;
	}
	if (patience > 0)
		await_neighbour(req, neigh, patience);
	neigh_release(neigh);
	if (patience <= 0)
		finish_request(req, -ETIMEDOUT);
}

int rdma_resolve_ip_net(struct net *net, struct rdma_addr_client *client,
			const struct sockaddr *src_addr,
			const struct sockaddr *dst_addr,
			struct rdma_dev_addr *addr, int timeout_ms,
			rdma_addr_callback callback, void *context)
{
	struct addr_request *req;
	int err;

	req = kzalloc(sizeof(*req), GFP_KERNEL_ACCOUNT);
	if (!req)
		return -ENOMEM;

	err = addr_path_init(&req->path, net, src_addr, dst_addr, addr->bound_dev_if) ?:
	      addr_lookup(&req->path, NULL);
	if (err && err != -EINPROGRESS) {
		kfree(req);
		return err;
	}

	INIT_DELAYED_WORK(&req->work, run_request);
	req->deadline = jiffies + msecs_to_jiffies(max(timeout_ms, 0));
	req->client = client;
	req->result = addr;
	req->callback = callback;
	req->context = context;
	get_net(net);
	atomic_inc(&client->requests);

	spin_lock_irq(&requests_lock);
	hash_add(by_result, &req->result_node, (unsigned long)addr);
	wake_request(req);
	spin_unlock_irq(&requests_lock);
	return 0;
}
IB_EXPORT(rdma_resolve_ip_net);

int rdma_resolve_ip(struct rdma_addr_client *client, struct sockaddr *src_addr,
		    struct sockaddr *dst_addr, struct rdma_dev_addr *addr,
		    int timeout_ms, rdma_addr_callback callback, void *context)
{
	return rdma_resolve_ip_net(&init_net, client, src_addr, dst_addr, addr,
				   timeout_ms, callback, context);
}
IB_EXPORT(rdma_resolve_ip);

void rdma_addr_cancel(struct rdma_dev_addr *addr)
{
	struct addr_request *req;
	unsigned long flags;

	spin_lock_irqsave(&requests_lock, flags);
	hash_for_each_possible(by_result, req, result_node, (unsigned long)addr)
		if (req->result == addr)
			cancel_request(req);
	spin_unlock_irqrestore(&requests_lock, flags);
}
IB_EXPORT(rdma_addr_cancel);

void rdma_addr_register_client(struct rdma_addr_client *client)
{
	atomic_set(&client->requests, 0);
}
IB_EXPORT(rdma_addr_register_client);

void rdma_addr_unregister_client(struct rdma_addr_client *client)
{
	struct addr_request *req;
	unsigned int bucket;

	spin_lock_irq(&requests_lock);
	hash_for_each(by_result, bucket, req, result_node)
		if (req->client == client)
			cancel_request(req);
	spin_unlock_irq(&requests_lock);

	wait_var_event(&client->requests, !atomic_read_acquire(&client->requests));
}
IB_EXPORT(rdma_addr_unregister_client);

static int on_netevent(struct notifier_block *block, unsigned long event, void *neigh)
{
	struct addr_request *req;
	unsigned long flags;

	if (event != NETEVENT_NEIGH_UPDATE)
		return NOTIFY_DONE;

	spin_lock_irqsave(&requests_lock, flags);
	hash_for_each_possible(by_neighbour, req, neighbour_node, (unsigned long)neigh)
		if (req->neighbour == neigh)
			wake_request(req);
	spin_unlock_irqrestore(&requests_lock, flags);
	return NOTIFY_OK;
}

static struct notifier_block netevent_block = { .notifier_call = on_netevent };

int addr_init(void)
{
	int err;

	addr_wq = alloc_workqueue("ib_addr", 0, 0);
	if (!addr_wq)
		return -ENOMEM;
	err = register_netevent_notifier(&netevent_block);
	if (err)
		destroy_workqueue(addr_wq);
	return err;
}

void addr_exit(void)
{
	unregister_netevent_notifier(&netevent_block);
	destroy_workqueue(addr_wq);
}
