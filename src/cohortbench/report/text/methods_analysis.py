"""The part of the methods paragraph that says how the verdict was reached. It claims only what that holds."""

from collections.abc import Iterator, Sequence

from cohortbench.analysis.answers import (
    Recommended,
    ResamplingEffects,
    Risks,
    Rival,
    Rivals,
    SelectionEffects,
    Winner,
)
from cohortbench.analysis.calibration import Calibration
from cohortbench.analysis.verdict import Verdict
from cohortbench.config.sections import StudyEntry
from cohortbench.report.text.estimates import is_set_aside, risk_effects, score_name
from cohortbench.report.text.model import challenger_name, cut_off_text, model_name
from cohortbench.report.text.wording import in_words


def analysis_sentences(verdict: Verdict, study: StudyEntry) -> Iterator[str]:
    if isinstance(verdict.winner, Winner):
        yield from _choice(verdict.winner, verdict)
    yield from _compared("The best pipeline's", verdict.every_rival)
    if isinstance(verdict.rivals, Rivals) and verdict.rivals.simpler:
        margin = verdict.rivals.margin
        yield f"Simpler pipelines were tested for non-inferiority, at a margin of {margin:g} AUC."
    if isinstance(verdict.risks, Risks):
        measures = in_words([*_calibration(verdict.risks.calibration), "net benefit"])
        yield f"The best pipeline's held-out risks were assessed by {measures}."
    if isinstance(verdict.resampling, ResamplingEffects):
        yield "Resampled pipelines were compared with the same pipelines without resampling."
        if risk_effects(verdict.resampling):
            yield "For costs, both had the same cut-off, after correcting for the changed prevalence."
    effects = verdict.selection.effects if isinstance(verdict.selection, SelectionEffects) else ()
    if any(isinstance(each.kept.stability, float) for each in effects):
        yield "The stability of selection was measured by Nogueira's index."
    if isinstance(verdict.model, Recommended):
        yield from _recommendation(verdict.model, verdict, study)


def _choice(winner: Winner, verdict: Verdict) -> Iterator[str]:
    metric = score_name(verdict.metric)
    chosen = f"The best pipeline was chosen by {metric}"
    if winner.candidates > 1 and not winner.auc:
        yield f"{chosen}; no unbiased estimate of its performance was made."
    elif winner.candidates > 1 and is_set_aside(verdict):
        yield f"{chosen}, by cross-validation in the development rows, and scored on the patients set aside."
    elif winner.candidates > 1:
        yield (
            f"{chosen}. To estimate its performance, the choice was made by cross-validation within each "
            "training set and scored on that split's test rows (nested selection)."
        )
    if winner.score and winner.score_method != winner.method:
        yield f"The 95% interval of the {metric} is from the {winner.score_method} method."
    if winner.auc:
        yield f"The 95% interval of the AUC is from the {winner.method} method."


def _compared(whose: str, rivals: Sequence[Rival]) -> Iterator[str]:
    if names := [rival.name for rival in rivals if not rival.is_winner]:
        test = "paired tests, with Holm's adjustment" if names[1:] else "a paired test"
        yield f"{whose} AUC was compared with that of {in_words(names)} by {test}."


def _calibration(fit: Calibration) -> list[str]:
    made = {"intercept": fit.intercept, "slope": fit.slope, "curve": fit.bins}
    names = in_words(name for name, value in made.items() if value)
    return [f"calibration ({names})"] if names else []


def _recommendation(model: Recommended, verdict: Verdict, study: StudyEntry) -> Iterator[str]:
    kind = "Cox" if model.standing.uses_follow_up else "logistic"
    yield f"The default model was a {kind} regression with smooth effects, shrunk by their Bayesian evidence."
    if model.challenges:
        challengers = in_words(dict.fromkeys(map(challenger_name, model.challenges)), last="or")
        yield (
            f"It was replaced by {challengers}, after any logistic recalibration, only if that was better by "
            f"{score_name(model.judged_by)} in held-out rows (one-sided paired test at 5%, with Bonferroni's "
            "correction for the pipelines searched)."
        )
    yield f"The risk cut-off was {cut_off_text(study)}."
    made = {"AUC": model.auc, "log loss": model.log_loss, "Brier score": model.brier}
    measures = [name for name, value in made.items() if value]
    measures += [*_calibration(model.calibration), "net benefit", "the error rates at the cut-off"]
    where = (
        "done in the development rows, and assessed in the patients set aside"
        if is_set_aside(verdict)
        else "repeated within each training set, and assessed on its test rows"
    )
    yield f"All of this was {where} by {in_words(measures)}."
    yield f"The final model was {model_name(model.cell)}."
    yield from _compared("Its", model.rivals)
    if model.sites and model.sites.pooled:
        yield (
            "The sites' estimates were pooled by random effects (REML, with Hartung-Knapp intervals), with a "
            "95% prediction interval for a new site."
        )
    elif model.sites and "auc" in model.sites.differing:
        yield "As the test sets' AUCs differed, the interval of the overall AUC was widened to hold them all."
    if model.subgroups:
        yield f"Performance was also compared by {in_words(each.column for each in model.subgroups)}."
    if study.added_value:
        yield (
            f"The added value of {in_words(study.added_value)} was found by refitting without it on the same "
            "splits."
        )
    yield (
        "Predictors' importance was the held-out AUC lost by permuting them. The required sample size "
        "followed Riley's criteria."
    )
