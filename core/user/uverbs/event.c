// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The descriptors that events are read from: a file's asynchronous one, and completion channels. */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "uverbs.h"

/**
 * struct uverbs_channel - a completion channel
 * @queue: its events
 * @refs: its descriptor, and each CQ
 * @file: the only file whose CQs may use it; referenced
 * @node: in &uverbs_file.channels
 */
struct uverbs_channel {
	struct event_queue queue;
	struct kref refs;
	struct uverbs_file *file;
	struct list_head node;
};

/* Both kinds of descriptor have their queue as private data. */

static ssize_t read_record(struct file *filp, event_copy_fn copy, size_t size,
			   char __user *buf, size_t count)
{
	if (count < size)
		return -EINVAL;
	return event_queue_read(filp->private_data, copy, buf, size, filp->f_flags & O_NONBLOCK);
}

static __poll_t event_file_poll(struct file *filp, poll_table *wait)
{
	return event_queue_poll(filp->private_data, filp, wait);
}

static int event_file_fasync(int fd, struct file *filp, int on)
{
	struct event_queue *queue = filp->private_data;

	return fasync_helper(fd, filp, on, &queue->fasync);
}

/*
 * Responds with a new descriptor for @queue, in the response's member @fd.
 * Only on success does the descriptor exist, and its release method ever run.
 */
static int open_event_file(struct uverbs_call *call, const struct file_operations *fops,
			   struct event_queue *queue, void *response, u32 *fd)
{
	int number = get_unused_fd_flags(O_CLOEXEC);
	struct file *filp;
	int err;

	if (number < 0)
		return number;
	*fd = number;
	err = uverbs_respond(call, response);
	if (err)
		goto put_fd;
	filp = anon_inode_getfile("[infinibandevent]", fops, queue, O_RDONLY);
	if (IS_ERR(filp)) {
		err = PTR_ERR(filp);
		goto put_fd;
	}
	fd_install(number, filp);
	return 0;

put_fd:
	put_unused_fd(number);
	return err;
}

static void post_async(struct uverbs_file *file, struct event_source *source, u64 element,
		       enum ib_event_type type)
{
	struct uverbs_async_event *event;

	if (event_queue_full(&file->async))
		return;
	event = event_queue_alloc(&file->async, sizeof(*event), GFP_ATOMIC);
	if (!event)
		return;
	event->record.element = element;
	event->record.event_type = type;
	event_queue_post(&file->async, source, &event->queued);
}

/* The event handler of a CQ, SRQ or QP. */
void uverbs_queue_event(struct ib_event *event, void *uobject)
{
	struct uverbs_queue *queue = to_uverbs_queue(uobject);

	post_async(queue->object.ib.context->file, &queue->async_events,
		   queue->object.ib.user_handle, event->event);
}

static void device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct uverbs_file *file = container_of(handler, struct uverbs_file, event_handler);
	/* Drivers leave the port unset in an event of the whole device. */
	u8 port = event->event == IB_EVENT_DEVICE_FATAL ? 0 : event->element.port_num;

	post_async(file, &file->device_events, port, event->event);
}

static ssize_t copy_async(struct event_queue *queue, struct queued_event *queued,
			  void __user *buf, size_t len)
{
	struct uverbs_async_event *event = container_of(queued, struct uverbs_async_event, queued);

	return copy_to_user_nofault(buf, &event->record, len) ?: len;
}

static ssize_t async_read(struct file *filp, char __user *buf, size_t count, loff_t *pos)
{
	return read_record(filp, copy_async, sizeof(struct ib_uverbs_async_event_desc), buf, count);
}

static int async_release(struct inode *inode, struct file *filp)
{
	struct uverbs_file *file = container_of(filp->private_data, struct uverbs_file, async);

	event_queue_close(&file->async);
	uverbs_file_put(file);
	return 0;
}

static const struct file_operations async_fops = {
	.owner = THIS_MODULE,
	.read = async_read,
	.poll = event_file_poll,
	.fasync = event_file_fasync,
	.release = async_release,
};

int uverbs_open_async_file(struct uverbs_call *call, struct ib_uverbs_get_context_resp *resp)
{
	struct uverbs_file *file = call->file;
	int err;

	kref_get(&file->refs);
	err = open_event_file(call, &async_fops, &file->async, resp, &resp->async_fd);
	if (err)
		uverbs_file_put(file);
	return err;
}

void uverbs_events_start(struct uverbs_file *file)
{
	INIT_IB_EVENT_HANDLER(&file->event_handler, file->device, device_event);
	ib_register_event_handler(&file->event_handler);
}

/* Ends every descriptor of the file, so that no reader sleeps for good. */
void uverbs_events_stop(struct uverbs_file *file, bool removal)
{
	struct uverbs_channel *channel;

	ib_unregister_event_handler(&file->event_handler);
	if (removal) {
		file->removal_event.record.event_type = IB_EVENT_DEVICE_FATAL;
		event_queue_post(&file->async, &file->device_events, &file->removal_event.queued);
	}
	event_queue_close(&file->async);

	mutex_lock(&file->lock);
	list_for_each_entry(channel, &file->channels, node)
		event_queue_close(&channel->queue);
	mutex_unlock(&file->lock);
}

/* A CQ's completion handler. Its one event is posted over again, so it cannot fail. */
void uverbs_completion_event(struct ib_cq *ibcq, void *uobject)
{
	struct uverbs_cq *cq = to_uverbs_cq(uobject);

	if (cq->channel)
		event_queue_post(&cq->channel->queue, &cq->completions, &cq->completion);
}

static ssize_t copy_completion(struct event_queue *queue, struct queued_event *queued,
			       void __user *buf, size_t len)
{
	struct uverbs_cq *cq = container_of(queued, struct uverbs_cq, completion);
	struct ib_uverbs_comp_event_desc record = { .cq_handle = cq->queue.object.ib.user_handle };

	return copy_to_user_nofault(buf, &record, len) ?: len;
}

static ssize_t channel_read(struct file *filp, char __user *buf, size_t count, loff_t *pos)
{
	return read_record(filp, copy_completion, sizeof(struct ib_uverbs_comp_event_desc),
			   buf, count);
}

static void free_channel(struct kref *refs)
{
	struct uverbs_channel *channel = container_of(refs, struct uverbs_channel, refs);
	struct uverbs_file *file = channel->file;

	mutex_lock(&file->lock);
	list_del(&channel->node);
	mutex_unlock(&file->lock);
	event_queue_destroy(&channel->queue);
	kfree(channel);
	uverbs_file_put(file);
}

static struct uverbs_channel *channel_of(struct file *filp)
{
	return container_of(filp->private_data, struct uverbs_channel, queue);
}

static int channel_release(struct inode *inode, struct file *filp)
{
	kref_put(&channel_of(filp)->refs, free_channel);
	return 0;
}

static const struct file_operations channel_fops = {
	.owner = THIS_MODULE,
	.read = channel_read,
	.poll = event_file_poll,
	.fasync = event_file_fasync,
	.release = channel_release,
};

int uverbs_create_comp_channel(struct uverbs_call *call)
{
	struct uverbs_channel *channel = kmalloc(sizeof(*channel), GFP_KERNEL_ACCOUNT);
	struct ib_uverbs_create_comp_channel_resp resp;
	struct uverbs_file *file = call->file;
	int err;

	if (!channel)
		return -ENOMEM;
	event_queue_init(&channel->queue);
	kref_init(&channel->refs);
	kref_get(&file->refs);
	channel->file = file;
	mutex_lock(&file->lock);
	list_add(&channel->node, &file->channels);
	mutex_unlock(&file->lock);

	err = open_event_file(call, &channel_fops, &channel->queue, &resp, &resp.fd);
	if (err)
		kref_put(&channel->refs, free_channel);
	return err;
}

int uverbs_cq_join_channel(struct uverbs_file *file, struct uverbs_cq *cq, int fd)
{
	struct file *filp = fget(fd);

	if (!filp)
		return -EBADF;
	if (filp->f_op == &channel_fops && channel_of(filp)->file == file) {
		event_source_init(&cq->completions);
		cq->channel = channel_of(filp);
		kref_get(&cq->channel->refs);
	}
	fput(filp);
	return cq->channel ? 0 : -EBADF;
}

/* Returns how many of the CQ's completion events were read. */
u32 uverbs_cq_leave_channel(struct uverbs_cq *cq)
{
	u32 reported;

	if (!cq->channel)
		return 0;
	reported = event_queue_discard(&cq->channel->queue, &cq->completions);
	kref_put(&cq->channel->refs, free_channel);
	return reported;
}
