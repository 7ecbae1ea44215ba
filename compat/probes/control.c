// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Compiles on every kernel: if it fails, so would the others, for no reason. */
#include <linux/module.h>

bool probe(struct module *module)
{
	return try_module_get(module);
}
