"""Patients under awkward names, and a saved model of each kind that can be explained."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from cohortbench.commands.explain import explain_model
from cohortbench.commands.fit import fit_and_save
from cohortbench.commands.predict import predict_file
from cohortbench.models.model_file import read_model
from cohortbench.plan.plan import make_plan

AGE, CREATININE, WARD = 'patient\'s "age"', "créatinine\\n", "</script><script>alert(1)</script>"
SHIFT, OUTCOME = "=shift {{ 1 }} %s", 'died """ </title>'
WARDS = ["Côte d'Or", 'the "new" one', "back\\slash", "</script><!--", "😀"]
GRADES = ["I", "II", "III", "IV"]
LABEL = "Créatinine <b>(mg/dL)</b>"
FOLLOW_UP = {"outcome": "status", "positive": ["relapse"], "time": "months", "horizon": 24}
COMPETING = FOLLOW_UP | {"competing": ["died"]}

# Each has a study's settings, and its dataset's.
EQUATIONS = {
    "additive": ({"classifiers": ["additive"]}, {}),
    "selected and recalibrated": (
        {"selectors": [{"chi2": {"k": 4}}], "classifiers": ["logistic"], "resampling": ["rose"]},
        {},
    ),
    "splines": ({"classifiers": ["logistic_spline"], "impute": "median"}, {}),
    "components": ({"selectors": [{"pca": {"k": 3}}], "classifiers": ["additive"]}, {}),
    "isotonic": ({"classifiers": [{"elastic_net": {"calibrate": "isotonic"}}]}, {}),
    "own filling": ({"classifiers": ["simple_logistic"], "impute": "none"}, {}),
    "margin": ({"classifiers": ["svm_linear"]}, {}),
    "cox": ({"classifiers": [{"cox": {"shrink": False}}]}, FOLLOW_UP | {"positive": ["relapse", "died"]}),
    "competing": ({"classifiers": ["cox"]}, COMPETING),
}
TREES = {
    "blend": ({"classifiers": ["blend"]}, {}),
    "boosted cox": ({"classifiers": ["xgboost_cox"]}, COMPETING),
}


def patients(rows=500, seed=0, blanks=0.05):
    """Age and `SHIFT` interact, and age goes with creatinine, so that products and linked draws matter."""
    random = np.random.default_rng(seed)
    age, shift, noise = random.normal(size=(3, rows)).clip(-2.2, 2.2)
    ward, grade, smoker = (random.integers(0, count, rows) for count in (len(WARDS), len(GRADES), 2))
    kidney = 0.6 * age + 0.8 * noise
    log_odds = age + 0.6 * kidney + 1.5 * age * shift + (ward == 1) + 0.4 * grade + 0.8 * smoker - 2
    frame = pd.DataFrame(
        {
            AGE: (62 + 11 * age).round(),
            CREATININE: np.exp(0.3 * kidney).round(2),
            SHIFT: shift.round(2),
            "platelets": (250 + 40 * random.normal(size=rows).clip(-2, 2)).round() * 1000,
            WARD: np.array(WARDS)[ward],
            "grade": np.array(GRADES)[grade],
            "smoker": smoker,
        }
    )
    times = random.exponential([40, 90, 90], (rows, 3)) / np.exp(np.outer(log_odds + 1, [0.5, 0.2, 0]))
    return frame.mask(random.random(frame.shape) < blanks).assign(
        **{OUTCOME: (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int)},
        months=times.min(axis=1).round(2) + 0.01,
        status=np.array(["relapse", "died", "alive"])[times.argmin(axis=1)],
    )


PREDICTORS = list(patients(1).columns[:-3])


def config_of(folder, study, dataset, frame=None):
    (patients() if frame is None else frame).to_csv(folder / "own.csv", index=False)
    own = {"path": "own.csv", "outcome": OUTCOME, "predictors": PREDICTORS, "keep": PREDICTORS}
    own |= {"ordinal": {"grade": GRADES}, "labels": {CREATININE: LABEL}}
    return {"datasets": {"own": own | dataset}, "studies": {"main": {"datasets": "own"} | study}}


@dataclass
class Explained:
    folder: Path

    @classmethod
    def of(cls, folder, study, dataset, frame=None):
        """The study's only cell, which needs no run first."""
        plan = make_plan(config_of(folder, study, dataset, frame), folder)
        fit_and_save(plan, None, None, plan.studies["main"].cells[0].label, folder / "my.model")
        return cls(folder)

    @property
    def model(self):
        return self.folder / "my.model"

    @cached_property
    def saved(self):
        return read_model(self.model)

    @cached_property
    def files(self):
        explain_model(self.model, self.folder / "explained")
        return self.folder / "explained"

    def predicted(self, frame):
        frame.to_csv(self.folder / "new.csv", index=False)
        predict_file(self.model, self.folder / "new.csv", self.folder / "risks.csv", reasons=True)
        texts = ("warning", "reasons")
        return pd.read_csv(self.folder / "risks.csv", dtype=dict.fromkeys(texts, str)).fillna(
            dict.fromkeys(texts, "")
        )
