# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The virtual machine, as a QEMU command line."""

import socket
from dataclasses import dataclass
from pathlib import Path

KERNEL_ARGS = ("console=ttyS0", "loglevel=5", "panic=-1", "oops=panic", "mitigations=off",
               "no_timer_check", "tsc=reliable", "cryptomgr.notests", "nokaslr",
               "dummy.numdummies=0", "sysctl.kernel.hung_task_timeout_secs=60")
# An idle guest's clock leaps to its next timer, so a wait for the host looks endless.
ICOUNT_KERNEL_ARGS = ("nowatchdog", "rcupdate.rcu_cpu_stall_suppress=1",
                      "sysctl.kernel.hung_task_timeout_secs=0")


@dataclass(frozen=True)
class Plug:
    """One end of an Ethernet cable; the guest that has it sees eth0."""

    end: socket.socket
    mac: str


def cable() -> tuple[Plug, Plug]:
    """Make a cable that joins two guests, and nothing else."""
    one, other = socket.socketpair()
    return Plug(one, "52:54:00:00:00:01"), Plug(other, "52:54:00:00:00:02")


@dataclass(frozen=True)
class Machine:
    """A guest's hardware and kernel command line."""

    smp: int = 2
    memory_mib: int = 2048
    icount: bool = False
    kvm: bool = False
    append: str = ""
    plug: Plug | None = None
    terminal: bool = False

    def processor_args(self) -> list[str]:
        if self.kvm:
            return ["-accel", "kvm", "-cpu", "host", "-smp", str(self.smp)]
        emulated = ["-accel", "tcg", "-cpu", "max,erms=off,fsrm=off"]
        if self.icount:
            return emulated + ["-smp", "1", "-icount", "shift=0,sleep=off"]
        return emulated + ["-smp", str(self.smp)]

    def command(self, image: Path, initramfs: Path, console: Path, shared: Path,
                agent: socket.socket) -> list[str]:
        kernel_args = KERNEL_ARGS + (ICOUNT_KERNEL_ARGS if self.icount else ()) + (self.append,)
        export = "local,security_model=none,multidevs=remap"
        argv = [
            "qemu-system-x86_64", "-nodefaults", "-no-user-config", "-no-reboot",
            "-display", "none", "-machine", "q35,sata=off,smbus=off", "-m", str(self.memory_mib),
            *self.processor_args(),
            "-kernel", str(image), "-initrd", str(initramfs), "-append", " ".join(kernel_args),
            "-serial", f"file:{console}",
            "-virtfs", f"{export},mount_tag=host,path=/,readonly=on",
            "-virtfs", f"{export},mount_tag=shared,path={shared}",
            "-device", "virtio-serial-pci,max_ports=4",
            "-chardev", f"socket,id=agent,fd={agent.fileno()}",
            "-device", "virtserialport,chardev=agent,name=agent",
        ]
        if self.plug:
            argv += ["-netdev", f"socket,id=cable,fd={self.plug.end.fileno()}",
                     "-device", f"virtio-net-pci,netdev=cable,mac={self.plug.mac},romfile="]
        if self.terminal:
            argv += ["-chardev", "stdio,id=terminal,signal=off",
                     "-device", "virtconsole,chardev=terminal"]
        return argv
