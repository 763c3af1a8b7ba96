from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from cohortbench.analysis.verdict import verdict
from cohortbench.cohorts.cohort import Categories, Cohort, Column
from cohortbench.outcomes import Outcome
from cohortbench.report.privacy import MASKED, masked, masked_groups, masked_table, protected
from cohortbench.report.tables.patients import cohort_table, outcome_table
from tests.runs import study_results


def cohort_of(x, y, columns, outcome=None):
    y = np.array(y)
    outcome = outcome or Categories(("alive", "dead"), y)
    return Cohort("registry", np.array(x, dtype=float).T, Outcome(y), tuple(columns), "status", outcome)


def test_a_small_count_takes_a_large_neighbour_with_it():
    assert masked([3, 40, 57]) == ["<5", 40, "masked"]
    assert masked([5, 40, 57]) == [5, 40, 57]
    assert masked([3, 40, 57], public=True) == [3, 40, 57]


def test_no_small_count_follows_from_what_is_shown_and_the_total():
    consistent = {}
    for counts in product(range(22), repeat=3):
        consistent.setdefault((tuple(masked(counts)), sum(counts)), []).append(counts)
    for (shown, total), tables in consistent.items():
        for at in range(3):
            if 0 < total <= 21 and isinstance(shown[at], str):
                assert len({table[at] for table in tables}) > 1, (shown, total)


def test_a_row_total_is_hidden_with_any_count_in_its_row():
    assert masked_table([[2, 30], [20, 40], [10, 50]]) == [
        ["<5", 30, "masked"],
        [20, 40, 60],
        ["masked", 50, "masked"],
    ]


def test_the_cohort_table_gives_quartiles_and_shares_by_outcome():
    age, sex = np.arange(20) * 10.5, [0, 1] * 10
    columns = [Column("age", "numeric"), Column("sex", "nominal", ("F", "M"))]
    table = cohort_table(cohort_of([age, sex], [1] * 5 + [0] * 15, columns), public=True)
    assert table.columns[2:] == ("Event (n = 5)", "No event (n = 15)", "All (n = 20)")
    assert table.rows == [
        ["age", "median", "21 (10.5 to 31.5)", "126 (89.2 to 163)", "99.8 (49.9 to 150)"],
        ["sex", "F", "3 (60%)", "7 (47%)", "10 (50%)"],
        ["", "M", "2 (40%)", "8 (53%)", "10 (50%)"],
    ]


def test_users_patients_get_no_summary_of_fewer_than_five_values():
    troponin = [7.7, 8.8, *[np.nan] * 18, *range(20)]
    table = cohort_table(cohort_of([troponin], [1] * 20 + [0] * 20, [Column("troponin", "numeric")]), False)
    assert table.rows[0][2] == "masked"
    assert table.rows[1] == ["", "(missing)", "masked", "<5", "masked"]


def test_rare_levels_of_a_wide_category_are_pooled():
    column = Column("ward", "nominal", tuple(f"w{at}" for at in range(30)))
    table = cohort_table(cohort_of([np.arange(300) % 30], np.arange(300) < 150, [column]), public=True)
    assert len(table.rows) == 12
    assert table.rows[-1][1::3] == ["(19 others)", "190 (63%)"]


def test_the_outcome_mapping_masks_a_rare_value():
    codes = np.repeat([0, 1, 2], [50, 20, 2])
    cohort = cohort_of(
        [codes], codes > 0, [Column("a", "numeric")], Categories(("none", "MI", "stroke"), codes)
    )
    assert outcome_table(cohort, public=False).rows == [
        ["MI", "event", "masked"],
        ["stroke", "event", "<5"],
        ["none", "no event", 50],
    ]


def test_one_patient_without_a_score_masks_the_events_and_not_the_rows(reports):
    found = verdict(reports["main"].results.comparisons[0], reports["main"].study)
    whole = found.rivals.rivals[-1]

    def shown(rows, events):
        rivals = replace(found.rivals, rivals=(replace(whole, rows=rows, events=events),))
        [rival] = protected(replace(found, rivals=rivals)).rivals.rivals
        return rival.rows, rival.events

    assert shown(360, whole.events) == (360, whole.events)
    assert shown(359, whole.events) == shown(359, whole.events - 1) == (359, "masked")
    assert shown(4, 2) == ("masked", "<5")


def test_events_are_hidden_where_a_known_size_would_tell_the_few_without_one():
    assert masked_groups([(40, 37, None), (200, 50, None), (300, 80, None)], (540, 167)) == [
        (MASKED, MASKED),
        (200, 50),
        (MASKED, MASKED),
    ]


def test_many_events_in_two_patients_are_masked_in_every_table_of_sets(tmp_path):
    random = np.random.default_rng(0)
    patient = np.arange(120).repeat(6)
    ward = np.array(["north", "south", "east"])[patient % 3]
    died = np.where(ward == "east", patient < 6, (random.random(120) < 0.4)[patient])
    frame = {"patient": patient, "ward": ward, "x": random.normal(size=720) + died, "died": died * 1}
    pd.DataFrame(frame).to_csv(tmp_path / "own.csv", index=False)
    dataset = {"path": "own.csv", "outcome": "died", "group": "patient", "subgroups": {"ward": []}}
    plan, results = study_results(tmp_path, {"own": dataset}, datasets="own", validation={"site": "ward"})
    found = verdict(results.comparisons[0], plan.studies["main"])
    assert [each.events for each in found.model.sites.each if each.label == "east"] == [12]
    shown = protected(found)
    for sets in (shown.model.sites.each, shown.model.subgroups[0].levels, shown.winner.test_sets):
        [east] = [each for each in sets if each.label == "east"]
        assert (east.rows, east.events, east.auc, east.by_outcome) == (MASKED, "<5", None, None)
