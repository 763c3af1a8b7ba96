"""The equation gives the risks of `predict`: in Python, in R and by hand."""

import ast
import os
import runpy
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cohortbench.commands.explain import explain_model
from cohortbench.methods.calibration import Platt
from cohortbench.report.tables.equation import equation_table
from tests.explaining.models import AGE, CREATININE, EQUATIONS, LABEL, SHIFT, WARD, WARDS, Explained, patients
from tests.support import FIXTURES

NEW = patients(40, seed=1, blanks=0)
NEW.loc[:1, AGE] = 30, 95  # beyond the outer knots


def python_risk(files):
    return runpy.run_path(str(files / "equation.py"))["risk"]


def in_python(files, frame):
    return list(map(python_risk(files), frame.to_dict("records")))


def in_r(files, frame, locale="C.UTF-8"):
    if not shutil.which("Rscript"):
        pytest.skip("needs Rscript on the PATH")
    frame.to_csv(files.parent / "for_r.csv", index=False)
    code = """source("equation.R"); rows <- read.csv("../for_r.csv", check.names = FALSE)
        stopifnot(all.equal(risk(as.list(rows[1, ])), risk(rows)[1])); cat(sprintf("%.17g", risk(rows)))"""
    done = subprocess.run(
        ["Rscript", "-e", code],
        cwd=files,
        capture_output=True,
        text=True,
        env=os.environ | {"LC_ALL": locale},
    )
    if done.stderr:
        raise ValueError(done.stderr)
    return list(map(float, done.stdout.split()))


languages = pytest.mark.parametrize("risks", [in_python, in_r])


@languages
@pytest.mark.parametrize("name", EQUATIONS)
def test_it_gives_the_risks_of_predict(explained, name, risks):
    model = explained(name)
    expected = model.predicted(NEW).risk
    assert expected.std() > 0.05
    assert risks(model.files, NEW) == pytest.approx(expected.tolist(), abs=1e-9)


def test_r_needs_no_utf8_locale(explained):
    model = explained("additive")
    assert in_r(model.files, NEW, "C") == pytest.approx(model.predicted(NEW).risk.tolist(), abs=1e-9)


def test_python_imports_only_math(explained):
    tree = ast.parse((explained("competing").files / "equation.py").read_text())
    imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports == ["import math"]


@languages
@pytest.mark.parametrize("name", ["additive", "competing"])
def test_recalibration_is_folded_in_with_its_limits(explained, name, risks, tmp_path):
    saved, model = explained(name).saved, Explained(tmp_path)
    final = replace(saved.model, recalibration=Platt(True, 0.7, -0.3, limit=0.35))
    model.model.write_bytes(replace(saved, model=final).to_bytes())
    expected = model.predicted(NEW).risk
    assert (expected == expected.min()).sum() > 1
    assert risks(model.files, NEW) == pytest.approx(expected.tolist(), abs=1e-9)


@languages
def test_values_are_read_as_predict_reads_them(risks, tmp_path):
    def exported(frame):
        rare = frame[WARD].mask(frame.index < 8, "ward " + frame.index.astype(str))
        return frame.assign(**{WARD: rare}, smoker=frame.smoker + 1)

    settings = {"recode": {"smoker": {1: 2, 2: 1}}, "missing": {AGE: [-1]}}
    model = Explained.of(tmp_path, {"classifiers": ["logistic"]}, settings, exported(patients()))
    new = exported(NEW).assign(grade=NEW.grade.str.lower())
    assert risks(model.files, new) == pytest.approx(model.predicted(new).risk.tolist(), abs=1e-9)
    with pytest.raises(ValueError, match="stands for a blank"):
        risks(model.files, new.assign(**{AGE: -1}))


@languages
@pytest.mark.parametrize(
    ("change", "message"),
    [({AGE: np.nan}, "is blank"), ({AGE: "old"}, "number"), ({"grade": "V"}, "none of")],
)
def test_a_value_that_it_cannot_take_is_an_error(explained, risks, change, message):
    with pytest.raises(ValueError, match=message):
        risks(explained("additive").files, NEW.assign(**change))


@pytest.mark.parametrize("name", ["logistic", "logistic_spline", "pca-isotonic", "ranked-rose"])
def test_a_model_of_format_1_has_its_equation(name, tmp_path):
    model = Explained(tmp_path)
    shutil.copy(FIXTURES / "format-1" / f"{name}.model", model.model)
    explain_model(model.model, tmp_path / "out")
    new = pd.read_csv(FIXTURES / "format-1" / "patients.csv").dropna()
    predicted = model.predicted(new)
    plain = (predicted.warning == "").to_numpy()
    assert plain.any()
    assert in_python(tmp_path / "out", new[plain]) == pytest.approx(predicted.risk[plain].tolist(), abs=1e-9)


def by_hand(rows, patient):
    """A sum, as the notes under the table say to work it out."""
    total = 0.0
    for predictor, own in pd.DataFrame(rows, columns=["predictor", "term", "value"]).groupby("predictor"):
        x, terms = patient.get(CREATININE if predictor == LABEL else predictor), own.term
        if terms.str.startswith("at ").all():
            total += np.interp(x, terms.str[3:].astype(float), own.value.astype(float))
            continue
        for term, value in zip(terms, own.value.astype(float), strict=True):
            if term.startswith("×"):
                total += value * max(eval(term[2:-1].replace("−", "-"), {"x": x}), 0) ** 3
            else:
                total += value * (x if term == "per unit" else term in ("", f"is {x}"))
    return total


@pytest.mark.parametrize("name", ["additive", "splines", "selected and recalibrated"])
def test_the_table_as_printed_gives_the_risk_by_hand(explained, name):
    model = explained(name)
    rows = equation_table(model.saved).shown()
    log_odds = np.array([by_hand(rows, patient) for patient in NEW[:8].to_dict("records")])
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(model.predicted(NEW[:8]).risk.tolist(), abs=5e-4)


def test_the_table_of_competing_events_gives_the_risk_by_hand(explained):
    model, patient = explained("competing"), NEW.iloc[2].to_dict()
    table, hazards = pd.DataFrame(equation_table(model.saved).shown()), []
    for name in ("log hazard", "competing log hazard"):
        own = table[table[0] == name].iloc[:, 1:]
        is_baseline = own[1] == "Baseline hazard"
        hazards.append(own[is_baseline][3].astype(float) * np.exp(by_hand(own[~is_baseline].values, patient)))
    risk, free = 0, 1
    for a, b in zip(*hazards, strict=True):
        risk, free = risk + free * (1 - np.exp(-a - b)) * a / (a + b), free * np.exp(-a - b)
    assert risk == pytest.approx(model.predicted(NEW).risk[2], abs=1e-4)


def test_the_table_has_only_the_selected_predictors(explained):
    model = explained("selected and recalibrated")
    named = {row[0] for row in equation_table(model.saved).rows}
    assert len(named) == 5
    assert named == {"Intercept", *(column.shown for column in model.saved.columns)}


def test_names_stay_text_in_the_tables(explained):
    files = explained("additive").files
    table = pd.read_csv(files / "equation.csv")
    assert {AGE, LABEL, WARD, f"'{SHIFT}"} <= set(table.Predictor)
    assert {f"is {ward}" for ward in WARDS} <= set(table.Term)
    assert "<" not in (files / "equation.md").read_text()


def test_a_blend_has_no_table(explained):
    assert equation_table(explained("blend").saved) is None
