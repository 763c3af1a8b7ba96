"""Which tables and figures go under which question, for one cohort."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cohortbench.analysis.answers import (
    Recommended,
    ResamplingEffects,
    Risks,
    Rival,
    Rivals,
    SelectionEffects,
    Unanswered,
    Winner,
)
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.verdict import Verdict
from cohortbench.appraisal.stored import Appraised
from cohortbench.plan.studies import Study
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.figures import verdict as figures
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.grids import heat_maps
from cohortbench.report.page.layout import Section, filled
from cohortbench.report.page.model_sections import model_sections
from cohortbench.report.tables.grids import grid_tables
from cohortbench.report.tables.patients import cohort_table, outcome_table, sets_table
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.tables.verdict import VerdictTables
from cohortbench.report.text.answers import Brief
from cohortbench.report.text.estimates import cohort_facts, is_set_aside
from cohortbench.report.text.model import model_brief
from cohortbench.report.text.sentences import QUESTIONS, search_brief
from cohortbench.report.text.wording import in_words

MOST_PREDICTORS = 300  # in the cohort table
LONG = 40  # rows, past which a table starts folded away


@dataclass(frozen=True)
class Chapter:
    """One cohort's part of the page. `saved` are the tables too long for it, which are only files."""

    name: str
    title: str
    facts: str
    brief: Brief | None
    figure: Figure | None
    model_sections: list[Section]
    search: Brief | None
    sections: list[Section]
    saved: list[TextTable]

    def exhibits(self) -> Iterator[Exhibit]:
        yield from filled([self.figure, *self.saved])
        for section in (*self.model_sections, *self.sections):
            yield from (*section.exhibits, *section.details)


def chapter(
    comparisons: Sequence[Comparison], study: Study, verdict: Verdict | None, appraised: Appraised | None
) -> Chapter:
    """`comparisons` are the cohort's, one for each part of the study."""
    first = comparisons[0]
    maps = [figure for each in comparisons for figure in heat_maps(each, study)]
    sections = [
        *(_verdict_sections(verdict) if verdict else ()),
        Section("How did each combination do?", maps),
        _patients(first),
    ]
    return Chapter(
        first.dataset,
        in_words(source.title for source in first.cohort_spec.sources),
        cohort_facts(first),
        model_brief(verdict, study.settings, appraised.appraisal if appraised else None) if verdict else None,
        _lead_figure(verdict) if verdict else None,
        model_sections(verdict, verdict.model, appraised, first.cohort)
        if verdict and isinstance(verdict.model, Recommended)
        else [],
        search_brief(verdict) if verdict else None,
        [section for section in sections if section.exhibits],
        [table for each in comparisons for table in grid_tables(each, study)],
    )


def _verdict_sections(verdict: Verdict) -> list[Section]:
    """A question without an answer has no section: the verdict's sentences give the reason."""
    tables, dataset = VerdictTables(verdict), verdict.dataset
    sections = []
    if isinstance(verdict.winner, Winner):
        sections.append(_winner(dataset, verdict.winner, verdict.every_rival, tables))
    if isinstance(verdict.rivals, Rivals):
        sections.append(
            Section(
                QUESTIONS[1],
                filled(
                    [
                        tables.rivals(verdict.rivals.rivals, verdict.rivals.not_compared),
                        tables.simpler(verdict.rivals),
                    ]
                ),
            )
        )
    if isinstance(verdict.resampling, ResamplingEffects):
        sections.append(_resampling(dataset, verdict.resampling, tables))
    if isinstance(verdict.selection, SelectionEffects):
        sections.append(_selection(dataset, verdict.selection, tables))
    if isinstance(verdict.risks, Risks):
        sections.append(_risks(dataset, verdict.risks, tables))
    return sections


def _lead_figure(verdict: Verdict) -> Figure | None:
    model, winner = verdict.model, verdict.winner
    if isinstance(model, Unanswered) or model.auc is None:
        return None
    return figures.auc_figure(
        verdict.dataset,
        model.auc,
        model.rivals,
        winner if isinstance(winner, Winner) else None,
        is_set_aside(verdict),
    )


def _patients(comparison: Comparison) -> Section:
    cohort, dataset, public = comparison.cohort, comparison.dataset, comparison.shows_counts
    reasons: list[list[Value]] = [[name, reason] for name, reason in cohort.left_out.items()]
    tables = [
        outcome_table(cohort, public, f"{dataset}-outcome"),
        TextTable(f"{dataset}-left-out", f"Columns left out of {dataset}", ("Column", "Why"), reasons),
        cohort_table(cohort, public, f"{dataset}-cohort", MOST_PREDICTORS),
        *filter(None, [sets_table(cohort, public, f"{dataset}-cohort-by-set", MOST_PREDICTORS)]),
    ]
    notes = [*cohort.notes, *(f"{score.name}: {score.note}" for score in cohort.scores if score.note)]
    notes += [f"Data: {source.credit}" for source in comparison.cohort_spec.sources if source.credit]
    short, long = ([table for table in tables if (len(table.rows) > LONG) == side] for side in (False, True))
    return Section("Who are the patients?", filled(short), long, notes)


def _winner(dataset: str, winner: Winner, rivals: tuple[Rival, ...], tables: VerdictTables) -> Section:
    exhibits = [
        figures.roc_figure(dataset, winner.roc, rivals) if winner.roc else None,
        figures.precision_figure(dataset, winner.precision_recall) if winner.precision_recall else None,
        tables.winner(winner),
        tables.test_sets(winner),
    ]
    notes = list(winner.notes)
    if 0 < winner.one_sided_splits < winner.splits:
        notes.append(
            f"The test rows of {winner.one_sided_splits} of {winner.splits} splits have only one outcome, "
            "and are left out of the AUC."
        )
    return Section(QUESTIONS[0], filled(exhibits), filled([tables.picks(winner)]), notes)


def _resampling(dataset: str, resampling: ResamplingEffects, tables: VerdictTables) -> Section:
    effects = {each.resampling: each.auc for each in resampling.effects}
    caption = "Each method against the same pipelines without it."
    figure = figures.differences_figure(
        f"{dataset}-resampling", "What resampling did to AUC", caption, effects
    )
    details = [
        tables.resampling_costs(resampling),
        tables.resampling_benefit(resampling),
        tables.resampling_calibration(resampling),
    ]
    lacking = (each.risks.reason for each in resampling.effects if isinstance(each.risks, Unanswered))
    notes = [*resampling.notes, *dict.fromkeys(lacking)]
    return Section(QUESTIONS[2], [figure, tables.resampling_auc(resampling)], filled(details), notes)


def _selection(dataset: str, selection: SelectionEffects, tables: VerdictTables) -> Section:
    choosy = [each for each in selection.effects if len({share for _, share in each.kept.shares}) > 1]
    best = max(choosy, key=lambda each: each.auc.estimate if each.auc else 0, default=None)
    exhibits = [
        figures.size_figure(dataset, selection) if any(each.auc for each in selection.effects) else None,
        figures.kept_figure(f"{dataset}-kept", best.selector, best.kept) if best else None,
        tables.selection(selection),
    ]
    return Section(QUESTIONS[3], filled(exhibits), filled([tables.kept(selection)]), selection.notes)


def _risks(dataset: str, risks: Risks, tables: VerdictTables) -> Section:
    exhibits = [
        figures.calibration_figure(dataset, risks.calibration) if risks.calibration.bins else None,
        figures.decision_figure(dataset, risks.decision, {figures.LOGISTIC: risks.baseline_decision}),
        figures.cost_figure(dataset, risks),
        tables.calibration(risks),
    ]
    return Section(QUESTIONS[4], filled(exhibits), notes=risks.notes)
