"""The parts of a verdict: numbers, and no patient's row. docs/statistics.md gives the methods.

Intervals are 95%. Costs are per patient, where a false alarm costs 1. Counts are exact until
`report.privacy` masks the small ones. A `reason` or note is a whole sentence, fit to print.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from cohortbench.analysis.calibration import Calibration
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.clinical import ClinicalDecisions
from cohortbench.analysis.curves import CostCurve, DecisionCurve, Numbers, PrecisionRecallCurve, RocCurve
from cohortbench.analysis.inference import Difference, Interval
from cohortbench.analysis.measured import Measured
from cohortbench.analysis.performance import ByOutcome, Count
from cohortbench.analysis.sample_size import SampleSize
from cohortbench.analysis.sites import Sites
from cohortbench.analysis.subgroups import Subgroups
from cohortbench.config.sections import Metric
from cohortbench.models.finishing import Finish
from cohortbench.specs.declare import Axis


@dataclass(frozen=True)
class Unanswered:
    """Stands in for an answer that the study cannot give."""

    reason: str


@dataclass(frozen=True)
class Tested:
    """The patients who were scored. The rows of a group count as one in `test_patients`."""

    test_rows: int  # distinct rows that were ever scored
    test_events: int
    test_patients: int  # whose outcome is known
    test_needed: int
    censored_dropped: int  # with any, the share with the event is not the risk

    @property
    def too_few_to_test(self) -> bool:
        return self.test_patients < self.test_needed


@dataclass(frozen=True)
class Events(Tested):
    """What the cohort can support."""

    rows: int  # development rows
    events: int
    size: SampleSize

    @property
    def too_few_to_choose(self) -> bool:
        return self.size.too_small


# 1. Which pipeline, and how good is it really?


@dataclass(frozen=True)
class Pick:
    cell: Candidate
    splits: int  # outer splits whose training rows chose it


def picks_of(cells: Iterable[Candidate]) -> tuple[Pick, ...]:
    """The commonest first."""
    return tuple(Pick(cell, count) for cell, count in Counter(cells).most_common())


@dataclass(frozen=True)
class SetScore:
    """The winner on one site or test set. An interval is None where the outcomes there are all alike."""

    label: str
    rows: Count
    events: Count
    by_outcome: ByOutcome
    auc: Interval | None
    score: Interval | None


@dataclass(frozen=True)
class Winner:
    """`cell` is the pipeline to refit. `score` (the study's metric) and `auc` are the nested estimates.

    Without nested selection they are None, `why_no_estimate` says so, and `picks`, `test_sets` and the
    curves are empty. The naive figures are leaderboard scores, flattered by the search.
    """

    cell: Candidate
    candidates: int  # cells that could have won
    score: Interval | None
    auc: Interval | None
    score_naive: float | None  # of `cell`
    auc_naive: float | None
    top_score: float | None  # the best of any cell; above `score_naive` only where test rows had no say
    why_no_estimate: str = ""
    method: str = ""  # of the AUC's interval: "corrected resampled t", "DeLong" or "clustered DeLong"
    score_method: str = ""  # of the score's: one of those, or "jackknife" or "clustered jackknife"
    beats_chance: bool | None = None  # the AUC's interval lies above 0.5
    splits: int = 0  # outer splits
    one_sided_splits: int = 0  # those whose test rows have one outcome, and no part in the AUC
    by_split: tuple[Candidate, ...] = ()  # what each split's training rows chose
    test_sets: tuple[SetScore, ...] = ()  # for sites and fixed test sets
    roc: RocCurve | None = None
    precision_recall: PrecisionRecallCurve | None = None
    notes: tuple[str, ...] = ()

    @property
    def picks(self) -> tuple[Pick, ...]:
        return picks_of(self.by_split)


# 2. Is it better than ridge logistic regression, and than the clinical score?


@dataclass(frozen=True)
class Rival:
    """Ridge logistic regression or a clinical score, and the winner, on the rows that both can score."""

    name: str
    clinical: bool
    rows: Count
    events: Count
    by_outcome: ByOutcome
    partial: bool  # it cannot score every test row
    auc: Interval
    winner_auc: float
    difference: Difference  # in AUC, the winner's minus the rival's
    p_holm: float  # over all rivals
    is_winner: bool  # every split picked this very pipeline, so there is nothing to compare
    roc: RocCurve | None
    # In the study's metric, if that is not AUC; not for a clinical score, which has no cut-off.
    score_difference: Difference | None = None
    cut: float | None = None  # the rival's, where that metric depends on one
    note: str = ""


@dataclass(frozen=True)
class Simpler:
    """The best of a family of simpler pipelines, chosen by nested selection as the winner is."""

    family: str  # such as "ridge logistic regression" or "no resampling"
    cell: Candidate
    auc: Interval
    difference: Difference  # in AUC, this minus the winner's
    p_holm: float  # one-sided, of being worse by the margin or more
    within_margin: bool  # shown, at 0.025


@dataclass(frozen=True)
class Rivals:
    rivals: tuple[Rival, ...]  # logistic regression first
    not_compared: tuple[str, ...]  # a reason for each rival that is missing
    margin: float
    simpler: tuple[Simpler, ...]  # simplest first; empty if nothing tried is simpler than the winner
    recommended: Simpler | None  # the simplest within the margin; never one if nothing beats chance


# 3. Did resampling help?


@dataclass(frozen=True)
class Paired:
    """Means over all pairs of pipelines that differ in one method alone."""

    with_method: float
    without_method: float
    difference: Difference  # with minus without
    p_holm: float  # over the methods, and for costs over the ratios too


@dataclass(frozen=True)
class CostEffect:
    """Both models are cut at `threshold`, the resampled one after its risks are corrected."""

    ratio: float
    threshold: float  # 1 / (1 + ratio)
    cost: Paired
    cost_as_fitted: float  # of the resampled model, uncorrected and at its own cut-off
    beats_both: bool  # the resampled model is shown to cost less than treating everyone, and than no one
    treat_all: float
    treat_none: float
    net_benefit_resampled: float
    net_benefit_unresampled: float
    net_benefit_treat_all: float


@dataclass(frozen=True)
class RiskSummary:
    """Over pipelines: the medians of the calibration intercept and slope, and the means of the rest."""

    intercept: float | None
    slope: float | None
    brier: float
    mean_risk: float


@dataclass(frozen=True)
class RiskEffect:
    """What resampling does to risks and decisions, over the pairs whose classifier gives probabilities."""

    pairs: int
    costs: tuple[CostEffect, ...]  # by ratio
    brier: Paired  # corrected against unresampled
    unresampled: RiskSummary
    as_fitted: RiskSummary
    corrected: RiskSummary


@dataclass(frozen=True)
class ResamplingEffect:
    resampling: str  # its label, such as "metacost(ratio=10)"
    pairs: int
    pairs_better: int  # by mean AUC, as a description: the pairs are not independent
    pairs_worse: int
    auc: Paired
    risks: RiskEffect | Unanswered


@dataclass(frozen=True)
class ResamplingEffects:
    effects: tuple[ResamplingEffect, ...]  # in the config's order
    prevalence: float  # of the test rows
    notes: tuple[str, ...] = ()


# 4. Did selection help, and is it stable?


@dataclass(frozen=True)
class Kept:
    """Over the outer training sets."""

    shares: tuple[tuple[str, float], ...]  # every predictor and how often it is kept, commonest first
    features: float  # the mean number that the classifier sees, components included
    stability: float | Unanswered  # Nogueira's index: 1 for always the same, about 0 for random


@dataclass(frozen=True)
class SelectorEffect:
    """A point of AUC against number of features is (`kept.features`, `auc`)."""

    selector: str  # its label, such as "chi2(k=8)"
    name: str  # "chi2": points of one name make a line
    kept: Kept
    auc: Interval | None  # the mean over the classifiers and resampling that all selectors share
    pairs: int
    against_none: Paired | None  # in AUC; None for `none` itself, or where the grid has no such pair


@dataclass(frozen=True)
class SelectionEffects:
    effects: tuple[SelectorEffect, ...]  # in the config's order, `none` included
    winner: Kept | None  # of the nested picks
    notes: tuple[str, ...] = ()


# 5. Can its risks be believed?


@dataclass(frozen=True)
class Risks:
    """Of nested predictions, each recalibrated inside its training set as a saved model would be."""

    calibration: Calibration
    decision: DecisionCurve
    cost: CostCurve
    baseline_decision: DecisionCurve | None  # of ridge logistic regression
    baseline_cost: CostCurve | None
    notes: tuple[str, ...] = ()


# The model to use


@dataclass(frozen=True)
class Challenge:
    """A more complex model against the one that stood before it, in all the development rows."""

    challenger: Candidate
    against: Candidate
    gain: Interval  # above 0 where the challenger is better
    shown: bool


@dataclass(frozen=True)
class Incidence:
    """Of the event in one group of predicted risk."""

    label: str
    risks: Numbers  # by each of `OverTime.times`
    at_risk: tuple[Count, ...]  # at each of `OverTime.marks`


@dataclass(frozen=True)
class OverTime:
    """What only follow-up can show. Times are in the dataset's unit."""

    unit: str
    times: Numbers
    marks: Numbers
    groups: tuple[Incidence, ...]
    concordance: tuple[
        tuple[str, float], ...
    ]  # Uno's, of the recommended model and then of each survival learner


@dataclass(frozen=True)
class Recommended(Measured):
    """`cell` and `finish` are what `fit` saves.

    The estimates are of the whole rule, replayed in each split.
    """

    cell: Candidate
    finish: Finish
    judged_by: Metric
    challenges: tuple[Challenge, ...]
    standing: Candidate  # the equation that stands unless it is beaten
    by_split: tuple[tuple[Candidate, Finish], ...]
    method: str  # of the AUC's interval
    plain_decision: DecisionCurve | None  # of logistic regression
    rivals: tuple[Rival, ...]
    clinical: ClinicalDecisions | None
    sites: Sites | None
    subgroups: tuple[Subgroups, ...]
    follow_up: OverTime | None
    telling_blanks: tuple[str, ...]  # columns that are blank more often with one outcome

    @property
    def name(self) -> str:
        return self.cell.name

    @property
    def picks(self) -> tuple[Pick, ...]:
        return picks_of(cell for cell, _ in self.by_split)

    @property
    def splits(self) -> int:
        return len(self.by_split)


# Across cohorts


@dataclass(frozen=True)
class MeanRank:
    method: str
    mean_rank: float  # 1 is best
    ranks: Numbers  # by `Ranking.datasets`


@dataclass(frozen=True)
class Ranking:
    """The methods of one axis, ranked in each cohort by their mean score over the same partners."""

    axis: Axis
    datasets: tuple[str, ...]
    methods: tuple[MeanRank, ...]  # best first
    left_out: tuple[str, ...]  # methods without a score in some cohort
