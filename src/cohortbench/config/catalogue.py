"""The public cohorts that need no entry under `datasets`. The facts are in catalogue.yaml."""

from functools import cache
from pathlib import Path

import yaml

from cohortbench.config.datasets import Dataset
from cohortbench.config.strict import Strict


class Download(Strict):
    url: str
    file: str  # inside the archive, if the address is one
    folder: str  # its place under COHORTBENCH_DATA and the cache
    sha256: str
    also: tuple[str, ...] = ()  # the SHA-256 of other genuine copies
    values: str | None = None  # where the bytes may differ from copy to copy: the digest of the cells


class Entry(Strict):
    title: str
    credit: str
    rows: int
    columns: int
    files: tuple[str, ...] = ()  # in data/; several are pooled, and told apart by a `site` column
    download: Download | None = None
    header: str = ""  # the column names of a file that has none
    dropped: dict[str, tuple[str, ...]] = {}  # noqa: RUF012  (why: which columns)
    distinct: dict[str, int] = {}  # noqa: RUF012  (the number of values in a column that studies split by)
    settings: Dataset

    @property
    def reasons(self) -> dict[str, str]:
        return {column: reason for reason, columns in self.dropped.items() for column in columns}

    @property
    def dataset(self) -> Dataset:
        return self.settings.model_copy(update={"drop": tuple(self.reasons)})


@cache
def catalogue() -> dict[str, Entry]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    entries = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {name: Entry.model_validate(entry) for name, entry in entries.items()}
