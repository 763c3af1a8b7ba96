"""Between risks and log odds. `scipy.special` has both, and would add 0.1 s to every `predict`."""

import numpy as np

from cohortbench.arrays import Floats


def logit(risk: Floats, limit: float = 1e-12) -> Floats:
    """Always finite: a risk counts as at least `limit` away from 0 and 1."""
    risk = np.clip(risk, limit, 1 - limit)
    return np.log(risk) - np.log1p(-risk)


def expit(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0.0, -log_odds))
