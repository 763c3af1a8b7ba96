"""A cell's predictions file."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cohortbench.analysis.results import read_study
from cohortbench.engine.pipeline import SplitCohort
from cohortbench.errors import UserError
from cohortbench.store.records import write_record
from tests.engine.test_cells import OWN, QUICK, comparison, fitted_alone
from tests.runs import study_results, write_cohort


@pytest.mark.parametrize("nested", [False, True])
def test_the_file_names_its_measures(tmp_path, nested):
    write_cohort(tmp_path / "own.csv")
    [cell] = comparison(tmp_path, validation=QUICK | {"nested": nested}).cells
    with np.load(cell.cell.path.with_suffix(".npz")) as arrays:
        names = arrays["measures"].tolist()
        assert names == ["tp", "fp", "fn", "tn", "auc", "average_precision", "log_loss", "brier"]
        assert arrays["outer"][:, names.index("auc")].tolist() == [
            fold.metrics["auc"] for fold in cell.record.folds
        ]
        assert (len(arrays["inner"]), len(arrays["inner_rows"])) == (3 * nested, 2 * 120 * nested)


@pytest.mark.parametrize("scheme", [{}, {"holdout": 0.3}])
def test_inner_predictions_come_from_models_that_saw_neither_their_rows_nor_the_outer_test_rows(
    tmp_path, scheme
):
    _, y = write_cohort(tmp_path / "own.csv")
    found = comparison(tmp_path, validation=QUICK | {"nested": True} | scheme)
    [cell], splits = found.cells, found.splits
    stored, split_cohort = (
        iter(cell.predictions().by_inner_split),
        SplitCohort(found.cohort, found.part.protocol),
    )
    for outer, inside, pooled in zip(
        splits.outer, splits.inner, cell.predictions().inner["auc"], strict=True
    ):
        aucs = []
        for split in inside:
            training, scores = splits.trainings[split.training], next(stored)
            assert not set(training.rows) & {*split.test, *outer.test} and not set(split.test) & set(
                outer.test
            )
            assert (
                scores.tolist()
                == fitted_alone(split_cohort, training, cell.cell)(found.cohort.x[split.test]).tolist()
            )
            aucs.append(roc_auc_score(y[split.test], scores))
        assert pooled == pytest.approx(np.mean(aucs))


def test_a_cell_from_other_splits_is_never_compared(tmp_path):
    write_cohort(tmp_path / "own.csv")
    plan, results = study_results(tmp_path, OWN, datasets="own", validation=QUICK)
    [cell] = results.comparisons[0].cells
    write_record(cell.cell.path, replace(cell.record, splits_checksum="other"), cell.predictions().to_bytes())
    with pytest.raises(UserError, match="other splits"):
        read_study(plan.studies["main"])
