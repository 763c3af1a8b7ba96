"""A model's performance in sites, subgroups and risk groups, as tables."""

from collections.abc import Iterable, Sequence

from cohortbench.analysis.answers import OverTime
from cohortbench.analysis.groups import RiskGroup
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.performance import Performance
from cohortbench.analysis.sites import SCALES, Sites
from cohortbench.analysis.subgroups import Subgroups, measures
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.report.privacy import MASKED, MASKING_NOTE, has_masked
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.estimates import interval_text
from cohortbench.report.text.model import share_text

Rows = list[list[Value]]
CALIBRATION = ("AUC", "Observed over expected", "Calibration slope")
AT_CUT_OFF = ("Sensitivity", "Specificity", "Net benefit")
TOO_FEW = f"A set in which fewer than {FEWEST_SHOWN} patients have one of the outcomes has no figures."


def model_table(
    dataset: str, name: str, title: str, columns: Sequence[str], rows: Rows, *notes: str
) -> TextTable:
    return TextTable(f"{dataset}-model-{name}", f"{title}: {dataset}", columns, rows, notes)


def sets_table(
    dataset: str, name: str, title: str, sets: Sequence[Performance], more: Rows, *notes: str
) -> TextTable:
    rows: Rows = [
        [
            *(each.label, each.rows, each.events),
            MASKED
            if has_masked([each.rows, each.events])
            else _risk(each.observed.estimate if each.observed else None),
            _risk(each.expected),
            *(interval_text(getattr(each, measure)) for measure in SCALES),
        ]
        for each in sets
    ]
    columns = ("Tested on", "Rows", "Events", "Observed risk", "Mean risk", *CALIBRATION)
    return model_table(dataset, name, title, columns, rows + more, *notes, *_withheld(sets))


def sites_table(dataset: str, sites: Sites) -> TextTable:
    pooled: Rows = [
        [label, *[""] * 4, *(interval_text(getattr(sites.pooled.get(each), part, None)) for each in SCALES)]
        for label, part in (("Pooled", "mean"), ("Expect at a new site", "at_new_site"))
        if sites.pooled
    ]
    notes = ["Intervals are 95%. Above 1, observed over expected says that the risks are too low."]
    notes += ["Sets are pooled by random effects, without those too small to expect five events."] * bool(
        pooled
    )
    notes += ["The development rows also chose the model, which may flatter it a little there."] * bool(
        sites.internal
    )
    return sets_table(dataset, "test-sets", "The model in each test set", sites.with_internal, pooled, *notes)


def subgroup_tables(dataset: str, subgroups: Sequence[Subgroups]) -> list[TextTable]:
    levels = [(each.column, level) for each in subgroups for level in each.levels]
    rows: Rows = [
        [column, level.label, level.rows, level.events, *_measures(measures(level), False)]
        for column, level in levels
    ]
    gaps: Rows = [
        [each.column, label, each.levels[each.reference].label, *_measures(found, True)]
        for each in subgroups
        for label, found in each.differences()
        if any(found.values())
    ]
    note = (
        "Intervals are 95%, and not adjusted for the number of subgroups. The last three are at the cut-off."
    )
    return [
        model_table(
            dataset,
            "subgroups",
            "The model in subgroups",
            ("Column", "Level", "Rows", "Events", *CALIBRATION, *AT_CUT_OFF),
            rows,
            note,
            *_withheld([level for _, level in levels]),
        ),
        model_table(
            dataset,
            "subgroup-differences",
            "Each subgroup minus the largest",
            ("Column", "Level", "Against", *CALIBRATION, *AT_CUT_OFF),
            gaps,
            note,
            "Net benefit is higher wherever the event is commoner, however good the model.",
        ),
    ]


def groups_table(dataset: str, groups: Sequence[RiskGroup]) -> TextTable:
    rows: Rows = [
        [each.label, each.rows, each.events, _risk(each.expected), share_text(each.observed) or MASKED]
        for each in groups
    ]
    columns = ("Predicted risk", "Rows", "Events", "Mean risk", "Observed risk (95% interval)")
    note = "Each patient's risk is from a model that had not seen them."
    return model_table(dataset, "risk-groups", "Risk groups", columns, rows, note, *_masking(groups))


def at_risk_table(dataset: str, over_time: OverTime) -> TextTable:
    rows: Rows = [[each.label, *each.at_risk] for each in over_time.groups]
    columns = ("Predicted risk", *(f"At {each:,.4g}" for each in over_time.marks))
    return model_table(dataset, "at-risk", f"Numbers at risk, by time in {over_time.unit}", columns, rows)


def concordance_table(dataset: str, over_time: OverTime) -> TextTable:
    note = (
        "The chance that of two patients, the one with the earlier event before the horizon has the higher "
        "risk."
    )
    rows: Rows = [[name, value] for name, value in over_time.concordance]
    return model_table(dataset, "concordance", "Uno's concordance", ("Model", "Concordance"), rows, note)


def _measures(found: dict[str, Interval | None], signed: bool) -> list[Value]:
    return [interval_text(each, 2 + (name == "net_benefit"), signed) for name, each in found.items()]


def _risk(risk: float | None) -> str:
    return "" if risk is None else f"{risk:.1%}"


def _withheld(sets: Sequence[Performance]) -> list[str]:
    return [TOO_FEW] * any(each.auc is None for each in sets) + _masking(sets)


def _masking(sets: Iterable[Performance | RiskGroup]) -> list[str]:
    return [MASKING_NOTE] * has_masked(count for each in sets for count in (each.rows, each.events))
