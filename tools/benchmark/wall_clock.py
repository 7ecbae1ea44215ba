# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The cross-check by the host's clock: perftest on two CPUs, and an idle device."""

import statistics
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from harness.guest import Guest
from harness.network import Link, hairpin_link, local_link, set_crc
from harness.rdma_tools import perftest

from .instructions import persist
from .rows import KIB, format_size
from .table import Line

ROUNDS = 3
# Program, message size, iterations.
TESTS = (
    ("ib_send_lat", 64, 1000),
    ("ib_write_bw", 64, 5000),
    ("ib_write_bw", 4 * KIB, 2000),
    ("ib_write_bw", 64 * KIB, 300),
    ("ib_read_bw", 64 * KIB, 300),
    ("ib_send_bw", 64 * KIB, 300),
)
MakeLink = Callable[[Guest], AbstractContextManager[Link]]
# For each in-tree build: whether it uses the CRC, and the links to compare on.
PEERS: dict[str, tuple[bool, dict[str, MakeLink]]] = {
    "intree": (False, {"no-crc": hairpin_link, "local": local_link}),
    "intree-crc": (True, {"crc": hairpin_link}),
}
IDLE_SECONDS = 5
# The share of one CPU, in percent, that the measurement itself may take.
IDLE_LIMIT = 1


def _figure(link: Link, program: str, size: int, iterations: int) -> float:
    """Return the typical latency or the average bandwidth."""
    guest = link.client.guest

    def measure() -> float:
        guest.kill_jobs()
        figures = perftest(link, program, size, iterations).figures
        return figures[2] if program.endswith("_lat") else figures[1]

    return persist(guest.stack, measure)


def _compare(name: str, keel: Link, peer: Link) -> Iterator[Line]:
    for program, size, iterations in TESTS:
        rounds = [[_figure(link, program, size, iterations) for link in (keel, peer)]
                  for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(turn[side] for turn in rounds) for side in (0, 1))
        unit, ratio = ("us", theirs / ours) if program.endswith("_lat") else ("MB/s", ours / theirs)
        yield Line(f"{name}/{program}-{format_size(size)}", unit, f"{ours:.2f}", f"{theirs:.2f}",
                   "siw", ratio, 1)


def compare_stacks(kernel: str) -> list[Line]:
    lines: list[Line] = []
    with Guest(kernel, "keel") as keel:
        keel.load_stack()
        for stack, (crc, links) in PEERS.items():
            set_crc(keel, crc)
            with Guest(kernel, stack) as peer:
                peer.load_stack()
                for name, make_link in links.items():
                    with make_link(keel) as ours, make_link(peer) as theirs:
                        lines += _compare(name, ours, theirs)
        keel.check_log()
    return lines


def idle_cpu_percent(kernel: str, stack: str) -> float:
    """Return the kernel's CPU use with connections open, just after their traffic stops."""
    with Guest(kernel, stack) as guest:
        guest.load_stack()
        with hairpin_link(guest) as link:
            user = guest.start(f"rdma-traffic {link.addresses}")
            user.wait_for_output("flowing")
            # The shell's own commands do the sampling, as starting a program takes CPU time.
            samples = guest.run(f"""kill -STOP -- -{user.pid}; exec 3<> <(:)
                for delay in 1 {IDLE_SECONDS}; do
                    read -t $delay -u 3; read -r totals < /proc/stat; echo $totals
                done""").stdout.splitlines()
    system, irq, softirq = 3, 6, 7
    before, after = (sum(int(sample.split()[field]) for field in (system, irq, softirq))
                     for sample in samples)
    return (after - before) / IDLE_SECONDS
