"""Would more patients help, and would other patients have given the same risks?

Two halves of a cohort differ from each other by twice as much as its whole model errs by chance, so halves
show the instability that Riley and Collins (2023) show by the bootstrap, with no patient counted twice.
"""

import numpy as np

from cohortbench.analysis.answers import Recommended
from cohortbench.appraisal.parts import Stability, Wobble
from cohortbench.appraisal.refits import Refit, thinned
from cohortbench.arrays import Floats
from cohortbench.engine.splits import Training, named_training
from cohortbench.engine.weighing import weights_of
from cohortbench.errors import UserError
from cohortbench.methods.folds import assign_folds
from cohortbench.methods.odds import expit
from cohortbench.metrics.ranking import auc
from cohortbench.outcomes import rarer_count

PARTS, SIZES = 8, (4, 2, 1)  # a model learns from so many eighths
FEWEST_EVENTS, MOST_SCORED = 8, 20_000
MOST_PAIRS, ROWS_FOR_PAIRS = 3, 10_000  # a large cohort gives a steady answer from one pair of halves
BINS, SMALLEST_BIN = 10, 30


def stability_of(model: Recommended, final: Refit, development: Training) -> Stability | None:
    """None with too few events to halve, or if the pipeline cannot be fitted to half."""
    try:
        return _stability(model, final, development)
    except UserError:
        return None


def _stability(model: Recommended, final: Refit, development: Training) -> Stability | None:
    cohort, rows, random = final.cohort, development.rows, np.random.RandomState(development.seed)
    groups, strata = cohort.groups_of(rows), cohort.outcome.strata[rows]
    sizes = [size for size in SIZES if rarer_count(strata, groups) * size / PARTS >= FEWEST_EVENTS]
    if not sizes:
        return None
    scored, weights = thinned(np.arange(len(rows)), MOST_SCORED), weights_of(cohort, rows)
    x, y = cohort.x[rows[scored]], cohort.y[rows[scored]]
    weight = weights.values[scored] if weights else np.ones(len(y))
    aucs: dict[int, list[float]] = {size: [] for size in sizes}
    changes = []
    for pair in range(min(MOST_PAIRS, 1 + ROWS_FOR_PAIRS // len(rows))):
        part, halves = assign_folds(strata, groups, PARTS, random), []
        for side in (0, 1):
            other = (part[scored] % 2 != side) & (weight > 0)
            for size in sizes:
                own = rows[(part % 2 == side) & (part // 2 < size)]
                training = named_training(f"pair {pair} side {side} size {size}", own, development.seed)
                refit = Refit.of(model.cell.cell, cohort, training, model.finish)
                if size == sizes[0]:
                    halves.append(refit.log_odds(x))
                log_odds = halves[-1][other] if size == sizes[0] else refit.log_odds(x[other])
                aucs[size].append(auc(y[other], log_odds, weight[other]))
        changes += [(halves[0] - halves[1]) / 2, (halves[1] - halves[0]) / 2]
    log_odds = final.log_odds(x)
    risks, others, cut = expit(log_odds), expit(log_odds + changes), model.finish.cut
    return Stability(
        tuple((len(rows) * size // PARTS, float(np.nanmean(aucs[size]))) for size in reversed(sizes)),
        float(np.abs(others - risks).mean()),
        float(((others > cut) != (risks > cut)).mean()),
        _wobbles(log_odds, np.array(changes)),
    )


def _wobbles(log_odds: Floats, changes: Floats) -> tuple[Wobble, ...]:
    bins = np.array_split(np.argsort(log_odds), max(min(BINS, len(log_odds) // SMALLEST_BIN), 1))
    return tuple(
        Wobble(
            *expit(log_odds[at].mean() + np.append(0, np.quantile(changes[:, at], [0.025, 0.975]))).tolist()
        )
        for at in bins
    )
