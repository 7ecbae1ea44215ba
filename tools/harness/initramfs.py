# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The initial file system, whose one job is to mount the host's files."""

import lzma
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from .kernel import Kernel, cached, host_tool

BOOT_MODULES = ("virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay")


def make_initramfs(kernel: Kernel, directory: Path, settings: Mapping[str, object]) -> Path:
    """Pack init.sh, its settings and what it needs from directory/lib/modules."""
    tree = directory / "initramfs"
    (tree / "modules").mkdir(parents=True)
    shutil.copy(cached("busybox") / "busybox", tree)
    shutil.copy(Path(__file__).with_name("init.sh"), tree / "init")
    (tree / "settings").write_text(
        "".join(f"export {name}={shlex.quote(str(value))}\n" for name, value in settings.items()))

    plan = host_tool("modprobe", "--config=/dev/null", "--show-depends", "--all",
                     "-d", directory, "-S", kernel.release, *BOOT_MODULES)
    modules = [line.split()[1] for line in plan.splitlines() if line.startswith("insmod")]
    for position, module in enumerate(dict.fromkeys(modules)):
        image = Path(module).read_bytes()
        (tree / "modules" / f"{position:02}.ko").write_bytes(
            lzma.decompress(image) if module.endswith(".xz") else image)

    archive = directory / "initramfs.cpio"
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    subprocess.run(["cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0", "-O", archive],
                   input=names, text=True, cwd=tree, check=True)
    return archive
