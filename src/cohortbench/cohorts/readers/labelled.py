"""SPSS, Stata and SAS files, through ReadStat. Values that the file declares missing are blank."""

import io
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from cohortbench.arrays import Floats
from cohortbench.cohorts.readers.declared import DAY, DeclaredColumn, clock_times, moments, to_raw_table
from cohortbench.cohorts.readers.raw import RawTable, Request, choose_table, opening
from cohortbench.limits import check_size

Dates = dict[
    str, Callable[[Floats], pa.Array]
]  # by the pattern of a display format, which alone marks a date


def _since_1960(seconds: float) -> Callable[[Floats], pa.Array]:
    return lambda numbers: moments(numbers * seconds, "1960-01-01")


def _periods(in_a_year: int) -> Callable[[Floats], pa.Array]:
    """Stata counts weeks, months, quarters or halves from 1960. Each is given its first day."""

    def first_days(numbers: Floats) -> pa.Array:
        years, period = np.divmod(np.nan_to_num(numbers).clip(-1e6, 1e6).astype(np.int64), in_a_year)
        weeks = in_a_year == 52
        months = (12 * (years - 10) + (0 if weeks else period * (12 // in_a_year))).astype("datetime64[M]")
        seconds = months.astype("datetime64[s]").astype(np.int64) + weeks * 7 * DAY * period
        return moments(np.where(np.isnan(numbers), np.nan, seconds))

    return first_days


_SPSS: Dates = {
    r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR": lambda seconds: moments(seconds, "1582-10-14"),
    r"[DM]?TIME": clock_times,
}
_STATA: Dates = {
    r"%-?t[cC]": _since_1960(1e-3),
    r"%-?(t?d|tb)": _since_1960(DAY),  # a business calendar's days are no dates, but no measurement either
    **{f"%-?t?{unit}": _periods(count) for unit, count in {"w": 52, "m": 12, "q": 4, "h": 2}.items()},
}
_SAS: Dates = {
    r"DATETIME|DATEAMPM|MDYAMPM|DT[DMWY]|NLDATM|EURDFDT|(E|B|IS)8601D[TNZX]": _since_1960(1),
    r"TIME|TOD\d*$|HHMM|MMSS|HOUR\d*$|NLTIM|(E|B|IS)8601(T|LZ)": clock_times,
    r"DATE|DDMMYY|MMDDYY|MMYY|YY[MQW]|MONYY|W(EEK|ORD)DAT|JUL(IAN|DAY)|NLDATE|EURDF|(E|B|IS)8601DA"
    r"|(DAY|MONTH|YEAR|QTRR?|WEEKDAY|WEEK[UVW]|DOWNAME|MONNAME)\d*$": _since_1960(DAY),
}
_FORMATS: dict[str, tuple[Callable[..., Any], str, Dates]] = {
    ".sav": (pyreadstat.read_sav, "an SPSS file", _SPSS),
    ".zsav": (pyreadstat.read_sav, "an SPSS file", _SPSS),
    ".por": (pyreadstat.read_por, "an SPSS portable file", _SPSS),
    ".dta": (pyreadstat.read_dta, "a Stata file", _STATA),
    ".sas7bdat": (pyreadstat.read_sas7bdat, "a SAS file", _SAS),
    ".xpt": (pyreadstat.read_xport, "a SAS transport file", _SAS),
}
_RECORD = 80  # bytes, in a transport file


def read(content: bytes, request: Request) -> RawTable:
    reader, kind, dates = _FORMATS[request.suffix]
    encoding = request.reading.encoding if request.suffix != ".por" else None
    options = {"encoding": encoding} if encoding else {}
    with opening(request, kind):
        content = _one_member(content, request) if request.suffix == ".xpt" else content
        _, about = reader(io.BytesIO(content), metadataonly=True, **options)
        check_size(request.file, rows=about.number_rows or 0, columns=about.number_columns or 0)
        frame, about = reader(io.BytesIO(content), disable_datetime_conversion=True, **options)
    columns = []
    for name, series in frame.items():
        cells, shown_as = pa.array(series, from_pandas=True), about.original_variable_types.get(name) or ""
        convert = next(
            (each for pattern, each in dates.items() if re.match(pattern, shown_as.rstrip("."), re.I)), None
        )
        labels = about.variable_value_labels.get(name, {})
        if convert and about.readstat_variable_types[name] != "string":
            cells, labels = convert(series.to_numpy(float, na_value=np.nan)), {}
        elif about.readstat_variable_types[name] == "float":
            # Stata's default type has 32 bits; as such it is read back as the decimal that was typed.
            cells = cells.cast(pa.float32())
        columns.append(DeclaredColumn(name, cells, about.column_names_to_labels.get(name), labels))
    return to_raw_table(columns)


def _one_member(content: bytes, request: Request) -> bytes:
    """A transport file may hold several data sets, and ReadStat would read the next as rows of the first."""
    found = re.finditer(rb"HEADER RECORD\*{7}MEMB(ER|V8)", content)
    starts = [each.start() for each in found if each.start() % _RECORD == 0]
    if len(starts) < 2:
        return content
    members = {}
    for start, end in pairwise([*starts, len(content)]):
        name = content[start + 2 * _RECORD + 8 :][: 32 if content[start + 24 : start + 26] == b"V8" else 8]
        members[name.decode("latin-1").strip()] = content[start:end]
    return content[: starts[0]] + members[choose_table(list(members), list(members), request, "table")]
