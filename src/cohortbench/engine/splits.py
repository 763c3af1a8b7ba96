"""The splits that all cells of a study and dataset share."""

import hashlib
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.config.protocol import Protocol, Validation
from cohortbench.engine.weighing import weights_of
from cohortbench.errors import UserError
from cohortbench.methods.folds import assign_folds
from cohortbench.metrics.censoring import Weights
from cohortbench.outcomes import outlasted, rarer_count


@dataclass(frozen=True, eq=False)
class Training:
    """Rows that a pipeline is fitted to. One fit can serve several splits."""

    name: str
    rows: Ints
    seed: int


@dataclass(frozen=True, eq=False)
class Split:
    repeat: int
    fold: int
    training: int  # position in `Splits.trainings`
    test: Ints
    label: str = ""  # the site or test set
    weights: Weights | None = None  # of the test rows, where some were censored

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.test)) if self.weights is None else self.weights.values


@dataclass(frozen=True, eq=False)
class Splits:
    """`inner[i]` splits the training rows of `outer[i]` again, to choose a winner without its test rows."""

    trainings: tuple[Training, ...]
    outer: tuple[Split, ...]
    inner: tuple[tuple[Split, ...], ...]
    development: Training  # every row that is not set aside for good

    @cached_property
    def repeats(self) -> Ints:
        return np.array([split.repeat for split in self.outer])

    def tested(self, y: Ints) -> tuple[float, float]:
        """The events and the others among the patients that one repeat tests, the censored allowed for."""
        others, events = np.sum(
            [np.bincount(y[each.test], each.row_weights, 2) for each in self.outer], axis=0
        ) / len(set(self.repeats))
        return float(events), float(others)

    @cached_property
    def outer_trainings(self) -> frozenset[int]:
        return frozenset(split.training for split in self.outer)

    @cached_property
    def every_inner(self) -> tuple[Split, ...]:
        return tuple(each for splits in self.inner for each in splits)

    @cached_property
    def checksum(self) -> str:
        """Equal for two cells only if their scores are paired."""
        state = hashlib.sha256()
        for split in self.outer:
            state.update(split.test.tobytes() + b"|" + self.trainings[split.training].rows.tobytes())
        return state.hexdigest()[:20]

    @cached_property
    def served_by(self) -> list[list[Split]]:
        """For each training, the outer and inner splits that it is scored on."""
        served: list[list[Split]] = [[] for _ in self.trainings]
        for split in dict.fromkeys([*self.outer, *self.every_inner]):
            served[split.training].append(split)
        return served


def make_splits(cohort: Cohort, protocol: Protocol) -> Splits:
    """Raises `UserError` where the cohort has too few events for the validation."""
    by = protocol.validation
    splitter = _Splitter(cohort, by)
    if protocol.as_published and protocol.as_published.score_on_training_rows:
        rows = splitter.development
        splitter.outer.append(Split(0, 0, splitter.training("all rows", rows), rows))
    elif by.scheme == "folds":
        splitter.cross_validation()
    elif by.holdout:
        splitter.holdouts(by.holdout)
    else:
        splitter.partitions()
    development = named_training("all rows", splitter.development, by.seed)
    splits = Splits(tuple(splitter.trainings), tuple(splitter.outer), tuple(splitter.inner), development)
    return splits if cohort.outcome.known.all() else _weighed(splits, cohort)


def _weighed(splits: Splits, cohort: Cohort) -> Splits:
    """Test rows are weighed within their cohort: a site, a set kept aside, or the rows that were folded.

    So nothing that is chosen inside a training set depends on its test rows.
    """

    def within(rows: Ints, parts: Sequence[Split]) -> tuple[Split, ...]:
        weights = weights_of(cohort, rows)
        return tuple(
            replace(each, weights=weights and weights.rows(rows.searchsorted(each.test))) for each in parts
        )

    outer = list(within(splits.development.rows, splits.outer) if not splits.outer[0].label else splits.outer)
    for at, split in enumerate(outer):
        if split.label:
            [outer[at]] = within(split.test, [split])
    trained_on = {
        id(each): (splits.trainings[split.training].rows, each)
        for split, each in zip(splits.outer, splits.inner, strict=False)
    }
    inner = {key: within(rows, each) for key, (rows, each) in trained_on.items()}
    return replace(splits, outer=tuple(outer), inner=tuple(inner[id(each)] for each in splits.inner))


def named_training(name: str, rows: Ints, seed: int) -> Training:
    return Training(name, rows, zlib.crc32(f"{seed} {name}".encode()) >> 1)


class _Splitter:
    def __init__(self, cohort: Cohort, by: Validation) -> None:
        self.cohort, self.by = cohort, by
        everyone = cohort.partition is None or by.site
        self.development = np.arange(len(cohort.y)) if everyone else self._in_partition(0)
        self._strata = cohort.outcome.strata
        self.trainings: list[Training] = []
        self.outer: list[Split] = []
        self.inner: list[tuple[Split, ...]] = []
        self._known: dict[str, int] = {}

    def training(self, name: str, rows: Ints) -> int:
        if name not in self._known:
            self._known[name] = len(self.trainings)
            self.trainings.append(named_training(name, rows, self.by.seed))
        return self._known[name]

    def cross_validation(self) -> None:
        rows, folds = self.development, self.by.folds
        self._require(rows, folds)
        random = np.random.RandomState(self.by.seed)
        for repeat in range(self.by.repeats):
            fold = self._folds(rows, folds, random)
            tests = [rows[fold == each] for each in range(folds)]
            for i in range(folds):
                training = self.training(f"repeat {repeat} without {i}", rows[fold != i])
                self.outer.append(Split(repeat, i, training, tests[i]))
                if self.by.nested and folds == 2:
                    self.inner.append(self._within(training, 1))
                elif self.by.nested:
                    # A fit without folds i and j serves outer fold i with inner fold j, and the reverse.
                    inner = []
                    for j in (j for j in range(folds) if j != i):
                        name = f"repeat {repeat} without {min(i, j)} {max(i, j)}"
                        inner.append(
                            Split(0, j, self.training(name, rows[(fold != i) & (fold != j)]), tests[j])
                        )
                    self.inner.append(tuple(inner))

    def holdouts(self, share: float) -> None:
        rows, groups = self.development, self.cohort.groups_of(self.development)
        self._require(rows, 2)
        _, unit = np.unique(rows if groups is None else groups, return_inverse=True)
        stratum = (np.bincount(unit, self.cohort.y[rows]) > 0) & self.by.stratify
        strata = [np.flatnonzero(stratum == each) for each in np.unique(stratum)]
        for repeat in range(self.by.repeats):
            # Unstratified, these are the test rows of train_test_split(random_state=seed + repeat).
            random = np.random.RandomState(self.by.seed + repeat)
            held = np.zeros(len(stratum), dtype=bool)
            for units in strata:
                wanted = round(share * len(units)) if self.by.stratify else math.ceil(share * len(units))
                held[random.permutation(units)[: min(max(wanted, 1), len(units) - 1)]] = True
            training = self.training(f"holdout {repeat}", rows[~held[unit]])
            self.outer.append(Split(repeat, 0, training, rows[held[unit]]))
            if self.by.nested:
                self.inner.append(self._within(training, 1))

    def partitions(self) -> None:
        assert self.cohort.partition is not None
        for code, label in list(enumerate(self.cohort.partition.names))[0 if self.by.site else 1 :]:
            if not outlasted(self.cohort.outcome.rows(test := self._in_partition(code))):
                continue
            if self.by.site:
                training = self.training(f"without site {code}", np.setdiff1d(self.development, test))
            else:
                training = self.training("all rows", self.development)
            self.outer.append(Split(0, len(self.outer), training, test, label))
            if self.by.nested and self.by.site:
                self.inner.append(self._within(training, 1))
            elif self.by.nested:
                self.inner.append(self.inner[0] if self.inner else self._within(training, self.by.repeats))

    def _within(self, training: int, repeats: int) -> tuple[Split, ...]:
        """Cross-validation inside a training set, in fewer folds where its events are few."""
        outer = self.trainings[training]
        folds = min(self.by.folds, self._most_folds(outer.rows))
        if folds < 2:
            raise UserError(
                "A training set has fewer than 2 patients with each outcome, so no winner can be chosen "
                "inside it. Set fewer rows aside, or set `nested: false`."
            )
        random, splits = np.random.RandomState(outer.seed), []
        for repeat in range(repeats):
            fold = self._folds(outer.rows, folds, random)
            for i in range(folds):
                inside = self.training(f"{outer.name} inner {repeat} {i}", outer.rows[fold != i])
                splits.append(Split(repeat, i, inside, outer.rows[fold == i]))
        return tuple(splits)

    def _require(self, rows: Ints, folds: int) -> None:
        if (most := self._most_folds(rows)) >= folds:
            return
        where = "rows" if self.cohort.groups is None else "groups"
        fix = (
            f"The largest number of folds that works is {most}: set `validation: {{folds: {most}}}`."
            if most >= 2
            else "No validation is possible with fewer than 2."
        )
        raise UserError(f"The rarer outcome occurs in only {most} {where}, too few for {folds} folds. {fix}")

    def _folds(self, rows: Ints, folds: int, random: np.random.RandomState) -> Ints:
        return assign_folds(self._strata[rows] * self.by.stratify, self.cohort.groups_of(rows), folds, random)

    def _most_folds(self, rows: Ints) -> int:
        return rarer_count(self._strata[rows], self.cohort.groups_of(rows))

    def _in_partition(self, code: int) -> Ints:
        assert self.cohort.partition is not None
        return np.flatnonzero(self.cohort.partition.codes == code)
