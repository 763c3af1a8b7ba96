"""One table gives one cohort in every format, with its labels, declared missing values and dates."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cohortbench.cohorts.readers import read_records
from cohortbench.config.datasets import Reading
from tests.cohorts.registry import assert_same, read
from tests.cohorts.test_readers import WRITERS, lines, r_vector

LABELS = {"age": "Age (years)", "creat": "Creatinine (mg/dL)"}
SMOKER, UNKNOWN = {1: "Never", 2: "Former", 7: "Current"}, 97


def drawn(seed):
    random, rows = np.random.default_rng(seed), 90
    return pd.DataFrame(
        {
            "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(30, 90, rows)),
            "creat": random.uniform(40, 300, rows).round(random.integers(0, 4)),
            "smoker": random.permutation(np.resize(list(SMOKER.values()), rows)),
            "icd": random.permutation(np.resize(["042", "0042", "4280"], rows)),
            "seen": pd.Timestamp("2019-06-01") + pd.to_timedelta(random.permutation(rows) * 5, unit="D"),
            "died": random.permutation(np.resize(["No", "Yes", "No"], rows)),
        }
    )


def coded(table, yes):
    """As a statistics package holds it: codes with labels, and a code for unknown."""
    smoker = table.smoker.map({label: code for code, label in SMOKER.items()})
    labels = {"smoker": SMOKER, "died": {yes: "Yes", 3 - yes: "No"}}
    return table.assign(smoker=smoker, died=np.where(table.died == "Yes", yes, 3 - yes)), labels


def write_spss(table, path, yes):
    frame, labels = coded(table, yes)
    writer, options = (
        pyreadstat.write_sav,
        {"missing_ranges": {"age": [UNKNOWN]}, "compress": path.suffix == ".zsav"},
    )
    writer(
        frame.fillna({"age": UNKNOWN}), path, column_labels=LABELS, variable_value_labels=labels, **options
    )


def write_stata(table, path, yes):
    frame, labels = coded(table, yes)
    frame = frame.assign(
        age=frame.age.astype(object).fillna("a"), seen=(frame.seen - pd.Timestamp("1960")).dt.days
    )
    options = {"missing_user_values": {"age": ["a"]}, "variable_format": {"seen": "%tdnn/dd/CCYY"}}
    pyreadstat.write_dta(frame, path, column_labels=LABELS, variable_value_labels=labels, **options)


def write_sas(table, path, yes):
    frame = table.assign(seen=(table.seen - pd.Timestamp("1960")).dt.days)
    pyreadstat.write_xport(frame, path, column_labels=LABELS, variable_format={"seen": "MONYY7."})


def write_r(table, path, yes):
    frame, labels = coded(table, yes)

    def column(name):
        attributes = {"label": r_vector([LABELS[name]])} if name in LABELS else {}
        cells = frame[name].tolist()
        if name in labels:
            codes = r_vector(list(labels[name]), names=r_vector(list(labels[name].values())))
            attributes |= {"labels": codes, "class": r_vector(["haven_labelled"])}
        if name == "age":
            cells = frame.age.fillna(UNKNOWN).tolist()
            attributes |= {"na_range": r_vector([95, 99]), "class": r_vector(["haven_labelled_spss"])}
        if name == "seen":
            cells, attributes = (
                (frame.seen - pd.Timestamp("1970")).dt.days.tolist(),
                {"class": r_vector(["IDate", "Date"])},
            )
        return r_vector(cells, **attributes)

    path.write_bytes(r_frame({name: column(name) for name in frame}, len(frame)))


def r_frame(columns, rows):
    about = {
        "names": r_vector(list(columns)),
        "row.names": r_vector(list(map(str, range(rows)))),
        "class": r_vector(["data.frame"]),
    }
    return lines(*map(str, ["A", 2, 262658, 131840, *r_vector(list(columns.values()), **about)])).encode()


def write_arff(table, path):
    kinds = {
        "smoker": "{Never,Former,Current}",
        "icd": "string",
        "seen": "date yyyy-MM-dd",
        "died": "{No,Yes}",
    }
    head = [f"@attribute {name} {kinds.get(name, 'numeric')}" for name in table]
    path.write_text(lines("@relation r", *head, "@data", table.to_csv(index=False, header=False, na_rep="?")))


DECLARING = {
    "a.sav": write_spss,
    "a.zsav": write_spss,
    "a.dta": write_stata,
    "a.xpt": write_sas,
    "a.rds": write_r,
}
PLAIN = {
    "a.xlsx": WRITERS["a.xlsx"],
    "a.parquet": WRITERS["a.parquet"],
    "a.arff": write_arff,
    "a.csv.gz": lambda table, path: table.to_csv(path, index=False),
    "a.tsv": lambda table, path: table.to_csv(path, index=False, sep="\t"),
    "a.txt": lambda table, path: table.to_csv(path, index=False, sep=" ", na_rep="NA", quoting=2),
    "b.csv": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=","),
}


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([1, 2]))
def test_one_table_in_every_format_gives_one_cohort(tmp_path_factory, seed, yes):
    folder, table = tmp_path_factory.mktemp("formats"), drawn(seed)
    table.to_csv(folder / "a.csv", index=False)
    by_time = {"time": {"column": "seen", "from": "2020-03-01"}}
    expected = read(folder / "a.csv", by_time)
    assert expected.y.tolist() == (table.died == "Yes").tolist()
    for name in (*DECLARING, *PLAIN):
        DECLARING[name](table, folder / name, yes) if name in DECLARING else PLAIN[name](table, folder / name)
        cohort = read(folder / name, by_time)
        assert_same(cohort, expected)
        assert [each.levels for each in cohort.columns] == [each.levels for each in expected.columns], name
        assert cohort.partition.codes.tolist() == expected.partition.codes.tolist(), name
        assert name in PLAIN or [each.label for each in cohort.columns[:2]] == list(LABELS.values()), name


@pytest.mark.parametrize(
    ("shown_as", "number", "day"),
    [
        ("%tw", 3122, "2020-01-15"),
        ("%tmMon_YY", 722, "2020-03-01"),
        ("%tq", 241, "2020-04-01"),
        ("%th", 121, "2020-07-01"),
        ("%-td", 21915, "2020-01-01"),
        ("%ty", 2020, "2020"),
    ],
)
def test_statas_calendars(shown_as, number, day, tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"a": [float(number)]}), tmp_path / "a.dta", variable_format={"a": shown_as}
    )
    assert (
        read_records((tmp_path / "a.dta").read_bytes(), "a.dta", Reading()).columns["a"].text(0)[:10] == day
    )


def test_a_class_of_r_that_is_not_understood_is_left_out_by_name():
    columns = {
        "month": r_vector([2020.25, 2020.5], **{"class": r_vector(["yearmon"])}),
        "surv": r_vector([5, 9, 1, 0], dim=r_vector([2, 2]), **{"class": r_vector(["Surv"])}),
        "wait": r_vector([36, 12], units=r_vector(["hours"]), **{"class": r_vector(["difftime"])}),
    }
    found = read_records(r_frame(columns, 2), "a.rds", Reading()).columns
    assert [found[name].unfit for name in ("month", "surv")] == [
        "not read: of R's class yearmon",
        "not read: of R's class Surv",
    ]
    assert found["wait"].numbers.tolist() == [1.5, 0.5]
