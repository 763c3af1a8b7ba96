"""Scoring a cell on one training set, and putting those pieces together as its files."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from cohortbench.engine.pipeline import Front, Pipeline, Setting, fit_front, score
from cohortbench.engine.predictions import Predictions
from cohortbench.engine.sealed import write_sealed
from cohortbench.engine.splits import Split
from cohortbench.engine.store import FORMAT, Record, Status
from cohortbench.methods.sharing import Account, accounting
from cohortbench.methods.table import Floats, Table
from cohortbench.metrics.measures import MEASURES, by_repeat, measure, metrics, overall, pool
from cohortbench.plan.cells import Cell
from cohortbench.plan.files import write_whole
from cohortbench.plan.keys import version, versions


@dataclass(frozen=True, eq=False)
class Piece:
    """One training set's part of a cell. Only a training set of an outer split has the last three."""

    measures: list[Floats]  # for each split that it serves
    account: Account
    scores: list[Floats] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    selection: dict[str, Any] | None = None


@dataclass(frozen=True)
class Stop:
    """Why a cell has no score."""

    status: Status
    reason: str


def score_piece(setting: Setting, at: int, cell: Cell, pipeline: Pipeline) -> Piece:
    splits, cohort, learner = setting.splits, setting.cohort, pipeline.learner
    served = splits.served_by[at]
    with accounting() as account:
        front, train = fit_front(setting, splits.trainings[at], pipeline)
        x = front.apply(cohort.x[np.concatenate([split.test for split in served])])
        together = score(train, learner, x)
    if not np.isfinite(together).all():
        raise ValueError("The model gave scores that are not finite numbers.")
    scores = np.split(together, np.cumsum([len(split.test) for split in served[:-1]], dtype=np.int64))
    cut, probabilities = learner.cut, learner.can("probabilities")
    measures = [
        measure(cohort.y[s.test], each, cut, probabilities) for s, each in zip(served, scores, strict=True)
    ]
    if at not in splits.outer_trainings:
        return Piece(measures, account)
    selection = None
    if at == splits.outer[0].training and (front.selection.scores is not None or front.selection.details):
        names = [cohort.columns[column].name for column in front.arrangement.order]
        selection = {"columns": names, "scores": front.selection.scores, **front.selection.details}
    return Piece(measures, account, scores, _facts(setting, cell, pipeline, front, train), selection)


def _facts(setting: Setting, cell: Cell, pipeline: Pipeline, front: Front, train: Table) -> dict[str, Any]:
    learner, selection, columns = pipeline.learner, front.selection, setting.cohort.columns
    kept = np.sort(front.arrangement.order[selection.columns])
    facts: dict[str, Any] = {
        "features": "all" if len(kept) == len(columns) else [columns[at].name for at in kept],
        "feature_count": train.width,
        "training_rows": len(train),
        "training_prevalence": train.prevalence,
        "fitted_prevalence": learner.treated(train).prevalence,
    }
    if len(learner.candidates) > 1:
        facts["tuned"] = cell.classifier.candidates()[learner.candidates.index(learner.chosen(train))].label
    if "curve" in selection.details:
        facts["curve"] = selection.details["curve"]
    return facts


def write_stopped(results: Path, cell: Cell, stop: Stop) -> None:
    write_sealed(results / cell.file, vars(_record(cell, stop.status, stop.reason)))
    (results / cell.predictions_file).unlink(missing_ok=True)


def write_scored(
    results: Path, cell: Cell, setting: Setting, pipeline: Pipeline, pieces: Mapping[int, Piece]
) -> None:
    splits = setting.splits

    def position(split: Split) -> int:
        return splits.served_by[split.training].index(split)

    def measured(these: tuple[Split, ...]) -> Floats:
        return np.array([pieces[split.training].measures[position(split)] for split in these])

    outer = measured(splits.outer)
    content = Predictions(
        np.concatenate([split.test for split in splits.outer]),
        np.concatenate([pieces[split.training].scores[position(split)] for split in splits.outer]),
        outer,
        np.array([pool(measured(inner)) for inner in splits.inner]).reshape(-1, len(MEASURES)),
    ).to_bytes()
    values, undefined = overall(by_repeat(outer, splits.repeats))
    if values["auc"] is not None and (gaps := int(np.isnan(outer[:, MEASURES.index("auc")]).sum())):
        undefined["auc"] = (
            f"the test rows have only one outcome in {gaps} of {len(outer)} folds, which are left out"
        )
    used = [pieces[at].account for at in sorted(splits.outer_trainings)]
    record = replace(
        _record(cell, "ok"),
        metrics=values,
        undefined=undefined,
        warnings=list(dict.fromkeys(note for account in used for note in account.notes)),
        cpu_seconds=round(sum(account.seconds for account in used), 6),
        probabilities=pipeline.learner.can("probabilities"),
        cut=pipeline.learner.cut,
        folds=_folds(splits.outer, outer, pieces),
        selection=pieces[splits.outer[0].training].selection,
        splits_checksum=splits.checksum,
        predictions_checksum=zlib.crc32(content),
    )
    # The score file comes last: once it exists, the cell is whole.
    write_whole(results / cell.predictions_file, content)
    write_sealed(results / cell.file, vars(record))


def _folds(splits: tuple[Split, ...], measures: Floats, pieces: Mapping[int, Piece]) -> list[dict[str, Any]]:
    columns = metrics(measures)
    table = np.column_stack(list(columns.values()))
    rows = np.where(np.isnan(table), None, table).tolist()  # type: ignore[call-overload]
    return [
        {"repeat": split.repeat, "fold": split.fold}
        | ({"label": split.label} if split.label else {})
        | dict(zip(columns, row, strict=True))
        | pieces[split.training].facts
        for split, row in zip(splits, rows, strict=True)
    ]


def _record(cell: Cell, status: Status, reason: str = "") -> Record:
    return Record(
        FORMAT,
        cell.dataset,
        cell.selector.plain,
        cell.classifier.plain,
        cell.resampling.plain,
        {"label": cell.protocol.label, **cell.protocol.plain},
        status,
        reason,
        key=cell.key,
        data_digest=cell.sample.source.data_digest,
        versions={"cohortbench": version("cohortbench"), **versions(cell.choices)},
    )
