"""The evidence for the recommended model: which tables and figures go under which question."""

from collections.abc import Mapping

from cohortbench.analysis.answers import OverTime, Recommended
from cohortbench.analysis.curves import DecisionCurve
from cohortbench.analysis.measured import Measured
from cohortbench.analysis.sites import SCALES, Sites
from cohortbench.analysis.verdict import Verdict
from cohortbench.appraisal.parts import Appraisal
from cohortbench.appraisal.stored import Appraised
from cohortbench.cohorts.cohort import Cohort
from cohortbench.models.finishing import gives_risks
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.figures import appraisal as learned
from cohortbench.report.figures import sites as by_site
from cohortbench.report.figures import verdict as figures
from cohortbench.report.page.layout import Section, filled
from cohortbench.report.tables import appraisal as refits
from cohortbench.report.tables import performance as tables
from cohortbench.report.tables.equation import equation_table
from cohortbench.report.tables.model import challenges_table, performance_table, size_table
from cohortbench.report.tables.verdict import VerdictTables
from cohortbench.report.text.appraisal import NOT_CAUSE, big_enough

RECALIBRATED = "In some splits the scores were recalibrated inside the training rows, as a saved model's are."
AS_RISKS = "A clinical score's points were turned into risks by a line fitted to the training rows."


def model_sections(
    verdict: Verdict, model: Recommended, appraised: Appraised | None, cohort: Cohort
) -> list[Section]:
    dataset, appraisal = verdict.dataset, appraised.appraisal if appraised else None
    sections = [
        _how_good(verdict, model),
        _sites(dataset, model.sites) if model.sites else None,
        _clinical(dataset, model),
        _learned(dataset, appraised) if appraised else None,
        appraisal
        and Section(
            "What do the named columns add?", filled([refits.added_table(dataset, appraisal.added_value)])
        ),
        groups_section(dataset, model, model.follow_up),
        appraised
        and Section("Can it be scored by hand?", refits.chart_tables(appraised.saved, cohort.columns)),
        Section("Does it hold in subgroups?", filled(tables.subgroup_tables(dataset, model.subgroups))),
        _size(verdict, appraisal),
    ]
    return [each for each in sections if each and each.exhibits]


def performance_exhibits(
    dataset: str, measured: Measured, cut: float, others: Mapping[str, DecisionCurve | None], who: str
) -> list[Exhibit | None]:
    name, fit = f"{dataset}-model", measured.calibration
    return [
        figures.calibration_figure(name, fit, who, measured.curve) if fit.bins else None,
        figures.decision_figure(name, measured.decision, others, who),
        performance_table(dataset, measured, cut),
    ]


def groups_section(dataset: str, measured: Measured, over_time: OverTime | None) -> Section:
    exhibits: list[Exhibit | None] = [tables.groups_table(dataset, measured.groups)]
    if over_time:
        exhibits += [
            figures.incidence_figure(f"{dataset}-model", over_time) if over_time.groups else None,
            tables.at_risk_table(dataset, over_time),
            tables.concordance_table(dataset, over_time),
        ]
    return Section("How do its risk groups fare?", filled(exhibits))


def _how_good(verdict: Verdict, model: Recommended) -> Section:
    dataset, scores = (
        verdict.dataset,
        model.clinical.scores if model.clinical and not model.clinical.partial else {},
    )
    others = {figures.LOGISTIC: model.plain_decision, **scores}
    *curves, table = performance_exhibits(dataset, model, model.finish.cut, others, figures.MODEL)
    roc = (
        figures.roc_figure(f"{dataset}-model", model.roc, model.rivals, figures.MODEL) if model.roc else None
    )
    details = [VerdictTables(verdict, "model").rivals(model.rivals), challenges_table(dataset, model)]
    notes = [RECALIBRATED] * (not all(gives_risks(cell.cell) for cell, _ in model.by_split))
    notes += [AS_RISKS] * (len(scores) > len(model.clinical.calibration if model.clinical else ()))
    return Section(
        "How good is the recommended model?", filled([*curves, roc, table]), filled(details), notes
    )


def _sites(dataset: str, sites: Sites) -> Section:
    name = f"{dataset}-model"
    forests = [by_site.forest_figure(name, sites, measure) for measure in SCALES]
    exhibits = [tables.sites_table(dataset, sites), *forests, by_site.curves_figure(name, sites)]
    return Section("Does it hold at each site or test set?", filled(exhibits))


def _clinical(dataset: str, model: Recommended) -> Section | None:
    if (clinical := model.clinical) is None:
        return None
    exhibits: list[Exhibit | None] = []
    if clinical.partial:
        exhibits.append(
            figures.decision_figure(f"{dataset}-scores", clinical.model, clinical.scores, figures.MODEL)
        )
    if sets := clinical.calibration:
        exhibits.append(by_site.curves_figure(f"{dataset}-scores", Sites(sets, None, {}, ()), "score"))
        exhibits.append(
            tables.sets_table(dataset, "score-calibration", "Clinical scores that are risks", sets, [])
        )
    notes = ["The decision curve is of the patients whom every score can rate.", AS_RISKS] * clinical.partial
    return Section("How do the clinical scores decide?", filled(exhibits), notes=notes)


def _learned(dataset: str, appraised: Appraised) -> Section:
    name, appraisal = f"{dataset}-model", appraised.appraisal
    exhibits = [
        learned.curves_figure(name, appraisal.effects),
        learned.ratios_figure(name, appraisal.effects),
        learned.importance_figure(name, appraisal.importance),
        refits.ratios_table(dataset, appraisal.effects),
    ]
    details = [refits.importance_table(dataset, appraisal.importance), equation_table(appraised.saved)]
    return Section("What has it learned?", filled(exhibits), filled(details), [NOT_CAUSE])


def _size(verdict: Verdict, appraisal: Appraisal | None) -> Section:
    name, exhibits = f"{verdict.dataset}-model", []
    if appraisal and (stability := appraisal.stability):
        exhibits = [
            learned.learning_figure(name, stability.learning),
            learned.instability_figure(name, stability),
        ]
    said = " ".join(big_enough(verdict.events, appraisal.stability if appraisal else None))
    return Section(
        "Was the cohort big enough?", [*exhibits, size_table(verdict.dataset, verdict.events)], notes=[said]
    )
