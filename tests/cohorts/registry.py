"""A made-up registry, and short ways to load files."""

import numpy as np
import pandas as pd
import pytest

from cohortbench.cohorts.load import load
from cohortbench.config.datasets import Dataset
from cohortbench.config.protocol import Validation
from cohortbench.config.strict import parse
from cohortbench.errors import UserError
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.sources import resolve


def registry(rows=80, seed=0):
    random = np.random.default_rng(seed)
    age = random.integers(30, 90, rows)
    return pd.DataFrame(
        {
            "age": age,
            "creat": np.where(random.random(rows) < 0.1, np.nan, random.uniform(0.5, 3, rows).round(2)),
            "sex": random.choice(["female", "male"], rows),
            "smoker": random.choice(["Never", "Former", "None"], rows),
            "killip": random.integers(1, 5, rows),
            "died": np.where(random.random(rows) < (age - 20) / 100, "Yes", "No"),
        }
    )


def saved(folder, table, name="patients.csv"):
    path = folder / name
    content = table.to_csv(index=False) if isinstance(table, pd.DataFrame) else table
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def source_of(path, name="registry", **settings):
    dataset = parse(Dataset, {"path": path.name, "outcome": "died", **settings})
    return resolve(name, {name: dataset}, path.parent)


def loaded(source, validation=None, external=()):
    scheme = parse(Validation, validation or {})
    return load(CohortSpec(source, scheme.time, scheme.site, scheme.rows, tuple(external)))


def read(path, validation=None, external=(), **settings):
    return loaded(source_of(path, **settings), validation, external)


def refusal(path, validation=None, external=(), **settings):
    with pytest.raises(UserError) as caught:
        read(path, validation, external, **settings)
    return str(caught.value)


def values(cohort, name):
    return cohort.x[:, cohort.names.index(name)]


def notes(cohort):
    return " ".join(cohort.notes)


def assert_same(one, other):
    assert one.x.tobytes() == other.x.tobytes()
    assert one.y.tolist() == other.y.tolist()
    assert [column.kind for column in one.columns] == [column.kind for column in other.columns]
