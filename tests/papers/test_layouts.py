"""Every layout on an awkward cohort: three nominal columns with blanks, no sex and no clinical score."""

import re
from dataclasses import replace
from itertools import chain
from xml.etree import ElementTree

import numpy as np
import pytest

from cohortbench.analysis.papers.rerun import reruns
from cohortbench.report.figures.grids import heat_maps
from cohortbench.report.page.layout import shown
from cohortbench.report.papers import NO_FINDING, paper_findings
from cohortbench.report.papers.aziida2019_grid import chosen, pairs
from cohortbench.report.tables.table import TextTable, as_csv, as_latex, as_markdown
from tests.papers.designs import DESIGNS, exhibits, records, run, smaller

ROWS = 90


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("papers"), np.random.default_rng(0)
    codes = random.integers(0, (2, 3, 2), size=(ROWS, 3))
    died = random.random(ROWS) < 0.1 + 0.5 * codes[:, 0]
    words = np.where(random.random(codes.shape) < 0.05, "", np.array(["low", "mid", "high"])[codes])
    lines = [",".join([*row, "yes" if event else "no"]) for row, event in zip(words, died, strict=True)]
    (folder / "mine.csv").write_text("\n".join(["a $x$,<b>,c,died", *lines]))
    section = {"mine": {"path": "mine.csv", "outcome": "died", "positive": "yes"}}
    return {design: run(folder, design, smaller, section, datasets="mine") for design in DESIGNS}


@pytest.fixture(scope="module")
def made(results):
    return {design: exhibits(each) for design, each in results.items()}


@pytest.mark.parametrize("design", DESIGNS)
def test_no_cell_fails_and_every_exhibit_is_labelled_and_well_formed(results, made, design):
    assert "failed" not in {each.record.status for part in results[design].comparisons for each in part.cells}
    assert len(made[design]) >= 3
    for exhibit in made[design].values():
        assert exhibit.title.endswith("(mine, stand-in, quick effort)")
        if isinstance(exhibit, TextTable):
            assert all(write(exhibit) for write in (as_csv, as_latex, as_markdown))
            assert "nan" not in {text for row in exhibit.shown() for text in row}
            words = [each for each in (*exhibit.columns, *chain(*exhibit.rows)) if isinstance(each, str)]
            printed = [each for each in words if "published" in each.lower()]
            assert all("other patients" in each for each in printed)
        else:
            assert ElementTree.fromstring(exhibit.svg).tag.endswith("svg")


@pytest.mark.parametrize(
    ("design", "name", "reason"),
    [
        ("khan2025", "table-2", "no numeric predictor"),
        ("khan2025", "tables-4-and-5", "named sex"),
        ("khan2025", "table-11", "effort: full"),
        ("khan2025", "external", "sets no patients aside"),
        ("aziida2019", "clinical-score", "no clinical score"),
    ],
)
def test_a_part_that_cannot_run_says_why(made, design, name, reason):
    [[text]] = made[design][name].rows
    assert reason in text


def test_desukys_tables_keep_their_own_row_orders(made):
    orders = [[row[1] for row in made["desuky2016"][name].rows[:5]] for name in ("table-3", "table-4")]
    assert orders == [["Original", "Boosted", "SU", "RF", "IG"], ["Original", "Boosted", "RF", "SU", "IG"]]


def test_hamidis_costs_follow_from_the_counts(made):
    counts, costs = (records(made["hamidi2018"][name]) for name in ("counts", "table-4"))
    printed = {(row["Cost ratio"], row["Figures"]): row for row in costs}
    assert {row["Cost ratio"] for row in counts} == {"10:1", "50:1", "100:1", "150:1", "200:1"}
    for row in counts:
        ratio = int(row["Cost ratio"].removesuffix(":1"))
        assert row["Cost"] == pytest.approx(ratio * row["FN"] + row["FP"])
        assert row["Treat all: cost"] == pytest.approx(row["FP"] + row["TN"])
        assert row["Treat none: cost"] == pytest.approx(ratio * (row["TP"] + row["FN"]))
        if row["Classifier"] == "SMO":
            text = printed[row["Cost ratio"], row["Figures"]][f"{row['Features']}: cost"]
            assert text.split()[0] == f"{row['Cost']:,.0f}"
    paper = printed["50:1", "published (other patients)"]
    assert (paper["Selection: cost"], paper["Treat all: cost"]) == ("863", "45")


def test_only_as_published_training_rows_are_thinned(results):
    [rerun] = reruns(results["hamidi2018"])

    def events(part):
        result = rerun.find(part, "none", "SMO")
        return np.multiply(result.per_fold("training_prevalence"), result.per_fold("training_rows"))

    assert events("as_published") == pytest.approx([9, 9])
    assert events("leak_free").sum() == pytest.approx(rerun.cohort.y.sum())


def test_aziidas_model_is_chosen_by_leak_free_scores_alone_and_labelled_as_selected(results, made):
    [rerun] = reruns(results["aziida2019"])
    best = chosen(replace(rerun, parts={"leak_free": rerun.parts["leak_free"]}))
    aucs = [pair.find(rerun, "leak_free").scored.record.metrics["auc"] for pair in pairs(True) + pairs(False)]
    assert best.find(rerun, "leak_free").mean("auc") == pytest.approx(max(aucs))
    rows = [row[:2] for row in made["aziida2019"]["table-4-4"].rows[1:]]
    assert rows == [[best.label, "rerun, selected"], [best.label, "leak-free, selected"]]


def test_a_users_patients_are_binned_not_scattered(made):
    figure = made["umar2021"]["figure-3"]
    assert "fewer than 5 are left blank" in figure.caption
    assert figure.svg.count("<use") < ROWS / 2


@pytest.mark.parametrize("design", DESIGNS)
def test_every_paper_has_a_result_and_no_stand_in_is_set_against_its_figures(results, design):
    said = paper_findings(results[design])["mine"]
    assert re.search(r"\d", said[0]) and "published" not in " ".join(said)

    def failed(comparison):
        cells = (replace(each, record=replace(each.record, status="failed")) for each in comparison.cells)
        return replace(comparison, cells=tuple(cells))

    nothing = replace(results[design], comparisons=tuple(map(failed, results[design].comparisons)))
    assert paper_findings(nothing) == {"mine": [NO_FINDING]}


@pytest.mark.parametrize("design", DESIGNS)
def test_a_heat_map_has_the_papers_own_names_whole_and_fits_a_page(results, design):
    study = results[design].study
    own = {"none", *chain(*study.design.methods.values())}
    figures = [each for part in results[design].comparisons for each in heat_maps(part, study)]
    assert figures
    for figure in figures:
        names = [*figure.chart.rows, *figure.chart.columns]
        assert {name.partition(" (")[0] for name in names} <= own and len(set(names)) == len(names)
        drawn = " ".join(ElementTree.fromstring(figure.svg).itertext()).split()
        assert set(" ".join(names).split()) <= set(drawn)
        assert shown(figure).points < 700
