"""Who the rows of a cell's predictions are, from the cohorts that the check stored."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from cohortbench.arrays import Ints
from cohortbench.cohorts.snapshot import read_cohort
from cohortbench.errors import UserError
from cohortbench.interface.predictions import Tested
from cohortbench.store.layout import COHORTS, FRAMES


def stored_patients(results: Path, uses: Sequence[str], tested: Tested) -> pd.DataFrame:
    """A row for each of the cohort's. `uses` are the files that the study's scores rest on."""
    dataset = tested.record.dataset
    for file in (each for each in uses if each.startswith(COHORTS)):
        cohort = read_cohort((results / file).with_suffix(".npz"))
        if cohort.name == dataset and cohort.row_numbers is not None:
            known = cohort.outcome.known
            event = cohort.y if known.all() else np.where(known, cohort.y, np.nan)
            patients = pd.DataFrame({"row": cohort.row_numbers, "event": event})
            labels = None if cohort.external_rows else _labels(results, uses, tested.record.data_digest)
            return patients if labels is None else patients.set_axis(labels[cohort.row_numbers - 1])
    for y in _format_1_outcomes(results, dataset):
        if _gave_the_counts(y, tested):
            return pd.DataFrame({"event": y})
    raise UserError(f"The patients of '{dataset}' are not in {results / COHORTS}. Run the workflow again.")


def _labels(results: Path, uses: Sequence[str], data_digest: str) -> pd.Index | None:
    if not any(each.startswith(FRAMES) for each in uses):
        return None
    from cohortbench.interface.frames import frame_path, row_labels  # the readers are slow to import

    path = frame_path(results, data_digest)
    return row_labels(path) if path.is_file() else None


def _format_1_outcomes(results: Path, dataset: str) -> Iterator[Ints]:
    """Its cohort was a row of `.npy` records: a description, and then the arrays that it numbers."""
    for path in sorted((results / COHORTS).glob("*.npz")):
        with suppress(OSError, ValueError, EOFError, KeyError), path.open("rb") as stream:
            description = json.loads(np.lib.format.read_array(stream).tobytes())
            if description["name"] == dataset:
                yield [np.lib.format.read_array(stream) for _ in range(description["y"] + 1)][-1]


def _gave_the_counts(y: Ints, tested: Tested) -> bool:
    """The folder may hold earlier states of the same dataset too."""
    if len(y) <= tested.rows.max():
        return False
    event, starts = y[tested.rows] == 1, np.cumsum([0, *tested.sizes[:-1]])
    flagged = tested.scores > tested.cuts
    counts = {"tp": event & flagged, "fn": event & ~flagged}
    return all(
        np.add.reduceat(each.astype(int), starts).tolist()
        == [fold.metrics[name] for fold in tested.record.folds]
        for name, each in counts.items()
    )
