"""Two models' predictions for Cleveland's complete rows, and what R (pROC and glm) makes of them."""

import numpy as np

from tests.support import reference_file, reference_json

R = reference_json("r/metrics.json")
_TABLE = np.genfromtxt(reference_file("r/predictions.csv"), delimiter=",", names=True)
Y = _TABLE["event"].astype(np.int64)
RISKS = {name: _TABLE[name] for name in ("p_a", "p_b")}
