// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/etherdevice.h>
#include <net/addrconf.h>

#include "device.h"
#include "region.h"
#include "ring.h"

#define PHYS_STATE_POLLING	2
#define PHYS_STATE_DISABLED	3
#define PHYS_STATE_LINK_UP	5

static struct ib_pd *soft_alloc_pd(struct ib_device *ibdev, struct ib_ucontext *context,
				   struct ib_udata *udata)
{
	return kzalloc(sizeof(struct ib_pd), GFP_KERNEL_ACCOUNT) ?: ERR_PTR(-ENOMEM);
}

static int soft_dealloc_pd(struct ib_pd *pd)
{
	kfree(pd);
	return 0;
}

static void choose_identity(struct soft_device *dev, const struct net_device *netdev)
{
	if (netdev->addr_len == ETH_ALEN && is_valid_ether_addr(netdev->dev_addr))
		ether_addr_copy(dev->mac, netdev->dev_addr);
	else
		eth_random_addr(dev->mac);
	addrconf_addr_eui48((u8 *)&dev->ib.node_guid, dev->mac);
}

/*
 * Binds a new device to @netdev and gives it the methods for contexts, domains
 * and regions. The driver adds its queues, and registers it.
 */
int soft_device_init(struct soft_device *dev, const char *name, struct net_device *netdev)
{
	struct ib_device *ibdev = &dev->ib;

	if (strscpy(ibdev->name, name, sizeof(ibdev->name)) < 0)
		return -ENAMETOOLONG;
	choose_identity(dev, netdev);
	ibdev->dma_device = soft_dma_device;
	ibdev->phys_port_cnt = 1;
	ibdev->num_comp_vectors = num_possible_cpus();
	ibdev->alloc_pd = soft_alloc_pd;
	ibdev->dealloc_pd = soft_dealloc_pd;
	soft_provide_contexts(ibdev);
	soft_provide_regions(dev);
	return ib_device_set_netdev(ibdev, netdev, SOFT_PORT);
}
IB_EXPORT_INTERNAL(soft_device_init);

/* Fills in the attributes that follow from the shared methods. */
void soft_query_device(struct ib_device *ibdev, struct ib_device_attr *attr)
{
	*attr = (struct ib_device_attr) {
		.sys_image_guid = ibdev->node_guid,
		.device_cap_flags = IB_DEVICE_SYS_IMAGE_GUID | IB_DEVICE_PORT_ACTIVE_EVENT |
				    IB_DEVICE_LOCAL_DMA_LKEY | IB_DEVICE_MEM_MGT_EXTENSIONS,
		.max_mr_size = U64_MAX,
		.page_size_cap = GENMASK_ULL(SOFT_MAX_BLOCK_SHIFT, SOFT_MIN_BLOCK_SHIFT),
		.max_mr = SOFT_MAX_REGIONS,
		.max_pd = SOFT_MAX_REGIONS,
		.max_fast_reg_page_list_len = SOFT_MAX_BLOCKS,
	};
}
IB_EXPORT_INTERNAL(soft_query_device);

/* Fills in the port's state, and returns the interface's MTU. */
int soft_query_port(struct ib_device *ibdev, struct ib_port_attr *attr)
{
	struct net_device *netdev = ib_device_get_netdev(ibdev, SOFT_PORT);
	int mtu;

	/* There is no link to measure: one lane at the lowest rate. */
	*attr = (struct ib_port_attr) {
		.state = IB_PORT_DOWN,
		.phys_state = PHYS_STATE_DISABLED,
		.active_width = IB_WIDTH_1X,
		.active_speed = IB_SPEED_SDR,
	};
	if (!netdev)
		return 0;

	if (netif_running(netdev) && netif_carrier_ok(netdev)) {
		attr->state = IB_PORT_ACTIVE;
		attr->phys_state = PHYS_STATE_LINK_UP;
	} else if (netif_running(netdev)) {
		attr->phys_state = PHYS_STATE_POLLING;
	}
	mtu = READ_ONCE(netdev->mtu);
	dev_put(netdev);
	return mtu;
}
IB_EXPORT_INTERNAL(soft_query_port);
