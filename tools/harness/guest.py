# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A running guest and the commands that run in it.

Every timeout is in seconds of the host's clock.
"""

import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .initramfs import make_initramfs
from .kernel import CHECKOUT, SYSTEM_PATH, Kernel
from .kernel_log import first_fault
from .qemu import Machine

BOOT_TIMEOUT = 300
COMMAND_TIMEOUT = 120
KILL_TIMEOUT = 20
KMEMLEAK = "/sys/kernel/debug/kmemleak"


class GuestError(Exception):
    """A command failed or timed out, or the kernel reported a fault or died."""


@dataclass(frozen=True)
class Result:
    """How a command ended; the status is 128 + N after signal N."""

    command: str
    status: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return f"`{self.command}` exited with {self.status}\n{self.stdout}{self.stderr}"


class Job:
    """A bash command in the background, in a process group of its own."""

    def __init__(self, guest: "Guest", command: str, files: Path) -> None:
        self.guest = guest
        self.command = command
        self.files = files
        self.pid: int | None = None
        self.status: int | None = None
        files.with_suffix(".sh").write_text(command)
        files.with_suffix(".out").touch()
        files.with_suffix(".err").touch()

    @property
    def stdout(self) -> str:
        """What the command has written so far."""
        return self.files.with_suffix(".out").read_text(errors="replace")

    @property
    def stderr(self) -> str:
        return self.files.with_suffix(".err").read_text(errors="replace")

    def ends_within(self, timeout: float) -> bool:
        return self.guest.poll(lambda: self.status is not None, timeout)

    def signal(self, number: int) -> None:
        """Signal the command and its children."""
        if self.status is None:
            self.guest.send(f"signal {self.pid} {int(number)}")

    def kill(self) -> None:
        """End the command; a guest in which that is impossible is stopped."""
        self.signal(signal.SIGKILL)
        if not self.ends_within(KILL_TIMEOUT):
            raise self.guest.hung(f"`{self.command}` cannot be killed")

    def wait(self, timeout: float = COMMAND_TIMEOUT, check: bool = True) -> Result:
        """Wait for the end, which must be a success unless check is false."""
        if not self.ends_within(timeout):
            self.kill()
            raise GuestError(f"`{self.command}` timed out after {timeout:g} s\n"
                             f"{self.stdout}{self.stderr}")
        assert self.status is not None
        result = Result(self.command, self.status, self.stdout, self.stderr)
        if check and result.status:
            raise GuestError(str(result))
        return result

    def wait_for_output(self, text: str, timeout: float = COMMAND_TIMEOUT) -> None:
        """Wait until text appears on stdout or stderr."""
        def seen() -> bool:
            return text in self.stdout or text in self.stderr

        self.guest.poll(lambda: self.status is not None or seen(), timeout)
        if not seen():
            raise GuestError(f"`{self.command}` did not print {text!r}\n"
                             f"{self.stdout}{self.stderr}")


class Guest:
    """A guest that sees the host's files. As a context manager it boots and stops.

    Its writes stay inside it, except under `shared`, which has the same path
    on both sides and lasts until the guest is stopped.
    """

    def __init__(self, kernel: str = "6.12", stack: str = "keel",
                 machine: Machine = Machine()) -> None:
        self.kernel = Kernel(kernel)
        self.stack = stack
        self.machine = machine
        self._directory = Path(tempfile.mkdtemp(prefix="keel-guest-"))
        self._directory.chmod(0o755)
        self.shared = self._directory / "shared"
        self._console = self._directory / "console"
        self._qemu: subprocess.Popen[bytes] | None = None
        self._jobs: list[Job] = []
        self._received = b""
        self._ready = False
        self._log_checked = 0

    def __enter__(self) -> "Guest":
        self.boot()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def boot(self) -> None:
        try:
            initramfs = self._prepare()
            try:
                self._power_on(initramfs)
            except GuestError as error:
                # A stock kernel has been seen to crash in its first seconds under
                # emulation. Nothing of ours is loaded by then.
                print(f"booting again, because {error}", file=sys.stderr)
                self._log_checked = 0
                self._power_on(initramfs)
            if self.machine.plug:
                self.run("modprobe virtio_net")
        except BaseException:
            self.stop()
            raise

    def _prepare(self) -> Path:
        (self.shared / ".jobs").mkdir(parents=True)
        self._console.touch()
        self.kernel.install_modules(self.stack, self._directory)
        return make_initramfs(self.kernel, self._directory, {
            "CHECKOUT": CHECKOUT,
            "SHARED": self.shared,
            "MODULES": self._directory / "lib/modules",
            "GUEST_PATH": f"{CHECKOUT}/build/bin:{SYSTEM_PATH}",
        })

    def _power_on(self, initramfs: Path) -> None:
        self._agent, theirs = socket.socketpair()
        argv = self.machine.command(self.kernel.image, initramfs, self._console, self.shared,
                                    theirs)
        sockets = [theirs, self.machine.plug.end] if self.machine.plug else [theirs]
        with theirs:
            # QEMU must not outlive us, however we end.
            self._qemu = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *argv],
                stdin=None if self.machine.terminal else subprocess.DEVNULL,
                pass_fds=[end.fileno() for end in sockets])
        if not self.poll(lambda: self._ready, BOOT_TIMEOUT):
            raise self.hung("the guest did not boot")

    def stop(self) -> None:
        self._power_off()
        shutil.rmtree(self._directory, ignore_errors=True)

    def _power_off(self) -> None:
        if self._qemu:
            # Only an orderly exit restores the terminal, but it prints a notice.
            self._qemu.send_signal(signal.SIGTERM if self.machine.terminal else signal.SIGKILL)
            self._qemu.wait()
            self._agent.close()
            self._qemu = None

    @property
    def alive(self) -> bool:
        return self._qemu is not None and self._qemu.poll() is None

    def _died(self, reason: str) -> GuestError:
        self._power_off()
        return GuestError(f"{reason}; the console says:\n{self.new_log()}")

    def hung(self, reason: str) -> GuestError:
        """Stop the guest, and make an error that shows where its tasks were."""
        if self._ready:
            self.send("dump")
            self.poll(lambda: False, 5)
        return self._died(reason)

    def send(self, request: str) -> None:
        try:
            self._agent.sendall(f"{request}\n".encode())
        except OSError:
            raise self._died("the guest is not running") from None

    def _receive(self) -> None:
        try:
            data = self._agent.recv(4096)
        except ConnectionResetError:
            data = b""
        if not data:
            raise self._died("the guest crashed")
        *lines, self._received = (self._received + data).split(b"\n")
        for event, job, value in map(bytes.split, lines):
            if event == b"ready":
                self._ready = True
            elif event == b"started":
                self._jobs[int(job)].pid = int(value)
            else:
                self._jobs[int(job)].status = int(value)

    def poll(self, condition: Callable[[], bool], timeout: float) -> bool:
        """Follow the guest until a condition holds; return whether it did in time."""
        deadline = time.monotonic() + timeout
        while not condition():
            if not self._qemu:
                raise GuestError("the guest is not running")
            if select.select([self._agent], [], [], 0.05)[0]:
                self._receive()
            elif time.monotonic() >= deadline:
                return False
        return True

    def start(self, command: str) -> Job:
        """Start a bash command, as root in the checkout."""
        number = len(self._jobs)
        job = Job(self, command, self.shared / ".jobs" / str(number))
        self._jobs.append(job)
        self.send(f"run {number}")
        if not self.poll(lambda: job.pid is not None, COMMAND_TIMEOUT):
            raise self.hung("the guest does not answer")
        return job

    def run(self, command: str, timeout: float = COMMAND_TIMEOUT, check: bool = True) -> Result:
        """Run a bash command, which must succeed unless check is false."""
        return self.start(command).wait(timeout, check)

    def kill_jobs(self) -> None:
        for job in self._jobs:
            if job.status is None:
                job.kill()

    def log(self) -> str:
        """Return the kernel log since boot."""
        return self._console.read_text(errors="replace")

    def new_log(self) -> str:
        """Return the kernel log since the last call, exempting it from check_log()."""
        start, log = self._log_checked, self.log()
        self._log_checked = log.rfind("\n") + 1
        return log[start:self._log_checked]

    def check_log(self) -> None:
        """Fail if the kernel has reported a fault since the last check."""
        if fault := first_fault(self.new_log()):
            raise GuestError(f"the kernel reported a fault:\n{fault}")

    def load_stack(self) -> None:
        self.run(f"modprobe -a {' '.join(self.kernel.core_and_drivers(self.stack))}")

    def unload_stack(self) -> None:
        """Unload the stack's modules, users first; fail if one stays."""
        ours = {module.stem.replace("-", "_") for module in self.kernel.stack_modules(self.stack)}
        newest_first = [line.split()[0] for line in
                        self.run("cat /proc/modules").stdout.splitlines()]
        if loaded := [name for name in newest_first if name in ours]:
            self.run(f"rmmod {' '.join(loaded)}")

    def check_leaks(self) -> None:
        """Fail if kmemleak, which only the debug kernel has, finds anything."""
        if self.kernel.name != "debug":
            return
        # It reports an object once it is five seconds old and two scans agree.
        scan = f"echo scan > {KMEMLEAK}"
        if leaks := self.run(f"sleep 5 && {scan} && {scan} && cat {KMEMLEAK}", 300).stdout:
            raise GuestError(f"the kernel leaked memory:\n{leaks}")
