"""`predict --reasons`."""

import re

import numpy as np
import pandas as pd
import pytest

from cohortbench.commands.predict import predict_file
from cohortbench.models import final, reasons
from cohortbench.models.filling import typical_patient
from tests.explaining.models import AGE, LABEL, PREDICTORS, Explained, patients

NEW = patients(30, seed=3, blanks=0.1)


def typical(model):
    pairs = zip(model.saved.columns, typical_patient(model.saved), strict=True)
    return {column.name: column.levels[int(x)] if column.levels else x for column, x in pairs}


def test_a_reason_is_the_change_in_risk_from_a_typical_value(explained):
    model = explained("blend")
    usual = typical(model)
    assert usual[AGE] == pytest.approx(patients()[AGE].median(), abs=1)
    found = model.predicted(pd.DataFrame([usual, usual | {AGE: 85}, usual | {AGE: 45}]))
    older, younger = 100 * (found.risk[1:] - found.risk[0])
    assert found.reasons.tolist() == [
        reasons.NO_REASON,
        f"Raised by {AGE} = 85 ({older:+.1f} points).",
        f"Lowered by {AGE} = 45 ({younger:+.1f} points).",
    ]


def test_the_largest_come_first_under_their_labels(explained):
    said = explained("additive").predicted(NEW).reasons
    assert said.str.contains(LABEL, regex=False).any()
    for sign in "+-":
        sizes = [list(map(float, re.findall(rf"\(\{sign}([\d.]+) points", each))) for each in said]
        assert max(map(len, sizes)) == reasons.MOST_REASONS
        assert all(each == sorted(each, reverse=True) for each in sizes)


def test_neither_a_blank_nor_a_refused_patient_has_reasons(explained):
    new = NEW.assign(**{AGE: [550] + [np.nan] * 29})
    said = explained("additive").predicted(new).reasons
    assert said[0] == ""
    assert said[1:].all()
    assert not said.str.contains(AGE, regex=False).any()


@pytest.mark.parametrize("study", [{"classifiers": ["knn"]}, {"classifiers": ["xgboost"], "impute": "none"}])
def test_a_model_without_an_equation_has_reasons_too(study, tmp_path):
    said = Explained.of(tmp_path, study, {}).predicted(NEW).reasons
    assert said.str.contains(f"Raised by {AGE}", regex=False).any()


def test_blocks_of_rows_change_nothing(explained, monkeypatch):
    model = explained("additive")
    whole = model.predicted(NEW)
    for module in (final, reasons):
        monkeypatch.setattr(module, "BLOCK_VALUES", 2 * len(PREDICTORS))
    pd.testing.assert_frame_equal(model.predicted(NEW), whole, check_exact=True)


def test_they_come_only_when_asked_for(explained):
    model = explained("additive")
    model.predicted(NEW)
    predict_file(model.model, model.folder / "new.csv", model.folder / "risks.csv")
    assert list(pd.read_csv(model.folder / "risks.csv")) == ["row", "risk", "class", "blanks", "warning"]
