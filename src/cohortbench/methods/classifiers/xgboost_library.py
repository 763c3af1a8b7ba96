"""XGBoost through its stable C API.

Its Python package imports scikit-learn, pandas and SciPy for wrappers that go unused here, which would add
over a second to every job.
"""

import ctypes
import json
import sys
import weakref
from collections.abc import Mapping
from ctypes import byref, c_char_p, c_float, c_uint64, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.odds import logit
from cohortbench.methods.sums import Tree

_PREDICTION = (
    '{"type": %d, "training": false, "iteration_begin": 0, "iteration_end": 0, "strict_shape": false, '
)
_PREDICTION += '"cache_id": 0, "missing": NaN}'


@cache
def _library() -> ctypes.CDLL:
    """A wheel keeps it inside the package, and conda beside the interpreter."""
    package = find_spec("xgboost")
    folders = [*((package and package.submodule_search_locations) or ()), sys.prefix, sys.base_prefix]
    for file in (Path(folder, "lib", f"libxgboost.{kind}") for folder in folders for kind in ("so", "dylib")):
        if file.exists():
            library = ctypes.CDLL(str(file))
            library.XGBGetLastError.restype = c_char_p
            return library
    raise ModuleNotFoundError("XGBoost is not installed.", name="xgboost")


def _call(function: str, *arguments: Any) -> None:
    if getattr(_library(), function)(*arguments):
        raise RuntimeError(_library().XGBGetLastError().decode())


def _interface(array: np.ndarray) -> bytes:
    """Valid while the array lives."""
    return json.dumps(
        {key: array.__array_interface__[key] for key in ("data", "shape", "typestr", "version")}
    ).encode()


def _nested(tree: Mapping[str, Any], node: int) -> Tree:
    left, right, value = (tree[key][node] for key in ("left_children", "right_children", "split_conditions"))
    return (
        value if left < 0 else (tree["split_indices"][node], value, _nested(tree, left), _nested(tree, right))
    )


class Rows:
    """A DMatrix. `info` has a value per row under XGBoost's own names, such as label and weight.

    A column whose `levels` are above 0 holds codes. It becomes an indicator for each, blank where it is not
    1.
    """

    def __init__(self, x: Floats, levels: Ints | None = None, /, **info: np.ndarray | None) -> None:
        self.handle, x, how = c_void_p(), np.ascontiguousarray(x), b'{"missing": NaN, "nthread": 1}'
        if levels is None:
            _call("XGDMatrixCreateFromDense", _interface(x), how, byref(self.handle))
        else:
            ends, coded = levels.clip(min=1).cumsum(), levels > 0
            places, single = (
                np.tile((ends - levels.clip(min=1)).astype(np.uint32), (len(x), 1)),
                x.astype(np.float32),
            )
            places[:, coded] += np.nan_to_num(x[:, coded]).astype(np.uint32)
            single[:, coded] = single[:, coded] * 0 + 1
            parts = np.arange(len(x) + 1, dtype=np.uint64) * x.shape[1], places.ravel(), single.ravel()
            _call(
                "XGDMatrixCreateFromCSR", *map(_interface, parts), c_uint64(ends[-1]), how, byref(self.handle)
            )
        weakref.finalize(self, _library().XGDMatrixFree, self.handle)
        for name, values in info.items():
            if values is not None:
                single = np.ascontiguousarray(values, np.float32)
                _call("XGDMatrixSetInfoFromInterface", self.handle, name.encode(), _interface(single))


class Booster:
    """On one thread, as cores go to workers."""

    def __init__(self, settings: Mapping[str, object], *rows: Rows) -> None:
        self.handle = c_void_p()
        handles = (c_void_p * len(rows))(*(each.handle for each in rows))
        _call("XGBoosterCreate", handles, c_uint64(len(rows)), byref(self.handle))
        weakref.finalize(self, _library().XGBoosterFree, self.handle)
        self._set({"nthread": 1, **settings})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        booster = cls({})
        _call("XGBoosterLoadModelFromBuffer", booster.handle, content, c_uint64(len(content)))
        booster._set({"nthread": 1})
        return booster

    def to_bytes(self, form: bytes = b"ubj") -> bytes:
        size, content = c_uint64(), c_void_p()
        _call(
            "XGBoosterSaveModelToBuffer", self.handle, b'{"format": "%b"}' % form, byref(size), byref(content)
        )
        return ctypes.string_at(content, size.value)

    def written_out(self) -> tuple[float, list[Tree]]:
        """The margin at which every row starts, and the trees that add to it, for rows without blanks."""
        learner = self._learner()
        base = np.array(float(learner["learner_model_param"]["base_score"].strip("[]")))
        start = np.log(base) if learner["objective"]["name"] == "survival:cox" else logit(base)
        return float(start), [_nested(tree, 0) for tree in learner["gradient_booster"]["model"]["trees"]]

    def gains(self, width: int) -> Floats:
        """The fall in loss over all the splits on each column."""
        found = np.zeros(width)
        for tree in self._learner()["gradient_booster"]["model"]["trees"]:
            splits = np.array(tree["left_children"]) >= 0
            found += np.bincount(tree["split_indices"], splits * tree["loss_changes"], width)
        return found

    def _learner(self) -> dict[str, Any]:
        return json.loads(self.to_bytes(b"json"))["learner"]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.to_bytes(),)

    def boost(self, rows: Rows, rounds: range) -> None:
        for round_ in rounds:
            _call("XGBoosterUpdateOneIter", self.handle, round_, rows.handle)

    def first(self, rounds: int) -> Self:
        """A booster of the first rounds alone, which holds no training rows."""
        part = object.__new__(type(self))
        part.handle = c_void_p()
        _call("XGBoosterSlice", self.handle, 0, rounds, 1, byref(part.handle))
        weakref.finalize(part, _library().XGBoosterFree, part.handle)
        return part

    def predict_rows(self, rows: Rows, margin: bool = False) -> Floats:
        """For rows that the booster was made with, only the latest trees need computing."""
        return self._predicted("XGBoosterPredictFromDMatrix", rows.handle, (_PREDICTION % margin).encode())

    def predict(self, x: Floats, margin: bool = False) -> Floats:
        if not len(x):
            return np.empty(0)
        x = np.ascontiguousarray(x)
        return self._predicted(
            "XGBoosterPredictFromDense", _interface(x), (_PREDICTION % margin).encode(), None
        )

    def _predicted(self, function: str, *request: Any) -> Floats:
        shape, dimensions, values = ctypes.POINTER(c_uint64)(), c_uint64(), ctypes.POINTER(c_float)()
        _call(function, self.handle, *request, byref(shape), byref(dimensions), byref(values))
        return np.frombuffer(ctypes.string_at(values, 4 * shape[0]), np.float32).astype(np.float64)

    def _set(self, settings: Mapping[str, object]) -> None:
        for name, value in settings.items():
            _call("XGBoosterSetParam", self.handle, name.encode(), str(value).encode())
