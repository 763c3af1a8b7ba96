"""A design's finished cells on one cohort, found by the names that the paper's tables use."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.arrays import Floats
from cohortbench.cohorts.cohort import Categories, Cohort
from cohortbench.config.designs import Design
from cohortbench.config.protocol import Protocol
from cohortbench.metrics.measures import Measures, by_repeat, mean_of_defined, metrics
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.specs.choices import Choice
from cohortbench.specs.declare import Axis


@dataclass(frozen=True, eq=False)
class Result:
    """One cell under its protocol. With `inside`, its figures come from the folds of each training part."""

    comparison: Comparison
    scored: Candidate
    inside: bool = False

    @property
    def ok(self) -> bool:
        return self.scored.ok

    @property
    def protocol(self) -> Protocol:
        return self.comparison.part.protocol

    @cached_property
    def measures(self) -> Measures:
        """With a value for each split."""
        predictions = self.scored.predictions()
        return predictions.inner if self.inside else predictions.outer

    @cached_property
    def _by_seed(self) -> dict[str, Floats]:
        return by_repeat(self.measures, self.comparison.splits.repeats)

    def by_seed(self, metric: str, over_folds: bool = False) -> Floats:
        """One value per repeat. `over_folds` averages the metric over folds, where counts are else pooled."""
        if not self.ok:
            return np.full(1, np.nan)
        if not over_folds:
            return self._by_seed[metric]
        repeats, values = self.comparison.splits.repeats, metrics(self.measures)[metric]
        return np.array([mean_of_defined(values[repeats == each]) for each in np.unique(repeats)])

    def mean(self, metric: str, over_folds: bool = False) -> float:
        return float(mean_of_defined(self.by_seed(metric, over_folds)))

    def per_fold(self, fact: str) -> list[Any]:
        return [plain[fact] for fold in self.scored.record.folds if fact in (plain := fold.plain)]

    def kept_shares(self) -> dict[str, float]:
        """For each predictor, the share of the training sets that keep it."""
        names, kept = self.comparison.cohort.names, self.per_fold("features")
        counts = Counter(name for each in kept for name in (names if each == "all" else each))
        return {name: counts[name] / len(kept) for name in names} if kept else {}

    def usually_kept(self) -> dict[str, float]:
        """The predictors kept most often, as many as are typically kept, in the cohort's order."""
        shares = self.kept_shares()
        count = round(float(np.median(self.per_fold("feature_count")))) if shares else 0
        top = set(sorted(shares, key=lambda name: -shares[name])[:count])
        return {name: share for name, share in shares.items() if name in top}

    def ranking(self) -> dict[str, float]:
        """The selector's scores on the first training set, best first."""
        selection = self.scored.record.selection
        pairs = zip(selection.columns, selection.scores or (), strict=False) if selection else ()
        return dict(
            sorted(((name, score) for name, score in pairs if score is not None), key=lambda pair: -pair[1])
        )


@dataclass(frozen=True, eq=False)
class Rerun:
    design: Design
    quick: bool
    cohort_spec: CohortSpec
    cohort: Cohort
    parts: dict[str, Comparison]

    @property
    def public(self) -> bool:
        """Whether small counts may be shown. Single patients may be only if `cohort_spec.public`."""
        return self.cohort_spec.public or any(each.unmasked for each in self.parts.values())

    @property
    def own(self) -> bool:
        """Whether these are the paper's own patients, and all of them."""
        whole = self.cohort_spec.rows is None and self.cohort_spec.time is None
        return self.cohort_spec.source.public and self.cohort_spec.name in self.design.own_datasets and whole

    @cached_property
    def development(self) -> Cohort:
        """The patients who are not set aside, for descriptions."""
        cohort = self.cohort
        if cohort.partition is None:
            return cohort
        rows = cohort.partition.codes == 0
        outcome = Categories(cohort.outcome_values.names, cohort.outcome_values.codes[rows])
        return Cohort(
            cohort.name,
            cohort.x[rows],
            cohort.outcome.rows(rows),
            cohort.columns,
            cohort.outcome_name,
            outcome,
        )

    def find(
        self, part: str, selector: str, classifier: str, resampling: str = "none", **options: Any
    ) -> Result | None:
        """None if the part does not have the cell. `options` picks one value of a listed option."""
        if part not in self.parts:
            return None
        own: dict[Axis, Choice] = {
            "classifier": self._choice("classifier", classifier, options),
            "resampling": self._choice("resampling", resampling, options),
        }
        wanted = _identity(self._choice("selector", selector, options).within(own), *own.values())
        return self._results.get((part, wanted))

    def inside(self, part: str, selector: str, classifier: str, **options: Any) -> Result | None:
        result = self.find(part, selector, classifier, **options)
        return result and replace(result, inside=True)

    def _choice(self, axis: Axis, name: str, options: dict[str, Any]) -> Choice:
        first, *others = self.design.named(axis, name)
        if not others:
            return first
        return next(each for each in (first, *others) if options.items() <= each.options.items())

    @cached_property
    def _results(self) -> dict[tuple[str, str], Result]:
        return {
            (name, _identity(*scored.cell.choices)): Result(comparison, scored)
            for name, comparison in self.parts.items()
            for scored in comparison.cells
        }


def reruns(results: StudyResults) -> list[Rerun]:
    """One for each dataset of a study with a design."""
    study, found = results.study, []
    assert study.design is not None
    for cohort_spec in study.cohort_specs:
        parts = {each.part.name: each for each in results.comparisons if each.cohort_spec is cohort_spec}
        cohort = next(iter(parts.values())).cohort
        found.append(Rerun(study.design, study.settings.effort == "quick", cohort_spec, cohort, parts))
    return found


def _identity(*choices: Choice) -> str:
    return repr([choice.plain for choice in choices])
