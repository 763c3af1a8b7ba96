"""From the bytes of a file to `Records`. The format follows from the file's suffix."""

import gzip
import io
import zlib
from collections.abc import Collection
from importlib import import_module
from pathlib import Path, PurePath

from cohortbench.cohorts.readers.raw import Request, to_records
from cohortbench.cohorts.records import Records
from cohortbench.config.datasets import Reading
from cohortbench.errors import UserError
from cohortbench.limits import MAX_BYTES, check_size
from cohortbench.plan.sources import TEXT_SUFFIXES, check_file

# Suffix: the module that reads it, imported only when needed.
READERS = {
    **dict.fromkeys(TEXT_SUFFIXES, "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    ".arff": "arff",
    **dict.fromkeys((".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"), "labelled"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "r"),
}


def file_bytes(path: Path) -> bytes:
    try:
        check_file(path)
        return path.read_bytes()
    except OSError as failure:
        raise UserError(f"Cannot read {path}: {failure.strerror}.") from None


def read_records(
    content: bytes,
    file: str,
    reading: Reading,
    expected: Collection[str] = (),
    *,
    verbatim: bool = False,
    nominal: Collection[str] = (),
) -> Records:
    """`expected` names columns that the header should have, which tells it from a title above it."""
    suffix = PurePath(file).suffix.lower()
    if suffix == ".gz":
        return read_records(
            _unzipped(content, file),
            PurePath(file).stem,
            reading,
            expected,
            verbatim=verbatim,
            nominal=nominal,
        )
    if suffix not in READERS:
        raise UserError(
            f"Cannot tell the format of {file} from its name. Known endings: {' '.join(READERS)}."
        )
    if not content:
        raise UserError(f"{file} is empty. Export the table again.")
    request = Request(file, suffix, reading, tuple(expected), verbatim, tuple(nominal))
    return to_records(import_module(f"{__name__}.{READERS[suffix]}").read(content, request), request)


def _unzipped(content: bytes, file: str) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            size = 0
            while size <= MAX_BYTES and (block := stream.read(1 << 24)):
                size += len(block)
        check_size(f"Unzipped, {file}", size=size)
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as failure:
        raise UserError(f"{file} is damaged, or is not a gzip file ({failure}).") from None
