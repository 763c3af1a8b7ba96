"""Fitting a table to A4: upright if it can be, else sideways, else in parts. Lengths are in points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cohortbench.manuscript.plain_text import plain, prose
from cohortbench.report.figures.lettering import widest
from cohortbench.report.page.layout import ShownTable, shown
from cohortbench.report.tables.table import TextTable

PAGE, MARGIN = (595.3, 841.9), 56.7
UPRIGHT, SIDEWAYS = (side - 2 * MARGIN for side in PAGE)
FONT_SIZE, PADDING = 8.0, 3.0
AIR = 24.0  # the most that a column gets beyond its needs
LONGEST_WORD = 130.0  # a longer one is broken, rather than let it crowd out the other columns
ROOMY = 130.0  # what a column of sentences needs to be read with ease
LONG = 20  # rows, past which a table is turned sideways before its numbers are wrapped
_BRACKETED = re.compile(r"(.+) (\([^()]+ [^()]+\))")  # such as an interval, or (n = 120)


@dataclass(frozen=True)
class TablePart:
    rows: Sequence[Sequence[str]]  # the headings first
    widths: Sequence[float]
    numeric: Sequence[bool]


@dataclass(frozen=True)
class TableLayout:
    parts: Sequence[TablePart]
    sideways: bool


@dataclass(frozen=True)
class _Column:
    texts: Sequence[str]  # its heading first
    numeric: bool
    least: float
    most: float  # with nothing wrapped

    def within(self, width: float) -> list[str]:
        """Where something has to wrap, a bracket goes to the next line whole."""
        heading, *cells = self.texts
        if width < _width([heading], bold=True) - 0.01:
            heading = _broken(heading)
        if self.numeric and width < _width(cells) - 0.01:
            cells = list(map(_broken, cells))
        return [heading, *cells]


def lay_out(table: TextTable) -> TableLayout:
    first, *others = map(_column, zip(table.columns, *table.shown(), strict=True))
    columns = [replace(first, numeric=False), *others]
    if sum(each.least for each in columns) <= UPRIGHT:
        return TableLayout([_part(columns, UPRIGHT)], False)
    # Each part repeats what names a row: the first column, and the second if that holds words too.
    names = columns[: 1 + (not columns[1].numeric)]
    groups = [list(names)]
    for column in columns[len(names) :]:
        if sum(each.least for each in (*groups[-1], column)) > SIDEWAYS:
            groups.append(list(names))
        groups[-1].append(column)
    return TableLayout([_part(each, SIDEWAYS) for each in groups], True)


def _column(given: Sequence[str]) -> _Column:
    on_page = shown(TextTable("", "", given[:1], [[each] for each in given[1:]]))
    assert isinstance(on_page, ShownTable)
    heading, *cells = texts = list(map(prose if on_page.messages[0] else plain, given))
    numeric, whole = on_page.kinds == ["number"], _width(cells)
    pieces = (each for text in cells for each in (_broken(text).split("\n") if numeric else text.split()))
    words, _, bracket = _broken(heading).partition("\n")
    word = max(_width([*words.split(), bracket], bold=True), _width(list(pieces)))
    least = max(min(word, LONGEST_WORD), whole if numeric and len(cells) > LONG else min(whole / 4, ROOMY))
    return _Column(texts, numeric, least, max(least, whole, _width([heading], bold=True)))


def _broken(text: str) -> str:
    return "\n".join(found.groups()) if (found := _BRACKETED.fullmatch(text)) else text


def _width(texts: Sequence[str], bold: bool = False) -> float:
    """In the figures' font: it is wider than Arial, and stands in for it on machines that have none."""
    return widest(set(texts), FONT_SIZE, bold) + 2 * PADDING + 1


def _part(columns: Sequence[_Column], room: float) -> TablePart:
    """Spare room goes first to the cells that need little to stand on one line, and then to all alike."""
    widths = [each.least for each in columns]
    for wanted in (
        [max(each.least, _width(each.texts[1:])) for each in columns],
        [each.most for each in columns],
    ):
        lacking = sorted(range(len(columns)), key=lambda at: wanted[at] - widths[at])
        for done, at in enumerate(lacking):
            widths[at] += min(wanted[at] - widths[at], (room - sum(widths)) / (len(columns) - done))
    spare = min((room - sum(widths)) / len(widths), AIR)
    widths = [each + spare for each in widths]
    texts = (column.within(width) for column, width in zip(columns, widths, strict=True))
    return TablePart(list(zip(*texts, strict=True)), widths, [each.numeric for each in columns])
