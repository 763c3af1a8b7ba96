"""Boruta (Kursa and Rudnicki 2010): keep the columns that matter more to a forest than shuffled ones."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.base import Selection, SelectionDetails, Selector
from cohortbench.methods.classifiers.random_forest import RandomForest
from cohortbench.methods.sharing import note, sharing
from cohortbench.methods.table import Table

FEWEST_SHADOWS = 5


@dataclass(frozen=True)
class Boruta(Selector):
    trees: int
    runs: int
    p: float
    tentative: str

    def select(self, train: Table) -> Selection:
        forest = RandomForest(self.trees, "sqrt", min_leaf=1, depth=None)
        level, last = self.p / train.width, self.runs - 1  # R stops one short of its `maxRuns`
        hits = np.zeros(train.width, dtype=np.int64)
        confirmed, rejected = np.zeros((2, train.width), dtype=bool)
        history, shadows = np.full((last, train.width), np.nan), []
        for run in range(1, last + 1):
            playing, undecided = np.flatnonzero(~rejected), ~(confirmed | rejected)
            worth, shadow = _against_shadows(train, playing, forest, run)
            history[run - 1, playing] = worth
            shadows.append(shadow)
            hits[playing] += worth > shadow
            confirmed |= undecided & _too_few(run - hits, run, level)
            rejected |= undecided & _too_few(hits, run, level)
            undecided = ~(confirmed | rejected)
            # Stop once not even an unbroken run of hits, or of misses, could decide another column.
            # Deciding by medians needs all the runs.
            decidable = _too_few(np.minimum(hits, run - hits), last, level)
            if not (undecided & (decidable | (self.tentative == "median"))).any():
                break
        medians, shadow_max = np.nanmedian(history[: len(shadows)], axis=0), float(np.median(shadows))
        bar = {"drop": np.inf, "keep": -np.inf, "median": shadow_max}[self.tentative]
        if 0.5**last >= level:
            note(f"Boruta can decide nothing in {self.runs} runs with this many columns. Raise `runs`.")
        elif not confirmed.any():
            note("Boruta confirmed no column.")
        decisions = np.select([confirmed, rejected], ["confirmed", "rejected"], "tentative").tolist()
        details: SelectionDetails = {"decisions": decisions, "shadow_max": shadow_max}
        return Selection(
            np.flatnonzero(confirmed | (undecided & (medians > bar))), scores=medians, details=details
        )


def _against_shadows(train: Table, playing: Ints, forest: RandomForest, run: int) -> tuple[Floats, float]:
    """The columns' importances in a forest that also has a shuffled copy of each, and the best copy's."""
    copied = playing
    while len(copied) < FEWEST_SHADOWS:
        copied = np.tile(copied, 2)
    both = replace(train.columns(np.concatenate([playing, copied])), seed=train.seed_for(f"boruta {run}"))
    shadows = both.x[:, len(playing) :]
    both.random("shadows").permuted(shadows, axis=0, out=shadows)
    with sharing(None):
        worth = forest.importance(both)
    return worth[: len(playing)], float(worth[len(playing) :].max())


def _too_few(successes: Ints, runs: int, level: float) -> Flags:
    """Whether so few would be surprising from a fair coin."""
    return bdtr(successes, runs, 0.5) < level
