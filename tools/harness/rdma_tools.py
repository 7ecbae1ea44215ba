# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Runs rdma-core's and perftest's programs over a link, and checks what they print."""

import re
from dataclasses import dataclass

from .guest import GuestError, Result
from .network import Link

RPING_PORT = 7174
PERFTEST_PORT = 18515


def exchange(link: Link, server: str, client: str, port: int) -> tuple[Result, Result]:
    """Run a server and its client, both of which must succeed."""
    serving = link.server.serve(server, port)
    try:
        client_result = link.client.run(client)
    except GuestError as error:
        raise GuestError(f"{error}\nThe server said:\n{serving.stdout}{serving.stderr}") from None
    return serving.wait(), client_result


def rping(link: Link, address: str, count: int = 10, size: int = 1000) -> Result:
    """Have the server read and write back count buffers, which the client compares."""
    options = f"-V -v -C {count} -S {size} -a {address}"
    with link.carrying(2 * count * size):
        results = exchange(link, f"rping -s {options}", f"rping -c {options}", RPING_PORT)
    for result in results:
        pings = re.findall(r"ping data: rdma-ping-(\d+):", result.stdout)
        if pings != [str(ping) for ping in range(count)] or "mismatch" in result.stderr:
            raise GuestError(f"expected {count} good pings: {result}")
    return results[1]


@dataclass(frozen=True)
class Measurement:
    """The last line of perftest's table."""

    size: int
    iterations: int
    figures: list[float]
    report: str


def perftest(link: Link, program: str, size: int, iterations: int, qps: int = 1,
             events: bool = False) -> Measurement:
    """Run a perftest program through the RDMA CM; iterations are for each QP."""
    command = f"{program} -R -F -s {size} -n {iterations}"
    command += f" -q {qps}" * (qps > 1) + " -e" * events
    with link.carrying(size * iterations * qps):
        _, client = exchange(link, f"{command} -d {link.server.device}",
                             f"{command} -d {link.client.device} {link.server.ipv4}",
                             PERFTEST_PORT)
    row = re.search(r"^ *(\d+)\s+(\d+)((?:[ \t]+\d+\.\d+)+)", client.stdout, re.MULTILINE)
    if not row:
        raise GuestError(f"no result: {client}")
    return Measurement(int(row[1]), int(row[2]), [float(x) for x in row[3].split()], client.stdout)


def run_suite(link: Link, program: str, wire_bytes: int) -> None:
    """Run a table of cases from tests/programs; on a wire, at least wire_bytes must cross."""
    with link.carrying(wire_bytes):
        result = link.client.run(f"{program} {link.addresses} 2>&1", timeout=600)
    if not re.search("^ok ", result.stdout, re.MULTILINE):
        raise GuestError(f"no case ran: {result}")
