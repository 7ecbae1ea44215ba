# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A malformed frame ends its own connection, and nothing else."""

from pathlib import Path

import pytest

PORT = 7471
MOCK = Path(__file__).with_name("mock_bad_frames.py")


@pytest.mark.parametrize("path, crc", [("wire", 1), ("wire-no-crc", 0)], indirect=["path"])
@pytest.mark.always_on("debug")
def test_malformed_frames(path, crc):
    target = path.server.start(f"rdma-target {path.server.ipv4} {PORT}")
    target.wait_for_output("listening")
    result = path.client.run(f"python3 -BSu {MOCK} {path.server.ipv4} {PORT} {crc}",
                             timeout=600, check=False)
    assert not target.ends_within(0), target.stderr
    assert result.status == 0, str(result)
    assert "ok too many reads" in result.stdout
