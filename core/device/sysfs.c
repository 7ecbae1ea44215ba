// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The class "infiniband" and the attributes of its devices. */

#include <compat/uevent.h>

#include "../layers.h"
#include "private.h"

static struct ib_device *to_device(const struct device *dev)
{
	return container_of(dev, struct ib_device, dev);
}

static ssize_t node_type_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char *const names[] = {
		[RDMA_NODE_IB_CA] = "CA",
		[RDMA_NODE_IB_SWITCH] = "switch",
		[RDMA_NODE_IB_ROUTER] = "router",
		[RDMA_NODE_RNIC] = "RNIC",
	};
	u8 type = to_device(dev)->node_type;

	return sysfs_emit(buf, "%u: %s\n", type, names[type]);
}
static DEVICE_ATTR_RO(node_type);

static ssize_t emit_guid(char *buf, __be64 guid)
{
	u64 value = be64_to_cpu(guid);

	return sysfs_emit(buf, "%04x:%04x:%04x:%04x\n", (u16)(value >> 48), (u16)(value >> 32),
			  (u16)(value >> 16), (u16)value);
}

static ssize_t node_guid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return emit_guid(buf, to_device(dev)->node_guid);
}
static DEVICE_ATTR_RO(node_guid);

static ssize_t sys_image_guid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct ib_device_attr limits;

	return ib_query_device(to_device(dev), &limits) ?: emit_guid(buf, limits.sys_image_guid);
}
static DEVICE_ATTR_RO(sys_image_guid);

static ssize_t node_desc_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%.*s\n", IB_DEVICE_NODE_DESC_MAX, to_device(dev)->node_desc);
}

static ssize_t node_desc_store(struct device *dev, struct device_attribute *attr, const char *buf,
			       size_t count)
{
	size_t length = count && buf[count - 1] == '\n' ? count - 1 : count;
	struct ib_device_modify change = {};

	if (length > sizeof(change.node_desc))
		return -EINVAL;

	memcpy(change.node_desc, buf, length);
	return ib_modify_device(to_device(dev), IB_DEVICE_MODIFY_NODE_DESC, &change) ?: count;
}
static DEVICE_ATTR_RW(node_desc);

/* Drivers add fw_ver, hw_rev and the like themselves. */
static struct attribute *ib_device_attrs[] = {
	&dev_attr_node_type.attr,
	&dev_attr_node_guid.attr,
	&dev_attr_sys_image_guid.attr,
	&dev_attr_node_desc.attr,
	NULL
};
ATTRIBUTE_GROUPS(ib_device);

static int device_uevent(uevent_const struct device *dev, struct kobj_uevent_env *env)
{
	return add_uevent_var(env, "NAME=%s", dev_name(dev));
}

struct class ib_class = {
	.name = "infiniband",
	.dev_groups = ib_device_groups,
	.dev_uevent = device_uevent,
};

int ib_sysfs_init(void)
{
	return class_register(&ib_class);
}

void ib_sysfs_exit(void)
{
	class_unregister(&ib_class);
}
