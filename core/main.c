// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ib_core: starting and stopping its layers. */

#include <linux/module.h>
#include <rdma/ib_verbs.h>

#include "layers.h"

const unsigned int keel_abi_version = 1;
IB_EXPORT(keel_abi_version);

/* Each may use those above it. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} layers[] = {
	{ ib_sysfs_init, ib_sysfs_exit },
	{ ib_netdev_init, ib_netdev_exit },
	{ ib_netlink_init, ib_netlink_exit },
	{ addr_init, addr_exit },
	{ iwcm_init, iwcm_exit },
	{ cma_init, cma_exit },
};

static void stop_layers(unsigned int started)
{
	while (started--)
		layers[started].exit();
}

static int __init ib_core_init(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(layers); i++) {
		err = layers[i].init();
		if (err) {
			stop_layers(i);
			return err;
		}
	}
	return 0;
}

static void __exit ib_core_exit(void)
{
	stop_layers(ARRAY_SIZE(layers));
}

module_init(ib_core_init);
module_exit(ib_core_exit);

MODULE_DESCRIPTION("Keel RDMA core");
MODULE_LICENSE("Dual BSD/GPL");
