"""The numbers behind the recommended model, as tables."""

from cohortbench.analysis.answers import Events, Recommended
from cohortbench.analysis.measured import Measured
from cohortbench.analysis.sample_size import AUC_WIDTH, LEAST_R2, MARGIN, OPTIMISM, SHRINKAGE, USUAL_AUC
from cohortbench.report.tables.performance import Rows, model_table
from cohortbench.report.tables.table import TextTable
from cohortbench.report.text.estimates import interval_text, score_name
from cohortbench.report.text.model import model_name, share_text
from cohortbench.report.text.wording import heading, percent
from cohortbench.words import counted


def performance_table(dataset: str, measured: Measured, cut: float) -> TextTable:
    fit, at = measured.calibration, measured.at_cut_off
    rate = fit.observed
    rows: Rows = [
        ["AUC", interval_text(measured.auc, 3), "0.5 is guessing, and 1 is perfect"],
        ["Log loss", interval_text(measured.log_loss, 3), "Lower is better"],
        [
            "Brier score",
            interval_text(measured.brier, 3),
            f"One risk for all would get {rate * (1 - rate):.3f}",
        ],
        ["Mean risk", f"{fit.mean_risk:.1%}", f"The observed risk is {rate:.1%}"],
        ["Observed over expected", interval_text(measured.ratio), "Above 1, risks are too low"],
        ["Calibration intercept", interval_text(fit.intercept), "Below 0, risks are too high"],
        ["Calibration slope", interval_text(fit.slope), "Below 1, risks are too extreme"],
        ["Cut-off", percent(cut), f"It flags {percent(at.flagged)} of patients"],
        ["Sensitivity", share_text(at.sensitivity), "Events that are flagged"],
        ["Specificity", share_text(at.specificity), "Others who are not flagged"],
        ["PPV", share_text(at.ppv), "Flagged patients who have the event"],
        ["NPV", share_text(at.npv), "Unflagged patients who do not"],
        [
            "Net benefit",
            interval_text(at.net_benefit, 3),
            "Events found per patient, less the false alarms' harm",
        ],
    ]
    note = (
        "Every figure is from patients who had no part in choosing, fitting or recalibrating the model "
        "that scored them, or in its cut-off."
    )
    columns = ("Measure", "Value (95% interval)", "Meaning")
    return model_table(dataset, "performance", "The model's performance", columns, rows, note)


def challenges_table(dataset: str, model: Recommended) -> TextTable:
    rows: Rows = [
        [
            each.challenger.name,
            each.against.name,
            interval_text(each.gain, 3, signed=True),
            "yes" if each.shown else "no",
        ]
        for each in model.challenges
    ]
    columns = ("Challenger", "Against", f"Improvement in {score_name(model.judged_by)}", "Takes over")
    picks = ", ".join(f"{pick.cell.name} in {pick.splits}" for pick in model.picks[:5])
    notes = (
        f"{heading(model_name(model.standing))} stands unless a challenger is shown to be better in held-out "
        "development rows. The best of the search is flattered here, and must pass a stricter test.",
        f"Replayed in {counted(model.splits, 'training set')}, the rule chose {picks}.",
    )
    return model_table(dataset, "challenges", "How the model was chosen", columns, rows, *notes)


def size_table(dataset: str, events: Events) -> TextTable:
    size = events.size
    aims = (
        f"Effects overfitted by at most {1 - SHRINKAGE:.0%}",
        f"R² flattered by at most {OPTIMISM}",
        f"The overall risk within {100 * MARGIN:.0f} percentage points",
    )
    rows: Rows = [[aim, needed, size.patients] for aim, needed in zip(aims, size.criteria, strict=True)]
    rows.append(
        [f"An interval of {AUC_WIDTH} around an AUC of {USUAL_AUC}", events.test_needed, events.test_patients]
    )
    note = (
        f"By Riley et al. (2019, 2021), for {counted(size.parameters, 'candidate parameter')}, a risk of "
        f"{size.event_rate:.1%} and Nagelkerke's R² of {size.r2:.2f}: the model's own in held-out patients, "
        f"but at least {LEAST_R2}. Only patients whose outcome is known count."
    )
    return model_table(dataset, "sample-size", "Patients needed", ("Aim", "Needed", "Available"), rows, note)
