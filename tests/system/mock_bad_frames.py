# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Runs in the guest: mock_bad_frames.py ADDRESS PORT CRC, against rdma-target.

Each case has a connection of its own. After each, a bystander checks that its
own connection still works and that no byte of the arena has changed.
"""

import contextlib
import functools
import os
import socket
import sys

from mock_iwarp import (CRC, MARKERS, READ_REQUEST, READ_QUEUE, READ_RESPONSE, REJECT, REPLY_KEY,
                        SEND, SEND_INVALIDATE, SINK_ADDRESS, SINK_KEY, TAGGED_HEADER,
                        UNTAGGED_HEADER, WRITE, Peer, mpa_request, read_request, tagged, untagged)

BLANK = b"\xa5"
DATA = b"0123456789abcdef"
TOP = 2**64 - len(DATA) // 2

# Terminate reasons as (layer, error type, code): RFC 5040 section 4.8, RFC 5041 section 7.2.
INVALID_STAG, OUT_OF_BOUNDS, NO_RIGHTS, FOREIGN_STAG, WRAP = ((0, 1, code) for code in range(5))
RDMAP_VERSION, OPCODE = (0, 2, 5), (0, 2, 6)
CANNOT_INVALIDATE = (0, 1, 9), (0, 2, 9)
DDP_STAG, DDP_BOUNDS, DDP_FOREIGN, DDP_WRAP, TAGGED_VERSION = ((1, 1, code) for code in range(5))
QUEUE, NO_BUFFER, MSN, OFFSET, TOO_LONG, UNTAGGED_VERSION = ((1, 2, code) for code in range(1, 7))
BAD_CRC = 2, 0, 2


def bad_segments(offer):
    """Return {name: (segment, each right Terminate)}; with none, any ending is right."""
    region, writable, readable = offer.region, offer.writable_key, offer.readable_key
    size, arena_end = len(DATA), offer.arena + offer.arena_size
    return {
        "untagged DDP version": (untagged(SEND, DATA, ddp=2), UNTAGGED_VERSION),
        "tagged DDP version": (tagged(WRITE, writable, region, DATA, ddp=0), TAGGED_VERSION),
        "RDMAP version": (untagged(SEND, DATA, rdmap=2), RDMAP_VERSION),
        "unknown opcode": (untagged(15, DATA), OPCODE),
        "tagged send": (tagged(SEND, writable, region, DATA), OPCODE),
        "untagged write": (untagged(WRITE, DATA), OPCODE),
        "unknown queue": (untagged(SEND, DATA, queue=9), QUEUE),
        "send on the read queue": (untagged(SEND, DATA, queue=READ_QUEUE), QUEUE, OPCODE),
        "read on the send queue": (read_request(readable, region, 1, queue=0), QUEUE, OPCODE),
        "old MSN": (untagged(SEND, DATA, msn=0), MSN),
        "distant MSN": (untagged(SEND, DATA, msn=1000), MSN, NO_BUFFER),
        "distant read MSN": (read_request(readable, region, 1, msn=1000), MSN, NO_BUFFER),
        "offset past the buffer": (untagged(SEND, DATA, offset=1 << 20), OFFSET),
        "offset that wraps": (untagged(SEND, DATA, offset=2**32 - 8), OFFSET),
        "send too long": (untagged(SEND, bytes(offer.inbox_size + 1)), TOO_LONG),
        "invalidating a region": (untagged(SEND_INVALIDATE, DATA, key=writable),
                                  *CANNOT_INVALIDATE),
        "unsolicited read response": (tagged(READ_RESPONSE, writable, region, DATA),
                                      OPCODE, DDP_STAG),
        "response for no region": (tagged(READ_RESPONSE, SINK_KEY, SINK_ADDRESS, DATA),
                                   OPCODE, DDP_STAG),
        "write with a wrong key": (tagged(WRITE, writable ^ 1, region, DATA), DDP_STAG),
        "write to another domain": (tagged(WRITE, offer.foreign_key, region, DATA), DDP_FOREIGN),
        "write without the right": (tagged(WRITE, readable, region, DATA), NO_RIGHTS, DDP_STAG),
        "write before the start": (tagged(WRITE, writable, region - 1, DATA), DDP_BOUNDS),
        "write past the end": (tagged(WRITE, writable, region + offer.region_size - size + 1, DATA),
                               DDP_BOUNDS),
        "write that wraps": (tagged(WRITE, writable, TOP, DATA), DDP_WRAP, DDP_BOUNDS),
        "read with a wrong key": (read_request(readable ^ 1, region, size), INVALID_STAG),
        "read from another domain": (read_request(offer.foreign_key, region, size), FOREIGN_STAG),
        "read without the right": (read_request(writable, region, size), NO_RIGHTS),
        "read past the end": (read_request(readable, arena_end - 1, 2), OUT_OF_BOUNDS),
        "read of 4 GiB": (read_request(readable, region, 2**32 - 1), OUT_OF_BOUNDS),
        "read that wraps": (read_request(readable, TOP, size), WRAP, OUT_OF_BOUNDS),
        "read request too short": (untagged(READ_REQUEST, bytes(27), READ_QUEUE),),
        "read request too long": (read_request(readable, region, 1) + bytes(4),),
        **{f"send cut to {length} bytes": (untagged(SEND)[:length],)
           for length in range(UNTAGGED_HEADER.size)},
        **{f"write cut to {length} bytes": (tagged(WRITE, writable, region)[:length],)
           for length in range(1, TAGGED_HEADER.size)},
    }


def bad_requests(flags):
    return {
        "wrong MPA key": mpa_request(flags, key=b"MPA ID Bad Frame"),
        "MPA reply as a request": mpa_request(flags, key=REPLY_KEY),
        "unknown MPA revision": mpa_request(flags, revision=9),
        "markers": mpa_request(flags | MARKERS),
        "oversized private data": mpa_request(flags, private=bytes(513)),
    }


def good_exchange(peer):
    """Return what the region and its guards now hold."""
    offer, message = peer.offer, os.urandom(37)
    peer.write(offer.region + 3, message)
    assert peer.echo(message) == message
    assert peer.read(offer.region + 3, len(message)) == message
    seen = snapshot(peer)
    assert seen[:offer.guard_size] == seen[-offer.guard_size:] == BLANK * offer.guard_size
    return seen


def snapshot(peer):
    offer = peer.offer
    return peer.read(offer.arena, offer.region_size + 2 * offer.guard_size)


def expect_end(peer, reasons):
    reason = peer.await_end()
    assert not reasons or reason in reasons, f"the Terminate was {reason}, not one of {reasons}"


def send_bad_segment(segment, reasons, peer):
    # Whatever follows must be ignored, and completes a header that was cut short.
    peer.negotiate().transmit(peer.fpdu(segment) + peer.fpdu(untagged(SEND, DATA)))
    expect_end(peer, reasons)


def send_bad_crc(peer):
    frame = peer.fpdu(untagged(SEND, DATA))
    peer.negotiate().transmit(frame[:-1] + bytes([frame[-1] ^ 1]))
    expect_end(peer, [BAD_CRC])


def send_too_many_reads(peer):
    offer = peer.negotiate().offer
    peer.transmit(b"".join(
        peer.fpdu(read_request(offer.readable_key, offer.arena, offer.arena_size, msn))
        for msn in range(1, 65)))
    expect_end(peer, [])


def close_within_a_frame(length, peer):
    peer.negotiate().transmit(peer.fpdu(untagged(SEND, DATA))[:length])
    peer.socket.shutdown(socket.SHUT_WR)
    expect_end(peer, [])


def expect_refusal(peer):
    with contextlib.suppress(ConnectionError):
        flags, _, _ = peer.mpa_reply()
        assert flags & REJECT, "the request was accepted"
    expect_end(peer, [None])


def send_bad_request(request, peer):
    peer.transmit(request)
    expect_refusal(peer)


def close_within_the_request(length, peer):
    peer.transmit(mpa_request(CRC * peer.crc)[:length])
    peer.socket.shutdown(socket.SHUT_WR)
    expect_refusal(peer)


def cases(offer, crc):
    for name, (segment, *reasons) in bad_segments(offer).items():
        yield name, functools.partial(send_bad_segment, segment, reasons)
    if crc:
        yield "bad CRC", send_bad_crc
    yield "too many reads", send_too_many_reads
    for length in 1, 2, 3, 19, 20, 21, 36, 39:
        yield f"closed {length} bytes into a frame", functools.partial(close_within_a_frame, length)
    for name, request in bad_requests(CRC * crc).items():
        yield name, functools.partial(send_bad_request, request)
    for length in 0, 1, 16, 19, 20, 23:
        yield (f"closed {length} bytes into the request",
               functools.partial(close_within_the_request, length))


def main(host, port, crc):
    connect = functools.partial(Peer, (host, int(port)), bool(int(crc)))
    bystander = connect().negotiate()
    good_exchange(bystander)
    contents = good_exchange(connect(trickle=True).negotiate())
    failures = 0
    for name, case in cases(bystander.offer, bystander.crc):
        peer = connect()
        try:
            case(peer)
            assert snapshot(bystander) == contents, "the arena changed"
            print("ok", name)
        except (AssertionError, OSError) as error:
            print("FAILED", name, repr(error))
            failures += 1
        peer.socket.close()
        contents = good_exchange(bystander)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
