"""A user's DataFrame as a Parquet file, which the workflow reads and checks like any other."""

import base64
import hashlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cohortbench.cohorts.columns import MAX_DECLARED_LEVELS
from cohortbench.config.strict import listed
from cohortbench.errors import UserError
from cohortbench.limits import check_size
from cohortbench.store.layout import FRAMES
from cohortbench.store.writing import write_whole
from cohortbench.words import listing

SUBJECT = "The DataFrame"
_LABELS = b"cohortbench.row_labels"
_UNSTORABLE = (pa.ArrowException, TypeError, ValueError, OverflowError)


def frame_path(results: Path, data_digest: str) -> Path:
    """`init` names a dataset after the start of its file's name."""
    return results / FRAMES / f"patients.{data_digest[:20]}.parquet"


def keep_frame(frame: pd.DataFrame, results: Path) -> Path:
    table, index = as_table(frame), io.BytesIO()
    pq.write_table(_index_table(frame.index), index)
    # Beside the columns and not among them, where the checks would take the labels for a predictor.
    labelled = table.schema.metadata | {_LABELS: base64.b64encode(index.getvalue())}
    content = as_parquet(table.replace_schema_metadata(labelled))
    path = frame_path(results, hashlib.sha256(content).hexdigest())
    if not path.is_file() or path.read_bytes() != content:
        write_whole(path, content)
    return path


def row_labels(path: Path) -> pd.Index:
    """The index of the DataFrame that was kept in this file."""
    stored = base64.b64decode(pq.read_schema(path).metadata[_LABELS])
    return pq.read_table(pa.BufferReader(stored)).to_pandas().index


def as_parquet(table: pa.Table) -> bytes:
    stream = io.BytesIO()
    pq.write_table(table, stream)
    return stream.getvalue()


def as_table(frame: pd.DataFrame) -> pa.Table:
    """A named index comes first among the columns: it may say which rows are one patient."""
    check_size(SUBJECT, rows=len(frame), columns=frame.shape[1])
    if isinstance(frame.columns, pd.MultiIndex):
        raise UserError(f"{SUBJECT} has several rows of column names. Give each column one name.")
    if not frame.size:
        raise UserError(f"{SUBJECT} is empty.")
    frame = frame.rename(columns=str)
    if frame.columns.has_duplicates:
        twice = listing(frame.columns[frame.columns.duplicated()].unique())
        raise UserError(f"{SUBJECT} has duplicate column names: {twice}. Give each column its own name.")
    index = {name: pd.Series(values) for name, values in _named_levels(frame).items()}
    frame = pd.concat([pd.DataFrame(index), frame.reset_index(drop=True)], axis=1) if index else frame
    frame = frame.reset_index(drop=True)
    for name, dtype in frame.dtypes.items():
        if dtype.kind in "Oc" or isinstance(dtype, pd.SparseDtype):
            frame[name] = _storable(frame[name])
    return pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)


def with_declared(frame: pd.DataFrame, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The dataset's settings, and what the DataFrame declares that a Parquet file cannot. The user's win."""
    merged = dict(settings)
    typed = {name for key in ("numeric", "nominal", "ordinal") for name in _names(settings.get(key))}
    ordinal, nominal = {}, []
    for name, column in frame.select_dtypes("category").rename(columns=str).items():
        if name in typed or name == settings.get("outcome"):
            continue
        if column.cat.ordered:
            ordinal[name] = _storable(column).cat.categories.tolist()
        # So many numbers would be read as a measurement. With a level for most rows, they are IDs.
        elif (
            column.cat.categories.dtype.kind in "iuf"
            and MAX_DECLARED_LEVELS < column.nunique() < len(column) / 2
        ):
            nominal.append(name)
    if ordinal:
        given = settings.get("ordinal") or {}
        merged["ordinal"] = {**given, **ordinal} if isinstance(given, Mapping) else [*listed(given), ordinal]
    used = {name for value in settings.values() for name in _names(value)}
    for key, names in (
        ("nominal", nominal),
        ("drop", [name for name in _named_levels(frame) if name not in used]),
    ):
        if names:
            merged[key] = [*listed(settings.get(key)), *names]
    return merged


def _names(setting: Any) -> list[str]:
    """Those that a setting may hold: as a word, in a list, or as keys."""
    return [str(name) for each in listed(setting) for name in (each if isinstance(each, Mapping) else [each])]


def _named_levels(frame: pd.DataFrame) -> dict[str, pd.Index]:
    taken = set(map(str, frame.columns))
    return {
        str(name): frame.index.get_level_values(at)
        for at, name in enumerate(frame.index.names)
        if name is not None and str(name) not in taken
    }


def _storable(column: pd.Series) -> pd.Series:
    """Parquet keeps only categories of text, and only one type in a column."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(dict.fromkeys(map(str, column.cat.categories)))
        texts = column.map(str, na_action="ignore").astype(object)
        return texts.astype(pd.CategoricalDtype(levels, column.cat.ordered))
    try:
        pa.array(column, from_pandas=True)
    except _UNSTORABLE:
        return column.astype(object).map(str, na_action="ignore")
    return column


def _index_table(index: pd.Index) -> pa.Table:
    try:
        return pa.Table.from_pandas(pd.DataFrame(index=index), preserve_index=True)
    except _UNSTORABLE:
        return pa.Table.from_pandas(pd.DataFrame(index=index.map(str)))
