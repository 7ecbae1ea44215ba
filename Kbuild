# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# Our <rdma/...> headers come ahead of the kernel's.
keel-root := $(src)
NOSTDINC_FLAGS += -I$(keel-root)/include
subdir-ccflags-y += -I$(keel-root) -include $(keel-root)/compat/compat.h

keel-dirs-y += core/
keel-dirs-y += hw/soft/
keel-dirs-y += hw/iwarp/

ifdef KEEL_TESTS
keel-dirs-y += tests/kernel/
keel-dirs-$(if $(CONFIG_KUNIT),y) += tests/kunit/
endif

obj-m += $(foreach d,$(keel-dirs-y),$(if $(wildcard $(src)/$(d)Kbuild),$(d)))
