"""Repeated patients under a meaningless name."""

import numpy as np
import pandas as pd
import pytest
import yaml

from cohortbench.analysis.results import read_study
from cohortbench.analysis.verdict import verdict
from cohortbench.commands.init import starter_config
from tests.cohorts.registry import read, refusal, saved
from tests.cohorts.test_exports import started
from tests.runs import compute


def visits(seed, patients=150, each=3, steady=0.95, same_outcome=True):
    """Noise. `steady` is the share of a measurement's variance that lies between patients."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(patients), random.integers(1, 2 * each, patients))
    x = np.sqrt(steady) * random.normal(size=(patients, 4))[who] + np.sqrt(1 - steady) * random.normal(
        size=(len(who), 4)
    )
    died = (random.random(patients) < 0.35)[who] if same_outcome else random.random(len(who)) < 0.35
    table = pd.DataFrame((100 + 20 * x).round(), columns=list("abcd")).assign(
        v5=random.choice(900_000, patients, replace=False)[who], died=died * 1
    )
    return table.sample(frac=1, random_state=seed) if seed % 2 else table


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "kind",
    [{}, {"steady": 0}, {"same_outcome": False}, {"patients": 40, "each": 25}, {"patients": 5000, "each": 2}],
)
def test_the_id_is_found_by_the_outcome_or_by_the_predictors(kind, seed, tmp_path):
    table = visits(seed, **kind)
    if seed > 1:
        table["v5"] = [f"{'KLM'[each % 3]}{each:x}" for each in table.v5]
    path = saved(tmp_path, table)
    assert "`group: v5`" in refusal(path)
    assert read(path, group="v5").names == list("abcd")


def test_the_reported_auc_on_noise_is_a_half(tmp_path):
    aucs = []
    for seed in range(8):
        config = yaml.safe_load(starter_config(saved(tmp_path, visits(seed)), "died").text)
        config["studies"]["main"] = {
            "datasets": "patients",
            "classifiers": ["logistic", "knn"],
            "validation": {"repeats": 1},
        }
        study = compute(config, tmp_path).studies["main"]
        aucs.append(verdict(read_study(study).comparisons[0], study).winner.auc.estimate)
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_measurements_derived_columns_and_hospitals_are_no_patients(seed, tmp_path):
    random = np.random.default_rng(seed)
    age, weight, hospital = (
        random.integers(20, 95, 1500),
        random.normal(800, 150, 1500).round(),
        random.integers(0, 40, 1500),
    )
    beds, teaching, effect = (
        random.integers(100, 900, 40),
        random.integers(0, 2, 40),
        random.normal(0, 0.6, 40),
    )
    table = pd.DataFrame(
        {
            "age": age,
            "old": age > 65,
            "decade": age // 10,
            "weight": weight,
            "bmi": weight / 30,
            "dose": weight // 50,
        }
    )
    table = table.assign(place=hospital, beds=beds[hospital], teaching=teaching[hospital])
    died = random.random(1500) < 1 / (1 + np.exp((60 - age) / 8 + effect[hospital]))
    assert len(read(saved(tmp_path, table.assign(died=died))).columns) == 9


def test_a_wide_table_of_counts_has_no_patients(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.poisson(200, (80, 2000))).assign(died=np.arange(80) % 2)
    assert read(saved(tmp_path, table)).groups is None


IDS = {
    "fraction": lambda ids: ids / 1000 + 0.0005,
    "site and number": lambda ids: [f"{each % 7 + 1}.{each:06}1" for each in ids],
    "date of birth": lambda ids: pd.to_datetime(ids % 25_000 - 15_000, unit="D").dt.strftime("%d.%m.%Y"),
    "a few with a letter": lambda ids: [each if each % 9 else f"T{each}" for each in ids],
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("form", IDS)
def test_an_id_need_not_be_a_whole_number(form, seed, tmp_path):
    table = visits(seed)
    settings, cohort = started(saved(tmp_path, table.assign(v5=IDS[form](table.v5))))
    assert (settings["group"], cohort.names, cohort.groups.max()) == ("v5", list("abcd"), 149)
    assert "missing" not in settings


def test_a_whole_id_is_preferred_to_a_measurement_that_each_patient_keeps(tmp_path):
    table = visits(0)
    settings, cohort = started(saved(tmp_path, table.assign(weight=table.v5 * 7919 % 10_007 / 100 + 40)))
    assert settings["group"] == "v5" and "weight" in cohort.names


@pytest.mark.parametrize("seed", range(3))
def test_heaps_of_zeros_a_bmi_and_days_of_last_contact_are_no_patients(seed, tmp_path):
    random = np.random.default_rng(seed)
    smoker, height, weight = (
        random.random(1000) < 0.2,
        random.normal(170, 6, 1000),
        random.normal(80, 8, 1000),
    )
    died = random.random(1000) < np.where(smoker, 0.5, 0.05)
    day = np.where(died, random.integers(17_000, 18_000, 1000), 18_000 + 7 * random.integers(0, 12, 1000))
    table = pd.DataFrame({"height": height.round(), "weight": weight.round(), "died": died})
    table = table.assign(
        bmi=table.weight / table.height**2,
        packs=smoker * random.integers(1, 90, 1000),
        brand=smoker * random.integers(1, 6, 1000),
        seen=pd.to_datetime(day, unit="D"),
    )
    assert read(saved(tmp_path, table)).names == ["height", "weight", "bmi", "packs", "brand"]
