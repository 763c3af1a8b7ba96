"""Fitted values as a JSON tree and named arrays, so that loading a model runs none of the file's code."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cohortbench.methods.base import Fitted
from cohortbench.plan.errors import UserError

Arrays = dict[str, NDArray[Any]]
_METHODS = "cohortbench.methods"
_PLAIN_KINDS = "biufU"  # flags, whole numbers, floats and text; never Python objects


def pack(value: Any) -> tuple[dict[str, Any], Arrays]:
    """A `Fitted` value, or a tuple or mapping of them, as strict JSON and the arrays that it names."""
    arrays: dict[int, tuple[str, NDArray[Any]]] = {}
    root = _packed(value, arrays)
    named = dict(arrays.values())
    return {"root": root, "checksum": _checksum(root, named)}, named


def unpack(tree: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    """The value that `pack` was given. `arrays` must hold the arrays that it returned, and no others."""
    try:
        loaded = dict(arrays)
        # Compiled code does not check indices, so damage must be found before anything is scored.
        if _checksum(tree["root"], loaded) != tree["checksum"]:
            raise ValueError("its content does not match its checksum")
        return _unpacked(tree["root"], loaded)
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
            kind = type(value)
            if not _is_built_in(kind):
                raise UserError(
                    "A pipeline with your own class cannot be saved, because loading it would run code. "
                    "Fit it in Python instead, or choose a cell with built-in methods only."
                )
            state = {name: _packed(item, arrays) for name, item in value.state().items()}
            return {"class": kind.__name__, "module": kind.__module__, "state": state}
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
        case {"class": str(name), "module": str(module), "state": dict(state)}:
            return _class(module, name).restore({key: _unpacked(item, arrays) for key, item in state.items()})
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


def _class(module: str, name: str) -> type[Fitted]:
    """A built-in `Fitted` class. Only this package's method modules are ever imported to find it."""
    for attempt in range(2):
        for kind in _descendants(Fitted):
            if (kind.__module__, kind.__name__) == (module, name) and _is_built_in(kind):
                return kind
        if attempt or module not in _method_modules():
            break
        try:
            import_module(module)
        except ModuleNotFoundError as error:
            raise UserError(f"This model needs the library '{error.name}', which is not installed.") from None
    raise ValueError(f"{module}:{name} is not one of cohortbench's model classes")


def _descendants(kind: type[Fitted]) -> Iterator[type[Fitted]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)


def _is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("cohortbench.") and not kind.__module__.startswith(f"{_METHODS}.own.")


def _method_modules() -> set[str]:
    folder = Path(__file__).parent
    paths = (path.relative_to(folder).with_suffix("") for path in folder.rglob("[!_]*.py"))
    return {".".join([_METHODS, *path.parts]) for path in paths}


def _checksum(root: Any, arrays: Arrays) -> str:
    state = hashlib.sha256(json.dumps(root, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        if array.dtype.kind not in _PLAIN_KINDS:
            raise ValueError(f"{name} is not an array of numbers or text")
        state.update(f"{name} {array.dtype.str} {array.shape}".encode())
        state.update(array.tobytes())
    return state.hexdigest()
