// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The registered devices and clients, and offering each to the other. */

#include "private.h"

/* What a client keeps in its struct ib_core_room. */
struct client_core {
	struct list_head node;
	u32 id;
};

static_assert(sizeof(struct client_core) <= sizeof(struct ib_core_room));

/* A client has a device for as long as this exists. */
struct attachment {
	void *data;
	struct rcu_head rcu;
};

/*
 * Covers both lists and the devices' names, and is held around the clients'
 * callbacks. It nests outside RTNL. Lookups and verbs never take it.
 */
static DEFINE_MUTEX(registry_lock);
static LIST_HEAD(devices);
static LIST_HEAD(clients);
static DEFINE_IDA(client_ids);

/* A device appears here once its clients are ready. Indices are not soon reused. */
static DEFINE_XARRAY_ALLOC(devices_by_index);
static u32 next_index;

static struct client_core *client_core(struct ib_client *client)
{
	return (struct client_core *)&client->core;
}

static struct ib_client *client_of(struct client_core *core)
{
	return container_of((struct ib_core_room *)core, struct ib_client, core);
}

bool ib_device_try_hold(struct ib_device *device)
{
	return refcount_inc_not_zero(&device->core->holds);
}
IB_EXPORT_INTERNAL(ib_device_try_hold);

void ib_device_put(struct ib_device *device)
{
	if (refcount_dec_and_test(&device->core->holds))
		complete(&device->core->unheld);
}
IB_EXPORT_INTERNAL(ib_device_put);

static struct ib_device *hold_first(unsigned long index, unsigned long last)
{
	struct ib_device *device;

	/* A device is erased before its holds can run out, so this one succeeds. */
	xa_lock(&devices_by_index);
	device = xa_find(&devices_by_index, &index, last, XA_PRESENT);
	if (device)
		refcount_inc(&device->core->holds);
	xa_unlock(&devices_by_index);
	return device;
}

struct ib_device *ib_device_hold_by_index(u32 index)
{
	return hold_first(index, index);
}
IB_EXPORT_INTERNAL(ib_device_hold_by_index);

struct ib_device *ib_device_hold_next(u32 index)
{
	return hold_first(index, U32_MAX);
}
IB_EXPORT_INTERNAL(ib_device_hold_next);

static int attach(struct ib_device *device, struct ib_client *client)
{
	struct attachment *attachment = kzalloc(sizeof(*attachment), GFP_KERNEL);
	int err;

	lockdep_assert_held(&registry_lock);
	if (!attachment)
		return -ENOMEM;

	err = xa_insert(&device->core->clients, client_core(client)->id, attachment, GFP_KERNEL);
	if (err) {
		kfree(attachment);
		return err;
	}
	if (client->add)
		client->add(device);
	return 0;
}

static struct attachment *find_attachment(struct ib_device *device, struct ib_client *client)
{
	return xa_load(&device->core->clients, READ_ONCE(client_core(client)->id));
}

static void detach(struct ib_device *device, struct ib_client *client)
{
	struct attachment *attachment = find_attachment(device, client);

	lockdep_assert_held(&registry_lock);
	if (!attachment)
		return;

	if (client->remove)
		client->remove(device);
	xa_erase(&device->core->clients, client_core(client)->id);
	kfree_rcu(attachment, rcu);
}

static void detach_clients(struct ib_device *device)
{
	struct client_core *client;

	list_for_each_entry_reverse(client, &clients, node)
		detach(device, client_of(client));
}

static int attach_clients(struct ib_device *device)
{
	struct client_core *client;
	int err;

	list_for_each_entry(client, &clients, node) {
		err = attach(device, client_of(client));
		if (err)
			return err;
	}
	return 0;
}

void ib_set_client_data(struct ib_device *device, struct ib_client *client, void *data)
{
	struct attachment *attachment;

	rcu_read_lock();
	attachment = find_attachment(device, client);
	if (!WARN_ON_ONCE(!attachment))
		smp_store_release(&attachment->data, data); /* publishes what it points to */
	rcu_read_unlock();
}
IB_EXPORT(ib_set_client_data);

void *ib_get_client_data(struct ib_device *device, struct ib_client *client)
{
	struct attachment *attachment;
	void *data;

	rcu_read_lock();
	attachment = find_attachment(device, client);
	data = attachment ? READ_ONCE(attachment->data) : NULL;
	rcu_read_unlock();
	return data;
}
IB_EXPORT(ib_get_client_data);

static void remove_client(struct ib_client *client)
{
	struct client_core *core = client_core(client);
	struct ib_device_core *device;

	list_for_each_entry_reverse(device, &devices, node)
		detach(device->device, client);
	list_del(&core->node);
	ida_free(&client_ids, core->id);
	/* No client has id 0, so this one cannot see the data of the next to take its id. */
	WRITE_ONCE(core->id, 0);
}

int ib_register_client(struct ib_client *client)
{
	int id = ida_alloc_min(&client_ids, 1, GFP_KERNEL);
	struct ib_device_core *device;
	int err = 0;

	if (id < 0)
		return id;

	mutex_lock(&registry_lock);
	WRITE_ONCE(client_core(client)->id, id);
	list_add_tail(&client_core(client)->node, &clients);
	list_for_each_entry(device, &devices, node) {
		err = attach(device->device, client);
		if (err) {
			remove_client(client);
			break;
		}
	}
	mutex_unlock(&registry_lock);
	return err;
}
IB_EXPORT(ib_register_client);

void ib_unregister_client(struct ib_client *client)
{
	mutex_lock(&registry_lock);
	remove_client(client);
	mutex_unlock(&registry_lock);
}
IB_EXPORT(ib_unregister_client);

/* Whether it can be a file's name and a word in a command. */
bool ib_device_name_valid(const char *name)
{
	size_t i, length = strnlen(name, IB_DEVICE_NAME_MAX);

	if (!length || length == IB_DEVICE_NAME_MAX || !strcmp(name, ".") || !strcmp(name, ".."))
		return false;

	for (i = 0; i < length; i++)
		if (name[i] == '/' || name[i] == '%' || (u8)name[i] <= ' ')
			return false;
	return true;
}

static int check_name(const char *name)
{
	struct ib_device_core *other;

	lockdep_assert_held(&registry_lock);
	if (!ib_device_name_valid(name))
		return -EINVAL;

	list_for_each_entry(other, &devices, node)
		if (!strcmp(other->device->name, name))
			return -EEXIST;
	return 0;
}

static int choose_name(struct ib_device *device)
{
	char name[IB_DEVICE_NAME_MAX];
	const char *number;
	int n = 0, err;

	if (strnlen(device->name, sizeof(name)) == sizeof(name))
		return -EINVAL;

	number = strstr(device->name, "%d");
	if (!number)
		return check_name(device->name);

	do {
		if (snprintf(name, sizeof(name), "%.*s%d%s", (int)(number - device->name),
			     device->name, n++, number + 2) >= sizeof(name))
			return -EINVAL;
		err = check_name(name);
	} while (err == -EEXIST);

	if (!err)
		strscpy_pad(device->name, name, sizeof(device->name));
	return err;
}

int ib_device_rename(struct ib_device *device, const char *name)
{
	int err = 0;

	mutex_lock(&registry_lock);
	if (strcmp(device->name, name))
		err = check_name(name) ?: device_rename(&device->dev, name);
	/* An unlocked reader may see a mixture of both names, but always a terminator. */
	if (!err)
		strscpy_pad(device->name, name, sizeof(device->name));
	mutex_unlock(&registry_lock);
	return err;
}
IB_EXPORT_INTERNAL(ib_device_rename);

static int load_cache(struct ib_device *device)
{
	unsigned int port;
	int err;

	for (port = rdma_start_port(device); port <= rdma_end_port(device); port++) {
		err = ib_cache_refresh(device, port);
		if (err)
			return err;
	}
	return 0;
}

static int add_to_sysfs(struct ib_device *device,
			int (*port_callback)(struct ib_device *, u8, struct kobject *))
{
	struct device *dev = &device->dev;
	int err;

	if (!dev->parent && device->dma_device != dev)
		dev->parent = device->dma_device;

	/* udev hears of it when its attributes and character devices exist. */
	dev_set_uevent_suppress(dev, true);
	err = dev_set_name(dev, "%s", device->name) ?: device_add(dev);
	if (err)
		return err;

	err = ib_sysfs_add_dirs(device, port_callback);
	if (err)
		device_del(dev);
	return err;
}

static void remove_from_sysfs(struct ib_device *device)
{
	ib_sysfs_remove_dirs(device);
	device_del(&device->dev);
}

static void wait_for_holds(struct ib_device *device)
{
	ib_device_put(device);
	wait_for_completion(&device->core->unheld);
}

static int add_device(struct ib_device *device,
		      int (*port_callback)(struct ib_device *, u8, struct kobject *))
{
	int err = choose_name(device) ?: ib_device_alloc_ports(device);

	if (err)
		return err;

	err = xa_alloc_cyclic(&devices_by_index, &device->index, NULL, xa_limit_31b, &next_index,
			      GFP_KERNEL);
	if (err < 0)
		return err;

	/* Events first, so that no change falls between the reading and the listening. */
	refcount_set(&device->core->holds, 1);
	ib_events_open(device);
	err = load_cache(device) ?: add_to_sysfs(device, port_callback);
	if (err)
		goto drop_holds;

	err = attach_clients(device);
	if (err)
		goto detach;

	list_add_tail(&device->core->node, &devices);
	xa_store(&devices_by_index, device->index, device, GFP_KERNEL);	/* reserved above */
	dev_set_uevent_suppress(&device->dev, false);
	kobject_uevent(&device->dev.kobj, KOBJ_ADD);
	return 0;

detach:
	detach_clients(device);
	remove_from_sysfs(device);
drop_holds:
	wait_for_holds(device);
	ib_events_close(device);
	xa_erase(&devices_by_index, device->index);
	return err;
}

int ib_register_device(struct ib_device *device,
		       int (*port_callback)(struct ib_device *, u8, struct kobject *))
{
	int err = ib_check_driver(device);

	if (err)
		return err;

	mutex_lock(&registry_lock);
	err = add_device(device, port_callback);
	mutex_unlock(&registry_lock);
	return err;
}
IB_EXPORT(ib_register_device);

void ib_unregister_device(struct ib_device *device)
{
	/* Without the lock: a holder may be waiting for it, to rename or to load a client. */
	xa_erase(&devices_by_index, device->index);
	wait_for_holds(device);

	/* A fatal event that led to this reaches the clients while they still listen. */
	flush_work(&device->core->event_work);

	mutex_lock(&registry_lock);
	detach_clients(device);
	ib_events_close(device);
	remove_from_sysfs(device);
	list_del_init(&device->core->node);
	mutex_unlock(&registry_lock);
}
IB_EXPORT(ib_unregister_device);
