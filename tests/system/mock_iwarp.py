# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""An iWARP initiator on a plain socket (RFC 5040, 5041, 5044, 6581), for rdma-target."""

import socket
import struct
from typing import NamedTuple

REQUEST_KEY, REPLY_KEY = b"MPA ID Req Frame", b"MPA ID Rep Frame"
MARKERS, CRC, REJECT, ENHANCED = 0x80, 0x40, 0x20, 0x10
TAGGED, LAST = 0x80, 0x40
WRITE, READ_REQUEST, READ_RESPONSE, SEND, SEND_INVALIDATE, TERMINATE = 0, 1, 2, 3, 4, 7
SEND_QUEUE, READ_QUEUE = 0, 1
TAGGED_HEADER, UNTAGGED_HEADER = struct.Struct(">BBIQ"), struct.Struct(">BBIIII")
SINK_KEY, SINK_ADDRESS = 0x1234, 0x5000
READS = 2
TIMEOUT = 20


def _crc_of_byte(value):
    for _ in range(8):
        value = value >> 1 ^ (0x82f63b78 if value & 1 else 0)
    return value


CRC_TABLE = [_crc_of_byte(value) for value in range(256)]


def crc32c(data):
    value = 0xffffffff
    for byte in data:
        value = CRC_TABLE[(value ^ byte) & 0xff] ^ value >> 8
    return struct.pack("<I", value ^ 0xffffffff)


def mpa_request(flags, key=REQUEST_KEY, revision=2, private=b""):
    private = struct.pack(">HH", READS, READS) + private
    return struct.pack(">16sBBH", key, flags | ENHANCED, revision, len(private)) + private


def tagged(opcode, key, address, payload=b"", ddp=1, rdmap=1):
    return TAGGED_HEADER.pack(TAGGED | LAST | ddp, rdmap << 6 | opcode, key, address) + payload


def untagged(opcode, payload=b"", queue=SEND_QUEUE, msn=1, offset=0, key=0, last=True,
             ddp=1, rdmap=1):
    return UNTAGGED_HEADER.pack(LAST * last | ddp, rdmap << 6 | opcode, key, queue, msn,
                                offset) + payload


def read_request(key, address, size, msn=1, queue=READ_QUEUE):
    body = struct.pack(">IQIIQ", SINK_KEY, SINK_ADDRESS, size, key, address)
    return untagged(READ_REQUEST, body, queue, msn)


class Offer(NamedTuple):
    """The private data of rdma-target."""

    arena: int
    writable_key: int
    readable_key: int
    foreign_key: int
    guard_size: int
    region_size: int
    arena_size: int
    inbox_size: int
    inboxes: int

    @property
    def region(self):
        return self.arena + self.guard_size


class Peer:
    """One TCP connection. With trickle, it sends one byte a segment."""

    def __init__(self, address, crc, trickle=False):
        self.socket = socket.socket()
        self.socket.settimeout(TIMEOUT)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.connect(address)
        self.crc = crc
        self.trickle = trickle
        self.sends = self.reads = 0

    def transmit(self, data):
        step = 1 if self.trickle else len(data)
        for start in range(0, len(data), step or 1):
            self.socket.sendall(data[start:start + step])

    def receive(self, size):
        data = b""
        while len(data) < size:
            more = self.socket.recv(size - len(data))
            if not more:
                raise ConnectionAbortedError("the target closed the connection")
            data += more
        return data

    def mpa_reply(self):
        key, flags, revision, size = struct.unpack(">16sBBH", self.receive(20))
        assert key == REPLY_KEY, key
        return flags, revision, self.receive(size)

    def negotiate(self):
        self.transmit(mpa_request(CRC * self.crc))
        flags, revision, private = self.mpa_reply()
        assert (flags, revision) == (ENHANCED | CRC * self.crc, 2), (flags, revision)
        self.offer = Offer._make(struct.unpack(">4xQ8I", private))
        return self

    def fpdu(self, segment):
        framed = struct.pack(">H", len(segment)) + segment
        framed += bytes(-len(framed) % 4)
        return framed + (crc32c(framed) if self.crc else bytes(4))

    def next_segment(self, verify=True):
        prefix = self.receive(2)
        size = int.from_bytes(prefix, "big")
        padded = self.receive(size + -(size + 2) % 4)
        crc = self.receive(4)
        if self.crc and verify:
            assert crc == crc32c(prefix + padded), "the target sent a bad CRC"
        return padded[:size]

    def echo(self, payload):
        """Send a message in two segments, and return the answer."""
        self.sends += 1
        half = len(payload) // 2
        self.transmit(self.fpdu(untagged(SEND, payload[:half], msn=self.sends, last=False)) +
                      self.fpdu(untagged(SEND, payload[half:], msn=self.sends, offset=half)))
        segment = self.next_segment()
        assert segment.startswith(untagged(SEND, msn=self.sends)), segment
        return segment[UNTAGGED_HEADER.size:]

    def write(self, address, payload):
        self.transmit(self.fpdu(tagged(WRITE, self.offer.writable_key, address, payload)))

    def read(self, address, size):
        self.reads += 1
        self.transmit(self.fpdu(read_request(self.offer.readable_key, address, size, self.reads)))
        data, control = b"", 0
        while not control & LAST:
            segment = self.next_segment()
            control, opcode, key, offset = TAGGED_HEADER.unpack_from(segment)
            assert (opcode & 0xf, key, offset) == (READ_RESPONSE, SINK_KEY,
                                                   SINK_ADDRESS + len(data)), segment
            data += segment[TAGGED_HEADER.size:]
        return data

    def await_end(self):
        """Read until the target closes; return its Terminate as (layer, type, code), if any."""
        reason = None
        try:
            while True:
                # Summing a long read response here would take seconds.
                segment = self.next_segment(verify=False)
                assert reason is None, "a frame followed the Terminate"
                assert segment[1] & 0xf != SEND, "the target accepted a bad send"
                if segment[1] & 0xf == TERMINATE:
                    kind, code = segment[UNTAGGED_HEADER.size:][:2]
                    reason = kind >> 4, kind & 0xf, code
        except ConnectionError:
            return reason
