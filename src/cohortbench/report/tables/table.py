"""A table, and the same table as Markdown, CSV, LaTeX and plain text. Users' text stays text in each."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cohortbench.report.tables.latex import latex_text

SETTING = re.compile("`([^`]+)`")  # messages put settings between backticks
Value = str | float | int | None


@dataclass(frozen=True)
class TextTable:
    """`name` is a file name without its ending. None and NaN are shown empty; CSV keeps every digit."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]
    notes: Sequence[str] = ()
    digits: int | Sequence[int] = 3  # decimals shown, for all columns or for each

    def shown(self) -> list[list[str]]:
        digits = [self.digits] * len(self.columns) if isinstance(self.digits, int) else self.digits
        return [
            [_shown(value, places) for value, places in zip(row, digits, strict=True)] for row in self.rows
        ]

    def numeric(self) -> list[bool]:
        return [
            not any(isinstance(row[at], str) and row[at] for row in self.rows)
            for at in range(len(self.columns))
        ]


def as_csv(table: TextTable) -> str:
    stream = io.StringIO()
    rows = ([_in_spreadsheet(value) for value in row] for row in (table.columns, *table.rows))
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def as_markdown(table: TextTable) -> str:
    body = _tabulated(table, "pipe", markdown_text)
    notes = (_note(note, markdown_text, "`{}`".format) for note in table.notes)
    return "\n\n".join([f"**{markdown_text(table.title)}**", body, *notes]) + "\n"


def as_latex(table: TextTable) -> str:
    # Without a row, tabulate would declare no columns, which does not compile.
    body = _tabulated(
        replace(table, rows=table.rows or [[None] * len(table.columns)]), "latex_raw", latex_text
    )
    texts = (
        _note(note, latex_text, lambda setting: f"\\texttt{{{latex_text(setting)}}}") for note in table.notes
    )
    notes = "".join(f"\\par\\footnotesize {text}\n" for text in texts)
    return f"\\begin{{table}}\n\\caption{{{latex_text(table.title)}}}\n{body}\n{notes}\\end{{table}}\n"


def as_text(table: TextTable) -> str:
    return "\n".join([table.title, _tabulated(table, "simple", str), *table.notes])


def markdown_text(text: str) -> str:
    # An underscore inside a word is no emphasis, and method names are full of them.
    special = r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>]"
    escaped = re.sub(special, r"\\\g<0>", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def _note(text: str, escape: Callable[[str], str], code: Callable[[str], str]) -> str:
    """With the settings that it names set as code."""
    pieces = SETTING.split(" ".join(text.split()))
    # Escaping trims, so the spaces around a setting are put back.
    return "".join(
        code(piece) if at % 2 else piece.replace(piece.strip(), escape(piece), 1)
        for at, piece in enumerate(pieces)
    )


def _tabulated(table: TextTable, style: str, escape: Callable[[str], str]) -> str:
    from tabulate import tabulate  # scores.csv is written without it

    rows = [[escape(text) for text in row] for row in table.shown()]
    align = ["right" if numeric else "left" for numeric in table.numeric()] if rows else None
    return tabulate(rows, list(map(escape, table.columns)), style, disable_numparse=True, colalign=align)


def _blank(value: Value) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _shown(value: Value, places: int) -> str:
    return "" if _blank(value) else f"{value:z.{places}f}" if isinstance(value, float) else str(value)


def _in_spreadsheet(value: Value) -> Value:
    """A spreadsheet would run text that starts like a formula. An apostrophe marks it as text."""
    if isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d\s.,()%+-]*(to[\d\s.,()%+-]*)?$)", value):
        return f"'{value}"
    return None if _blank(value) else value
