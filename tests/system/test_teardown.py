# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Many connections, and everything that can be pulled from under a user."""

import signal

import pytest

from harness.rdma_tools import RPING_PORT, rping

# Far below any timeout of TCP's, yet enough for a busy emulator.
PROMPT = 30
WIRE_AND_LOCAL = pytest.mark.parametrize("path", ["wire", "local"], indirect=True)


def start_traffic(link):
    user = link.client.start(f"exec rdma-traffic {link.addresses}")
    user.wait_for_output("flowing")
    return user


def assert_told_of_failure(user):
    """The user must have seen an error, not wrong data, a crash or silence."""
    result = user.wait(check=False)
    assert result.status == 1, result
    assert "error completion" in result.stderr or "posting" in result.stderr \
        or "completed with" in result.stderr, result


def assert_nothing_left(end):
    summary = end.run(f"rdma resource show {end.device}").stdout.split()
    counts = dict(zip(summary[2::2], summary[3::2]))
    assert [counts[kind] for kind in ("qp", "cq", "mr", "pd", "cm_id")] == ["0"] * 5


@WIRE_AND_LOCAL
@pytest.mark.parametrize("count", [
    2000,
    pytest.param(10000, marks=[pytest.mark.long, pytest.mark.machine(memory_mib=6144)]),
])
def test_many_connections(path, count):
    with path.carrying(count * 128):
        result = path.client.run(f"rdma-traffic {path.addresses} {count}", timeout=count / 4)
    assert f"{count} connections carried data" in result.stdout
    assert_nothing_left(path.client)


@pytest.mark.always_on("debug")
def test_kill_under_traffic(path):
    for _ in range(2):
        user = start_traffic(path)
        user.signal(signal.SIGKILL)
        assert user.wait(PROMPT, check=False).status == 128 + signal.SIGKILL
    for end in {path.server, path.client}:
        assert_nothing_left(end)


@WIRE_AND_LOCAL
@pytest.mark.always_on("debug")
def test_link_deleted_while_its_user_is_stopped(path):
    user = start_traffic(path)
    user.signal(signal.SIGSTOP)
    path.client.run(f"until grep -q stopped /proc/{user.pid}/status; do sleep 0.1; done", PROMPT)
    path.client.run(f"rdma link delete {path.client.device}", PROMPT)
    assert path.client.device not in path.client.run("rdma link").stdout
    user.signal(signal.SIGCONT)
    assert_told_of_failure(user)

    path.client.add_device()
    rping(path, path.server.ipv4)


@WIRE_AND_LOCAL
def test_interface_deleted_under_traffic(path):
    user = start_traffic(path)
    path.client.run(f"ip link delete {path.client.interface}", PROMPT)
    assert_told_of_failure(user)
    path.client.run('while [ -n "$(rdma link)" ]; do sleep 0.1; done', PROMPT)


def test_namespace_deleted_under_traffic(guest, wire):
    options = f"-V -S 60000 -a {wire.server.ipv4}"
    server = wire.server.serve(f"rping -s {options}", RPING_PORT)
    client = wire.client.start(f"rping -c {options}")
    guest.run(f"ip netns exec {wire.client.netns} bash -c 'until (( "
              f"$(< /sys/class/net/{wire.client.interface}/statistics/rx_bytes) > 300000 )); "
              "do sleep 0.1; done'")

    # A namespace lasts as long as its processes; the veth pair goes with it.
    guest.run(f"ip netns delete {wire.client.netns}", PROMPT)
    client.kill()
    assert server.ends_within(PROMPT)
    wire.server.run('while [ -n "$(rdma link)" ]; do sleep 0.1; done', PROMPT)


@pytest.mark.parametrize("path", ["wire"], indirect=True)
def test_disconnect_after_link_down(path):
    path.client.run(f"rdma-hang-up {path.addresses} 'ip link set {path.server.interface} down'")
    for end in path.client, path.server:
        assert_nothing_left(end)
        end.run(f"rdma link delete {end.device}", PROMPT)
