# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Turns figures into ratios and verdicts."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .rows import Row, Run

Results = Mapping[str, float | None]

TITLES = {
    "wire": "iWARP on the wire, each side with its defaults",
    "no-crc": "iWARP on the wire, CRC off",
    "no-offload": "iWARP on the wire, veth offloads off",
    "local": "Local, against the better of in-tree siw and rxe",
    "memory": "Kernel memory for one end of an idle connection",
    "growth": "Growth: 10,000 against 100",
}


@dataclass(frozen=True)
class Line:
    """A printed comparison. A ratio above 1 favours Keel."""

    name: str
    unit: str
    keel: str
    rival: str = "-"
    rival_name: str = ""
    ratio: float | None = None
    target: float | None = None

    @property
    def verdict(self) -> str:
        if self.keel == "fails":
            return "FAILED"
        if self.ratio is None or self.target is None:
            return ""
        return "met" if self.ratio >= self.target else "MISSED"


def print_section(title: str, lines: Sequence[Line]) -> None:
    layout = "{:<36} {:<8} {:>9} {:>9} {:<10} {:>6} {:>6}  {}"
    print(f"\n{title}")
    print(layout.format("row", "unit", "Keel", "rival", "", "ratio", "target", "").rstrip())
    for line in lines:
        print(layout.format(line.name, line.unit, line.keel, line.rival, line.rival_name,
                            f"{line.ratio:.2f}" if line.ratio else "-",
                            f"{line.target:.3g}" if line.target else "-", line.verdict).rstrip())


def _cell(run: Run, results: Results) -> str:
    if run.key not in results:
        return "-"
    value = results[run.key]
    return "fails" if value is None else f"{run.work.display(value)[0]:.1f}"


def _merit(run: Run, results: Results) -> float:
    """Return a figure in which more is better, and 0 if there is none."""
    value = results.get(run.key) or 0
    return 1 / value if value and run.work.kind == "memory" else value


def _line(row: Row, results: Results) -> Line:
    rival = max(row.rivals, key=lambda run: _merit(run, results))
    ours, theirs = _merit(row.keel, results), _merit(rival, results)
    return Line(row.name, row.keel.work.display(1)[1], _cell(row.keel, results),
                _cell(rival, results), "at 100" if rival.subject == "keel" else rival.subject,
                ours / theirs if ours and theirs else None, row.target)


def print_table(rows: Sequence[Row], results: Results) -> list[Line]:
    printed = []
    for section, group in itertools.groupby(rows, lambda row: row.section):
        lines = [_line(row, results) for row in group]
        print_section(TITLES[section], lines)
        printed += lines
    print("\nG is 10^9 instructions, counting both ends.")
    return printed
