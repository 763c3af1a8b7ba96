"""The page that links the studies, and the verdict lines that a run ends with. Imports no numerical library."""

from pathlib import Path

from cohortbench.plan.files import write_whole
from cohortbench.plan.plan import Plan
from cohortbench.plan.studies import Study


def write_index(plan: Plan) -> Path:
    write_whole(path := plan.results / "index.html", "")
    return path


def verdict_lines(plan: Plan, study: Study) -> list[str]:
    return []
