# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The command interfaces of ib_uverbs and rdma_ucm; the cases are in tests/programs/."""

import re

import pytest

from harness.kernel import CHECKOUT


def cases(program):
    source = (CHECKOUT / f"tests/programs/{program}.c").read_text()
    names = re.findall(r"^\tCASE\((\w+)\)", source, re.MULTILINE)
    assert names, f"{program} has no cases"
    return [pytest.param(f"{program} {name}", id=name) for name in names]


@pytest.fixture
def mock(guest):
    """The device mock0, whose driver warns on unloading if it has objects left."""
    guest.run("modprobe mock_verbs")
    yield
    if guest.alive:
        guest.kill_jobs()
        guest.run("[ ! -d /sys/module/mock_verbs ] || rmmod mock_verbs")


@pytest.mark.parametrize("case", cases("uverbs-commands") + cases("uverbs-lifetimes"))
def test_uverbs(guest, mock, case):
    guest.run(case)


@pytest.mark.parametrize("case", cases("ucm-commands"))
def test_ucm(local, case):
    end = local.server
    end.run(f"{case} {end.ipv4} {end.device}")


def test_nodes_are_open_to_everyone(guest, mock):
    nodes = guest.run("cd /dev/infiniband && stat -c '%n %F %a' *").stdout.splitlines()
    assert nodes == ["rdma_cm character special file 666", "uverbs0 character special file 666"]


def test_sysfs_gives_the_abi_versions(guest, mock):
    values = guest.run("cd /sys/class && cat infiniband_verbs/abi_version "
                       "infiniband_verbs/uverbs0/{ibdev,abi_version} misc/rdma_cm/abi_version")
    assert values.stdout.split() == ["6", "mock0", "0", "4"]
