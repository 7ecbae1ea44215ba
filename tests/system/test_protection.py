# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A wrong key, domain, access right or range gives an error and changes no byte."""

import pytest

from harness.rdma_tools import run_suite


@pytest.mark.always_on("debug")
def test_protection(path):
    run_suite(path, "verbs-protection", wire_bytes=10_000)
