# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""What is measured, where, and what each figure is held against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

KIB = 1024
MIB = 1024 * KIB
BULK = 32 * KIB
SIZES = (64, KIB, 4 * KIB, BULK, MIB)
MANY_QPS = 16
FEW, MANY = 100, 10000

# Times better than the in-tree stack. A round trip on the wire is held against TCP.
TARGETS: dict[str, dict[str, float]] = {
    "wire": {"bulk": 10, "medium": 4, "small": 3, "connect": 2, "register": 2},
    "no-offload": {"bulk": 1.5},
    "local": {"round-trip": 5, "bulk": 4, "medium": 8, "small": 8, "connect": 2, "register": 2},
}
GROWTH_LIMIT = 1.5
MEMORY_TARGET = 2


@dataclass(frozen=True)
class Work:
    """The arguments of one run of a benchmark program."""

    verb: str
    size: int = 64
    qps: int = 1
    connections: int = 0
    regions: int = 0

    @property
    def kind(self) -> str:
        if self.verb not in ("write", "read", "send", "stream"):
            return self.verb
        return "bulk" if self.size >= BULK else "medium" if self.size >= KIB else "small"

    @property
    def depth(self) -> int:
        if self.kind != "bulk":
            return 64
        return max(4, min(16, 2 * MIB // (self.size * self.qps)))

    @property
    def name(self) -> str:
        parts = [self.verb]
        if self.kind not in ("round-trip", "connect", "memory"):
            parts.append(format_size(self.size))
        for count, noun in ((self.qps, "qps"), (self.connections, "connections"),
                            (self.regions, "regions")):
            if count > 1:
                parts.append(f"{count}{noun}")
        return "-".join(parts)

    @property
    def arguments(self) -> str:
        options = {"s": self.size, "q": self.qps, "d": self.depth,
                   "c": self.connections, "r": self.regions}
        return " ".join([*(f"-{key} {value}" for key, value in options.items() if value),
                         self.verb])

    def display(self, value: float) -> tuple[float, str]:
        """Turn a program's figure into the table's, with its unit."""
        if self.kind == "round-trip":
            return 1e6 / value, "k instr"
        if self.kind in ("bulk", "medium"):
            return value * self.size / 1e6, "MB/G"
        if self.kind == "memory":
            return value / KIB, "KiB"
        return value / 1e3, "k/G"


@dataclass(frozen=True)
class Run:
    """One measurement. The subject is keel, tcp, or an in-tree link type."""

    subject: str
    path: str
    work: Work

    @property
    def key(self) -> str:
        return f"{self.subject}/{self.path}/{self.work.name}"

    @property
    def stack(self) -> str:
        return "keel" if self.subject in ("keel", "tcp") else "intree"


@dataclass(frozen=True)
class Row:
    """A line of the table: Keel must be `target` times better than its best rival."""

    section: str
    keel: Run
    rivals: tuple[Run, ...]
    target: float | None

    @property
    def name(self) -> str:
        return f"{self.section}/{self.keel.work.name}"


def format_size(size: int) -> str:
    for unit, suffix in (MIB, "M"), (KIB, "K"):
        if size % unit == 0:
            return f"{size // unit}{suffix}"
    return str(size)


def parse_size(text: str) -> int:
    unit = {"K": KIB, "M": MIB}.get(text[-1:].upper())
    return int(text[:-1]) * unit if unit else int(text)


def _works(sizes: Sequence[int]) -> Iterator[Work]:
    yield Work("round-trip")
    for verb in "write", "read", "send":
        yield from (Work(verb, size) for size in sizes)
        yield Work(verb, 64 * KIB, MANY_QPS)
    yield Work("connect")
    yield Work("register", MIB)


def _against_intree(path: str, work: Work) -> Row:
    subjects = ("siw", "rxe") if path == "local" else ("siw",)
    return Row(path, Run("keel", path, work), tuple(Run(name, path, work) for name in subjects),
               TARGETS[path].get(work.kind))


def _speed_rows(works: list[Work]) -> Iterator[Row]:
    bulk = [work for work in works if work.kind == "bulk"]
    for work in works:
        row = _against_intree("wire", work)
        yield row
        if work.kind == "round-trip":
            yield replace(row, rivals=(Run("tcp", "wire", work),), target=1)
    for work in works:
        keel = Run("keel", "no-crc", work)
        if work.kind == "bulk":
            yield Row("no-crc", keel, (Run("tcp", "wire", Work("stream", work.size)),), 1)
        elif work.kind in ("round-trip", "medium", "small"):
            yield Row("no-crc", keel, (Run("siw", "wire", work),), None)
    yield from (_against_intree("no-offload", work) for work in bulk)
    yield from (_against_intree("local", work) for work in works)


def _growth_rows() -> Iterator[Row]:
    for verb, crowd in (("connect", "connections"), ("round-trip", "connections"),
                        ("register", "regions"), ("write", "regions")):
        few, many = (Run("keel", "wire", Work(verb, 4 * KIB if verb == "register" else 64,
                                              **{crowd: count})) for count in (FEW, MANY))
        yield Row("growth", many, (few,), 1 / GROWTH_LIMIT)


def all_rows(sizes: Sequence[int]) -> list[Row]:
    idle = Work("memory", connections=250)
    memory = Row("memory", Run("keel", "wire", idle), (Run("siw", "wire", idle),), MEMORY_TARGET)
    return [*_speed_rows(list(_works(sizes))), memory, *_growth_rows()]
