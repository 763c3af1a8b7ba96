import subprocess
import sys

import pytest

from cohortbench.errors import UserError
from cohortbench.plan.plan import load_plan, make_plan
from cohortbench.specs.choices import choose, expand

STUDY = "studies:\n  main:\n    datasets: [cleveland]\n"


def planned(folder, text):
    (folder / "my.yaml").write_bytes(text.encode())
    return load_plan(folder / "my.yaml")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (STUDY.replace("studies", "studys"), 1, "Did you mean 'studies'?"),
        (STUDY + "    classifers: [knn]\n", 4, "Did you mean 'classifiers'?"),
        (STUDY + "    classifiers:\n    - knn\n    - logistc\n", 6, "Did you mean 'logistic'?"),
        (STUDY + "    classifiers:\n    - random_forest:\n        tres: 9\n", 6, "Did you mean 'trees'?"),
        (STUDY + "    classifiers: [{random_forest: {trees: 2.5}}]\n", 4, "Expected a whole number from 1"),
        (STUDY + "    classifiers: [{knn: {tune: {kk: [1]}}}]\n", 4, "Did you mean 'k'?"),
        (STUDY + "    classifiers: [{knn: {calibrate: plat}}]\n", 4, "Did you mean 'platt'?"),
        (STUDY + "    classifiers: []\n", 4, "at least one entry"),
        (STUDY + "    selectors:\n    - chi2:\n      k: 3\n", 5, "options indented below the name"),
        (STUDY + "    selectors: [{chi2: {k: 3, fraction: 0.5}}]\n", 4, "only one of k and fraction"),
        (STUDY + "    validation: {fold: 3}\n", 4, "Did you mean 'folds'?"),
        (STUDY + "    validation: {folds: 1}\n", 4, "greater than or equal to 2"),
        (STUDY + "    validation: {holdout: 0.2, site: a}\n", 4, "Choose one of holdout and site"),
        (STUDY + "    validation: {group: id}\n", 4, "belongs under the dataset"),
        (STUDY + "    metric: acuracy\n", 4, "Did you mean 'accuracy'?"),
        (STUDY + "    metric: cost\n", 4, "{cost: 10}"),
        (STUDY + "    design: hamidi2019\n", 4, "Did you mean 'hamidi2018'?"),
        (STUDY + "    design: hamidi2018\n    selectors: [pca]\n", 5, "A design brings its own `selectors`"),
        (STUDY + "    as_published: {select_on_all_rows: true}\n", 4, "Unknown key 'as_published'"),
        (STUDY + "    classifiers: [nowhere:Model]\n", 2, "Cannot find the module 'nowhere'"),
        (STUDY.replace("cleveland", "clevland"), 3, "Did you mean 'cleveland'?"),
        (STUDY.replace("main", "../main"), 2, "becomes a folder"),
        (STUDY.replace("main", "cells"), 2, "reserved"),
        (STUDY + "  main:\n    datasets: [va]\n", 4, "'main' is given twice"),
        (STUDY + "    validation: {time: {column: a, from: 2022-13-01}}\n", 4, "cannot read 2022-13-01"),
        (STUDY + "    validation: {time: {column: a, from: 01/02/2022}}\n", 4, "written as 2024-01-31"),
        (STUDY + "datasets:\n  va: {drop: [No]}\n", 5, "Put the name in quotes"),
        (STUDY + "datasets:\n  va: {drop: [BP [mmHg]]}\n", 5, "quote a name that has signs"),
        (STUDY + 'results: "C:\\Users"\n', 4, "with / in place of"),
        (STUDY.replace("studies:", "studies:\u00a0"), 2, "a plain space follows each colon"),
        (STUDY + "\tselectors: [pca]\n", 4, "spaces, not tabs"),
    ],
)
def test_a_mistake_gets_one_message_with_its_line(tmp_path, text, line, message):
    with pytest.raises(UserError) as raised:
        planned(tmp_path, text)
    assert f"my.yaml, line {line}" in str(raised.value)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "variant",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("[cleveland]", "cleveland"),
        lambda text: text.replace("0.001", "1e-3"),
        lambda text: text.replace("[knn,", "[{knn: {k: 5}},"),
        lambda text: text.replace("[knn,", "[{knn: }, knn,"),
        lambda text: "---\ndatasets:\n" + text + "    validation:\n",
    ],
)
def test_ordinary_ways_of_typing_a_config_give_the_same_cells(tmp_path, variant):
    text = STUDY + "    classifiers: [knn, {logistic: {c: 0.001}}]\n"
    assert [c.identity for c in planned(tmp_path, variant(text)).cells] == [
        c.identity for c in planned(tmp_path, text).cells
    ]


def test_a_users_config_inherits_nothing_and_its_paths_are_relative_to_it(tmp_path):
    plan = planned(tmp_path, STUDY)
    assert [cell.label for cell in plan.studies["main"].cells] == ["none + logistic + none"]
    assert (list(plan.studies), plan.results) == (["main"], tmp_path / "results")


def test_a_list_makes_a_cell_per_value_and_labels_show_what_was_given():
    labels = [choice.label for choice in expand("resampling", {"metacost": {"ratio": [10, 50], "bags": 3}})]
    assert labels == ["metacost(ratio=10, bags=3)", "metacost(ratio=50, bags=3)"]
    own = expand("classifier", {"sklearn.tree:ExtraTreeClassifier": {"max_features": [1, 1.0]}})
    assert [choice.label.partition("=")[2] for choice in own] == ["1)", "1.0)"]
    tuned = choose("classifier", {"knn": {"tune": {"k": [1, 3]}}})
    assert (tuned.label, [each.options["k"] for each in tuned.candidates()]) == (
        "knn(tune={k: [1, 3]})",
        [1, 3],
    )


def test_same_stands_for_the_cells_own_classifier(tmp_path):
    text = STUDY + "    selectors: [{forward: {classifier: same}}, forward]\n    classifiers: [knn, cart]\n"
    cells = planned(tmp_path, text).studies["main"].cells
    assert [cell.selector.options["classifier"].name for cell in cells[:2]] == ["knn", "cart"]
    assert len({cell.selection_recipe for cell in cells}) == 3


def test_editing_a_module_that_a_users_class_imports_makes_its_cells_stale(tmp_path):
    (tmp_path / "mine.py").write_text("from parts import Model\n")
    keys = []
    for text in ("class Model: a = 1", "class Model: a = 2"):
        (tmp_path / "parts.py").write_text(text)
        keys.append(
            [
                cell.recipe
                for cell in planned(tmp_path, STUDY + "    classifiers: [mine:Model, knn]")
                .studies["main"]
                .cells
            ]
        )
    assert [before == after for before, after in zip(*keys, strict=True)] == [False, True]


def test_a_grid_past_the_limit_is_refused(tmp_path):
    many = list(range(1, 101))
    grid = {"selectors": {"chi2": {"k": many}}, "classifiers": {"knn": {"k": many}}}
    study = grid | {"datasets": "va", "resampling": {"threshold": {"ratio": many}}}
    with pytest.raises(UserError, match="1,000,000 cells; the limit is 200,000"):
        make_plan({"studies": {"main": study}}, tmp_path)


def test_planning_imports_no_numerical_library():
    code = "import sys, cohortbench.workflow.rules as w; w.load_plan(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], text=True, capture_output=True, check=True
    ).stdout.split()
    assert not {"numpy", "pandas", "sklearn", "xgboost", "numba"} & set(loaded)
