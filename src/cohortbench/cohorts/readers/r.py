"""R data frames (.rds, .rda, .RData), through the rdata package. No R code runs."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import rdata

from cohortbench.cohorts.readers.frames import to_raw_table
from cohortbench.cohorts.readers.raw import RawTable, Request, choose_table, opening


def read(content: bytes, request: Request) -> RawTable:
    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _frame,
        "Date": lambda days, _: pd.to_datetime(_floats(days), unit="D"),
        "POSIXct": _moments,
        "haven_labelled": _labelled,
    }
    with opening(request, "an R data file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # one for every class, such as a tibble, that is read as its parent
        parsed = rdata.parser.parse_data(content, extension=request.suffix)
        objects = rdata.conversion.convert(
            parsed, classes, default_encoding=request.reading.encoding or "utf-8"
        )
        objects = objects if isinstance(objects, dict) else {request.file: objects}
        frames = {str(name): each for name, each in objects.items() if isinstance(each, pd.DataFrame)}
        frame = frames[choose_table(list(frames), list(frames), request, "data frame")]
        return to_raw_table(frame, frame.attrs, request)


def _floats(vector: Any) -> Any:
    return np.ma.filled(np.ma.asarray(vector, dtype=float), np.nan)


def _moments(seconds: Any, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    zone = str(next(iter(attributes.get("tzone", [""])))) or "UTC"
    return pd.to_datetime(_floats(seconds), unit="s", utc=True).tz_convert(zone).tz_localize(None)


@dataclass(frozen=True)
class _Labelled:
    """A vector from R's haven package, with the value labels of the SPSS or Stata file that it came from."""

    vector: Any
    labels: dict[Any, str]


def _labelled(vector: Any, attributes: Mapping[str, Any]) -> _Labelled:
    codes: Any = attributes.get("labels")
    if not hasattr(codes, "coords"):
        return _Labelled(vector, {})
    texts = next(iter(codes.coords.values())).to_numpy().tolist()
    return _Labelled(vector, dict(zip(codes.to_numpy().tolist(), texts, strict=True)))


def _frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    plain = {name: each.vector if isinstance(each, _Labelled) else each for name, each in columns.items()}
    frame = rdata.conversion.DEFAULT_CLASS_MAP["data.frame"](plain, attributes)
    frame.attrs = {str(name): each.labels for name, each in columns.items() if isinstance(each, _Labelled)}
    return frame
