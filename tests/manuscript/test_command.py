"""What `cohortbench export` refuses, and what it leaves alone."""

import shutil

import pytest
import yaml
from typer.testing import CliRunner

from cohortbench.cli import app
from cohortbench.commands.export import export_study
from cohortbench.errors import UserError
from cohortbench.plan.plan import load_plan
from tests.manuscript.reading import word_text
from tests.runs import compute, write_cohort

ADVICE = r"Run `cohortbench run .*my.yaml`"


@pytest.fixture
def config(exported, tmp_path):
    return shutil.copytree(exported.folder, tmp_path / "copy") / "my.yaml"


def export(config, study=None):
    return export_study(config, study, config.parent / "paper", unmasked=False)


def contents(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def test_an_edited_manuscript_stops_the_export_and_nothing_changes(config):
    (config.parent / "paper" / "manuscript.docx").write_bytes(b"my introduction")
    before = contents(config.parent / "paper")
    with pytest.raises(UserError, match=r"(?s)manuscript.docx was edited since.*--output"):
        export(config)
    assert contents(config.parent / "paper") == before


def test_someone_elses_file_is_not_overwritten(config):
    shutil.rmtree(config.parent / "paper" / ".cohortbench")
    with pytest.raises(UserError, match=r"tables\.xlsx was not written by cohortbench"):
        export(config)


@pytest.mark.parametrize("lost", ["results", "cell", "model"])
def test_an_unfinished_study_says_what_to_run(config, lost):
    study = load_plan(config).studies["main"]
    if lost == "results":
        shutil.rmtree(config.parent / "results")
    else:
        (study.cells[0].path if lost == "cell" else study.appraisal_file(study.cohort_specs[0])).unlink()
    with pytest.raises(UserError, match=f"is not finished. {ADVICE}"):
        export(config)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("theirs.csv", "theatre", "@east"),
        ("my.yaml", "    added_value", "    cut_off: {risk: 0.2}\n    added_value"),
    ],
)
def test_a_study_whose_data_or_config_has_changed_says_what_to_run(exported, config, file, old, new):
    (folder := config.parent / "results" / "main").mkdir()
    (folder / "report.html").write_text(exported.report["report.html"])
    path = config.with_name(file)
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(UserError, match=f"is out of date.*{ADVICE}"):
        export(config)


def test_a_named_design_replaces_an_earlier_export_and_keeps_the_users_files(config, monkeypatch):
    folder = config.parent
    write_cohort(folder / "own.csv", rows=60, columns=2)
    paper = {"design": "umar2021", "datasets": ["own"], "validation": {"folds": 2, "repeats": 1}}
    given = {"datasets": {"own": {"path": "own.csv", "outcome": "died"}}, "studies": {"paper": paper}}
    compute(given, folder)
    config.write_text(yaml.safe_dump(given | {"studies": {"paper": paper, "other": {"datasets": ["own"]}}}))
    with pytest.raises(UserError, match="Say which study with --study"):
        export(config)
    (mine := folder / "paper" / "figures" / "mine.pdf").write_text("mine")
    monkeypatch.setattr("cohortbench.cli.use_one_thread", lambda: None)  # it would outlast the test
    arguments = ["export", str(config), "-o", str(folder / "paper"), "--study", "paper", "--unmasked"]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0 and "Small counts are not masked" in done.output
    assert "Stand-in" in word_text(folder / "paper" / "manuscript.docx", "Results")
    assert mine.read_text() == "mine" and not list(mine.parent.glob("*-ours-*"))
