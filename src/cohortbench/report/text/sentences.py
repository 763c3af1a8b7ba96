"""The search in plain sentences. A difference is claimed only where its adjusted p-value is under 0.05."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from cohortbench.analysis.answers import (
    ResamplingEffects,
    RiskEffect,
    Risks,
    Rival,
    Rivals,
    SelectionEffects,
    Unanswered,
    Winner,
)
from cohortbench.analysis.candidates import PLAIN_LOGISTIC
from cohortbench.analysis.rivals import PLAIN
from cohortbench.analysis.verdict import Verdict
from cohortbench.report.text.answers import Answer, Brief
from cohortbench.report.text.calibration import believable
from cohortbench.report.text.estimates import (
    against,
    direction,
    interval_text,
    is_set_aside,
    paired_direction,
    pipeline_text,
    rarer_name,
    rival_text,
    score_name,
)
from cohortbench.report.text.model import better
from cohortbench.report.text.wording import decimal, heading, in_words, roughly

QUESTIONS = (
    "Which pipeline won, and how good is it really?",
    "Is the winner better than the simple alternatives?",
    "Did resampling help?",
    "Did selection help, and is it stable?",
    "Can the winner's risks be believed?",
)
NAMED = 3  # methods named in a sentence; the tables have them all
Part = TypeVar("Part")


def search_brief(verdict: Verdict) -> Brief:
    winner = verdict.winner
    if isinstance(winner, Unanswered):
        return Brief(f"There is no winner. {winner.reason}", (), ())

    def answer(at: int, part: Part | Unanswered, say: Callable[[Part, Verdict], Iterator[str]]) -> Answer:
        short, *rest = ("Not answered.", part.reason) if isinstance(part, Unanswered) else say(part, verdict)
        return Answer(QUESTIONS[at], short, " ".join(rest))

    answers = (
        answer(0, winner, _winner),
        answer(1, verdict.rivals, _rivals),
        answer(2, verdict.resampling, _resampling),
        answer(3, verdict.selection, _selection),
        answer(4, verdict.risks, _risks),
    )
    return Brief("", tuple(_cautions(verdict)), answers)


def _cautions(verdict: Verdict) -> Iterator[str]:
    if verdict.events.too_few_to_choose:
        yield "The cohort is too small to choose between pipelines with confidence. The winner may be luck."


def _winner(winner: Winner, verdict: Verdict) -> Iterator[str]:
    yield f"{pipeline_text(winner.cell.cell)}."
    metric, name = verdict.metric, score_name(verdict.metric)
    if winner.candidates > 1:
        again = sum(pick.splits for pick in winner.picks if pick.cell.cell is winner.cell.cell)
        disputed = bool(winner.picks) and again < winner.splits
        repeated = f", and in {again} of {winner.splits} repeats of the search" * disputed
        yield f"It came first of {winner.candidates:,} pipelines by {name}{repeated}."
    else:
        yield "It was the only pipeline with a score, so no search flatters it."
    scores = {"AUC": (winner.auc, winner.auc_naive), name: (winner.score, winner.score_naive)}
    for what, (nested, naive) in scores.items():
        if nested is not None and winner.candidates == 1:
            yield f"Its {what} in patients that it had not seen is {interval_text(nested)}."
        elif nested is not None and is_set_aside(verdict):
            yield f"Its {what} in the patients set aside is {interval_text(nested)}."
        elif nested is not None and naive is not None:
            shown = interval_text(nested) + ", from patients who had no say in the choice" * (what == "AUC")
            yield f"The search's nested {what} is {shown}; the winner's naive figure is {decimal(naive)}."
        elif naive is not None:
            yield f"Its naive {what} is {decimal(naive)}, which should not be quoted."
    if winner.top_score is not None and winner.score_naive is not None:
        top = decimal(winner.top_score)
        if top != decimal(winner.score_naive):
            best = "highest" if metric.higher_is_better else "lowest"
            yield f"The leaderboard's {best} {name}, {top}, could be picked only with hindsight."
    if winner.why_no_estimate:
        yield winner.why_no_estimate


def _rivals(rivals: Rivals, verdict: Verdict) -> Iterator[str]:
    others = [rival for rival in rivals.rivals if not rival.is_winner]
    signs = {direction(rival.difference.estimate, rival.p_holm) for rival in others}
    always_plain = len(others) < len(rivals.rivals)
    if others:
        # By the study's own metric the answer may differ, so the short one says what it rests on.
        yield better(signs) + ("." if verdict.metric.name == "auc" else ", going by AUC.")
    elif not (always_plain and _is_plain(verdict)):
        yield "No gain was shown." if always_plain else "Not answered."
    if always_plain and _is_plain(verdict):
        yield f"The winner is {PLAIN}."
    elif always_plain:
        yield f"Every repeat of the search picked {PLAIN}, so these figures are its own."
    elif _is_plain(verdict):
        yield f"{heading(PLAIN)} won, but not in every repeat of the search, which is judged here."
    for rival in others[:NAMED]:
        yield from _against(rival, verdict)
    yield from rivals.not_compared[:NAMED]
    if simpler := rivals.recommended:
        yield (
            f"A simpler pipeline is shown to lose less than {rivals.margin:g} AUC against it: "
            f"{pipeline_text(simpler.cell.cell)}."
        )
    elif rivals.simpler:
        yield f"No simpler pipeline was shown to be within {rivals.margin:g} AUC of it."


def _is_plain(verdict: Verdict) -> bool:
    winner = verdict.winner
    return isinstance(winner, Winner) and winner.cell.label == PLAIN_LOGISTIC


def _against(rival: Rival, verdict: Verdict) -> Iterator[str]:
    yield against(rival)
    if rival.score_difference:
        shown = interval_text(rival.score_difference, 3, signed=True)
        yield f"Its {score_name(verdict.metric)} minus that of {rival_text(rival)} is {shown}."


def _resampling(resampling: ResamplingEffects, verdict: Verdict) -> Iterator[str]:
    auc = {each.resampling: paired_direction(each.auc) for each in resampling.effects}
    risks = {each.resampling: each.risks for each in resampling.effects if isinstance(each.risks, RiskEffect)}
    costs = {name: {paired_direction(cost.cost) for cost in each.costs} for name, each in risks.items()}
    cheaper, dearer = ([name for name, signs in costs.items() if sign in signs] for sign in (-1, 1))
    # A gain over a model that is itself no use is no help.
    useful = {name: [cost for cost in each.costs if cost.beats_both] for name, each in risks.items()}
    helped = any(
        auc[name] == 1 or paired_direction(cost.cost) == -1 for name in useful for cost in useful[name]
    )
    gained = 1 in auc.values() or bool(cheaper)
    yield _helped(helped, -1 in auc.values() or bool(dearer), "useful gain" if gained else "gain")
    yield _moved(auc, "the same pipelines without it")
    moved = [(word, names) for word, names in (("less", cheaper), ("more", dearer)) if names]
    if moved:
        changes = ", and ".join(f"{in_words(names, NAMED)} cost {word}" for word, names in moved)
        yield f"Against simply moving the cut-off, {changes} at one or more cost ratios."
    elif any(costs.values()):
        yield "No saving in cost was shown over simply moving the cut-off."
    if gained and not helped:
        yield "Where it gained, it was not shown to beat both treating everyone and treating no one."


def _selection(selection: SelectionEffects, verdict: Verdict) -> Iterator[str]:
    auc = {
        each.selector: paired_direction(each.against_none) for each in selection.effects if each.against_none
    }
    if auc:
        yield _helped(1 in auc.values(), -1 in auc.values())
        yield _moved(auc, "keeping every predictor")
    else:
        yield "Whether it helped is not known."
        yield "Nothing without selection was scored, to compare it with."
    stabilities = sorted(
        each.kept.stability for each in selection.effects if not isinstance(each.kept.stability, Unanswered)
    )
    if stabilities:
        span = " to ".join(dict.fromkeys(map(decimal, (stabilities[0], stabilities[-1]))))
        yield f"Stability is {span}, where 1 means always the same predictors and 0 a random choice."


def _helped(gain: bool, loss: bool, lacking: str = "gain") -> str:
    if gain:
        return "Some of it helped, and some did harm." if loss else "Some gain was shown."
    return f"No {lacking} was shown{', but some harm was' * loss}."


def _moved(signs: dict[str, int], against: str) -> str:
    changes = [
        f"{in_words(names, NAMED)} {verb} AUC"
        for verb, sign in (("raised", 1), ("lowered", -1))
        if (names := [name for name in signs if signs[name] == sign])
    ]
    which = f"none of the {len(signs)} methods was" if len(signs) > 1 else f"{in_words(signs)} was not"
    return f"Against {against}, {', and '.join(changes) or f'{which} shown to change AUC'}."


def _risks(risks: Risks, verdict: Verdict) -> Iterator[str]:
    events = verdict.events
    yield from believable(risks.calibration, events)
    count, noun = roughly(events.size.per_parameter), rarer_name(events)
    amount = f"is 1 {noun.removesuffix('s')}" if count == "1" else f"are {count} {noun}"
    yield f"There {amount} per candidate parameter."
