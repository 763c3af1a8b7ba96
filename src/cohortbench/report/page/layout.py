"""What a page is made of, and how it shows tables and figures."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from cohortbench.report.exhibits import Exhibit, file_stem
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.style import WIDTH
from cohortbench.report.tables.table import TextTable

MOST_ROWS, MOST_COLUMNS = 400, 40  # of a table on the page; its files are whole
_MESSAGES = ("Reason", "Why", "Not available")  # headings over our own sentences, which may name settings
_FIGURES = re.compile(r"(|[<>]?[−+-]?[\d.,]+%?([ \d.,%()/±−+-]|to)*|masked|undefined)")


@dataclass(frozen=True)
class Section:
    """It starts folded under its title, and its `details` are folded once more."""

    title: str
    exhibits: Sequence[Exhibit] = ()
    details: Sequence[Exhibit] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class ShownTable:
    title: str
    columns: Sequence[str]
    rows: list[list[str]]
    kinds: list[str]  # for each column, its class in the style sheet
    letters: list[int]  # for each column, the width that it needs on paper
    messages: list[bool]  # for each column
    notes: list[str]


@dataclass(frozen=True)
class ShownFigure:
    title: str
    caption: str
    svg: Markup
    points: float  # its width

    @property
    def wide(self) -> bool:
        return self.points > WIDTH


def filled(exhibits: Iterable[Exhibit | None]) -> list[Exhibit]:
    return [each for each in exhibits if isinstance(each, Figure) or (each and each.rows)]


def shown(exhibit: Exhibit) -> ShownTable | ShownFigure:
    return _shown_table(exhibit) if isinstance(exhibit, TextTable) else _shown_figure(exhibit)


def _shown_table(table: TextTable) -> ShownTable:
    rows = [row[:MOST_COLUMNS] for row in table.shown()[:MOST_ROWS]]
    columns, notes = table.columns[:MOST_COLUMNS], list(table.notes)
    if len(rows) < len(table.rows) or len(columns) < len(table.columns):
        notes.append(f"This table is cut short. All of it is in tables/{file_stem(table.name)}.csv.")
    kinds = [_kind([row[at] for row in rows]) for at in range(len(columns))]
    letters = [_letters(texts) for texts in zip(columns, *rows, strict=True)]
    messages = [heading in _MESSAGES for heading in columns]
    return ShownTable(table.title, columns, rows, kinds, letters, messages, notes)


def _letters(texts: Sequence[str]) -> int:
    """The longest word, if it is of ordinary length, and two letters for the cell's padding."""
    longest = max(map(len, " ".join(texts).split()), default=1)
    return min(longest, 16) + 2


def _kind(texts: list[str]) -> str:
    if all(map(_FIGURES.fullmatch, texts)):
        return "number"
    return "long" if max(map(len, texts)) > 36 else "text"


def _shown_figure(figure: Figure) -> ShownFigure:
    points = float(figure.svg.partition(' viewBox="0 0 ')[2].split(maxsplit=1)[0])
    return ShownFigure(figure.title, figure.caption, Markup(figure.svg), points)
