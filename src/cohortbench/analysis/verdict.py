"""The five answers for one cohort, and ranks across cohorts. Their parts are in `answers.py`."""

from dataclasses import dataclass

from cohortbench.analysis.answers import (
    Events,
    Ranking,
    Resampling,
    Risks,
    Rivals,
    Selection,
    Subgroup,
    Unanswered,
    Winner,
)
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.plan.config import Metric
from cohortbench.plan.studies import Study


@dataclass(frozen=True)
class Verdict:
    """An as-published part has only `events`: its scores are flawed on purpose."""

    dataset: str
    part: str
    metric: Metric
    scheme: str  # `Validation.scheme`
    events: Events
    winner: Winner | Unanswered
    rivals: Rivals | Unanswered
    resampling: Resampling | Unanswered
    selection: Selection | Unanswered
    risks: Risks | Unanswered
    subgroups: tuple[Subgroup, ...] | Unanswered


def verdict(comparison: Comparison, study: Study) -> Verdict:
    raise NotImplementedError


def mean_ranks(results: StudyResults) -> tuple[Ranking, ...]:
    """A ranking for each leak-free part and each axis with several methods; none for a single cohort."""
    raise NotImplementedError
