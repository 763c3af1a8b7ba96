"""The numbers behind each answer of a verdict, as tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cohortbench.analysis.answers import (
    Paired,
    ResamplingEffects,
    Risks,
    Rival,
    Rivals,
    SelectionEffects,
    SetScore,
    Unanswered,
    Winner,
)
from cohortbench.analysis.verdict import Verdict
from cohortbench.report.privacy import MASKING_NOTE, has_masked
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.estimates import (
    interval_text,
    is_set_aside,
    rarer_name,
    risk_effects,
    rival_text,
    score_name,
)
from cohortbench.report.text.wording import heading, p_text, ratio_name, roughly
from cohortbench.words import counted

ADJUSTED = "Intervals are 95% and unadjusted; p-values have Holm's adjustment."
Rows = list[list[Value]]


@dataclass(frozen=True)
class VerdictTables:
    verdict: Verdict
    subject: str = "winner"  # whose predictions the tables are of

    def winner(self, winner: Winner) -> TextTable:
        scores = {
            "AUC": (winner.auc, winner.auc_naive),
            heading(score_name(self.verdict.metric)): (winner.score, winner.score_naive),
        }
        aside = is_set_aside(self.verdict)
        columns = ("Measure", f"{self._honest} (95% interval)", *["Naive"] * (not aside))
        rows: Rows = [
            [name, interval_text(nested, 3), *[naive] * (not aside)]
            for name, (nested, naive) in scores.items()
        ]
        how = (
            "The winner was chosen in the development rows, and only then scored on the patients set aside."
            if aside
            else "The nested score judges the whole search: in each split, a pipeline is chosen within the "
            "training rows and scored on the test rows."
        )
        methods = (
            f"{each.label}: {each.spec.summary}" for each in winner.cell.cell.choices if each.name != "none"
        )
        return self._table(
            "winner", "The winner's score", columns, rows, *methods, winner.why_no_estimate or how
        )

    def picks(self, winner: Winner) -> TextTable:
        rows: Rows = [
            [*(each.label for each in pick.cell.cell.choices), pick.splits] for pick in winner.picks
        ]
        columns = ("Selector", "Classifier", "Resampling", f"Splits, of {winner.splits}")
        note = (
            "The search was repeated in each split's training rows. Many different picks mean a close field."
        )
        return self._table("picks", "What the search picked", columns, rows, note)

    def test_sets(self, winner: Winner) -> TextTable:
        other = self.verdict.metric.name != "auc"
        rows: Rows = [
            [
                each.label,
                each.rows,
                each.events,
                interval_text(each.auc, 3),
                *[interval_text(each.score, 3)] * other,
            ]
            for each in winner.test_sets
        ]
        columns = ("Tested on", "Rows", "Events", "AUC", *[heading(score_name(self.verdict.metric))] * other)
        notes = _masking(winner.test_sets)
        if not all(each.auc for each in winner.test_sets):
            notes.append("A set with too few patients of one outcome has no score of its own.")
        return self._table("test-sets", f"The {self.subject} in each test set", columns, rows, *notes)

    def rivals(self, rivals: Sequence[Rival], not_compared: Sequence[str] = ()) -> TextTable:
        who = heading(self.subject)
        other = any(rival.score_difference for rival in rivals)
        rows: Rows = [
            [
                *(rival.name, rival.rows, rival.events, interval_text(rival.auc, 3), rival.winner_auc),
                "" if rival.is_winner else interval_text(rival.difference, 3, signed=True),
                "" if rival.is_winner else p_text(rival.p_holm),
                *[interval_text(rival.score_difference, 3, signed=True)] * other,
            ]
            for rival in rivals
        ]
        columns = ("Rival", "Rows", "Events", "Its AUC", f"{who}'s AUC", f"{who} minus rival", "p")
        more = [f"Difference in {score_name(self.verdict.metric)}"] * other
        notes = [f"{rival.name}: {rival.note}" for rival in rivals if rival.note]
        notes += [
            *(f"The last column is against {rival_text(rival)}." for rival in rivals if rival.cut),
            *not_compared,
            f"Each pair is scored on the same patients. {ADJUSTED}",
            *_masking(rivals),
        ]
        return self._table(
            "rivals", f"The {self.subject} against its rivals", (*columns, *more), rows, *notes
        )

    def simpler(self, rivals: Rivals) -> TextTable:
        rows: Rows = [
            [
                *(each.family, each.cell.cell.label, interval_text(each.auc, 3)),
                *(interval_text(each.difference, 3, signed=True), p_text(each.p_holm)),
                "shown" if each.within_margin else "not shown",
            ]
            for each in rivals.simpler
        ]
        columns = (
            "Family",
            "Its best",
            f"{self._honest} AUC",
            "Minus the winner's",
            "p",
            f"Within {rivals.margin:g}",
        )
        note = (
            f"The one-sided p is for being worse by the margin or more, and must be under 0.025. {ADJUSTED}"
        )
        return self._table("simpler", "Simpler pipelines", columns, rows, note)

    def resampling_auc(self, resampling: ResamplingEffects) -> TextTable:
        rows: Rows = [
            [each.resampling, each.pairs, *_paired(each.auc), each.pairs_better, each.pairs_worse]
            for each in resampling.effects
        ]
        columns = ("Resampling", "Pairs", "With", "Without", "Difference", "p", "Pairs better", "Pairs worse")
        note = f"A pair is two pipelines that differ in resampling alone. {ADJUSTED}"
        return self._table("resampling-auc", "AUC with and without resampling", columns, rows, note)

    def resampling_costs(self, resampling: ResamplingEffects) -> TextTable:
        rows: Rows = [
            [name, ratio_name(at.ratio), *_paired(at.cost), at.cost_as_fitted, at.treat_all, at.treat_none]
            for name, risks in risk_effects(resampling)
            for at in risks.costs
        ]
        columns = ("Resampling", "Ratio", "With", "Moved cut-off", "Difference", "p", "As fitted")
        note = (
            "Both models are cut at 1 / (1 + ratio), the resampled one after its risks are corrected for the "
            f"changed prevalence. As fitted, it is uncorrected and at its own cut-off. {ADJUSTED}"
        )
        title = "Cost per patient, with resampling or a moved cut-off"
        return self._table("resampling-cost", title, (*columns, "Treat everyone", "Treat no one"), rows, note)

    def resampling_benefit(self, resampling: ResamplingEffects) -> TextTable:
        rows: Rows = [
            [
                *(name, ratio_name(at.ratio), at.threshold),
                *(at.net_benefit_resampled, at.net_benefit_unresampled, at.net_benefit_treat_all, 0.0),
            ]
            for name, risks in risk_effects(resampling)
            for at in risks.costs
        ]
        columns = (
            "Resampling",
            "Ratio",
            "Cut-off",
            "With",
            "Moved cut-off",
            "Treat everyone",
            "Treat no one",
        )
        return self._table(
            "resampling-net-benefit", "Net benefit, with resampling or a moved cut-off", columns, rows
        )

    def resampling_calibration(self, resampling: ResamplingEffects) -> TextTable:
        rows: Rows = [
            [name, risks.pairs, state, each.mean_risk, each.intercept, each.slope, each.brier, *change]
            for name, risks in risk_effects(resampling)
            for state, each, change in (
                ("without it", risks.unresampled, ["", ""]),
                ("as fitted", risks.as_fitted, ["", ""]),
                ("corrected", risks.corrected, _change(risks.brier)),
            )
        ]
        measures = ("Mean risk", "Intercept", "Slope", "Brier score", "Change in Brier", "p")
        columns = ("Resampling", "Pairs", "Risks", *measures)
        note = (
            f"The share with the event is {resampling.prevalence:.3f}. Intercepts (ideally 0) and slopes "
            "(ideally 1) are medians over pipelines, and the rest are means. A lower Brier score is better. "
            f"{ADJUSTED}"
        )
        return self._table("resampling-calibration", "Calibration with resampling", columns, rows, note)

    def selection(self, selection: SelectionEffects) -> TextTable:
        rows: Rows = [
            [
                *(each.selector, each.kept.features),
                None if isinstance(each.kept.stability, Unanswered) else each.kept.stability,
                interval_text(each.auc, 3),
                *(_change(each.against_none) if each.against_none else ("", "")),
            ]
            for each in selection.effects
        ]
        columns = ("Selector", "Predictors or components", "Stability", "Mean AUC", "Against none", "p")
        note = (
            "Stability is Nogueira's index: 1 if every split keeps the same predictors, 0 if at random, and "
            f"empty where nothing is chosen. {ADJUSTED}"
        )
        return self._table("selection", "Selectors", columns, rows, note, digits=(0, 1, 2, 0, 0, 0))

    def kept(self, selection: SelectionEffects) -> TextTable:
        kept = {each.selector: each.kept for each in selection.effects if each.name != "none"}
        kept |= {"The search's picks": selection.winner} if selection.winner else {}
        shares = {who: dict(each.shares) for who, each in kept.items() if each.shares}
        names = sorted(
            next(iter(shares.values()), ()), key=lambda name: -sum(each[name] for each in shares.values())
        )
        rows: Rows = [[name, *(each[name] for each in shares.values())] for name in names]
        notes = ["Fits to components, which mix the predictors and choose none, are not counted."] * (
            len(shares) < len(kept)
        )
        title = "Share of splits that keep each predictor"
        return self._table("kept", title, ("Predictor", *shares), rows, *notes, digits=2)

    def calibration(self, risks: Risks) -> TextTable:
        fit, events = risks.calibration, self.verdict.events
        per_parameter = f"{heading(rarer_name(events))} per candidate parameter"
        rows: Rows = [
            ["Calibration intercept", interval_text(fit.intercept), "0; below it, risks are too high"],
            ["Calibration slope", interval_text(fit.slope), "1; below it, risks are too extreme"],
            ["Mean risk", f"{fit.mean_risk:.1%}", f"{fit.observed:.1%}, the share with the event"],
            [
                "Brier score",
                fit.brier,
                f"Under {fit.observed * (1 - fit.observed):.3f}, that of one risk for all",
            ],
            [per_parameter, roughly(events.size.per_parameter), "The more the better"],
        ]
        note = (
            f"The predictors make {counted(events.size.parameters, 'candidate parameter')}, for "
            f"{counted(events.size.rarer, 'development patient')} with the rarer outcome."
        )
        return self._table("calibration", "The winner's risks", ("Measure", "Value", "Ideal"), rows, note)

    @property
    def _honest(self) -> str:
        return "Set-aside" if is_set_aside(self.verdict) else "Nested"

    def _table(
        self,
        name: str,
        title: str,
        columns: tuple[str, ...],
        rows: Rows,
        *notes: str,
        digits: int | tuple[int, ...] = 3,
    ) -> TextTable:
        dataset = self.verdict.dataset
        return TextTable(
            f"{dataset}-{'model-' * (self.subject == 'model')}{name}",
            f"{title}: {dataset}",
            columns,
            rows,
            notes,
            digits,
        )


def _paired(paired: Paired) -> list[Value]:
    return [paired.with_method, paired.without_method, *_change(paired)]


def _change(paired: Paired) -> list[str]:
    return [interval_text(paired.difference, 3, signed=True), p_text(paired.p_holm)]


def _masking(groups: Iterable[SetScore | Rival]) -> list[str]:
    return (
        [MASKING_NOTE] if has_masked(count for each in groups for count in (each.rows, each.events)) else []
    )
