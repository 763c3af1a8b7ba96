"""Which model should be used, and how good is it?"""

from collections.abc import Iterator
from dataclasses import replace

from cohortbench.analysis.answers import Recommended, Unanswered
from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.analysis.blanks import telling_blanks
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.choosing import Standings
from cohortbench.analysis.clinical import judge_clinical
from cohortbench.analysis.follow_up import judge_follow_up
from cohortbench.analysis.grounds import Grounds, Replay
from cohortbench.analysis.measured import measure_risks
from cohortbench.analysis.performance import Performance, performance
from cohortbench.analysis.recommending import Challenger, recommend
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.risks import plain_decision
from cohortbench.analysis.rivals import rivals_of
from cohortbench.analysis.sites import judge_sites
from cohortbench.analysis.subgroups import judge_subgroups
from cohortbench.config.sections import StudyEntry
from cohortbench.models.finishing import gives_risks


def judge_model(
    comparison: Comparison,
    study: StudyEntry,
    standings: Standings | None,
    replay: Replay,
    assessment: Assessment,
) -> Recommended | Unanswered:
    if not (companions := comparison.companions):
        return Unanswered("A paper's design recommends no model.")
    # Cox regression is as simple as the additive model, and learns from the censored too.
    censored = not comparison.cohort.outcome.known[comparison.splits.development.rows].all()
    names = ("cox", "additive", "blend", "xgboost_cox") if censored else ("additive", "blend")
    own = [companions[name] for name in names if name in companions and companions[name].ok]
    if not own:
        return Unanswered(f"The additive model has no score: {companions['additive'].record.reason}")
    search = standings and _search(standings, own)
    picks = search.picks if search and search.picks else [None] * len(assessment.positions)

    def challengers(winner: Candidate | None) -> Iterator[Challenger]:
        yield from (Challenger(each, len(own) - 1) for each in own[1:])
        if search and winner:
            yield Challenger(winner, len(search.cells))

    replayed = zip(replay.trainings(), picks, strict=True)
    by_split = tuple(recommend(each, own[0], [*challengers(pick)], study)[:2] for each, pick in replayed)
    nested, development, cohort = replay.predicted(by_split), replay.development, comparison.cohort
    final = [*challengers(search.best if search else None)]
    cell, finish, challenges = recommend(development, own[0], final, study)
    measured = measure_risks(nested, assessment, study.risk_groups)
    kept_aside = comparison.part.protocol.validation.fixed_test
    sites = judge_sites(
        comparison, nested, assessment, _internal(development, cell, study) if kept_aside else None
    )
    if sites and measured.auc:
        measured = replace(measured, auc=sites.overall_auc(measured.auc))
    others = [*companions.values(), *comparison.cells]
    return Recommended(
        **vars(measured),
        cell=cell,
        finish=finish,
        judged_by=study.judged_by,
        challenges=challenges,
        standing=own[0],
        by_split=by_split,
        method=assessment.method(AUC),
        plain_decision=plain_decision(comparison, assessment),
        rivals=rivals_of(comparison, AUC, nested, assessment)[0] if measured.auc else (),
        clinical=judge_clinical(comparison, nested, assessment),
        sites=sites,
        subgroups=judge_subgroups(cohort, nested, assessment),
        follow_up=judge_follow_up(cohort.horizon, nested.risks, assessment, study.risk_groups, others),
        telling_blanks=telling_blanks(cohort, comparison.splits.development.rows),
    )


def _internal(development: Grounds, cell: Candidate, study: StudyEntry) -> Performance | None:
    if development.assessment is None:
        return None
    own = development.finished(cell, study.cutting)
    found = performance("Development, cross-validated", own.risks, own.cuts, development.assessment)
    # Scores that were recalibrated on these very rows would be flawless by construction.
    return (
        found if gives_risks(cell.cell) else replace(found, expected=None, ratio=None, slope=None, curve=None)
    )


def _search(standings: Standings, own: list[Candidate]) -> Standings | None:
    """The grid's cells that could be saved, and that are not challengers already."""
    cells = enumerate(standings.cells)
    search = standings.among(
        [at for at, each in cells if each.can_be_saved and not any(map(each.same_as, own))]
    )
    return search if search.candidates else None
