import uuid

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cohorts.registry import notes, read, refusal, registry, saved, values

TABLE = registry()
RANDOM = np.random.default_rng(5)
SPARSE = RANDOM.choice(np.arange(100_000, 900_000), 80, replace=False)


def test_listed_codes_are_missing_everywhere_or_in_one_column(tmp_path):
    table = TABLE.assign(age=[-99, 0, *TABLE.age[2:]], killip=[0, "-99.0", *TABLE.killip[2:]])
    cohort = read(saved(tmp_path, table), missing=[-99, {"Age": 0}])
    assert np.isnan(values(cohort, "age")).nonzero()[0].tolist() == [0, 1]
    np.testing.assert_array_equal(values(cohort, "killip")[:2], [0, np.nan])


def test_stray_text_in_numbers_names_column_rows_and_values(tmp_path):
    path = saved(tmp_path, TABLE.assign(creat=["low", 1.5, "12 mg", *TABLE.creat[3:]]))
    assert "'creat' holds numbers" in refusal(path)
    assert "'low' in row 2, '12 mg' in row 4" in refusal(path)
    assert read(path, missing=["low", "12 MG"]).columns[1].kind == "numeric"


@pytest.mark.parametrize(
    "cells",
    [
        [f"{value} mg" for value in TABLE.age],
        [f"{value}%" for value in TABLE.age],
        ["negative"] * 50 + list(range(30)),
    ],
    ids=["units", "per cent", "mostly a word"],
)
def test_a_measurement_that_is_mostly_text_is_no_category(cells, tmp_path):
    assert "'troponin' holds numbers" in refusal(saved(tmp_path, TABLE.assign(troponin=cells)))


def test_bands_and_stages_are_categories(tmp_path):
    table = TABLE.assign(band=["<40", "40-59", "60-79", "80+"] * 20, stage=["1", "2", "3a", "4"] * 20)
    assert "`nominal` or `ordinal`" in refusal(saved(tmp_path, table))
    cohort = read(saved(tmp_path, table), nominal="stage")
    assert [column.levels for column in cohort.columns[-2:]] == [
        ("40-59", "60-79", "80+", "<40"),
        ("1", "2", "4", "3a"),
    ]


def test_two_values_are_nominal_and_y_is_yes(tmp_path):
    cohort = read(saved(tmp_path, TABLE.assign(dose=[10, 2.5] * 40, flag=["Y", "no", " yes", "N"] * 20)))
    assert (cohort.columns[-2].kind, cohort.columns[-2].levels) == ("nominal", ("2.5", "10"))
    assert values(cohort, "flag").tolist() == [1, 0] * 40


def test_ordinal_range_and_always_keep(tmp_path):
    path = saved(tmp_path, TABLE.assign(age=[250, *TABLE.age[1:]]))
    ordinal = ["killip", {"smoker": ["none", "never", "former", "current"]}]
    cohort = read(path, ordinal=ordinal, range={"age": [None, 120]}, always_keep=["age", "SEX"])
    assert cohort.columns[3].levels == ("None", "Never", "Former", "current")
    assert (
        values(cohort, "smoker").tolist() == TABLE.smoker.map({"None": 0, "Never": 1, "Former": 2}).tolist()
    )
    assert [column.kind for column in cohort.columns[3:]] == ["ordinal", "ordinal"]
    assert [column.always_keep for column in cohort.columns] == [True, False, True, False, False]
    assert np.isnan(values(cohort, "age")[0]) and "1 value of 'age'" in notes(cohort)
    assert "does not list every value of 'smoker'" in refusal(path, ordinal={"smoker": ["Never", "Former"]})
    assert "Give the order of 'smoker'" in refusal(path, ordinal=["smoker"])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n", np.arange(80)),
        ("k", RANDOM.permutation(80) + 1001),
        ("k", np.sort(SPARSE)),
        ("k", np.r_[np.sort(SPARSE[:30]), np.sort(SPARSE[30:])]),
        ("PatientID", SPARSE),
        ("MRN", SPARSE),
        ("Sample #", SPARSE),
        ("k", [f"AB-{number}" for number in SPARSE]),
        ("k", [f"1234567890123{number}" for number in SPARSE]),
        ("k", [str(uuid.UUID(bytes=RANDOM.bytes(16))) for _ in range(80)]),
    ],
)
def test_an_identifier_is_no_predictor_even_when_rows_are_sorted_by_outcome(name, cells, tmp_path):
    cohort = read(saved(tmp_path, TABLE.sort_values("died").assign(**{name: cells})))
    assert cohort.left_out == {name: "an identifier"}
    assert name not in cohort.names


def test_distinct_whole_numbers_are_a_predictor_and_keep_overrules_the_guess(tmp_path):
    cohort = read(
        saved(tmp_path, TABLE.assign(platelets=SPARSE, rank=np.arange(80), NO=TABLE.age)), keep="rank"
    )
    assert cohort.names[-3:] == ["platelets", "rank", "NO"]


def test_a_hospital_id_is_a_category(tmp_path):
    cohort = read(saved(tmp_path, registry(200).assign(hospital_id=np.arange(200) % 25)))
    assert (cohort.columns[-1].kind, cohort.groups) == ("nominal", None)


def test_dates_free_text_and_constants_are_left_out_with_the_reason(tmp_path):
    days = pd.Series(pd.to_datetime("2021-01-01") + pd.to_timedelta(RANDOM.integers(0, 9, 80), unit="D"))
    forms = ["%Y-%m-%d", "%d/%m/%Y %H:%M", "%d-%b-%y", "%Y%m%d", "%B %d, %Y"]
    dates = {f"d{at}": days.dt.strftime(form) for at, form in enumerate(forms)}
    dates["AdmissionDate"] = 44197 + days.dt.day
    remarks = [f"Seen by the team, {uuid.UUID(int=int(number)).hex[-5:]} said" for number in SPARSE]
    cohort = read(saved(tmp_path, TABLE.assign(**dates, remark=remarks, unit="ICU", nothing=None)))
    assert cohort.left_out == dict.fromkeys(dates, "a date") | {
        "remark": "free text or codes with too many values",
        "unit": "constant",
        "nothing": "empty",
    }


def test_every_problem_comes_at_once_with_the_nearest_name(tmp_path):
    table = TABLE.assign(creat=["12 mg", *TABLE.creat[1:]], patient=np.arange(80) // 2, copy=TABLE.died)
    message = refusal(saved(tmp_path, table), drop=["agee"], subgroups=["sx"])
    assert "has 5 problems" in message
    for part in ("Did you mean 'age'", "Did you mean 'sex'", "'12 mg'", "group: patient", "'copy' gives"):
        assert part in message


def test_one_column_only_words_and_more_columns_than_rows(tmp_path):
    assert read(saved(tmp_path, TABLE[["age", "died"]])).x.shape == (80, 1)
    words = read(saved(tmp_path, TABLE[["sex", "smoker", "died"]]))
    assert words.x.shape == (80, 2) and words.groups is None
    wide = pd.DataFrame(RANDOM.normal(size=(12, 600))).assign(died=[1, 0, 0, 0] * 3)
    assert read(saved(tmp_path, wide)).x.shape == (12, 600)
    assert "No predictor is left" in refusal(saved(tmp_path, TABLE[["died"]]))


@given(st.permutations(range(6)), st.randoms(use_true_random=False))
def test_order_of_rows_and_columns_and_letter_case_change_no_value(tmp_path_factory, order, random):
    folder = tmp_path_factory.mktemp("order")
    rows = np.random.default_rng(random.getrandbits(16)).permutation(80)
    table = TABLE.replace({"Never": random.choice(["NEVER", "never"])}).iloc[rows, order]
    plain, moved = read(saved(folder, TABLE)), read(saved(folder, table))
    assert moved.y.tolist() == plain.y[rows].tolist()
    for name in plain.names:
        np.testing.assert_array_equal(values(moved, name), values(plain, name)[rows])
