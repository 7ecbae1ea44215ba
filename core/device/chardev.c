// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The types of character device that user space can ask about. */

#include <linux/kmod.h>

#include "chardev.h"

static DECLARE_RWSEM(types_lock);
static LIST_HEAD(types);

void ib_chardev_register(struct ib_chardev_type *type)
{
	down_write(&types_lock);
	list_add_tail(&type->list, &types);
	up_write(&types_lock);
}
IB_EXPORT_INTERNAL(ib_chardev_register);

void ib_chardev_unregister(struct ib_chardev_type *type)
{
	down_write(&types_lock);
	list_del(&type->list);
	up_write(&types_lock);
}
IB_EXPORT_INTERNAL(ib_chardev_unregister);

static struct ib_chardev_type *find_type(const char *name)
{
	struct ib_chardev_type *type;

	lockdep_assert_held(&types_lock);
	list_for_each_entry(type, &types, list)
		if (!strcmp(type->name, name))
			return type;
	return NULL;
}

/* Loads the type's module if need be. Returns -ENOENT if there is none. */
int ib_chardev_describe(const char *name, struct ib_device *device, int port,
			struct ib_chardev_info *info)
{
	struct ib_chardev_type *type;
	int err;

	down_read(&types_lock);
	if (!find_type(name)) {
		up_read(&types_lock);
		request_module("rdma-client-%s", name);
		down_read(&types_lock);
	}
	type = find_type(name);
	if (!type)
		err = -ENOENT;
	else if (type->global != !device)
		err = -EINVAL;
	else
		err = type->describe(device, port, info);
	up_read(&types_lock);
	return err;
}
