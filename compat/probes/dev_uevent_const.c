// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Linux 6.2: a class's dev_uevent method takes a const device. */
#include <linux/device.h>

int probe_uevent(const struct device *dev, struct kobj_uevent_env *env);

struct class probe = { .dev_uevent = probe_uevent };
