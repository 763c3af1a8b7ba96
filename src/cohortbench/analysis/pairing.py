"""Pairs of pipelines that differ in one method alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from cohortbench.analysis.answers import Paired
from cohortbench.analysis.assessment import Assessment, Statistic
from cohortbench.analysis.candidates import NONE, Candidate
from cohortbench.analysis.inference import holm
from cohortbench.analysis.results import Comparison
from cohortbench.config.sections import Metric
from cohortbench.specs.declare import Axis

Partners = tuple[str, ...]  # the labels on the other two axes
Key = TypeVar("Key")


def models_by_method(cells: Iterable[Candidate], axis: Axis) -> dict[str, dict[Partners, Candidate]]:
    """Each distinct model, by its method on the axis and then by its partners.

    A moved threshold is the unresampled model again, and `majority` ignores its columns. Either would only
    dilute a mean over pipelines.
    """
    models: dict[str, dict[Partners, Candidate]] = {}
    for each in cells:
        if each.ok and not each.ignores_columns:
            labels = each.labels
            if not each.resamples:
                labels["resampling"] = NONE
            partners = models.setdefault(labels.pop(axis), {})
            if not each.moves_cut or tuple(labels.values()) not in partners:
                partners[tuple(labels.values())] = each
    return models


def controls(comparison: Comparison, axis: Axis) -> dict[Partners, Candidate]:
    """The models with nothing on the axis. Ridge logistic regression is one even where the grid lacks it."""
    baseline = [comparison.baseline] if comparison.baseline else []
    return models_by_method([*baseline, *comparison.cells], axis).get(NONE, {})


def pairs_of(
    models: Mapping[Partners, Candidate], without: Mapping[Partners, Candidate]
) -> list[tuple[Candidate, Candidate]]:
    return [(model, without[partners]) for partners, model in models.items() if partners in without]


def balanced_pairs(unresampled: Mapping[Partners, Candidate]) -> dict[str, list[tuple[Candidate, Candidate]]]:
    """Each classifier that resamples by itself, with its twins behind the same selector. It may have none."""
    pairs: dict[str, list[tuple[Candidate, Candidate]]] = {}
    for (selector, label), model in unresampled.items():
        if twin := model.cell.classifier.spec.twin:
            pairs.setdefault(label, []).extend(
                (model, other)
                for (theirs, _), other in unresampled.items()
                if theirs == selector and other.cell.classifier.name == twin
            )
    return pairs


def mean_auc(assessment: Assessment, cells: Sequence[Candidate]) -> tuple[Statistic, list[float]]:
    """The mean AUC of the cells, and the AUC of each."""
    total = assessment.auc_of(cells[0])
    values = [total.value]
    for cell in cells[1:]:
        total += (statistic := assessment.auc_of(cell))
        values.append(statistic.value)
    return total / len(cells), values


def paired(
    assessment: Assessment, metric: Metric, with_method: Statistic, without_method: Statistic
) -> Paired:
    """Its p-value is not adjusted yet: see `adjusted`."""
    difference = assessment.difference(metric, with_method - without_method)
    return Paired(with_method.value, without_method.value, difference, difference.p)


def adjusted(family: Mapping[Key, Paired]) -> dict[Key, Paired]:
    p_values = holm([each.difference.p for each in family.values()])
    return {key: replace(each, p_holm=p) for (key, each), p in zip(family.items(), p_values, strict=True)}
