"""summary.json: each cohort's size, recommended model, verdict and winner, for scripts."""

from typing import Any

from cohortbench.analysis.answers import Events, Recommended, Rivals, Winner
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.papers.rerun import reruns
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.verdict import Verdict
from cohortbench.config.sections import StudyEntry
from cohortbench.report.text.model import cautions, model_brief
from cohortbench.report.text.sentences import search_brief
from cohortbench.report.text.wording import finite


def dataset_summary(
    comparison: Comparison, study: StudyEntry, verdict: Verdict | None, stand_in: str | None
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
        "too_few_events": verdict.events.too_few_to_choose or verdict.events.too_few_to_test,
        "headline": [said.headline, *said.cautions],
        "verdict": [f"{each.question} {each.short} {each.text}".strip() for each in search.answers],
    }


def model_summary(model: Recommended, events: Events, study: StudyEntry) -> dict[str, Any]:
    calibration = model.risks.calibration
    estimates = {
        "auc": model.auc,
        "log_loss": model.log_loss,
        "brier": model.brier,
        "slope": calibration.slope,
    }
    estimates |= {
        name: getattr(model.at_cut_off, name) for name in ("sensitivity", "specificity", "ppv", "npv")
    }
    return {
        "name": model.name,
        "cell": model.cell.cell.file,
        **{key: value for name, each in estimates.items() for key, value in _estimate(name, each).items()},
        "observed": calibration.observed,
        "expected": calibration.mean_risk,
        "cut_off": model.finish.cut,
        **({"concordance": finite(model.follow_up.concordance[0][1])} if model.follow_up else {}),
        "beats_chance": model.beats_chance,
        "cautions": list(cautions(model, events, study)),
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


def _estimate(name: str, nested: Interval | None) -> dict[str, Any]:
    return {
        name: finite(nested.estimate) if nested else None,
        f"{name}_interval": [finite(nested.low), finite(nested.high)] if nested else None,
    }
