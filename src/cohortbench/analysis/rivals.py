"""Is the winner better than plain logistic regression and the clinical scores, and would less do?"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from cohortbench.analysis.answers import Rival, Rivals, Simpler
from cohortbench.analysis.assessment import AUC, Assessment, Evidence
from cohortbench.analysis.choosing import Standings, complexity, is_untreated
from cohortbench.analysis.curves import roc_curve
from cohortbench.analysis.inference import TAIL, holm
from cohortbench.analysis.predicted import Predicted, predicted
from cohortbench.analysis.results import Comparison, Scored
from cohortbench.cohorts.cohort import ClinicalScore
from cohortbench.methods.table import Floats
from cohortbench.metrics.measures import OF_SCORES
from cohortbench.plan.cells import Cell
from cohortbench.plan.config import Metric

PLAIN = "plain logistic regression"
# Fixed in advance: a search of all simpler cells for one that passes would find one by luck.
FAMILIES: dict[str, Callable[[Cell], bool]] = {
    "logistic regression without resampling": lambda cell: (
        cell.classifier.name == "logistic" and is_untreated(cell)
    ),
    "no selection or resampling": lambda cell: cell.selector.name == "none" and is_untreated(cell),
    "no resampling": is_untreated,
}


@dataclass(frozen=True, eq=False)
class Contest:
    """The winner's nested predictions, and what they are judged by. Their AUC must be defined."""

    comparison: Comparison
    metric: Metric
    margin: float
    standings: Standings
    nested: Predicted
    test: Assessment

    def rivals(self, beats_chance: bool) -> Rivals:
        found = [self._logistic(), *map(self._clinical, self.comparison.cohort.scores)]
        rivals = [each for each in found if isinstance(each, Rival)]
        adjusted = iter(holm([each.difference.p for each in rivals if not each.is_winner]))
        simpler = self._simpler()
        return Rivals(
            rivals=tuple(each if each.is_winner else replace(each, p_holm=next(adjusted)) for each in rivals),
            not_compared=tuple(each for each in found if isinstance(each, str)),
            margin=self.margin,
            simpler=simpler,
            recommended=next((each for each in simpler if each.within_margin and beats_chance), None),
        )

    def _logistic(self) -> Rival | str:
        baseline, metric, test = self.comparison.baseline, self.metric, self.test
        if baseline is None:
            return "A paper's design has no plain logistic regression to compare with."
        if not baseline.ok:
            return f"Plain logistic regression has no score: {baseline.record.reason}"
        plain = predicted(baseline, self.comparison.splits)
        rival = self._rival(PLAIN, plain.scores, test)
        if all(cell.cell.key == baseline.cell.key for cell in self.nested.cells):
            return replace(rival, is_winner=True)
        if metric == AUC:
            return rival
        if metric.ratio is not None:
            # Left at 0.5 it would be beaten by any model that knows the costs.
            plain = replace(plain, cuts=np.full(len(plain.cuts), 1 / (1 + metric.ratio)))
        gap = test.score(metric, self.nested) - test.score(metric, plain)
        if math.isnan(gap.value):
            return rival
        cut = None if metric.name in OF_SCORES else float(plain.cuts[0])
        return replace(rival, score_difference=test.difference(metric, gap), cut=cut)

    def _clinical(self, score: ClinicalScore) -> Rival | str:
        values = score.values[self.test.rows]
        test = self.test.within(~np.isnan(values))
        if not test.informative:
            return f"{score.name} cannot score patients with both outcomes in the test rows of any split."
        return replace(self._rival(score.name, values, test), clinical=True, note=score.note)

    def _rival(self, name: str, scores: Floats, test: Assessment) -> Rival:
        theirs, ours = test.auc(scores), test.auc(self.nested.scores)
        difference = test.difference(AUC, ours - theirs)
        return Rival(
            name=name,
            clinical=False,
            rows=len(test.outcomes),
            events=int(test.outcomes.sum()),
            auc=test.auc_interval(theirs),
            winner_auc=ours.value,
            difference=difference,
            p_holm=difference.p,
            is_winner=False,
            roc=roc_curve(test.folds(scores)),
        )

    def _simpler(self) -> tuple[Simpler, ...]:
        test, found = self.test, []
        winner = {metric: test.score(metric, self.nested) for metric in (AUC, self.metric)}
        for family, best, picks in self._families():
            own = predicted(picks, self.comparison.splits)
            scores = {metric: test.score(metric, own) for metric in winner}
            # It must be within the margin both by AUC and by the study's metric.
            p = max(self._p_within(metric, scores[metric], winner[metric]) for metric in winner)
            difference = test.difference(AUC, scores[AUC] - winner[AUC])
            found.append(Simpler(family, best, test.auc_interval(scores[AUC]), difference, p, False))
        adjusted = holm([each.p_holm for each in found])
        return tuple(
            replace(each, p_holm=p, within_margin=p < TAIL) for each, p in zip(found, adjusted, strict=True)
        )

    def _families(self) -> Iterator[tuple[str, Scored, tuple[Scored, ...]]]:
        """Each family's name, best cell and nested picks, unless it would repeat an earlier family."""
        standings, baseline = self.standings, self.comparison.baseline
        winner, seen = standings.best, set()
        other = baseline and baseline.ok and baseline.cell.key != winner.cell.key
        if baseline and other and complexity(baseline) < complexity(winner):
            seen.add((baseline.cell.key,) * (len(self.nested.cells) + 1))
            yield PLAIN, baseline, (baseline,) * len(self.nested.cells)
        simpler = standings.cells[: standings.cells.index(winner)]
        for name, belongs in FAMILIES.items():
            family = standings.among([at for at, each in enumerate(simpler) if belongs(each.cell)])
            if belongs(winner.cell) or not family.candidates or (picks := family.picks) is None:
                continue
            if (keys := tuple(each.cell.key for each in (family.best, *picks))) not in seen:
                seen.add(keys)
                yield name, family.best, picks

    def _p_within(self, metric: Metric, simpler: Evidence, winner: Evidence) -> float:
        """Losses have no fixed scale, so for them the margin is a share of the winner's loss."""
        if math.isnan(simpler.value - winner.value):
            return 1.0
        if metric.higher_is_better:
            return self.test.gap(metric, simpler - winner).p_above(-self.margin)
        return self.test.gap(metric, winner - simpler).p_above(-self.margin * winner.value)
