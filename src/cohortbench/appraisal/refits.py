"""A pipeline fitted to some of a cohort's rows, to be asked about any patient."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.splits import Training
from cohortbench.methods.folds import one_row_each
from cohortbench.methods.odds import logit
from cohortbench.models.final import FinalModel, fit_as_validated
from cohortbench.models.finishing import Finish
from cohortbench.plan.cells import Cell

MOST_COLUMNS, MOST_VALUES, MOST_ROWS = 60, 5_000_000, 10_000


@dataclass(frozen=True, eq=False)
class Refit:
    cohort: Cohort
    rows: Ints
    model: FinalModel
    needed: Ints

    @classmethod
    def of(cls, cell: Cell, cohort: Cohort, training: Training, finish: Finish) -> Self:
        return cls(cohort, training.rows, *fit_as_validated(cell, cohort, training, finish))

    def scores(self, x: Floats) -> Floats:
        """`x` has all the cohort's columns."""
        return self.model.scores(x if len(self.needed) == x.shape[1] else x.take(self.needed, axis=1))

    def risks(self, x: Floats) -> Floats:
        return self.model.risks(self.scores(x))

    def log_odds(self, x: Floats) -> Floats:
        return logit(self.risks(x))

    @cached_property
    def patients(self) -> Ints:
        """One training row of each."""
        return self.rows[one_row_each(self.cohort.groups_of(self.rows), len(self.rows))]

    @cached_property
    def sample(self) -> Floats:
        """Of the training patients, with their blanks."""
        return self.cohort.x[thinned(self.patients, min(MOST_ROWS, MOST_VALUES // len(self.cohort.columns)))]

    @cached_property
    def typical(self) -> Floats:
        """Each column's median or, if it is nominal, its commonest level."""
        ordered, known = np.sort(self.sample, axis=0), (~np.isnan(self.sample)).sum(axis=0)
        typical = np.nan_to_num(ordered[known // 2, np.arange(len(known))])
        for at, column in enumerate(self.cohort.columns):
            if column.kind == "nominal":
                typical[at] = np.bincount(ordered[: known[at], at].astype(np.int64), minlength=1).argmax()
        return typical

    def filled(self, x: Floats) -> Floats:
        """So that changing one column changes nothing that is imputed from it."""
        return np.where(np.isnan(x), self.typical, x)

    @cached_property
    def sample_log_odds(self) -> Floats:
        return self.log_odds(self.filled(self.sample))

    @cached_property
    def leading(self) -> Ints:
        """The columns that it reads; of very many, those that follow its log odds most closely."""
        if len(self.needed) <= MOST_COLUMNS:
            return self.needed
        x = self.filled(self.sample)[:, self.needed]
        x -= x.mean(axis=0)
        closeness = np.abs(self.sample_log_odds @ x) / np.linalg.norm(x, axis=0).clip(min=1e-12)
        return np.sort(self.needed[np.argsort(-closeness, kind="stable")[:MOST_COLUMNS]])


def thinned(rows: Ints, most: int) -> Ints:
    """A fixed random sample, in order."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
