"""What a user sees from a whole run of the real Snakemake."""

import json

from tests.runs import Project, write_cohort

OWN_CLASSIFIER = """
from sklearn.naive_bayes import GaussianNB

class Fragile(GaussianNB):
    def fit(self, X, y):
        raise RuntimeError("no luck")
"""


def own_project(folder, **study):
    write_cohort(folder / "patients.csv")
    study = {"datasets": ["mes données"], "validation": {"folds": 3, "repeats": 1}} | study
    datasets = {"mes données": {"path": "patients.csv", "outcome": "died"}}
    return Project(folder, {"datasets": datasets, "studies": {"étude 1": study}})


def test_a_failed_cell_stays_in_the_table_fails_the_run_and_is_tried_again(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_CLASSIFIER)
    project = own_project(tmp_path, classifiers=["mine:Fragile", "logistic"])

    printed = project.run(succeeds=False)
    failed, fine = project.scores("étude 1")
    assert (failed["status"], failed["auc"], fine["status"]) == ("failed", "", "ok")
    assert "RuntimeError: no luck" in failed["reason"]
    assert "no luck" in printed
    assert "no luck" in (project.results / "étude 1" / "report.html").read_text()
    assert (project.results / "index.html").exists()

    assert [record["status"] for record in project.computed(succeeds=False)] == ["failed"]

    (tmp_path / "mine.py").write_text(
        OWN_CLASSIFIER.replace('raise RuntimeError("no luck")', "return super().fit(X, y)")
    )
    assert [record["status"] for record in project.computed()] == ["ok"]


def test_a_run_writes_only_the_users_study_and_drops_tables_that_no_longer_belong(tmp_path):
    project = own_project(
        tmp_path, datasets=["mes données", "hepatitis"], classifiers=["logistic", "majority"]
    )
    printed = project.run()
    folder = project.results / "étude 1"
    assert {path.name for path in project.results.iterdir()} == {
        "cells",
        "work",
        "étude 1",
        "index.html",
        ".cohortbench",
    }
    assert "4 of 4 cells" in printed
    assert "hepatitis: Use " in printed
    assert "report.html" in printed
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["hepatitis"]["rows"], summary["hepatitis"]["events"]) == (155, 32)
    assert (project.results / summary["hepatitis"]["winner"]["cell"]).exists()
    assert {path.suffix for path in (folder / "tables").iterdir()} == {".md", ".csv", ".tex"}

    (folder / "tables" / "my notes.md").write_text("hepatitis")
    project.config["studies"]["étude 1"]["datasets"] = ["mes données"]
    project.run()
    mentions = [
        path.name for path in (folder / "tables").iterdir() if "hepatitis" in path.name + path.read_text()
    ]
    assert mentions == ["my notes.md"]


def test_a_search_may_borrow_a_calibrated_classifier_and_a_threshold(tmp_path):
    project = own_project(
        tmp_path,
        selectors=[{"forward": {"classifier": "same", "resampling": "same", "k": 2}}],
        classifiers=[{"lvq": {"calibrate": "platt"}}],
        resampling=[{"threshold": {"ratio": 3}}],
    )
    assert [record["status"] for record in project.computed()] == ["ok"]


def test_a_mistyped_method_gets_one_message_before_any_job(tmp_path):
    project = own_project(tmp_path, classifiers=["logistic", "random_forrest"])
    printed = project.run(succeeds=False)
    assert "Did you mean 'random_forest'?" in printed
    assert "my.yaml, line " in printed
    assert "Traceback" not in printed
    assert not project.results.exists()


def test_a_results_path_that_snakemake_cannot_take_is_refused_by_name(tmp_path):
    project = own_project(tmp_path)
    project.config["results"] = "my {results}"
    assert "no { or } in a path" in project.run(succeeds=False)


def test_a_mistyped_column_stops_the_run_before_any_cell(tmp_path):
    project = own_project(tmp_path)
    project.config["datasets"]["mes données"]["outcome"] = "dide"
    printed = project.run(succeeds=False)
    assert "'died'" in printed
    assert "Traceback" not in printed
    assert not project.cell_times()
