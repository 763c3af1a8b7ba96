"""A saved model's risks in another hospital's patients, and recalibrating it for them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cohortbench.analysis.answers import OverTime, Tested
from cohortbench.analysis.assessment import BRIER, LOG_LOSS, Assessment
from cohortbench.analysis.curves import Numbers
from cohortbench.analysis.follow_up import judge_follow_up
from cohortbench.analysis.inference import Difference
from cohortbench.analysis.measured import Measured, measure_risks
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.winner import count_tested
from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.splits import Split
from cohortbench.engine.weighing import weights_of
from cohortbench.errors import UserError
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.methods.calibration import LIMIT, Platt
from cohortbench.methods.classifiers.newton import fit_logistic
from cohortbench.methods.folds import assign_folds
from cohortbench.methods.odds import logit
from cohortbench.words import counted

Updating = Literal["intercept", "slope"]
FOLDS = 10


@dataclass(frozen=True)
class Update:
    """`measured` and `gains` are of each patient's risk after an update that was fitted without them."""

    how: Updating
    line: Platt
    measured: Measured
    gains: dict[str, Difference]  # in log loss and Brier score; above 0 where the update helps


@dataclass(frozen=True)
class Validation:
    tested: Tested
    measured: Measured
    follow_up: OverTime | None
    update: Update | None


def validated(
    cohort: Cohort, risks: Floats, cut: float, group_cuts: Numbers, how: Updating | None
) -> Validation:
    rows = np.arange(len(risks))
    assessment = Assessment.by_patients(
        cohort, [Split(0, 0, 0, rows, weights=weights_of(cohort, rows))], rows[:1]
    )
    if assessment.rarer < FEWEST_SHOWN:
        raise UserError(
            f"Fewer than {counted(FEWEST_SHOWN, 'patient')} have one of the outcomes, too few to test a "
            "model."
        )
    given, update = Predicted.of_risks(risks, cut), None
    if how:
        updated = Predicted.of_risks(_cross_validated(cohort, risks, how, min(FOLDS, assessment.rarer)), cut)
        gains = {
            each.name: assessment.difference(
                each, assessment.score(each, given) - assessment.score(each, updated)
            )
            for each in (LOG_LOSS, BRIER)
        }
        update = Update(
            how, _line(cohort, risks, rows, how), measure_risks(updated, assessment, group_cuts), gains
        )
    return Validation(
        count_tested(cohort, assessment),
        measure_risks(given, assessment, group_cuts),
        judge_follow_up(cohort.horizon, risks, assessment, group_cuts),
        update,
    )


def _cross_validated(cohort: Cohort, risks: Floats, how: Updating, folds: int) -> Floats:
    fold = assign_folds(cohort.outcome.strata, cohort.groups, folds, np.random.RandomState(0))
    updated = np.empty(len(risks))
    for each in range(folds):
        updated[fold == each] = _line(cohort, risks, np.flatnonzero(fold != each), how).apply(
            risks[fold == each]
        )
    return updated


def _line(cohort: Cohort, risks: Floats, rows: Ints, how: Updating) -> Platt:
    log_odds, weights = logit(risks[rows], LIMIT), weights_of(cohort, rows)
    z, offset = (log_odds[:, None], None) if how == "slope" else (np.empty((len(rows), 0)), log_odds)
    fit = fit_logistic(z, cohort.y[rows], weights.values if weights else None, offset=offset)
    slope = float(fit.coefficients[0]) if how == "slope" else 1.0
    if slope <= 0 or not fit.converged:
        raise UserError(
            "These patients give no usable calibration slope: the model ranks them no better than chance, or "
            "they are too few. Validate it without --update, or with `--update intercept`."
        )
    return Platt(True, slope, float(fit.intercept))
