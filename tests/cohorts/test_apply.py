import json

import numpy as np
import pytest

from cohortbench.cohorts.apply import predictors_of, read_patients
from cohortbench.errors import UserError
from tests.cohorts.registry import loaded, registry, saved, source_of

TABLE = registry()


def read_predictors(path, columns, reading):
    return predictors_of(read_patients(path, columns, reading), columns, reading, path.name)


@pytest.fixture
def model(tmp_path):
    TABLE.to_excel(tmp_path / "old.xlsx", sheet_name="2023", index=False)
    source = source_of(tmp_path / "old.xlsx", sheet=2023, missing=-99, range={"age": [0, 120]})
    return loaded(source), json.loads(source.settings.reading.model_dump_json())


def test_new_patients_read_as_the_development_rows_did(model, tmp_path):
    cohort, reading = model
    TABLE.drop(columns="died").iloc[:, ::-1].rename(columns=str.upper).to_excel(tmp_path / "new.xlsx")
    x, notes = read_predictors(tmp_path / "new.xlsx", cohort.columns, reading)
    np.testing.assert_array_equal(x, cohort.x)
    assert notes == []


def test_one_patient_with_codes_impossible_values_and_an_unseen_level(model, tmp_path):
    cohort, reading = model
    path = saved(tmp_path, "age,creat,sex,smoker,killip\n250,-99, MALE,pipe,2\n")
    x, notes = read_predictors(path, cohort.columns, reading)
    np.testing.assert_array_equal(x, [[np.nan, np.nan, 1, np.nan, 2]])
    assert "1 value of 'age'" in notes[0] and "1 cell of 'smoker'" in notes[1]


def test_absent_columns_and_stray_text_are_refused(model, tmp_path):
    cohort, reading = model
    with pytest.raises(UserError, match="'age', 'killip'"):
        read_predictors(saved(tmp_path, TABLE.drop(columns=["age", "killip"])), cohort.columns, reading)
    with pytest.raises(UserError, match="'old' in row 2"):
        read_predictors(saved(tmp_path, TABLE[:1].assign(age="old")), cohort.columns, reading)


def test_ids_can_be_written_back_as_they_were(model, tmp_path):
    cohort, reading = model
    ids = ["007", "7", "1e3", "ab", "AB"]
    records = read_patients(
        saved(tmp_path, TABLE[:5].assign(mrn=ids).to_csv() + "\n"), cohort.columns, reading
    )
    assert [records.columns["mrn"].text(row) for row in range(len(records))] == ids


def test_a_column_coded_another_way_is_refused_not_imputed(model, tmp_path):
    cohort, reading = model
    path = saved(tmp_path, TABLE.replace({"male": "M", "female": "F"}))
    with pytest.raises(UserError, match="'sex' is coded 'F', 'M', but 'female', 'male'"):
        read_predictors(path, cohort.columns, reading)
