# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Runs measurements in a guest whose clock counts instructions."""

import contextlib
import functools
import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator

from harness.guest import Guest, GuestError
from harness.network import Link, hairpin_link, local_link, set_crc
from harness.qemu import Machine

from .rows import Run

MACHINE = Machine(icount=True, memory_mib=4096)
RUN_TIMEOUT = 900
RIVAL_RETRIES = 2
# An interface announces itself now and then, whether or not anyone uses it.
CHATTER_BYTES = 2048
PROFILE_PERIOD = 50021
PROFILE_MILLISECONDS = 200
PROFILE_LINES = 45


@contextlib.contextmanager
def _prepared(guest: Guest, subject: str, path: str) -> Iterator[Link]:
    with (local_link if path == "local" else hairpin_link)(guest) as link:
        for end in {link.server, link.client}:
            if path == "no-offload":
                end.run(f"ethtool -K {end.interface} tso off gso off gro off tx off rx off sg off")
            if subject == "rxe":
                end.delete_device()
                end.run(f"rdma link add {end.device} type rxe netdev {end.interface}")
        set_crc(guest, path != "no-crc")
        yield link


def _command(link: Link, run: Run, options: str = "") -> str:
    program = "tcp-bench" if run.subject == "tcp" else "rdma-bench"
    return f"{program} {options} {run.work.arguments} {link.addresses}"


def _measure(link: Link, run: Run) -> float:
    counters = f"cat /sys/class/net/{link.client.interface}/statistics/[rt]x_bytes | xargs"
    output = link.client.run(f"{counters} && {_command(link, run)} && {counters}", RUN_TIMEOUT)
    before, report, after = output.stdout.splitlines()
    result = json.loads(report)
    crossed = sum(map(int, after.split())) - sum(map(int, before.split()))
    if crossed > CHATTER_BYTES if link.is_local else crossed < max(result["payload"], 1):
        raise GuestError(f"{crossed} bytes crossed the interface; "
                         f"the payload was {result['payload']}")
    return float(result["value"])


def persist(subject: str, measure: Callable[[], float]) -> float:
    """Measure. The in-tree siw now and then fails to connect, so rivals get more tries."""
    for _ in range(0 if subject == "keel" else RIVAL_RETRIES):
        with contextlib.suppress(GuestError):
            return measure()
    return measure()


def _profile(link: Link, run: Run) -> None:
    command = _command(link, run, f"-t {PROFILE_MILLISECONDS}")
    report = link.client.run(
        f"cd /run && perf record -aqNB -e cpu-clock:I -c {PROFILE_PERIOD} {command} >&2 && "
        "perf report --kallsyms /proc/kallsyms --stdio -q -F overhead,dso,symbol",
        RUN_TIMEOUT)
    print(f"\nProfile of {run.key}", *report.stdout.splitlines()[:PROFILE_LINES], sep="\n")


def _setting(run: Run) -> tuple[str, str]:
    return run.subject, run.path


def measure_all(kernel: str, stack: str, runs: Iterable[Run],
                profile: bool) -> dict[str, float | None]:
    """Return each run's figure by its key, or None where it failed."""
    results: dict[str, float | None] = {}
    with Guest(kernel, stack, MACHINE) as guest:
        guest.load_stack()
        for setting, group in itertools.groupby(sorted(runs, key=_setting), _setting):
            with _prepared(guest, *setting) as link:
                for run in group:
                    try:
                        results[run.key] = value = persist(
                            run.subject, functools.partial(_measure, link, run))
                        outcome = "{:.1f} {}".format(*run.work.display(value))
                    except GuestError as error:
                        if not guest.alive:
                            raise
                        results[run.key], outcome = None, str(error)
                    print(f"{run.key}: {outcome}", file=sys.stderr)
                    if profile and results[run.key]:
                        _profile(link, run)
        guest.check_log()
    return results
