# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The device layer as sysfs and the rdma tool show it, on a mock adapter."""

import json

import pytest

PARAMETERS = "/sys/module/mock_hca/parameters"
DEVICE = "/sys/class/infiniband/hca"
ADD = "rdma link add hca type mock_hca netdev dummy7"
UNPRIVILEGED = "setpriv --reuid 65534 --bounding-set -all"


@pytest.fixture(autouse=True)
def interface(guest):
    """An interface for the mock. Adding a link to it loads the module."""
    guest.run("ip link add dummy7 type dummy")
    yield
    if guest.alive:
        guest.run("ip link delete dummy7; rmmod mock_hca")


def rdma(guest, command, prefix=""):
    report = json.loads(guest.run(f"{prefix} rdma -j {command}").stdout)
    # Resources come grouped by netlink message.
    return [entry for item in report for entry in (item if isinstance(item, list) else [item])]


def read_files(guest, directory):
    """Return the readable files below a directory, by relative path."""
    listing = guest.run(f"cd {directory} && grep -rs ''", check=False).stdout
    return dict(line.split(":", 1) for line in listing.splitlines())


def error_of(guest, command):
    result = guest.run(command, check=False)
    assert result.status != 0
    return result.stderr


def test_sysfs_of_an_infiniband_device(guest):
    guest.run(ADD)
    expected = {
        "node_type": "1: CA",
        "node_guid": "0123:4567:89ab:cdef",
        "sys_image_guid": "fedc:ba98:7654:3210",
        "uevent": "NAME=hca",
        "ports/1/state": "4: ACTIVE",
        "ports/1/phys_state": "5: LinkUp",
        "ports/1/lid": "0x11",
        "ports/1/lid_mask_count": "0",
        "ports/1/sm_lid": "0x2a",
        "ports/1/sm_sl": "3",
        "ports/1/cap_mask": "0x00010000",
        "ports/1/rate": "40 Gb/sec (4X QDR)",
        "ports/1/link_layer": "InfiniBand",
        "ports/1/gids/0": "fe80:0000:0000:0000:0000:0000:0000:0001",
        "ports/1/gids/3": "0000:0000:0000:0000:0000:0000:0000:0000",
        "ports/1/gid_attrs/types/0": "IB/RoCE v1",
        "ports/1/pkeys/0": "0xffff",
        "ports/1/pkeys/3": "0x0000",
        "ports/2/state": "1: DOWN",
        "ports/2/rate": "2.5 Gb/sec (1X SDR)",
        "ports/2/hw_counters/port_number": "2",
    }
    files = read_files(guest, DEVICE)
    assert {name: files.get(name) for name in expected} == expected
    assert "Invalid argument" in error_of(guest, f"cat {DEVICE}/ports/1/gid_attrs/types/1")

    guest.run(f"echo 'rack 4 %s' > {DEVICE}/node_desc")
    assert "Invalid argument" in error_of(guest, f"printf %065d 0 > {DEVICE}/node_desc")
    assert guest.run(f"cat {DEVICE}/node_desc").stdout == "rack 4 %s\n"


def test_sysfs_of_an_ethernet_device(guest):
    guest.run(f"modprobe mock_hca ethernet=1 && {ADD}")
    files = read_files(guest, f"{DEVICE}/ports/1")
    assert files["link_layer"] == "Ethernet"
    assert files["gid_attrs/types/0"] == "RoCE v2"
    assert files["gid_attrs/ndevs/0"] == "dummy7"


def test_rdma_tool_describes_a_device(guest):
    guest.run(ADD)
    [device] = rdma(guest, "dev")
    assert (device["ifname"], device["node_type"]) == ("hca", "ca")
    assert device["node_guid"] == "0123:4567:89ab:cdef"

    first, second = rdma(guest, "link")
    assert (first["state"], first["lid"], first["netdev"]) == ("ACTIVE", 0x11, "dummy7")
    assert (second["physical_state"], second.get("netdev")) == ("POLLING", None)
    assert [port["port_number"] for port in rdma(guest, "stat show")] == [1, 2]
    assert guest.run("rdma system").stdout.split() == ["netns", "shared", "copy-on-fork", "on"]


def test_rename(guest):
    guest.run(f"{ADD} && rdma dev set hca name card")
    assert guest.run("ls /sys/class/infiniband").stdout == "card\n"
    assert "Invalid argument" in error_of(guest, "rdma dev set card name a%d")
    guest.run("rdma link delete card")
    assert rdma(guest, "dev") == []


def test_bad_requests_are_refused(guest):
    assert "not permitted" in error_of(guest, f"{UNPRIVILEGED} {ADD}")
    assert "not permitted" in error_of(guest, f"unshare -Urn {ADD.replace('dummy7', 'lo')}")
    guest.run(ADD)
    for command, message in (
            ("link add other type mock_hca netdev dummy7", "File exists"),
            ("link add hca type mock_hca netdev lo", "File exists"),
            ("link add other type mock_hca netdev absent", "No such"),
            ("link add other type absent netdev lo", "not supported"),
            ("link add a%d type mock_hca netdev lo", "Invalid argument"),
            ("system set netns exclusive", "not supported")):
        assert message in error_of(guest, f"rdma {command}"), command
    assert [device["ifname"] for device in rdma(guest, "dev")] == ["hca"]


def test_a_link_goes_with_its_namespace(guest):
    guest.run("ip netns add room && ip -n room link add dummy7 type dummy && "
              f"ip netns exec room {ADD}")
    assert "netdev" not in rdma(guest, "link")[0]
    guest.run(f"ip netns delete room && while [ -e {DEVICE} ]; do sleep 0.1; done")


def test_resources_are_listed(guest):
    qps = 1000  # several netlink messages
    guest.run(f"modprobe mock_hca qps={qps} && {ADD}")
    [totals] = rdma(guest, "resource")
    assert [totals[kind] for kind in ("pd", "cq", "qp", "mr", "srq", "ctx")] == [1, 1, qps, 1, 1, 0]

    listed = rdma(guest, "resource show qp")
    assert len({qp["lqpn"] for qp in listed}) == len(listed) == qps
    assert all(qp["port"] == 1 + qp["lqpn"] % 2 and qp["comm"] == "mock_hca" for qp in listed)
    [chosen] = rdma(guest, "resource show qp link hca/1 lqpn 1500")
    assert (chosen["lqpn"], chosen["type"], chosen["state"]) == (1500, "RC", "INIT")

    assert rdma(guest, "resource show cq")[0]["users"] == 2 * qps
    assert rdma(guest, "resource show pd")[0]["users"] == qps + 2
    [srq] = rdma(guest, "resource show srq")
    assert (srq["type"], int(srq["lqpn"][0])) == ("BASIC", min(qp["lqpn"] for qp in listed))
    assert "lkey" in rdma(guest, "resource show mr")[0]
    assert "lkey" not in rdma(guest, "resource show mr", UNPRIVILEGED)[0]
    assert rdma(guest, "resource show pd", "unshare -fp") == []


@pytest.mark.kernels("debug")
def test_each_allocation_of_a_link_can_fail(guest):
    failslab = "/sys/kernel/debug/failslab"
    guest.run(f"echo 0 | tee {failslab}/verbose {failslab}/ignore-gfp-wait && "
              f"modprobe mock_hca qps=1 faults=1 && {ADD}", timeout=300)
    assert int(guest.run(f"cat {PARAMETERS}/faults_survived").stdout) > 100
    assert [device["ifname"] for device in rdma(guest, "dev")] == ["hca"]
