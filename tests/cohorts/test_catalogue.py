from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cohortbench.cohorts.snapshot import read_snapshot, write_snapshot
from cohortbench.cohorts.summary import describe
from cohortbench.config.catalogue import catalogue
from cohortbench.config.datasets import Dataset
from cohortbench.config.strict import parse
from cohortbench.errors import UserError
from cohortbench.fingerprints import fingerprint
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.sources import resolve
from tests.cohorts.registry import loaded, values
from tests.support import ROOT, reference_table, shared_file

SIZES = {  # rows, events, predictors
    "cleveland": (303, 139, 13),
    "hungarian": (294, 106, 12),
    "switzerland": (123, 115, 12),
    "va": (200, 149, 12),
    "heart": (920, 509, 13),
    "statlog": (270, 120, 13),
    "hepatitis": (155, 32, 19),
    "thoracic": (470, 70, 16),
    "z_alizadeh_sani": (303, 216, 54),
    "mi_complications": (1700, 271, 102),
    "gusto": (40830, 2851, 22),
}


@pytest.fixture
def public(monkeypatch):
    def source(name, **settings):
        found = resolve(name, {name: parse(Dataset, settings)} if settings else {}, Path())
        if found.needs_download:
            monkeypatch.setenv("COHORTBENCH_DATA", str(shared_file("data")))
        return found

    return source


@pytest.mark.parametrize("name", catalogue())
def test_every_cohort_loads_at_its_published_size_without_an_alarm(name, public):
    cohort = loaded(public(name))
    assert (len(cohort.y), cohort.y.sum(), len(cohort.columns)) == SIZES[name]
    assert cohort.groups is None
    guessed = set(cohort.left_out) - set(catalogue()[name].reasons)
    assert guessed <= {"ca", "chol", "Exertional CP"}  # each has at most one value there


@pytest.mark.parametrize(
    ("name", "original"),
    [
        *(
            (site, f"heart_disease/processed.{site}.data")
            for site in ("cleveland", "hungarian", "switzerland", "va")
        ),
        ("statlog", "statlog_heart/heart.dat"),
        ("hepatitis", "hepatitis/hepatitis.data"),
    ],
)
def test_bundled_files_equal_the_originals_cell_for_cell(name, original):
    theirs = np.genfromtxt(shared_file(f"data/{original}"), delimiter=None if name == "statlog" else ",")
    np.testing.assert_array_equal(np.genfromtxt(ROOT / "data" / f"{name}.csv", delimiter=",")[1:], theirs)


@pytest.mark.parametrize("name", ["cleveland", "hepatitis"])
def test_columns_and_types_equal_the_tables_given_to_weka(name, public):
    names, table = reference_table(name)
    cohort = loaded(public(name))
    assert cohort.names == names
    assert [len(column.levels) for column in cohort.columns] == table.levels.tolist()
    np.testing.assert_array_equal(cohort.x, table.x)


def test_cleveland_keeps_its_five_level_outcome(public):
    assert np.bincount(loaded(public("cleveland")).outcome_values.codes).tolist() == [164, 55, 36, 35, 13]


@pytest.mark.parametrize(
    ("name", "rows", "auc"),
    [("hepatitis", 139, 0.864), ("gusto", 40830, 0.794), ("mi_complications", 1700, 0.729)],
)
def test_clinical_scores_reach_their_known_auc(name, rows, auc, public):
    cohort = loaded(public(name))
    (score,) = cohort.scores
    known = ~np.isnan(score.values)
    assert known.sum() == rows
    assert roc_auc_score(cohort.y[known], score.values[known]) == pytest.approx(auc, abs=0.0005)
    assert ("7 of 8 items" in score.note) == (score.name == "TIMI")


def test_gusto_develops_on_one_region(public):
    cohort = loaded(public("gusto"), {"rows": {"column": "regl", "develop": 1}})
    development = cohort.y[cohort.partition.codes == 0]
    assert (len(development), development.sum(), len(cohort.y)) == (2188, 135, 40830)


def test_the_other_sites_are_external_to_cleveland_but_statlog_is_not(public):
    cohort = loaded(public("cleveland"), external=map(public, ["hungarian", "switzerland", "va"]))
    pooled = loaded(public("heart"), {"site": "site"})
    assert np.bincount(cohort.partition.codes).tolist() == [303, 294, 123, 200]
    np.testing.assert_array_equal(cohort.x, pooled.x)
    np.testing.assert_array_equal(cohort.partition.codes, pooled.partition.codes)
    assert np.isnan(values(cohort, "chol")[cohort.partition.codes == 2]).all()
    with pytest.raises(UserError, match="270 of its 270 rows repeat"):
        loaded(public("cleveland"), external=[public("statlog")])


def test_an_entry_builds_on_a_catalogue_cohort(public):
    cohort = loaded(
        public("mine", cohort="heart", drop="ca", keep="site", ordinal="slope", missing={"age": 28})
    )
    assert cohort.name == "mine" and "ca" not in cohort.names and "site" in cohort.names
    assert cohort.columns[cohort.names.index("slope")].kind == "ordinal"
    assert np.nanmin(values(cohort, "age")) == 29 and np.nanmin(values(cohort, "chol")) > 0
    assert "LET_IS" not in loaded(public("mi_complications", outcome="ZSN")).names


def test_a_snapshot_holds_everything(public, tmp_path):
    source = public("hepatitis", subgroups="sex", group="age")
    original, spec = (
        loaded(source, {"site": "histology"}),
        CohortSpec(source, site="histology", results=tmp_path),
    )
    write_snapshot(spec, original)
    copy = read_snapshot(spec)
    assert fingerprint(copy) == fingerprint(original)
    assert (copy.columns, copy.left_out, describe(copy)) == (
        original.columns,
        original.left_out,
        describe(original),
    )
    np.testing.assert_array_equal(copy.x, original.x)
    np.testing.assert_array_equal(copy.groups, original.groups)
    np.testing.assert_array_equal(copy.subgroups["sex"].codes, original.subgroups["sex"].codes)


def test_the_description_gives_rows_events_types_blanks_and_reasons(public):
    assert describe(loaded(public("cleveland", drop="age")))[:4] == [
        "cleveland: 303 rows, 139 events (45.9%)",
        "  Left out (listed under `drop`): 'age'.",
        "  12 predictors: 5 numeric, 7 nominal.",
        "  6 missing values (0.2%) in 6 rows; most in 'ca' 1.3%, 'thal' 0.7%.",
    ]
