"""What to use, how good it is and what to beware of, in plain sentences."""

from collections.abc import Iterable, Iterator, Sequence

from cohortbench.analysis.answers import Challenge, Events, Recommended, Unanswered, Winner
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.performance import AtCutOff
from cohortbench.analysis.sample_size import SampleSize
from cohortbench.analysis.verdict import Verdict
from cohortbench.appraisal.parts import Appraisal
from cohortbench.config.sections import StudyEntry
from cohortbench.models.finishing import gives_risks
from cohortbench.report.tables.numbers import Rounded
from cohortbench.report.text.answers import Answer, Brief
from cohortbench.report.text.appraisal import added, driven
from cohortbench.report.text.calibration import believable, serious_faults
from cohortbench.report.text.estimates import (
    against,
    direction,
    interval_text,
    pipeline_text,
    score_name,
)
from cohortbench.report.text.sites import aucs_text, disagreement, scored, travels
from cohortbench.report.text.wording import heading, in_words, percent
from cohortbench.words import counted

NAMED = 3
KINDS = {
    "additive": ("the additive model", "It is one equation, with a smooth effect for each predictor."),
    "cox": (
        "the Cox model",
        "It is an equation with a smooth effect for each predictor, from the whole follow-up.",
    ),
    "xgboost_cox": (
        "the boosted Cox model",
        "Its trees learn from the whole follow-up, and allow for interactions.",
    ),
    "blend": ("the blend", "It averages an equation with boosted trees, and so allows for interactions."),
}
USELESS = "The model was not shown to beat chance, and should not be used."


def model_name(cell: Candidate) -> str:
    return KINDS[cell.name][0] if cell.name in KINDS else f"{pipeline_text(cell.cell)}"


def challenger_name(challenge: Challenge) -> str:
    return KINDS.get(challenge.challenger.name, ["the best of the search"])[0]


def model_brief(verdict: Verdict, study: StudyEntry, appraisal: Appraisal | None = None) -> Brief:
    model = verdict.model
    if isinstance(model, Unanswered):
        return Brief(f"No model can be recommended. {model.reason}", (), ())
    differ = bool(model.sites and {"ratio", "slope"} & set(model.sites.differing))
    questions: dict[str, Iterable[str]] = {
        "Which model?": [*_which(model), *(driven(appraisal) if appraisal and model.beats_chance else ())],
        "Is it better than the simple alternatives?": _compared(model),
        "Do the named columns add to the others?": added(appraisal) if appraisal else (),
        "Whom does it flag?": flagged(model.at_cut_off, model.finish.cut, cut_off_text(study)),
        "Can its risks be believed?": believable(model.calibration, verdict.events, differ),
        "Does it hold elsewhere?": travels(model.sites) if model.sites else (),
    }
    answers = [
        Answer(question, said[0], " ".join(said[1:]))
        for question, each in questions.items()
        if (said := [*each])
    ]
    warned = tuple(each for each in cautions(model, verdict.events, study) if each != USELESS)
    return Brief(_headline(model, verdict), warned, tuple(answers))


def _headline(model: Recommended, verdict: Verdict) -> str:
    if model.auc is None:
        return "This study has no estimate of how well its model predicts: no test set has both outcomes."
    auc, sites = interval_text(model.auc, named=True), model.sites
    few = sites if sites and "auc" not in sites.pooled and scored(sites)[1:] else None
    if few and "auc" in few.differing:
        advice = "Do not use it" + " at a new site untested" * model.beats_chance
        return f"The model did not rank patients alike everywhere: its AUC was {aucs_text(few)}. {advice}."
    if not model.beats_chance:
        others = any(rival.auc.low > 0.5 for rival in model.rivals) or (
            isinstance(verdict.winner, Winner) and verdict.winner.beats_chance
        )
        if others:
            return f"The recommended model was not shown to beat chance: its AUC is {auc}. Do not use it yet."
        return f"Nothing was shown to beat chance: the model's AUC is {auc}. Do not use it."
    winner = "the search's winner" + ", recalibrated" * (not gives_risks(model.cell.cell))
    use = f"Use {model_name(model.cell) if model.name in KINDS else winner}."
    if verdict.scheme in ("folds", "holdout"):
        return f"{use} In new patients like these, expect an AUC of about {auc}."
    where = "At sites that it had not seen" if verdict.scheme == "site" else "In the patients set aside"
    if sites and (pooled := sites.pooled.get("auc")):
        new = pooled.at_new_site
        return f"{use} {where}, its AUC was {auc}; at a new site, expect {new.low:.2f} to {new.high:.2f}."
    return f"{use} {where}, its AUC was {aucs_text(few) if few else auc}."


def cautions(model: Recommended, events: Events, study: StudyEntry) -> Iterator[str]:
    """These go wherever the model goes."""
    if not model.beats_chance:
        yield USELESS
    if model.sites and (differing := disagreement(model.sites)):
        yield differing
    yield from cohort_cautions(events.size, events.censored_dropped, model.telling_blanks, study.impute)
    if events.too_few_to_test:
        yield too_few_to_test(events.test_patients, events.test_needed)
    if not events.censored_dropped and model.beats_chance and (faults := serious_faults(model.calibration)):
        yield f"Its risks were {in_words(faults)} in the test patients. Recalibrate it before quoting a risk."
    for rival in model.rivals:
        if direction(rival.difference.estimate, rival.p_holm) < 0:
            yield f"{heading(rival.name)} ranked patients better than the model did."


def cohort_cautions(size: SampleSize, dropped: int, blanks: Sequence[str], impute: str) -> Iterator[str]:
    """These hold for any model of the cohort."""
    if size.too_small:
        rarer = counted(size.rarer, "event" if size.event_rate <= 0.5 else "non-event")
        yield (
            f"Too few patients for a stable model: {size.patients:,}, with {rarer}, where {size.needed:,} "
            "are needed."
        )
    if dropped:
        yield (
            f"With {counted(dropped, 'censored patient')} left out, the model's risks are too high and "
            "cannot be checked. Remove `censored: drop`."
        )
    if blanks:
        which = in_words((f"'{name}'" for name in blanks), NAMED)
        effect = (
            "The model cannot see where blanks are, but the values that were recorded may be untypical."
            if impute == "draw"
            else f"With `impute: {impute}` a model can learn that, and then looks better here than "
            "it will be in use. Set `impute: draw`."
        )
        yield (
            f"Blanks in {which} predict the outcome, perhaps because tests depended on how patients fared. "
            f"{effect}"
        )


def too_few_to_test(patients: int, needed: int) -> str:
    return f"Too few patients for a precise test: {patients:,}, where {needed:,} are needed."


def _which(model: Recommended) -> Iterator[str]:
    name = model_name(model.cell)
    yield f"{heading(name) if model.name in KINDS else name}." if model.beats_chance else "None, for now."
    if not model.beats_chance:
        yield f"The figures here are for {name}."
    if model.name in KINDS:
        yield KINDS[model.name][1]
    metric = score_name(model.judged_by)
    for each in model.challenges:
        if each.challenger is model.cell:
            yield f"It was shown to be better than {model_name(each.against)}, by {metric}."
    if failed := [each for each in model.challenges if not each.shown and each.against is model.cell]:
        names = heading(in_words(map(challenger_name, failed)))
        yield f"{names} {'were' if failed[1:] else 'was'} not shown to be better by {metric}."
    if (again := sum(pick.splits for pick in model.picks if pick.cell is model.cell)) < model.splits:
        yield (
            f"The same rule chose it in {again} of {model.splits} training sets; the estimates are of the "
            "rule."
        )


def _compared(model: Recommended) -> Iterator[str]:
    if signs := {
        direction(rival.difference.estimate, rival.p_holm) for rival in model.rivals if not rival.is_winner
    }:
        yield better(signs) + "."
        yield from (against(rival) for rival in model.rivals[:NAMED] if not rival.is_winner)


def better(signs: set[int]) -> str:
    if -1 in signs:
        return "No, it is worse" if signs == {-1} else "No, it is worse than one of them"
    return "Yes" if signs == {1} else "It beats some of them" if 1 in signs else "No gain was shown"


def flagged(at: AtCutOff, cut: float, why: str) -> Iterator[str]:
    yield f"Patients with a risk above {percent(cut)}: {percent(at.flagged)} of all."
    yield f"That cut-off is {why}."
    if at.sensitivity and at.specificity:
        yield (
            f"It finds {share_text(at.sensitivity)} of events, and clears {share_text(at.specificity)} of "
            "the others."
        )
    if at.ppv and at.npv:
        yield (
            f"Of those flagged, {share_text(at.ppv)} have the event; of the rest, {share_text(at.npv)} do "
            "not."
        )


def cut_off_text(study: StudyEntry) -> str:
    cut_off = study.cutting
    if cut_off.sensitivity:
        return f"the one that finds {percent(cut_off.sensitivity)} of events in held-out training rows"
    if cut_off.ratio:
        return f"the best one where a missed event costs {cut_off.ratio:.12g} false alarms"
    return "the one set in advance" if cut_off.risk else "the event rate of the training rows"


def share_text(share: Interval | None) -> str:
    if share is None:
        return ""
    values = share.estimate, share.low, share.high
    places = int(not 0.1 <= share.estimate <= 0.9 or share.low < 0.005 or share.high > 0.995)
    text = "{} ({} to {})".format(*(f"{each:.{places}%}" for each in values))
    return Rounded(text, estimate=share.estimate, low=share.low, high=share.high)
