"""A `Cohort` as bytes, so that a file is read and checked once and every job gets the same arrays.

The bytes are a row of NumPy `.npy` records: a JSON description first, then the arrays that it refers to.
"""

import io
import json
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import ClinicalScore, Cohort, Column, Labels


def to_bytes(cohort: Cohort) -> bytes:
    arrays: list[NDArray[Any]] = []

    def stored(array: NDArray[Any]) -> int:
        arrays.append(np.ascontiguousarray(array))
        return len(arrays) - 1

    def labels(each: Labels) -> list[Any]:
        return [each.names, stored(each.codes)]

    description = {
        "name": cohort.name,
        "x": stored(cohort.x),
        "y": stored(cohort.y),
        "columns": [asdict(column) for column in cohort.columns],
        "outcome_name": cohort.outcome_name,
        "outcome": labels(cohort.outcome),
        "groups": None if cohort.groups is None else stored(cohort.groups),
        "partition": cohort.partition and labels(cohort.partition),
        "subgroups": {name: labels(each) for name, each in cohort.subgroups.items()},
        "scores": [[score.name, stored(score.values), score.note] for score in cohort.scores],
        "left_out": cohort.left_out,
        "notes": cohort.notes,
        "arrays": len(arrays),
    }
    stream = io.BytesIO()
    for array in (np.frombuffer(json.dumps(description).encode(), np.uint8), *arrays):
        np.save(stream, array, allow_pickle=False)
    return stream.getvalue()


def from_bytes(content: bytes) -> Cohort:
    stream = io.BytesIO(content)
    saved = json.loads(np.load(stream, allow_pickle=False).tobytes())
    arrays = [np.load(stream, allow_pickle=False) for _ in range(saved["arrays"])]

    def labels(each: list[Any]) -> Labels:
        return Labels(tuple(each[0]), arrays[each[1]])

    return Cohort(
        name=saved["name"],
        x=arrays[saved["x"]],
        y=arrays[saved["y"]],
        columns=tuple(Column(**each | {"levels": tuple(each["levels"])}) for each in saved["columns"]),
        outcome_name=saved["outcome_name"],
        outcome=labels(saved["outcome"]),
        groups=None if saved["groups"] is None else arrays[saved["groups"]],
        partition=saved["partition"] and labels(saved["partition"]),
        subgroups={name: labels(each) for name, each in saved["subgroups"].items()},
        scores=tuple(ClinicalScore(name, arrays[values], note) for name, values, note in saved["scores"]),
        left_out=saved["left_out"],
        notes=tuple(saved["notes"]),
    )
