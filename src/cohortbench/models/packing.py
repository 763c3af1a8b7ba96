"""Fitted values as a JSON tree and named arrays, so that loading a model runs none of the file's code."""

import hashlib
import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cohortbench.errors import UserError
from cohortbench.methods.base import Fitted
from cohortbench.models.tags import class_of, tag_of

Arrays = dict[str, NDArray[Any]]
Upgrade = Callable[[Any, Arrays], tuple[Any, Arrays]]  # from the tree and arrays of an earlier format
_PLAIN_KINDS = "biufU"  # flags, whole numbers, floats and text; never Python objects


def pack(value: Any) -> tuple[dict[str, Any], Arrays]:
    """A `Fitted` value, or a tuple or mapping of them, as strict JSON and the arrays that it names."""
    arrays: dict[int, tuple[str, NDArray[Any]]] = {}
    root = _packed(value, arrays)
    named = dict(arrays.values())
    return {"root": root, "checksum": _checksum(root, named)}, named


def unpack(tree: Any, arrays: Mapping[str, NDArray[Any]], upgrade: Upgrade | None = None) -> Any:
    """The value that `pack` was given. `arrays` must hold the arrays that it returned, and no others."""
    try:
        loaded = dict(arrays)
        # Compiled code does not check indices, so damage must be found before anything is scored.
        if _checksum(tree["root"], loaded) != tree["checksum"]:
            raise ValueError("its content does not match its checksum")
        return _unpacked(*upgrade(tree["root"], loaded) if upgrade else (tree["root"], loaded))
    except UserError:
        raise
    except Exception as error:
        raise UserError(
            f"The model is damaged, or was saved by another version of cohortbench ({error}). Fit it again."
        ) from error


def _packed(value: Any, arrays: dict[int, tuple[str, NDArray[Any]]]) -> Any:
    def named(array: NDArray[Any]) -> str:
        # Members of an ensemble often hold the very same array, which is then saved once.
        return arrays.setdefault(id(array), (f"array{len(arrays)}", array))[0]

    match value:
        case Fitted():
            if (tag := tag_of(type(value))) is None:
                raise UserError(
                    "A pipeline with your own class cannot be saved, because loading it would run code. "
                    "Fit it in Python instead, or choose a cell with built-in methods only."
                )
            state = {name: _packed(item, arrays) for name, item in value.state().items()}
            return {"tag": tag, "state": state}
        case np.ndarray() if value.dtype.kind in _PLAIN_KINDS:
            return {"array": named(value)}
        case bytes() | bytearray():
            return {"bytes": named(np.frombuffer(value, dtype=np.uint8))}
        case np.generic():
            return _packed(value.item(), arrays)
        case float() if not math.isfinite(value):
            return {"float": repr(value)}
        case None | bool() | int() | float() | str():
            return value
        case tuple():
            return {"tuple": [_packed(item, arrays) for item in value]}
        case list():
            return [_packed(item, arrays) for item in value]
        case Mapping():
            return {"mapping": [[_packed(key, arrays), _packed(item, arrays)] for key, item in value.items()]}
    raise TypeError(f"A fitted value must be plain data, which {type(value).__name__} is not.")


def _unpacked(node: Any, arrays: Arrays) -> Any:
    match node:
        case {"tag": str(tag), "state": dict(state)}:
            return class_of(tag).restore({key: _unpacked(item, arrays) for key, item in state.items()})
        case {"array": str(name)}:
            return arrays[name]
        case {"bytes": str(name)}:
            return arrays[name].tobytes()
        case {"float": "nan" | "inf" | "-inf" as text}:
            return float(text)
        case None | bool() | int() | float() | str():
            return node
        case {"tuple": list(items)}:
            return tuple(_unpacked(item, arrays) for item in items)
        case list():
            return [_unpacked(item, arrays) for item in node]
        case {"mapping": list(pairs)}:
            return {_unpacked(key, arrays): _unpacked(item, arrays) for key, item in pairs}
    raise ValueError("it has an entry of an unknown kind")


def _checksum(root: Any, arrays: Arrays) -> str:
    state = hashlib.sha256(json.dumps(root, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        if array.dtype.kind not in _PLAIN_KINDS:
            raise ValueError(f"{name} is not an array of numbers or text")
        state.update(f"{name} {array.dtype.str} {array.shape}".encode())
        state.update(array.tobytes())
    return state.hexdigest()
