"""Tables and reference files that many tests need."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cohortbench.methods.build import build
from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from cohortbench.specs.choices import choose

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
REFERENCE = FIXTURES / "reference"
# Each bundled cohort's outcome column, and the values of it that WEKA and R were given as the event.
EVENTS = {"cleveland": ("num", {"1", "2", "3", "4"}), "hepatitis": ("class", {"1"})}


def shared_file(relative, why="which is not part of the repository"):
    """A file from the folder of reference material beside the checkout, or a skip."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs {relative} from the reference folder, {why}")
    return path


def make(axis, name, **options):
    return build(choose(axis, {name: options}))


def reference_file(relative, cohort=None):
    """What WEKA or R gave. No fixture describes the Thoracic patients, so their tests may skip."""
    if cohort == "thoracic":
        return shared_file(f"reference/{relative}", "as the repository holds no Thoracic patient")
    return REFERENCE / relative


def reference_json(relative, cohort=None):
    return json.loads(reference_file(relative, cohort).read_text())


def reference_schema(cohort):
    """For each column and then `event`: "numeric", or its levels in WEKA's order."""
    return reference_json("inputs/schema.json", cohort)[cohort]


def weka_out_of_fold(cohort):
    """Each row's `fold`, and its score from each of WEKA's classifiers."""
    return np.genfromtxt(reference_file(f"weka/oof_{cohort}.csv", cohort), delimiter=",", names=True)


def reference_rows(cohort):
    """The rows that WEKA and R were given, as text by column. A blank is empty."""
    if cohort not in EVENTS:
        return list(csv.DictReader(reference_file(f"inputs/{cohort}.csv", cohort).read_text().splitlines()))
    outcome, events = EVENTS[cohort]
    lines = (ROOT / "data" / f"{cohort}.csv").read_text().replace("?", "").splitlines()
    return [row | {"event": str(int(row[outcome] in events))} for row in csv.DictReader(lines)]


def reference_frame(cohort):
    """The same rows as a user would pass them, with `event` last."""
    schema = reference_schema(cohort)
    dtypes = {key: float if kind == "numeric" else pd.CategoricalDtype(kind) for key, kind in schema.items()}
    return pd.DataFrame(reference_rows(cohort))[list(schema)].replace("", np.nan).astype(dtypes)


def reference_table(cohort):
    """(column names, Table) of cleveland, hepatitis or thoracic, with levels in WEKA's order."""
    schema = reference_schema(cohort)
    names = list(schema)

    def coded(column, text):
        return (
            np.nan if not text else float(text) if schema[column] == "numeric" else schema[column].index(text)
        )

    values = np.array([[coded(column, row[column]) for column in names] for row in reference_rows(cohort)])
    levels = np.array([0 if schema[column] == "numeric" else len(schema[column]) for column in names[:-1]])
    return names[:-1], Table(
        values[:, :-1], Outcome(values[:, -1]), levels, np.zeros(len(levels), dtype=bool)
    )


def mixed_table(rows=120, noise=2, blanks=0.0, seed=0):
    """Columns 0 (numeric), 1 (three levels) and 2 (binary) carry signal; 3 is ordinal noise; then numbers."""
    random = np.random.default_rng(seed)
    coded = [random.integers(0, levels, rows) for levels in (3, 2, 4)]
    x = np.column_stack([random.normal(size=rows), *coded, random.normal(size=(rows, noise))])
    log_odds = 2 * x[:, 0] + 2.5 * (x[:, 1] == 1) + 2 * x[:, 2] - 3
    y = random.random(rows) < 1 / (1 + np.exp(-log_odds))
    x[random.random(x.shape) < blanks] = np.nan
    return Table(x, Outcome(y), np.array([0, 3, 2, 0] + [0] * noise), np.arange(4 + noise) == 3, seed)
