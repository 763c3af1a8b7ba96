"""A project whose classifier waits at a gate, so that a test can act in mid-run without racing it."""

import time

from tests.runs import Project, write_cohort

CLASSIFIER = """
import pathlib, time
from sklearn.naive_bayes import GaussianNB

class Gated(GaussianNB):
    def fit(self, X, y):
        here = pathlib.Path(__file__).parent
        (here / "arrived").touch()
        for _ in range(2400):
            if (here / "open").exists():
                return super().fit(X, y)
            time.sleep(0.05)
        raise TimeoutError("the gate stayed shut")
"""


def gated_project(folder):
    folder.mkdir(exist_ok=True)
    write_cohort(folder / "own.csv")
    (folder / "mine.py").write_text(CLASSIFIER)
    study = {
        "datasets": "own",
        "classifiers": ["logistic", "mine:Gated", "knn"],
        "validation": {"repeats": 1},
    }
    return Project(
        folder, {"datasets": {"own": {"path": "own.csv", "outcome": "died"}}, "studies": {"main": study}}
    )


def wait_until(condition, process, seconds=180):
    for _ in range(50 * seconds):
        if condition():
            return
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    raise TimeoutError
