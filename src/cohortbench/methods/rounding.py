"""Rounding what a model keeps of a column, so that it reads well and is no patient's own value."""

import numpy as np

from cohortbench.arrays import Floats


def coarse(landmarks: Floats) -> Floats:
    """Each line, to the power of ten that is 0.3 to 3% of the spread of its middle half. Ties stay tied."""
    count = landmarks.shape[1]
    middle = landmarks[:, (3 * count) // 4] - landmarks[:, count // 4]
    spread = np.where(middle > 0, middle, np.ptp(landmarks, axis=1) / 4)
    power = np.floor(np.log10(np.where(spread > 0, spread, 1e-6) * 0.03))[:, None].clip(-300, 300)
    # Dividing by a whole power of ten gives the float nearest to the decimal, as multiplying does not.
    up, down = 10.0 ** np.maximum(-power, 0), 10.0 ** np.maximum(power, 0)
    return np.round(landmarks * up / down) * down / up
