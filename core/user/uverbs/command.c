// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* write(): the doorbell, and the framing and dispatch of every other command. */

#include <linux/uaccess.h>

#include "core/user/caller.h"
#include "uverbs.h"

enum command_needs {
	NEEDS_CONTEXT,		/* the file's gate, and a finished GET_CONTEXT */
	NEEDS_DEVICE,		/* the file's gate */
	NEEDS_OBJECT,		/* only the gate of the object named */
	NEEDS_HANDLE,		/* destroys, and so works on a detached file too */
};

/**
 * struct uverbs_command - the shape of a command
 * @run: carries it out
 * @in_size: bytes in the request, ahead of the driver's
 * @out_size: bytes in the response, ahead of the driver's; 0 if there is none
 * @out_optional: how many at its end an extended command need have no room for
 * @needs: &enum command_needs
 */
struct uverbs_command {
	int (*run)(struct uverbs_call *call);
	u16 in_size;
	u16 out_size;
	u16 out_optional;
	u8 needs;
};

#define SILENT(name)	.run = uverbs_##name, .in_size = sizeof_field(struct uverbs_call, in.name)
#define RESPONDS(name)	SILENT(name), .out_size = sizeof(struct ib_uverbs_##name##_resp)

static const struct uverbs_command plain_commands[] = {
	[IB_USER_VERBS_CMD_GET_CONTEXT]		= { RESPONDS(get_context), .needs = NEEDS_DEVICE },
	[IB_USER_VERBS_CMD_QUERY_DEVICE]	= { RESPONDS(query_device) },
	[IB_USER_VERBS_CMD_QUERY_PORT]		= { RESPONDS(query_port) },
	[IB_USER_VERBS_CMD_ALLOC_PD]		= { RESPONDS(alloc_pd) },
	[IB_USER_VERBS_CMD_DEALLOC_PD]		= { SILENT(dealloc_pd), .needs = NEEDS_HANDLE },
	[IB_USER_VERBS_CMD_REG_MR]		= { RESPONDS(reg_mr) },
	[IB_USER_VERBS_CMD_DEREG_MR]		= { SILENT(dereg_mr), .needs = NEEDS_HANDLE },
	[IB_USER_VERBS_CMD_ALLOC_MW]		= { RESPONDS(alloc_mw) },
	[IB_USER_VERBS_CMD_DEALLOC_MW]		= { SILENT(dealloc_mw), .needs = NEEDS_HANDLE },
	[IB_USER_VERBS_CMD_CREATE_AH]		= { RESPONDS(create_ah) },
	[IB_USER_VERBS_CMD_DESTROY_AH]		= { SILENT(destroy_ah), .needs = NEEDS_HANDLE },
	[IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL]	= { RESPONDS(create_comp_channel) },
	[IB_USER_VERBS_CMD_CREATE_CQ]		= { RESPONDS(create_cq) },
	[IB_USER_VERBS_CMD_RESIZE_CQ]		= { RESPONDS(resize_cq) },
	[IB_USER_VERBS_CMD_REQ_NOTIFY_CQ]	= { SILENT(req_notify_cq), .needs = NEEDS_OBJECT },
	[IB_USER_VERBS_CMD_DESTROY_CQ]		= { RESPONDS(destroy_cq), .needs = NEEDS_HANDLE },
	[IB_USER_VERBS_CMD_CREATE_SRQ]		= { RESPONDS(create_srq) },
	[IB_USER_VERBS_CMD_MODIFY_SRQ]		= { SILENT(modify_srq) },
	[IB_USER_VERBS_CMD_QUERY_SRQ]		= { RESPONDS(query_srq) },
	[IB_USER_VERBS_CMD_DESTROY_SRQ]		= { RESPONDS(destroy_srq), .needs = NEEDS_HANDLE },
	[IB_USER_VERBS_CMD_CREATE_QP]		= { RESPONDS(create_qp) },
	[IB_USER_VERBS_CMD_MODIFY_QP]		= { SILENT(modify_qp) },
	[IB_USER_VERBS_CMD_QUERY_QP]		= { RESPONDS(query_qp) },
	[IB_USER_VERBS_CMD_DESTROY_QP]		= { RESPONDS(destroy_qp), .needs = NEEDS_HANDLE },
	[IB_USER_VERBS_CMD_ATTACH_MCAST]	= { SILENT(attach_mcast) },
	[IB_USER_VERBS_CMD_DETACH_MCAST]	= { SILENT(detach_mcast) },
};

/* Each has the number of its plain form, and so shares that bit of uverbs_cmd_mask. */
static const struct uverbs_command extended_commands[] = {
	[IB_USER_VERBS_EX_CMD_QUERY_DEVICE] = {
		RESPONDS(ex_query_device),
		.out_optional = sizeof(struct ib_uverbs_ex_query_device_resp) -
				offsetofend(struct ib_uverbs_ex_query_device_resp, response_length),
	},
	[IB_USER_VERBS_EX_CMD_CREATE_CQ]	= { RESPONDS(ex_create_cq) },
	[IB_USER_VERBS_EX_CMD_CREATE_QP]	= { RESPONDS(ex_create_qp) },
	[IB_USER_VERBS_EX_CMD_MODIFY_QP]	= { RESPONDS(ex_modify_qp) },
};

static_assert(ARRAY_SIZE(plain_commands) <= BITS_PER_TYPE(u64));
static_assert(ARRAY_SIZE(extended_commands) <= BITS_PER_TYPE(u64));

int uverbs_respond(const struct uverbs_call *call, const void *response)
{
	return copy_to_user(call->response, response, call->response_size) ? -EFAULT : 0;
}

static const struct uverbs_command *find_command(const struct ib_device *device, u32 code)
{
	bool extended = code & IB_USER_VERBS_CMD_FLAG_EXTENDED;
	const struct uverbs_command *table = extended ? extended_commands : plain_commands;
	u32 size = extended ? ARRAY_SIZE(extended_commands) : ARRAY_SIZE(plain_commands);
	u32 number = code & ~IB_USER_VERBS_CMD_FLAG_EXTENDED;

	if (number >= size || !(device->uverbs_cmd_mask & BIT_ULL(number)))
		return NULL;
	table += array_index_nospec(number, size);
	return table->run ? table : NULL;
}

/* Lengths count 4-byte words, with the header. A request begins with its response's address. */
static int read_plain(struct uverbs_call *call, const struct uverbs_command *command,
		      const struct ib_uverbs_cmd_hdr *hdr, const char __user *body, size_t size)
{
	size_t room = command->out_size ? hdr->out_words * 4 : 0;

	if (hdr->in_words * 4 != sizeof(*hdr) + size)
		return -EINVAL;
	if (size < command->in_size || room < command->out_size)
		return -ENOSPC;
	if (copy_from_user(&call->in, body, command->in_size))
		return -EFAULT;

	call->response = room ? u64_to_user_ptr(call->in.response) : NULL;
	call->response_size = command->out_size;
	call->udata = (struct ib_udata) {
		.inbuf = (void __user *)body + command->in_size,
		.inlen = size - command->in_size,
		.outbuf = call->response + command->out_size,
		.outlen = room - command->out_size,
	};
	return 0;
}

/* Lengths count 8-byte words, without the headers. Either structure may have grown. */
static int read_extended(struct uverbs_call *call, const struct uverbs_command *command,
			 const struct ib_uverbs_cmd_hdr *hdr, const char __user *body, size_t size)
{
	size_t in_size = hdr->in_words * 8, room = hdr->out_words * 8;
	struct ib_uverbs_ex_cmd_hdr ex;
	int err;

	if (size < sizeof(ex))
		return -EINVAL;
	if (copy_from_user(&ex, body, sizeof(ex)))
		return -EFAULT;
	if (ex.cmd_hdr_reserved || sizeof(ex) + in_size + ex.provider_in_words * 8 != size)
		return -EINVAL;
	if (in_size < command->in_size || room < command->out_size - command->out_optional)
		return -ENOSPC;
	body += sizeof(ex);
	err = copy_struct_from_user(&call->in, command->in_size, body, in_size);
	if (err)
		return err == -E2BIG ? -EOPNOTSUPP : err;

	call->response = u64_to_user_ptr(ex.response);
	call->response_size = min_t(size_t, room, command->out_size);
	call->udata = (struct ib_udata) {
		.inbuf = (void __user *)body + in_size,
		.inlen = ex.provider_in_words * 8,
		.outbuf = call->response + room,
		.outlen = ex.provider_out_words * 8,
	};
	return 0;
}

static int run_command(struct uverbs_call *call, const struct uverbs_command *command)
{
	struct ib_command current_command;
	int err;

	call->num_held = 0;
	call->unfinished = NULL;
	ib_command_begin(&current_command, call->file->device, &call->udata);
	err = command->run(call);
	ib_command_end(&current_command);
	uverbs_call_finish(call);
	return err == IB_NO_METHOD ? -EOPNOTSUPP : err;
}

static int admit_command(struct uverbs_call *call, const struct uverbs_command *command)
{
	struct uverbs_file *file = call->file;
	int err;

	call->detached = false;
	if (command->needs == NEEDS_OBJECT)
		return run_command(call, command);
	if (!gate_enter(&file->gate)) {
		call->detached = true;
		return command->needs == NEEDS_HANDLE ? run_command(call, command) : -EIO;
	}

	/* Pairs with uverbs_get_context(). */
	if (command->needs == NEEDS_DEVICE || smp_load_acquire(&file->context))
		err = run_command(call, command);
	else
		err = -EINVAL;
	gate_leave(&file->gate);
	return err;
}

/* Out of line, to keep its stack frame off the doorbell's path. */
static noinline int dispatch(struct uverbs_file *file, const char __user *buf, size_t count)
{
	const struct uverbs_command *command;
	struct ib_uverbs_cmd_hdr hdr;
	struct uverbs_call call;
	int err;

	if (count < sizeof(hdr))
		return -EINVAL;
	if (copy_from_user(&hdr, buf, sizeof(hdr)))
		return -EFAULT;
	command = find_command(file->device, hdr.command);
	if (!command)
		return -EOPNOTSUPP;

	call.file = file;
	if (hdr.command & IB_USER_VERBS_CMD_FLAG_EXTENDED)
		err = read_extended(&call, command, &hdr, buf + sizeof(hdr), count - sizeof(hdr));
	else
		err = read_plain(&call, command, &hdr, buf + sizeof(hdr), count - sizeof(hdr));
	return err ?: admit_command(&call, command);
}

/* A POST_SEND with no work requests. No provider reads its response, so none is written. */
#define DOORBELL_SIZE	(sizeof(struct ib_uverbs_cmd_hdr) + sizeof(struct ib_uverbs_post_send))

static bool read_doorbell(const char __user *buf, u32 *qp_handle)
{
	const struct ib_uverbs_cmd_hdr __user *hdr = (const void __user *)buf;
	const struct ib_uverbs_post_send __user *cmd = (const void __user *)(hdr + 1);
	u32 command, wr_count;
	u16 in_words;

	if (!user_read_access_begin(buf, DOORBELL_SIZE))
		return false;
	unsafe_get_user(command, &hdr->command, fault);
	unsafe_get_user(in_words, &hdr->in_words, fault);
	unsafe_get_user(*qp_handle, &cmd->qp_handle, fault);
	unsafe_get_user(wr_count, &cmd->wr_count, fault);
	user_read_access_end();
	return command == IB_USER_VERBS_CMD_POST_SEND && in_words == DOORBELL_SIZE / 4 && !wr_count;

fault:
	user_read_access_end();
	return false;
}

static int ring_doorbell(struct uverbs_file *file, u32 qp_handle)
{
	struct uverbs_object *object = uverbs_enter(file, qp_handle, UVERBS_QP);
	struct ib_qp *qp;
	int err;

	if (unlikely(!object))
		return uverbs_handle_error(file);
	qp = object->ib.object;
	err = likely(qp->device->doorbell) ? qp->device->doorbell(qp) : -EOPNOTSUPP;
	gate_leave(&object->gate);
	return err;
}

ssize_t uverbs_write(struct file *filp, const char __user *buf, size_t count, loff_t *pos)
{
	u32 qp_handle;
	int err;

	if (unlikely(!caller_opened(filp)))
		return -EACCES;
	if (likely(count == DOORBELL_SIZE && read_doorbell(buf, &qp_handle)))
		err = ring_doorbell(filp->private_data, qp_handle);
	else
		err = dispatch(filp->private_data, buf, count);
	return unlikely(err < 0) ? err : (ssize_t)count;
}
