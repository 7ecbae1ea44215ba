# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Fixtures that share one boot among many tests; see Documentation/testing.rst."""

import signal
import subprocess
from typing import NamedTuple

import pytest

from harness.guest import Guest
from harness.kernel import KERNELS, STACKS, Kernel, build_programs
from harness.network import LINKS, hairpin_link, local_link, set_crc, wire_link
from harness.qemu import Machine

LAST_IN_GUEST = pytest.StashKey[bool]()
outcomes = {}


class Boot(NamedTuple):
    """Tests with equal values of this share a guest."""

    kernel: str
    machine: Machine


def pytest_addoption(parser):
    parser.addoption("--kernel", action="append", choices=KERNELS,
                     help="run on this guest kernel only (may be repeated)")
    parser.addoption("--stack", choices=STACKS, default="keel",
                     help="test another stack, to tell a fault in a test from one in Keel")


def pytest_configure():
    """Stop the guests and remove their files when terminated, as when interrupted."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def pytest_generate_tests(metafunc):
    """A test runs on every kernel, but under "make test" only on the first and those it names."""
    if "kernel" not in metafunc.fixturenames:
        return
    only = metafunc.definition.get_closest_marker("kernels")
    also = metafunc.definition.get_closest_marker("always_on")
    kernels = only.args if only else KERNELS
    quick = (kernels[0], *(also.args if also else ()))
    metafunc.parametrize("kernel", [
        pytest.param(name, marks=[] if name in quick else [pytest.mark.long]) for name in kernels])


def kernel_of(item):
    return item.callspec.params["kernel"] if "kernel" in item.fixturenames else None


def boot_of(item):
    if "guest" not in item.fixturenames:
        return None
    marker = item.get_closest_marker("machine")
    return Boot(kernel_of(item), Machine(**marker.kwargs) if marker else Machine())


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Drop the kernels that were not asked for, and put each guest's tests together."""
    wanted = [None, *(config.getoption("kernel") or KERNELS)]
    config.hook.pytest_deselected(items=[item for item in items if kernel_of(item) not in wanted])
    groups = {}
    for item in items:
        if kernel_of(item) in wanted:
            groups.setdefault(boot_of(item), []).append(item)
    items.clear()
    for boot in sorted(groups, key=lambda boot: wanted.index(boot.kernel) if boot else len(wanted)):
        groups[boot][-1].stash[LAST_IN_GUEST] = True
        items.extend(groups[boot])


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    """Build everything first, so that a compiler error is reported once."""
    if session.config.option.collectonly or session.testsfailed:
        return
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    try:
        build_programs()
        if session.config.getoption("stack") == "keel":
            for name in dict.fromkeys(filter(None, map(kernel_of, session.items))):
                terminal.write_line(f"Building the modules for {name}")
                Kernel(name).build()
    except subprocess.CalledProcessError:
        outcomes["build"] = "failed"
        pytest.exit("the build failed", pytest.ExitCode.TESTS_FAILED)


def pytest_runtest_logreport(report):
    """A test counts once, and as failed if its setup or teardown failed."""
    if report.failed or report.when == "call":
        outcomes[report.nodeid] = report.outcome


def pytest_collectreport(report):
    if report.failed:
        outcomes[report.nodeid] = "failed"


def pytest_unconfigure():
    results = list(outcomes.values())
    if results:
        print(f"{results.count('passed')} passed, {results.count('failed')} failed")


@pytest.fixture(scope="session")
def running_guests():
    guests = {}
    yield guests
    for guest in guests.values():
        guest.stop()


def check_after_test(guest, last):
    guest.kill_jobs()
    guest.check_log()
    if last:
        guest.unload_stack()
        guest.check_leaks()
        guest.check_log()


@pytest.fixture
def guest(request, kernel, running_guests):
    """A guest with the stack loaded, on each kernel in turn."""
    boot = boot_of(request.node)
    if boot not in running_guests:
        booting = Guest(kernel, request.config.getoption("stack"), boot.machine)
        booting.boot()
        running_guests[boot] = booting
    guest = running_guests[boot]
    last = request.node.stash.get(LAST_IN_GUEST, False)
    log_start = len(guest.log())

    def finish():
        # After a fault the guest is not reused: lockdep and KASAN report only once.
        reusable = False
        try:
            if guest.alive:
                check_after_test(guest, last)
                reusable = not last
            else:
                guest.check_log()
        finally:
            request.node.add_report_section("teardown", "kernel log", guest.log()[log_start:])
            if not reusable:
                running_guests.pop(boot).stop()

    request.addfinalizer(finish)
    guest.load_stack()
    return guest


@pytest.fixture
def wire(guest):
    """A harness.network.Link between two namespaces."""
    with wire_link(guest) as link:
        yield link


@pytest.fixture
def local(guest):
    """A harness.network.Link from one device to itself."""
    with local_link(guest) as link:
        yield link


@pytest.fixture(params=LINKS)
def link(request, guest):
    """Each of wire and local in turn."""
    with LINKS[request.param](guest) as link:
        yield link


@pytest.fixture(params=["wire", "wire-no-crc", "local"])
def path(request, guest):
    """Each way for data to travel, as a Link of which one process can use both ends."""
    set_crc(guest, request.param != "wire-no-crc")
    with (local_link if request.param == "local" else hairpin_link)(guest) as link:
        yield link
    if guest.alive:
        set_crc(guest, True)
