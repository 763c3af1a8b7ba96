"""`run` and `load`, and what a study gives."""

import shutil
import signal
import subprocess
import sys
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import cohortbench
from cohortbench.commands.predict import predict_file
from cohortbench.commands.prune import prune_results
from tests.runs import own_project, write_cohort
from tests.support import FIXTURES, ROOT
from tests.workflow.gated import gated_project, wait_until

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SMALL = {
    "selectors": ["none"],
    "classifiers": ["logistic", "svm_linear"],
    "resampling": ["none", "tomek"],
    "validation": {"folds": 3, "repeats": 2},
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """(folder, frame, study). One patient has no outcome, and the index is not the rows' order."""
    folder = tmp_path_factory.mktemp("python")
    write_cohort(folder / "own.csv")
    frame = pd.read_csv(folder / "own.csv").set_axis([f"p{900 - at}" for at in range(120)])
    frame["ward"] = pd.Categorical(np.resize(["a", "b", "<c>"], 120))
    frame["died"] = frame["died"].mask(frame.index == "p897")
    with chdir(folder):
        config = cohortbench.init(frame, outcome="died")
        config["studies"]["main"] |= SMALL
        return folder, frame, cohortbench.run(config, cores=2)["main"]


def test_load_gives_what_run_returned(ran):
    folder, _, study = ran
    loaded = cohortbench.load(folder / "results")["main"]
    pd.testing.assert_frame_equal(loaded.scores, study.scores)
    assert loaded.summary == study.summary and loaded.tables == study.tables
    assert study.summary["patients"]["headline"][0] in repr(loaded)


def test_tables_hold_numbers(ran):
    study = ran[2]
    assert all(len(study.table(name).columns) for name in study.tables)
    model, table = study.summary["patients"]["model"], study.table("model-performance")
    [auc] = table[table.iloc[:, 0] == "AUC"].iloc[:, 1:4].to_numpy().tolist()
    assert auc == pytest.approx([model["auc"], *model["auc_interval"]])
    with pytest.raises(cohortbench.UserError, match="Unknown table 'modle'"):
        study.table("modle")


def test_predictions_go_by_the_frames_index(ran):
    _, frame, study = ran
    found = study.predictions()
    assert list(found.index) == list(frame.index.drop("p897"))
    assert (found["event"] == frame["died"].dropna()).all()
    assert list(frame.index[found["row"] - 1]) == list(found.index)
    assert found["risk"].mean() == pytest.approx(study.summary["patients"]["model"]["expected"])


def test_a_cells_predictions_give_its_score(ran):
    study = ran[2]
    row = study.scores.iloc[-1]
    tests = study.predictions(row, by_split=True)
    aucs = [roc_auc_score(each["event"], each["margin"]) for _, each in tests.groupby(["repeat", "fold"])]
    assert len(aucs) == 6 and np.mean(aucs) == pytest.approx(row["auc"])
    assert study.predictions("none + svm_linear + tomek").equals(study.predictions(row["file"]))
    assert study.predictions("winner").equals(study.predictions(study.summary["patients"]["winner"]["cell"]))
    with pytest.raises(cohortbench.UserError, match="Did you mean"):
        study.predictions("none + svm + tomek")


def test_a_model_predicts_as_the_command_does(ran, tmp_path):
    _, frame, study = ran
    study.model().save(tmp_path / "my.model")
    new = frame.drop(columns="died").iloc[::-7].copy()
    new.iloc[1, 0], new.iloc[2] = np.nan, np.nan
    with pytest.warns(UserWarning, match="events"):
        found = cohortbench.load_model(tmp_path / "my.model").predict(new)
    new.to_csv(tmp_path / "new.csv")
    predict_file(tmp_path / "my.model", tmp_path / "new.csv", tmp_path / "risks.csv")
    expected = pd.read_csv(tmp_path / "risks.csv")
    assert list(found.columns) == list(expected.columns) and found.index.equals(new.index)
    assert found["risk"].tolist() == pytest.approx(expected["risk"].tolist(), nan_ok=True)
    with pytest.raises(cohortbench.UserError, match="x0"):
        cohortbench.load_model(tmp_path / "my.model").predict(new.drop(columns="x0"))
    assert study.model(study.scores.iloc[1]).about["pipeline"] == "none + logistic + tomek"


def test_a_moved_folder_still_gives_models_and_a_shared_study_its_tables(ran, tmp_path):
    folder, _, study = ran
    shutil.copytree(folder / "results", tmp_path / "moved")
    assert cohortbench.load(tmp_path / "moved")["main"].predictions().equals(study.predictions())
    shutil.copytree(folder / "results" / "main", tmp_path / "shared" / "main")
    shared = cohortbench.load(tmp_path / "shared" / "main")["main"]
    assert shared.table("model-performance").equals(study.table("model-performance"))
    with pytest.raises(cohortbench.UserError, match="whole results folder"):
        shared.predictions("winner")


def test_pruning_another_config_keeps_what_a_python_study_needs(ran, tmp_path):
    shutil.copytree(ran[0] / "results", tmp_path / "results")
    (tmp_path / "other.yaml").write_text("studies: {other: {datasets: [hepatitis]}}")
    prune_results([tmp_path / "other.yaml"], delete=True)
    assert cohortbench.load(tmp_path / "results")["main"].predictions().equals(ran[2].predictions())


def test_a_censored_patient_has_a_risk_and_no_event(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 2)), columns=["age", "crea"])
    death, loss = random.exponential(20 * np.exp(-frame["age"])), random.exponential(40, 200)
    frame["months"], frame["died"] = np.minimum(death, loss).round(2) + 0.01, (death < loss).astype(int)
    config = cohortbench.init(frame, outcome="died", time="months", horizon=12)
    config["studies"]["main"] |= SMALL | {"classifiers": ["logistic"], "resampling": ["none"]}
    found = cohortbench.run(config, options=["scores"], quiet=True)["main"].predictions(
        "none + logistic + none"
    )
    assert found["event"].isna().equals((frame["died"] == 0) & (frame["months"] < 12))
    assert found["risk"].notna().all()


def test_run_returns_the_studies_that_the_config_has_now(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = own_project(tmp_path, classifiers=["logistic"])
    project.run("scores")
    project.config["studies"]["renamed"] = project.config["studies"].pop("main")
    project.command()
    assert list(cohortbench.run("my.yaml", options=["scores"])) == ["renamed"]
    assert list(cohortbench.load()) == ["main", "renamed"]


def test_an_interrupt_stops_the_run_and_the_next_one_carries_on(tmp_path):
    project = gated_project(tmp_path)
    project.command()
    code = (
        "import signal, cohortbench; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "cohortbench.run('my.yaml', options=['scores'])"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as python:
        wait_until((tmp_path / "arrived").exists, python)
        python.send_signal(signal.SIGINT)
        printed = python.communicate()[0]
    assert "Finished cells are kept" in printed and printed.endswith("KeyboardInterrupt\n")
    (tmp_path / "open").touch()
    project.run("scores")
    assert [row["status"] for row in project.scores()] == ["ok"] * 3


def test_the_example_in_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_cohort(tmp_path / "patients.csv")
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    exec(page.split("```python\n")[1].split("```")[0], {})
    assert cohortbench.load_model("died.model").about["rows"] == 120


def test_errors_have_the_command_lines_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = own_project(tmp_path)
    project.config["datasets"]["own"]["outcome"] = "dead"
    printed = project.cli("run", "my.yaml", succeeds=False)
    with pytest.raises(cohortbench.UserError, match="'died'") as raised:
        cohortbench.run("my.yaml")
    assert printed.strip().endswith(str(raised.value))
    with pytest.raises(cohortbench.UserError, match=r"In studies.main.classifiers.*Did you mean 'logistic'"):
        cohortbench.run({"studies": {"main": {"datasets": ["hepatitis"], "classifiers": ["logistc"]}}})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: cohortbench.run(pd.DataFrame()), "`cohortbench.init` makes one"),
        (lambda: cohortbench.run("my.yaml", cores=0), "`cores` is a whole number"),
        (lambda: cohortbench.run({"studies": {"main": {"classifiers": [object()]}}}), "import path"),
        (lambda: cohortbench.load("absent"), "There is no folder"),
        (lambda: cohortbench.load("."), "holds no study"),
        (lambda: cohortbench.load_model("absent.model"), "absent.model"),
        (lambda: cohortbench.load(FIXTURES / "format-1/project/results")["mian"], "Did you mean 'main'"),
    ],
)
def test_a_mistake_is_named(call, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(cohortbench.UserError, match=words):
        call()


def test_a_folder_of_format_1_opens_and_is_left_as_it_was(tmp_path):
    shutil.copytree(FIXTURES / "format-1" / "project", tmp_path, dirs_exist_ok=True)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    study, patients = cohortbench.load(tmp_path / "results")["main"], pd.read_csv(tmp_path / "patients.csv")
    assert len(study.scores) == 4 and "Nothing was shown to beat chance" in study._repr_html_()
    assert all(len(study.table(name).columns) for name in study.tables)
    assert {0.44, 0.82, 1.0} <= set(study.table("winners").select_dtypes("number").round(2).to_numpy().flat)
    assert study.predictions()["event"].tolist() == patients["died"].tolist()
    expected = pd.read_csv(tmp_path / "risks.csv")["risk"].tolist()
    assert study.model().predict(patients)["risk"].tolist() == pytest.approx(expected, abs=1e-6)
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}


def test_a_users_text_stays_text_in_jupyter(tmp_path):
    shutil.copytree(FIXTURES / "format-1" / "project" / "results" / "main", tmp_path / "main")
    summary = tmp_path / "main" / "summary.json"
    summary.write_text(summary.read_text().replace("Nothing was", "<b>Nothing</b> was"))
    assert "&lt;b&gt;Nothing" in cohortbench.load(tmp_path)._repr_html_()


def test_importing_and_loading_need_no_numerical_library():
    code = "import sys, cohortbench; cohortbench.load(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, FIXTURES / "format-1/project/results"]
    assert not {"numpy", "pandas", "snakemake"} & set(subprocess.check_output(command, text=True).split())
