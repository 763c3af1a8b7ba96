"""Patients in groups of predicted risk."""

from itertools import pairwise

import numpy as np

from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.curves import Numbers
from cohortbench.arrays import Floats, Ints

FEWEST = 20  # patients in a group


def risk_groups(risks: Floats, assessment: Assessment, cuts: Numbers) -> dict[str, Ints]:
    """The positions of each group's rows, each row once. Without `cuts`, about thirds, at round risks.

    A group that would be too small is joined to its neighbour.
    """
    at = assessment.counted[np.unique(assessment.rows[assessment.counted], return_index=True)[1]]
    edges = [0.0]
    for cut in cuts or [
        float(f"{each:.{1 + (each > 0.1)}g}") for each in np.quantile(risks[at], [1 / 3, 2 / 3])
    ]:
        if min(((risks[at] >= edges[-1]) & (risks[at] < cut)).sum(), (risks[at] >= cut).sum()) >= FEWEST:
            edges.append(cut)
    return {
        _named(low, high): at[(risks[at] >= low) & (risks[at] < high)]
        for low, high in pairwise([*edges, 1.0])
    }


def _named(low: float, high: float) -> str:
    start, end = f"{100 * low:.4g}%", f"{100 * high:.4g}%"
    if high == 1:
        return f"{start} or more" if low else "All"
    return f"{start} to {end}" if low else f"Under {end}"
