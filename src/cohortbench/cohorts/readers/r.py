"""R data frames (.rds, .rda, .RData), parsed by the rdata package. No R code runs.

Only the chosen data frame is converted, column by column. A class changes what a vector's numbers mean, so a
column of a class that is not listed here is not read.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import rdata
from rdata.parser import RObject, RObjectType

from cohortbench.arrays import Floats
from cohortbench.cohorts.readers.declared import DAY, DeclaredColumn, clock_times, moments, to_raw_table
from cohortbench.cohorts.readers.raw import RawTable, Request, choose_table, opening
from cohortbench.errors import UserError

# These describe their numbers, or are parents of the classes that `_Reader.column` converts.
_PLAIN = {
    *(
        "numeric",
        "double",
        "integer",
        "character",
        "logical",
        "AsIs",
        "labelled",
        "units",
        "ts",
        "matrix",
        "array",
    ),
    *(
        "haven_labelled",
        "haven_labelled_spss",
        "labelled_spss",
        "vctrs_vctr",
        "noquote",
        "glue",
        "impute",
        "avector",
    ),
}
_DAYS_IN = {"secs": 1 / DAY, "mins": 1 / 1440, "hours": 1 / 24, "days": 1.0, "weeks": 7.0}
_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)


def read(content: bytes, request: Request) -> RawTable:
    with opening(request, "an R data file"):
        try:
            parsed = rdata.parser.parse_data(content, extension=request.suffix)
        except (ValueError, NotImplementedError) as failure:
            if "RObjectType" not in str(failure):
                raise
            raise UserError(
                f"{request.file} holds an object, such as a fitted model or a function, that only R can "
                "read. Save the "
                'data frame alone, as in saveRDS(patients, "patients.rds").'
            ) from None
        reader = _Reader(request.reading.encoding or parsed.extra.encoding or "utf-8")
        is_workspace = parsed.object.info.type == RObjectType.LIST
        objects = dict(reader.pairs(parsed.object)) if is_workspace else {request.file: parsed.object}
        frames = {name: each for name, each in objects.items() if "data.frame" in reader.classes(each)}
        frame = frames[choose_table(list(frames), list(frames), request, "data frame")]
        attributes = dict(reader.pairs(frame.attributes))
        names, rows = reader.listed(attributes, "names"), _row_count(attributes["row.names"])
        return to_raw_table([reader.column(*each, rows) for each in zip(names, frame.value, strict=True)])


def _row_count(names: RObject) -> int:
    """R writes 1 to n as NA and -n."""
    compact = names.info.type == RObjectType.INT and len(names.value) == 2 and np.ma.is_masked(names.value[0])
    return abs(int(names.value[1])) if compact else len(names.value)


class _Reader:
    def __init__(self, encoding: str) -> None:
        self._encoding = "utf-8" if encoding.upper() == "ANSI_X3.4-1968" else encoding

    def pairs(self, node: RObject | None) -> Iterator[tuple[str, RObject]]:
        """The named items of a pair list, as attributes and workspaces are."""
        while node is not None and node.info.type == RObjectType.LIST and node.tag is not None:
            yield self._text((node.tag.referenced_object or node.tag).value) or "", node.value[0]
            node = node.value[1]

    def classes(self, node: RObject) -> list[str]:
        return self.listed(dict(self.pairs(node.attributes)), "class")

    def listed(self, attributes: Mapping[str, RObject], name: str) -> list[Any]:
        node = attributes.get(name)
        return self._vector(node).to_pylist() if node and node.info.type in _VECTORS else []

    def column(self, name: str, node: RObject, rows: int) -> DeclaredColumn:
        attributes, classes = dict(self.pairs(node.attributes)), self.classes(node)
        label = next((str(each) for each in self.listed(attributes, "label")), None)
        units = next(iter(self.listed(attributes, "units")), None)
        found = DeclaredColumn(name, pa.nulls(rows), label and (f"{label} ({units})" if units else label))
        if node.info.type not in _VECTORS or len(node.value) != rows:
            return replace(found, unread=f"of R's class {classes[0]}" if classes else "a list or matrix")
        if "integer64" in classes:
            whole = np.ma.getdata(node.value).astype(np.float64).view(np.int64)
            return replace(found, cells=pa.array(whole, mask=whole == np.iinfo(np.int64).min))
        cells = self._vector(node)
        if "factor" in classes:
            levels = pa.array(self.listed(attributes, "levels"), pa.string())
            return replace(found, cells=levels.take(pc.subtract(cells, 1)), is_factor=True)
        if (times := self._times(cells, classes, attributes)) is not None:
            return replace(found, cells=times)
        if unknown := [each for each in classes if each not in _PLAIN]:
            return replace(found, unread=f"of R's class {unknown[0]}")
        codes = attributes.get("labels")
        texts = self.listed(dict(self.pairs(codes.attributes)), "names") if codes else []
        labels = dict(zip(self.listed(attributes, "labels"), texts, strict=False))
        labels.pop(None, None)
        return replace(found, cells=self._without_declared(cells, attributes), value_labels=labels)

    def _times(
        self, cells: pa.Array, classes: list[str], attributes: Mapping[str, RObject]
    ) -> pa.Array | None:
        if "Date" in classes:
            return moments(_floats(cells) * DAY)
        if "POSIXct" in classes:
            zone = next(iter(self.listed(attributes, "tzone")), "") or "UTC"
            return pc.local_timestamp(moments(_floats(cells)).cast(pa.timestamp("s", zone)))
        if "hms" in classes or "ITime" in classes:
            return clock_times(_floats(cells))
        if "difftime" in classes:
            return pa.array(_floats(cells) * _DAYS_IN[self.listed(attributes, "units")[0]])
        return None

    def _without_declared(self, cells: pa.Array, attributes: Mapping[str, RObject]) -> pa.Array:
        """haven keeps the values that SPSS declared missing."""
        if codes := self.listed(attributes, "na_values"):
            cells = pc.if_else(pc.is_in(cells, pa.array(codes).cast(cells.type)), None, cells)
        if bounds := self.listed(attributes, "na_range"):
            cells = pc.if_else(
                pc.and_(pc.greater_equal(cells, bounds[0]), pc.less_equal(cells, bounds[1])), None, cells
            )
        return cells

    def _vector(self, node: RObject) -> pa.Array:
        if node.info.type == RObjectType.STR:
            return pa.array([self._text(each) for each in node.value], pa.string())
        values = np.ma.getdata(node.value)
        return pa.array(values, mask=np.ma.getmaskarray(node.value) | np.isnan(values))

    def _text(self, node: RObject) -> str | None:
        text = rdata.conversion.convert_char(
            node, default_encoding=self._encoding, force_default_encoding=False
        )
        return text.decode(self._encoding) if isinstance(text, bytes) else text


def _floats(cells: pa.Array) -> Floats:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
