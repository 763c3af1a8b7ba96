"""The page that links every study of a results folder, and the verdict that a run ends with.

Imports no numerical library.
"""

import json
from pathlib import Path
from typing import Any

from cohortbench.store.layout import INDEX
from cohortbench.store.ownership import OwnedFolder
from cohortbench.store.studies import SCORES, SUMMARY, StudyFolder, study_folders


def write_index(results: Path, first: list[StudyFolder]) -> list[Path]:
    """The studies of other configs come after the `first` ones."""
    from cohortbench.report.page.templating import page  # a run that stops at scores.csv is spared Jinja

    folders = [
        each for each in dict.fromkeys([*first, *study_folders(results)]) if (each.path / SCORES).is_file()
    ]
    html = page("index.html", studies=[(each.path.name, each.owner, _summary(each)) for each in folders])
    return OwnedFolder(results).publish("index", {INDEX: html.encode()})


def verdict_lines(folder: StudyFolder) -> list[str]:
    lines = []
    for dataset, entry in _summary(folder).items():
        if sentences := entry["headline"]:
            lines += [f"{dataset}: {sentences[0]}", *(f"  {sentence}" for sentence in sentences[1:])]
    return lines


def _summary(folder: StudyFolder) -> dict[str, Any]:
    """Empty where the study has no report of its present scores."""
    current = SUMMARY in folder.untouched("report")
    return dict(json.loads((folder.path / SUMMARY).read_bytes())) if current else {}
