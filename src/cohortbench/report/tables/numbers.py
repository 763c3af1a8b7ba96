"""A table for programs, with a column for each number that the page shows within one cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

from cohortbench.report.tables.table import TextTable, Value

Parts = Mapping[str, Value]
# Each but the first gets a column of its own, with its name after the heading.
PARTS = ("estimate", "low", "high", "SD", "share", "note")

_NUMBER = r"[−+-]?(?:(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?(?:e[+-]\d+|%)?|∞|inf|nan)"
_BRACKETED = rf"(?P<low>{_NUMBER}) to (?P<high>{_NUMBER})|(?P<share>\d+(?:\.\d+)?%)|(?P<SD>{_NUMBER})"
_WRITTEN = re.compile(rf"(?P<estimate>{_NUMBER})(?: \((?:{_BRACKETED})\))?", re.ASCII)
_WITHHELD = re.compile(r"<[\d.]+|masked|undefined")


class Rounded(str):
    """Text for a reader, which keeps the numbers that it was rounded from."""

    parts: Parts

    def __new__(cls, text: str, **parts: float) -> Self:
        made = super().__new__(cls, text)
        made.parts = {name: float(value) for name, value in parts.items()}
        return made


def in_numbers(table: TextTable) -> TextTable:
    """`AUC: 0.81 (0.75 to 0.87)` becomes `AUC`, `AUC low` and `AUC high`, and 48% becomes 0.48.

    Text that carries no numbers is parsed, so this also reads back a CSV file of any version.
    """
    columns: list[tuple[str, Sequence[Value]]] = []
    given = list(map(_no_finer_than_allowed, table.rows))
    for at, heading in enumerate(table.columns):
        cells = [row[at] for row in given]
        parsed = None if _holds_names(table.columns, at) else _parsed(cells)
        if parsed is None:
            columns.append((heading, cells))
            continue
        heading = heading.removesuffix(" (95% interval)")
        columns += [
            (heading if part == "estimate" else f"{heading} {part}", [each.get(part) for each in parsed])
            for part in PARTS
            if part == "estimate" or any(part in each for each in parsed)
        ]
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    return replace(table, columns=[heading for heading, _ in columns], rows=rows, digits=3)


def _no_finer_than_allowed(row: Sequence[Value]) -> Sequence[Value]:
    """An exact AUC is a fraction of the pairs of patients, and so would give a masked count away."""
    masks = any(type(cell) is str and _WITHHELD.fullmatch(cell) for cell in row)
    return [str(cell) if isinstance(cell, Rounded) else cell for cell in row] if masks else row


def _holds_names(headings: Sequence[str], at: int) -> bool:
    """A user's level may well be called 10% or 1 (0 to 5). A note says why a number is absent."""
    heading, levels = headings[at], (("Predictor", "Value"), ("Column", "Level"))
    return at == 0 or (headings[at - 1], heading) in levels or heading.endswith(" note")


def _parsed(cells: Sequence[Value]) -> list[Parts] | None:
    """None unless every cell is a number, or stands in for one."""
    parsed: list[Parts] = []
    for cell in cells:
        if isinstance(cell, Rounded):
            parsed.append(cell.parts)
        elif not isinstance(cell, str) or not cell:
            parsed.append({"estimate": None if cell == "" else cell})
        elif found := _WRITTEN.fullmatch(cell):
            parsed.append({part: _number(text) for part, text in found.groupdict().items() if text})
        elif _WITHHELD.fullmatch(cell):
            parsed.append({"note": cell})
        else:
            return None
    return parsed


def _number(text: str) -> float | int:
    plain = text.replace("−", "-").replace(",", "").replace("∞", "inf")
    if plain.endswith("%"):
        return float(f"{plain[:-1]}e-2")  # dividing would make 0.48100000000000004 of 48.1%
    return int(plain) if plain.lstrip("+-").isdigit() else float(plain)
