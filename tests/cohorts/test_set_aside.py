"""Rows that are set aside for testing have no say in what is fitted."""

import numpy as np
import pandas as pd
import pytest

from cohortbench.engine.weighing import weights_of
from tests.cohorts.registry import notes, read, refusal, saved, values

ROWS = {"rows": {"column": "part", "develop": "dev"}}
TIMED = {"time": "years", "horizon": 5}
OWN, TEST = np.arange(400), np.arange(400, 800)


def table():
    random = np.random.default_rng(0)
    x = random.normal(size=800).round(2)
    death, lost = random.exponential(8 * np.exp(-x / 2)), random.uniform(3, 20, 800)
    return pd.DataFrame(
        {
            "x": x,
            "crp": random.gamma(2, 9, 800).round(2),
            "stage": random.choice(["A", "B"], 800),
            "vessels": random.integers(0, 2, 800),
            "assay": 1,
            "wave": random.uniform(0, 50, 800).round(2),
            "part": np.repeat(["dev", "test"], 400),
            "years": np.minimum(death, lost).round(3),
            "died": (death < lost).astype(int),
        }
    )


def fitted_on(cohort):
    censoring = [(each.name, each.nominal) for each in cohort.censoring_by]
    groups = None if cohort.groups is None else cohort.groups[OWN].tolist()
    return cohort.columns, cohort.x[OWN].tobytes(), groups, censoring, weights_of(cohort, OWN).values.tolist()


CHANGES = {
    "a new level": lambda test: test.assign(stage=np.resize(["A", "B", "C"], 400)),
    "a third number": lambda test: test.assign(vessels=np.resize([0, 1, 2], 400)),
    "a constant varies": lambda test: test.assign(assay=np.resize([1, 2], 400)),
    "a time of entry": lambda test: test.assign(wave=300 - 15 * test.years),
    "copies of development rows": lambda test: pd.concat([test[:200], table()[:200].assign(part="test")]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_changing_test_rows_changes_nothing_that_is_fitted(change, tmp_path):
    before = table()
    after = pd.concat([before[:400], CHANGES[change](before[400:])])
    one, other = (read(saved(tmp_path, each), ROWS, **TIMED) for each in (before, after))
    assert one.names == ["x", "crp", "stage", "vessels", "wave"]
    assert fitted_on(one) == fitted_on(other)


@pytest.mark.parametrize(("unreached", "kept"), [(OWN, False), (TEST, True)])
def test_only_development_rows_show_that_a_level_never_reaches_the_horizon(unreached, kept, tmp_path):
    frame = table()
    frame.loc[unreached[:100], ["stage", "years", "died"]] = "C", 1.0, 0
    if not kept:
        frame.loc[TEST[:100], "stage"] = "C"
    assert ("stage" in read(saved(tmp_path, frame), ROWS, **TIMED).names) == kept


def test_a_level_that_only_test_rows_have_is_read_as_for_new_patients(tmp_path):
    frame = table()
    frame.loc[TEST[:30], "stage"] = "C"
    cohort = read(saved(tmp_path, frame), ROWS, **TIMED)
    assert np.isnan(values(cohort, "stage")).nonzero()[0].tolist() == TEST[:30].tolist()
    assert "In 30 test rows, 'stage' is not a level" in notes(cohort)
    frame.loc[[0, 1], "stage"] = "D"
    assert set(values(read(saved(tmp_path, frame), ROWS, **TIMED), "stage")[[0, 1, *TEST[:30]]]) == {2}


@pytest.mark.parametrize(("cell", "said"), [("high", "'high' in row 702"), (9999, "code for unknown")])
def test_a_fault_in_a_test_row_still_stops(cell, said, tmp_path):
    frame = table().astype({"crp": object})
    frame.loc[700, "crp"] = cell
    assert said in refusal(saved(tmp_path, frame), ROWS, **TIMED)
