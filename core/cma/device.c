// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The devices that the RDMA CM can use, and the ids attached to each. */

#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "../layers.h"
#include "cma.h"

static const struct cma_transport *const transports[] = {
	&cma_iwarp,
};

/* Covers the list of devices, and each one's lists of ids and listens. */
DEFINE_MUTEX(cma_devices_lock);
LIST_HEAD(cma_devices);
struct kmem_cache *cma_id_cache;

static struct ib_client cma_client;

void cma_device_put(struct cma_device *cdev)
{
	if (atomic_dec_and_test(&cdev->users))
		wake_up_var(&cdev->users);
}

static struct cma_device *best_device(const struct cma_id *id, const union addr_sock *local,
				      const struct cma_device *only, u8 *best_port)
{
	struct cma_device *cdev, *best = NULL;
	int best_match = RDMA_ADDR_MATCH_NONE;

	lockdep_assert_held(&cma_devices_lock);
	list_for_each_entry(cdev, &cma_devices, node) {
		int match;
		u8 port;

		if ((only && cdev != only) || !cdev->transport->serves(cdev->device, id, local))
			continue;
		match = addr_match_port(cdev->device, id->pub.net, local, &port);
		if (match > best_match) {
			best = cdev;
			best_match = match;
			*best_port = port;
		}
		if (match == RDMA_ADDR_MATCH_OWN)
			break;
	}
	return best;
}

/* Gives @id the device that serves @local best. With @only, considers no other. */
int cma_attach(struct cma_id *id, const union addr_sock *local, struct cma_device *only)
{
	struct cma_device *cdev;
	int err = -ENODEV;
	u8 port = 0;

	lockdep_assert_held(&id->lock);
	mutex_lock(&cma_devices_lock);
	cdev = best_device(id, local, only, &port);
	if (cdev)
		err = ib_res_add(cdev->device, IB_RES_CM_ID, &id->res.res);
	if (!err) {
		atomic_inc(&cdev->users);
		list_add_tail(&id->node, &cdev->ids);
		id->cdev = cdev;
		id->pub.device = cdev->device;
		id->pub.port_num = port;
		id->pub.route.addr.dev_addr.transport = cdev->transport->type;
	}
	mutex_unlock(&cma_devices_lock);
	return err;
}

/* @cdev has been taken out of @id, whose lock must not be held. */
void cma_detach(struct cma_id *id, struct cma_device *cdev)
{
	ib_res_remove(cdev->device, IB_RES_CM_ID, &id->res.res);
	mutex_lock(&cma_devices_lock);
	list_del_init(&id->node);
	mutex_unlock(&cma_devices_lock);
	cma_device_put(cdev);
}

static const struct cma_transport *transport_of(const struct ib_device *device)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(transports); i++)
		if (transports[i]->type == rdma_node_get_transport(device->node_type))
			return transports[i];
	return NULL;
}

static void add_device(struct ib_device *device)
{
	const struct cma_transport *transport = transport_of(device);
	struct cma_device *cdev;

	if (!transport)
		return;
	/* A client has no way to refuse a device, and this is small. */
	cdev = kzalloc(sizeof(*cdev), GFP_KERNEL | __GFP_NOFAIL);
	cdev->device = device;
	cdev->transport = transport;
	INIT_LIST_HEAD(&cdev->ids);
	INIT_LIST_HEAD(&cdev->listens);
	ib_set_client_data(device, &cma_client, cdev);

	mutex_lock(&cma_devices_lock);
	list_add_tail(&cdev->node, &cma_devices);
	cma_listen_on_new_device(cdev);
	mutex_unlock(&cma_devices_lock);
}

static struct cma_id *next_to_tell(struct cma_device *cdev)
{
	struct cma_id *id;

	mutex_lock(&cma_devices_lock);
	id = list_first_entry_or_null(&cdev->ids, struct cma_id, node);
	if (id) {
		list_del_init(&id->node);
		kref_get(&id->ref);
	}
	mutex_unlock(&cma_devices_lock);
	return id;
}

static void remove_device(struct ib_device *device)
{
	struct cma_device *cdev = ib_get_client_data(device, &cma_client);
	struct cma_id *id;

	if (!cdev)
		return;

	mutex_lock(&cma_devices_lock);
	list_del_init(&cdev->node);
	mutex_unlock(&cma_devices_lock);

	cma_stop_device_listens(cdev);
	while ((id = next_to_tell(cdev))) {
		cma_report_removal(id);
		cma_put(id);
	}

	/*
	 * A kernel consumer may have no ib_client. Destroying its last id is
	 * then the only sign that it has let go of the device.
	 */
	wait_var_event(&cdev->users, !atomic_read_acquire(&cdev->users));
	kfree(cdev);
}

static struct ib_client cma_client = {
	.name = "rdma_cm",
	.add = add_device,
	.remove = remove_device,
};

int cma_init(void)
{
	int err;

	cma_id_cache = KMEM_CACHE(cma_id, SLAB_ACCOUNT);
	if (!cma_id_cache)
		return -ENOMEM;
	err = cma_resolve_init();
	if (err)
		goto destroy_cache;
	err = ib_register_client(&cma_client);
	if (err)
		goto stop_resolving;
	return 0;

stop_resolving:
	cma_resolve_exit();
destroy_cache:
	kmem_cache_destroy(cma_id_cache);
	return err;
}

void cma_exit(void)
{
	ib_unregister_client(&cma_client);
	cma_resolve_exit();
	kmem_cache_destroy(cma_id_cache);
}
