"""Another hospital's follow-up, held against the development cohort's."""

from dataclasses import replace

import numpy as np
import pytest

from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.other import Development, read_other
from cohortbench.cohorts.readers import read_records
from cohortbench.outcomes import COMPETING
from tests.cohorts.registry import loaded, read, refusal, registry, saved, source_of
from tests.cohorts.test_follow_up import registry as followed
from tests.support import shared_file

TABLE = followed(1200).drop(columns="entered")
OURS, THEIRS = TABLE[:600], TABLE[600:]
STATUS = {"outcome": "status", "positive": "relapse"}
TIMED = STATUS | {"time": "months", "horizon": 24, "competing": "died"}
IN_DAYS = THEIRS.assign(months=THEIRS.months * 30.4375)
RENAMED = THEIRS.rename(columns={"months": "fu"})
OWN = {"time": "fu", "horizon": 24, "competing": "died"}


def validated(folder, table, how=read, **settings):
    other = source_of(saved(folder, table, "other.csv"), "other", **STATUS | settings)
    return how(saved(folder, OURS), external=[other], **TIMED)


@pytest.mark.parametrize(
    ("table", "settings", "said"),
    [
        (RENAMED, {}, "`outcome_at_horizon: true`"),
        (IN_DAYS, {}, "another unit"),
        (THEIRS.assign(months=THEIRS.months / 12), {}, "another unit"),
        (IN_DAYS, {"time_unit": "days"}, "`horizon: 730.5`"),
        (THEIRS, OWN | {"time": "months", "horizon": 12}, "`horizon: 24`"),
        (RENAMED, OWN | {"horizon": 12}, "risk by 24 months"),
        (RENAMED, OWN | {"horizon": 2}, "another unit"),
        (THEIRS.replace("died", "dead"), {}, "`competing`"),
        (THEIRS.replace({"died": "no", "alive": "no"}), {}, "`competing: []`"),
    ],
)
def test_follow_up_that_may_mean_something_else_stops(table, settings, said, tmp_path):
    assert said in validated(tmp_path, table, refusal, **settings)


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (THEIRS, {}),
        (RENAMED, OWN),
        (IN_DAYS.rename(columns={"months": "fu"}), OWN | {"horizon": 730.5}),
        (IN_DAYS, OWN | {"time": "months", "horizon": 730.5, "time_unit": "days"}),
        (THEIRS.replace("died", "dead"), {"competing": "dead"}),
    ],
)
def test_the_same_follow_up_in_other_words_gives_the_same_outcome(table, settings, tmp_path):
    outcome = validated(tmp_path, table, **settings).outcome.rows(np.arange(600, 1200))
    np.testing.assert_allclose(outcome.time, THEIRS.months / 24)
    assert outcome.event.tolist() == ((THEIRS.status == "relapse") & (THEIRS.months <= 24)).tolist()
    assert (outcome.status == COMPETING).tolist() == (THEIRS.status == "died").tolist()


def test_an_outcome_may_be_the_state_at_the_horizon_and_a_unit_may_be_vouched_for(tmp_path):
    cohort = validated(tmp_path, THEIRS.drop(columns="months"), outcome_at_horizon=True)
    assert cohort.outcome.known[600:].all() and cohort.y[600:].sum() == (THEIRS.status == "relapse").sum()
    cohort = validated(tmp_path, THEIRS.assign(months=5 * THEIRS.months), keep="months")
    np.testing.assert_allclose(cohort.outcome.time[600:], 5 * THEIRS.months / 24)


def test_a_development_cohort_has_no_time_to_inherit(tmp_path):
    assert "`competing` needs `time`" in refusal(saved(tmp_path, OURS), **STATUS, competing="died")


def test_a_file_is_read_from_a_summary_of_the_development_cohort(tmp_path):
    def other(table, development, **settings):
        path, findings = saved(tmp_path, table, "other.csv"), Findings("Other")
        own = source_of(path, **settings).settings
        records = read_records(path.read_bytes(), path.name, own, [own.outcome])
        return read_other("other", records, own, development, findings, "vouch for {}"), findings.problems

    source = source_of(saved(tmp_path, OURS), **TIMED)
    development = Development.of(loaded(source), source.settings)
    assert development.typical_time == float(f"{OURS.months[OURS.months > 0].median():.2g}")
    (rows, patients), problems = other(THEIRS, development, **STATUS)
    assert not problems and patients.x.tolist() == rows.x.tolist() == THEIRS[["age", "crp"]].values.tolist()
    found, problems = other(IN_DAYS, development, **STATUS)
    assert found is None and "vouch for months" in problems[0]
    assert not other(IN_DAYS, replace(development, typical_time=None), **STATUS)[1]

    source = source_of(saved(tmp_path, registry()), positive="No")
    (rows, _), _ = other(table := registry(seed=1), Development.of(loaded(source), source.settings))
    assert rows.outcome.y.tolist() == (table.died == "No").tolist()


@pytest.mark.parametrize("names", [("rotterdam", "gbsg"), ("gbsg", "rotterdam")])
@pytest.mark.parametrize("horizon", [365, 1826])
def test_rotterdam_and_gbsg_raise_no_alarm(names, horizon):
    ours, theirs = (shared_file(f"suite/follow-up/{name}.csv") for name in names)
    other = source_of(theirs, "other", outcome="status")
    assert len(read(ours, external=[other], outcome="status", time="rfstime", horizon=horizon).y) == 3668
