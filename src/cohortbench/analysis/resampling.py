"""Did resampling help? Each treatment against the untreated model with its threshold moved."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cohortbench.analysis.answers import (
    CostEffect,
    Resampling,
    RiskEffect,
    RiskSummary,
    TreatmentEffect,
    Unanswered,
)
from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.analysis.choosing import DIGITS
from cohortbench.analysis.curves import Numbers, calibration_line, costs
from cohortbench.analysis.pairing import (
    NONE,
    adjusted,
    controls,
    mean_auc,
    models_by_method,
    paired,
    pairs_of,
)
from cohortbench.analysis.predicted import predicted
from cohortbench.analysis.results import Comparison, Scored
from cohortbench.methods.table import Floats, Ints
from cohortbench.plan.config import Metric

DEFAULT_RATIOS = (10.0, 50.0, 100.0, 150.0, 200.0)
TWIN_BYTES = 64 << 20
BRIER = Metric(name="brier", ratio=None)
METACOST = (
    "MetaCost changes labels rather than sampling rows, so correcting its risks for prevalence is only "
    "approximate."
)
Pairs = Sequence[tuple[Scored, Scored]]


def judge_resampling(
    comparison: Comparison, ratios: Sequence[float], test: Assessment
) -> Resampling | Unanswered:
    treatments = models_by_method(comparison.cells, "resampling")
    treatments.pop(NONE, None)
    if not treatments:
        return Unanswered("No scored model is resampled or weighted.")
    untreated = controls(comparison, "resampling")
    pairs = {label: found for label, each in treatments.items() if (found := pairs_of(each, untreated))}
    if not pairs:
        return Unanswered("No resampled model has an untreated twin. Add `none` to `resampling`.")
    judge = _Judge(comparison, test, tuple(map(float, ratios)) or DEFAULT_RATIOS)
    notes = [
        f"{label} has no untreated twin to be compared with." for label in treatments if label not in pairs
    ]
    if any(found[0][0].cell.resampling.name == "metacost" for found in pairs.values()):
        notes.append(f"{METACOST} Its cost as fitted, at its own cut-off, is given too.")
    return Resampling(
        effects=_with_holm([judge.effect(label, found) for label, found in pairs.items()]),
        prevalence=judge.prevalence,
        notes=tuple(notes),
    )


@dataclass(eq=False)
class _Judge:
    comparison: Comparison
    test: Assessment
    ratios: Numbers
    # An untreated model is the twin of many, so its summary is kept, and its scores while they fit.
    summaries: dict[Scored, Floats] = field(default_factory=dict)
    scores: dict[Scored, Floats] = field(default_factory=dict)

    @property
    def prevalence(self) -> float:
        return self.test.mean(self.test.y.astype(float)).value

    def effect(self, label: str, pairs: Pairs) -> TreatmentEffect:
        (treated, each_treated), (untreated, each_untreated) = (
            mean_auc(self.test, cells) for cells in zip(*pairs, strict=True)
        )
        gains = np.subtract(each_treated, each_untreated).round(DIGITS)
        with_risks = [pair for pair in pairs if all(cell.record.probabilities for cell in pair)]
        margins = Unanswered("Its classifiers give margins, not risks, so no threshold can be moved.")
        return TreatmentEffect(
            treatment=label,
            pairs=len(pairs),
            pairs_better=int((gains > 0).sum()),
            pairs_worse=int((gains < 0).sum()),
            auc=paired(self.test, AUC, treated, untreated),
            risks=self._risk_effect(with_risks) if with_risks else margins,
        )

    def _risk_effect(self, pairs: Pairs) -> RiskEffect:
        test, y, ratios = self.test, self.test.y, np.array(self.ratios)[:, None]
        # For the corrected, untreated and as-fitted models: each row's cost by ratio, summed over pairs.
        cost, squared = np.zeros((3, len(ratios), len(y))), np.zeros((2, len(y)))
        summaries = []
        for treated, twin in pairs:
            own, plain = predicted(treated, self.comparison.splits), self._twin_scores(twin)
            for at, risks in enumerate((own.risks, plain)):
                cost[at] += costs(y, risks, 1 / (1 + ratios), ratios)
                squared[at] += np.square(risks - y)
            cost[2] += costs(y, own.scores, own.cuts, ratios)
            if twin not in self.summaries:
                self.summaries[twin] = _summary(y, plain)
            summaries.append((self.summaries[twin], _summary(y, own.scores), _summary(y, own.risks)))
        cost, squared = cost / len(pairs), squared / len(pairs)
        return RiskEffect(
            len(pairs),
            tuple(self._cost_effect(ratio, *cost[:, at]) for at, ratio in enumerate(self.ratios)),
            paired(test, BRIER, test.mean(squared[0]), test.mean(squared[1])),
            *map(_over_pipelines, np.swapaxes(summaries, 0, 1)),
        )

    def _twin_scores(self, twin: Scored) -> Floats:
        scores = self.scores[twin] if twin in self.scores else twin.predictions().scores
        if len(self.scores) * scores.nbytes < TWIN_BYTES:
            self.scores[twin] = scores
        return scores

    def _cost_effect(
        self, ratio: float, corrected: Floats, untreated: Floats, as_fitted: Floats
    ) -> CostEffect:
        test, prevalence = self.test, self.prevalence
        cost = paired(test, Metric(name="cost", ratio=ratio), test.mean(corrected), test.mean(untreated))
        # At the threshold 1 / (1 + ratio), net benefit is the cost saved on treating no one, in events.
        return CostEffect(
            ratio=ratio,
            threshold=1 / (1 + ratio),
            cost=cost,
            cost_as_fitted=test.mean(as_fitted).value,
            treat_all=1 - prevalence,
            treat_none=prevalence * ratio,
            net_benefit_treated=prevalence - cost.treated / ratio,
            net_benefit_untreated=prevalence - cost.untreated / ratio,
            net_benefit_treat_all=prevalence - (1 - prevalence) / ratio,
        )


def _summary(y: Ints, risks: Floats) -> Floats:
    """The fields of `RiskSummary` for one pipeline."""
    return np.array([*calibration_line(y, risks), np.square(risks - y).mean(), risks.mean()])


def _over_pipelines(summaries: Floats) -> RiskSummary:
    # Medians, as one model with risks of 0 and 1 can have any intercept.
    known = (column[~np.isnan(column)] for column in summaries.T[:2])
    intercept, slope = (float(np.median(each)) if len(each) else None for each in known)
    return RiskSummary(intercept, slope, *summaries[:, 2:].mean(axis=0).tolist())


def _with_holm(effects: Sequence[TreatmentEffect]) -> tuple[TreatmentEffect, ...]:
    """AUC, Brier score and cost are a family of tests each."""
    risks = {each.treatment: each.risks for each in effects if isinstance(each.risks, RiskEffect)}
    auc = adjusted({each.treatment: each.auc for each in effects})
    brier = adjusted({label: each.brier for label, each in risks.items()})
    cost = adjusted({(label, at.ratio): at.cost for label, each in risks.items() for at in each.costs})
    for label, each in risks.items():
        by_ratio = tuple(replace(at, cost=cost[label, at.ratio]) for at in each.costs)
        risks[label] = replace(each, brier=brier[label], costs=by_ratio)
    return tuple(
        replace(each, auc=auc[each.treatment], risks=risks.get(each.treatment, each.risks))
        for each in effects
    )
