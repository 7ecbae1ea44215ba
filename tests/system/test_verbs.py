# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Each feature of the verbs, through libibverbs; the cases are in tests/programs."""

import pytest

from harness.rdma_tools import run_suite


def test_data(path):
    run_suite(path, "verbs-data", wire_bytes=10_000_000)


def test_queues(path):
    run_suite(path, "verbs-queues", wire_bytes=5000)


@pytest.mark.parametrize("path", ["wire", "local"], indirect=True)
def test_limits(path):
    run_suite(path, "verbs-limits", wire_bytes=10_000)
