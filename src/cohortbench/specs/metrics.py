"""Every metric, declared once. Imports no numerical library."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Bounds = tuple[float, float]
UNIT: Bounds = (0.0, 1.0)
_ONE_OUTCOME = "the test rows have only one outcome"
_NO_EVENT = "the test rows have no event"
_MARGINS = "the classifier gives margins, not probabilities"


@dataclass(frozen=True)
class MetricSpec:
    """A metric is measured on each fold by `target`, or follows from the folds' pooled counts by `of_counts`.

    `target` and `influence` are "module:function" below `cohortbench.metrics`. Both take the outcomes, the
    scores and the rows' weights; a metric that is pooled by sum is given the predicted classes as scores.
    `influence` also gives each row's part in the error, which is otherwise found by the jackknife.
    """

    name: str
    title: str
    undefined: str = ""  # when it has no value
    better: Literal["higher", "lower"] = "higher"
    bounds: Bounds = UNIT
    target: str | None = None
    pooling: Literal["mean", "sum"] = "mean"  # over the folds of a repeat, whose scores differ in scale
    influence: str | None = None
    per_row: str | None = None  # gives each row's value, if the metric is their mean
    of_counts: Callable[[Any, Any, Any, Any], Any] | None = None  # of tp, fp, fn and tn
    needs_risks: bool = False
    resolved_by: Literal["rarer outcome", "patients"] = "rarer outcome"  # whose number limits its precision
    can_choose: bool = True  # may be a study's `metric`


def _count(name: str, title: str, better: Literal["higher", "lower"]) -> MetricSpec:
    return MetricSpec(name, title, "", better, (0.0, math.inf), f"classes:{name}", "sum", can_choose=False)


def _loss(name: str, title: str, bounds: Bounds) -> MetricSpec:
    target = f"losses:{name}"
    return MetricSpec(
        name,
        title,
        _MARGINS,
        "lower",
        bounds,
        target,
        per_row=f"{target}_of_rows",
        needs_risks=True,
        resolved_by="patients",
    )


def _rate(
    name: str, title: str, undefined: str, of_counts: Callable[[Any, Any, Any, Any], Any]
) -> MetricSpec:
    """One side of a trade-off, which a useless model can make perfect."""
    return MetricSpec(name, title, undefined, of_counts=of_counts, can_choose=False)


_SPECS = (
    MetricSpec("auc", "AUC", _ONE_OUTCOME, target="ranking:auc", influence="ranking:auc_influence"),
    MetricSpec(
        "accuracy",
        "accuracy",
        of_counts=lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
        resolved_by="patients",
    ),
    MetricSpec(
        "balanced_accuracy",
        "balanced accuracy",
        _ONE_OUTCOME,
        of_counts=lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    ),
    _rate("sensitivity", "sensitivity", _NO_EVENT, lambda tp, fp, fn, tn: tp / (tp + fn)),
    _rate(
        "specificity", "specificity", "the test rows have only events", lambda tp, fp, fn, tn: tn / (tn + fp)
    ),
    _rate("precision", "PPV", "no event was predicted", lambda tp, fp, fn, tn: tp / (tp + fp)),
    _rate("npv", "NPV", "the event was predicted for everyone", lambda tp, fp, fn, tn: tn / (tn + fn)),
    MetricSpec(
        "f1",
        "F1",
        "no event occurred or was predicted",
        of_counts=lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    ),
    MetricSpec(
        "g_mean",
        "G-mean",
        _ONE_OUTCOME,
        of_counts=lambda tp, fp, fn, tn: (tp / (tp + fn) * (tn / (tn + fp))) ** 0.5,
    ),
    MetricSpec(
        "mcc",
        "MCC",
        "the predictions or the outcomes are all alike",
        bounds=(-1.0, 1.0),
        of_counts=lambda tp, fp, fn, tn: (
            (tp * tn - fp * fn) / ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5
        ),
    ),
    MetricSpec("average_precision", "average precision", _NO_EVENT, target="ranking:average_precision"),
    _loss("log_loss", "log loss", (0.0, math.inf)),
    _loss("brier", "Brier score", UNIT),
    _count("tp", "events found", "higher"),
    _count("fp", "false alarms", "lower"),
    _count("fn", "missed events", "lower"),
    _count("tn", "non-events cleared", "higher"),
)
METRICS = {spec.name: spec for spec in _SPECS}  # in the order of scores.csv
COUNTS = ("tp", "fp", "fn", "tn")
MEASURED = (*COUNTS, *(name for name, spec in METRICS.items() if spec.target and name not in COUNTS))


def cost_spec(ratio: float) -> MetricSpec:
    """Cost per patient, where a missed event costs `ratio` and a false alarm 1."""
    return MetricSpec(
        "cost",
        f"cost at {ratio:.12g}:1",
        better="lower",
        bounds=(0.0, max(ratio, 1.0)),
        of_counts=lambda tp, fp, fn, tn: total_cost(fn, fp, ratio) / (tp + fp + fn + tn),
        resolved_by="patients",
    )


def total_cost(missed: Any, false_alarms: Any, ratio: float) -> Any:
    """Takes numbers or arrays."""
    return missed * ratio + false_alarms
