"""Where a dataset's rows come from: the catalogue or a user's file."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from cohortbench.config.catalogue import Entry, catalogue
from cohortbench.config.datasets import Dataset
from cohortbench.digests import code_digest, digest, file_digest, folder_digest
from cohortbench.errors import ConfigError, unknown
from cohortbench.home import HOME
from cohortbench.limits import check_size

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data")

_NO_EFFECT_ON_CELLS = {"path", "cohort", "title", "labels", "subgroups", "scores"}


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    title: str  # for reports
    credit: str  # empty for a user's file
    public: bool  # a catalogue cohort, whose counts need no masking
    data_digest: str  # SHA-256 of the user's file, or the catalogue's declared digest
    fit_key: str  # the data, every setting that can change a cell, and the code that reads it
    key: str  # the same, plus the settings that only analysis uses
    rows: int  # rough, for batching
    columns: int
    needs_download: bool
    settings: Dataset = field(default_factory=Dataset)  # the catalogue's and the user's together
    paths: tuple[Path, ...] = ()  # none for a download
    entry: Entry | None = None  # of a catalogue cohort


def resolve(name: str, datasets: Mapping[str, Dataset], base: Path) -> Source:
    """The source of a dataset that a study names. Paths are relative to `base`, the config's folder."""
    given = datasets.get(name)
    if given and given.path:
        return _own_file(name, given, base / Path(given.path).expanduser())
    cohort = given.cohort if given and given.cohort else name
    if cohort in catalogue():
        return _from_catalogue(name, catalogue()[cohort], given)
    if given is None:
        raise ConfigError(unknown("dataset", name, dict.fromkeys([*datasets, *catalogue()])))
    mistake = unknown("catalogue cohort", cohort, catalogue())
    if given.cohort:
        raise ConfigError(mistake, ("datasets", name, "cohort"))
    raise ConfigError(f"The key 'path' is required for your own file. {mistake}", ("datasets", name))


def joint_digest(digests: list[str]) -> str:
    """The `data_digest` of a source with these files."""
    return digests[0] if len(digests) == 1 else digest(digests)


def _from_catalogue(name: str, entry: Entry, changes: Dataset | None) -> Source:
    settings = entry.dataset.changed_by(changes) if changes else entry.dataset
    paths = tuple(HOME / "data" / file for file in entry.files)
    if lost := [path for path in paths if not path.is_file()]:
        raise ConfigError(f"The bundled file {lost[0]} is gone. Restore it, or install cohortbench again.")
    if entry.download:
        data = entry.download.values or entry.download.sha256
    else:
        data = joint_digest([file_digest(path) for path in paths])
    fit_key, key = _keys(data, entry.header, settings)
    return Source(
        name=name,
        title=settings.title or entry.title,
        credit=entry.credit,
        public=True,
        data_digest=data,
        fit_key=fit_key,
        key=digest(key, entry.title, entry.credit, entry.dropped),
        rows=entry.rows,
        columns=entry.columns,
        needs_download=entry.download is not None,
        settings=settings,
        paths=paths,
        entry=entry,
    )


def _own_file(name: str, settings: Dataset, path: Path) -> Source:
    try:
        check_file(path)
        data, rows, columns = _survey(path)
    except (ConfigError, OSError) as failure:
        message = f"Cannot read {path}: {failure.strerror}." if isinstance(failure, OSError) else str(failure)
        raise ConfigError(message, ("datasets", name, "path")) from None
    fit_key, key = _keys(data, path.suffix.lower(), settings)
    return Source(
        name=name,
        title=settings.title or name,
        credit="",
        public=False,
        data_digest=data,
        fit_key=fit_key,
        key=key,
        rows=rows,
        columns=columns,
        needs_download=False,
        settings=settings,
        paths=(path.absolute(),),
    )


def check_file(path: Path) -> None:
    """Refuse a file that is absent or too large, without opening it."""
    if path.is_dir():
        raise ConfigError(f"{path} is a folder. Name the file that holds the table.")
    if not path.is_file():
        neighbours = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
        close = get_close_matches(path.name, neighbours, n=1)
        raise ConfigError(f"There is no file {path}." + (f" Did you mean '{close[0]}'?" if close else ""))
    check_size(path.name, size=path.stat().st_size)


def _survey(path: Path) -> tuple[str, int, int]:
    """The SHA-256 of a file and its rough rows and columns, from one pass in constant memory."""
    hashed, lines, sample = hashlib.sha256(), 0, b""
    with path.open("rb") as stream:
        while block := stream.read(1 << 22):
            hashed.update(block)
            lines += block.count(b"\n") or block.count(b"\r")
            sample = sample or block
    if path.suffix.lower() not in TEXT_SUFFIXES:
        return hashed.hexdigest(), max(1, path.stat().st_size // 150), 30
    first = [re.sub(rb'"[^"]*"', b"", line) for line in sample.splitlines()[:20]] or [b""]
    separators = max(sorted(line.count(each) for line in first)[len(first) // 2] for each in b",;\t|")
    separators = separators or len(first[-1].split()) - 1
    check_size(path.name, rows=max(0, lines - 1), columns=separators + 1)
    return hashed.hexdigest(), max(1, lines - 1), max(1, separators)


@cache
def _reading_code() -> str:
    return digest(folder_digest("cohorts"), code_digest("cohorts.load"))


def _keys(data: str, layout: str, settings: Dataset) -> tuple[str, str]:
    deciding = settings.model_dump(mode="json", exclude=_NO_EFFECT_ON_CELLS)
    fit_key = digest(data, layout, deciding, _reading_code())
    rest = settings.model_dump(mode="json", include=_NO_EFFECT_ON_CELLS - {"path", "cohort"})
    return fit_key, digest(fit_key, rest, [*settings.subgroups, *settings.scores])
