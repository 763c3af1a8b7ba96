"""What makes a cell stale."""

import shutil
import subprocess
import sys

import pytest

from cohortbench.plan import keys, own_code
from cohortbench.specs.choices import choose
from tests.support import ROOT

CELLS = {
    "logistic": {"classifiers": ["logistic"]},
    "tuned": {"classifiers": [{"knn": {"tune": True}}]},
    "calibrated": {"classifiers": [{"svm_linear": {"calibrate": "platt"}}]},
    "forward": {"selectors": ["forward"], "classifiers": ["majority"]},
    "backward": {"selectors": ["backward"], "classifiers": ["majority"]},
    "boruta": {"selectors": ["boruta"], "classifiers": ["majority"]},
    "forest": {"classifiers": ["random_forest"], "resampling": ["smote"]},
}
RECIPES = f"""
from pathlib import Path
from cohortbench.plan.plan import make_plan
studies = {{name: grid | {{"datasets": "hepatitis"}} for name, grid in {CELLS}.items()}}
plan = make_plan({{"studies": studies}}, Path())
print(*(study.cells[0].recipe for study in plan.studies.values()))
"""


@pytest.fixture(scope="module")
def stale_after(tmp_path_factory):
    """Which of `CELLS` have another recipe after an edit to a copy of the package."""
    home = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "src", home / "src", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "data", home / "data")

    def recipes():
        return subprocess.check_output(
            [sys.executable, "-B", "-c", RECIPES], cwd=home / "src", text=True
        ).split()

    before = recipes()

    def stale(edits):
        originals = {(path := home / "src/cohortbench" / name): path.read_text() for name in edits}
        for (path, text), (old, new) in zip(originals.items(), edits.values(), strict=True):
            assert old in text
            path.write_text(text.replace(old, new, 1))
        after = recipes()
        for path, text in originals.items():
            path.write_text(text)
        return {name for name, one, other in zip(CELLS, before, after, strict=True) if one != other}

    return stale


COMMENT = ("\n", "\n# edited\n")


def test_scheduling_file_format_metric_and_report_code_is_in_no_cells_key(stale_after):
    package = ROOT / "src/cohortbench"
    folders = (
        "store",
        "workflow",
        "jobs",
        "commands",
        "plan",
        "analysis",
        "report",
        "models",
        "cohorts/readers",
    )
    files = [
        path.relative_to(package).as_posix()
        for folder in folders
        for path in (package / folder).rglob("*.py")
    ]
    files += [f"engine/{name}.py" for name in ("workers", "queues", "batch", "scoring", "selections")]
    files += ["metrics/measures.py", "metrics/losses.py", "specs/metrics.py", "methods/kernel_cache.py"]
    cost = {"specs/classifiers.py": ("return 2e-4 + rows", "return 9e-4 + rows")}
    assert stale_after(dict.fromkeys(files, COMMENT) | cost) == set()


@pytest.mark.parametrize(
    ("file", "edit", "stale"),
    [
        ("engine/splits.py", COMMENT, set(CELLS)),
        ("methods/imputation/typical.py", COMMENT, set(CELLS)),
        ("methods/classifiers/logistic.py", COMMENT, {"logistic", "forward", "backward"}),
        ("methods/classifiers/tree_growing.py", COMMENT, {"forest", "boruta"}),
        ("methods/calibration.py", COMMENT, {"calibrated"}),
        ("metrics/ranking.py", COMMENT, {"tuned"}),  # its AUC chooses the options
        ("specs/searches.py", ("= 1000, 200, 500", "= 1000, 300, 500"), {"backward"}),
        ("specs/classifiers.py", ("KERNEL_ROWS = 20_000", "KERNEL_ROWS = 30_000"), set()),
        (
            "specs/classifiers.py",
            ("_RIDGE = number(1.0", "_RIDGE = number(2.0"),
            {"logistic", "forward", "backward"},
        ),
    ],
)
def test_code_that_decides_predictions_is_in_the_keys_of_exactly_its_cells(stale_after, file, edit, stale):
    assert stale_after({file: edit}) == stale


def test_upgrading_a_library_whose_package_has_another_name_changes_an_own_classes_key(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("from neighbour import Model\n")
    (tmp_path / "neighbour.py").write_text("import yaml\n")
    own, built_in = choose("classifier", "mine:Model"), choose("classifier", "logistic")

    def with_pyyaml(version):
        monkeypatch.setattr(own_code.metadata, "version", {"PyYAML": version}.__getitem__)
        return [keys.method_key(choice, tmp_path) for choice in (own, built_in)]

    before, after = with_pyyaml("6.0"), with_pyyaml("7.0")
    assert before[0] != after[0]
    assert before[1] == after[1]
