"""A cell that goes wrong costs only itself."""

import os
import signal
import threading
import time

import pytest

from cohortbench.engine.queues import Queues, Task
from cohortbench.engine.workers import Lost, run_tasks
from cohortbench.store.records import read_record
from tests.runs import compute, write_cohort

CLASSES = """
import os, signal, time, warnings
import numpy as np
from sklearn.naive_bayes import GaussianNB

class Crashes(GaussianNB):
    def fit(self, X, y):
        os.kill(os.getpid(), signal.SIGKILL)

class Hangs(GaussianNB):
    def fit(self, X, y):
        time.sleep(300)

class Warns(GaussianNB):
    def fit(self, X, y):
        warnings.warn("did not converge")
        return super().fit(X, y)

class GivesNan(GaussianNB):
    def predict_proba(self, X):
        return np.full((len(X), 2), np.nan)
"""


def records(folder, monkeypatch, classifiers, workers, **settings):
    write_cohort(folder / "own.csv")
    (folder / "troubled.py").write_text(CLASSES)
    monkeypatch.syspath_prepend(folder)
    study = {"datasets": "own", "classifiers": classifiers, "resampling": ["none", "oversample"]}
    config = {"datasets": {"own": {"path": "own.csv", "outcome": "died"}}, "studies": {"main": study}}
    plan = compute(config | settings, folder, workers)
    return [read_record(cell.path) for cell in plan.studies["main"].cells]


@pytest.mark.parametrize("workers", [1, 3])
def test_a_dead_worker_costs_only_its_cell(tmp_path, monkeypatch, workers):
    classifiers = ["majority", "troubled:Crashes", "troubled:Warns", "troubled:GivesNan", "gaussian_nb"]
    found = records(tmp_path, monkeypatch, classifiers, workers)
    assert (
        [each.status for each in found[::2]]
        == [each.status for each in found[1::2]]
        == ["ok", "failed"] * 2 + ["ok"]
    )
    assert "worker process died" in found[2].reason
    assert found[2].metrics == {}
    assert "did not converge" in found[4].warnings[0]
    assert "not finite" in found[6].reason


def test_a_worker_killed_halfway_through_a_large_answer_costs_only_its_cell():
    def work(cell, training):
        if cell != 1:
            return cell
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGKILL)).start()
        return bytes(10_000_000)

    answers = run_tasks([Task((0, 1, 2), 0)], work, lambda cell, training: True, 1, None)
    assert next(answers) == (0, 0, 0)
    time.sleep(0.5)  # as if writing a cell, while the next answer fills the pipe
    [(_, _, lost), last] = answers
    assert isinstance(lost, Lost)
    assert last == (2, 0, 2)


def test_a_cell_past_its_time_limit_is_stopped(tmp_path, monkeypatch):
    found = records(tmp_path, monkeypatch, ["troubled:Hangs", "majority"], 2, time_limit=3)
    assert [each.reason for each in found] == ["It passed the time limit of 3 s."] * 2 + [""] * 2


def test_a_worker_keeps_to_its_own_training_sets_until_it_runs_out():
    queues = Queues([Task((cell,), training) for cell in range(2) for training in range(3)], workers=2)
    assert [queues.take(1, idle=False) for _ in range(3)] == [Task((0,), 1), Task((1,), 1), None]
    assert queues.take(1, idle=True) == Task((1,), 2)
    assert queues.take(0, idle=True) == Task((0,), 0)


def test_idle_workers_first_try_different_methods():
    tasks = [Task((cell,), training, cell != 1) for cell in range(4) for training in range(4)]
    queues = Queues(tasks, workers=2)
    taken = [queues.take(*each) for each in [(0, True), (0, False), (1, True), (0, True), (0, False)]]
    assert [task and task[:2] for task in taken] == [((0,), 0), None, ((2,), 1), ((3,), 0), ((0,), 2)]
    rest = list(iter(lambda: queues.take(1, idle=True), None))
    assert sorted([*filter(None, taken), *rest]) == tasks
