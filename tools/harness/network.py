# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Networks inside a guest, with an RDMA device at each end."""

import contextlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from .guest import COMMAND_TIMEOUT, Guest, GuestError, Job, Result

TCP_LISTEN = "0A"


@dataclass(frozen=True)
class End:
    """An interface with its addresses and RDMA device, and a place to run commands."""

    guest: Guest
    netns: str | None
    interface: str
    device: str
    ipv4: str
    ipv6: str

    @classmethod
    def numbered(cls, guest: Guest, netns: str | None, interface: str, number: int) -> "End":
        return cls(guest, netns, interface, f"siw{number}",
                   f"192.0.2.{number + 1}", f"2001:db8::{number + 1}")

    def start(self, command: str) -> Job:
        if self.netns:
            command = f"ip netns exec {self.netns} bash -c {shlex.quote(command)}"
        return self.guest.start(command)

    def run(self, command: str, timeout: float = COMMAND_TIMEOUT, check: bool = True) -> Result:
        return self.start(command).wait(timeout, check)

    def serve(self, command: str, port: int) -> Job:
        """Start a server, and return once it listens on a port."""
        server = self.start(command)
        probe = self.start(f"until grep -Eqs ':{port:04X} 0+:0000 {TCP_LISTEN}' "
                           "/proc/net/tcp /proc/net/tcp6; do sleep 0.1; done")
        self.guest.poll(lambda: server.status is not None or probe.status is not None,
                        COMMAND_TIMEOUT)
        if probe.status is None:
            probe.kill()
            raise GuestError(f"`{command}` does not listen on port {port}\n"
                             f"{server.stdout}{server.stderr}")
        return server

    def configure(self) -> None:
        """Give the interface its addresses and bring it up."""
        # A link is mute for up to a second after it comes up, and rping waits only two.
        self.run(f"""retry=/proc/sys/net/ipv6/neigh/{self.interface}/retrans_time_ms
        [ ! -e $retry ] || echo 200 > $retry; {{
            echo link set lo up
            echo address add {self.ipv4}/24 dev {self.interface}
            [ -e /proc/net/if_inet6 ] && echo address add {self.ipv6}/64 dev {self.interface} nodad
            echo link set {self.interface} up
        }} | ip -batch -""")

    def add_device(self) -> None:
        self.run(f"rdma link add {self.device} type siw netdev {self.interface}")

    def delete_device(self) -> None:
        """Delete the RDMA device, unless it or its namespace has gone already."""
        result = self.run(f"[ ! -e /sys/class/infiniband/{self.device} ] || "
                          f"rdma link delete {self.device}", check=False)
        if result.status and "Cannot open network namespace" not in result.stderr:
            raise GuestError(str(result))

    def interface_bytes(self) -> int:
        """Return how many bytes the interface has sent and received."""
        counters = self.run(f"cat /sys/class/net/{self.interface}/statistics/[rt]x_bytes")
        return sum(map(int, counters.stdout.split()))


@dataclass(frozen=True)
class Link:
    """Two ends that can reach each other; on a local link they are the same."""

    server: End
    client: End

    @property
    def is_local(self) -> bool:
        return self.server is self.client

    @property
    def addresses(self) -> str:
        """The arguments of a program that drives both ends."""
        return f"{self.client.ipv4} {self.server.ipv4}"

    @contextlib.contextmanager
    def carrying(self, size: int) -> Iterator[None]:
        """Fail unless size bytes cross the wire during the block. A local link has no wire."""
        if self.is_local:
            yield
            return
        before = self.client.interface_bytes()
        yield
        crossed = self.client.interface_bytes() - before
        if crossed < size:
            raise GuestError(f"{crossed} bytes crossed the wire; expected at least {size}")


def set_crc(guest: Guest, wanted: bool) -> None:
    """Choose whether new iWARP connections ask for CRCs. In-tree, that is fixed."""
    if guest.stack == "keel":
        guest.run(f"echo {int(wanted)} > /sys/module/siw/parameters/crc")


@contextlib.contextmanager
def _devices(*ends: End) -> Iterator[None]:
    for end in ends:
        end.configure()
        end.add_device()
    try:
        yield
    finally:
        # The in-tree siw can hang if its interface is deleted first.
        guest = ends[0].guest
        if guest.alive:
            guest.kill_jobs()
            for end in ends:
                end.delete_device()


@contextlib.contextmanager
def _network(guest: Guest, create: str, destroy: str) -> Iterator[None]:
    guest.run(create)
    try:
        yield
    finally:
        if guest.alive:
            guest.run(destroy, check=False)


@contextlib.contextmanager
def wire_link(guest: Guest) -> Iterator[Link]:
    """The namespaces "server" (veth0, siw0) and "client" (veth1, siw1), on a veth pair."""
    link = Link(End.numbered(guest, "server", "veth0", 0),
                End.numbered(guest, "client", "veth1", 1))
    create = ("ip netns add server && ip netns add client && "
              "ip link add veth0 netns server type veth peer name veth1 netns client")
    with _network(guest, create, "ip -all netns delete"), _devices(link.server, link.client):
        yield link


@contextlib.contextmanager
def local_link(guest: Guest) -> Iterator[Link]:
    """One device (local0, siw0) in the initial namespace, connecting to its own address."""
    end = End.numbered(guest, None, "local0", 0)
    with _network(guest, "ip link add local0 type dummy", "ip link delete local0"), _devices(end):
        yield Link(end, end)


def _steer(source: End, target: End, table: int) -> str:
    """Return commands that send our own packets for target out of source's interface."""
    return f"""ip -batch - <<< "
        route add {target.ipv4} dev {source.interface} src {source.ipv4} table {table}
        rule add pref {table} iif lo to {target.ipv4} lookup {table}
        neighbour add {target.ipv4} dev {source.interface} \
            lladdr $(< /sys/class/net/{target.interface}/address)" """


@contextlib.contextmanager
def hairpin_link(guest: Guest) -> Iterator[Link]:
    """A veth pair with both ends in the initial namespace, and IPv4 forced across it.

    One process can use both devices, and the in-tree stack works here too.
    """
    server, client = (End.numbered(guest, None, f"veth{number}", number) for number in (0, 1))
    create = """set -e
        ip link add veth0 type veth peer name veth1
        echo 1 | tee /proc/sys/net/ipv4/conf/veth[01]/accept_local
        printf 'rule %s\\n' 'add pref 100 lookup local' 'delete pref 0' | ip -batch -"""
    destroy = """ip -force -batch - <<< 'rule add pref 0 lookup local
        rule delete pref 100
        rule delete pref 10
        rule delete pref 11
        link delete veth0'"""
    with _network(guest, create, destroy), _devices(server, client):
        guest.run(f"{_steer(client, server, 10)} && {_steer(server, client, 11)}")
        yield Link(server, client)


LINKS = {"wire": wire_link, "local": local_link}
