"""Telling Snakemake which jobs are due.

A job's declared output is a receipt, `<job>-<key>-<generation>.json`, that lists the files it wrote. The key
hashes all that the job depends on. The generation goes up when a listed file is gone or changed, or a cell
failed. So a job is due exactly when its receipt does not exist, and no file's age decides anything.
"""

import json
import os
import zlib
from collections.abc import Iterable
from pathlib import Path

from cohortbench.store.layout import RECEIPTS
from cohortbench.store.writing import write_whole


class Receipts:
    def __init__(self, results: Path) -> None:
        self._results = results
        self._latest: dict[str, int] = {}
        for path in (results / RECEIPTS).glob("*-*-*.json"):
            name, _, generation = path.stem.rpartition("-")
            if generation.isdigit():
                self._latest[name] = max(int(generation), self._latest.get(name, 0))

    def wanted(self, job: str, key: str) -> str:
        """The name of the receipt that still holds, or else of the one to make."""
        name = f"{job}-{key}"
        generation = self._latest.get(name)
        if generation is None:
            return f"{name}-0"
        return f"{name}-{generation + (not self._holds(f'{name}-{generation}'))}"

    def _holds(self, name: str) -> bool:
        complete, files = read_receipt(receipt_path(self._results, name))
        return complete and all(unchanged(f"{self._results}/{file}", mark) for file, mark in files.items())


def receipt_path(results: Path, name: str) -> Path:
    return results / RECEIPTS / f"{name}.json"


def write_receipt(results: Path, name: str, files: Iterable[Path], complete: bool = True) -> None:
    marks = {}
    for path in files:
        status = path.stat()
        marks[path.relative_to(results).as_posix()] = status.st_size, status.st_ctime_ns, _checksum(path)
    write_whole(receipt_path(results, name), json.dumps({"format": 2, "complete": complete, "files": marks}))


def read_receipt(path: Path) -> tuple[bool, dict[str, list[int]]]:
    """Whether the job left nothing undone, and the size, time and checksum of each file that it wrote."""
    try:
        receipt = json.loads(path.read_bytes())
        return receipt["complete"], receipt["files"]
    except (OSError, ValueError, KeyError, TypeError):
        return False, {}


def unchanged(path: str, mark: list[int]) -> bool:
    """A file that anything has touched, as in a copied folder, is read to see whether its bytes have changed.

    No program can set the time of last change back, as it can that of modification.
    """
    size, time, checksum = mark
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of 20,000 files would double a no-op run's work
        return status.st_size == size and (status.st_ctime_ns == time or _checksum(Path(path)) == checksum)
    except OSError:
        return False


def retire_earlier(results: Path, name: str) -> None:
    """Remove the same job's other receipts, whose files this one has replaced."""
    current = receipt_path(results, name)
    for receipt in current.parent.glob(f"{name.split('-')[0]}-*.json"):
        if receipt != current:
            receipt.unlink()


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 22):
            checksum = zlib.crc32(block, checksum)
    return checksum
