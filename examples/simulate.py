"""Write two made-up registries for the tutorial: ours.csv, and theirs.csv with more relapses."""

import numpy as np
import pandas as pd


def registry(rows: int, seed: int, hazard: float) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    age, marker = random.normal(62, 11, rows).round(), random.lognormal(2, 0.7, rows).round(1)
    stage, sex = random.choice(3, rows, p=[0.45, 0.35, 0.2]), random.choice(["female", "male"], rows)
    months = {
        "relapse": random.exponential(1 / (hazard * np.exp(0.6 * stage + 0.7 * (np.log(marker) - 2)))),
        "died": random.exponential(400 / np.exp(0.07 * (age - 62))),
        "alive": random.uniform(12, 130, rows),
    }
    times = np.array(list(months.values()))
    return pd.DataFrame(
        {
            "patient_id": [f"P{seed}{at:04}" for at in range(rows)],
            "age": age,
            "sex": sex,
            "stage": np.array(["I", "II", "III"])[stage],
            "marker": np.where(random.random(rows) < 0.08, np.nan, marker),
            "months": times.min(axis=0).round(1) + 0.1,
            "status": np.array(list(months))[times.argmin(axis=0)],
        }
    )


registry(1200, 1, 0.003).to_csv("ours.csv", index=False)
registry(800, 2, 0.005).to_csv("theirs.csv", index=False)
