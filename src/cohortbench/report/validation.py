"""What `cohortbench validate` says of a saved model in another hospital's patients."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cohortbench.analysis.answers import Tested
from cohortbench.analysis.elsewhere import Update, Validation
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.measured import Measured
from cohortbench.cohorts.cohort import Cohort
from cohortbench.models.model_file import About
from cohortbench.report.exhibits import exhibit_files
from cohortbench.report.figures.verdict import calibration_figure, roc_figure
from cohortbench.report.page.downloads import downloads
from cohortbench.report.page.layout import Section, filled, shown
from cohortbench.report.page.model_sections import groups_section, performance_exhibits
from cohortbench.report.page.templating import page
from cohortbench.report.privacy import Mask, over_time_shown
from cohortbench.report.summary import estimates_summary, measured_summary
from cohortbench.report.tables.patients import cohort_table
from cohortbench.report.tables.performance import Rows, model_table
from cohortbench.report.tables.table import TextTable
from cohortbench.report.text.answers import Answer, Brief
from cohortbench.report.text.calibration import believable, serious_faults
from cohortbench.report.text.estimates import interval_text, patients_text
from cohortbench.report.text.model import USELESS, flagged, too_few_to_test
from cohortbench.report.text.wording import decimal, in_words
from cohortbench.store.studies import REPORT, SUMMARY

SAVED, MOST_PREDICTORS = "Saved model", 300
COMPARED = {
    "auc": "AUC",
    "observed_over_expected": "Observed over expected",
    "slope": "Calibration slope",
    "brier": "Brier score",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}


def protected_validation(found: Validation) -> Validation:
    mask = Mask(found.tested.test_rows, found.tested.test_events)

    def of(measured: Measured) -> Measured:
        return replace(measured, groups=mask.groups(measured.groups))

    measured, update = (
        of(found.measured),
        found.update and replace(found.update, measured=of(found.update.measured)),
    )
    return Validation(found.tested, measured, over_time_shown(found.follow_up, measured.groups), update)


def validation_summary(measured: Measured, found: Validation, about: About) -> dict[str, Any]:
    """As `model` in a study's summary."""
    own = measured_summary(measured, about.threshold, found.follow_up)
    name = (about.validation or {}).get("name", about.pipeline)
    return {"name": name, **own, "cautions": list(_cautions(measured, found.tested))}


def validation_files(found: Validation, cohort: Cohort, about: About) -> tuple[dict[str, str], Brief]:
    """The content of each file by its path, and what to say first."""
    name, brief, summary = cohort.name, _brief(found, about), validation_summary(found.measured, found, about)
    *curves, table = performance_exhibits(name, found.measured, about.threshold, {}, SAVED)
    roc = roc_figure(f"{name}-model", found.measured.roc, (), SAVED) if found.measured.roc else None
    sections = [
        Section(
            "How good is it here?", filled([*curves, roc, table, _side_by_side(name, summary, about, found)])
        ),
        groups_section(name, found.measured, found.follow_up),
        *([_update_section(name, found.update)] if found.update else []),
        Section(
            "Who are the patients?",
            [cohort_table(cohort, False, f"{name}-cohort", MOST_PREDICTORS)],
            notes=cohort.notes,
        ),
    ]
    exhibits = [each for section in sections for each in section.exhibits]
    files = dict(exhibit_files(exhibits))
    files[REPORT] = page(
        "validation.html",
        scripts=("page.js", "downloads.js"),
        name=name,
        about=about,
        facts=patients_text(cohort),
        brief=brief,
        parts=sections,
        downloads=downloads(exhibits, files),
        shown=shown,
    )
    entry = {"rows": found.tested.test_rows, "events": found.tested.test_events, "model": summary}
    if update := found.update:
        gains = estimates_summary({f"{metric}_gain": gain for metric, gain in update.gains.items()})
        line = {"how": update.how, "intercept": update.line.intercept, "slope": update.line.slope}
        entry["update"] = line | gains | {"model": validation_summary(update.measured, found, about)}
    entry |= {"notes": cohort.notes, "headline": [brief.headline, *brief.cautions]}
    return files | {SUMMARY: json.dumps({name: entry}, indent=2, allow_nan=False) + "\n"}, brief


def _brief(found: Validation, about: About) -> Brief:
    measured, auc = found.measured, interval_text(found.measured.auc, named=True)
    headline = f"In these patients, the model's AUC was {auc}."
    if not measured.beats_chance:
        headline += " It was not shown to beat chance: do not use it here."
    questions = {
        "Can its risks be believed?": believable(measured.calibration, found.tested),
        "Whom does it flag?": flagged(measured.at_cut_off, about.threshold, "the one saved with the model"),
        "Did updating help?": _helped(found.update) if found.update else iter(()),
    }
    answers = (
        Answer(question, said[0], " ".join(said[1:]))
        for question, each in questions.items()
        if (said := [*each])
    )
    return Brief(
        headline, tuple(each for each in _cautions(measured, found.tested) if each != USELESS), tuple(answers)
    )


def _cautions(measured: Measured, tested: Tested) -> Iterator[str]:
    if not measured.beats_chance:
        yield USELESS
    elif faults := serious_faults(measured.calibration):
        how = "intercept" if {*faults} <= {"too high", "too low"} else "slope"
        yield (
            f"Its risks were {in_words(faults)} here. Recalibrate it with `--update {how}` before quoting a "
            "risk."
        )
    if tested.too_few_to_test:
        yield too_few_to_test(tested.test_patients, tested.test_needed)


def _helped(update: Update) -> Iterator[str]:
    gain, line = update.gains["log_loss"], update.line
    yield (
        "Yes."
        if gain.low > 0
        else "No gain was shown."
        if gain.estimate > 0
        else "No: keep the model as it is."
    )
    yield f"Cross-validated, the gain in log loss was {interval_text(gain, 3, signed=True)}."
    scaled = f"multiplies the log odds by {decimal(line.slope)} and " * (update.how == "slope")
    yield f"The update {scaled}adds {decimal(line.intercept)}{' to the log odds' * (not scaled)}."


def _side_by_side(name: str, here: dict[str, Any], about: About, found: Validation) -> TextTable | None:
    summaries = {
        "In development, held out": about.validation,
        "Here": here,
        "Here, updated": found.update and validation_summary(found.update.measured, found, about),
    }
    given = {heading: each for heading, each in summaries.items() if each}

    def text(summary: dict[str, Any], key: str) -> str:
        values: list[Any] = [summary.get(key), *(summary.get(f"{key}_interval") or [None, None])]
        return "" if None in values else interval_text(Interval(*values), 2 + (key == "brier"))

    rows: Rows = [[label, *(text(each, key) for each in given.values())] for key, label in COMPARED.items()]
    return (
        model_table(name, "compared", "Side by side", ("Measure", *given), rows) if len(given) > 1 else None
    )


def _update_section(name: str, update: Update) -> Section:
    measured = update.measured
    figure = (
        calibration_figure(f"{name}-updated", measured.calibration, "Updated", measured.curve)
        if measured.calibration.bins
        else None
    )
    rows: Rows = [
        [label, interval_text(update.gains[key], 3, signed=True)]
        for key, label in (("log_loss", "Log loss"), ("brier", "Brier score"))
    ]
    table = model_table(name, "update", "Gain from updating", ("Measure", "Improvement (95% interval)"), rows)
    note = (
        "Each patient's updated risk is from an update fitted to the others. `updated.model` is fitted to "
        "all."
    )
    return Section("What does updating change?", filled([figure, table]), notes=[note])
