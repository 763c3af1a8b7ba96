"""A saved model, used from Python."""

import os
import warnings
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cohortbench.cohorts.readers import file_bytes
from cohortbench.errors import UserError
from cohortbench.interface.frames import SUBJECT, as_parquet, as_table
from cohortbench.models.model_file import SavedModel, is_model, read_model
from cohortbench.models.predicting import new_patients, risks_of
from cohortbench.store.writing import write_whole


class Model:
    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved

    @property
    def columns(self) -> list[str]:
        """Those that new patients need."""
        return self._saved.names

    @property
    def cautions(self) -> list[str]:
        return self._saved.cautions

    @property
    def about(self) -> dict[str, Any]:
        """The pipeline, its patients, its cut-off and how well it did."""
        return asdict(self._saved.about)

    def predict(
        self,
        patients: pd.DataFrame | str | os.PathLike[str],
        *,
        id: str | None = None,
        same_units: Collection[str] = (),
        reasons: bool = False,
        **layout: str,
    ) -> pd.DataFrame:
        """The columns of `cohortbench predict`, with the DataFrame's own index. Its notes are warnings.

        `layout` has a file's `encoding`, `sheet`, `separator` and `decimal`.
        """
        saved, is_frame = self._saved, isinstance(patients, pd.DataFrame)
        content, file = _as_file(patients)
        records = new_patients(saved, content, file, **layout)
        vouched = [same_units] if isinstance(same_units, str) else list(same_units)
        risks = risks_of(saved, records, SUBJECT if is_frame else file, vouched, reasons)
        rows = risks.records.row_numbers
        result = pd.DataFrame({"row": rows} | risks.columns).astype({"risk": float, "class": "Int64"})
        if id is not None:
            ids = risks.records.column(id, "id")
            result.insert(1, ids.name + "_" * (ids.name in result), list(map(ids.text, range(len(ids)))))
        for note in (*risks.notes, *saved.cautions):
            warnings.warn(note, stacklevel=2)
        return result.set_axis(patients.index[rows - 1]) if isinstance(patients, pd.DataFrame) else result

    def save(self, path: str | os.PathLike[str]) -> None:
        """For `load_model` and `cohortbench predict`."""
        if (file := Path(path).expanduser()).exists() and not is_model(file):
            raise UserError(f"{file} exists and is not a model. Choose another name.")
        write_whole(file, self._saved.to_bytes())

    def __repr__(self) -> str:
        about = self._saved.about
        fitted = f"{about.pipeline}, fitted on {about.rows:,} rows of {about.dataset}."
        return "\n".join([fitted, f"Class 1 is a risk above {about.threshold:.3g}.", *self.cautions])


def load_model(path: Path) -> Model:
    try:
        return Model(read_model(path.expanduser()))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def _as_file(patients: object) -> tuple[bytes, str]:
    if isinstance(patients, str | os.PathLike):
        return file_bytes(path := Path(patients).expanduser()), path.name
    if not isinstance(patients, pd.DataFrame):
        raise UserError(
            f"Expected a pandas DataFrame or the path of a file, not a {type(patients).__name__}."
        )
    # With its number before it, no row is passed over as empty or as a total.
    numbered = as_table(patients).add_column(0, "", pa.array(np.arange(len(patients))))
    return as_parquet(numbered), "DataFrame.parquet"
