"""What a spec says about its method's code is true."""

import ast
import dataclasses
import sys

import pytest

from cohortbench.digests import DECIDING_NOTHING, imported_files
from cohortbench.home import PACKAGE
from cohortbench.methods.base import Classifier, Imputation, Resampling, Selector
from cohortbench.methods.build import build
from cohortbench.specs import REGISTRY
from cohortbench.specs.choices import choose
from cohortbench.specs.declare import GRID_AXES
from tests.methods.tiny import every

KINDS = {"selector": Selector, "classifier": Classifier, "resampling": Resampling, "imputation": Imputation}
PROMISED = {
    "selector": "none chi2 info_gain symmetrical_uncertainty relieff pca importance lvq rfe boruta cluster "
    "genetic forward backward backward_p chain",
    "classifier": "majority logistic logistic_spline elastic_net simple_logistic naive_bayes gaussian_nb knn "
    "svm_linear svm_rbf svm_poly svm_puk cart c45 random_forest xgboost mlp ann cnn lvq adaboost "
    "balanced_forest easy_ensemble",
    "resampling": "none rose smote oversample undersample class_weight metacost threshold adasyn "
    "borderline_smote tomek smote_enn",
}


@pytest.mark.parametrize("axis", PROMISED)
def test_every_promised_name_exists(axis):
    assert set(PROMISED[axis].split()) <= set(REGISTRY[axis])


@every(*KINDS)
def test_a_bare_name_builds_a_frozen_method_that_equals_its_twin(axis, name):
    choice = choose(axis, name).within({other: choose(other, next(iter(REGISTRY[other]))) for other in KINDS})
    method = build(choice)
    assert isinstance(method, KINDS[axis]) and {method} == {build(choice)}
    assert method.spec.abilities == choice.spec.abilities and method.spec.max_rows == choice.spec.max_rows
    with pytest.raises(dataclasses.FrozenInstanceError):
        method.anything = 1


@every(*KINDS)
def test_a_method_is_documented(axis, name):
    spec = REGISTRY[axis][name]
    assert spec.summary.endswith(".") and (spec.source or name in ("none", "chain"))
    assert all(option.help for option in spec.options.values())
    assert choose(axis, name).seconds(300, 13) > 0


@every("classifier")
def test_the_default_grid_holds_valid_options(name):
    candidates = build(choose("classifier", {name: {"tune": True, "calibrate": "platt"}})).candidates
    assert len(set(candidates)) == len(candidates) and (len(candidates) > 1) == bool(
        REGISTRY["classifier"][name].grid
    )


def imported(file):
    """The modules that a file imports anywhere, with `from a import b` as both a and a.b."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("axis", "name"),
    [(axis, name) for axis in KINDS for name in REGISTRY[axis]]
    + [(axis, "my_module:MyClass") for axis in GRID_AXES],
)
def test_a_methods_key_has_every_module_and_library_that_it_imports(axis, name):
    spec = choose(axis, name).spec
    files, libraries = imported_files([f"methods.{spec.target.split(':')[0]}"]), set()
    for file in files:
        for module in imported(file):
            libraries.add(module.partition(".")[0])
            path = PACKAGE.parent / (module.replace(".", "/") + ".py")
            assert (
                not path.exists() or path in files or module.removeprefix("cohortbench.") in DECIDING_NOTHING
            )
    # Help texts and cost models must refit nothing, so a method reads its limits from its spec.
    assert {file.name for file in files if file.parent.name == "specs"} <= {"choices.py"}
    always = {"cohortbench", "numpy", "scipy", "numba", "cachetools"}
    assert libraries - sys.stdlib_module_names <= {*always, *spec.imports}
