"""JSON files that end in a checksum of themselves, so that damage is noticed and never read as a result."""

import json
import math
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cohortbench.store.writing import write_whole

SEAL = b' "checksum": "%08x"\n}\n'


def write_sealed(path: Path, content: Mapping[str, Any]) -> None:
    """A key to a line, and a line to each item of a list of records. NaN is written as null."""
    lines = []
    for key, value in content.items():
        records = isinstance(value, list) and value and isinstance(value[0], dict)
        text = "[\n  " + ",\n  ".join(map(_json, value)) + "\n ]" if records else _json(value)
        lines.append(f' "{key}": {text},\n')
    body = ("{\n" + "".join(lines)).encode()
    write_whole(path, body + SEAL % zlib.crc32(body))


def read_sealed(path: Path, since: int = 0) -> dict[str, Any] | None:
    """The content, or None if the file is absent, damaged or older than `since` (in nanoseconds)."""
    try:
        if since and path.stat().st_mtime_ns < since:
            return None
        text = path.read_bytes()
    except OSError:
        return None
    body = text[: -len(SEAL % 0)]
    return json.loads(text) if text == body + SEAL % zlib.crc32(body) else None


def _json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        return json.dumps(_plain(value), ensure_ascii=False, default=str)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
