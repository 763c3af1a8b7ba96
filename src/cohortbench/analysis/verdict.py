"""The five answers for one cohort, and ranks across cohorts. Their parts are in `answers.py`."""

from dataclasses import dataclass, replace

from cohortbench.analysis.answers import (
    Events,
    Ranking,
    ResamplingEffects,
    Risks,
    Rival,
    Rivals,
    SelectionEffects,
    Subgroup,
    Unanswered,
    Winner,
)
from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.choosing import Standings
from cohortbench.analysis.predicted import predicted
from cohortbench.analysis.ranks import rank_methods
from cohortbench.analysis.resampling import judge_resampling
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.risks import judge_risks, judge_subgroups
from cohortbench.analysis.rivals import RivalComparison
from cohortbench.analysis.selection import judge_selection
from cohortbench.analysis.winner import count_events, judge_winner
from cohortbench.config.sections import Metric
from cohortbench.plan.studies import Study
from cohortbench.specs.declare import GRID_AXES


@dataclass(frozen=True)
class Verdict:
    """An as-published part has only `events`: its scores are flawed on purpose."""

    dataset: str
    metric: Metric
    scheme: str  # `Validation.scheme`
    events: Events
    winner: Winner | Unanswered
    rivals: Rivals | Unanswered
    resampling: ResamplingEffects | Unanswered
    selection: SelectionEffects | Unanswered
    risks: Risks | Unanswered
    subgroups: tuple[Subgroup, ...] | Unanswered

    @property
    def every_rival(self) -> tuple[Rival, ...]:
        return self.rivals.rivals if isinstance(self.rivals, Rivals) else ()


def verdict(comparison: Comparison, study: Study) -> Verdict:
    metric, protocol, assessment = study.settings.metric, comparison.part.protocol, Assessment.of(comparison)
    events = count_events(comparison, assessment)

    def unanswered(why: Unanswered) -> Verdict:
        head = comparison.dataset, metric, protocol.validation.scheme, events
        return Verdict(*head, why, why, why, why, why, why)

    if protocol.as_published:
        return unanswered(Unanswered("These scores follow a paper's protocol, flaws included: none can win."))
    if not comparison.scored:
        return unanswered(Unanswered("Every cell was skipped or failed."))
    standings = Standings.of(comparison, metric)
    if isinstance(standings, Unanswered):
        answers, picks = unanswered(standings), None
    else:
        nested = predicted(picks, comparison.splits) if (picks := standings.picks) else None
        winner = judge_winner(comparison, metric, standings, nested, assessment)
        answers = replace(unanswered(Unanswered(winner.why_no_estimate)), winner=winner)
        if nested and winner.auc:
            against_rivals = RivalComparison(
                comparison, metric, study.settings.margin, standings, nested, assessment
            )
            answers = replace(
                answers,
                rivals=against_rivals.rivals(bool(winner.beats_chance)),
                risks=judge_risks(comparison, winner.cell, nested, assessment),
                subgroups=judge_subgroups(comparison, winner.cell, nested, assessment),
            )
    if not assessment.informative:
        why = Unanswered("No split's test rows have both outcomes.")
        return replace(answers, resampling=why, selection=why)
    # These two average over the whole grid and choose nothing, so they need no nesting.
    return replace(
        answers,
        resampling=judge_resampling(comparison, study.ratios, assessment),
        selection=judge_selection(comparison, picks, assessment),
    )


def mean_ranks(results: StudyResults) -> tuple[Ranking, ...]:
    """A ranking for each leak-free part and each axis with several methods; none for a single cohort."""
    metric = results.study.settings.metric
    rankings = (
        rank_methods([each for each in results.comparisons if each.part is part], axis, metric)
        for part in results.study.parts
        if not part.protocol.as_published
        for axis in GRID_AXES
    )
    return tuple(ranking for ranking in rankings if ranking)
