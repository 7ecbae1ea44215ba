# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The exported API, as the module in tests/kernel/consumer uses it."""

import re

import pytest

from harness.kernel import CHECKOUT

RUN = "/sys/module/test_consumer/parameters/run"
CASES = re.findall(r'{ "(\w+)",\s+test_', (CHECKOUT / "tests/kernel/consumer/main.c").read_text())

# What the cases move between them is a little more than this.
TRAFFIC = 3_000_000


def namespace(end):
    return f"/run/netns/{end.netns}" if end.netns else "/proc/self/ns/net"


def run_cases(link, address, *cases):
    """Return the module's reports, which name the failing step if there is one."""
    return link.server.guest.run(f"""
        modprobe test_consumer
        exec 3< {namespace(link.server)} 4< {namespace(link.client)}
        for name in {" ".join(cases)}; do
            echo $name {address} 3 4 > {RUN}
            echo "$(< {RUN})"
        done""", timeout=300).stdout


@pytest.mark.always_on("6.1", "debug")
def test_cases(link):
    """One test for all, because making a link takes longer than running them."""
    assert "interrupts_off" in CASES
    with link.carrying(TRAFFIC):
        reports = run_cases(link, link.server.ipv4, *CASES)
    assert reports.splitlines() == [f"{case} passed" for case in CASES]
    assert run_cases(link, link.server.ipv6, "send") == "send passed\n"


@pytest.mark.kernels("6.12")
def test_speed_is_reported(link):
    report = run_cases(link, link.server.ipv4, "speed")
    assert re.fullmatch(r"round trip: [1-9]\d* ns\nwrite: [1-9]\d* MB/s\nspeed passed\n", report)


@pytest.mark.kernels("6.12")
def test_a_failure_is_reported(local):
    assert "error -99" in run_cases(local, "203.0.113.9", "send")


@pytest.mark.kernels("6.12")
def test_link_local_addresses(wire):
    """Both interfaces get one index, so that one scope names the link at either end."""
    wire.server.guest.run("ip link add scoped netns server index 77 type veth "
                          "peer name scoped netns client index 77")
    for number, end in enumerate((wire.server, wire.client), 1):
        end.run(f"ip link set scoped addrgenmode none up && "
                f"ip address add fe80::{number}/64 dev scoped nodad && "
                f"rdma link add scoped{number} type siw netdev scoped")
    assert run_cases(wire, "fe80::1%77", "send") == "send passed\n"
    assert "error -22" in run_cases(wire, "fe80::1", "send")
    wire.server.run("rdma link delete scoped1 && rdma link delete scoped2")
