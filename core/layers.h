/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The layers of ib_core. main.c starts them in order and stops them in reverse. */
#ifndef KEEL_CORE_LAYERS_H
#define KEEL_CORE_LAYERS_H

int ib_sysfs_init(void);
void ib_sysfs_exit(void);
int ib_netdev_init(void);
void ib_netdev_exit(void);
int ib_netlink_init(void);
void ib_netlink_exit(void);
int addr_init(void);
void addr_exit(void);
int iwcm_init(void);
void iwcm_exit(void);
int cma_init(void);
void cma_exit(void);

#endif /* KEEL_CORE_LAYERS_H */
