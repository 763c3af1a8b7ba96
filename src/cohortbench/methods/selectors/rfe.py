"""Recursive feature elimination (Guyon et al. 2002)."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Ints
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Resampling, Selection
from cohortbench.methods.selectors.importance import importance
from cohortbench.methods.selectors.paths import best_on_path, geometric_sizes
from cohortbench.methods.selectors.ranker import best_first
from cohortbench.methods.selectors.trials import Wrapper, mean_merits
from cohortbench.methods.sharing import sharing
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Rfe(Wrapper):
    """Each inner fold eliminates by its own ranking, so that its held-out rows have no say in the subsets."""

    k: int | None
    sizes: int

    def select(self, train: Table) -> Selection:
        sizes = geometric_sizes(self.k or 1, train.width, self.sizes)
        if self.k:
            return Selection(
                np.flatnonzero(self._eliminate(train, self.judge(train), self.own_resampling, sizes)[-1])
            )
        trials = self.scorer(train).trials
        paths = [self._eliminate(each.inside, each.classifier, each.resampling, sizes) for each in trials]
        merits = mean_merits(each.merits(path, self.metric) for each, path in zip(trials, paths, strict=True))
        if trials[0].inside is train:
            return best_on_path(paths[0], merits, None)
        return best_on_path(
            self._eliminate(train, trials[0].classifier, self.own_resampling, sizes), merits, None
        )

    def _eliminate(self, train: Table, classifier: Classifier, resampling: Resampling, sizes: Ints) -> Flags:
        """One subset per size, each made of the most important columns of a fit to the one before."""
        path = np.zeros((len(sizes), train.width), dtype=bool)
        columns = np.arange(train.width)
        with sharing(None):
            for subset, size in zip(path, sizes, strict=True):
                if size < len(columns):
                    resampled = stages.resample(train.columns(columns), resampling, classifier)
                    # MetaCost can give every row the same label, which leaves nothing to rank by.
                    worth = importance(
                        resampled if np.ptp(resampled.y) else train.columns(columns), classifier, self
                    )
                    columns = np.sort(columns[best_first(worth)[:size]])
                subset[columns] = True
        return path
