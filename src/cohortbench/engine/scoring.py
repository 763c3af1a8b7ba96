"""Measuring a cell's predictions, and writing its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.engine.fitting import FoldOutput
from cohortbench.engine.pipeline import Pipeline, SplitCohort
from cohortbench.engine.splits import Split
from cohortbench.metrics.measures import Measures, by_repeat, measure, metrics, overall, pool, stacked
from cohortbench.plan.cells import Cell
from cohortbench.plan.keys import metrics_key, version, versions
from cohortbench.store.predictions import Predictions, read_predictions
from cohortbench.store.records import FoldRecord, Record, SelectionRecord, Status, write_record


@dataclass(frozen=True)
class Stop:
    """Why a cell has no score."""

    status: Status
    reason: str


@dataclass(frozen=True, eq=False)
class MeasuredOutput:
    """Workers measure what they predict, so that the one process that writes does not hold them up."""

    output: FoldOutput
    measures: list[Measures]

    @classmethod
    def of(
        cls, split_cohort: SplitCohort, at: int, pipeline: Pipeline, output: FoldOutput
    ) -> "MeasuredOutput":
        y, learner = split_cohort.cohort.y, pipeline.learner
        served = zip(split_cohort.splits.served_by[at], output.scores, strict=True)
        cut, probabilities = learner.cut, learner.can("probabilities")
        return cls(output, [_measured(y, split, scores, cut, probabilities) for split, scores in served])


def _measured(y: Ints, split: Split, scores: Floats, cut: float, probabilities: bool) -> Measures:
    return measure(y[split.test], scores, cut, probabilities, split.weights.values if split.weights else None)


def write_stopped(cell: Cell, stop: Stop) -> None:
    write_record(cell.path, _record(cell, stop.status, stop.reason), None)


def write_fitted(
    cell: Cell, split_cohort: SplitCohort, pipeline: Pipeline, outputs: Mapping[int, MeasuredOutput]
) -> None:
    splits = split_cohort.splits
    logs = [outputs[at].output.fit_log for at in sorted(splits.outer_trainings)]
    first = outputs[splits.outer[0].training].output.facts
    assert first
    record = replace(
        _record(cell, "ok"),
        warnings=list(dict.fromkeys(note for log in logs for note in log.notes)),
        cpu_seconds=round(sum(log.seconds for log in logs), 6),
        probabilities=pipeline.learner.can("probabilities"),
        cut=pipeline.learner.cut,
        folds=[_fold(cell, split, outputs[split.training].output) for split in splits.outer],
        splits_checksum=splits.checksum,
    )
    if first.selection:
        names, selection = first.selection
        scores = None if selection.scores is None else selection.scores.tolist()
        record = replace(record, selection=SelectionRecord(names, scores, selection.details))
    scored = {
        split: each
        for at, done in outputs.items()
        for split, *each in zip(splits.served_by[at], done.output.scores, done.measures, strict=True)
    }
    _write_measured(cell, record, split_cohort, scored)


def measure_again(cell: Cell, record: Record, split_cohort: SplitCohort) -> None:
    """After a change to the metrics, from the stored predictions."""
    assert record.cut is not None
    stored, splits, y = read_predictions(cell.path, record), split_cohort.splits, split_cohort.cohort.y
    every = zip((*splits.outer, *splits.every_inner), (*stored.by_split, *stored.by_inner_split), strict=True)
    scored = {
        split: (scores, _measured(y, split, scores, record.cut, bool(record.probabilities)))
        for split, scores in every
    }
    _write_measured(cell, record, split_cohort, scored)


def _write_measured(
    cell: Cell, record: Record, split_cohort: SplitCohort, scored: Mapping[Split, Sequence]
) -> None:
    """`scored` has the scores and the measures of every split, outer and inner."""
    splits = split_cohort.splits
    outer, inner = (
        stacked(scored[split][1] for split in each) for each in (splits.outer, splits.every_inner)
    )
    if splits.inner:
        inner = pool(inner, np.repeat(np.arange(len(splits.inner)), list(map(len, splits.inner))))
    values, undefined = overall(by_repeat(outer, splits.repeats))
    if values["auc"] is not None and (gaps := int(np.isnan(outer["auc"]).sum())):
        undefined["auc"] = (
            f"the test rows have only one outcome in {gaps} of {len(splits.outer)} folds, which are left out"
        )
    columns = metrics(outer)
    table = np.column_stack(list(columns.values()))
    rows = np.where(np.isnan(table), None, table).tolist()  # type: ignore[call-overload]
    folds = [
        replace(fold, metrics=dict(zip(columns, row, strict=True)))
        for fold, row in zip(record.folds, rows, strict=True)
    ]
    held_out = (
        [(split.test, scored[split][0]) for split in each] for each in (splits.outer, splits.every_inner)
    )
    predictions = Predictions.of(next(held_out), next(held_out), outer, inner)
    record = replace(record, metrics=values, undefined=undefined, folds=folds, metrics_key=metrics_key())
    write_record(cell.path, record, predictions.to_bytes())


def _fold(cell: Cell, split: Split, output: FoldOutput) -> FoldRecord:
    facts = output.facts
    assert facts
    return FoldRecord(
        split.repeat,
        split.fold,
        facts.features,
        facts.feature_count,
        facts.training_rows,
        facts.training_prevalence,
        facts.fitted_prevalence,
        split.label or None,
        None if facts.tuned is None else cell.classifier.candidates()[facts.tuned].label,
        facts.curve,
    )


def _record(cell: Cell, status: Status, reason: str = "") -> Record:
    return Record(
        cell.dataset,
        cell.selector.plain,
        cell.classifier.plain,
        cell.resampling.plain,
        {"label": cell.protocol.label, **cell.protocol.plain},
        status,
        reason,
        key=cell.key,
        data_digest=cell.cohort_spec.source.data_digest,
        versions={"cohortbench": version("cohortbench"), **versions(cell.choices)},
    )
