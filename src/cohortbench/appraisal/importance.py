"""How much of the held-out AUC each predictor carries (Breiman 2001)."""

import math
from collections.abc import Sequence

import numpy as np

from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.appraisal.parts import Importance
from cohortbench.appraisal.refits import MOST_VALUES, Refit, thinned
from cohortbench.arrays import Floats, Ints

FEWEST_SCORED, MOST_SCORED, MOST_SHUFFLES = 2000, 20_000, 5  # rows for each column, over all its shuffles


def importances(refits: Sequence[Refit], assessment: Assessment) -> tuple[Importance, ...]:
    """`refits` has a model for each split of the assessment. Blanks stay where they are."""
    cohort, wanted = refits[0].cohort, np.zeros(len(assessment.y), dtype=bool)
    wanted[thinned(assessment.counted, MOST_SCORED)] = True
    assessment = assessment.within(wanted)
    if not assessment.informative:
        return ()
    shuffles = min(
        math.ceil(FEWEST_SCORED / wanted.sum()), MOST_SHUFFLES if cohort.x.size < MOST_VALUES / 5 else 1
    )
    tests = [cohort.x[assessment.rows[at]] for at in assessment.positions]
    whole, random = np.zeros(len(wanted)), np.random.default_rng(0)
    changed: dict[int, list[tuple[Ints, Floats]]] = {}
    for refit, at, x in zip(refits, assessment.positions, tests, strict=True):
        filled = refit.filled(x)
        whole[at], many = refit.risks(filled), np.tile(filled, (shuffles, 1))
        for column in refit.leading.tolist():
            known, others = np.tile(~np.isnan(x[:, column]), shuffles), refit.sample[:, column]
            if len(others := others[~np.isnan(others)]) and known.any():
                many[known, column] = random.choice(others, known.sum())
                changed.setdefault(column, []).append((at, refit.risks(many).reshape(shuffles, -1)))
                many[:, column] = np.tile(filled[:, column], shuffles)
    found, before = [], assessment.auc(whole)
    for column, parts in sorted(changed.items()):
        risks = np.tile(whole, (shuffles, 1))
        for at, own in parts:
            risks[:, at] = own
        after = sum(map(assessment.auc, risks[1:]), assessment.auc(risks[0])) / shuffles
        loss = assessment.gap(AUC, before - after).interval((-1.0, 1.0))
        found.append(Importance(column, cohort.columns[column].shown, loss))
    return tuple(sorted(found, key=lambda each: -each.loss.estimate))
