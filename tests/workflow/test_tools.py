"""Snakemake's own tools work on the workflow."""

from tests.runs import Project, write_cohort


def test_lint_dry_run_dag_and_report(tmp_path):
    write_cohort(tmp_path / "own.csv")
    datasets = {"own": {"path": "own.csv", "outcome": "died"}}
    project = Project(tmp_path, {"datasets": datasets, "studies": {"main": {"datasets": "own"}}})
    assert "good condition" in project.run("--lint")
    assert "cells" in project.run("--dry-run")
    assert "digraph" in project.run("--dag")
    assert not project.results.exists()
    project.run()
    project.run("--report", "provenance.html")
    assert "report.html" in (tmp_path / "provenance.html").read_text()
