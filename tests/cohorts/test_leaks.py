import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from tests.cohorts.registry import notes, read, refusal, registry, saved

TABLE = registry(300)
DIED = (TABLE.died == "Yes").to_numpy()
RANDOM = np.random.default_rng(1)

GIVEAWAYS = {
    "date of death": np.where(DIED, "2021-03-04", None),
    "cause": np.where(DIED, RANDOM.choice(["heart", "stroke"], 300), None),
    "score at discharge": np.where(DIED, np.nan, RANDOM.normal(size=300)),
    "destination": np.where(DIED, "morgue", RANDOM.choice(["home", "ward"], 300)),
    "status code": np.where(DIED, 3, RANDOM.choice([1, 2, 4, 5], 300)),
    "days survived": np.where(DIED, RANDOM.uniform(0, 30, 300), RANDOM.uniform(30, 90, 300)),
    "copy with a slip": DIED ^ (np.arange(300) == 0),
}


@pytest.mark.parametrize("name", GIVEAWAYS)
def test_a_giveaway_stops_the_run_until_it_is_dropped_or_kept(name, tmp_path):
    path = saved(tmp_path, TABLE.assign(**{name: GIVEAWAYS[name]}))
    assert f"'{name}' gives the outcome away" in refusal(path)
    assert name not in read(path, drop=name).names
    assert (name in read(path, keep=name).names) == (name != "date of death")


def test_a_partial_leak_is_reported_with_the_auc_of_missingness(tmp_path):
    blank = DIED & (DIED.cumsum() <= 18)
    cohort = read(saved(tmp_path, TABLE.assign(echo=np.where(blank, np.nan, RANDOM.normal(size=300)))))
    assert "'echo' (most or all of 18 blank rows have the event)" in notes(cohort)
    reported = float(notes(cohort).split("AUC of ")[1][:4])
    assert reported == pytest.approx(0.5 + 9 / DIED.sum(), abs=0.03)


def test_strong_predictors_pass(tmp_path):
    table = load_breast_cancer(as_frame=True).frame
    cohort = read(saved(tmp_path, table), outcome="target")
    assert (len(cohort.columns), cohort.notes[1:], cohort.left_out) == (30, (), {})


@pytest.mark.parametrize("rows", [20, 60, 400])
@pytest.mark.parametrize("seed", range(5))
def test_noise_raises_no_alarm(rows, seed, tmp_path):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("x").mask(random.random((rows, 10)) < 0.1)
    table["count"] = random.choice(10 * rows, rows, replace=False)
    table["ward"] = random.permutation(np.resize(list("abcdefgh"[: rows // 5]), rows))
    cohort = read(saved(tmp_path, table.assign(died=np.arange(rows) % 4 == 0)))
    assert (len(cohort.columns), cohort.notes[1:], cohort.groups) == (12, (), None)


def test_the_note_on_missingness_names_the_column_to_drop(tmp_path):
    table, random = registry(400), np.random.default_rng(0)
    blank = random.random(400) < np.where(table.died == "Yes", 0.7, 0.2)
    cohort = read(saved(tmp_path, table.assign(echo=np.where(blank, np.nan, random.random(400)))))
    assert "partly" not in notes(cohort)
    assert "differs most by outcome in 'echo'." in notes(cohort)
