"""Pairs of pipelines that differ in one method alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from cohortbench.analysis.answers import Paired
from cohortbench.analysis.assessment import Assessment, Evidence
from cohortbench.analysis.choosing import is_untreated
from cohortbench.analysis.inference import holm
from cohortbench.analysis.results import Comparison, Scored
from cohortbench.plan.config import Metric
from cohortbench.plan.specs.declare import Axis

NONE = "none"
Partners = tuple[str, ...]  # the labels on the other two axes
Key = TypeVar("Key")


def models_by_method(cells: Iterable[Scored], axis: Axis) -> dict[str, dict[Partners, Scored]]:
    """Each distinct model, by its method on the axis and then by its partners.

    A moved threshold is the untreated model again, and `majority` ignores its columns. Either would only
    dilute a mean over pipelines.
    """
    models: dict[str, dict[Partners, Scored]] = {}
    for each in cells:
        if each.ok and each.cell.classifier.name != "majority":
            labels = {choice.axis: choice.label for choice in each.cell.choices}
            if is_untreated(each.cell):
                labels["resampling"] = NONE
            partners = models.setdefault(labels.pop(axis), {})
            if each.cell.resampling.name == NONE or tuple(labels.values()) not in partners:
                partners[tuple(labels.values())] = each
    return models


def controls(comparison: Comparison, axis: Axis) -> dict[Partners, Scored]:
    """The models with nothing on the axis. Plain logistic regression is one even where the grid lacks it."""
    baseline = [comparison.baseline] if comparison.baseline else []
    return models_by_method([*baseline, *comparison.cells], axis).get(NONE, {})


def pairs_of(
    models: Mapping[Partners, Scored], without: Mapping[Partners, Scored]
) -> list[tuple[Scored, Scored]]:
    return [(model, without[partners]) for partners, model in models.items() if partners in without]


def mean_auc(test: Assessment, cells: Sequence[Scored]) -> tuple[Evidence, list[float]]:
    """The mean AUC of the cells, and the AUC of each."""
    total = test.auc_of(cells[0])
    values = [total.value]
    for cell in cells[1:]:
        total += (evidence := test.auc_of(cell))
        values.append(evidence.value)
    return total / len(cells), values


def paired(test: Assessment, metric: Metric, treated: Evidence, untreated: Evidence) -> Paired:
    """Its p-value is not adjusted yet: see `adjusted`."""
    difference = test.difference(metric, treated - untreated)
    return Paired(treated.value, untreated.value, difference, difference.p)


def adjusted(family: Mapping[Key, Paired]) -> dict[Key, Paired]:
    p_values = holm([each.difference.p for each in family.values()])
    return {key: replace(each, p_holm=p) for (key, each), p in zip(family.items(), p_values, strict=True)}
