"""No impossible patient gets a risk, and no real one is refused."""

import json
import re
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from cohortbench.commands.fit import fit_and_save
from cohortbench.commands.predict import predict_file
from cohortbench.errors import UserError
from cohortbench.plan.plan import make_plan
from tests.cohorts.registry import notes, read, refusal, registry, saved, source_of, values
from tests.cohorts.test_exports import EXPORTS, PLAIN, SUITE
from tests.support import shared_file

TABLE = registry(200)


def fitted(folder, path, **settings):
    config = {
        "datasets": {"own": {"path": str(path), "outcome": "died"} | settings},
        "studies": {"main": {"datasets": "own"}},
    }
    fit_and_save(make_plan(config, folder), None, None, "none + logistic + none", folder / "my.model")
    return folder / "my.model"


def predicted(model, new, *arguments, **options):
    path = saved(model.parent, new, "new.csv") if isinstance(new, pd.DataFrame | str) else new
    predict_file(model, path, model.with_name("risks.csv"), *arguments, **options)
    return pd.read_csv(model.with_name("risks.csv"), dtype={"mrn": str, "warning": str}).fillna(
        {"warning": ""}
    )


def test_a_files_own_codes_give_the_risks_of_its_labels(tmp_path):
    model = fitted(tmp_path, EXPORTS / "labels_develop.sav")
    expected, as_codes = (
        predicted(model, EXPORTS / "labels_new.sav"),
        pd.read_csv(EXPORTS / "labels_new_as_codes.csv"),
    )
    assert predicted(model, EXPORTS / "labels_new_as_codes.csv").risk.tolist() == expected.risk.tolist()
    ones = as_codes.diabetes == 1
    assert predicted(model, as_codes[ones]).risk.tolist() == expected.risk[ones].tolist()
    with pytest.raises(UserError, match=r"'diabetes' is coded '0', '1', but '1 \(No\)', '2 \(Yes\)'"):
        predicted(model, as_codes[:3].assign(diabetes=as_codes.diabetes - 1))
    theirs = [source_of(EXPORTS / "labels_new_as_codes.csv", "other")]
    assert (
        values(read(EXPORTS / "labels_develop.sav", external=theirs), "diabetes")[240:].tolist()
        == (~ones).tolist()
    )


def test_labels_match_a_model_of_zeros_and_ones_or_of_raw_codes_and_ones_and_twos_match_no_words(tmp_path):
    expected = predicted(fitted(tmp_path, EXPORTS / "labels_develop.sav"), EXPORTS / "labels_new.sav").risk
    for coding in (PLAIN.diabetes, PLAIN.diabetes + 1):
        model = fitted(tmp_path, saved(tmp_path, PLAIN.assign(diabetes=coding)))
        assert predicted(model, EXPORTS / "labels_new.sav").risk.tolist() == pytest.approx(expected)
    model = fitted(tmp_path, saved(tmp_path, PLAIN.assign(diabetes=PLAIN.diabetes.map({0: "No", 1: "Yes"}))))
    with pytest.raises(UserError, match="'diabetes' is coded '1', '2'"):
        predicted(model, EXPORTS / "labels_new_as_codes.csv")


@pytest.mark.parametrize("settings", [{}, {"range": {"creatinine": [0.1, 15]}}])
def test_other_units_stop_with_both_ranges(settings, tmp_path):
    model, ranges = (
        fitted(tmp_path, EXPORTS / "units_develop.csv", **settings),
        r"'creatinine'.*\d+ to 1\d\d, but from 0\.\d+ to 1\.\d",
    )
    with pytest.raises(UserError, match=ranges):
        predicted(model, EXPORTS / "units_new_umol.csv")
    theirs = [source_of(EXPORTS / "units_new_umol.csv", "other")]
    assert re.search(ranges, refusal(EXPORTS / "units_develop.csv", external=theirs, **settings))


@pytest.mark.parametrize("factor", [0.1, 1 / 2.54, 2.2])
def test_smaller_factors_stop_too_until_the_user_has_checked(factor, tmp_path):
    model, new = fitted(tmp_path, EXPORTS / "units_develop.csv"), PLAIN.assign(sbp=PLAIN.sbp * factor)
    with pytest.raises(UserError, match="--same-units 'sbp'"):
        predicted(model, new)
    assert predicted(model, new, same_units=["sbp"]).risk.notna().all()


def test_an_impossible_patient_gets_no_risk_and_an_extreme_one_a_warning(tmp_path):
    table = PLAIN.assign(nodes=np.random.default_rng(0).geometric(0.3, 240) - 1)
    model, new = fitted(tmp_path, saved(tmp_path, table)), table[:20].astype(dict.fromkeys(table, object))
    new.loc[0, "age"], new.loc[1, "nodes"], new.loc[2, "nodes"], new.loc[3, "creatinine"] = 550, -99, 999, 90
    new.loc[4, new.columns[1:]] = None
    new.loc[5, "age"], new.loc[6, "creatinine"] = 112, 5.5
    risks = predicted(model, new)
    assert risks.risk.isna().tolist() == risks["class"].isna().tolist() == [True] * 5 + [False] * 15
    assert risks.warning[0].startswith("No risk: age = 550 is far outside the development range of")
    assert risks.warning[4] == "No risk: every predictor is blank"
    assert [text.split(" is outside")[0] for text in risks.warning[5:8]] == [
        "age = 112",
        "creatinine = 5.5",
        "",
    ]
    assert predicted(model, new[3:4]).risk.isna().all()


@pytest.mark.parametrize("settings", [{}, {"ordinal": "grade"}])
def test_an_unseen_grade_keeps_its_order(settings, tmp_path):
    grade = np.where(np.random.default_rng(0).random(240) < 0.6 + 0.35 * PLAIN.died, 3, 2)
    model = fitted(tmp_path, saved(tmp_path, PLAIN.assign(grade=grade)), **settings)
    risks = predicted(model, PLAIN.iloc[[0] * 4].assign(grade=[1, 2, 3, 99]))
    assert risks.risk[0] <= risks.risk[1] < risks.risk[2] and np.isnan(risks.risk[3])
    assert (risks.risk[0] < risks.risk[1]) == bool(settings)
    assert [bool(text) for text in risks.warning] == [True, False, False, True]


def test_new_patients_are_cleaned_as_the_development_rows_were(tmp_path):
    settings = {"missing": -99, "range": {"age": [0, 120]}, "recode": {"smoker": {"ex": "Former"}}}
    model = fitted(tmp_path, saved(tmp_path, TABLE), **settings)
    odd = predicted(
        model, "MRN,age,creat,SEX,smoker,killip\n007,250,-99, M.,pipe,2\n1e3,> 89,<0.6,F,EX,1\n", "mrn"
    )
    plain = predicted(model, "age;creat;sex;smoker;killip\n;;male;;2\n89;0,6;female;Former;1\n")
    assert odd.risk.tolist() == plain.risk.tolist() and odd.blanks.tolist() == [3, 0]
    assert odd.warning[0] == (
        "age = 250 is outside its `range`, and read as blank; smoker = pipe is not a level that the model "
        "knows, and read as blank"
    )
    assert model.with_name("risks.csv").read_text().startswith("row,risk,class,blanks,warning\n")


def test_ids_are_written_back_as_they_were_and_redcap_rows_are_joined(tmp_path):
    ids, model = ["007", "7", "1e3", "ab", "AB"], fitted(tmp_path, saved(tmp_path, TABLE))
    assert predicted(model, TABLE[:5].assign(mrn=ids), "mrn").mrn.tolist() == ids
    model = fitted(tmp_path, EXPORTS / "redcap_events.csv")
    assert predicted(model, EXPORTS / "redcap_events.csv", "record_id").record_id.tolist() == list(
        range(1, 241)
    )


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (TABLE.drop(columns=["age", "killip"]), "'age', 'killip'"),
        (TABLE[:1].assign(age="old"), "'old' in row 2"),
        (TABLE.replace({"male": "H", "female": "D"}), "'sex' is coded 'D', 'H', but 'female', 'male'"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(new, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        predicted(fitted(tmp_path, saved(tmp_path, TABLE)), new)


def test_a_model_holds_no_patients_extreme_and_no_rare_word(tmp_path):
    table = TABLE.assign(
        age=[117, *TABLE.age[1:]], creat=[9.87, *TABLE.creat[1:]], smoker=["zebra", "yak", *TABLE.smoker[2:]]
    )
    model = fitted(tmp_path, saved(tmp_path, table))
    described = json.dumps(json.loads(zipfile.ZipFile(model).read("model.json"))["columns"])
    assert not re.search(r"\b(117|9\.87|zebra|yak)\b", described)
    risks = predicted(model, table.iloc[[2, 2]].assign(smoker=["zebra", "emu"]))
    assert risks.risk[0] == risks.risk[1] and "one of the rare values" in risks.warning[0]


@pytest.mark.parametrize("name", SUITE)
def test_nearly_every_real_patient_gets_a_risk(name, tmp_path):
    table = pd.read_csv(shared_file(f"suite/{name}.csv"))
    for half in (0, 1):
        model = fitted(tmp_path, saved(tmp_path, table[table.half == half]), outcome="event")
        assert predicted(model, table[table.half != half]).risk.notna().mean() >= 0.995


def labelled(folder, table, **labels):
    pyreadstat.write_sav(table, folder / "labelled.sav", variable_value_labels=labels)
    return folder / "labelled.sav"


def test_a_code_of_one_is_not_taken_for_a_one_in_another_coding(tmp_path):
    model, new = fitted(tmp_path, saved(tmp_path, PLAIN)), PLAIN.assign(diabetes=PLAIN.diabetes + 1)
    words = {1: "Absent", 2: "Present"}
    with pytest.raises(UserError, match="'diabetes' is coded 'Absent', 'Present'"):
        predicted(model, labelled(tmp_path, new, diabetes=words))
    one = predicted(model, labelled(tmp_path, new[new.diabetes == 1][:1], diabetes=words))
    assert one.warning[0] == "diabetes = Absent is not a level that the model knows, and read as blank"
    with pytest.raises(UserError, match="'diabetes' is coded '1', '2'"):
        predicted(model, new[:2].assign(diabetes=[1, 2]))


def test_codes_are_told_from_labels_that_are_numbers_too(tmp_path):
    path = labelled(tmp_path, TABLE, killip={code: str(code - 1) for code in range(1, 5)})
    model = fitted(tmp_path, path)
    for new in (TABLE, TABLE.assign(killip=TABLE.killip - 1)):
        assert predicted(model, new).risk.tolist() == predicted(model, path).risk.tolist()


def test_many_patients_of_the_next_grade_are_scored_and_flagged(tmp_path):
    model = fitted(tmp_path, saved(tmp_path, PLAIN.assign(grade=[2, 3] * 120)), ordinal="grade")
    risks = predicted(model, PLAIN.assign(grade=1))
    assert risks.risk.notna().all() and risks.warning.str.contains("grade = 1").all()
    with pytest.raises(UserError, match="'grade' is coded '1', '2'"):
        predicted(model, PLAIN.assign(grade=[1, 2] * 120))


def test_haemoglobin_in_millimoles_stops(tmp_path):
    table = TABLE.assign(hb=np.random.default_rng(0).normal(13.5, 1.5, 200).round(1))
    with pytest.raises(UserError, match="'hb' seems to be in other units"):
        predicted(fitted(tmp_path, saved(tmp_path, table)), table.assign(hb=table.hb * 0.62))


def test_other_units_are_seen_in_a_column_that_is_mostly_zero(tmp_path):
    table = TABLE.assign(troponin=(TABLE.age - 65).clip(lower=0) / 100)
    with pytest.raises(UserError, match="'troponin' seems to be in other units"):
        predicted(fitted(tmp_path, saved(tmp_path, table)), table.assign(troponin=table.troponin * 1000))


def test_every_row_between_the_header_and_the_last_patient_gets_a_line(tmp_path):
    model = fitted(tmp_path, saved(tmp_path, PLAIN))
    rows = "age,sex,sbp,creatinine,diabetes\n,M,,,Yes\n,,,,\n60,F,120,1,0\n61,F,130,1,0\n,,,,\n"
    risks = predicted(model, rows)
    assert risks.row.tolist() == [2, 3, 4, 5] and risks.risk.isna().tolist() == [False, True, False, False]


def test_a_predictor_that_is_blank_throughout_is_named(tmp_path, capsys):
    predicted(fitted(tmp_path, saved(tmp_path, TABLE)), TABLE.assign(age=None))
    assert re.search("Blank in every row.*'age'", "".join(capsys.readouterr()))


def test_an_external_cohort_keeps_an_event_that_is_no(tmp_path):
    other = registry(100, seed=1)
    theirs = [source_of(saved(tmp_path, other, "other.csv"), "other")]
    cohort = read(saved(tmp_path, TABLE), external=theirs, positive="No")
    assert cohort.y[200:].tolist() == (other.died == "No").tolist()


def test_an_unsettled_code_stops_an_external_cohort(tmp_path):
    other = registry(100, seed=1)
    path = saved(tmp_path, other.assign(age=[999, 999, *other.age[2:]]), "other.csv")
    assert "`missing: {age: [999]}`" in refusal(saved(tmp_path, TABLE), external=[source_of(path, "other")])
    cohort = read(saved(tmp_path, TABLE), external=[source_of(path, "other", missing=999)])
    assert np.isnan(values(cohort, "age")[200:202]).all()


def test_an_external_cohort_that_shares_ids_under_any_name_is_pointed_out(tmp_path):
    ids = [f"K{each}" for each in range(5000, 5290)]
    other = saved(tmp_path, registry(100, seed=1).assign(v5=ids[190:]), "other.csv")
    cohort = read(saved(tmp_path, TABLE.assign(v5=ids[:200])), external=[source_of(other, "other")])
    assert "shares 10 values of the identifier 'v5'" in notes(cohort)


def test_a_remark_under_missing_is_not_readable_in_the_model_and_still_works(tmp_path):
    remarks = ["Refused, see Mrs Okafor", "haemolysed"]
    table = TABLE.assign(age=[*remarks, 999, *TABLE.age[3:]])
    model = fitted(tmp_path, saved(tmp_path, table), missing={"age": [remarks[0], 999], "*": remarks[1]})
    with zipfile.ZipFile(model) as archive:
        stored = b"".join(map(archive.read, archive.namelist())).lower()
    assert b"okafor" not in stored and b"haemolysed" not in stored
    risks = predicted(model, TABLE.iloc[[5] * 4].assign(age=[remarks[0].upper(), remarks[1], 999, None]))
    assert risks.risk.notna().all() and risks.risk.nunique() == 1
    with pytest.raises(UserError, match="'clotted' in row 2"):
        predicted(model, TABLE[:1].assign(age="clotted"))
