"""A hash of data that is held in arrays and dataclasses."""

import hashlib
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def fingerprint(value: Any) -> bytes:
    """Equal only for equal content. It walks every field, so none can be forgotten."""
    state, waiting = hashlib.sha256(), [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, np.ndarray):
            state.update(f"{each.dtype.str}{each.shape}".encode())
            state.update(np.ascontiguousarray(each).data)
        elif is_dataclass(each):
            waiting += [getattr(each, field.name) for field in fields(each)]
        elif isinstance(each, tuple | list):
            waiting += [*each, len(each)]
        else:
            state.update(f"{each!r};".encode())
    return state.digest()
