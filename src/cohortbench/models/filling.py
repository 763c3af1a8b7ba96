"""How a saved model fills blanks, in the patient's own columns and levels."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.engine.arrangement import Arrangement
from cohortbench.methods.base import Imputer
from cohortbench.methods.parts import parts
from cohortbench.models.model_file import SavedModel


@dataclass(frozen=True, eq=False)
class Filling:
    imputer: Imputer
    arrangement: Arrangement  # from the patient's columns to the imputer's
    known: list[Ints | None]  # for each of the patient's columns, its levels that the training rows had

    def in_own_terms(self, lines: Floats) -> Floats:
        """A line of values for each of the imputer's columns becomes one for each of the patient's."""
        lines = lines[np.argsort(self.arrangement.order)]
        for at, levels in enumerate(self.known):
            if levels is not None and len(levels):
                lines[at] = levels[lines[at].round().astype(np.int64)]
        return lines

    def blanked(self, x: Floats) -> Floats:
        """Without the levels that the training rows lacked, which the model reads as blanks."""
        x = x.copy()
        for at in self.arrangement.recoded:
            x[~np.isin(x[:, at], np.asarray(self.known[at])), at] = np.nan
        return x


def filling_of(saved: SavedModel) -> Filling | None:
    """None for a model that reads blanks as they are."""
    known = [np.arange(len(column.levels)) if column.levels else None for column in saved.columns]
    match list(parts(saved.model.model)):
        case [Arrangement() as arrangement, Imputer() as imputer, *_]:
            for at, codes in zip(arrangement.recoded, arrangement.codes, strict=True):
                known[at] = np.flatnonzero(~np.isnan(codes))
            return Filling(imputer, arrangement, known)
    return None
