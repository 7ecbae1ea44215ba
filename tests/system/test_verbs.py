# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Each feature of the verbs, through libibverbs; the cases are in tests/programs."""

import pytest

from harness.rdma_tools import run_suite


@pytest.mark.always_on("6.1", "debug")
def test_data(path):
    run_suite(path, "verbs-data", wire_bytes=10_000_000)


@pytest.mark.always_on("debug")
def test_queues(path):
    run_suite(path, "verbs-queues", wire_bytes=5000)


@pytest.mark.parametrize("path", ["wire", "local"], indirect=True)
def test_limits(path):
    run_suite(path, "verbs-limits", wire_bytes=10_000)


# Lost and late segments make frames arrive in scraps; GRO makes lists of buffers of them.
@pytest.mark.parametrize("path", ["wire"], indirect=True)
@pytest.mark.always_on("6.1")
def test_streams_on_a_bad_network(path):
    for end in path.server, path.client:
        end.run(f"ethtool -K {end.interface} tso off gso off gro on && "
                f"tc qdisc add dev {end.interface} root netem delay 1ms loss 1% reorder 10% "
                "duplicate 1%")
    for verb, size in ("write", 100001), ("read", 33333), ("send", 1021):
        with path.carrying(16 * size):
            path.client.run(f"rdma-bench -t 1 -d 4 -q 2 -s {size} {verb} {path.addresses}",
                            timeout=120)
