"""Only stale cells are recomputed, with the real Snakemake."""

import os
import shutil

import pytest

from tests.runs import Project, write_cohort
from tests.support import ROOT


def config():
    return {
        "datasets": {name: {"path": f"{name}.csv", "outcome": "died"} for name in ("north", "south")},
        "studies": {
            "main": {
                "datasets": ["north", "south"],
                "selectors": ["none", {"pca": {"k": 2}}],
                "classifiers": ["logistic", "gaussian_nb"],
                "resampling": ["none", "oversample"],
                "validation": {"folds": 3, "repeats": 1},
            }
        },
    }


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_cohort(folder / "north.csv", seed=1)
    write_cohort(folder / "south.csv", seed=2)
    assert len(Project(folder, config()).computed()) == 16
    return folder


@pytest.fixture
def project(finished, tmp_path):
    """A copy of a finished project, in another place and with other file times."""
    return Project(shutil.copytree(finished, tmp_path / "a copy é", copy_function=shutil.copy), config())


def names(records, axis):
    return {record[axis]["name"] for record in records}


def test_a_second_run_does_nothing_even_after_a_move_and_a_touch(project):
    os.utime(project.folder / "north.csv")
    before = project.cell_times()
    assert "Nothing to be done" in project.run("scores")
    assert project.cell_times() == before


def test_a_deleted_cell_alone_is_recomputed(project):
    before = project.scores()
    (project.results / before[5]["file"]).unlink()
    [record] = project.computed()
    assert before[5]["file"].endswith(f"{record['key']}.json")
    assert project.scores() == before


def test_an_added_classifier_costs_its_own_cells_and_going_back_restores_the_table(project):
    before = project.scores()
    project.config["studies"]["main"]["classifiers"].append("majority")
    added = project.computed()
    assert (len(added), names(added, "classifier")) == (8, {"majority"})
    assert len(project.scores()) == 24
    project.config = config()
    assert project.computed() == []
    assert project.scores() == before


def test_one_changed_value_recomputes_that_cohort_alone(project):
    path = project.folder / "south.csv"
    header, first, *rest = path.read_text().splitlines()
    path.write_text("\n".join([header, "0.5" + first[first.index(",") :], *rest]))
    records = project.computed()
    assert (len(records), {record["dataset"] for record in records}) == (8, {"south"})


def test_table_and_metric_code_refits_no_cell_and_a_methods_code_only_its_own(project, tmp_path):
    home = tmp_path / "checkout"
    for name in ("src", "scripts", "profiles", "envs", "data"):
        shutil.copytree(ROOT / name, home / name)
    shutil.copy(ROOT / "Snakefile", home)
    edited = Project(project.folder, config(), home)

    tables = home / "src/cohortbench/report/scores.py"
    tables.write_text(tables.read_text().replace('"warnings", "file"', '"remarks", "file"'))
    assert edited.computed() == []
    assert "remarks" in edited.scores()[0]

    losses, before = home / "src/cohortbench/metrics/losses.py", edited.scores()
    losses.write_text(losses.read_text() + "\n\nplain = brier\nbrier = lambda *given: plain(*given) / 2\n")
    with (home / "src/cohortbench/engine/batch.py").open("a") as engine:
        engine.write("\nfit_training = None  # any fit would now fail its cell\n")
    edited.run("scores")
    halved = [float(row["brier"]) / 2 for row in before]
    assert [float(row["brier"]) for row in edited.scores()] == pytest.approx(halved, abs=1e-4)
    shutil.copy(ROOT / "src/cohortbench/engine/batch.py", home / "src/cohortbench/engine")

    with (home / "src/cohortbench/methods/classifiers/gaussian_nb.py").open("a") as method:
        method.write("# edited\n")
    records = edited.computed()
    assert (len(records), names(records, "classifier")) == (8, {"gaussian_nb"})


def test_forceall_recomputes_everything_and_one_core_gives_the_same_scores(project):
    before = project.scores()
    assert len(project.computed("--forceall", cores=1)) == 16
    assert project.scores() == before


def test_a_job_per_cell_gives_the_same_scores(project):
    before = project.scores()
    project.config["studies"]["main"] |= {"datasets": ["south"], "selectors": [{"pca": {"k": 2}}]}
    project.config["cells_per_job"] = 1
    shutil.rmtree(project.results)
    project.run("scores")
    assert len(list(project.results.glob("work/logs/cells-*.log"))) == 4
    assert not (project.results / "work/baselines").exists()
    assert project.scores() == before[-4:]
