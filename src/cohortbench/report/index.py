"""The page that links the studies, and the verdict that a run ends with. Imports no numerical library."""

import json
from pathlib import Path
from typing import Any

from cohortbench.plan.files import write_whole
from cohortbench.plan.plan import Plan
from cohortbench.plan.studies import Study

ANSWERS_PRINTED = 2  # which pipeline, and whether it beats the simple alternatives


def write_index(plan: Plan) -> Path:
    from cohortbench.report.templating import page  # a run that stops at scores.csv is spared Jinja

    studies = [(study, _summary(plan, study)) for study in plan.studies.values()]
    write_whole(path := plan.results / "index.html", page("index.html", studies=studies))
    return path


def verdict_lines(plan: Plan, study: Study) -> list[str]:
    lines = []
    for dataset, entry in _summary(plan, study).items():
        if sentences := [*entry["headline"], *entry["verdict"][:ANSWERS_PRINTED]]:
            lines += [f"{dataset}: {sentences[0]}", *(f"  {sentence}" for sentence in sentences[1:])]
    return lines


def _summary(plan: Plan, study: Study) -> dict[str, Any]:
    return dict(json.loads((plan.results / study.name / "summary.json").read_bytes()))
