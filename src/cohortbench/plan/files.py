"""Writing files whole or not at all, and hashing what a result depends on."""

import hashlib
import json
import uuid
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cohortbench.plan.home import PACKAGE

PARTIAL = ".partial"


def write_whole(path: Path, content: bytes | str) -> None:
    """Write under a unique name, then rename: a reader, a kill or a full disk never meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def digest(*parts: object) -> str:
    """A short, stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def code_digest(patterns: Iterable[str]) -> str:
    """A hash of the package's files that match glob patterns such as "engine/*.py"."""
    return digest([_matching_digests(pattern) for pattern in patterns])


@cache
def _matching_digests(pattern: str) -> list[str]:
    paths = [path for path in PACKAGE.glob(pattern) if path.is_file() and "__pycache__" not in path.parts]
    if not paths:
        raise FileNotFoundError(f"No file of the package matches {pattern}")
    return [file_digest(path) for path in sorted(paths)]
