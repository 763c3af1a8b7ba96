"""Does the model hold at each site or external cohort, and what should a new one expect?"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from cohortbench.analysis.assessment import FEWEST_SPLITS, Assessment
from cohortbench.analysis.calibration import RISK_LIMIT, calibration_line
from cohortbench.analysis.inference import Interval, effective_count
from cohortbench.analysis.meta_analysis import Pooled, between_variance, p_alike, random_effects
from cohortbench.analysis.performance import Performance, performance
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.sample_size import auc_variance
from cohortbench.arrays import Floats
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.methods.calibration import recalibration
from cohortbench.methods.odds import expit, logit

Measure = Literal["auc", "ratio", "slope"]
EVENTS_FOR_OWN = 30


@dataclass(frozen=True)
class _Scale:
    """A measure is pooled on a scale on which it is about normal."""

    back: Callable[[Any], Any]
    level: float  # of the test that sites differ; together under 10%
    tolerated: float  # an SD between sites that would change few decisions


SCALES: dict[Measure, _Scale] = {
    "auc": _Scale(expit, 0.02, 0.1),
    "ratio": _Scale(math.exp, 0.03, 0.08),
    "slope": _Scale(float, 0.01, 0.1),
}


@dataclass(frozen=True)
class Sites:
    """Sites, or sets of patients kept aside. `internal` is then the development rows, cross-validated."""

    each: tuple[Performance, ...]
    internal: Performance | None
    pooled: dict[Measure, Pooled]  # only with enough sites
    differing: tuple[Measure, ...]

    @property
    def with_internal(self) -> tuple[Performance, ...]:
        return (self.internal, *self.each) if self.internal else self.each

    def overall_auc(self, plain: Interval) -> Interval:
        """`plain` holds for these very sets. It must not hide that they disagree."""
        if "auc" in self.pooled:
            return self.pooled["auc"].mean
        own = [each.auc.estimate for each in self.each if each.auc] if "auc" in self.differing else []
        return replace(plain, low=min([plain.low, *own]), high=max([plain.high, *own]))


def judge_sites(
    comparison: Comparison, nested: Predicted, assessment: Assessment, internal: Performance | None
) -> Sites | None:
    if not assessment.sized:
        return None
    sets = [assessment.of_splits(at) for at in range(len(assessment.positions))]
    each = (
        performance(split.label, nested.risks, nested.cuts, own)
        for split, own in zip(comparison.splits.outer, sets, strict=True)
    )
    pooled, differing = {}, []
    for measure, (estimates, variances) in _estimates(nested.risks, sets, assessment).items():
        scale = SCALES[measure]
        if len(estimates) >= FEWEST_SPLITS:
            found = random_effects(estimates, variances)
            pooled[measure] = Pooled(found.mean.mapped(scale.back), found.at_new_site.mapped(scale.back))
        if comparison.cohort_spec.site and measure != "auc":
            # Each site's model came from the others, so that its luck counts against them too.
            ideal, shares = float(measure == "slope"), 1 / variances / (1 / variances).sum()
            estimates = (estimates - ideal) * (1 - shares)
        if (
            len(estimates) > 1
            and p_alike(estimates, variances) < scale.level
            and between_variance(estimates, variances) > scale.tolerated**2
        ):
            differing.append(measure)
    return Sites(tuple(each), internal, pooled, tuple(differing))


def _estimates(risks: Floats, sets: list[Assessment], whole: Assessment) -> dict[Measure, Floats]:
    """For each measure, a line of estimates and one of their variances.

    Which sets count, and their variances, go by the events that they should have had. Going by their own
    would let a lucky small site pass for a precise one.
    """
    area, level = float(np.clip(whole.auc(risks).value, 0.05, 0.95)), whole.observed.estimate / risks.mean()
    line = recalibration(risks, whole.y, whole.weights, from_risks=True)
    found: dict[Measure, list[tuple[float, float]]] = {measure: [] for measure in SCALES}
    for own in sets:
        at = own.counted
        y, weights, due = own.y[at], own.weights[at], line.apply(risks[at])
        # Uneven weights, and several rows of a patient, tell less than as many patients would.
        patients, rate = effective_count(weights) * own.patients / len(at), float(due.mean())
        if (events := patients * min(rate, 1 - rate)) < FEWEST_SHOWN:
            continue
        # A small set's own estimates are biased on these scales. One step from the overall value is not.
        large, information = events >= EVENTS_FOR_OWN, due * (1 - due)
        ratio = own.observed.estimate / float(risks[at].mean())
        log_ratio = math.log(max(ratio, 0.5 / events)) if large else math.log(level) + ratio / level - 1
        found["ratio"].append((log_ratio, information.mean() / rate**2 / patients))
        if not own.rarer:
            continue
        auc, stretch = own.auc(risks).value, 1 / (area * (1 - area))
        logit_auc = (
            logit(np.array(auc), 0.25 / own.rarer)
            if large
            else logit(np.array(area)) + (auc - area) * stretch
        )
        found["auc"].append(
            (float(logit_auc), auc_variance(area, patients, own.observed.estimate) * stretch**2)
        )
        log_odds = logit(risks[at], RISK_LIMIT)
        log_odds -= np.average(log_odds, weights=information)
        if (spread := float(np.mean(information * log_odds**2))) > 1e-6:
            step = line.slope + float(np.average((y - due) * log_odds, weights=weights)) / spread
            slope = calibration_line(y, risks[at], weights)[1] if large else math.nan
            found["slope"].append((step if math.isnan(slope) else slope, 1 / (patients * spread)))
    return {measure: np.array(pairs).T for measure, pairs in found.items() if pairs}
