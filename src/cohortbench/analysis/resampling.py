"""Did resampling help? Each method against the unresampled model with its threshold moved."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cohortbench.analysis.answers import (
    CostEffect,
    ResamplingEffect,
    ResamplingEffects,
    RiskEffect,
    RiskSummary,
    Unanswered,
)
from cohortbench.analysis.assessment import AUC, BRIER, Assessment
from cohortbench.analysis.calibration import calibration_line
from cohortbench.analysis.candidates import NONE, Candidate
from cohortbench.analysis.choosing import DIGITS
from cohortbench.analysis.curves import Numbers, costs
from cohortbench.analysis.pairing import (
    adjusted,
    balanced_pairs,
    controls,
    mean_auc,
    models_by_method,
    paired,
    pairs_of,
)
from cohortbench.analysis.predicted import predicted
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Floats
from cohortbench.config.sections import Metric

DEFAULT_RATIOS = (10.0, 50.0, 100.0, 150.0, 200.0)
TWIN_BYTES = 64 << 20
METACOST = (
    "MetaCost changes labels rather than sampling rows, so correcting its risks for prevalence is only "
    "approximate."
)
Pairs = Sequence[tuple[Candidate, Candidate]]


def judge_resampling(
    comparison: Comparison, ratios: Sequence[float], assessment: Assessment
) -> ResamplingEffects | Unanswered:
    resamplings = models_by_method(comparison.cells, "resampling")
    resamplings.pop(NONE, None)
    unresampled = controls(comparison, "resampling")
    tried = {label: pairs_of(each, unresampled) for label, each in resamplings.items()}
    tried |= balanced_pairs(unresampled)
    if not tried:
        return Unanswered("No scored model is resampled or weighted.")
    if not (pairs := {label: found for label, found in tried.items() if found}):
        advice = "Add `none` to `resampling`." if resamplings else "Add `random_forest` or `adaboost`."
        return Unanswered(f"No resampled model has an unresampled twin. {advice}")
    judge = _Judge(comparison, assessment, tuple(map(float, ratios)) or DEFAULT_RATIOS)
    notes = [f"{label} has no unresampled twin to be compared with." for label in tried if label not in pairs]
    if any(found[0][0].relabels for found in pairs.values()):
        notes.append(f"{METACOST} Its cost as fitted, at its own cut-off, is given too.")
    return ResamplingEffects(
        effects=_with_holm([judge.effect(label, found) for label, found in pairs.items()]),
        prevalence=judge.prevalence,
        notes=tuple(notes),
    )


@dataclass(eq=False)
class _Judge:
    comparison: Comparison
    assessment: Assessment
    ratios: Numbers
    # An unresampled model is the twin of many, so its summary is kept, and its scores while they fit.
    summaries: dict[Candidate, Floats] = field(default_factory=dict)
    scores: dict[Candidate, Floats] = field(default_factory=dict)

    @property
    def prevalence(self) -> float:
        return self.assessment.mean(self.assessment.y.astype(float)).value

    def effect(self, label: str, pairs: Pairs) -> ResamplingEffect:
        (resampled, each_resampled), (unresampled, each_unresampled) = (
            mean_auc(self.assessment, cells) for cells in zip(*pairs, strict=True)
        )
        gains = np.subtract(each_resampled, each_unresampled).round(DIGITS)
        with_risks = [pair for pair in pairs if all(cell.record.probabilities for cell in pair)]
        margins = Unanswered("Its classifiers give margins, not risks, so no threshold can be moved.")
        return ResamplingEffect(
            resampling=label,
            pairs=len(pairs),
            pairs_better=int((gains > 0).sum()),
            pairs_worse=int((gains < 0).sum()),
            auc=paired(self.assessment, AUC, resampled, unresampled),
            risks=self._risk_effect(with_risks) if with_risks else margins,
        )

    def _risk_effect(self, pairs: Pairs) -> RiskEffect:
        assessment, y, ratios = self.assessment, self.assessment.y, np.array(self.ratios)[:, None]
        # For the corrected, unresampled and as-fitted models: each row's cost by ratio, summed over pairs.
        cost, squared = np.zeros((3, len(ratios), len(y))), np.zeros((2, len(y)))
        summaries = []
        for resampled, twin in pairs:
            own, plain = predicted(resampled, self.comparison.splits), self._twin_scores(twin)
            for at, risks in enumerate((own.risks, plain)):
                cost[at] += costs(y, risks, 1 / (1 + ratios), ratios)
                squared[at] += np.square(risks - y)
            cost[2] += costs(y, own.scores, own.cuts, ratios)
            if twin not in self.summaries:
                self.summaries[twin] = _summary(assessment, plain)
            summaries.append(
                (self.summaries[twin], _summary(assessment, own.scores), _summary(assessment, own.risks))
            )
        cost, squared = cost / len(pairs), squared / len(pairs)
        return RiskEffect(
            len(pairs),
            tuple(self._cost_effect(ratio, *cost[:, at]) for at, ratio in enumerate(self.ratios)),
            paired(assessment, BRIER, assessment.mean(squared[0]), assessment.mean(squared[1])),
            *map(_over_pipelines, np.swapaxes(summaries, 0, 1)),
        )

    def _twin_scores(self, twin: Candidate) -> Floats:
        """Corrected too, as its classifier may resample by itself."""
        scores = self.scores[twin] if twin in self.scores else predicted(twin, self.comparison.splits).risks
        if len(self.scores) * scores.nbytes < TWIN_BYTES:
            self.scores[twin] = scores
        return scores

    def _cost_effect(
        self, ratio: float, corrected: Floats, unresampled: Floats, as_fitted: Floats
    ) -> CostEffect:
        assessment, prevalence = self.assessment, self.prevalence
        metric, own = Metric(name="cost", ratio=ratio), assessment.mean(corrected)
        cost = paired(assessment, metric, own, assessment.mean(unresampled))
        blind = (
            assessment.mean(each)
            for each in (costs(assessment.y, corrected, cut, ratio) for cut in (-np.inf, np.inf))
        )
        # At the threshold 1 / (1 + ratio), net benefit is the cost saved on treating no one, in events.
        return CostEffect(
            ratio=ratio,
            threshold=1 / (1 + ratio),
            cost=cost,
            cost_as_fitted=assessment.mean(as_fitted).value,
            beats_both=all(assessment.difference(metric, own - each).high < 0 for each in blind),
            treat_all=1 - prevalence,
            treat_none=prevalence * ratio,
            net_benefit_resampled=prevalence - cost.with_method / ratio,
            net_benefit_unresampled=prevalence - cost.without_method / ratio,
            net_benefit_treat_all=prevalence - (1 - prevalence) / ratio,
        )


def _summary(assessment: Assessment, risks: Floats) -> Floats:
    """The fields of `RiskSummary` for one pipeline."""
    y, weights = assessment.y, assessment.weights
    return np.array(
        [
            *calibration_line(y, risks, weights),
            np.average(np.square(risks - y), weights=weights),
            risks.mean(),
        ]
    )


def _over_pipelines(summaries: Floats) -> RiskSummary:
    # Medians, as one model with risks of 0 and 1 can have any intercept.
    known = (column[~np.isnan(column)] for column in summaries.T[:2])
    intercept, slope = (float(np.median(each)) if len(each) else None for each in known)
    return RiskSummary(intercept, slope, *summaries[:, 2:].mean(axis=0).tolist())


def _with_holm(effects: Sequence[ResamplingEffect]) -> tuple[ResamplingEffect, ...]:
    """AUC, Brier score and cost are a family of tests each."""
    risks = {each.resampling: each.risks for each in effects if isinstance(each.risks, RiskEffect)}
    auc = adjusted({each.resampling: each.auc for each in effects})
    brier = adjusted({label: each.brier for label, each in risks.items()})
    cost = adjusted({(label, at.ratio): at.cost for label, each in risks.items() for at in each.costs})
    for label, each in risks.items():
        by_ratio = tuple(replace(at, cost=cost[label, at.ratio]) for at in each.costs)
        risks[label] = replace(each, brier=brier[label], costs=by_ratio)
    return tuple(
        replace(each, auc=auc[each.resampling], risks=risks.get(each.resampling, each.risks))
        for each in effects
    )
