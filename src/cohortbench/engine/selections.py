"""Slow selections kept on disk, so that adding a classifier repeats no search."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cohortbench.engine.splits import Training
from cohortbench.methods import stages
from cohortbench.methods.base import Selection, Selector
from cohortbench.methods.sharing import FitLog, charge, logging_fits
from cohortbench.methods.table import Table
from cohortbench.plan.cells import Cell
from cohortbench.store.layout import SELECTIONS
from cohortbench.store.sealed import read_sealed, write_sealed


@dataclass(frozen=True)
class StoredSelections:
    """One selector's results under one setting. Files older than `since` are ignored."""

    folder: Path
    since: int

    @classmethod
    def of(cls, cell: Cell, since: int) -> "StoredSelections | None":
        slow = any(choice.can("slow") for choice in cell.selector.family())
        return cls(cell.cohort_spec.results / SELECTIONS / cell.selection_key, since) if slow else None

    def __call__(self, train: Table, selector: Selector, training: Training) -> Selection:
        path = self.folder / f"{training.name.replace(' ', '_')}.json"
        if stored := read_sealed(path, self.since):
            charge(FitLog(dict.fromkeys(stored["notes"]), stored["seconds"]))
            scores = None if stored["scores"] is None else np.array(stored["scores"], dtype=float)
            return Selection(np.array(stored["columns"], dtype=np.int64), None, scores, stored["details"])
        with logging_fits() as fit_log:
            selection = stages.select(train, selector)
        if selection.projection is None:
            stored = {
                "columns": selection.columns,
                "scores": selection.scores,
                "details": selection.details,
                "notes": list(fit_log.notes),
                "seconds": fit_log.seconds,
            }
            write_sealed(path, stored)
        return selection
