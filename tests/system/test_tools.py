# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Debian's own RDMA programs, unmodified."""

import re

import pytest

from harness.rdma_tools import exchange, perftest, rping

UCMATOSE_PORT = 7471
RDMA_SERVER_PORT = 7471


def test_ibv_devinfo(link):
    for end in {link.server, link.client}:
        report = end.run(f"ibv_devinfo -v -d {end.device}")
        fields = dict(re.findall(r"^\s*(\w+):[ \t]+(.*)$", report.stdout, re.MULTILINE))
        assert report.stderr == ""
        assert fields["hca_id"] == end.device
        assert fields["transport"] == "iWARP (1)"
        assert fields["state"] == "PORT_ACTIVE (4)"
        assert fields["link_layer"] == "Ethernet"
        assert int(fields["node_guid"].replace(":", ""), 16) != 0
        for limit in "max_qp", "max_qp_wr", "max_sge", "max_cq", "max_cqe", "max_mr", "max_pd":
            assert int(fields[limit]) > 0, limit


@pytest.mark.parametrize("family", ["ipv4", "ipv6"])
@pytest.mark.always_on("6.1")
def test_rping(link, family):
    rping(link, getattr(link.server, family))


def test_ucmatose(link):
    connections, messages, size = 4, 10, 1000
    command = f"ucmatose -c {connections} -C {messages} -S {size}"
    with link.carrying(2 * connections * messages * size):
        results = exchange(link, command, f"{command} -s {link.server.ipv4}", UCMATOSE_PORT)
    for result in results:
        assert "data transfers complete" in result.stdout
        assert "return status 0" in result.stdout


def test_rdma_server_and_client(link):
    server, client = exchange(link, "rdma_server", f"rdma_client -s {link.server.ipv4}",
                              RDMA_SERVER_PORT)
    assert "rdma_server: end 0" in server.stdout
    assert "rdma_client: end 0" in client.stdout


# perftest itself refuses events for writes, and several QPs for latency.
@pytest.mark.parametrize("verb, qps, events", [
    pytest.param("send", 1, False, id="send"),
    pytest.param("send", 1, True, id="send-events"),
    pytest.param("send", 4, False, id="send-4qps"),
    pytest.param("write", 1, False, id="write"),
    pytest.param("write", 4, False, id="write-4qps"),
    pytest.param("read", 1, False, id="read"),
    pytest.param("read", 1, True, id="read-events"),
    pytest.param("read", 4, False, id="read-4qps"),
])
def test_bandwidth(link, verb, qps, events):
    result = perftest(link, f"ib_{verb}_bw", 65536, 50, qps, events)
    assert (result.size, result.iterations) == (65536, 50 * qps)
    _peak, average, _message_rate = result.figures
    assert average > 0


def test_a_sender_asleep_for_credit_is_woken(link):
    """Small sends use up their credits before the receiver has returned any."""
    assert perftest(link, "ib_send_bw", 64, 1000, events=True).iterations == 1000


@pytest.mark.parametrize("verb, events", [
    pytest.param("send", False, id="send"),
    pytest.param("send", True, id="send-events"),
    pytest.param("write", False, id="write"),
    pytest.param("read", False, id="read"),
    pytest.param("read", True, id="read-events"),
])
def test_latency(link, verb, events):
    result = perftest(link, f"ib_{verb}_lat", 64, 50, events=events)
    assert (result.size, result.iterations) == (64, 50)
    least, most, typical, *_ = result.figures
    assert 0 < least <= typical <= most
