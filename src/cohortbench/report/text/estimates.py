"""How the verdict's estimates, pipelines and cohorts are written."""

from cohortbench.analysis.answers import Events, Paired, ResamplingEffects, RiskEffect, Rival, Winner
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.verdict import Verdict
from cohortbench.cohorts.cohort import Cohort
from cohortbench.config.sections import Metric
from cohortbench.plan.cells import Cell
from cohortbench.report.tables.numbers import Rounded
from cohortbench.report.text.wording import decimal, metric_name, percent
from cohortbench.words import counted

LEVEL = 0.05
MOST_PLACES = 6


def interval_text(value: Interval | None, places: int = 2, signed: bool = False, named: bool = False) -> str:
    """0.81 (0.75 to 0.87); `named` says in the parentheses what they hold."""
    if value is None:
        return ""
    # An end that rounds to 0 would hide on which side of it the interval lies.
    while (
        signed
        and places < MOST_PLACES
        and any(each and not round(each, places) for each in (value.low, value.high))
    ):
        places += 1
    estimate, low, high = (decimal(each, places, signed) for each in (value.estimate, value.low, value.high))
    text = f"{estimate} ({'95% interval ' * named}{low} to {high})".replace("inf", "∞")
    return Rounded(text, estimate=value.estimate, low=value.low, high=value.high)


def direction(estimate: float, p: float) -> int:
    """1 or -1 for a difference that is shown, and otherwise 0."""
    return 0 if not p < LEVEL else 1 if estimate > 0 else -1


def paired_direction(paired: Paired) -> int:
    return direction(paired.difference.estimate, paired.p_holm)


def pipeline_text(cell: Cell) -> str:
    selector, classifier, resampling = (choice.label for choice in cell.choices)
    if selector == resampling == "none":
        return f"{classifier}, with no selection or resampling"
    selection = "no selection" if selector == "none" else f"{selector} for selection"
    imbalance = "no resampling" if resampling == "none" else f"{resampling} for imbalance"
    return f"{classifier}, with {selection} and {imbalance}"


def is_set_aside(verdict: Verdict) -> bool:
    """Whether one fit was tested on patients who had no say in any choice: it is neither nested nor naive."""
    honest = not isinstance(verdict.winner, Winner) or bool(verdict.winner.by_split)
    return honest and verdict.scheme in ("time", "rows", "external")


def rarer_name(events: Events) -> str:
    return "events" if 2 * events.events <= events.rows else "non-events"


def rival_text(rival: Rival) -> str:
    """With its cut-off, where the study's metric depends on one: a poor cut-off is easy to beat."""
    return rival.name if rival.cut is None else f"{rival.name} cut at a risk of {percent(rival.cut)}"


def against(rival: Rival) -> str:
    sign, gap = direction(rival.difference.estimate, rival.p_holm), rival.difference
    claim = {1: "It beats", -1: "It loses to", 0: "It was not shown to differ from"}[sign]
    where = ", in the patients that both can score" * rival.partial
    outweighed = not sign and gap.low * gap.high > 0
    adjusted = ", which is not enough once several comparisons are allowed for" if outweighed else ""
    return f"{claim} {rival.name}{where}: {interval_text(gap, signed=True)} in AUC{adjusted}."


def score_name(metric: Metric) -> str:
    """The verdict's costs are per patient, where the leaderboard's are totals."""
    return metric_name(metric).replace("cost", "cost per patient")


def risk_effects(resampling: ResamplingEffects) -> list[tuple[str, RiskEffect]]:
    return [
        (each.resampling, each.risks) for each in resampling.effects if isinstance(each.risks, RiskEffect)
    ]


def cohort_facts(comparison: Comparison) -> str:
    cohort = comparison.cohort
    aside = (
        int((cohort.partition.codes > 0).sum()) if cohort.partition and not comparison.cohort_spec.site else 0
    )
    return patients_text(cohort, aside)


def patients_text(cohort: Cohort, aside: int = 0) -> str:
    people = counted(len(cohort.y), "patient" if cohort.groups is None else "row")
    people += f" ({aside:,} set aside for testing)" * bool(aside)
    events, censored = counted(int(cohort.y.sum()), "event"), int((~cohort.outcome.known).sum())
    events += f" within {cohort.horizon.shown}" if cohort.horizon else ""
    events += (
        f" ({counted(censored, 'patient')} censored earlier)"
        if censored
        else f" ({percent(cohort.y.mean())})"
    )
    return f"{people}, {events} and {counted(len(cohort.columns), 'predictor')}"
