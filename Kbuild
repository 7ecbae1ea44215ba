# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# Our <rdma/...> headers come ahead of the kernel's.
keel-root := $(src)
NOSTDINC_FLAGS += -I$(keel-root)/include
subdir-ccflags-y += -I$(keel-root) -include $(keel-root)/compat/compat.h

obj-m += core/
obj-m += hw/soft/
obj-m += hw/iwarp/

ifdef KEEL_TESTS
obj-m += tests/kernel/
obj-$(if $(CONFIG_KUNIT),m) += tests/kunit/
endif
