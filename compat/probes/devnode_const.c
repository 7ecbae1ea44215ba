// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Linux 6.2: a class's devnode method takes a const device. */
#include <linux/device.h>

char *probe_devnode(const struct device *dev, umode_t *mode);

struct class probe = { .devnode = probe_devnode };
