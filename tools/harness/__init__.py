# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Runs Keel in QEMU guests; see Documentation/testing.rst."""
