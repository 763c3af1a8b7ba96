"""The numbers behind the recommended model, as tables."""

from dataclasses import dataclass

from cohortbench.analysis.answers import OverTime, Recommended
from cohortbench.report.tables.table import TextTable
from cohortbench.report.tables.verdict import Rows, VerdictTables
from cohortbench.report.text.estimates import interval_text, score_name
from cohortbench.report.text.model import share_text
from cohortbench.report.text.wording import percent


@dataclass(frozen=True)
class ModelTables(VerdictTables):
    subject: str = "model"

    def performance(self, model: Recommended) -> TextTable:
        fit, at = model.risks.calibration, model.at_cut_off
        rate = fit.observed
        rows: Rows = [
            ["AUC", interval_text(model.auc, 3), "0.5 is guessing, and 1 is perfect"],
            ["Log loss", interval_text(model.log_loss, 3), "Lower is better"],
            [
                "Brier score",
                interval_text(model.brier, 3),
                f"One risk for all would get {rate * (1 - rate):.3f}",
            ],
            ["Mean risk", f"{fit.mean_risk:.1%}", f"The observed risk is {rate:.1%}"],
            ["Calibration intercept", interval_text(fit.intercept), "Below 0, risks are too high"],
            ["Calibration slope", interval_text(fit.slope), "Below 1, risks are too extreme"],
            ["Cut-off", percent(model.finish.cut), f"It flags {percent(at.flagged)} of patients"],
            ["Sensitivity", share_text(at.sensitivity), "Events that are flagged"],
            ["Specificity", share_text(at.specificity), "Others who are not flagged"],
            ["PPV", share_text(at.ppv), "Flagged patients who have the event"],
            ["NPV", share_text(at.npv), "Unflagged patients who do not"],
        ]
        note = (
            "Every figure is from patients who had no part in choosing, fitting or recalibrating the model "
            "that scored them, or in its cut-off."
        )
        return self._table(
            "performance",
            "The model's performance",
            ("Measure", "Value (95% interval)", "Meaning"),
            rows,
            note,
        )

    def at_risk(self, over_time: OverTime) -> TextTable:
        rows: Rows = [[each.label, *each.at_risk, percent(each.risks[-1])] for each in over_time.groups]
        columns = ("Predicted risk", *(f"At {each:,.4g}" for each in over_time.marks), "Observed risk")
        return self._table("at-risk", f"Numbers at risk, by time in {over_time.unit}", columns, rows)

    def concordance(self, over_time: OverTime) -> TextTable:
        note = (
            "The chance that of two patients, the one with the earlier event before the horizon has the "
            "higher risk."
        )
        return self._table(
            "concordance",
            "Uno's concordance",
            ("Model", "Concordance"),
            [[name, value] for name, value in over_time.concordance],
            note,
        )

    def challenges(self, model: Recommended) -> TextTable:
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
            "The additive model stands unless a challenger is shown to be better in held-out development "
            "rows. The best of the search is flattered here, and must pass a stricter test.",
            f"Replayed in each of {model.splits} training sets, the rule chose {picks}.",
        )
        return self._table("challenges", "How the model was chosen", columns, rows, *notes)
