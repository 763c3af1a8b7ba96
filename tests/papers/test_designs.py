"""The designs as data, and the two configs that run them."""

import pytest

from cohortbench.config.designs import PAPERS, load_design
from cohortbench.plan.plan import load_plan, make_plan
from cohortbench.report.papers import LAYOUTS
from tests.papers.designs import DESIGNS
from tests.support import ROOT


def test_every_design_has_a_layout():
    assert {path.stem for path in PAPERS.glob("*.yaml")} == set(LAYOUTS) == set(DESIGNS)


@pytest.mark.parametrize(("config", "effort"), [("config.yaml", "quick"), ("papers.yaml", "full")])
def test_both_configs_run_all_five_designs(config, effort):
    plan = load_plan(ROOT / config)
    studies = [study.settings for study in plan.studies.values() if study.design]
    assert {(each.design, each.effort) for each in studies} == {(name, effort) for name in DESIGNS}
    assert any(source.needs_download for source in plan.sources.values()) == (effort == "full")
    assert ("cnn" in {choice.name for choice in plan.methods}) == (effort == "full")


def test_hamidis_search_has_the_papers_settings_at_full_effort():
    [chain] = load_design("hamidi2018", "full").named("selector", "Relief, then genetic")
    relief, genetic = (step.options for step in chain.options["steps"])
    assert (relief["fraction"], genetic["population"], genetic["generations"]) == (0.7, 100, 100)


@pytest.mark.parametrize(("asked", "as_published"), [(4, 4), (20, 10)])
def test_a_study_can_lower_a_papers_folds_but_not_raise_them(tmp_path, asked, as_published):
    study = {"design": "desuky2016", "datasets": "switzerland", "validation": {"folds": asked}}
    parts = make_plan({"studies": {"main": study}}, tmp_path).studies["main"].parts
    folds = {part.name: part.protocol.validation.folds for part in parts}
    assert (folds["as_published"], folds["leak_free"]) == (as_published, asked)
