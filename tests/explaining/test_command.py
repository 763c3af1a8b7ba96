"""`cohortbench explain`: what it writes, and what it refuses."""

import pytest

from cohortbench.commands.explain import explain_model
from cohortbench.errors import UserError
from tests.support import FIXTURES


def names(folder):
    return {path.name for path in folder.iterdir() if path.is_file()}


def test_a_second_model_leaves_no_equation_of_the_first(explained, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    lines = explain_model(explained("additive").model, tmp_path)
    written = {"calculator.html", "equation.md", "equation.csv", "equation.py", "equation.R"}
    assert names(tmp_path) == {"notes.txt", *written}
    assert {f"Wrote {tmp_path / name}" for name in written} <= set(lines)
    assert "no equation" in " ".join(explain_model(explained("blend").model, tmp_path))
    assert names(tmp_path) == {"notes.txt", "calculator.html"}


@pytest.mark.parametrize("edited", [False, True])
def test_a_users_file_is_never_overwritten(explained, tmp_path, edited):
    if edited:
        explain_model(explained("additive").model, tmp_path)
    (tmp_path / "equation.py").write_text("mine")
    before = {name: (tmp_path / name).read_bytes() for name in names(tmp_path)}
    with pytest.raises(UserError, match=r"(?s)equation\.py was .*Nothing was overwritten"):
        explain_model(explained("splines").model, tmp_path)
    assert {name: (tmp_path / name).read_bytes() for name in names(tmp_path)} == before


def test_a_file_in_place_of_the_folder_is_refused(explained):
    model = explained("additive").model
    with pytest.raises(UserError, match="is a file"):
        explain_model(model, model)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("knn", "patients' own rows"), ("svm_rbf", "patients' own rows"), ("random_forest", "no equation")],
)
def test_other_models_are_refused_with_the_reason(name, reason, tmp_path):
    with pytest.raises(UserError, match=reason):
        explain_model(FIXTURES / "format-1" / f"{name}.model", tmp_path / "out")
    assert not (tmp_path / "out").exists()
