"""examples/study.ipynb, in a real kernel."""

import sys

import nbformat
import pandas as pd
from nbclient import NotebookClient

import cohortbench
from tests.runs import Project
from tests.support import ROOT


def executed(folder):
    """Returns the outputs of all cells."""
    notebook = nbformat.read(ROOT / "examples" / "study.ipynb", as_version=4)
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}})
    client.km = client.create_kernel_manager()
    client.km.transport, client.km.ip = "ipc", "kernel"
    client.km.kernel_spec.argv[0] = sys.executable  # whichever Python the user's own Jupyter has
    client.execute(cleanup_kc=True)
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def test_its_scores_are_the_command_lines_and_a_second_run_computes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = executed(tmp_path)
    study = cohortbench.load("results")["main"]
    pages = [each["data"].get("text/html", "") for each in outputs if each["output_type"] == "execute_result"]
    assert any("The search</summary>" in page and "AUC" in page for page in pages)

    (folder := tmp_path / "terminal").mkdir()
    grid = {key: list(study.scores[key].unique()) for key in ("classifier", "resampling")}
    main = {
        "datasets": ["patients"],
        "selectors": ["none", {"chi2": {"k": 9}}],
        "classifiers": grid["classifier"],
        "resampling": grid["resampling"],
        "validation": {"folds": 5, "repeats": 1},
    }
    dataset = {"path": str(ROOT / "data" / "hepatitis.csv"), "outcome": "class", "positive": 1}
    Project(folder, {"datasets": {"patients": dataset}, "studies": {"main": main}}).cli("run", "my.yaml")
    theirs = cohortbench.load(folder / "results")["main"]
    assert len(study.scores) == 12 and (study.scores["status"] == "ok").all()
    # The files are equal too, so that in one folder the two would share their cells.
    pd.testing.assert_frame_equal(*(each.scores.drop(columns="cpu_seconds") for each in (study, theirs)))
    assert study.summary["patients"]["model"] == theirs.summary["patients"]["model"]

    def written():
        files = (path for name in ("cells", "main") for path in (tmp_path / "results" / name).rglob("*.*"))
        return {path: path.stat().st_mtime_ns for path in files}

    before = written()
    assert any("Nothing to be done" in each.get("text", "") for each in executed(tmp_path))
    assert written() == before
