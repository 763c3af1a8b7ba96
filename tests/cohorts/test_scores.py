import numpy as np
import pandas as pd
import pytest

from cohortbench.cohorts.clinical_scores import compute
from cohortbench.cohorts.readers import read_records
from cohortbench.config.clinical_scores import Score
from cohortbench.config.datasets import Reading
from cohortbench.config.strict import parse
from cohortbench.errors import ConfigError, UserError
from tests.cohorts.registry import read, registry, saved

PATIENTS = pd.DataFrame(
    {
        "age": [64, 65, 75, 80],
        "BP [mmHg]": [100, 99, 140, None],
        "pulse": [100, 101, 60, 60],
        "killip": ["I", "II", "IV", "I"],
        "weight": [67, 66, 80, 80],
        "dm": ["no", "yes", None, "no"],
        "htn": [1, 1, 2, 1],
        "wall": ["inferior", "Anterior", "other", "other"],
        "hours": [4, 5, 1, 1],
    }
)


def scored(**settings):
    records = read_records(PATIENTS.to_csv(index=False).encode(), "a.csv", Reading())
    return compute(parse(Score, settings), records)


def test_timi_for_stemi_matches_a_hand_count_at_every_boundary():
    items = {
        **{"age": "age", "history": "dm or htn == 2", "systolic": "`BP [mmHg]`", "heart_rate": "pulse"},
        **{"killip": "killip", "weight": "weight", "anterior": "wall == 'anterior'", "hours": "hours"},
    }
    values, note = scored(score="timi_stemi", items=items)
    np.testing.assert_array_equal(values, [0, 2 + 1 + 3 + 2 + 2 + 1 + 1 + 1, 3 + 1 + 2, np.nan])
    assert note == "An item is missing in 1 row; those are not scored."
    assert scored(score="timi_stemi", items=items, blanks="zero")[0][3] == 3


def test_a_partial_score_says_what_it_lacks():
    values, note = scored(
        score="timi_nstemi", items={"age": "age", "risk_factors": "htn + 1", "markers": "hours > 4"}
    )
    assert values.tolist() == [0, 2, 2, 1]
    assert "3 of 7 items" in note and "aspirin" in note


def test_points_formulas_and_columns():
    points = {"65 <= age < 80": 2, "wall in ['other', 'inferior'] and not pulse > 90": 0.5}
    assert scored(points=points)[0].tolist() == [0, 2, 2.5, 0.5]
    expected = np.log(PATIENTS.age) - np.maximum(PATIENTS.hours, 2) ** 2 / 3
    np.testing.assert_allclose(scored(formula="log(AGE) - max(hours, 2) ** 2 / 3")[0], expected)
    assert scored(column="weight", higher="safer")[0].tolist() == [-67, -66, -80, -80]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"score": "albi", "items": {"bilirubin": "age", "albumin": "hours"}}, "albumin in g/L"),
        ({"points": {"htn": 1}}, "not coded yes/no"),
        ({"points": {"wall == 'anteror'": 1}}, "Did you mean 'Anterior'"),
        ({"formula": "2 * wieght"}, "Did you mean 'weight'"),
        ({"formula": "2 * wall"}, "used as a number"),
        ({"formula": "age + 9 ** 9 ** 9"}, "No row"),
    ],
)
def test_a_wrong_unit_coding_or_name_is_reported(settings, cause):
    with pytest.raises(UserError, match=cause):
        scored(**settings)


@pytest.mark.parametrize(
    "text", ["open('x')", "age.real", "age[0]", "(lambda: age)()", "age +", "1", "log(age, 2)"]
)
def test_only_arithmetic_and_conditions_are_formulas(text):
    with pytest.raises(ConfigError):
        parse(Score, {"formula": text})


def test_scores_and_subgroups_may_use_dropped_columns(tmp_path):
    table = registry()
    cohort = read(
        saved(tmp_path, table), drop="age", scores={"Age": "age"}, subgroups=["sex", {"age": [75, 65]}]
    )
    assert cohort.scores[0].values.tolist() == table.age.tolist()
    assert cohort.subgroups["sex"].names == ("female", "male")
    assert cohort.subgroups["age"].names == ("under 65", "65 to under 75", "75 or more")
    assert cohort.subgroups["age"].codes.tolist() == ((table.age >= 65) * 1 + (table.age >= 75)).tolist()
