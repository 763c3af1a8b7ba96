"""What the model job leaves for the report and for `fit`: the model file, and its appraisal beside it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from cohortbench.appraisal.parts import Appraisal
from cohortbench.errors import UserError
from cohortbench.models.model_file import SavedModel, read_model
from cohortbench.plan.studies import Study
from cohortbench.store.records import DamagedError
from cohortbench.store.sealed import read_sealed, write_sealed
from cohortbench.store.writing import write_whole


@dataclass(frozen=True, eq=False)
class Appraised:
    saved: SavedModel
    appraisal: Appraisal


def write_appraised(path: Path, appraised: Appraised | None) -> list[Path]:
    """None says that there is no model to recommend. Returns the files."""
    if appraised:
        write_whole(path.with_suffix(".model"), appraised.saved.to_bytes())
    # As text, since a sealed file would make null of an infinite limit.
    write_sealed(path, {"appraisal": appraised and json.dumps(asdict(appraised.appraisal))})
    return [path, *[path.with_suffix(".model")] * bool(appraised)]


def read_appraised(study: Study) -> dict[str, Appraised]:
    """By dataset, for those that have a model."""
    return {each.name: found for each in study.with_models if (found := _read(study.appraisal_file(each)))}


def _read(path: Path) -> Appraised | None:
    if (content := read_sealed(path)) is None:
        raise DamagedError(path)
    if content["appraisal"] is None:
        return None
    try:
        saved = read_model(path.with_suffix(".model"))
    except (UserError, OSError):
        raise DamagedError(path) from None
    return Appraised(saved, TypeAdapter(Appraisal).validate_python(json.loads(content["appraisal"])))
