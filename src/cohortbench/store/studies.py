"""Which config each study's folder belongs to."""

import json
import os
import re
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from cohortbench.store.layout import CONFIGS
from cohortbench.store.ownership import MANIFESTS, OwnedFolder
from cohortbench.store.writing import write_whole

SCORES, REPORT, SUMMARY = "scores.csv", "report.html", "summary.json"
EXHIBITS = {"tables": (".csv", ".md", ".tex"), "figures": (".svg",)}


@dataclass(frozen=True)
class Owner:
    config: str | None  # relative to the results folder; None for a folder of format 1, which did not say
    study: str
    datasets: list[str]
    title: str = ""

    @classmethod
    def of(cls, results: Path, config: Path, study: str, datasets: list[str], title: str) -> "Owner":
        return cls(os.path.relpath(config, results), study, datasets, title)

    def yields_to(self, other: "Owner", results: Path) -> bool:
        """To the same config; or, if that is gone or renamed, to a study of one of the same datasets.

        A config from Python gets a new name with every edit.
        """
        gone = self.config is None or self.config.startswith(CONFIGS) or not (results / self.config).exists()
        alike = not self.datasets or bool(set(self.datasets) & set(other.datasets))
        return self.study == other.study and (self.config == other.config or (gone and alike))


@dataclass(frozen=True)
class StudyFolder(OwnedFolder):
    @property
    def owner(self) -> Owner | None:
        try:
            return Owner(**json.loads((self.path / MANIFESTS / "owner.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def claim(self, owner: Owner) -> None:
        if owner != self.owner:
            write_whole(self.path / MANIFESTS / "owner.json", json.dumps(asdict(owner)))

    def report_clashes(self) -> list[str]:
        """Only a finished report knows all its files.

        Until there is one, any file that could be one clashes.
        """
        names = [REPORT, SUMMARY]
        if not any(kind.endswith("report") for kind in self.manifests()):
            for folder, suffixes in EXHIBITS.items():
                files = (self.path / folder).glob("*")
                names += [f"{folder}/{file.name}" for file in files if file.suffix in suffixes]
        return self.clashes("report", [*names, *(f"{folder}/.any" for folder in EXHIBITS)])


def study_folders(results: Path) -> list[StudyFolder]:
    folders = (StudyFolder(file.parents[1]) for file in sorted(results.glob(f"*/{MANIFESTS}/owner.json")))
    return [folder for folder in folders if folder.owner]


def folder_for(results: Path, claimant: Owner, taken: list[str]) -> StudyFolder:
    """The claimant's own folder; else the study's name or, if that is another's, a longer one.

    `taken` are the names of the config's other studies.
    """
    owners = {folder.path.name: folder.owner for folder in study_folders(results)}
    ours = [name for name, owner in owners.items() if owner and owner.yields_to(claimant, results)]
    if ours:
        same = [name for name in ours if (owner := owners[name]) and owner.config == claimant.config]
        return StudyFolder(results / (same or ours)[0])
    stem = re.sub(r"\W+", "_", Path(claimant.config or "").stem)[:40]
    names = (claimant.study + (f"-{stem}" if at else "") + (f"-{at}" if at > 1 else "") for at in count())
    used = {name.casefold() for name in (*owners, *taken)}
    return StudyFolder(results / next(name for name in names if name.casefold() not in used))
