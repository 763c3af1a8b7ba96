import shutil

from cohortbench.commands.prune import prune_results
from tests.runs import Project, write_cohort


def test_prune_lists_then_removes_only_what_the_workflow_wrote_and_no_study_uses(tmp_path):
    write_cohort(tmp_path / "own.csv")
    search = {"genetic": {"population": 6, "generations": 2}}
    studies = {"main": {"datasets": "own"}, "old": {"datasets": "hepatitis", "selectors": [search]}}
    project = Project(
        tmp_path, {"datasets": {"own": {"path": "own.csv", "outcome": "died"}}, "studies": studies}
    )
    project.run("scores")
    results, old = project.results, project.results / project.scores("old")[0]["file"]
    mine = [old.with_name("my copy.json"), results / "old" / "notes.txt", results / "work/cohorts/mine.npz"]
    for path in mine:
        shutil.copy(old, path)
    del studies["old"]
    project.run("scores")

    def files():
        return {path for path in results.rglob("*") if path.is_file()}

    before = files()
    *listed, advice = prune_results([tmp_path / "my.yaml"], delete=False)
    assert "--delete" in advice
    assert files() == before

    prune_results([tmp_path / "my.yaml"], delete=True)
    assert before - files() == {results / name for name in listed}
    assert {old, old.with_suffix(".npz"), results / "old" / "scores.csv"} <= before - files()
    assert not (results / "work" / "selections").exists()
    assert set(mine) <= files()
    assert "Nothing to be done" in project.run("scores")
