"""Everything in a study's folder apart from scores.csv, and the page that links the studies."""

from pathlib import Path

from cohortbench.analysis.results import read_study
from cohortbench.plan.files import write_whole
from cohortbench.plan.plan import Plan
from cohortbench.plan.studies import Study


def write_study(plan: Plan, study: Study) -> list[Path]:
    """Returns the files written."""
    read_study(plan, study)
    files = [plan.results / study.name / name for name in ("summary.json", "report.html")]
    for path in files:
        write_whole(path, "{}")
    return files
