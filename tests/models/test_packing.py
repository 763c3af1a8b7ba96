import io
import json
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from cohortbench.errors import UserError
from cohortbench.methods import stages
from cohortbench.methods.base import Constant, Model, Selection
from cohortbench.methods.build import build
from cohortbench.methods.imputation.typical import impute
from cohortbench.models.packing import _checksum, pack, unpack
from cohortbench.models.tags import CLASSES, class_of, tag_of
from tests.methods.tiny import every, suited, tiny
from tests.support import make, mixed_table


def through_files(value):
    tree, arrays = pack(value)
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    stream.seek(0)
    return unpack(json.loads(json.dumps(tree, allow_nan=False)), np.load(stream, allow_pickle=False))


@every("classifier")
def test_a_loaded_model_gives_the_very_same_scores(name):
    table = suited(mixed_table(60, blanks=0.1), name)
    model = stages.fit_for_blanks(table, build(tiny("classifier", name)))
    assert np.array_equal(through_files(model).score(table.x), model.score(table.x))


@every("selector")
def test_a_loaded_selection_gives_the_very_same_columns(name):
    table = impute(mixed_table(60))[1]
    selection = stages.select(table, build(tiny("selector", name)))
    loaded = through_files(selection)
    assert np.array_equal(loaded.apply(table.x), selection.apply(table.x))


@pytest.mark.parametrize("how", ["platt", "isotonic"])
def test_calibration_is_saved_with_the_model(how):
    table = mixed_table(60)
    model = stages.fit(table, make("classifier", "svm_rbf", calibrate=how))
    assert np.array_equal(through_files(model).score(table.x), model.score(table.x))


def test_plain_values_keep_their_types():
    values = (None, True, 3, 0.1, np.inf, -np.inf, "é", b"\0\xff", (1, (2,)), [1], {"class": {4: "array"}})
    assert repr(through_files(values)) == repr(values) and np.isnan(through_files(np.float64("nan")))


def test_a_new_process_loads_a_model_without_importing_the_other_methods(tmp_path):
    table = mixed_table(60)
    model = stages.fit(table, make("classifier", "gaussian_nb"))
    tree, arrays = pack((model, table.x))
    (tmp_path / "tree.json").write_text(json.dumps(tree))
    np.savez(tmp_path / "arrays.npz", **arrays)
    code = (
        "import json, sys, numpy; from cohortbench.models.packing import unpack;"
        "model, x = unpack(json.load(open('tree.json')), numpy.load('arrays.npz'));"
        "print(model.score(x).tolist(), 'xgboost' in sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert run.stdout == f"{model.score(table.x).tolist()} False\n"


@dataclass(frozen=True, eq=False)
class Outsider(Model):
    def score(self, x):
        return x[:, 0]


@pytest.mark.parametrize(
    "tag", ["this:s", "pathlib:Path", f"{__name__}:Outsider", "methods.base:Skip", "Model"]
)
def test_only_tagged_classes_are_constructed_whatever_the_checksum(tag):
    root = {"tag": tag, "state": {}}
    with pytest.raises(UserError, match="damaged"):
        unpack({"root": root, "checksum": _checksum(root, {})}, {})
    assert "this" not in sys.modules


def test_every_tag_leads_to_its_class_and_back():
    assert [tag_of(class_of(tag)) for tag in CLASSES] == list(CLASSES)


@dataclass(frozen=True, eq=False)
class Renamed(Constant):
    pass


def test_a_class_that_moves_and_is_renamed_opens_what_it_saved(monkeypatch):
    saved = pack(Constant(0.25))
    assert "Constant" not in json.dumps(saved[0]) and "methods" not in json.dumps(saved[0])
    monkeypatch.setattr("cohortbench.arrays.Renamed", Renamed, raising=False)
    monkeypatch.setitem(CLASSES, "constant", "arrays:Renamed")
    assert vars(loaded := unpack(*saved)) == {"value": 0.25} and type(loaded) is Renamed


def test_damage_is_found_before_anything_is_scored():
    tree, arrays = pack(Selection(np.arange(3), scores=np.ones(3)))
    damaged = [
        (None, arrays),
        ([], arrays),
        ({"root": tree["root"]}, arrays),
        (json.loads(json.dumps(tree).replace("columns", "column")), arrays),
        (tree, {}),
        (tree, arrays | {"array0": np.array([0, 1, 99])}),
        (tree, arrays | {"array0": np.arange(3).astype(object)}),
    ]
    for each in damaged:
        with pytest.raises(UserError, match="damaged"):
            unpack(*each)


def test_a_model_with_other_fields_is_refused():
    root = pack(Constant(0.5))[0]["root"] | {"state": {"risk": 0.5}}
    with pytest.raises(UserError, match="another version"):
        unpack({"root": root, "checksum": _checksum(root, {})}, {})


def test_a_users_own_class_cannot_be_saved():
    model = stages.fit(mixed_table(), make("classifier", "sklearn.naive_bayes:GaussianNB"))
    with pytest.raises(UserError, match="your own class cannot be saved"):
        pack(model)
