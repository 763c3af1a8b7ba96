"""Repeated patients, copied rows, and the rows that validation sets aside."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.cohorts.registry import notes, read, refusal, registry, saved, source_of, values

TABLE = registry()
PAIRS = np.arange(80) // 2
DAYS = pd.Series(pd.date_range("2020-01-01", periods=80))
MARCH = {"time": {"column": "seen", "from": "2020-03-01"}}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("patient_id", PAIRS * 7),
        ("child_id", PAIRS * 7),
        ("k", PAIRS + 1),
        ("k", [f"P{n:03}" for n in PAIRS]),
    ],
)
def test_a_repeated_id_stops_the_run_until_it_is_the_group(name, cells, tmp_path):
    path = saved(tmp_path, TABLE.assign(**{name: cells}))
    assert f"group: {name}" in refusal(path)
    cohort = read(path, group=name)
    assert cohort.groups.tolist() == PAIRS.tolist() and name not in cohort.names


def test_neither_dropping_a_patient_id_nor_a_finer_group_hides_its_repeats(tmp_path):
    path = saved(tmp_path, TABLE.assign(patient_id=PAIRS, stay=np.arange(80), family=PAIRS // 2))
    assert "group: patient_id" in refusal(path, drop=["patient_id", "family"])
    assert "group: patient_id" in refusal(path, group="stay")
    assert read(path, group="family").groups.max() == 19


def test_rows_without_an_id_are_separate_patients(tmp_path):
    cohort = read(saved(tmp_path, TABLE.assign(who=[None, None, *PAIRS[2:]])), group="who")
    assert cohort.groups[:4].tolist() == [0, 1, 2, 2]


def test_a_few_duplicates_are_counted_and_many_stay_together(tmp_path):
    few = read(saved(tmp_path, pd.concat([TABLE, TABLE[:2]])))
    assert few.groups is None and "2 rows" in notes(few)
    events = np.flatnonzero(TABLE.died == "Yes")
    oversampled = pd.concat([TABLE, TABLE.iloc[events]])
    assert read(saved(tmp_path, oversampled)).groups.tolist() == [*range(80), *events]
    renumbered = oversampled.assign(who=np.r_[PAIRS, 100 + np.arange(len(events))])
    assert read(saved(tmp_path, renumbered), group="who").groups.tolist() == [*PAIRS, *PAIRS[events]]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y 14:05", "%d%b%Y", "%Y%m%d"])
def test_validation_by_time_tests_from_the_date_on(form, tmp_path):
    cohort = read(saved(tmp_path, TABLE.assign(seen=DAYS.dt.strftime(form))), MARCH)
    assert cohort.partition.codes.tolist() == [0] * 60 + [1] * 20
    assert "seen" not in cohort.names


def test_ambiguous_or_broken_dates_are_not_guessed(tmp_path):
    path = saved(tmp_path, TABLE.assign(seen=["01/02/2020", "02/04/2020", "04/02/2020", "01/01/2020"] * 20))
    assert "`date_format`" in refusal(path, MARCH)
    assert read(path, MARCH, date_format="%d/%m/%Y").partition.codes.tolist() == [0, 1, 0, 0] * 20
    broken = saved(tmp_path, TABLE.assign(seen=["2020-02-30", *DAYS.astype(str)[1:]]))
    assert "'2020-02-30' in row 2" in refusal(broken, MARCH)


def test_no_patient_is_on_both_sides(tmp_path):
    path = saved(tmp_path, TABLE.assign(who=[*range(75), *range(5)], seen=DAYS, site=["a"] * 40 + ["b"] * 40))
    for validation in (MARCH, {"site": "site"}, {"rows": {"column": "site", "develop": "a"}}):
        cohort = read(path, validation, group="who")
        assert cohort.groups.tolist() == list(range(75))
        assert len(cohort.partition.codes) == len(cohort.outcome_values.codes) == len(cohort.x) == 75
        assert "5 rows of patients" in notes(cohort)


def test_rows_are_picked_by_a_column_and_a_test_set_needs_both_outcomes(tmp_path):
    path = saved(tmp_path, TABLE.assign(late=(TABLE.died == "No") & (np.arange(80) > 60)))
    cohort = read(path, {"rows": {"column": "killip", "develop": [1, 2], "test": 4}})
    assert cohort.partition.codes.tolist() == (TABLE.killip[TABLE.killip != 3] == 4).tolist()
    assert "'test' has no events" in refusal(path, {"rows": {"column": "late", "test": True}})
    assert "Unknown value" in refusal(path, {"rows": {"column": "killip", "test": 9}})


def external(folder, table, **settings):
    return [source_of(saved(folder, table, "other.csv"), "other", **settings)]


def test_an_external_file_is_aligned_by_name_and_level(tmp_path):
    other = registry(seed=1).replace({"Former": "pipe"})[lambda table: table.smoker != "pipe"]
    theirs = other.assign(smoker=["pipe", *other.smoker[1:].str.upper()], age=[-99, *other.age[1:]], extra=1)
    theirs = theirs.rename(columns={"died": "status", "sex": "SEX"}).iloc[:, ::-1]
    cohort = read(saved(tmp_path, TABLE), external=external(tmp_path, theirs, outcome="status"), missing=-99)
    assert cohort.partition.names == ("development", "other")
    np.testing.assert_array_equal(values(cohort, "smoker")[80:], [np.nan, *(other.smoker[1:] == "None") + 1])
    np.testing.assert_array_equal(values(cohort, "age")[80:], [np.nan, *other.age[1:]])
    assert cohort.y[80:].tolist() == (other.died == "Yes").tolist()
    assert "In 1 row, 'smoker' is not a level" in notes(cohort)


@pytest.mark.parametrize(
    ("theirs", "cause"),
    [
        (registry(seed=1).drop(columns=["age", "sex"]), "lacks the predictors 'age', 'sex'"),
        (registry(seed=1).replace({"male": "H", "female": "D"}), "'sex' is coded 'D', 'H'"),
        (pd.concat([registry(seed=1), TABLE[:12]]), "12 of its 92 rows repeat"),
        (registry(seed=1).assign(died="No"), "No row has the event"),
        (registry(seed=1).assign(who=np.arange(77, 157)), "shares 3 patients"),
    ],
)
def test_an_external_file_that_is_no_fair_test_stops_the_run(theirs, cause, tmp_path):
    path = saved(tmp_path, TABLE.assign(who=np.arange(80)))
    assert cause in refusal(path, external=external(tmp_path, theirs), group="who")


def test_coarse_columns_may_match_by_chance(tmp_path):
    coarse = ["sex", "smoker", "killip", "died"]
    cohort = read(saved(tmp_path, TABLE[coarse]), external=external(tmp_path, registry(seed=1)[coarse]))
    assert len(cohort.y) == 160 and cohort.groups is None


@pytest.mark.parametrize("name", ["Chart No", "Hosp. No", "Patient Ref", "UR number", "N° patient"])
def test_a_repeated_record_number_stops_the_run(name, tmp_path):
    numbers = np.random.default_rng(0).choice(10**7, 40, replace=False)
    assert f"`group: {name}`" in refusal(saved(tmp_path, TABLE.assign(**{name: numbers[PAIRS]})))


def test_repeated_names_are_one_patient_unless_an_id_tells_them_apart(tmp_path):
    table = TABLE.assign(Name=[f"{'ABCDEFGH'[pair % 8]}. {'Lmnop'[pair // 8]}son" for pair in PAIRS])
    assert "`group: Name`" in refusal(saved(tmp_path, table))
    assert read(saved(tmp_path, table.assign(mrn=np.arange(80)))).groups is None


def test_a_few_unit_numbers_are_wards(tmp_path):
    assert "Unit No" in read(saved(tmp_path, TABLE.assign(**{"Unit No": PAIRS % 7}))).names


def test_patients_in_both_files_stop_the_run_without_group(tmp_path):
    path = saved(tmp_path, TABLE.assign(patient_id=np.arange(1, 81)))
    later = external(tmp_path, registry(seed=1).assign(patient_id=np.arange(71, 151)))
    assert "shares 10 patients" in refusal(path, external=later)
    renumbered = external(tmp_path, registry(seed=1).assign(patient_id=np.arange(1, 81)))
    assert "cannot show whether they share patients" in notes(read(path, external=renumbered))


def test_an_external_outcome_is_taken_at_the_same_horizon(tmp_path):
    days = np.where((TABLE.died == "Yes") & (PAIRS < 20), 100, 500)
    path, other = saved(tmp_path, TABLE.assign(days=days)), registry(seed=1)
    theirs = np.where((other.died == "Yes") & (PAIRS < 10), 100, 500)
    cohort = read(path, external=external(tmp_path, other.assign(days=theirs)), time="days", horizon=365)
    assert cohort.y[80:].tolist() == (theirs == 100).tolist()
    cohort = read(path, external=external(tmp_path, other, outcome_at_horizon=True), time="days", horizon=365)
    assert "the state at the horizon" in notes(cohort)


def test_an_external_column_in_other_units_is_named(tmp_path):
    path, other = saved(tmp_path, TABLE), registry(seed=1)
    assert "units" not in notes(read(path, external=external(tmp_path, other)))
    converted = external(tmp_path, other.assign(creat=other.creat * 88.4))
    assert re.search(
        r"'creat' seems to be in other units.* 66 to 260, but from 0.7 to 2.9",
        refusal(path, external=converted),
    )
    assert (
        len(read(path, external=external(tmp_path, other.assign(creat=other.creat * 88.4), keep="creat")).y)
        == 160
    )
