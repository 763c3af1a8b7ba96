"""The recommended model and the five answers for one cohort, and ranks across cohorts.

Their parts are in `answers.py`.
"""

from dataclasses import dataclass, replace

from cohortbench.analysis.answers import (
    Events,
    Ranking,
    Recommended,
    ResamplingEffects,
    Risks,
    Rival,
    Rivals,
    SelectionEffects,
    Unanswered,
    Winner,
)
from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.choosing import Standings
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.model import judge_model
from cohortbench.analysis.predicted import predicted
from cohortbench.analysis.ranks import rank_methods
from cohortbench.analysis.resampling import judge_resampling
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.risks import judge_winners_risks
from cohortbench.analysis.rivals import RivalComparison
from cohortbench.analysis.sample_size import LEAST_R2, nagelkerke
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
    model: Recommended | Unanswered
    winner: Winner | Unanswered
    rivals: Rivals | Unanswered
    resampling: ResamplingEffects | Unanswered
    selection: SelectionEffects | Unanswered
    risks: Risks | Unanswered

    @property
    def every_rival(self) -> tuple[Rival, ...]:
        return self.rivals.rivals if isinstance(self.rivals, Rivals) else ()


def verdict(comparison: Comparison, study: Study) -> Verdict:
    answers, assessment = choices(comparison, study), Assessment.of(comparison)
    if comparison.part.protocol.as_published or not comparison.scored:
        return answers
    if not assessment.informative:
        why = Unanswered("No split's test rows have both outcomes.")
        return replace(answers, resampling=why, selection=why)
    # These two average over the whole grid and choose nothing, so they need no nesting.
    picks = answers.winner.by_split if isinstance(answers.winner, Winner) else ()
    return replace(
        answers,
        resampling=judge_resampling(comparison, study.ratios, assessment),
        selection=judge_selection(comparison, picks, assessment),
    )


def choices(comparison: Comparison, study: Study) -> Verdict:
    """The parts of the verdict that are about the winner and the recommended model."""
    metric, protocol, assessment = study.settings.metric, comparison.part.protocol, Assessment.of(comparison)
    head = comparison.dataset, metric, protocol.validation.scheme, count_events(comparison, assessment)
    if protocol.as_published:
        why = Unanswered("These scores follow a paper's protocol, flaws included: none can win.")
        return Verdict(*head, why, why, why, why, why, why)
    why, replay = Unanswered("Every cell was skipped or failed."), Replay(comparison)
    standings = Standings.of(comparison, metric) if comparison.scored else why
    why, ranked = (standings, None) if isinstance(standings, Unanswered) else (why, standings)
    answers, picks = Verdict(*head, why, why, why, why, why, why), ranked.picks if ranked else None
    if ranked:
        nested = predicted(picks, comparison.splits) if picks else None
        winner = judge_winner(comparison, metric, ranked, nested, assessment)
        why = Unanswered(winner.why_no_estimate)
        answers = replace(answers, winner=winner, rivals=why, risks=why)
        if nested and winner.auc:
            rivals = RivalComparison(comparison, metric, study.settings.margin, ranked, nested, assessment)
            risks = judge_winners_risks(comparison, nested.cells, replay, assessment)
            answers = replace(answers, rivals=rivals.rivals(bool(winner.beats_chance)), risks=risks)
    model, events = judge_model(comparison, study.settings, ranked, replay, assessment), answers.events
    if isinstance(model, Recommended) and model.log_loss:
        r2 = nagelkerke(model.log_loss.estimate, model.calibration.observed)
        events = replace(events, size=replace(events.size, r2=min(max(r2, LEAST_R2), 0.99)))
    return replace(answers, model=model, events=events)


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
