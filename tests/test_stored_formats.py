"""What users stored in format 1 still opens. The fixtures are from synthetic patients: never remake them."""

import json

import pandas as pd
import pytest

from cohortbench.commands.predict import predict_file
from cohortbench.store.predictions import read_predictions
from cohortbench.store.records import record_of
from cohortbench.store.sealed import read_sealed
from tests.support import FIXTURES

STORED = FIXTURES / "format-1"
RISKS = json.loads((STORED / "risks.json").read_text())


@pytest.mark.parametrize("name", RISKS)
def test_a_saved_model_gives_the_risks_that_it_gave(name, tmp_path):
    predict_file(STORED / f"{name}.model", STORED / "patients.csv", tmp_path / "risks.csv", None)
    assert pd.read_csv(tmp_path / "risks.csv").risk.tolist() == pytest.approx(RISKS[name], abs=1e-6)


def test_a_score_file_and_its_predictions_open_whole():
    written = json.loads((STORED / "cell.json").read_text())
    record = record_of(read_sealed(STORED / "cell.json"), STORED)
    assert record.plain | {"format": 1, "checksum": written["checksum"]} == written | {"metrics_key": ""}
    predictions = read_predictions(STORED / "cell.json", record)
    assert sorted(predictions.rows) == list(range(60))
    assert predictions.outer["auc"].tolist() == [fold["auc"] for fold in written["folds"]]
    assert [len(scores) for scores in predictions.by_split] == [20, 20, 20]
    assert [len(values) for values in predictions.inner.values()] == [3] * 8
