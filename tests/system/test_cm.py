# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Making, refusing and ending connections, through librdmacm."""

import pytest

from harness.rdma_tools import run_suite

BLACK_HOLE = "192.0.2.99"


@pytest.mark.always_on("6.1", "debug")
def test_connections(path):
    # No interface has this MAC address, so frames for it are dropped in silence.
    for end in {path.server, path.client}:
        end.run(f"ip neighbour add {BLACK_HOLE} lladdr 02:00:00:00:00:99 dev {end.interface}")
    run_suite(path, f"BLACK_HOLE={BLACK_HOLE} cm-connections", wire_bytes=300_000)
