"""WEKA's ARFF: attribute declarations, then comma-separated rows.

SciPy's reader takes neither string attributes nor accents, so the rows go through the csv module.
"""

import csv
import re

import numpy as np
import pyarrow as pa

from cohortbench.cohorts.readers.raw import RawTable, Request, opening
from cohortbench.errors import UserError
from cohortbench.limits import check_size

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:(['"])((?:\\.|.)*?)\1|([^\s{]+))\s*(.*)""", re.IGNORECASE)
_FIRST_QUOTE = re.compile(r"""(?:^|,)\s*(['"])""")


def read(content: bytes, request: Request) -> RawTable:
    with opening(request, "an ARFF file"):
        text = content.decode(request.reading.encoding or "utf-8").removeprefix("\ufeff")
    lines = [(number, line.strip()) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("%")]
    start = next((at for at, (_, line) in enumerate(lines) if line.casefold() == "@data"), None)
    attributes = [found for _, line in lines[:start] if (found := _ATTRIBUTE.fullmatch(line))]
    if start is None or not attributes:
        raise UserError(f"{request.file} is not an ARFF file: it needs @attribute lines and a @data line.")
    names = [re.sub(r"\\(.)", r"\1", found[2] or found[3] or "") for found in attributes]
    lines = lines[start + 1 :]
    check_size(request.file, rows=len(lines), columns=len(names))
    with opening(request, "an ARFF file"):
        rows = [_cells(line, number, len(names), request) for number, line in lines]
    return RawTable(
        names,
        [pa.array([row[at] for row in rows], pa.string()) for at in range(len(names))],
        np.array([number for number, _ in lines], dtype=np.int64),
        frozenset(name for name, found in zip(names, attributes, strict=True) if found[4].startswith("{")),
    )


def _cells(line: str, number: int, width: int, request: Request) -> list[str]:
    if line.startswith("{"):
        raise UserError(f"{request.file} is sparse ARFF. Save it as ordinary ARFF or as CSV.")
    quote = found[1] if (found := _FIRST_QUOTE.search(line)) else "'"
    cells = next(csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True))
    if len(cells) > width and not "".join(cells[width:]).strip():
        return cells[:width]  # WEKA ignores a comma at the end
    if len(cells) != width:
        raise UserError(
            f"{request.file} declares {width} attributes, but row {number} has {len(cells)} cells. Give "
            "every row one cell per attribute, and put quotes around a value that contains a comma."
        )
    return cells
