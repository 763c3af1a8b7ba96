"""What makes a cell stale."""

from cohortbench.plan import keys
from cohortbench.plan.choices import choose


def test_upgrading_a_library_that_an_own_class_imports_changes_its_key(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("from neighbour import Model\n")
    (tmp_path / "neighbour.py").write_text("import lightgbm\n")
    own, built_in = choose("classifier", "mine:Model"), choose("classifier", "logistic")

    def with_lightgbm(version):
        monkeypatch.setattr(keys, "version", {"lightgbm": version}.get)
        return [keys.method_key(choice, tmp_path) for choice in (own, built_in)]

    before, after = with_lightgbm("4.5"), with_lightgbm("4.6")
    assert before[0] != after[0]
    assert before[1] == after[1]
