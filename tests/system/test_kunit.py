# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Runs each module of tests/kunit/ on the debug kernel."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness.kernel import CHECKOUT, Kernel, cached, host_tool

pytestmark = pytest.mark.kernels("debug")

KUNIT = CHECKOUT / "tests/kunit"


def declared_modules():
    """Read the names from Kbuild, because nothing is built yet when tests are collected."""
    objects = host_tool("make", "-s", "-f", "/dev/null", f"src={KUNIT}", "CONFIG_KUNIT=y",
                        f"--eval=-include {KUNIT}/Kbuild", "--eval=names:; @echo $(obj-m)", "names")
    return sorted(Path(name).stem for name in objects.split())


@pytest.mark.parametrize("module", declared_modules())
def test_kunit(guest, module):
    start = len(guest.log())
    guest.run(f"modprobe {module} && rmmod {module}", timeout=600)
    parsed = subprocess.run(
        [sys.executable, "-B", cached("source") / "tools/testing/kunit/kunit.py", "parse"],
        input=guest.log()[start:], text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert parsed.returncode == 0, parsed.stdout


def test_no_kunit_module_is_left_out(kernel):
    built = [module.stem for module in Kernel(kernel).keel_modules()
             if "/tests/kunit/" in str(module)]
    assert sorted(built) == declared_modules()
