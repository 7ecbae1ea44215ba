# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The cached guest kernels, and the modules that a guest is given."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
KERNELS = ("6.12", "6.1", "debug")
STACKS = ("keel", "intree", "intree-crc")
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

# Stock modules that a guest may load, beside those of its RDMA stack. Indexing
# the drivers for real hardware too would slow every boot.
STOCK_MODULES = (
    "arch", "crypto", "lib", "net", "fs/9p", "fs/configfs", "fs/fscache",
    "fs/netfs", "fs/overlayfs", "drivers/char/virtio*", "drivers/net/*.ko*",
    "drivers/virtio",
)
INTREE_MODULES = ("drivers/infiniband/core", "drivers/infiniband/sw/rxe")


def host_tool(*argv: str | Path) -> str:
    """Run a program on the host and return its output."""
    env = os.environ | {"PATH": f"{os.environ['PATH']}:{SYSTEM_PATH}", "MAKEFLAGS": ""}
    return subprocess.run(argv, env=env, check=True, text=True, stdout=subprocess.PIPE).stdout


@functools.cache
def cached(entry: str) -> Path:
    """Return a directory of the kernel cache, preparing it on first use."""
    return Path(host_tool(CHECKOUT / "tools/kernel-cache", entry).strip())


def build_programs() -> None:
    """Bring the user-space test programs up to date."""
    host_tool("make", "-s", "-C", CHECKOUT, "programs")


class Kernel:
    """One of KERNELS."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.directory = cached(name)
        self.image = self.directory / "vmlinuz"
        self.release = (self.directory / "release").read_text().strip()
        self.build_directory = CHECKOUT / "build" / self.release

    def build(self) -> None:
        """Bring Keel's modules for this kernel up to date."""
        host_tool("make", "-s", "-C", CHECKOUT, "modules", f"KERNEL={self.name}")

    def keel_modules(self) -> list[Path]:
        """List what the last build made, test modules included."""
        order = (self.build_directory / "modules.order").read_text().split()
        return [(self.build_directory / entry).with_suffix(".ko") for entry in order]

    def stack_modules(self, stack: str) -> list[Path]:
        """List the modules of one of STACKS that the kernel does not ship."""
        if stack == "keel":
            return self.keel_modules()
        if self.name != "6.12":
            raise ValueError("the in-tree stack is available on 6.12 only")
        variant = {"intree": "plain", "intree-crc": "crc"}[stack]
        return [cached("peer-siw") / variant / "siw.ko"]

    def core_and_drivers(self, stack: str) -> list[str]:
        """Name the modules that give user space working devices."""
        if stack != "keel":
            return ["ib_uverbs", "rdma_ucm", "siw"]
        return [module.stem for module in self.keel_modules()
                if module.relative_to(self.build_directory).parts[0] in ("core", "hw")]

    def install_modules(self, stack: str, root: Path) -> None:
        """Make root/lib/modules, in which modprobe finds one RDMA stack only."""
        stock = self.directory / "modules"
        tree = root / "lib/modules" / self.release
        (tree / "updates").mkdir(parents=True)
        for index in [stock / "modules.order", *stock.glob("modules.builtin*")]:
            shutil.copy(index, tree)
        for pattern in STOCK_MODULES + (() if stack == "keel" else INTREE_MODULES):
            for source in stock.glob(f"kernel/{pattern}"):
                link = tree / source.relative_to(stock)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(source)
        # Copies, so that a rebuild does not change files under a running guest.
        for module in self.stack_modules(stack):
            shutil.copy(module, tree / "updates")
        host_tool("depmod", "-b", root, self.release)
