"""The model file: a NumPy archive of plain arrays and one JSON manifest, which is read without pickle."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cohortbench.cohorts.cohort import Column
from cohortbench.engine.final import FinalModel
from cohortbench.methods.portable import pack, unpack
from cohortbench.plan.errors import UserError

FORMAT = 1
HOLDS_PATIENT_ROWS = "The model file holds patient rows. Protect it as you do the data."


@dataclass(frozen=True, eq=False)
class SavedModel:
    """`about` describes the fit for people: docs/models.md lists its fields."""

    model: FinalModel
    columns: tuple[Column, ...]  # those that new patients need
    reading: dict[str, Any]  # missing codes and ranges
    about: dict[str, Any]

    def to_bytes(self) -> bytes:
        tree, arrays = pack(self.model)
        columns = [asdict(column) for column in self.columns]
        manifest = {
            "format": FORMAT,
            "about": self.about,
            "columns": columns,
            "reading": self.reading,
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
        columns = tuple(Column(**each | {"levels": tuple(each["levels"])}) for each in manifest["columns"])
        return SavedModel(unpack(manifest["model"], arrays), columns, manifest["reading"], manifest["about"])
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        raise UserError(f"{path} is not a model saved by `cohortbench fit`, or it is damaged.") from None


def is_model(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()
