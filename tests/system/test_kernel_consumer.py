# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The exported API, as the module in tests/kernel/consumer uses it."""

import re

import pytest

from harness.kernel import CHECKOUT

RUN = "/sys/module/test_consumer/parameters/run"
CASES = re.findall(r'{ "(\w+)",\s+test_', (CHECKOUT / "tests/kernel/consumer/main.c").read_text())

# Bytes that a case must be seen to put on the wire.
TRAFFIC = {"send": 600_000, "small_pages": 300_000, "large_pages": 600_000,
           "fence": 240_000, "interrupts_off": 512_000}


def namespace(end):
    return f"/run/netns/{end.netns}" if end.netns else "/proc/self/ns/net"


def run_case(link, case, address):
    """Return the module's report, which names the failing step if there is one."""
    return link.server.guest.run(
        f"modprobe test_consumer && echo {case} {address} 3 4 > {RUN} "
        f"3< {namespace(link.server)} 4< {namespace(link.client)}; cat {RUN}", timeout=180).stdout


def test_cases(link):
    """One test for all, because making a link takes longer than running them."""
    assert set(TRAFFIC) < set(CASES)
    for case in CASES:
        with link.carrying(TRAFFIC.get(case, 1)):
            assert run_case(link, case, link.server.ipv4) == f"{case} passed\n"
    assert run_case(link, "send", link.server.ipv6) == "send passed\n"


@pytest.mark.kernels("6.12")
def test_speed_is_reported(link):
    report = run_case(link, "speed", link.server.ipv4)
    assert re.fullmatch(r"round trip: [1-9]\d* ns\nwrite: [1-9]\d* MB/s\nspeed passed\n", report)


@pytest.mark.kernels("6.12")
def test_a_failure_is_reported(local):
    assert "error -99" in run_case(local, "send", "203.0.113.9")


@pytest.mark.kernels("6.12")
def test_link_local_addresses(wire):
    """Both interfaces get one index, so that one scope names the link at either end."""
    wire.server.guest.run("ip link add scoped netns server index 77 type veth "
                          "peer name scoped netns client index 77")
    for number, end in enumerate((wire.server, wire.client), 1):
        end.run(f"ip link set scoped addrgenmode none up && "
                f"ip address add fe80::{number}/64 dev scoped nodad && "
                f"rdma link add scoped{number} type siw netdev scoped")
    assert run_case(wire, "send", "fe80::1%77") == "send passed\n"
    assert "error -22" in run_case(wire, "send", "fe80::1")
    wire.server.run("rdma link delete scoped1 && rdma link delete scoped2")
