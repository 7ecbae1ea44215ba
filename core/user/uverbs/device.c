// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The module: a node /dev/infiniband/uverbsN for each device that serves user space. */

#include <compat/devnode.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "core/device/chardev.h"
#include "uverbs.h"

#define CLASS_NAME	"infiniband_verbs"

/**
 * struct uverbs_node - a device's node
 * @device: the device
 * @dev: the entry in sysfs
 * @minor: the N of its name, kept until every file is detached
 * @leaving: it may not be opened; under nodes_lock
 * @files: those not yet detached; under nodes_lock
 */
struct uverbs_node {
	struct ib_device *device;
	struct device *dev;
	u32 minor;
	bool leaving;
	struct list_head files;
};

static DEFINE_MUTEX(nodes_lock);
static DEFINE_XARRAY_ALLOC(nodes);
static int major;
static struct ib_client uverbs_client;

int uverbs_device_add_file(unsigned int minor, struct uverbs_file *file)
{
	struct uverbs_node *node;
	int err = -ENXIO;

	mutex_lock(&nodes_lock);
	node = xa_load(&nodes, minor);
	if (node && !node->leaving) {
		file->device = node->device;
		get_device(&node->device->dev);
		list_add(&file->node, &node->files);
		err = 0;
	}
	mutex_unlock(&nodes_lock);
	return err;
}

void uverbs_device_remove_file(struct uverbs_file *file)
{
	mutex_lock(&nodes_lock);
	list_del(&file->node);
	mutex_unlock(&nodes_lock);
}

static ssize_t ibdev_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct ib_device *device = dev_get_drvdata(dev);

	return sysfs_emit(buf, "%s\n", device->name);
}
static DEVICE_ATTR_RO(ibdev);

static ssize_t abi_version_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct ib_device *device = dev_get_drvdata(dev);

	return sysfs_emit(buf, "%d\n", device->uverbs_abi_ver);
}
static DEVICE_ATTR_RO(abi_version);

static struct attribute *node_attrs[] = { &dev_attr_ibdev.attr, &dev_attr_abi_version.attr, NULL };
ATTRIBUTE_GROUPS(node);

static CLASS_ATTR_STRING(abi_version, 0444, __stringify(IB_USER_VERBS_ABI_VERSION));

static char *node_path(devnode_const struct device *dev, umode_t *mode)
{
	if (mode)
		*mode = 0666;
	return kasprintf(GFP_KERNEL, "infiniband/%s", dev_name(dev));
}

static struct class uverbs_class = {
	.name = CLASS_NAME,
	.devnode = node_path,
	.dev_groups = node_groups,
};

/* Each file is listed until it is detached, and keeps its own reference that long. */
static struct uverbs_file *hold_first_file(struct uverbs_node *node)
{
	struct uverbs_file *file;

	mutex_lock(&nodes_lock);
	node->leaving = true;
	file = list_first_entry_or_null(&node->files, struct uverbs_file, node);
	if (file)
		kref_get(&file->refs);
	mutex_unlock(&nodes_lock);
	return file;
}

static void retire_node(struct uverbs_node *node)
{
	struct uverbs_file *file;

	while ((file = hold_first_file(node))) {
		uverbs_file_cut_loose(file);
		uverbs_file_put(file);
	}
	mutex_lock(&nodes_lock);
	xa_erase(&nodes, node->minor);
	mutex_unlock(&nodes_lock);
	kfree(node);
}

static int create_node(struct ib_device *device)
{
	struct uverbs_node *node = kzalloc(sizeof(*node), GFP_KERNEL);
	int err;

	if (!node)
		return -ENOMEM;
	node->device = device;
	INIT_LIST_HEAD(&node->files);
	err = xa_alloc(&nodes, &node->minor, node, XA_LIMIT(0, UVERBS_MAX_DEVICES - 1), GFP_KERNEL);
	if (err) {
		kfree(node);
		return err;
	}

	node->dev = device_create(&uverbs_class, device->dev.parent, MKDEV(major, node->minor),
				  device, "uverbs%u", node->minor);
	err = PTR_ERR_OR_ZERO(node->dev);
	if (err)
		retire_node(node);
	else
		ib_set_client_data(device, &uverbs_client, node);
	return err;
}

static void uverbs_add_device(struct ib_device *device)
{
	int err;

	if (!device->alloc_ucontext)
		return;
	err = create_node(device);
	if (err)
		dev_err(&device->dev, "no node for user space: %pe\n", ERR_PTR(err));
}

static void uverbs_remove_device(struct ib_device *device)
{
	struct uverbs_node *node = ib_get_client_data(device, &uverbs_client);

	if (!node)
		return;
	device_unregister(node->dev);
	retire_node(node);
}

static struct ib_client uverbs_client = {
	.name = "uverbs",
	.add = uverbs_add_device,
	.remove = uverbs_remove_device,
};

static int uverbs_describe(struct ib_device *device, int port, struct ib_chardev_info *info)
{
	struct uverbs_node *node = ib_get_client_data(device, &uverbs_client);

	if (!node)
		return -EOPNOTSUPP;
	info->devt = node->dev->devt;
	info->abi = device->uverbs_abi_ver;
	strscpy(info->name, dev_name(node->dev), sizeof(info->name));
	return 0;
}

static struct ib_chardev_type uverbs_chardev = {
	.name = "uverbs",
	.describe = uverbs_describe,
};

static int __init uverbs_init(void)
{
	int err;

	major = __register_chrdev(0, 0, UVERBS_MAX_DEVICES, CLASS_NAME, &uverbs_fops);
	if (major < 0)
		return major;
	err = class_register(&uverbs_class);
	if (err)
		goto unregister_chrdev;
	err = class_create_file(&uverbs_class, &class_attr_abi_version.attr);
	if (err)
		goto unregister_class;
	err = ib_register_client(&uverbs_client);
	if (err)
		goto unregister_class;
	ib_chardev_register(&uverbs_chardev);
	return 0;

unregister_class:
	class_unregister(&uverbs_class);
unregister_chrdev:
	__unregister_chrdev(major, 0, UVERBS_MAX_DEVICES, CLASS_NAME);
	return err;
}
module_init(uverbs_init);

static void __exit uverbs_exit(void)
{
	ib_chardev_unregister(&uverbs_chardev);
	ib_unregister_client(&uverbs_client);
	class_unregister(&uverbs_class);
	__unregister_chrdev(major, 0, UVERBS_MAX_DEVICES, CLASS_NAME);
}
module_exit(uverbs_exit);

MODULE_DESCRIPTION("RDMA verbs for user space");
MODULE_LICENSE("Dual BSD/GPL");
MODULE_ALIAS_RDMA_CLIENT("uverbs");
IB_IMPORT_INTERNAL();
