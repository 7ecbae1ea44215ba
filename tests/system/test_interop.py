# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Our iWARP against the in-tree siw in a second guest, and against tshark's dissectors."""

import contextlib
import re
import signal

import pytest

from harness.guest import Guest
from harness.kernel import host_tool
from harness.network import End, Link
from harness.qemu import Machine, cable
from harness.rdma_tools import perftest, rping

pytestmark = pytest.mark.kernels("6.12")

RDMAP_WRITE, RDMAP_READ_REQUEST, RDMAP_READ_RESPONSE, RDMAP_SEND = range(4)

# Whether our side and theirs ask for MPA CRC.
CRC_REQUESTS = [
    pytest.param((True, False), id="crc_ours"),
    pytest.param((False, True), id="crc_theirs", marks=pytest.mark.long),
    pytest.param((False, False), id="crc_off"),
]


@pytest.fixture(scope="module")
def cabled_ends():
    """Two guests' ends of a cable, by the kernel and stack of the first."""
    with contextlib.ExitStack() as guests:
        pairs = {}

        def boot(number, kernel, stack, plug):
            guest = guests.enter_context(Guest(kernel, stack, Machine(plug=plug)))
            end = End.numbered(guest, None, "eth0", number)
            end.configure()
            guest.load_stack()
            return end

        def get(kernel, stack):
            pair = pairs.get((kernel, stack))
            if not pair or not all(end.guest.alive for end in pair):
                guests.close()
                one, other = cable()
                pair = boot(0, kernel, stack, one), boot(1, "6.12", "intree", other)
                pairs[kernel, stack] = pair
            return pair

        yield get


def request_crc(guest, wanted):
    if guest.stack == "keel":
        guest.run(f"echo {'Y' if wanted else 'N'} > /sys/module/siw/parameters/crc")
    else:
        module, = guest.kernel.stack_modules("intree-crc" if wanted else "intree")
        guest.run(f"rmmod siw && insmod {module}")


@pytest.fixture(params=CRC_REQUESTS)
def crc(request):
    return request.param


@pytest.fixture
def ends(request, kernel, cabled_ends, crc):
    """Our end and theirs, each with a new device."""
    ours, theirs = cabled_ends(kernel, request.config.getoption("stack"))
    for end, wanted in zip((ours, theirs), crc):
        request_crc(end.guest, wanted)
        end.add_device()
    yield ours, theirs
    try:
        for end in ours, theirs:
            end.guest.kill_jobs()
            end.delete_device()
            end.guest.check_log()
    except Exception:
        ours.guest.stop()
        raise


@pytest.fixture(params=["we_serve", "we_connect"])
def cable_link(request, ends):
    return Link(*ends) if request.param == "we_serve" else Link(*reversed(ends))


@contextlib.contextmanager
def capture(end, path):
    tcpdump = end.start(f"tcpdump -i {end.interface} -Z root --immediate-mode -B 32768 -U "
                        f"-w {path} tcp")
    tcpdump.wait_for_output("listening on")
    yield
    # Once the connection's end is in the file, so is all that came before.
    end.run(f"until tcpdump -Z root -nr {path} 'tcp[tcpflags] & (tcp-fin|tcp-rst) != 0' | grep .; "
            "do sleep 0.1; done")
    tcpdump.signal(signal.SIGINT)
    assert "\n0 packets dropped by kernel" in tcpdump.wait().stderr


def dissect(path):
    """Return tshark's full decoding. The payloads are no protocol, so it must not guess one."""
    payloads = [f"--disable-protocol={name}" for name in ("rpcordma", "smb_direct", "iser")]
    return host_tool("tshark", "-n", "-V", "-r", path, "-o", "tcp.try_heuristic_first:TRUE",
                     *payloads)


def uses_crc(link, ends, crc):
    """Either side's request turns CRC on, but the in-tree siw asks only as the initiator."""
    return any(wanted and (end is link.client or end.guest.stack == "keel")
               for end, wanted in zip(ends, crc))


@pytest.mark.parametrize("family", ["ipv4", pytest.param("ipv6", marks=pytest.mark.long)])
def test_rping(cable_link, family):
    rping(cable_link, getattr(cable_link.server, family), size=20000)


@pytest.mark.parametrize("program, size", [
    ("ib_send_bw", 65536),
    ("ib_write_bw", 65536),
    ("ib_read_bw", 65536),
    pytest.param("ib_send_lat", 64, marks=pytest.mark.long),
    pytest.param("ib_write_lat", 64, marks=pytest.mark.long),
    pytest.param("ib_read_lat", 64, marks=pytest.mark.long),
])
def test_perftest(cable_link, program, size):
    result = perftest(cable_link, program, size, 50)
    assert (result.size, result.iterations) == (size, 50)


# The odd sizes need padding, and the larger needs many TCP segments.
@pytest.mark.parametrize("size", [pytest.param(101, marks=pytest.mark.long), 20001])
def test_tshark_decodes_every_frame(ends, cable_link, crc, size):
    ours, _ = ends
    path = ours.guest.shared / "rping.pcap"
    pings = 5
    with capture(ours, path):
        rping(cable_link, cable_link.server.ipv4, pings, size)
    decoded = dissect(path)

    assert "Malformed" not in decoded
    assert "Bad CRC32" not in decoded
    assert decoded.count("Request frame header") == 1
    assert decoded.count("Reply frame header") == 1

    opcodes = [int(code, 16) for code in re.findall(r"OpCode: .*\(0x(\w+)\)", decoded)]
    assert opcodes.count(RDMAP_SEND) == 4 * pings
    for opcode in RDMAP_WRITE, RDMAP_READ_REQUEST, RDMAP_READ_RESPONSE:
        assert opcodes.count(opcode) >= pings
    assert sum(map(int, re.findall(r"ULPDU length: (\d+)", decoded))) > 2 * pings * size
    assert decoded.count("Good CRC32") == (len(opcodes) if uses_crc(cable_link, ends, crc) else 0)
