# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# make [KDIR=DIR]                      build the modules into build/RELEASE/
# make modules KERNEL=6.12|6.1|debug   the same for a guest kernel, with tests
#
# Documentation/testing.rst describes the other targets.

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: modules programs packages test test-full shell demo bench lint clean

modules:

ifdef KERNEL
KDIR := $(or $(shell tools/kernel-cache $(KERNEL)),$(error No guest kernel "$(KERNEL)"))/build
# BTF would double the time of an incremental build.
KBUILD_ARGS += KEEL_TESTS=y CONFIG_DEBUG_INFO_BTF_MODULES=
endif
KDIR ?= /lib/modules/$(shell uname -r)/build

release_header = $(or $(wildcard $(KDIR)/include/generated/utsrelease.h),\
	$(error No kernel headers in $(KDIR): install them, or set KDIR))
BUILD ?= build
out = $(abspath $(BUILD))/$(shell cut -d'"' -f2 $(release_header))
jobs = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
kernel_sources := $(wildcard Kbuild compat include core hw ulp tests/kernel tests/kunit)

# Kbuild writes beside its sources, so it is given a tree of links to ours.
modules:
	@mkdir -p $(addprefix $(out)/,$(dir $(kernel_sources)))
	@find $(out) -xtype l -delete
	@for source in $(kernel_sources); do \
		cp -rsf $(CURDIR)/$$source $(out)/$$(dirname $$source) || exit; \
	done
	+@compat/run-probes $(KDIR) $(out)/compat $(jobs)
	@$(MAKE) $(jobs) -C $(KDIR) M=$(out) $(KBUILD_ARGS) $(or $(OBJECTS),modules)

program_lib := $(wildcard tests/programs/lib/*.c)
program_lib_objects := $(program_lib:tests/programs/%.c=build/programs/%.o)
program_headers := $(wildcard tests/programs/*.h tests/programs/lib/*.h)
program_cflags := -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -pthread -Itests/programs
.SECONDARY: $(program_lib_objects)

programs: $(patsubst tests/programs/%.c,build/bin/%,$(wildcard tests/programs/*.c))

build/programs/%.o: tests/programs/%.c $(program_headers)
	@mkdir -p $(@D)
	$(CC) $(program_cflags) -c -o $@ $<

build/bin/%: tests/programs/%.c $(program_lib_objects) $(program_headers)
	@mkdir -p $(@D)
	$(CC) $(program_cflags) -o $@ $< $(program_lib_objects) -libverbs -lrdmacm

packages:
	@tools/install-packages

kernel_option = $(if $(KERNEL),--kernel $(KERNEL))
pytest = /usr/bin/python3 -m pytest $(kernel_option) $(if $(T),-k '$(T)') $(PYTEST_ARGS)

test: packages
	@$(pytest) -m 'not long'

test-full: packages
	@$(pytest)

shell: packages
	@tools/guest $(kernel_option) --load

demo: packages
	@tools/demo $(kernel_option)

bench: packages
	@tools/bench $(BENCH_ARGS)

lint:
	@tools/install-packages --lint
	@tools/lint $(CHECKS) -- $(FILES)

clean:
	rm -rf build
