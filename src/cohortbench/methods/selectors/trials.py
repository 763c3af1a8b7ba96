"""Scoring subsets of columns with a classifier, on training rows that it did not learn from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.errors import ConfigError
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Resampling, Sampler, Selector, Skip
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.kernels import kernel
from cohortbench.methods.learner import Learner
from cohortbench.methods.odds import logit
from cohortbench.methods.resampling.no_resampling import NoResampling
from cohortbench.methods.sharing import sharing
from cohortbench.methods.table import Table

_SCORES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Wrapper(Selector, ABC):
    """A search that judges subsets by a classifier's inner score (Kohavi and John 1997)."""

    classifier: Classifier | str
    resampling: Resampling | str
    metric: str
    folds: int

    @property
    def own_resampling(self) -> Resampling:
        # Outside a study `same` has no cell to refer to, and nothing is resampled.
        return NoResampling() if isinstance(self.resampling, str) else self.resampling

    def judge(self, train: Table) -> Classifier:
        """The classifier to fit to each subset. A tuned one is tuned once, on all the columns."""
        classifier = named_classifier(self.classifier)
        if isinstance(classifier, Learner):
            return replace(classifier, resampling=self.own_resampling).chosen(train)
        return classifier

    def scorer(self, train: Table) -> "Scorer":
        classifier, resampling = self.judge(train), self.own_resampling
        given = named_classifier(self.classifier)
        cut = 0.0  # which AUC ignores
        if self.metric != "auc":
            moves_cut = resampling.can("leaves_rows") and resampling != NoResampling()
            if moves_cut and isinstance(given, Learner) and not classifier.can("probabilities"):
                classifier = replace(given, candidates=(classifier,))  # only calibrated margins can be cut so
            cut = resampling.cut(classifier.can("probabilities"))
        if resampling.can("leaves_rows"):
            if classifier.out_of_bag(stages.readable(train, classifier).columns(np.arange(1))) is not None:
                return Scorer([OutOfBag(train, train, classifier, NoResampling(), cut)], self.metric)
            resampling = NoResampling()
        folds = scorable_folds(train, self.folds)
        if isinstance(resampling, Sampler):
            # Once per fold, so that subsets differ by their columns and not by their random draws.
            folds = [(stages.resample(inside, resampling, classifier), outside) for inside, outside in folds]
            resampling = NoResampling()
        kind = Summed if classifier.can("sums") and resampling == NoResampling() else Refitted
        return Scorer([kind(*fold, classifier, resampling, cut) for fold in folds], self.metric)


class Trial(ABC):
    """One way of learning from `inside` and scoring `outside`, for any subset of the columns."""

    def __init__(
        self, inside: Table, outside: Table, classifier: Classifier, resampling: Resampling, cut: float
    ) -> None:
        self.inside, self.outside, self.cut = inside, outside, cut
        self.classifier, self.resampling = classifier, resampling

    @abstractmethod
    def scores(self, subsets: Flags) -> Floats:
        """A line of held-out scores for each line of flags."""

    def merits(self, subsets: Flags, metric: str) -> Floats:
        merits, step = np.empty(len(subsets)), max(1, _SCORES_AT_ONCE // len(self.outside))
        for start in range(0, len(subsets), step):
            with sharing(None):
                scores, y = self.scores(subsets[start : start + step]), self.outside.y
            some = aucs(y, scores) if metric == "auc" else ((scores > self.cut) == y).mean(axis=1)
            merits[start : start + step] = some
        return merits


class Refitted(Trial):
    def scores(self, subsets: Flags) -> Floats:
        return np.array([self._fitted(self.inside.columns(c), c) for c in map(np.flatnonzero, subsets)])

    def _fitted(self, inside: Table, columns: Ints) -> Floats:
        model = stages.fit(stages.resample(inside, self.resampling, self.classifier), self.classifier)
        return model.score(self.outside.x.take(columns, axis=1))


class OutOfBag(Trial):
    def scores(self, subsets: Flags) -> Floats:
        return np.array([self.classifier.out_of_bag(self.inside.columns(np.flatnonzero(s))) for s in subsets])


class Summed(Refitted):
    """Where log odds are a sum over columns, each column's own scores give those of every subset."""

    def __init__(
        self, inside: Table, outside: Table, classifier: Classifier, resampling: Resampling, cut: float
    ) -> None:
        super().__init__(inside, outside, classifier, resampling, cut)
        with sharing(None):
            if at_once := getattr(stages.fit(inside, classifier), "scores_alone", None):
                alone = at_once(outside.x)
            else:
                alone = [self._fitted(inside.columns(c), c) for c in np.arange(inside.width)[:, None]]
            constant = replace(
                inside.columns(np.arange(1)), x=np.zeros((len(inside), 1)), levels=np.zeros(1, int)
            )
            prior = logit(stages.fit(constant, classifier).score(np.zeros((1, 1))))[0]
        # On a binary grid sums are exact in any order, so patients with equal values stay tied.
        self._evidence = np.rint((logit(np.ascontiguousarray(alone)) - prior) * 2.0**30) / 2.0**30
        self.cut = float(logit(np.array(cut)) - prior)

    def scores(self, subsets: Flags) -> Floats:
        return subsets @ self._evidence


class Scorer:
    """The mean merit over trials. No subset is scored twice."""

    def __init__(self, trials: list[Trial], metric: str) -> None:
        self.trials, self.metric = trials, metric
        self._known: dict[bytes, float] = {}

    def __call__(self, subsets: Flags) -> Floats:
        keys = [packed.tobytes() for packed in np.packbits(subsets, axis=1)]
        new = {key: at for at, key in enumerate(keys) if key not in self._known}
        if new:
            unseen = subsets[list(new.values())]
            merits = mean_merits(trial.merits(unseen, self.metric) for trial in self.trials)
            self._known.update(zip(new, merits.tolist(), strict=True))
        return np.array([self._known[key] for key in keys])


def mean_merits(per_trial: Iterable[Floats]) -> Floats:
    """Rounded, so that subsets with equal merit tie whichever folds it came from."""
    return np.mean(list(per_trial), axis=0).round(12)


def named_classifier(classifier: Classifier | str) -> Classifier:
    if isinstance(classifier, str):
        raise ConfigError("`same` stands for a cell's own classifier. Outside a study, name a classifier.")
    return classifier


def scorable_folds(train: Table, folds: int) -> list[tuple[Table, Table]]:
    """The training and held-out rows of the inner folds that have both outcomes on each side."""
    pairs = [
        (train.rows(inside, f"inner fold {fold}"), train.rows(outside))
        for fold, (inside, outside) in enumerate(inner_folds(train, folds))
        if np.ptp(train.y[inside]) and np.ptp(train.y[outside])
    ]
    if not pairs:
        raise Skip("The groups leave no inner fold with both outcomes among its training and held-out rows.")
    return pairs


def aucs(y: Ints, scores: Floats) -> Floats:
    """The AUC of each line of scores, without the cost of a call for each."""
    others, events = (np.sort(scores.take(np.flatnonzero(y == each), axis=1), axis=1) for each in (0, 1))
    return _merged_aucs(np.ascontiguousarray(others), np.ascontiguousarray(events))


@kernel
def _merged_aucs(others: Floats, events: Floats) -> Floats:
    areas = np.empty(len(others))
    for line in range(len(others)):
        lower = not_higher = halves = 0
        for score in events[line]:
            while lower < others.shape[1] and others[line, lower] < score:
                lower += 1
            not_higher = max(not_higher, lower)
            while not_higher < others.shape[1] and others[line, not_higher] == score:
                not_higher += 1
            halves += lower + not_higher
        areas[line] = halves / (2 * others.shape[1] * events.shape[1])
    return areas
