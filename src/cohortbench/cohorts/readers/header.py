"""Finding the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from cohortbench.cohorts.readers.cells import BLANKS
from cohortbench.cohorts.readers.raw import Request
from cohortbench.cohorts.values import folded
from cohortbench.errors import UserError

HEAD = 100  # rows in which the header is looked for
MOST_ROWS = 3  # of one header
_NUMBER = re.compile(r"[<>≤≥=+−-]* ?[\d.,]*\d[\d.,:/ -]*(e[+-]?\d+)?")
_ANSWERS = ("yes", "true", "false", "unk", "unknown")  # not `no`, which may head a number
Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    labels: list[str]  # from a row of descriptions or units; empty without one
    last: int  # the position of its last row


def find_header(rows: Sequence[Row], request: Request) -> Header:
    """It starts at the first row that names an expected column, else the first that is not narrow."""
    filled = [sum(map(bool, map(str.strip, row))) for row in rows]
    if not any(filled):
        raise UserError(f"{request.file} is empty. Export the table again.")
    usual = int(np.quantile([count for count in filled if count], 0.75, method="lower"))
    wide = [at for at, count in enumerate(filled) if 2 * count > usual]
    upper = (at for at in range(wide[0]) if filled[at] + filled[at + 1] >= usual and _describes(rows, at + 1))
    first = next((at for at in (*wide, *upper) if names_expected(rows[at], request.expected)), wide[0])
    names, labels, last = list(rows[first]), list[str](), first
    if first and filled[first - 1] > 1 and _continues(names, rows[first - 1]):
        names = _joined(rows[first - 1], names)
    while last - first + 1 < MOST_ROWS and _describes(rows, last + 1):
        last += 1
        if _continues(names, rows[last]):
            names = _joined(names, rows[last])
        elif not labels:
            labels = _labels(names, rows[last])
    return Header(names, labels, last)


def names_expected(row: Row, expected: Collection[str]) -> bool:
    return not set(map(folded, expected)).isdisjoint(map(folded, row))


def _describes(rows: Sequence[Row], at: int) -> bool:
    """Whether a row is text about the columns: none of its cells is like those under it."""
    cells = [folded(cell) for cell in rows[at]] if at < len(rows) else []
    if any(map(_NUMBER.fullmatch, cells)):
        return False
    over_numbers = over_levels = 0
    for place, cell in enumerate(cells):
        below = [
            text for row in rows[at + 1 :] if place < len(row) and (text := folded(row[place])) not in BLANKS
        ]
        if cell in BLANKS or not below:
            continue
        if cell in below or cell in _ANSWERS:
            return False
        over_numbers += 2 * sum(bool(_NUMBER.fullmatch(text)) for text in below) >= len(below)
        over_levels += 5 * len(set(below)) <= len(below)
    return over_numbers > 0 or over_levels >= 3


def _continues(names: Row, other: Row) -> bool:
    """Whether the other row names columns that these names leave blank, or alike, as merged cells do."""
    counts = Counter(name.strip() for name in names)
    pairs = ((name.strip(), cell.strip()) for name, cell in zip_longest(names, other, fillvalue=""))
    repeated = len({cell.strip() for cell in other} - {""}) > 1
    return any(cell and (not name or (counts[name] > 1 and repeated)) for name, cell in pairs)


def _joined(upper: Row, lower: Row) -> list[str]:
    """The lower name, or else the upper one; both, where the lower ones repeat under several headings."""
    pairs = [(above.strip(), below.strip()) for above, below in zip_longest(upper, lower, fillvalue="")]
    headings = [""]
    for above, _ in pairs:
        headings.append(above or headings[-1])
    counts = Counter(below or above for above, below in pairs)
    return [
        f"{heading} {below}".strip() if below and counts[below] > 1 else below or above
        for heading, (above, below) in zip(headings[1:], pairs, strict=True)
    ]


def _labels(names: Row, row: Row) -> list[str]:
    """A row that leaves out some columns, or has a slash or per cent sign in a single word, holds units."""
    cells = [cell.strip() for cell in row]
    units = 4 * sum(map(bool, cells)) <= 3 * len(names) or any(
        re.fullmatch(r"\S*[/%]\S*", cell) for cell in cells
    )
    if not units or any(cell.count(" ") > 1 for cell in cells):
        return cells
    return [cell and f"{name.strip()} ({cell})" for name, cell in zip(names, cells, strict=False)]
