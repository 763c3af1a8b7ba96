"""How uncertain a measure of the test rows is, under the study's way of splitting them.

With enough splits, the spread between them gives the error (the corrected resampled t). With a fixed test
set or a few holdouts or sites, the spread between patients does (DeLong, or the jackknife). `Statistic` holds
what either needs and is linear, so paired differences and means over pipelines get their errors the same way.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.curves import Fold, costs
from cohortbench.analysis.inference import (
    Difference,
    Estimate,
    Interval,
    auc_interval,
    corrected_t,
    effective_count,
    from_influence,
    least_error,
    mean_influence,
    share_interval,
    unseen_share,
)
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.config.sections import Metric
from cohortbench.engine.splits import Split
from cohortbench.engine.weighing import MOST_STRATA
from cohortbench.metrics.censoring import with_censoring
from cohortbench.metrics.measures import (
    Measures,
    function,
    mean_of_defined,
    measure,
    metric_of,
    pool,
    stacked,
)
from cohortbench.outcomes import FollowUp, Outcome, patients_by_outcome, rarer_count
from cohortbench.specs.metrics import Bounds, MetricSpec

AUC, LOG_LOSS, BRIER = (Metric(name=name, ratio=None) for name in ("auc", "log_loss", "brier"))
# Fewer holdouts or sites leave t so few degrees of freedom that its interval says nothing.
FEWEST_SPLITS = 5
JACKKNIFE_BLOCKS = 100
_NONE = np.empty(0)


@dataclass(frozen=True, eq=False)
class Statistic:
    value: float
    splits: Floats  # its value in each split; NaN where undefined
    influence: Floats  # each row's part in its error; may be empty where the splits give the error

    def __add__(self, other: "Statistic") -> "Statistic":
        return Statistic(
            self.value + other.value, self.splits + other.splits, self.influence + other.influence
        )

    def __sub__(self, other: "Statistic") -> "Statistic":
        return self + other / -1

    def __truediv__(self, divisor: float) -> "Statistic":
        return Statistic(self.value / divisor, self.splits / divisor, self.influence / divisor)


@dataclass(frozen=True)
class MetricRange:
    """A metric's range, and how coarse it is: one of `patients` can move it by `step` / `patients`."""

    bounds: Bounds
    patients: int
    step: float = 1.0

    @property
    def least_error(self) -> float:
        return self.step * least_error(self.patients)

    @property
    def differences(self) -> Bounds:
        return self.bounds[0] - self.bounds[1], self.bounds[1] - self.bounds[0]


@dataclass(frozen=True, eq=False)
class Assessment:
    """The test rows of one outer split after another, of which those at `positions` count."""

    rows: Ints  # in the cohort
    outcome: Outcome
    weights: Floats  # 0 for a patient whose state at the horizon is not known
    strata: Ints  # within which the weights were estimated
    units: Ints  # the patient, or the group
    positions: tuple[Ints, ...]  # for each split
    repeats: Ints  # for each split
    test_to_train: float
    resampled: bool  # the scheme has enough splits for the corrected t
    grouped: bool
    sized: bool = False  # the splits are sites or test sets, which count by their size

    @classmethod
    def of(cls, comparison: Comparison) -> "Assessment":
        splits, by = comparison.splits, comparison.part.protocol.validation
        trained = sum(len(splits.trainings[split.training].rows) for split in splits.outer)
        plain = cls.by_patients(comparison.cohort, splits.outer, splits.repeats)
        resampled = by.repeats >= FEWEST_SPLITS if by.holdout else not by.fixed_test
        resampled &= not by.site or round(effective_count(plain.sizes)) >= FEWEST_SPLITS
        return replace(plain, test_to_train=len(plain.rows) / trained, resampled=resampled)

    @classmethod
    def by_patients(cls, cohort: Cohort, splits: Sequence[Split], repeats: Ints) -> "Assessment":
        """Errors come from the spread between patients, however many the splits."""
        rows = np.concatenate(tests := [split.test for split in splits])
        weights = np.concatenate([split.row_weights for split in splits])
        # Each site or test set has strata of its own.
        strata = np.concatenate(
            [
                (each.weights.strata if each.weights else 0 * each.test)
                + MOST_STRATA * each.fold * bool(each.label)
                for each in splits
            ]
        )
        units = rows if cohort.groups is None else np.unique(cohort.groups[rows], return_inverse=True)[1]
        positions = tuple(np.split(np.arange(len(rows)), np.cumsum(list(map(len, tests)))[:-1]))
        grouped = cohort.groups is not None and len(np.unique(units)) < len(np.unique(rows))
        outcome, sized = cohort.outcome.rows(rows), bool(splits[0].label)
        return cls(rows, outcome, weights, strata, units, positions, repeats, 0.0, False, grouped, sized)

    @property
    def y(self) -> Ints:
        return self.outcome.event

    @cached_property
    def weighted(self) -> bool:
        return not self.outcome.known.all()

    @cached_property
    def known(self) -> tuple[Ints, ...]:
        """For each split, the positions that count and have a weight."""
        return tuple(at[self.weights[at] > 0] for at in self.positions) if self.weighted else self.positions

    def within(self, wanted: Flags) -> "Assessment":
        """Only some rows, flagged as `rows` is laid out."""
        return replace(self, positions=tuple(at[wanted[at]] for at in self.positions))

    def of_splits(self, *splits: int) -> "Assessment":
        return replace(
            self, positions=tuple(self.positions[each] for each in splits), repeats=self.repeats[list(splits)]
        )

    @cached_property
    def sizes(self) -> Floats:
        """What each split counts for in a mean of AUCs: about the inverse of its variance, if they differ."""
        pairs = np.array([self.y[at].sum() * (1 - self.y[at]).sum() / max(len(at), 1) for at in self.known])
        return pairs if self.sized else (pairs > 0).astype(np.float64)

    @cached_property
    def counted(self) -> Ints:
        return np.concatenate(self.positions)

    @cached_property
    def outcomes(self) -> Ints:
        """Of the distinct rows."""
        return self.y[self.counted][np.unique(self.rows[self.counted], return_index=True)[1]]

    @cached_property
    def worth(self) -> Floats:
        """Each counted row's share of its patient: repeats and a group's rows are no new evidence."""
        units = self.units[self.counted]
        return 1 / np.bincount(units)[units]

    @cached_property
    def observed(self) -> Interval:
        """The risk of the event, each row counting once."""
        at, scored = self.counted, self.rows[self.counted]
        once = np.unique(scored, return_index=True)[1]
        worth = np.bincount(scored, self.worth)[scored[once]].astype(np.float64)
        return share_interval(self.y[at][once], self.weights[at][once], worth)

    @cached_property
    def patients(self) -> int:
        return len(np.unique(self.units[self.counted]))

    @cached_property
    def by_outcome(self) -> tuple[int, int] | None:
        """Patients with the event and without, where some have several rows."""
        return patients_by_outcome(self.y[self.counted], self.units[self.counted]) if self.grouped else None

    @cached_property
    def rarer(self) -> int:
        at = np.concatenate(self.known)
        return rarer_count(self.y[at], self.units[at])

    @cached_property
    def informative(self) -> int:
        """Splits whose test rows have both outcomes."""
        return sum(0 < int(self.y[at].sum()) < len(at) for at in self.known)

    @property
    def by_splits(self) -> bool:
        return self.resampled and self.informative > 1

    def method(self, metric: Metric) -> str:
        if self.by_splits:
            return "corrected resampled t"
        return ("clustered " if self.grouped else "") + ("DeLong" if metric == AUC else "jackknife")

    def folds(self, scores: Floats) -> list[Fold]:
        return [(self.y[at], scores[at], self.weights[at]) for at in self.known]

    def auc(self, scores: Floats) -> Statistic:
        return self._with_influence(AUC.spec, scores)

    def _with_influence(self, spec: MetricSpec, scores: Floats) -> Statistic:
        """The mean over the splits, whose scores may be on different scales."""
        values, influence = np.empty(len(self.positions)), np.zeros(len(self.y))
        for split, at in enumerate(self.known):
            values[split], own = function(spec.influence)(self.y[at], scores[at], self._weights(at))
            influence[at] = own * self.sizes[split] / (self.sizes.sum() or 1)
        return Statistic(self._over_splits(values), values, influence)

    def _over_splits(self, values: Floats) -> float:
        if not self.sized or not self.informative:
            return float(mean_of_defined(values))
        return float(np.average(np.nan_to_num(values), weights=self.sizes))

    def auc_of(self, cell: Candidate) -> Statistic:
        """Of all test rows. Reads the predictions only where the score file does not say enough."""
        if not self.by_splits:
            return self.auc(cell.predictions().scores)
        values = np.array([fold.metrics["auc"] for fold in cell.record.folds], dtype=float)
        return Statistic(self._over_splits(values), values, _NONE)

    def mean(self, values: Floats) -> Statistic:
        """Of a number for each row, such as its cost."""
        influence, means = np.zeros(len(self.y)), []
        for at in self._by_repeat:
            means.append(mean := self._average(values, at))
            shares = self.weights[at] / max(self.weights[at].sum(), 1e-300)
            unbiased = math.sqrt(len(at) / max(len(at) - 1, 1))
            influence[at] = (values[at] - mean) * shares * unbiased / len(self._by_repeat)
        splits = np.array([self._average(values, at) for at in self.positions])
        return Statistic(float(mean_of_defined(np.array(means))), splits, influence)

    def _average(self, values: Floats, at: Ints) -> float:
        return (
            float(np.average(values[at], weights=self._weights(at))) if self.weights[at].any() else math.nan
        )

    def _weights(self, at: Ints) -> Floats | None:
        return self.weights[at] if self.weighted else None

    def score(self, metric: Metric, predicted: Predicted) -> Statistic:
        """The study's metric, as the leaderboard has it, but with cost per patient."""
        if metric.spec.influence:
            return self._with_influence(metric.spec, predicted.scores)
        if metric.ratio is not None:
            return self.mean(costs(self.y, predicted.scores, predicted.cuts, metric.ratio))
        if metric.spec.per_row:
            risks = np.where(np.isnan(predicted.risks), np.nan, predicted.scores)
            return self.mean(function(metric.spec.per_row)(self.y, risks))
        measures = self._measures(predicted, self.positions)
        influence = _NONE if self.by_splits else self._jackknife(metric, predicted)
        value = float(mean_of_defined(metric_of(metric.spec, pool(measures, self.repeats))))
        return Statistic(value, metric_of(metric.spec, measures), influence)

    def _measures(self, predicted: Predicted, positions: Sequence[Ints]) -> Measures:
        return stacked(
            measure(
                self.y[at],
                predicted.scores[at],
                predicted.cuts[at],
                not np.isnan(predicted.risks[at]).any(),
                self._weights(at),
            )
            for at in positions
        )

    def _jackknife(self, metric: Metric, predicted: Predicted) -> Floats:
        """Leaves out blocks of whole patients. A block's part in the error is put on its first row."""
        influence, block = np.zeros(len(self.y)), np.zeros(len(self.y), dtype=np.int64)
        for splits in self._splits_by_repeat:
            positions, at = [self.positions[split] for split in splits], self._joined(splits)
            patients, patient = np.unique(self.units[at], return_inverse=True)
            block[at] = np.random.RandomState(0).permutation(len(patients))[patient] % JACKKNIFE_BLOCKS
            blocks, first = np.unique(block[at], return_index=True)
            without = self._measures(
                predicted, [rows[block[rows] != each] for each in blocks for rows in positions]
            )
            values = (
                metric_of(metric.spec, pool(without, np.repeat(blocks, len(positions)))) if len(at) else _NONE
            )
            influence[at[first]] = -(len(blocks) - 1) * mean_influence(values) if len(at) else 0.0
        return influence / len(self._by_repeat)

    def estimate(self, statistic: Statistic) -> Estimate:
        if isinstance(self.outcome, FollowUp) and self.weighted and len(statistic.influence):
            statistic = replace(statistic, influence=statistic.influence.copy())
            for at in self._by_repeat:
                statistic.influence[at] = with_censoring(
                    statistic.influence[at], self.outcome.rows(at), self.strata[at]
                )
        if self.by_splits:
            sizes = self.sizes.clip(min=0.25) if self.sized else None
            spread = replace(corrected_t(statistic.splits, self.test_to_train, sizes), value=statistic.value)
            if not len(statistic.influence):
                return spread
            # A few splits can agree by luck, but never tell more than their patients do.
            patients = from_influence(
                statistic.value, statistic.influence[self.counted], self.units[self.counted]
            )
            return max(spread, patients, key=lambda each: each.reach)
        # Holdouts overlap, so their errors are added as if they moved together: a cautious bound.
        parts = [from_influence(0.0, statistic.influence[at], self.units[at]) for at in self._by_repeat]
        error = sum(part.error for part in parts)
        return Estimate(statistic.value, math.inf if math.isnan(error) else error, min(p.df for p in parts))

    def interval(self, metric: Metric, statistic: Statistic) -> Interval | None:
        """None where the metric is undefined. A flawless score never gets a narrow interval."""
        if math.isnan(statistic.value):
            return None
        if metric == AUC:
            return self.auc_interval(statistic)
        scale = self.scale(metric)
        interval = self.estimate(statistic).at_least(scale.least_error).interval(scale.bounds)
        reach = scale.step * unseen_share(scale.patients)
        if metric.higher_is_better:
            return replace(interval, low=min(interval.low, 1 - reach))
        return replace(interval, high=max(interval.high, reach))

    def auc_interval(self, statistic: Statistic) -> Interval:
        """Without any signal, folds err together, which up to doubles the variance (Bates et al. 2023).

        Their spread cannot show that, so 0.5 stays in the interval unless it is ruled out at that variance.
        """
        interval = auc_interval(self.estimate(statistic), self.rarer)
        by_chance = Estimate(
            0.5, math.sqrt(2 * self.patients / 12 / max(self.rarer * (self.patients - self.rarer), 1))
        )
        if self.by_splits and abs(statistic.value - 0.5) < by_chance.reach:
            return Interval(interval.estimate, min(interval.low, 0.5), max(interval.high, 0.5))
        return interval

    def gap(self, metric: Metric, difference: Statistic) -> Estimate:
        """Of a paired difference."""
        return self.estimate(difference).at_least(self.scale(metric).least_error)

    def difference(self, metric: Metric, difference: Statistic) -> Difference:
        return self.gap(metric, difference).difference(self.scale(metric).differences)

    def scale(self, metric: Metric) -> MetricRange:
        spec = metric.spec
        patients = self.patients if spec.resolved_by == "patients" else self.rarer
        return MetricRange(spec.bounds, patients, max(metric.ratio or 1.0, 1.0))

    @cached_property
    def _by_repeat(self) -> list[Ints]:
        return [at for splits in self._splits_by_repeat if len(at := self._joined(splits))]

    @cached_property
    def _splits_by_repeat(self) -> list[Ints]:
        return np.split(np.arange(len(self.repeats)), np.flatnonzero(np.diff(self.repeats)) + 1)

    def _joined(self, splits: Ints) -> Ints:
        return np.concatenate([self.positions[split] for split in splits])
