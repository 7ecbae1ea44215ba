// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* /dev/infiniband/rdma_cm: the device, and the framing of its commands. */

#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/device/chardev.h"
#include "core/user/caller.h"
#include "ucm.h"

/**
 * struct ucm_command - the shape of a command
 * @run: carries it out
 * @in_size: bytes in the request
 * @in_optional: how many at its end an older library leaves off
 * @out_size: bytes in the response; 0 if there is none
 * @out_optional: how many at its end an older library has no room for
 * @response_at: where in the request the response's address is
 * @id_at: where the id's handle is
 * @on_id: @run is given that id, locked
 */
struct ucm_command {
	int (*run)(struct ucm_call *call);
	u16 in_size;
	u16 in_optional;
	u16 out_size;
	u16 out_optional;
	u16 response_at;
	u16 id_at;
	bool on_id;
};

#define IN_OFFSET(name, member)	offsetof(typeof(((struct ucm_call *)0)->in.name), member)

#define COMMAND(name)	.run = ucm_##name, .in_size = sizeof_field(struct ucm_call, in.name)
#define ON_ID(name)	.on_id = true, .id_at = IN_OFFSET(name, id)
#define RESPONDS(name, type) .response_at = IN_OFFSET(name, response), .out_size = sizeof(type)

static const struct ucm_command commands[] = {
	[RDMA_USER_CM_CMD_CREATE_ID] = {
		COMMAND(create_id), RESPONDS(create_id, struct rdma_ucm_create_id_resp),
	},
	[RDMA_USER_CM_CMD_DESTROY_ID] = {
		COMMAND(destroy_id), ON_ID(destroy_id),
		RESPONDS(destroy_id, struct rdma_ucm_destroy_id_resp),
	},
	[RDMA_USER_CM_CMD_MIGRATE_ID] = {
		COMMAND(migrate_id), RESPONDS(migrate_id, struct rdma_ucm_migrate_resp),
	},
	[RDMA_USER_CM_CMD_GET_EVENT] = {
		COMMAND(get_event), RESPONDS(get_event, struct rdma_ucm_event_resp),
		.out_optional = sizeof(struct rdma_ucm_event_resp) -
				offsetofend(struct rdma_ucm_event_resp, param),
	},
	[RDMA_USER_CM_CMD_SET_OPTION] = { COMMAND(set_option), ON_ID(set_option) },
	[RDMA_USER_CM_CMD_BIND_IP] = { COMMAND(bind_ip), ON_ID(bind_ip) },
	[RDMA_USER_CM_CMD_RESOLVE_IP] = { COMMAND(resolve_ip), ON_ID(resolve_ip) },
	[RDMA_USER_CM_CMD_RESOLVE_ROUTE] = { COMMAND(resolve_route), ON_ID(resolve_route) },
	[RDMA_USER_CM_CMD_QUERY_ROUTE] = {
		COMMAND(query_route), ON_ID(query_route),
		RESPONDS(query_route, struct rdma_ucm_query_route_resp),
		.out_optional = sizeof(struct rdma_ucm_query_route_resp) -
				offsetof(struct rdma_ucm_query_route_resp, ibdev_index),
	},
	[RDMA_USER_CM_CMD_INIT_QP_ATTR] = {
		COMMAND(init_qp_attr), ON_ID(init_qp_attr),
		RESPONDS(init_qp_attr, struct ib_uverbs_qp_attr),
	},
	[RDMA_USER_CM_CMD_LISTEN] = { COMMAND(listen), ON_ID(listen) },
	[RDMA_USER_CM_CMD_CONNECT] = {
		COMMAND(connect), ON_ID(connect), .in_optional = sizeof(struct rdma_ucm_ece),
	},
	[RDMA_USER_CM_CMD_ACCEPT] = {
		COMMAND(accept), ON_ID(accept), .in_optional = sizeof(struct rdma_ucm_ece),
	},
	[RDMA_USER_CM_CMD_REJECT] = { COMMAND(reject), ON_ID(reject) },
	[RDMA_USER_CM_CMD_NOTIFY] = { COMMAND(notify), ON_ID(notify) },
	[RDMA_USER_CM_CMD_DISCONNECT] = { COMMAND(disconnect), ON_ID(disconnect) },
};

int ucm_respond(const struct ucm_call *call, const void *response)
{
	return copy_to_user(call->response, response, call->response_size) ? -EFAULT : 0;
}

static int read_request(struct ucm_call *call, const struct ucm_command *command,
			const struct rdma_ucm_cmd_hdr *hdr, const char __user *body)
{
	size_t size = min(hdr->in, command->in_size);
	void *in = &call->in;

	if (size < command->in_size - command->in_optional)
		return -EINVAL;
	if (hdr->out < command->out_size - command->out_optional)
		return -ENOSPC;
	if (size > sizeof(call->in) || copy_from_user(in, body, size))
		return -EFAULT;
	if (size < command->in_size)
		memset(in + size, 0, command->in_size - size);

	if (command->out_size) {
		call->response = u64_to_user_ptr(*(u64 *)(in + command->response_at));
		call->response_size = min(hdr->out, command->out_size);
	}
	return 0;
}

static int run_command(struct ucm_call *call, const struct ucm_command *command)
{
	void *in = &call->in;
	int err;

	if (!command->on_id)
		return command->run(call);

	call->id = ucm_id_lock(call->channel, *(u32 *)(in + command->id_at));
	if (IS_ERR(call->id))
		return PTR_ERR(call->id);
	err = command->run(call);
	ucm_id_unlock(call->id);
	return err;
}

static ssize_t ucm_write(struct file *filp, const char __user *buf, size_t count, loff_t *pos)
{
	const struct ucm_command *command;
	struct rdma_ucm_cmd_hdr hdr;
	struct ucm_call call;
	int err;

	if (!caller_opened(filp))
		return -EACCES;
	if (count < sizeof(hdr))
		return -EINVAL;
	if (copy_from_user(&hdr, buf, sizeof(hdr)))
		return -EFAULT;
	if (hdr.in > count - sizeof(hdr))
		return -EINVAL;
	if (hdr.cmd >= ARRAY_SIZE(commands))
		return -EOPNOTSUPP;
	command = &commands[array_index_nospec(hdr.cmd, ARRAY_SIZE(commands))];
	if (!command->run)
		return -EOPNOTSUPP;

	call.filp = filp;
	call.channel = filp->private_data;
	err = read_request(&call, command, &hdr, buf + sizeof(hdr));
	if (!err)
		err = run_command(&call, command);
	return err ?: count;
}

static __poll_t ucm_poll(struct file *filp, poll_table *wait)
{
	struct ucm_channel *channel = filp->private_data;

	return event_queue_poll(&channel->queue, filp, wait);
}

static int ucm_open(struct inode *inode, struct file *filp)
{
	struct ucm_channel *channel = kmalloc(sizeof(*channel), GFP_KERNEL_ACCOUNT);

	if (!channel)
		return -ENOMEM;
	event_queue_init(&channel->queue);
	INIT_LIST_HEAD(&channel->ids);
	filp->private_data = channel;
	return stream_open(inode, filp);
}

static int ucm_release(struct inode *inode, struct file *filp)
{
	struct ucm_channel *channel = filp->private_data;

	ucm_channel_destroy_ids(channel);
	event_queue_destroy(&channel->queue);
	kfree(channel);
	return 0;
}

const struct file_operations ucm_fops = {
	.owner = THIS_MODULE,
	.open = ucm_open,
	.release = ucm_release,
	.write = ucm_write,
	.poll = ucm_poll,
};

static ssize_t abi_version_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", RDMA_USER_CM_ABI_VERSION);
}
static DEVICE_ATTR_RO(abi_version);

static struct attribute *ucm_attrs[] = { &dev_attr_abi_version.attr, NULL };
ATTRIBUTE_GROUPS(ucm);

static struct miscdevice ucm_device = {
	.name = "rdma_cm",
	.nodename = "infiniband/rdma_cm",
	.minor = MISC_DYNAMIC_MINOR,
	.mode = 0666,
	.fops = &ucm_fops,
	.groups = ucm_groups,
};

static int ucm_describe(struct ib_device *device, int port, struct ib_chardev_info *info)
{
	info->devt = ucm_device.this_device->devt;
	info->abi = RDMA_USER_CM_ABI_VERSION;
	strscpy(info->name, ucm_device.name, sizeof(info->name));
	return 0;
}

static struct ib_chardev_type ucm_chardev = {
	.name = "rdma_cm",
	.global = true,
	.describe = ucm_describe,
};

static int __init ucm_init(void)
{
	int err = misc_register(&ucm_device);

	if (!err)
		ib_chardev_register(&ucm_chardev);
	return err;
}
module_init(ucm_init);

static void __exit ucm_exit(void)
{
	ib_chardev_unregister(&ucm_chardev);
	misc_deregister(&ucm_device);
}
module_exit(ucm_exit);

MODULE_DESCRIPTION("RDMA connection manager for user space");
MODULE_LICENSE("Dual BSD/GPL");
MODULE_ALIAS_RDMA_CLIENT("rdma_cm");
IB_IMPORT_INTERNAL();
