# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A wrong key, domain, access right or range gives an error and changes no byte."""

from harness.rdma_tools import run_suite


def test_protection(path):
    run_suite(path, "verbs-protection", wire_bytes=10_000)
