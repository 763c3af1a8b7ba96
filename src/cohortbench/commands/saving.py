"""A study's models, each with all that its file says of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.blanks import telling_blanks
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.sample_size import SampleSize
from cohortbench.analysis.verdict import choices
from cohortbench.appraisal.appraise import appraise
from cohortbench.appraisal.refits import Refit
from cohortbench.appraisal.stored import Appraised
from cohortbench.arrays import Ints
from cohortbench.cohorts.cleaning.settings import sealed
from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.snapshot import size_of
from cohortbench.cohorts.spans import with_spans
from cohortbench.config.datasets import Dataset
from cohortbench.engine.weighing import event_rate
from cohortbench.errors import UserError
from cohortbench.methods.sharing import FitLog, Memo, logging_fits, sharing
from cohortbench.models.final import FinalModel, refit
from cohortbench.models.finishing import gives_risks
from cohortbench.models.model_file import About, SavedModel
from cohortbench.plan.cells import Cell
from cohortbench.plan.costs import memo_bytes
from cohortbench.plan.keys import version, versions
from cohortbench.plan.studies import Study
from cohortbench.report.codebook import codebook, comparison_with_words, with_label
from cohortbench.report.privacy import shown_verdict
from cohortbench.report.summary import model_summary
from cohortbench.report.text.model import cohort_cautions

OUTCOME_SETTINGS = {"positive", "time", "horizon", "competing", "group"}
NAMED = "This cell was named: the report's figures for the recommended model were not measured on it."


def appraised_model(comparison: Comparison, study: Study) -> Appraised | Unanswered:
    """The recommended model."""
    verdict = shown_verdict(choices(comparison, study), comparison)
    if isinstance(model := verdict.model, Unanswered):
        return model
    cell, cohort, development = model.cell.cell, comparison.cohort, comparison.splits.development
    with _fitting(cell, cohort) as fit_log:
        final = Refit.of(
            cell, (worded := comparison_with_words(comparison)).cohort, development, model.finish
        )
        saved = _saved(cell, cohort, development.rows, final.model, final.needed, fit_log)
        appraisal, chart = appraise(worded, study.settings, model, final)
    summary = model_summary(model, verdict.events, study.settings)
    about = replace(
        saved.about,
        nested_auc=asdict(model.auc) if model.auc else None,
        cautions=summary["cautions"],
        validation=summary,
        points=chart,
        risk_groups=study.settings.risk_groups,
    )
    return Appraised(replace(saved, about=about), appraisal)


def recommended_model(comparison: Comparison, study: Study) -> SavedModel:
    if isinstance(found := appraised_model(comparison, study), Unanswered):
        raise UserError(f"There is no model to recommend. {found.reason}")
    return found.saved


def winning_model(comparison: Comparison, study: Study) -> SavedModel:
    if isinstance(winner := choices(comparison, study).winner, Unanswered):
        raise UserError(f"There is no winner to refit. {winner.reason}")
    saved = named_model(winner.cell.cell, comparison.cohort, study)
    return replace(saved, about=replace(saved.about, nested_auc=asdict(winner.auc) if winner.auc else None))


def named_model(cell: Cell, cohort: Cohort, study: Study) -> SavedModel:
    with _fitting(cell, cohort) as fit_log:
        saved = _saved(cell, cohort, cohort.own_rows, *refit(cell, cohort, study.settings.cut_off), fit_log)
    size, blanks = SampleSize.of(cohort, cohort.own_rows), telling_blanks(cohort, cohort.own_rows)
    dropped = cohort.horizon.dropped if cohort.horizon else 0
    cautions = [*[NAMED] * (not study.design), *cohort_cautions(size, dropped, blanks, cell.protocol.impute)]
    return replace(saved, about=replace(saved.about, cautions=cautions))


@contextmanager
def _fitting(cell: Cell, cohort: Cohort) -> Iterator[FitLog]:
    with sharing(Memo(*memo_bytes([size_of(cell.cohort_spec, cohort)]))), logging_fits() as fit_log:
        yield fit_log


def _outcome_settings(cohort: Cohort, settings: Dataset) -> dict[str, Any]:
    given = settings.model_dump(mode="json", include=OUTCOME_SETTINGS, exclude_defaults=True)
    unit = {"time_unit": cohort.horizon.unit} if cohort.horizon and cohort.horizon.unit else {}
    return {"positive": [False] * cohort.event_is_no} | given | unit


def _saved(
    cell: Cell, cohort: Cohort, rows: Ints, model: FinalModel, needed: Ints, fit_log: FitLog
) -> SavedModel:
    events = np.unique(cohort.outcome_values.codes[rows][cohort.y[rows] == 1])
    settings, book = cell.cohort_spec.source.settings, codebook(cell.cohort_spec.source)
    about = About(
        pipeline=cell.label,
        settings={choice.axis: choice.plain for choice in cell.choices},
        dataset=cell.dataset,
        data_digest=cell.cohort_spec.source.data_digest,
        rows=len(rows),
        events=int(cohort.y[rows].sum()),
        outcome=cohort.outcome_name,
        event=[*map(str, settings.positive or [1])]
        if cohort.horizon
        else [cohort.outcome_values.names[code] for code in events],
        event_rate=event_rate(cohort, rows),
        horizon=cohort.horizon.shown if cohort.horizon else None,
        threshold=float(model.risks(np.array([model.cut]))[0]),
        recalibrated=not gives_risks(cell),
        holds_patient_rows=any(each.can("keeps_rows") for each in cell.classifier.family()),
        versions={"cohortbench": version("cohortbench"), **versions([cell.selector, cell.classifier])},
        nested_auc=None,
        warnings=list(fit_log.notes),
        event_label=settings.labels.get(cohort.outcome_name, book.event),
        outcome_settings=_outcome_settings(cohort, settings),
        typical_time=cohort.horizon.typical_time if cohort.horizon else None,
    )
    labelled = [with_label(cohort.columns[at], book) for at in needed]
    columns = with_spans(labelled, cohort.x[np.ix_(rows, needed)])
    return SavedModel(model, columns, sealed(settings.reading), about)
