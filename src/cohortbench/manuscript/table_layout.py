"""Fitting a table to A4: upright if it can be, else sideways, else in parts. Lengths are in points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cohortbench.manuscript.plain_text import plain
from cohortbench.report.figures.lettering import widest
from cohortbench.report.page.layout import _kind as column_kind
from cohortbench.report.tables.table import TextTable

PAGE, MARGIN = (595.3, 841.9), 56.7
UPRIGHT, SIDEWAYS = (side - 2 * MARGIN for side in PAGE)
FONT_SIZE, PADDING = 8.5, 3.5
ARIAL = (
    0.93  # no text is much wider in it than this share of its width in the figures' font, which we measure
)
LONGEST_WORD = 110.0  # a longer one is broken, rather than let it crowd out the other columns
ROOMY = 130.0  # what a column of sentences needs to be read with ease
_BRACKETED = re.compile(r"([<>−+-]?[\d.,∞]+%?) (\((?:[\d.,%∞−+-]| to )+\))")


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
        """An interval that does not fit goes below its estimate whole."""
        if width >= _width(self.texts[1:]) - 0.01:
            return list(self.texts)
        return ["\n".join(_pieces(text)) if _BRACKETED.fullmatch(text) else text for text in self.texts]


def lay_out(table: TextTable) -> TableLayout:
    by_column = zip(table.columns, *table.shown(), strict=True)
    columns = [
        _column([*map(plain, texts)], at > 0 and _holds_numbers(texts[1:]))
        for at, texts in enumerate(by_column)
    ]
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


def _column(texts: Sequence[str], numeric: bool) -> _Column:
    heading, *cells = texts
    word = max(_width(heading.split(), bold=True), _width([each for text in cells for each in _pieces(text)]))
    whole = _width(cells)
    least = max(min(word, LONGEST_WORD), min(whole / 4, ROOMY))
    return _Column(texts, numeric, least, max(least, whole, _width([heading], bold=True)))


def _holds_numbers(cells: Sequence[str]) -> bool:
    return column_kind(list(cells)) == "number"


def _pieces(text: str) -> Sequence[str]:
    """Between which a line may break."""
    return found.groups() if (found := _BRACKETED.fullmatch(text)) else text.split()


def _width(texts: Sequence[str], bold: bool = False) -> float:
    return ARIAL * widest(set(texts), FONT_SIZE, bold) + 2 * PADDING + 1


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
    spare = (min(room, max(sum(widths), UPRIGHT)) - sum(widths)) / len(widths)
    widths = [each + spare for each in widths]
    texts = (column.within(width) for column, width in zip(columns, widths, strict=True))
    return TablePart(list(zip(*texts, strict=True)), widths, [each.numeric for each in columns])
