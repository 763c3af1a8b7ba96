"""Tables and reference files that many tests need."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from cohortbench.methods.build import build
from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from cohortbench.specs.choices import choose

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "tests" / "fixtures"


def shared_file(relative):
    """A file from the folder of reference material beside the checkout, or a skip."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs {relative} from the reference folder, which is not part of the repository")
    return path


def make(axis, name, **options):
    return build(choose(axis, {name: options}))


def reference_table(name):
    """(column names, Table) of cleveland, hepatitis or thoracic, with levels in WEKA's order."""
    schema = json.loads(shared_file("reference/inputs/schema.json").read_text())[name]
    with shared_file(f"reference/inputs/{name}.csv").open() as stream:
        names, *rows = csv.reader(stream)

    def coded(column, text):
        return (
            np.nan if not text else float(text) if schema[column] == "numeric" else schema[column].index(text)
        )

    values = np.array(
        [[coded(column, text) for column, text in zip(names, row, strict=True)] for row in rows]
    )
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
