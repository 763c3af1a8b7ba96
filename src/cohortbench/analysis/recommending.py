"""The rule that names the model to use. The burden of proof is on complexity."""

from collections.abc import Sequence
from dataclasses import dataclass

from cohortbench.analysis.answers import Challenge
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.grounds import Grounds
from cohortbench.analysis.inference import Estimate
from cohortbench.config.sections import StudyEntry
from cohortbench.models.finishing import Finish

LEVEL = 0.05  # one-sided
LEAST_GAIN = 0.0025  # as a share of the standing model's score: less is not worth an equation


@dataclass(frozen=True)
class Challenger:
    cell: Candidate
    chosen_from: int = 1  # the best of many is flattered, and must pass a test that many times stricter


def recommend(
    grounds: Grounds, standing: Candidate, challengers: Sequence[Challenger], study: StudyEntry
) -> tuple[Candidate, Finish, tuple[Challenge, ...]]:
    """Each challenger in turn, with the risks and cut-off that it would be saved with, may take over."""
    assessment, metric, cut_off = grounds.assessment, study.judged_by, study.cutting
    challenges: list[Challenge] = []
    if assessment and challengers:
        best, sign = (
            assessment.score(metric, grounds.finished(standing, cut_off)),
            1 if metric.higher_is_better else -1,
        )
        for each in challengers:
            score = assessment.score(metric, grounds.finished(each.cell, cut_off))
            gain: Estimate = assessment.estimate((score - best) / sign)
            shown = gain.p_above(0) < LEVEL / each.chosen_from and gain.value > LEAST_GAIN * abs(best.value)
            challenges.append(Challenge(each.cell, standing, gain.interval(), shown))
            if shown:
                standing, best = each.cell, score
    return standing, grounds.finish(standing, cut_off), tuple(challenges)
