"""What a manuscript holds, masked and not, for a user's study and for a paper's design."""

from dataclasses import replace

import numpy as np
import pytest

from cohortbench.analysis.papers.rerun import reruns
from cohortbench.appraisal.stored import read_appraised
from cohortbench.manuscript.blocks import Paragraph
from cohortbench.manuscript.flow import Flow
from cohortbench.manuscript.outline import UNMASKED, manuscript_of
from cohortbench.outcomes import CENSORED, FollowUp
from cohortbench.report.contents import Contents
from cohortbench.report.figures.planes import Planes
from cohortbench.report.tables.table import TextTable
from tests.analysis.studies import cohort, labels, results_of


def by_name(manuscript):
    return {each.exhibit.name: each for each in manuscript.captioned}


def texts(manuscript):
    return " ".join(each.text for each in manuscript.blocks if isinstance(each, Paragraph))


def values(manuscript):
    tables = (each.exhibit for each in manuscript.captioned if isinstance(each.exhibit, TextTable))
    return {text for table in tables for row in table.shown() for text in row}


def test_small_counts_are_masked_unless_asked_for(exported):
    results, appraised = exported.results, read_appraised(exported.results.study)
    masked, unmasked = (manuscript_of(results, appraised, each) for each in (False, True))
    assert {"<5", "masked"} <= values(masked) and not {"<5", "masked"} & values(unmasked)
    subgroups = by_name(unmasked)["ours-model-subgroups"].exhibit
    assert ("theatre", 3) in [(row[1], row[3]) for row in subgroups.rows]
    assert UNMASKED in texts(unmasked) and UNMASKED not in texts(masked)


def test_the_flow_masks_a_few_censored_patients_and_what_would_give_them_away(exported):
    [comparison] = exported.results.comparisons
    outcome, aside = comparison.cohort.outcome, comparison.cohort.partition.codes > 0
    time = outcome.time.copy()
    time[np.flatnonzero(aside & (outcome.status == CENSORED) & (time < 1))[2:]] = 2
    few = replace(comparison, cohort=replace(comparison.cohort, outcome=FollowUp.of(time, outcome.status)))
    assert [row[3:] for row in Flow.of(few).table().rows[-2:]] == [["masked", "masked"]] * 2
    assert Flow.of(few).figure().chart.sides[1][-1] == "Censored earlier: masked"
    assert Flow.of(replace(few, unmasked=True)).table().rows[-1][4] == 2


def test_the_equation_is_exported_and_cited(exported):
    manuscript = manuscript_of(exported.results, read_appraised(exported.results.study), False)
    made = by_name(manuscript)
    number = made["ours-model-equation"].number
    assert number == next(row[2] for row in made["tripod"].exhibit.rows if row[0] == "22")
    assert f"{number})" in texts(manuscript)


@pytest.mark.parametrize("unmasked", [False, True])
def test_a_design_keeps_the_papers_numbers_and_labels_and_shows_no_single_patient(rerun, unmasked):
    manuscript, contents = manuscript_of(rerun, {}, unmasked), Contents.of(rerun, {})
    assert [each.caption for each in manuscript.captioned[: len(contents.paper)]] == [
        each.title for each in contents.paper
    ]
    made = by_name(manuscript)
    assert "stand-in" in made["mine-accuracy"].caption and contents.stand_ins["mine"] in texts(manuscript)
    assert any(note.startswith("Rerun:") for note in made["mine-accuracy"].exhibit.notes)
    assert ("<5" in values(manuscript)) != unmasked
    components = made["mine-figure-3"].exhibit
    assert isinstance(components.chart, Planes) and "fewer than 5 are left blank" in components.caption


def test_a_papers_counts_follow_the_request_to_unmask(rerun):
    unmasked = replace(rerun, comparisons=tuple(replace(each, unmasked=True) for each in rerun.comparisons))
    assert [reruns(each)[0].public for each in (rerun, unmasked)] == [False, True]


def test_sites_that_disagree_are_reported_one_by_one_and_each_cohort_has_its_own_tables(tmp_path):
    alike = cohort(240, 2, signal=2, level=0, partition=labels(a=80, b=80, c=80))
    flipped = replace(alike, x=alike.x * np.repeat([1, 1, -1], 80)[:, None])
    validation = {"site": "site", "nested": False}
    manuscript = manuscript_of(results_of(tmp_path, alike, flipped, validation=validation), {}, False)
    said, made = texts(manuscript), by_name(manuscript)
    number = made["made1-model-test-sets"].number
    assert f" in c ({number})" in said and number != made["made0-model-test-sets"].number
    assert said.count("The test sets disagreed in AUC") == 1 and "For the limitations: The sites" in said
    assert made["made1-model-calibration"].title == "Calibration: made1"
