"""Every method with options small enough to run thousands of times."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from cohortbench.outcomes import FollowUp
from cohortbench.specs import REGISTRY
from cohortbench.specs.choices import choose

SMALL = {
    "trees": 10,
    "rounds": 3,
    "epochs": 2,
    "units": 4,
    "maps": 2,
    "dense_layers": 1,
    "max_iterations": 10,
    "bags": 3,
    "population": 6,
    "generations": 2,
    "runs": 12,
}


def small_options(axis, name):
    options = {}
    for key, option in REGISTRY[axis][name].options.items():
        if key in SMALL:
            options[key] = SMALL[key]
        elif option.kind == "method" and option.default not in (None, *option.words):
            options[key] = small_entry(option.axis, option.default)
        elif option.kind == "methods":
            options[key] = [small_entry(option.axis, step) for step in option.default]
    return options


def small_entry(axis, entry):
    name, given = (entry, {}) if isinstance(entry, str) else next(iter(entry.items()))
    return {name: {**given, **small_options(axis, name)}}


def tiny(axis, name, **options):
    cell = {"classifier": choose("classifier", "logistic"), "resampling": choose("resampling", "none")}
    return choose(axis, {name: small_options(axis, name) | options}).within(cell)


def installed(spec):
    return all(map(find_spec, spec.imports))


def every(*axes, able=None, outcome=None):
    """Parametrise a test over (axis, name), or over the names of a single axis."""
    cases = [
        pytest.param(
            *((axis, name) if len(axes) > 1 else (name,)),
            marks=pytest.mark.skipif(not installed(spec), reason=f"needs the extra '{spec.extra}'"),
        )
        for axis in axes
        for name, spec in REGISTRY[axis].items()
        if able in (None, *spec.abilities) and outcome in (None, *spec.outcomes)
    ]
    return pytest.mark.parametrize(("axis", "name") if len(axes) > 1 else "name", cases)


def suited(table, name):
    """With follow-up, some of it ended by a competing event, for a classifier that needs it."""
    if "binary" in REGISTRY["classifier"][name].outcomes:
        return table
    time = np.linspace(0.1, 1, len(table)).round(1)
    status = np.where(table.y, 1, 2 * (np.arange(len(table)) % 7 == 0))
    return replace(table, outcome=FollowUp.of(np.where(status, time, 1 + time), status))
