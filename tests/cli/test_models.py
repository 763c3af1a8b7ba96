"""`cohortbench fit` and `cohortbench predict`."""

import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cohortbench.commands.fit import fit_and_save
from cohortbench.commands.predict import predict_file
from cohortbench.errors import UserError
from cohortbench.models.model_file import read_model
from cohortbench.plan.plan import make_plan
from tests.runs import compute, write_cohort


def config(**study):
    return {
        "datasets": {"own": {"path": "own.csv", "outcome": "died"}},
        "studies": {"main": {"datasets": "own"} | study},
    }


def fitted(folder, **study):
    """Fit a study's only cell, which needs no run first."""
    plan = make_plan(config(**study), folder)
    lines = fit_and_save(plan, None, None, plan.studies["main"].cells[0].label, folder / "my.model")
    return folder / "my.model", "\n".join(lines)


def risks(model, file, id_column=None):
    predict_file(model, file, output := model.with_name("risks.csv"), id_column)
    return pd.read_csv(output, dtype={"patient": str})


def test_the_winner_is_refitted_on_all_rows(tmp_path):
    x, y = write_cohort(tmp_path / "own.csv")
    plan = compute(config(classifiers=["majority", "logistic"]), tmp_path)
    printed = "\n".join(fit_and_save(plan, None, None, "winner", None))
    assert "none + logistic + none" in printed
    assert "held-out AUC" in printed
    assert "patient rows" not in printed
    expected = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10, solver="newton-cholesky")).fit(
        x, y
    )
    predicted = risks(tmp_path / "results/main/own.model", tmp_path / "own.csv")
    assert predicted["risk"].tolist() == pytest.approx(expected.predict_proba(x)[:, 1], abs=1e-6)
    assert predicted["class"].tolist() == expected.predict(x).tolist()


@pytest.mark.parametrize(
    ("classifier", "resampling"),
    [
        *(
            ("logistic", each)
            for each in ("oversample", "rose", "smote", "class_weight", "metacost", "threshold")
        ),
        ("logistic", {"metacost": {"ratio": 200}}),
        ("svm_rbf", "none"),
    ],
)
def test_risks_match_the_prevalence_whatever_the_resampling(tmp_path, classifier, resampling):
    _, y = write_cohort(tmp_path / "own.csv", rows=600, signal=0.6)
    model, printed = fitted(tmp_path, classifiers=[classifier], resampling=[resampling])
    predicted = risks(model, tmp_path / "own.csv")
    assert predicted["risk"].mean() == pytest.approx(y.mean(), abs=0.025)
    assert ("recalibrated" in printed) == (resampling != "threshold")
    assert ("holds patient rows" in printed) == (classifier == "svm_rbf")
    threshold = read_model(model).about.threshold
    clear = abs(predicted["risk"] - threshold) > 1e-9
    assert (predicted["class"] == (predicted["risk"] > threshold))[clear].all()


def test_new_patients_need_only_the_kept_columns_in_any_order_and_missing_ones_are_named(tmp_path):
    write_cohort(tmp_path / "own.csv", rows=300)
    model, _ = fitted(tmp_path, selectors=[{"info_gain": {"k": 2}}])
    frame, new = pd.read_csv(tmp_path / "own.csv"), tmp_path / "new.csv"
    expected = risks(model, tmp_path / "own.csv")["risk"].tolist()
    frame[["x1", "x0"]].assign(patient=[f"p{row}" for row in range(300)]).to_csv(new, index=False)
    predicted = risks(model, new, "patient")
    assert (predicted["risk"].tolist(), predicted["patient"][2]) == (expected, "p2")
    frame[["x2", "x3"]].to_csv(new, index=False)
    with pytest.raises(UserError, match=r"'x0'.*'x1'"):
        risks(model, new)


def test_neither_command_overwrites_the_data(tmp_path):
    write_cohort(data := tmp_path / "own.csv")
    before, (model, _) = data.read_bytes(), fitted(tmp_path)
    with pytest.raises(UserError, match="not a model"):
        fit_and_save(make_plan(config(), tmp_path), None, None, "none+logistic+none", data)
    with pytest.raises(UserError, match="overwrite"):
        predict_file(model, data, data, None)
    (new := tmp_path / "new.csv").write_bytes(before)
    for taken in (data, tmp_path):
        with pytest.raises(UserError, match="not a file of risks"):
            predict_file(model, new, taken, None)
    assert data.read_bytes() == before


def test_the_winner_of_a_study_that_has_not_run_is_refused(tmp_path):
    write_cohort(tmp_path / "own.csv")
    with pytest.raises(UserError, match="Run the workflow first"):
        fit_and_save(make_plan(config(), tmp_path), None, None, None, None)


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_loading_a_file_runs_none_of_its_code(tmp_path):
    write_cohort(tmp_path / "own.csv")
    model, _ = fitted(tmp_path)
    marker, stream = Marker(tmp_path / "ran"), io.BytesIO()
    np.save(stream, np.array([marker], dtype=object))
    with zipfile.ZipFile(model, "a") as archive:
        archive.writestr("extra.npy", stream.getvalue())
    (tmp_path / "pickled").write_bytes(pickle.dumps(marker))
    for path in (model, tmp_path / "pickled"):
        with pytest.raises(UserError, match="not a model"):
            read_model(path)
    assert not marker.path.exists()


def test_a_later_format_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "later.model", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 99}))
    with pytest.raises(UserError, match="later version"):
        read_model(tmp_path / "later.model")
