"""The parts of an appraisal: numbers, and no patient's row. docs/statistics.md gives the methods."""

from dataclasses import dataclass

from cohortbench.analysis.curves import Numbers
from cohortbench.analysis.inference import Difference, Interval


@dataclass(frozen=True)
class Ratio:
    """Of odds or hazards. Where a model gives no interval, both ends are the estimate."""

    contrast: str  # such as "70 against 52"
    model: Interval
    plain: Interval | None  # from unshrunken regression with straight terms


@dataclass(frozen=True)
class Effect:
    """One predictor's, the others held as they are. A number has a curve, against its median."""

    label: str
    ratios: tuple[Ratio, ...]
    values: Numbers = ()
    curve: tuple[Interval, ...] = ()


@dataclass(frozen=True)
class Effects:
    each: tuple[Effect, ...]  # the most important first
    hazards: bool
    intervals: bool  # the model is an equation that gives them
    plain_rows: int  # the complete rows behind `Ratio.plain`; 0 if they are too few


@dataclass(frozen=True)
class Importance:
    column: int
    label: str
    loss: Interval  # of held-out AUC, once the column is shuffled


@dataclass(frozen=True)
class Wobble:
    """Where the risk of patients at `risk` would fall, 19 times in 20, had the cohort been another."""

    risk: float
    low: float
    high: float


@dataclass(frozen=True)
class Stability:
    learning: tuple[tuple[int, float], ...]  # training rows, and the AUC in other rows
    error: float  # the mean change in a patient's risk
    reclassified: float  # the share of patients who would cross the cut-off
    wobbles: tuple[Wobble, ...]


@dataclass(frozen=True)
class AddedValue:
    """With the column against without it. Each gain is above 0 where the column helps."""

    column: str
    label: str
    auc_without: float
    gains: dict[str, Difference]  # auc, log_loss, brier and net_benefit
    credited: bool  # by log loss, allowing for the number of columns


@dataclass(frozen=True)
class Appraisal:
    effects: Effects
    importance: tuple[Importance, ...]  # the highest first
    stability: Stability | None
    added_value: tuple[AddedValue, ...]
