# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The harness must notice what the other tests rely on it to notice."""

import signal
import subprocess

import pytest

from harness.guest import Guest, GuestError
from harness.kernel import CHECKOUT
from harness.kernel_log import first_fault


@pytest.mark.parametrize("report", [
    "WARNING: CPU: 0 PID: 1 at core/verbs.c:10 f+0x1/0x2",
    "WARNING: possible circular locking dependency detected",
    "BUG: KASAN: slab-use-after-free in f+0x1/0x2",
    "watchdog: BUG: soft lockup - CPU#0 stuck for 22s!",
    "UBSAN: shift-out-of-bounds in core/verbs.c:10:2",
    "INFO: task rping:80 blocked for more than 60 seconds.",
    "kmemleak: 1 new suspected memory leaks (see /sys/kernel/debug/kmemleak)",
    "unregister_netdevice: waiting for veth0 to become free. Usage count = 2",
])
def test_log_fault_is_recognised(report):
    harmless = "[    1.000000] Linux version 6.12 PREEMPT DEBUG\n"
    assert first_fault(harmless) is None
    assert first_fault(f"{harmless}[    2.000000] {report}\n") == f"[    2.000000] {report}\n"


@pytest.mark.kernels("6.12")
def test_command_results_timeouts_and_signals(guest):
    result = guest.run("echo out; echo err >&2; exit 3", check=False)
    assert (result.status, result.stdout, result.stderr) == (3, "out\n", "err\n")
    with pytest.raises(GuestError, match="exited with 1"):
        guest.run("false")
    with pytest.raises(GuestError, match="timed out"):
        guest.run("sleep 100", timeout=0.5)

    job = guest.start("echo running; exec sleep 100")
    job.wait_for_output("running")
    job.signal(signal.SIGSTOP)
    assert not job.ends_within(0.5)
    job.signal(signal.SIGCONT)
    job.signal(signal.SIGINT)
    assert job.wait(check=False).status == 128 + signal.SIGINT


def test_warning_in_guest_is_reported(guest):
    guest.run("echo 'WARNING: planted' > /dev/kmsg")
    with pytest.raises(GuestError, match="planted"):
        guest.check_log()


@pytest.mark.long
@pytest.mark.kernels("6.12")
def test_crash_shows_the_console(kernel):
    with Guest(kernel) as guest, pytest.raises(GuestError, match="Kernel panic"):
        guest.run("echo c > /proc/sysrq-trigger")


@pytest.mark.parametrize("second, complaint", [
    ("0x1\tib_f\t/b/core/ib_core\tEXPORT_SYMBOL\tNS\n", ""),
    ("0x2\tib_f\t/b/core/ib_core\tEXPORT_SYMBOL\tNS\n", "ib_f differs: 0x1"),
    ("0x1\tib_f\t/b/core/ib_core\tEXPORT_SYMBOL\t\n", "ib_f has no namespace"),
    ("", "absent"),
], ids=["same", "changed", "no_namespace", "missing"])
def test_symbol_check(tmp_path, second, complaint):
    (tmp_path / "a").write_text("0x1\tib_f\t/a/core/ib_core\tEXPORT_SYMBOL\tNS\n")
    (tmp_path / "b").write_text(second)
    result = subprocess.run([CHECKOUT / "tools/check-symbols", "a", "b"], cwd=tmp_path,
                            text=True, stderr=subprocess.PIPE)
    assert result.returncode == bool(complaint)
    assert complaint in result.stderr
