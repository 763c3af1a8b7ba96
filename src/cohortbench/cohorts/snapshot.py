"""A checked `Cohort` on disk, so that a file is read once and every job gets the same arrays."""

import json
import zipfile
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cohortbench.cohorts.cohort import Categories, CensoringColumn, ClinicalScore, Cohort, Column, Horizon
from cohortbench.fingerprints import fingerprint
from cohortbench.outcomes import FollowUp, Outcome
from cohortbench.plan.cohort_specs import Checked, CohortSize, CohortSpec
from cohortbench.store.records import DamagedError
from cohortbench.store.sealed import write_sealed
from cohortbench.store.writing import writing

_CLASSES = {
    kind.__name__: kind
    for kind in (Cohort, Column, Categories, ClinicalScore, Outcome, FollowUp, Horizon, CensoringColumn)
}


def write_snapshot(cohort_spec: CohortSpec, cohort: Cohort) -> None:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = value
            return {"array": name}
        if is_dataclass(value):
            state = {each.name: plain(getattr(value, each.name)) for each in fields(value)}
            return {"class": type(value).__name__, "state": state}
        if isinstance(value, dict):
            return {"mapping": {key: plain(item) for key, item in value.items()}}
        return [plain(item) for item in value] if isinstance(value, tuple) else value

    arrays["description"] = np.frombuffer(json.dumps(plain(cohort)).encode(), np.uint8)
    with writing(cohort_spec.snapshot) as stream:
        np.savez(stream, **arrays)
    write_sealed(cohort_spec.findings_file, asdict(checked(cohort_spec, cohort)))


def read_snapshot(cohort_spec: CohortSpec) -> Cohort:
    return read_cohort(cohort_spec.snapshot)


def read_cohort(snapshot: Path) -> Cohort:
    def built(node: Any) -> Any:
        match node:
            case {"array": name}:
                return arrays[name]
            case {"class": name, "state": state}:
                return _CLASSES[name](**{key: built(item) for key, item in state.items()})
            case {"mapping": items}:
                return {key: built(item) for key, item in items.items()}
        return tuple(map(built, node)) if isinstance(node, list) else node

    try:
        with np.load(snapshot, allow_pickle=False) as arrays:
            return built(json.loads(arrays["description"].tobytes()))
    except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
        raise DamagedError(snapshot) from None


def checked(cohort_spec: CohortSpec, cohort: Cohort) -> Checked:
    columns = [(each.name, each.kind, len(each.levels), each.always_keep) for each in cohort.columns]
    deciding = cohort.x, cohort.outcome, columns, cohort.groups, cohort.partition, cohort.censoring_by
    return Checked(fingerprint(deciding).hex()[:20], size_of(cohort_spec, cohort))


def size_of(cohort_spec: CohortSpec, cohort: Cohort) -> CohortSize:
    sides = cohort.partition
    development = cohort.y if sides is None or cohort_spec.site else cohort.y[sides.codes == 0]
    widths = [len(c.levels) if c.kind == "nominal" and len(c.levels) > 2 else 1 for c in cohort.columns]
    return CohortSize(
        rows=len(cohort.x),
        development_rows=len(development),
        columns=len(cohort.columns),
        encoded_columns=sum(widths),
        most_levels=max(widths),
        test_sets=len(sides.names) - (not cohort_spec.site) if sides else 0,
        rarer_share=float(min(development.mean(), 1 - development.mean())),
    )
