# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Devices on each kind of interface, and what the administrator sees of them."""

import contextlib
import json
import signal
from dataclasses import replace

import pytest

from harness.network import End, Link
from harness.rdma_tools import rping

VLAN = 7


def vlan_above(end, number):
    vlan = replace(end, interface=f"{end.interface}.{VLAN}",
                   ipv4=f"198.51.100.{number}", ipv6=f"2001:db8:{VLAN}::{number}")
    end.run(f"ip link add {vlan.interface} link {end.interface} type vlan id {VLAN}")
    vlan.configure()
    return vlan


@pytest.mark.parametrize("device_on", ["vlan", "parent"])
def test_vlan(wire, device_on):
    link = Link(vlan_above(wire.server, 1), vlan_above(wire.client, 2))
    if device_on == "vlan":
        for end in link.server, link.client:
            end.delete_device()
            end.add_device()
    capture = wire.server.start(f"tcpdump -Z root -enc 10 --immediate-mode "
                                f"-i {wire.server.interface} 'tcp or (vlan and tcp)'")
    capture.wait_for_output("listening on")
    rping(link, link.server.ipv4)
    frames = capture.wait().stdout.splitlines()
    assert len(frames) == 10
    assert all(f"vlan {VLAN}," in frame for frame in frames)


@contextlib.contextmanager
def device_on(end):
    end.add_device()
    try:
        yield Link(end, end)
    finally:
        end.guest.kill_jobs()
        end.delete_device()


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
def test_loopback(guest, address):
    guest.run("ip link set lo up")
    with device_on(End.numbered(guest, None, "lo", 0)) as link:
        rping(link, address)


# Holds two tun interfaces open, and passes packets between them.
TUN_RELAY = """
import fcntl, os, select, struct
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454ca, 0x1, 0x1000
ends = [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
for number, end in enumerate(ends):
    fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH22x", b"tun%d" % number, IFF_TUN | IFF_NO_PI))
print("ready", flush=True)
while True:
    for end in select.select(ends, [], [])[0]:
        try:
            os.write(sum(ends) - end, os.read(end, 65536))
        except OSError:
            pass  # The other interface is not up yet.
"""


def test_tun(guest, wire):
    guest.run("modprobe tun")
    guest.start(f"python3 -IS -c '{TUN_RELAY}'").wait_for_output("ready")
    link = Link(*(replace(end, interface=f"tun{number}", ipv4=f"198.51.100.{number + 1}",
                          ipv6=f"2001:db8:1::{number + 1}")
                  for number, end in enumerate((wire.server, wire.client))))
    for end in link.server, link.client:
        guest.run(f"ip link set {end.interface} netns {end.netns}")
        end.configure()
        end.delete_device()
        end.add_device()
    rping(link, link.server.ipv4)
    rping(Link(link.server, link.server), link.server.ipv4)


@pytest.mark.long
@pytest.mark.machine(append="ipv6.disable=1")
def test_without_ipv6(guest, link):
    guest.run("[ ! -e /proc/net/if_inet6 ]")
    rping(link, link.server.ipv4)


def rdma(end, arguments):
    """Return the records that iproute2's rdma prints."""
    records = json.loads(end.run(f"rdma -j {arguments}").stdout)
    return [record for record in records if record]


def test_device_identity(local):
    end = local.server
    sysfs = f"/sys/class/infiniband/{end.device}"
    [device] = rdma(end, "dev")
    assert (device["ifname"], device["node_type"]) == (end.device, "rnic")
    assert device["node_guid"] == end.run(f"cat {sysfs}/node_guid").stdout.strip()
    mac = end.run(f"cat /sys/class/net/{end.interface}/address").stdout.strip().replace(":", "")
    assert device["node_guid"].replace(":", "").endswith(mac[6:])

    description = "rack 7, café %s"
    assert end.run(f"printf %s '{description}' > {sysfs}/node_desc && "
                   f"cat {sysfs}/node_desc").stdout == f"{description}\n"


def test_link_state_follows_the_interface(local):
    end = local.server
    for setting, state in ("down", "DOWN"), ("up", "ACTIVE"):
        end.run(f"ip link set {end.interface} {setting}")
        [port] = rdma(end, "link")
        assert (port["ifname"], port["port"], port["netdev"]) == (end.device, 1, end.interface)
        assert port["state"] == state


def test_bad_links_are_refused(local):
    end = local.server
    for arguments in (f"add other type siw netdev {end.interface}",
                      f"add {end.device} type siw netdev lo",
                      "add other type unknown netdev lo",
                      "add other type siw netdev missing",
                      "delete other"):
        assert end.run(f"rdma link {arguments}", check=False).status, arguments
    assert [device["ifname"] for device in rdma(end, "dev")] == [end.device]


def test_system(guest):
    assert guest.run("rdma system").stdout.split() == ["netns", "shared", "copy-on-fork", "on"]


def test_resources(local):
    end = local.server
    user = end.start(f"exec rdma-traffic {local.addresses}")
    user.wait_for_output("flowing")
    user.signal(signal.SIGSTOP)

    # It has three streams of two connections, and two bound ids.
    expected = {"qp": 12, "cq": 6, "mr": 18, "pd": 3, "cm_id": 14}
    [summary] = rdma(end, "resource")
    assert {kind: summary[kind] for kind in expected} == expected
    for kind, count in expected.items():
        records = rdma(end, f"resource show {kind}")
        assert [record["pid"] for record in records] == [user.pid] * count, kind
        if kind == "qp":
            assert {(record["type"], record["state"]) for record in records} == {("RC", "RTS")}


def test_counters_tell_the_wire_from_local_delivery(link):
    count, size = 10, 1000
    rping(link, link.server.ipv4, count, size)
    [counters] = rdma(link.client, f"statistic show link {link.client.device}/1")
    used, unused = (["local_bytes"], ["tx_bytes", "rx_bytes"])[::1 if link.is_local else -1]
    assert all(counters[name] >= count * size for name in used), counters
    assert not any(counters[name] for name in (*unused, "crc_errors")), counters
