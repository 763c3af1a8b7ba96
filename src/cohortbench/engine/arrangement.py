"""Training rows as a table that owes nothing to the test rows or to the file's column order."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.splits import Training
from cohortbench.engine.weighing import weights_of
from cohortbench.methods.base import Transform
from cohortbench.methods.sums import Sums
from cohortbench.methods.table import Table


@dataclass(frozen=True, eq=False)
class Arrangement(Transform):
    """Output column j is input column `order[j]`.

    Where training rows lack a level, column `recoded[i]` has its codes looked up in `codes[i]`: levels seen
    only outside the training rows become blanks.
    """

    order: Ints
    recoded: tuple[int, ...]
    codes: tuple[Floats, ...]

    def apply(self, x: Floats) -> Floats:
        return _recode(x, self.recoded, self.codes).take(self.order, axis=1)

    def makes(self, given: Sums) -> Sums:
        made = list(given)
        for at, codes in zip(self.recoded, self.codes, strict=True):
            made[at] = given[at].by_level(partial(_looked_up, codes))
        return [made[at] for at in self.order]

    def of_columns(self, columns: Ints) -> tuple[Ints, "Arrangement"]:
        """The input columns that these output columns need, and the arrangement of those alone."""
        needed = np.sort(self.order[columns])
        place = {column: at for at, column in enumerate(needed.tolist())}
        lookups = {
            place[at]: codes for at, codes in zip(self.recoded, self.codes, strict=True) if at in place
        }
        return needed, Arrangement(
            needed.searchsorted(self.order[columns]), tuple(lookups), tuple(lookups.values())
        )


def arrange(cohort: Cohort, training: Training) -> tuple[Arrangement, Table]:
    """Columns go in the order of their training values, so that the file's layout breaks no tie."""
    x = cohort.x[training.rows]
    levels = np.zeros(x.shape[1], dtype=np.int64)
    lookups = {}
    for at, column in enumerate(cohort.columns):
        if column.kind == "nominal":
            values = x[:, at]
            seen = np.bincount(values[~np.isnan(values)].astype(np.int64), minlength=len(column.levels)) > 0
            levels[at] = max(seen.sum(), 1)
            if not seen.all():
                lookups[at] = np.where(seen, np.cumsum(seen) - 1, np.nan)
    recoded, codes = tuple(lookups), tuple(lookups.values())
    x = _recode(x, recoded, codes)
    ordinal = np.array([column.kind == "ordinal" for column in cohort.columns])
    order = np.array(sorted(range(x.shape[1]), key=lambda at: (x[:, at].tobytes(), levels[at], ordinal[at])))
    groups = cohort.groups_of(training.rows)
    weights = weights_of(cohort, training.rows)
    outcome = cohort.outcome.rows(training.rows)
    table = Table(x, outcome, levels, ordinal, training.seed, weights.values if weights else None, groups)
    return Arrangement(order, recoded, codes), table.columns(order)


def _recode(x: Floats, columns: tuple[int, ...], codes: tuple[Floats, ...]) -> Floats:
    x = x.copy() if columns else x
    for at, lookup in zip(columns, codes, strict=True):
        known = ~np.isnan(x[:, at])
        x[known, at] = _looked_up(lookup, x[known, at])
    return x


def _looked_up(lookup: Floats, codes: Floats) -> Floats:
    return lookup[codes.astype(np.int64)]
