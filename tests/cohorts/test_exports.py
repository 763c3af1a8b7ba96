"""Files as registries export them.

The files in fixtures/exports are simulated, and their outcome is `died`.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml

from cohortbench.commands.check import check_only
from cohortbench.commands.init import starter_config
from cohortbench.config.datasets import Dataset
from cohortbench.config.strict import parse
from cohortbench.errors import UserError
from cohortbench.plan.plan import make_plan
from cohortbench.plan.sources import resolve
from tests.cohorts.registry import assert_same, loaded, notes, read, refusal, registry, saved, values
from tests.support import FIXTURES, shared_file

EXPORTS = FIXTURES / "exports"
PLAIN = pd.read_csv(EXPORTS / "units_develop.csv")
TABLE = registry(200)


def started(path, outcome="died", positive=None, **options):
    """The settings that `init` writes, and the cohort that they give."""
    ((name, settings),) = yaml.safe_load(starter_config(path, outcome, positive, **options).text)[
        "datasets"
    ].items()
    return settings, loaded(resolve(name, {name: parse(Dataset, settings)}, Path()))


def levels(cohort, name):
    return cohort.columns[cohort.names.index(name)].levels


@pytest.mark.parametrize(
    "name",
    [
        "label_row.csv",
        "two_rows_merged.xlsx",
        "trailing.arff",
        "write_table.txt",
        "bad_date.sav",
        "labels_develop.sav",
    ],
)
def test_an_awkward_file_gives_the_plain_table(name):
    cohort = started(EXPORTS / name)[1]
    assert cohort.names == ["age", "sex", "sbp", "creatinine", "diabetes"]
    assert_same(cohort, read(EXPORTS / "units_develop.csv"))


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("id_int64.rds", "id_double.rds"),
        ("declared.rds", "declared.sav"),
        ("formatted_dates.dta", "plain_dates.dta"),
        ("icd.sav", "icd.csv"),
    ],
)
def test_a_type_of_another_program_gives_the_table_of_its_twin(name, twin):
    (_, one), (_, other) = (started(EXPORTS / each, positive=["1"]) for each in (name, twin))
    if "platelets" in one.names:
        assert 50 < np.nanmedian(values(one, "platelets")) < 1e6
        one = replace(one, x=one.x[:, :-1].copy(), columns=one.columns[:-1])
    assert_same(one, other)
    assert one.left_out == other.left_out
    np.testing.assert_array_equal(one.groups, other.groups)


def test_positive_is_the_files_own_code_and_its_meaning_is_printed():
    cohort = started(EXPORTS / "survived.sav", "survived", ["1"])[1]
    assert cohort.y.sum() == 53
    assert "The event is 'survived' = 'No' (code 1); no event is 'Yes' (code 2)." in cohort.notes
    for word in (True, "yes", 2):
        assert read(EXPORTS / "survived.sav", outcome="survived", positive=word).y.sum() == 187


def test_a_clinical_score_takes_a_label_as_a_condition_and_its_code_as_a_number():
    scores = {"condition": {"points": {"diabetes": 1}}, "code": {"formula": "diabetes == 2"}}
    for score in read(EXPORTS / "labels_develop.sav", scores=scores).scores:
        assert score.values.tolist() == PLAIN.diabetes.tolist()


def test_an_id_under_any_name_becomes_the_group_and_no_predictor():
    assert "`group: patient_nbr`" in refusal(EXPORTS / "patient_nbr.csv")
    assert "`group: patient_nbr`" in refusal(EXPORTS / "patient_nbr.csv", drop="patient_nbr")
    settings, cohort = started(EXPORTS / "patient_nbr.csv")
    assert (settings["group"], cohort.names, cohort.groups.max()) == (
        "patient_nbr",
        ["age", "chol", "sbp"],
        299,
    )
    assert "patient_nbr" in read(EXPORTS / "patient_nbr.csv", group="patient_nbr", keep="patient_nbr").names


def test_correlated_columns_are_no_oversampling_but_copies_with_new_ids_are(tmp_path):
    assert read(EXPORTS / "trial.csv").groups is None
    copied = pd.concat([PLAIN, PLAIN[PLAIN.died == 1]]).assign(record_id=np.arange(293))
    assert read(saved(tmp_path, copied)).groups.max() == 239


@pytest.mark.parametrize(("name", "positive"), [("gbsg", "1"), ("rotterdam", "1"), ("pbc", "dead")])
def test_follow_up_is_no_predictor_whatever_its_name(name, positive, tmp_path):
    table = pd.read_csv(shared_file(f"suite/follow-up/{name}.csv"))
    time = "time" if name == "pbc" else "rfstime"
    for called in (time, "v7"):
        path = saved(tmp_path, table.rename(columns={time: called}))
        _, cohort = started(path, "status", [positive])
        assert set(table) - set(cohort.names) == {table.columns[0], time, "status"} and cohort.groups is None
        assert re.search("`time`.*`horizon`", " ".join(starter_config(path, "status", [positive]).findings))


def test_simulated_follow_up_stops_the_run_and_a_low_measurement_does_not(tmp_path):
    random = np.random.default_rng(0)
    event, end = random.exponential(1500, 600), random.uniform(700, 2500, 600)
    died = event < end
    table = registry(600).assign(died=died, egfr=np.clip(random.normal(85 - 30 * died, 22), 2, None).round())
    assert "egfr" in read(saved(tmp_path, table)).names
    path = saved(tmp_path, table.assign(v7=np.minimum(event, end).round()))
    assert "'v7' looks like the length of follow-up" in refusal(path)
    assert "v7" in read(path, keep="v7").names


def test_codes_stay_text(tmp_path):
    assert {"042", "0042", "389", "0389"} <= set(levels(read(EXPORTS / "icd.csv"), "icd9_code"))
    ticked = pd.read_csv(EXPORTS / "redcap_combined.csv", dtype=str)
    ticked.to_excel(tmp_path / "a.xlsx", index=False)
    semicolons = saved(tmp_path, ticked.assign(dose=["1,25", "0,5", "2,1"] * 80).to_csv(index=False, sep=";"))
    for path in (EXPORTS / "redcap_combined.csv", tmp_path / "a.xlsx", semicolons):
        assert {"1", "1,3", "4,5"} <= set(levels(read(path), "symptoms"))
    assert values(read(semicolons), "dose")[:3].tolist() == [1.25, 0.5, 2.1]
    dotted = saved(tmp_path, TABLE.assign(icd=["250.1", "250.10", "428.0", "V45.1", "E88.0"] * 40))
    assert {"250.1", "250.10"} <= set(levels(read(dotted), "icd"))


def test_padded_measurements_and_doubtful_commas_get_a_message_and_a_setting(tmp_path):
    padded = saved(tmp_path, TABLE.assign(age=TABLE.age.map("{:03}".format)))
    assert "`numeric` or `nominal`" in refusal(padded)
    assert values(read(padded, numeric="age"), "age").tolist() == TABLE.age.tolist()
    doses = saved(tmp_path, TABLE.drop(columns="creat").assign(dose=["0,5", "1", "1,5", "2,5"] * 50))
    assert "`decimal`" in refusal(doses)
    assert values(read(doses, decimal=","), "dose")[:4].tolist() == [0.5, 1, 1.5, 2.5]


@pytest.mark.parametrize("as_text", [True, False])
def test_a_workbook_with_both_marks_is_never_guessed(as_text, tmp_path):
    counts = np.random.default_rng(0).integers(100_000, 400_000, 200)
    platelets = [f"{each / 1000:.3f}" for each in counts] if as_text else counts / 1000
    table = TABLE.assign(
        creat=[f"{each:.2f}".replace(".", ",") for each in TABLE.age / 50], platelets=platelets
    )
    table.to_excel(path := tmp_path / "a.xlsx", index=False)
    with pytest.raises(UserError, match=r"'platelets' may separate thousands.*`decimal`"):
        starter_config(path, "died")
    cohort = read(path, decimal=",")
    assert values(cohort, "creat").tolist() == (TABLE.age / 50).tolist()
    assert values(cohort, "platelets").tolist() == list(counts if as_text else platelets)
    assert ("check the size of 'platelets'" in notes(cohort)) != as_text


def test_spellings_are_merged_where_that_is_certain(tmp_path):
    assert levels(read(EXPORTS / "mixed.xlsx"), "smoker") == ("no", "yes")
    sex = TABLE.sex.where(TABLE.index % 5 > 0, TABLE.sex.str[0].str.upper()).where(
        TABLE.index % 7 > 0, TABLE.sex + "."
    )
    table = TABLE.assign(sex=sex, died=TABLE.died.where(TABLE.index > 9, TABLE.died + "."))
    assert_same(read(saved(tmp_path, table)), read(saved(tmp_path, TABLE)))
    distinct = {
        "blood": ["A", "AB", "B", "O"] * 50,
        "stage": ["I", "II", "III", "IV"] * 50,
        "er": ["ER+", "ER-"] * 100,
    }
    assert [len(each.levels) for each in read(saved(tmp_path, TABLE.assign(**distinct))).columns[-3:]] == [
        4,
        4,
        2,
    ]


@pytest.mark.parametrize("odd", ["F", "Fromer"])
def test_a_doubtful_spelling_stops_the_run_until_it_is_recoded(odd, tmp_path):
    first = TABLE.index[TABLE.smoker == "Former"][:3]
    path = saved(tmp_path, TABLE.assign(smoker=TABLE.smoker.mask(TABLE.index.isin(first), odd)))
    assert f"`recode: {{smoker: {{{odd}: Former}}}}`" in refusal(path)
    assert_same(read(path, recode={"smoker": {odd: "Former"}}), read(saved(tmp_path, TABLE, "clean.csv")))


def test_recode_swaps_at_once_and_takes_numbers_and_words(tmp_path):
    recode = {
        "killip": {1: 4, 4: 1},
        "smoker": {"never": 0, "none": 0, "former": 2.5},
        "died": {True: "dead"},
    }
    cohort = read(saved(tmp_path, TABLE), recode=recode, positive="dead")
    assert values(cohort, "killip").tolist() == TABLE.killip.replace({1: 4, 4: 1}).tolist()
    assert levels(cohort, "smoker") == ("0", "2.5")
    assert cohort.y.tolist() == (TABLE.died == "Yes").tolist()


def test_init_shows_codes_for_unknown_and_lists_them_under_missing():
    assert "would count as no event" in refusal(EXPORTS / "redcap_mdc.csv", positive=1)
    settings, cohort = started(EXPORTS / "redcap_mdc.csv")
    assert settings["missing"] == {"died": ["ASKU", "NASK", "NI"], "age": ["UNK"], "diabetes": ["NASK"]}
    assert (len(cohort.y), cohort.y.sum(), len(cohort.columns)) == (216, 47, 5)


@pytest.mark.parametrize(
    ("column", "codes"),
    [
        ("age", [999]),
        ("age", [999, 999, 888]),
        ("age", [99] * 30),
        ("age", [-1, -1]),
        ("creat", [-9]),
        ("creat", [99.9]),
        ("killip", [9, 9]),
        ("killip", [8, 9, 9]),
        ("creat", [888.8]),
        ("change", [-999, -99]),
        ("cholesterol", [999]),
        ("lipase", [999] * 8),
        ("died", [-1] * 20),
        ("died", [8] * 20),
        ("sex", ["NASK"]),
        ("died", [9, 9]),
        ("died", ["Yse"]),
    ],
)
def test_an_unsettled_code_stops_the_run(column, codes, tmp_path):
    table = TABLE.assign(
        died=(TABLE.died == "Yes") * 1,
        change=TABLE.age - 60,
        cholesterol=TABLE.age * 5,
        lipase=TABLE.age * 20 + TABLE.index % 17,
    ).astype({column: object})
    table.loc[: len(codes) - 1, column] = codes
    path = saved(tmp_path, table)
    assert "`missing" in refusal(path, positive=1)
    assert set(started(path, positive=["1"])[0]["missing"][column]) == set(codes)


def test_real_values_that_end_in_nine_pass(tmp_path):
    table = TABLE.assign(age=[99, 99, *TABLE.age[2:]], change=TABLE.killip - 2, count=np.arange(200) % 10)
    assert len(read(saved(tmp_path, table)).columns) == 7
    assert len(read(saved(tmp_path, table.assign(age=[999, *TABLE.age[1:]])), keep="age").columns) == 7


def test_zeros_dates_and_telephone_numbers_are_left_out_or_pointed_out():
    cohort = read(EXPORTS / "unflagged.csv")
    assert cohort.left_out["phone"] == "an identifier"
    assert "'sbp' is 0 in 15 rows" in notes(cohort) and "'admdte' holds large numbers" in notes(cohort)


def test_limits_are_read_as_their_bounds_and_counted(tmp_path):
    cohort, written = read(EXPORTS / "limits.csv"), pd.read_csv(EXPORTS / "limits.csv", dtype=str)
    for name in ("age", "troponin"):
        assert values(cohort, name).tolist() == written[name].str.strip("<> ").astype(float).tolist()
    assert "9 values of 'age', 43 values of 'troponin'" in notes(cohort)
    commas = saved(tmp_path, written.replace(r"\.", ",", regex=True).to_csv(index=False, sep=";"))
    assert_same(read(commas), cohort)


def test_a_label_row_gives_the_labels_and_the_config_has_the_last_word():
    cohort = read(EXPORTS / "label_row.csv", labels={"SBP": "Pressure (mmHg)"})
    assert [column.shown for column in cohort.columns[:3]] == [
        "Age at admission",
        "Sex at birth",
        "Pressure (mmHg)",
    ]


def test_repeated_names_under_headings_take_their_heading(tmp_path):
    body = TABLE[["age", "killip", "creat", "killip", "died"]].to_csv(index=False, header=False)
    cohort = read(saved(tmp_path, "Day 1,,Day 2,,\nlevel,class,level,class,died\n" + body))
    assert cohort.names == ["Day 1 level", "Day 1 class", "Day 2 level", "Day 2 class"]


def test_a_first_patient_with_a_code_is_no_label_row(tmp_path):
    path = saved(tmp_path, TABLE.assign(age=["UNK", *TABLE.age[1:]], creat=["NASK", *TABLE.creat[1:]]))
    assert len(read(path, missing=["UNK", "NASK"]).y) == 200


def test_redcap_rows_are_joined_and_its_bookkeeping_left_out(tmp_path):
    cohort = started(EXPORTS / "redcap_events.csv")[1]
    assert cohort.names == ["age", "sex", "sbp", "creatinine", "comorb___1"] and cohort.groups is None
    assert_same(cohort, read(EXPORTS / "units_develop.csv"))
    labelled = started(EXPORTS / "redcap_labels.csv", "Died in hospital?")[1]
    assert labelled.names == ["Age (years)", "Sex", "History (choice=Diabetes)", "Systolic BP"]
    events = pd.read_csv(EXPORTS / "redcap_events.csv")
    twice = saved(
        tmp_path, events.assign(sbp=events.sbp.fillna(120), stay=events.died * 0 + events.index % 9)
    )
    assert "'sbp' has several values" in refusal(twice)
    assert "with the outcome" in read(twice, drop="sbp").left_out["stay"]
    assert "filled only in rows that have no outcome" in refusal(
        saved(tmp_path, events.drop(columns="redcap_event_name"))
    )


def test_a_sound_file_is_read_without_its_odd_part_or_gets_the_true_cause():
    assert read(EXPORTS / "scaled_column.rds").names == ["age", "sbp", "z"]
    assert read(EXPORTS / "list_column.parquet").left_out == {
        "codes": "not read: a list or other nested value"
    }
    assert re.search("fitted model.*saveRDS", refusal(EXPORTS / "workspace.RData"))
    assert re.search("'COHORT', 'LABS'.*`sheet`", refusal(EXPORTS / "two_members.xpt"))
    assert_same(read(EXPORTS / "two_members.xpt", sheet="cohort"), read(EXPORTS / "units_develop.csv"))


@pytest.mark.parametrize("kind", ["row names", "lined up", "unusual"])
def test_separators(kind, tmp_path):
    quoted = PLAIN.to_csv(index=False, sep=" ", quoting=2).splitlines()
    text = {
        "row names": "\n".join([quoted[0], *(f'"{at}" {row}' for at, row in enumerate(quoted[1:], 1))]),
        "lined up": PLAIN.to_string(index=False),
        "unusual": PLAIN.to_csv(index=False, sep="~"),
    }[kind]
    path, settings = saved(tmp_path, text, "a.txt"), {"separator": "~"} if kind == "unusual" else {}
    assert_same(read(path, **settings), read(EXPORTS / "units_develop.csv"))
    assert not settings or "set `separator`" in refusal(path)


def test_a_gutted_table_is_the_first_thing_said(tmp_path):
    table = TABLE.assign(
        **{name: [f"{each} mg" for each in TABLE.age] for name in ("age", "creat", "killip")}
    )
    starter = starter_config(saved(tmp_path, table), "died")
    assert starter.text.startswith("# Most columns of 'patients' are left out: 3 of 5.")
    assert f"'{TABLE.age[0]} mg' in row 2" in starter.findings[1]
    lines = check_only(make_plan(yaml.safe_load(starter.text), tmp_path))
    assert "Left out" in lines[1] and lines[-1].startswith("Most columns")


def test_predictors_names_the_only_columns_to_use(tmp_path):
    path = saved(tmp_path, TABLE.assign(junk=["1 mg", *range(199)], seen="2020-01-01"))
    cohort = read(path, predictors=["Sex", "age"])
    assert (cohort.names, cohort.left_out["junk"]) == (["age", "sex"], "not listed under `predictors`")
    assert "'seen' is left out as constant" in refusal(path, predictors=["age", "seen"])
    assert "Did you mean 'age'" in refusal(path, predictors=["agee"])


def test_control_characters_never_reach_a_name_or_a_level(tmp_path):
    table = TABLE.replace({"Never": "Ne\x1b[31mver\x07"}).rename(columns={"age": "a\x08ge\x9b"})
    cohort = read(saved(tmp_path, table), labels={"sex": "S\x00ex"})
    assert all(
        text.isprintable() for each in cohort.columns for text in (each.name, each.label, *each.levels)
    )


SUITE = ["colon", "ercp", "framingham", "icu", "pima", "prostate", "rotterdam", "support", "trace", "wilms"]


@pytest.mark.parametrize("name", SUITE)
def test_a_real_cohort_raises_no_alarm(name):
    path = shared_file(f"suite/{name}.csv")
    settings, cohort = started(path, "event")
    assert cohort.names == [each for each in pd.read_csv(path) if each != "event"]
    assert cohort.groups is None and "missing" not in settings


def test_a_top_coded_age_is_read_as_its_bound(tmp_path):
    cohort = read(saved(tmp_path, TABLE.assign(age=[each if each < 80 else "80+" for each in TABLE.age])))
    assert values(cohort, "age").tolist() == TABLE.age.clip(upper=80).tolist()


@pytest.mark.parametrize("words", [["F", "M", 1, 2], ["pos", "Positive", "neg", "Negative"]])
def test_two_codings_in_one_column_stop_the_run(words, tmp_path):
    assert "recode" in refusal(saved(tmp_path, TABLE.assign(mixed=words * 49 + words[:2] * 2)))


def test_initials_of_yes_and_no_are_merged_beside_other_answers(tmp_path):
    table = TABLE.assign(answer=["Yes", "No", "Maybe", "Yes", "No", "Y", "N", "Maybe"] * 25)
    assert levels(read(saved(tmp_path, table)), "answer") == ("Maybe", "No", "Yes")


def test_three_ticked_boxes_are_no_decimals(tmp_path):
    table = TABLE.drop(columns="creat").assign(boxes=["1", "2", "3", "1,2", "2,3"] * 40)
    assert "1,2" in levels(read(saved(tmp_path, table.to_csv(index=False, sep=";"))), "boxes")


def test_months_and_moments_written_as_numbers_are_left_out_or_pointed_out(tmp_path):
    days = np.random.default_rng(0).uniform(17_000, 19_000, 200)
    table = TABLE.assign(
        a=pd.to_datetime(days, unit="D").strftime("%Y%m"), b=days + 25_569, c=(days * 86_400).round() * 1000
    )
    cohort = read(saved(tmp_path, table))
    assert cohort.left_out == {"a": "a date"}
    assert "'b' holds large numbers" in notes(cohort) and "'c' holds large numbers" in notes(cohort)


def test_a_sas_date_format_may_be_in_lower_case(tmp_path):
    table = PLAIN.assign(seen=np.random.default_rng(0).integers(20_000, 21_000, 240))
    pyreadstat.write_xport(table, path := tmp_path / "a.xpt", variable_format={"seen": "yymmdd10."})
    assert read(path).left_out["seen"] == "a date"


def test_follow_up_is_found_when_short_or_against_survival_and_a_calendar_month_is_none(tmp_path):
    random = np.random.default_rng(0)
    day = np.ceil(random.exponential(70, 600))
    table = registry(600).assign(died=day <= 28, month=random.integers(1, 13, 600))
    assert "month" in read(saved(tmp_path, table)).names
    assert "day" not in read(saved(tmp_path, table.assign(day=day.clip(max=28)))).names
    path = saved(tmp_path, table.assign(days_observed=day.clip(max=28)))
    for positive in (True, False):
        assert "'days_observed' looks like the length of follow-up" in refusal(path, positive=positive)


def test_redcap_rows_are_joined_after_row_numbers_and_an_unclear_order_is_pointed_out(tmp_path):
    events = pd.read_csv(EXPORTS / "redcap_events.csv")
    cohort = read(saved(tmp_path, events.to_csv()))
    assert_same(cohort, read(EXPORTS / "redcap_events.csv"))
    assert "recorded after it" not in notes(cohort)
    assert "recorded after it" in notes(read(saved(tmp_path, events[::-1])))


def test_a_label_row_is_never_taken_without_a_word():
    assert "describes the columns" in notes(read(EXPORTS / "label_row.csv"))


def test_a_long_illness_that_raises_the_risk_is_no_follow_up(tmp_path):
    random = np.random.default_rng(0)
    years = random.integers(0, 31, 600)
    table = registry(600).assign(diabetes_duration=years, died=random.random(600) < 0.03 + years / 60)
    assert "diabetes_duration" in read(saved(tmp_path, table)).names
