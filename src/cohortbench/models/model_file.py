"""The model file: a NumPy archive of plain arrays and one JSON manifest, which is read without pickle."""

import io
import json
import re
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from cohortbench.cohorts.cohort import Column
from cohortbench.config.datasets import Reading
from cohortbench.errors import UserError
from cohortbench.methods.formula import Formula
from cohortbench.methods.sums import NoFormula, Sum, Sums
from cohortbench.models import format_1
from cohortbench.models.final import FinalModel
from cohortbench.models.packing import pack, unpack
from cohortbench.models.points import PointsChart

FORMAT = 2
HOLDS_PATIENT_ROWS = "The model file holds patient rows. Protect it as you do the data."
NO_RANGES = "The model holds no ranges, so other units and impossible values go unnoticed. Fit it again."
_COLUMNS = TypeAdapter(tuple[Column, ...])


@dataclass(frozen=True)
class About:
    """The fit, described for people. docs/models.md explains the fields."""

    pipeline: str
    settings: dict[str, Any]
    dataset: str
    data_digest: str
    rows: int
    events: int
    outcome: str
    event: list[str]
    threshold: float
    recalibrated: bool
    holds_patient_rows: bool
    versions: dict[str, str | None]
    nested_auc: dict[str, float] | None
    warnings: list[str]
    cautions: list[str] = field(default_factory=list)
    validation: dict[str, Any] | None = None  # of a recommended model: `model` of summary.json
    horizon: str | None = None  # with its unit
    event_rate: float | None = None  # of the rows fitted to, the censored allowed for
    points: PointsChart | None = None
    risk_groups: tuple[float, ...] = ()  # the study's own cut points
    event_label: str = ""  # the event in words
    # For `validate`: how the outcome was read, and the rounded median of the follow-up.
    outcome_settings: dict[str, Any] = field(default_factory=dict)
    typical_time: float | None = None
    updated_on: tuple[str, ...] = ()  # the hashes of the files that recalibrated it

    @property
    def name(self) -> str:
        """The classifier alone, if the pipeline has nothing else."""
        return re.sub(r"^none \+ (.*?) \+ none", r"\1", self.pipeline)

    @property
    def predicts(self) -> str:
        coded = f"'{self.outcome}' = {' or '.join(self.event)}"
        event = f"{self.event_label} ({coded})" if self.event_label else coded
        return event + f" within {self.horizon}" * bool(self.horizon)


_ABOUT = TypeAdapter(About)


@dataclass(frozen=True, eq=False)
class SavedModel:
    model: FinalModel
    columns: tuple[Column, ...]  # those that new patients need
    reading: Reading  # what carries over to their file
    about: About

    @property
    def inputs(self) -> Sums:
        """What the model is given: each column's number, or the position of its level."""
        return [Sum.of_column(at, len(column.levels)) for at, column in enumerate(self.columns)]

    @cached_property
    def formula(self) -> Formula | None:
        try:
            return self.model.formula(self.inputs)
        except NoFormula:
            return None

    @property
    def cautions(self) -> list[str]:
        """To be repeated wherever the model is used."""
        unchecked = any(each.kind == "numeric" for each in self.columns) and not any(
            each.span for each in self.columns
        )
        return [
            *self.about.cautions,
            *[NO_RANGES] * unchecked,
            *[HOLDS_PATIENT_ROWS] * self.about.holds_patient_rows,
        ]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def to_bytes(self) -> bytes:
        tree, arrays = pack(self.model)
        manifest = {
            "format": FORMAT,
            "about": asdict(self.about),
            "columns": [asdict(column) for column in self.columns],
            "reading": self.reading.model_dump(mode="json"),
            "model": tree,
        }
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("model.json", json.dumps(manifest, ensure_ascii=False, indent=1))
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        return stream.getvalue()


def read_model(path: Path) -> SavedModel:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("model.json"))
            if manifest["format"] > FORMAT:
                raise UserError(f"{path} was saved by a later version of cohortbench. Upgrade to read it.")
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            arrays = {
                name[:-4]: np.load(io.BytesIO(archive.read(name)), allow_pickle=False) for name in names
            }
        model = unpack(manifest["model"], arrays, format_1.upgraded if manifest["format"] == 1 else None)
        columns, reading = _COLUMNS.validate_python(manifest["columns"]), Reading(**manifest["reading"])
        return SavedModel(model, columns, reading, _ABOUT.validate_python(manifest["about"]))
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        raise UserError(f"{path} is not a model saved by `cohortbench fit`, or it is damaged.") from None


def is_model(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()
