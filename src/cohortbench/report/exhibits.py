"""An exhibit is a table or a figure. Each is saved under a name that any file system accepts."""

import re
from collections.abc import Iterable, Iterator

from cohortbench.digests import digest
from cohortbench.report.figures.figure import Figure
from cohortbench.report.tables.numbers import in_numbers
from cohortbench.report.tables.table import TextTable, as_csv, as_latex, as_markdown

Exhibit = TextTable | Figure


def exhibit_files(exhibits: Iterable[Exhibit]) -> Iterator[tuple[str, str]]:
    """Paths inside a study's folder, with their content."""
    taken: set[str] = set()
    for exhibit in exhibits:
        stem = ("figures/" if isinstance(exhibit, Figure) else "tables/") + file_stem(exhibit.name)
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        if isinstance(exhibit, Figure):
            yield f"{stem}.svg", exhibit.svg
        else:
            yield f"{stem}.md", as_markdown(exhibit)
            yield f"{stem}.csv", as_csv(in_numbers(exhibit))
            yield f"{stem}.tex", as_latex(exhibit)


def file_stem(name: str) -> str:
    """A name that any file system and LaTeX accept. Where it had to change, a hash keeps it distinct."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).lstrip("-")[-120:]
    return name if plain == name else f"{plain}-{digest(name)[:6]}"
