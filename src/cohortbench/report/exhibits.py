"""An exhibit is a table or a figure. Each is saved under a name that any file system accepts."""

import re
from collections.abc import Callable, Iterable, Iterator

from cohortbench.digests import digest
from cohortbench.report.figures.figure import Figure
from cohortbench.report.tables.numbers import in_numbers
from cohortbench.report.tables.table import TextTable, as_csv, as_latex, as_markdown

Exhibit = TextTable | Figure
TABLE_FORMATS: dict[str, tuple[str, Callable[[TextTable], str]]] = {  # by ending: its name and its writer
    "csv": ("CSV", lambda table: as_csv(in_numbers(table))),
    "md": ("Markdown", as_markdown),
    "tex": ("LaTeX", as_latex),
}


def exhibit_files(exhibits: Iterable[Exhibit]) -> Iterator[tuple[str, str]]:
    """Paths inside a study's folder, with their content."""
    every = list(exhibits)
    for exhibit, stem in zip(every, exhibit_stems(every), strict=True):
        if isinstance(exhibit, Figure):
            yield f"{stem}.svg", exhibit.svg
        else:
            yield from ((f"{stem}.{ending}", write(exhibit)) for ending, (_, write) in TABLE_FORMATS.items())


def exhibit_stems(exhibits: Iterable[Exhibit]) -> Iterator[str]:
    """A path without its ending for each, distinct even where a file system ignores case."""
    taken: set[str] = set()
    for exhibit in exhibits:
        stem = ("figures/" if isinstance(exhibit, Figure) else "tables/") + file_stem(exhibit.name)
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        yield stem


def file_stem(name: str) -> str:
    """A name that any file system and LaTeX accept. Where it had to change, a hash keeps it distinct."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).lstrip("-")[-120:]
    return name if plain == name else f"{plain}-{digest(name)[:6]}"
