"""Maps and descriptive statistics, and what they may show of a user's patients."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency, pearsonr

from cohortbench.analysis.papers.associations import correlation, crosstab
from cohortbench.analysis.papers.maps import principal_plane, self_organising_map
from cohortbench.analysis.papers.rerun import Rerun
from cohortbench.cohorts.cohort import Categories, Cohort, Column
from cohortbench.config.designs import load_design
from cohortbench.outcomes import Outcome
from cohortbench.plan.plan import make_plan
from cohortbench.report.papers.khan2025_cohort import cohort_tables
from cohortbench.report.papers.maps import binned, map_panels
from tests.papers.designs import records
from tests.runs import write_cohort


def two_clusters(rows=200, women=3):
    """Two numbers that are 6 SDs higher with the event, and a rare sex."""
    y = np.arange(rows) % 2
    numbers = np.random.default_rng(0).normal(size=(rows, 2)) + 6 * y[:, None]
    columns = Column("u", "numeric"), Column("v", "numeric"), Column("Sex", "nominal", ("M", "F"))
    x = np.column_stack([numbers, np.arange(rows) < women])
    return Cohort("mine", x, Outcome(y), columns, "died", Categories(("no", "yes"), y))


def test_the_map_keeps_clusters_apart_and_accounts_for_every_patient():
    cohort = two_clusters()
    found = self_organising_map(cohort, ["u", "v"], 6, seed=0)
    assert (found.patients.sum(), found.events.sum()) == (200, 100)
    assert ((found.events == 0) | (found.events == found.patients)).all()
    assert np.nansum(found.planes["u"] * found.patients) == pytest.approx(cohort.x[:, 0].sum())
    # The U-matrix peaks between the clusters, where few patients are.
    assert found.patients.flat[found.distances.argmax()] < found.patients.mean()


def test_a_users_map_shows_no_count_under_five():
    found = self_organising_map(two_clusters(), ["u", "v", "Sex"], 6, seed=0)
    small = found.patients < 5
    assert (small & (found.patients > 0)).any()
    panels = dict(map_panels(found, public=False))
    assert all(np.isnan(values[small]).all() for values in panels.values())
    assert not np.isnan(panels["u"][~small]).any()
    assert np.isnan(panels["Sex = F"]).all()


def test_a_users_scatter_shows_no_bin_under_five():
    plane, everyone = principal_plane(two_clusters()), np.ones(200, dtype=bool)
    public, private = binned(plane, everyone, public=True), binned(plane, everyone, public=False)
    assert np.nansum(public) == 200
    assert np.nanmin(public) < 5 <= np.nanmin(private)


def test_a_users_tables_show_no_extreme_value_or_small_count(tmp_path):
    write_cohort(tmp_path / "mine.csv")
    config = {
        "datasets": {"mine": {"path": "mine.csv", "outcome": "died"}},
        "studies": {"a": {"datasets": "mine"}},
    }
    rerun = Rerun(
        load_design("khan2025", "quick"),
        True,
        make_plan(config, tmp_path).cohort_specs[0],
        two_clusters(),
        {},
    )
    statistics, _, observed, expected = cohort_tables(rerun)
    assert {(row["Minimum"], row["Maximum"]) for row in records(statistics)} == {("masked", "masked")}
    assert observed.rows == [["M", "masked", "masked", "masked"], ["F", "<5", "<5", "masked"]]
    assert expected.columns == ["Not available"]


def test_associations_agree_with_scipy():
    random = np.random.default_rng(0)
    first, second = random.integers(0, 3, 80), 2 * random.integers(0, 4, 80)
    found = crosstab(first, second)
    test = chi2_contingency(found.observed)
    assert (found.chi_squared, found.df, found.p) == pytest.approx((test.statistic, test.dof, test.pvalue))
    gappy = np.where(np.arange(80) < 10, np.nan, first)
    assert correlation(gappy, 1.0 * second, 5) == pytest.approx(pearsonr(first[10:], second[10:]).statistic)
    assert correlation(gappy, np.ones(80), 5) is None
