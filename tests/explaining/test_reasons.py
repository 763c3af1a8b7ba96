"""`predict --reasons`."""

import re

import numpy as np
import pandas as pd
import pytest

from cohortbench.commands.predict import predict_file
from cohortbench.models import final, predicting, reasons
from tests.explaining.models import AGE, LABEL, PREDICTORS, Explained, patients
from tests.support import FIXTURES

NEW = patients(30, seed=3, blanks=0.1)


def test_a_mix_has_the_cohorts_quarters_or_its_shares_of_levels(explained):
    mixes, cohort = dict(zip(PREDICTORS, reasons.mixes_of(explained("blend").saved), strict=True)), patients()
    assert mixes[AGE].values == pytest.approx(cohort[AGE].quantile(reasons.QUARTERS).tolist(), abs=1)
    assert mixes["smoker"].shares[1] == pytest.approx(cohort.smoker.mean(), abs=0.01)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [(AGE, 85, "Raised"), (AGE, 45, "Lowered"), ("smoker", 1, "Raised"), ("smoker", 0, "Lowered")],
)
def test_a_reason_is_the_risk_less_its_mean_over_the_mix(explained, name, value, words):
    model = explained("blend")
    mix = reasons.mixes_of(model.saved)[PREDICTORS.index(name)]
    found = model.predicted(pd.DataFrame({name: [value, *mix.values]}).reindex(columns=PREDICTORS))
    change = 100 * (found.risk[0] - mix.shares @ found.risk[1:])
    assert found.reasons[0] == f"{words} by {name} = {value} ({change:+.1f} per 100)."


def test_the_largest_come_first_under_their_labels(explained):
    said = explained("additive").predicted(NEW).reasons
    assert said.str.contains(LABEL, regex=False).any()
    for sign in "+-":
        sizes = [list(map(float, re.findall(rf"\(\{sign}([\d.]+) per 100", each))) for each in said]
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


@pytest.mark.parametrize("name", ["majority", "chain", "pca-isotonic", "naive_bayes", "xgboost-flags"])
def test_so_has_one_of_format_1(name, tmp_path):
    stored = FIXTURES / "format-1"
    predict_file(stored / f"{name}.model", stored / "patients.csv", tmp_path / "risks.csv", reasons=True)
    said = pd.read_csv(tmp_path / "risks.csv").reasons
    assert (said == reasons.NO_REASON).all() if name == "majority" else said.str.startswith("Raised by").any()


@pytest.mark.parametrize("kind", ["additive", "blend"])
def test_blocks_of_rows_and_threads_change_nothing(kind, explained, monkeypatch):
    model = explained(kind)
    whole = model.predicted(NEW)
    monkeypatch.setattr(final, "BLOCK_ROWS", 2)
    monkeypatch.setattr(predicting, "usable_cores", lambda: 4)
    for module in (final, predicting, reasons):
        monkeypatch.setattr(module, "BLOCK_VALUES", 2 * len(PREDICTORS))
    pd.testing.assert_frame_equal(model.predicted(NEW), whole, check_exact=True)


def test_they_come_only_when_asked_for(explained):
    model = explained("additive")
    model.predicted(NEW)
    predict_file(model.model, model.folder / "new.csv", model.folder / "risks.csv")
    assert list(pd.read_csv(model.folder / "risks.csv")) == ["row", "risk", "class", "blanks", "warning"]
