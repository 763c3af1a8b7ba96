"""What users stored in format 1 still opens. The fixtures are from synthetic patients: never remake them."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

from cohortbench.cli.predicting import predict_file
from cohortbench.engine.predictions import read_predictions
from cohortbench.engine.store import read_record
from tests.support import FIXTURES

STORED = FIXTURES / "format-1"
RISKS = json.loads((STORED / "risks.json").read_text())


@pytest.mark.parametrize("name", RISKS)
def test_a_saved_model_gives_the_risks_that_it_gave(name, tmp_path):
    predict_file(STORED / f"{name}.model", STORED / "patients.csv", tmp_path / "risks.csv", None, None, None)
    assert pd.read_csv(tmp_path / "risks.csv").risk.tolist() == pytest.approx(RISKS[name], abs=1e-6)


def test_a_score_file_and_its_predictions_open_whole():
    written = json.loads((STORED / "cell.json").read_text())
    cell = SimpleNamespace(file="cell.json", predictions_file="cell.npz", key=written["key"])
    record = read_record(STORED, cell)
    assert vars(record) | {"checksum": written["checksum"]} == written
    predictions = read_predictions(STORED, cell, record)
    assert sorted(predictions.rows) == list(range(60))
    assert predictions.outer[:, 4].tolist() == [fold["auc"] for fold in written["folds"]]
    assert (predictions.scores.shape, predictions.inner.shape) == ((60,), (3, 8))
