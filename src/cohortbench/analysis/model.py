"""Which model should be used, and how good is it?"""

from collections.abc import Iterator

import numpy as np

from cohortbench.analysis.answers import AtCutOff, Recommended, Unanswered, picks_of
from cohortbench.analysis.assessment import AUC, BRIER, LOG_LOSS, Assessment
from cohortbench.analysis.blanks import telling_blanks
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.choosing import Standings
from cohortbench.analysis.curves import roc_curve
from cohortbench.analysis.follow_up import judge_follow_up
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.inference import Interval, share_interval
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.recommending import Challenger, recommend
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.risks import judge_risks
from cohortbench.analysis.rivals import rivals_of
from cohortbench.analysis.winner import set_scores
from cohortbench.arrays import Flags
from cohortbench.config.sections import StudyEntry


def judge_model(
    comparison: Comparison,
    study: StudyEntry,
    standings: Standings | None,
    replay: Replay,
    assessment: Assessment,
) -> tuple[Recommended, Predicted] | Unanswered:
    """With the nested predictions on which the estimates rest."""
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
    nested = replay.predicted(
        [recommend(each, own[0], [*challengers(pick)], study)[:2] for each, pick in replayed]
    )
    final = [*challengers(search.best if search else None)]
    cell, finish, challenges = recommend(replay.development, own[0], final, study)
    auc, log_loss, brier = (
        assessment.interval(each, assessment.score(each, nested)) for each in (AUC, LOG_LOSS, BRIER)
    )
    model = Recommended(
        cell=cell,
        finish=finish,
        judged_by=study.judged_by,
        challenges=challenges,
        picks=picks_of(nested.cells),
        splits=len(nested.cells),
        auc=auc,
        method=assessment.method(AUC),
        log_loss=log_loss,
        brier=brier,
        at_cut_off=at_cut_off(nested.risks > nested.cuts, assessment),
        risks=judge_risks(comparison, nested, assessment),
        rivals=rivals_of(comparison, AUC, nested, assessment)[0] if auc else (),
        test_sets=set_scores(comparison, AUC, nested, assessment),
        roc=roc_curve(assessment.folds(nested.scores)),
        follow_up=judge_follow_up(comparison, nested, assessment),
        telling_blanks=telling_blanks(comparison.cohort, comparison.splits.development.rows),
    )
    return model, nested


def _search(standings: Standings, own: list[Candidate]) -> Standings | None:
    """The grid's cells that could be saved, and that are not challengers already."""
    cells = enumerate(standings.cells)
    search = standings.among(
        [at for at, each in cells if each.can_be_saved and not any(map(each.same_as, own))]
    )
    return search if search.candidates else None


def at_cut_off(flagged: Flags, assessment: Assessment) -> AtCutOff:
    """A patient counts once in each interval, however many rows or repeats they have."""
    at = assessment.counted
    at = at[assessment.weights[at] > 0]
    flagged, event, units, weights = (
        flagged[at],
        assessment.y[at] == 1,
        assessment.units[at],
        assessment.weights[at],
    )
    worth = 1 / np.bincount(units)[units]

    def rate(right: Flags, among: Flags) -> Interval | None:
        return share_interval(right[among], weights[among], worth[among]) if among.any() else None

    rates = rate(flagged, event), rate(~flagged, ~event), rate(event, flagged), rate(~event, ~flagged)
    return AtCutOff(*rates, float(np.average(flagged, weights=weights)))
