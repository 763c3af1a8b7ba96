"""SPSS, Stata and SAS files, through ReadStat. Values that the file declares missing are blank."""

import io
from collections.abc import Callable
from typing import Any

import pyreadstat

from cohortbench.cohorts.readers.frames import to_raw_table
from cohortbench.cohorts.readers.raw import RawTable, Request, opening
from cohortbench.limits import check_size

_FORMATS: dict[str, tuple[Callable[..., Any], str]] = {
    ".sav": (pyreadstat.read_sav, "an SPSS file"),
    ".zsav": (pyreadstat.read_sav, "an SPSS file"),
    ".por": (pyreadstat.read_por, "an SPSS portable file"),
    ".dta": (pyreadstat.read_dta, "a Stata file"),
    ".sas7bdat": (pyreadstat.read_sas7bdat, "a SAS file"),
    ".xpt": (pyreadstat.read_xport, "a SAS transport file"),
}


def read(content: bytes, request: Request) -> RawTable:
    reader, kind = _FORMATS[request.suffix]
    encoding = request.reading.encoding if request.suffix != ".por" else None
    options = {"encoding": encoding} if encoding else {}
    with opening(request, kind):
        _, about = reader(io.BytesIO(content), metadataonly=True, **options)
        check_size(request.file, rows=about.number_rows or 0, columns=about.number_columns or 0)
        frame, about = reader(io.BytesIO(content), **options)
        # Stata's default type has 32 bits; as such it is read back as the decimal that was typed.
        short = [name for name, stored in about.readstat_variable_types.items() if stored == "float"]
        return to_raw_table(
            frame.astype(dict.fromkeys(short, "float32")), about.variable_value_labels, request
        )
