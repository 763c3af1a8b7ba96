"""Parquet, through Arrow."""

import pyarrow as pa
import pyarrow.parquet

from cohortbench.cohorts.readers.raw import RawTable, Request, opening
from cohortbench.limits import check_size


def read(content: bytes, request: Request) -> RawTable:
    with opening(request, "a Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        check_size(request.file, rows=file.metadata.num_rows, columns=file.metadata.num_columns)
        table = file.read(use_threads=False)
    categorical = frozenset(field.name for field in table.schema if pa.types.is_dictionary(field.type))
    # pandas stores its row labels under such a name.
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return RawTable(names, table.columns, categorical=categorical)
