"""Is the winner better than ridge logistic regression and the clinical scores, and would less do?"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from cohortbench.analysis.answers import Rival, Rivals, Simpler
from cohortbench.analysis.assessment import AUC, Assessment, Statistic
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.choosing import Standings
from cohortbench.analysis.curves import roc_curve
from cohortbench.analysis.inference import TAIL, holm
from cohortbench.analysis.predicted import Predicted, predicted
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Floats
from cohortbench.cohorts.cohort import ClinicalScore
from cohortbench.config.sections import Metric

PLAIN = "ridge logistic regression"
# Fixed in advance: a search of all simpler cells for one that passes would find one by luck.
FAMILIES: dict[str, Callable[[Candidate], bool]] = {
    "logistic regression without resampling": lambda each: each.is_logistic and not each.resamples,
    "no selection or resampling": lambda each: not each.selects and not each.resamples,
    "no resampling": lambda each: not each.resamples,
}


@dataclass(frozen=True, eq=False)
class RivalComparison:
    """The winner's nested predictions, and what they are judged by. Their AUC must be defined."""

    comparison: Comparison
    metric: Metric
    margin: float
    standings: Standings
    nested: Predicted
    assessment: Assessment

    def rivals(self, beats_chance: bool) -> Rivals:
        simpler = self._simpler()
        return Rivals(
            *rivals_of(self.comparison, self.metric, self.nested, self.assessment),
            margin=self.margin,
            simpler=simpler,
            recommended=next((each for each in simpler if each.within_margin and beats_chance), None),
        )

    def _simpler(self) -> tuple[Simpler, ...]:
        assessment, found = self.assessment, []
        winner = {metric: assessment.score(metric, self.nested) for metric in (AUC, self.metric)}
        for family, best, picks in self._families():
            own = predicted(picks, self.comparison.splits)
            scores = {metric: assessment.score(metric, own) for metric in winner}
            # It must be within the margin both by AUC and by the study's metric.
            p = max(self._p_within(metric, scores[metric], winner[metric]) for metric in winner)
            difference = assessment.difference(AUC, scores[AUC] - winner[AUC])
            found.append(Simpler(family, best, assessment.auc_interval(scores[AUC]), difference, p, False))
        adjusted = holm([each.p_holm for each in found])
        return tuple(
            replace(each, p_holm=p, within_margin=p < TAIL) for each, p in zip(found, adjusted, strict=True)
        )

    def _families(self) -> Iterator[tuple[str, Candidate, tuple[Candidate, ...]]]:
        """Each family's name, best cell and nested picks, unless it would repeat an earlier family."""
        standings, baseline = self.standings, self.comparison.baseline
        winner, seen = standings.best, set()
        other = baseline and baseline.ok and not baseline.same_as(winner)
        if baseline and other and baseline.complexity < winner.complexity:
            seen.add((baseline.cell.recipe,) * (len(self.nested.cells) + 1))
            yield PLAIN, baseline, (baseline,) * len(self.nested.cells)
        simpler = standings.cells[: standings.cells.index(winner)]
        for name, belongs in FAMILIES.items():
            family = standings.among([at for at, each in enumerate(simpler) if belongs(each)])
            if belongs(winner) or not family.candidates or (picks := family.picks) is None:
                continue
            if (keys := tuple(each.cell.recipe for each in (family.best, *picks))) not in seen:
                seen.add(keys)
                yield name, family.best, picks

    def _p_within(self, metric: Metric, simpler: Statistic, winner: Statistic) -> float:
        """Losses have no fixed scale, so for them the margin is a share of the winner's loss."""
        if math.isnan(simpler.value - winner.value):
            return 1.0
        if metric.higher_is_better:
            return self.assessment.gap(metric, simpler - winner).p_above(-self.margin)
        return self.assessment.gap(metric, winner - simpler).p_above(-self.margin * winner.value)


def rivals_of(
    comparison: Comparison, metric: Metric, nested: Predicted, assessment: Assessment
) -> tuple[tuple[Rival, ...], tuple[str, ...]]:
    """Ridge logistic regression and the clinical scores, and a reason for each that cannot be compared."""
    clinical = (_clinical(each, nested, assessment) for each in comparison.cohort.scores)
    found = [_logistic(comparison, metric, nested, assessment), *clinical]
    rivals = [each for each in found if isinstance(each, Rival)]
    adjusted = iter(holm([each.difference.p for each in rivals if not each.is_winner]))
    return (
        tuple(each if each.is_winner else replace(each, p_holm=next(adjusted)) for each in rivals),
        tuple(each for each in found if isinstance(each, str)),
    )


def _logistic(
    comparison: Comparison, metric: Metric, nested: Predicted, assessment: Assessment
) -> Rival | str:
    baseline = comparison.baseline
    if baseline is None:
        return "A paper's design has no ridge logistic regression to compare with."
    if not baseline.ok:
        return f"Ridge logistic regression has no score: {baseline.record.reason}"
    plain = predicted(baseline, comparison.splits)
    rival = _rival(PLAIN, plain.scores, nested, assessment)
    if all(cell.same_as(baseline) for cell in nested.cells):
        return replace(rival, is_winner=True)
    if metric == AUC:
        return rival
    if metric.ratio is not None:
        # Left at 0.5 it would be beaten by any model that knows the costs.
        plain = replace(plain, cuts=np.full(len(plain.cuts), 1 / (1 + metric.ratio)))
    gap = assessment.score(metric, nested) - assessment.score(metric, plain)
    if math.isnan(gap.value):
        return rival
    cut = None if metric.spec.of_counts is None else float(plain.cuts[0])
    return replace(rival, score_difference=assessment.difference(metric, gap), cut=cut)


def _clinical(score: ClinicalScore, nested: Predicted, whole: Assessment) -> Rival | str:
    values = score.values[whole.rows]
    assessment = whole.within(~np.isnan(values))
    if not assessment.informative:
        return f"{score.name} cannot score patients with both outcomes in the test rows of any split."
    partial = len(assessment.outcomes) < len(whole.outcomes)
    return replace(
        _rival(score.name, values, nested, assessment), clinical=True, partial=partial, note=score.note
    )


def _rival(name: str, scores: Floats, nested: Predicted, assessment: Assessment) -> Rival:
    theirs, ours = assessment.auc(scores), assessment.auc(nested.scores)
    difference = assessment.difference(AUC, ours - theirs)
    return Rival(
        name=name,
        clinical=False,
        rows=len(assessment.outcomes),
        events=int(assessment.outcomes.sum()),
        by_outcome=assessment.by_outcome,
        partial=False,
        auc=assessment.auc_interval(theirs),
        winner_auc=ours.value,
        difference=difference,
        p_holm=difference.p,
        is_winner=False,
        roc=roc_curve(assessment.folds(scores)),
    )
