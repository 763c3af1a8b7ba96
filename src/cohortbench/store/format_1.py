"""Taking over a results folder of format 1, in which only receipts said what the workflow had written."""

import csv
import json
import zipfile
from contextlib import suppress
from pathlib import Path

from cohortbench.store.layout import INDEX, RECEIPTS
from cohortbench.store.ownership import Manifest, OwnedFolder, mark
from cohortbench.store.studies import SCORES, Owner, StudyFolder

_JOBS = {"scores.": "scores", "report.": "report", "end.all": "index"}


def take_over(results: Path) -> None:
    """Give its files the manifests that they lack. No file of a study or a cell is changed."""
    for prefix, kind in _JOBS.items():
        for receipt in sorted((results / RECEIPTS).glob(f"{prefix}*.json")):
            with suppress(ValueError, KeyError, TypeError):
                content = json.loads(receipt.read_bytes())
                if "format" not in content:
                    _adopt(
                        results,
                        kind,
                        {name: f"{size}-{crc}" for name, (size, _, crc) in content["files"].items()},
                    )
                    receipt.unlink()


def _adopt(results: Path, kind: str, marks: dict[str, str]) -> None:
    if INDEX in marks:
        OwnedFolder(results).record(kind, Manifest({INDEX: [marks[INDEX]]}))
    elif marks:
        study = next(iter(marks)).partition("/")[0]
        folder, rows = StudyFolder(results / study), _scores(results / study / SCORES)
        files = {name.partition("/")[2]: [each] for name, each in marks.items()}
        folder.record(kind, Manifest(files, ["format 1"], [row["file"] for row in rows if row.get("file")]))
        datasets = list(dict.fromkeys(row.get("dataset", "") for row in rows))
        folder.claim(Owner(None, study, datasets))
        for dataset in datasets:
            with (
                suppress(OSError, KeyError, zipfile.BadZipFile),
                zipfile.ZipFile(path := folder.path / f"{dataset}.model") as model,
            ):
                basis = [json.loads(model.read("model.json"))["about"]["data_digest"]]
                folder.record(
                    f"model {dataset}",
                    Manifest({path.name: [mark(path.read_bytes())]}, basis, replaceable=False),
                )


def _scores(path: Path) -> list[dict[str, str]]:
    with suppress(OSError, UnicodeError), path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))
    return []
