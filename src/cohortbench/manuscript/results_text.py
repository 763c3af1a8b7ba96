"""The results of one cohort, as a paper would word them. Numbers are written as the report writes them."""

from collections.abc import Callable, Iterator
from functools import partial

from cohortbench.analysis.answers import Recommended
from cohortbench.analysis.verdict import Verdict
from cohortbench.appraisal.parts import Appraisal
from cohortbench.manuscript.flow import Flow
from cohortbench.manuscript.numbering import Numbering
from cohortbench.report.text.calibration import serious_faults
from cohortbench.report.text.estimates import cohort_facts, interval_text, is_set_aside, score_name
from cohortbench.report.text.model import challenger_name, model_name, share_text
from cohortbench.report.text.sites import MEASURES, aucs_text, scored
from cohortbench.report.text.wording import decimal, heading, in_words, p_text, percent
from cohortbench.words import counted

Cite = Callable[..., str]
NAMED = 3  # predictors


def results_paragraphs(
    flow: Flow, verdict: Verdict | None, appraisal: Appraisal | None, numbering: Numbering
) -> list[str]:
    """A design has no verdict."""
    cite = partial(numbering.cite, flow.comparison.dataset)
    topics = [_patients(flow, cite)]
    if verdict and isinstance(model := verdict.model, Recommended):
        topics += [
            _size(verdict, appraisal, cite),
            _model(model, appraisal, cite),
            _discrimination(model, verdict, cite),
            _risks(model, verdict, cite),
            _elsewhere(model, cite),
            _added_value(appraisal, cite),
        ]
    return [text for each in topics if (text := " ".join(each))]


def _patients(flow: Flow, cite: Cite) -> Iterator[str]:
    if flow.excluded:
        yield f"Of {counted(flow.read, 'row')} in the data, we excluded {flow.excluded:,}."
    yield f"The analysis had {cohort_facts(flow.comparison)}{cite('flow')}."
    if flow.sides:
        developed, tested = (
            f"{counted(each.rows, flow.unit)} with {counted(each.events, 'event')}" for each in flow.sides
        )
        yield f"Development used {developed}, and testing {tested}."
    by = "by set and " * bool(cite("cohort-by-set")) + "by outcome"
    yield f"The patients' characteristics are given {by}{cite('cohort-by-set', 'cohort')}."


def _size(verdict: Verdict, appraisal: Appraisal | None, cite: Cite) -> Iterator[str]:
    size = verdict.events.size
    yield (
        f"For {counted(size.parameters, 'candidate parameter')}, Riley's criteria required {size.needed:,} "
        f"patients with a known outcome, and {'only ' * size.too_small}{size.patients:,} were available"
        f"{cite('model-sample-size')}."
    )
    if appraisal and (stability := appraisal.stability):
        yield (
            f"In refits, a patient's risk moved by {100 * stability.error:.1f} percentage points on average, "
            f"and {percent(stability.reclassified)} of patients crossed the cut-off"
            f"{cite('model-instability')}."
        )


def _model(model: Recommended, appraisal: Appraisal | None, cite: Cite) -> Iterator[str]:
    yield f"The final model was {model_name(model.cell)}{cite('model-ratios', 'model-equation')}."
    by = f"by {score_name(model.judged_by)}{cite('model-challenges')}"
    if won := [each for each in model.challenges if each.challenger is model.cell and each.shown]:
        yield f"It was better than {in_words(model_name(each.against) for each in won)} {by}."
    elif lost := [challenger_name(each) for each in model.challenges if not each.shown]:
        yield f"{heading(in_words(lost))} {'were' if lost[1:] else 'was'} not shown to be better {by}."
    importance = appraisal.importance if appraisal and model.beats_chance else ()
    if leading := [each.label for each in importance if each.loss.low > 0][:NAMED]:
        yield f"It relied most on {in_words(leading)}{cite('model-importance')}."
    if chart := cite("model-points", "model-points-risk"):
        yield f"A points chart approximates it for use by hand{chart}."


def _discrimination(model: Recommended, verdict: Verdict, cite: Cite) -> Iterator[str]:
    if model.auc is None:
        yield "The AUC could not be estimated, as no test set had both outcomes."
        return
    schemes = {"site": "At sites left out in turn", "holdout": "In held-out patients"}
    where = "In the patients set aside" if is_set_aside(verdict) else "In cross-validation"
    sites, auc = model.sites, interval_text(model.auc, named=True)
    pooled = bool(sites and "auc" in sites.pooled)
    if sites and not pooled and scored(sites)[1:]:  # one figure for a few sets could hide that they disagree
        auc = aucs_text(sites) + cite("model-test-sets")
    else:
        auc += cite("model-performance", "model-roc")
    yield f"{schemes.get(verdict.scheme, where)}, the {'pooled ' * pooled}AUC was {auc}."
    if not model.beats_chance:
        yield "The model was not shown to beat chance."
    if sites and sites.internal and sites.internal.auc:
        yield f"Cross-validated in the development rows, it was {interval_text(sites.internal.auc)}."
    gaps = [
        f"{interval_text(each.difference, 3, signed=True)} against {each.name}"
        f"{', in the patients that both could score' * each.partial} ({_p(each.p_holm)})"
        for each in model.rivals
        if not each.is_winner
    ]
    if gaps:
        yield f"The difference in AUC was {in_words(gaps)}{cite('model-rivals')}."


def _p(p: float) -> str:
    return f"p < {text[1:]}" if (text := p_text(p)).startswith("<") else f"p = {text}"


def _risks(model: Recommended, verdict: Verdict, cite: Cite) -> Iterator[str]:
    fit, at = model.calibration, model.at_cut_off
    if verdict.events.censored_dropped:
        yield "Calibration could not be judged, as patients censored before the horizon were left out."
    else:
        lead = "Over all test sets, the" if model.sites and model.sites.each[1:] else "The"
        yield (
            f"{lead} mean predicted risk was {fit.mean_risk:.1%} and the observed risk {fit.observed:.1%}"
            f"{cite('model-calibration')}."
        )
        measures = {
            "the ratio of observed to expected events": interval_text(model.ratio),
            "the calibration slope": interval_text(fit.slope),
            "the Brier score": interval_text(model.brier, 3),
        }
        yield f"{heading(_were(measures))}."
        if faults := serious_faults(fit):
            yield f"The predicted risks were {in_words(faults)}."
    rates = {
        "sensitivity": share_text(at.sensitivity),
        "specificity": share_text(at.specificity),
        "the positive predictive value": share_text(at.ppv),
        "the negative predictive value": share_text(at.npv),
        "net benefit": interval_text(at.net_benefit, 3),
    }
    yield f"A cut-off of {percent(model.finish.cut)} flagged {percent(at.flagged)} of patients."
    if said := _were(rates):
        yield f"At that cut-off, {said}{cite('model-performance', 'model-decision')}."


def _were(values: dict[str, str]) -> str:
    given = [(name, value) for name, value in values.items() if value]
    return in_words(f"{name} {'was ' * (not at)}{value}" for at, (name, value) in enumerate(given))


def _elsewhere(model: Recommended, cite: Cite) -> Iterator[str]:
    if (sites := model.sites) and sites.each[1:]:
        where = cite("model-test-sets", "model-sites-calibration")
        if sites.differing:
            yield f"The test sets disagreed in {in_words(MEASURES[each] for each in sites.differing)}{where}."
        else:
            yield f"No difference between the test sets was shown{where}."
        if ranges := [
            f"{decimal(each.at_new_site.low)} to {decimal(each.at_new_site.high)} for {MEASURES[measure]}"
            for measure, each in sites.pooled.items()
        ]:
            yield f"The 95% prediction interval at a new site was {in_words(ranges)}."
    if model.subgroups:
        columns = in_words(each.column for each in model.subgroups)
        yield f"Performance was compared by {columns}{cite('model-subgroups', 'model-subgroup-differences')}."


def _added_value(appraisal: Appraisal | None, cite: Cite) -> Iterator[str]:
    if not appraisal or not (values := appraisal.added_value):
        return
    for each in values:
        yield f"Adding {each.label} changed the AUC by {interval_text(each.gains['auc'], 3, signed=True)}."
    credited = in_words(each.label for each in values if each.credited)
    shown = f"A gain in log loss was shown for {credited}" if credited else "No gain in log loss was shown"
    yield f"{shown}{cite('model-added-value')}."
