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

from cohortbench.plan.files import write_whole

FOLDER = "work/receipts"


class Receipts:
    def __init__(self, results: Path) -> None:
        self._results = results
        self._latest: dict[str, int] = {}
        for path in (results / FOLDER).glob("*-*-*.json"):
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
    return results / FOLDER / f"{name}.json"


def write_receipt(results: Path, name: str, files: Iterable[Path], complete: bool = True) -> None:
    marks = {}
    for path in files:
        status = path.stat()
        marks[path.relative_to(results).as_posix()] = status.st_size, status.st_mtime_ns, _checksum(path)
    write_whole(receipt_path(results, name), json.dumps({"complete": complete, "files": marks}))


def read_receipt(path: Path) -> tuple[bool, dict[str, list[int]]]:
    """Whether the job left nothing undone, and the size, time and checksum of each file that it wrote."""
    try:
        receipt = json.loads(path.read_bytes())
        return receipt["complete"], receipt["files"]
    except (OSError, ValueError, KeyError, TypeError):
        return False, {}


def unchanged(path: str, mark: list[int]) -> bool:
    """A file whose time has changed, as in a copied folder, is read to see whether its bytes have."""
    size, time, checksum = mark
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of 20,000 files would double a no-op run's work
        return status.st_size == size and (status.st_mtime_ns == time or _checksum(Path(path)) == checksum)
    except OSError:
        return False


def untouched_files(results: Path, receipt: Path) -> list[Path]:
    """The files of a receipt that are still as the job wrote them, and so are the workflow's to remove."""
    listed = read_receipt(receipt)[1].items()
    inside = ((Path(f"{results}/{file}"), mark) for file, mark in listed if ".." not in file.split("/"))
    return [path for path, mark in inside if unchanged(str(path), mark)]


def retire_earlier(results: Path, name: str) -> None:
    """Remove what the same job wrote for another config and has not written again."""
    current = receipt_path(results, name)
    kept = {results / file for file in read_receipt(current)[1]}
    for receipt in current.parent.glob(f"{name.split('-')[0]}-*.json"):
        if receipt != current:
            for path in {*untouched_files(results, receipt), receipt} - kept:
                path.unlink()


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
