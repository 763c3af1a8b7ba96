"""How many patients a model needs, to be developed (Riley et al. 2019) and to be tested (2021)."""

import math
from dataclasses import dataclass

from cohortbench.arrays import Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.weighing import event_rate
from cohortbench.outcomes import rarer_count

# Nagelkerke's R²: what Riley et al. advise where nothing is known, and the least that is planned for.
USUAL_R2, LEAST_R2 = 0.15, 0.05
SHRINKAGE, OPTIMISM, MARGIN = 0.9, 0.05, 0.05
USUAL_AUC, AUC_WIDTH = 0.75, 0.1
Z = 1.96


@dataclass(frozen=True)
class SampleSize:
    """Patients count once however many rows they have, and only if their state at the horizon is known."""

    patients: int
    rarer: int  # those with the rarer outcome
    parameters: int  # candidates: one per number or ordinal column, and one per level but the first
    event_rate: float
    r2: float = USUAL_R2

    @classmethod
    def of(cls, cohort: Cohort, rows: Ints) -> "SampleSize":
        known = rows[cohort.outcome.known[rows]]
        groups = cohort.groups_of(known)
        return cls(
            len(known) if groups is None else int(groups.max()) + 1,
            rarer_count(cohort.y[known], groups),
            sum(max(len(each.levels) - 1, 0) if each.kind == "nominal" else 1 for each in cohort.columns),
            event_rate(cohort, rows),
        )

    @property
    def criteria(self) -> tuple[int, int, int]:
        return required_sizes(self.r2 * highest_r2(self.event_rate), max(self.parameters, 1), self.event_rate)

    @property
    def needed(self) -> int:
        return max(self.criteria)

    @property
    def per_parameter(self) -> float:
        return self.rarer / max(self.parameters, 1)

    @property
    def too_small(self) -> bool:
        return self.patients < self.needed


def required_sizes(cox_snell: float, parameters: int, rate: float) -> tuple[int, int, int]:
    """For little overfitting, for little optimism in R², and for a precise overall risk."""

    def for_shrinkage(factor: float) -> int:
        return math.ceil(parameters / ((factor - 1) * math.log(1 - cox_snell / factor)))

    return (
        for_shrinkage(max(SHRINKAGE, cox_snell + 1e-3)),
        for_shrinkage(cox_snell / (cox_snell + OPTIMISM * highest_r2(rate))),
        math.ceil((Z / MARGIN) ** 2 * rate * (1 - rate)),
    )


def nagelkerke(log_loss: float, rate: float) -> float:
    return (1 - math.exp(2 * (log_loss - _entropy(rate)))) / highest_r2(rate)


def highest_r2(rate: float) -> float:
    """Cox and Snell's, of a perfect model."""
    return 1 - math.exp(-2 * _entropy(rate))


def _entropy(rate: float) -> float:
    return -sum(each * math.log(each) for each in (rate, 1 - rate) if each > 0) or 1e-12


def auc_variance(auc: float, patients: float, rate: float) -> float:
    """Newcombe's (2006)."""
    return auc * (1 - auc) * (1 + (patients / 2 - 1) * _overlap(auc)) / (patients**2 * rate * (1 - rate))


def needed_to_test(rate: float, auc: float = USUAL_AUC, width: float = AUC_WIDTH) -> int:
    """The patients at whom `auc_variance` gives an interval of that width."""
    square, linear = (width / 2 / Z) ** 2 * rate * (1 - rate) / (auc * (1 - auc)), _overlap(auc) / 2
    return math.ceil((linear + math.sqrt(linear**2 + 4 * square * (1 - 2 * linear))) / (2 * square))


def _overlap(auc: float) -> float:
    return (1 - auc) / (2 - auc) + auc / (1 + auc)
