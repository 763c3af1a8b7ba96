"""Two models' predictions for Cleveland's complete rows, and what R (pROC and glm) makes of them."""

import json

import numpy as np

from tests.support import FIXTURES

R = json.loads((FIXTURES / "r_metrics.json").read_text())
_TABLE = np.genfromtxt(FIXTURES / "r_predictions.csv", delimiter=",", names=True)
Y = _TABLE["event"].astype(np.int64)
RISKS = {name: _TABLE[name] for name in ("p_a", "p_b")}
