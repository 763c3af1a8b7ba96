"""summary.json: each cohort's size, recommended model, verdict and winner, for scripts."""

from collections.abc import Mapping
from typing import Any

from cohortbench.analysis.answers import Events, OverTime, Recommended, Rivals, Winner
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.measured import Measured
from cohortbench.analysis.papers.rerun import reruns
from cohortbench.analysis.performance import Performance
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.verdict import Verdict
from cohortbench.appraisal.parts import Appraisal
from cohortbench.config.sections import StudyEntry
from cohortbench.report.text.model import cautions, model_brief
from cohortbench.report.text.sentences import search_brief
from cohortbench.report.text.wording import finite

_KEYS = {"ratio": "observed_over_expected"}


def dataset_summary(
    comparison: Comparison,
    study: StudyEntry,
    verdict: Verdict | None,
    stand_in: str | None,
    appraisal: Appraisal | None,
) -> dict[str, Any]:
    """A design has no verdict."""
    cohort = comparison.cohort
    own = cohort.y[cohort.own_rows]
    entry: dict[str, Any] = {
        "rows": len(own),
        "events": int(own.sum()),
        "external_rows": len(cohort.y) - len(own),
        "features": cohort.names,
        "model": None,
        "winner": None,
        "left_out": cohort.left_out,
        "notes": cohort.notes,
    }
    if verdict is None:
        return entry | {"stand_in": bool(stand_in), "headline": [stand_in] if stand_in else [], "verdict": []}
    said, search, model = model_brief(verdict, study), search_brief(verdict), verdict.model
    return entry | {
        "model": model_summary(model, verdict.events, study) if isinstance(model, Recommended) else None,
        "winner": _winner(verdict.winner, verdict) if isinstance(verdict.winner, Winner) else None,
        "added_value": _added_value(appraisal),
        "too_few_events": verdict.events.too_few_to_choose or verdict.events.too_few_to_test,
        "headline": [said.headline, *said.cautions],
        "verdict": [f"{each.question} {each.short} {each.text}".strip() for each in search.answers],
    }


def model_summary(model: Recommended, events: Events, study: StudyEntry) -> dict[str, Any]:
    sites = model.sites
    return {
        "name": model.name,
        "cell": model.cell.cell.file,
        **measured_summary(model, model.finish.cut, model.follow_up),
        "test_sets": {each.label: _performance(each) for each in (sites.each if sites else ())},
        **({"internal": _performance(sites.internal)} if sites and sites.internal else {}),
        **{
            f"{_KEYS.get(measure, measure)}_at_new_site": [each.at_new_site.low, each.at_new_site.high]
            for measure, each in (sites.pooled.items() if sites else ())
        },
        "patients_needed": events.size.needed,
        "cautions": list(cautions(model, events, study)),
    }


def measured_summary(measured: Measured, cut: float, over_time: OverTime | None) -> dict[str, Any]:
    calibration = measured.calibration
    estimates = {name: getattr(measured, name) for name in ("auc", "log_loss", "brier", "ratio")}
    estimates["slope"] = calibration.slope
    rates = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")
    return {
        **estimates_summary(estimates | {name: getattr(measured.at_cut_off, name) for name in rates}),
        "observed": calibration.observed,
        "expected": calibration.mean_risk,
        "cut_off": cut,
        **({"concordance": finite(over_time.concordance[0][1])} if over_time else {}),
        "beats_chance": measured.beats_chance,
        "risk_groups": {
            each.label: {"rows": each.rows, "expected": each.expected, **_estimate("observed", each.observed)}
            for each in measured.groups
        },
    }


def _performance(found: Performance) -> dict[str, Any]:
    estimates = {name: getattr(found, name) for name in ("auc", "ratio", "slope", "observed")}
    return {
        "rows": found.rows,
        "events": found.events,
        **estimates_summary(estimates),
        "expected": found.expected,
    }


def _added_value(appraisal: Appraisal | None) -> dict[str, Any]:
    return {
        each.column: {
            **estimates_summary({f"{name}_gain": gain for name, gain in each.gains.items()}),
            "shown": each.credited,
        }
        for each in (appraisal.added_value if appraisal else ())
    }


def stand_in_labels(results: StudyResults) -> dict[str, str]:
    """For each dataset on which a design is run with other patients than its paper's."""
    return {
        each.cohort_spec.name: "Stand-in: the paper studied other patients than those of "
        f"{each.cohort_spec.name}, so these figures can neither confirm nor refute it."
        for each in (reruns(results) if results.study.design else ())
        if not each.own
    }


def _winner(winner: Winner, verdict: Verdict) -> dict[str, Any]:
    cell = winner.cell.cell
    simpler = verdict.rivals.recommended if isinstance(verdict.rivals, Rivals) else None
    return {
        "cell": cell.file,
        **_estimate("auc", winner.auc),
        "auc_naive": finite(winner.auc_naive),
        **{choice.axis: choice.label for choice in cell.choices},
        "metric": verdict.metric.name,
        "ratio": verdict.metric.ratio,
        **_estimate("score", winner.score),
        "score_naive": finite(winner.score_naive),
        "candidates": winner.candidates,
        "beats_chance": winner.beats_chance,
        "why_no_estimate": winner.why_no_estimate or None,
        "simpler": simpler.cell.cell.file if simpler else None,
    }


def estimates_summary(by_name: Mapping[str, Interval | None]) -> dict[str, Any]:
    return {
        key: value
        for name, each in by_name.items()
        for key, value in _estimate(_KEYS.get(name, name), each).items()
    }


def _estimate(name: str, nested: Interval | None) -> dict[str, Any]:
    return {
        name: finite(nested.estimate) if nested else None,
        f"{name}_interval": [finite(nested.low), finite(nested.high)] if nested else None,
    }
