"""Figures of patients on a plane. Of a user's patients they show bins of five or more, never points."""

from collections.abc import Collection

import numpy as np

from cohortbench.analysis.papers.maps import Plane, SelfOrganisingMap, principal_plane, self_organising_map
from cohortbench.analysis.papers.rerun import Rerun
from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Curves, Series
from cohortbench.report.figures.planes import Planes
from cohortbench.report.figures.style import COLOURS
from cohortbench.report.papers.labels import absent, figure

MOST_POINTS = 600
MOST_PLANES = 21
SIDES = ("No event", "Event")
REACH = 3.0  # SDs each way; the outermost bins take the patients beyond


def components_figure(rerun: Rerun, name: str, title: str) -> Exhibit:
    y, plane = rerun.development.y, principal_plane(rerun.development)
    if plane is None:
        return absent(rerun, name, title, "The predictors have fewer than two principal components.")
    labels = [f"Component {at + 1} ({share:.0%} of variance)" for at, share in enumerate(plane.variance)]
    caption = "The first two principal components of the standardised predictors, in SDs. No model is scored."
    if rerun.cohort_spec.public and len(y) <= MOST_POINTS:
        across, up = map(ChartAxis.around, labels, plane.points.T)
        series = []
        for side, marker in enumerate("o^"):
            first, second = plane.points[y == side].T
            series.append(Series(SIDES[side], first, second, COLOURS[side], "none", marker, opacity=0.7))
        return figure(rerun, name, title, caption, Curves(across, up, series[::-1]))
    caption += " Colour is the number of patients; the outermost bins include those beyond them."
    caption += "" if rerun.cohort_spec.public else f" Bins with fewer than {FEWEST_SHOWN} are left blank."
    planes = [
        (label, binned(plane, y == side, rerun.cohort_spec.public).T) for side, label in enumerate(SIDES)
    ]
    across, up = (ChartAxis(label, -REACH, REACH) for label in labels)
    return figure(rerun, name, title, caption, Planes(planes, 170, (across, up)))


def binned(plane: Plane, rows: Flags, public: bool) -> Floats:
    """Patients per square of a fixed grid; NaN where none may be shown."""
    across = 12 if len(rows) > MOST_POINTS else 6
    first, second = plane.points[rows].clip(-REACH, REACH).T
    counts = np.histogram2d(first, second, across, [(-REACH, REACH)] * 2)[0]
    return _from_enough(counts, counts, public)


def map_figure(rerun: Rerun, name: str, title: str, features: Collection[str], seed: int) -> Exhibit:
    if not features:
        return absent(rerun, name, title, "No model kept a predictor.")
    per_node = 6 if rerun.cohort_spec.public else 3 * FEWEST_SHOWN  # larger nodes leave less to mask
    panels = map_panels(
        self_organising_map(rerun.development, features, per_node, seed), rerun.cohort_spec.public
    )
    shown = panels[: MOST_PLANES + 3]
    caption = (
        "Similar patients share a node or lie close together; the map never sees the outcome. The U-matrix "
        "is high between clusters. Each further panel gives the mean of a node's patients."
    )
    if rerun.cohort_spec.public:
        caption += " A blank node has none."
    else:
        caption += (
            f" Nodes with fewer than {FEWEST_SHOWN} patients are blank, as is any share that rests on fewer "
            f"than {FEWEST_SHOWN} patients either way."
        )
    if len(panels) > len(shown):
        caption += f" The first {MOST_PLANES} of {len(panels) - 3} planes are shown."
    return figure(rerun, name, title, caption, Planes(shown))


def map_panels(found: SelfOrganisingMap, public: bool) -> list[tuple[str, Floats]]:
    patients = found.patients

    def share(values: Floats) -> Floats:
        """A share and the node's size give a count, which must not be small either."""
        rarer = np.rint(np.minimum(values, 1 - values) * patients)
        return values if public else _from_enough(values, rarer, public)

    def plane(label: str, means: Floats) -> Floats:
        return share(means) if label in found.indicators else _from_enough(means, patients, public)

    return [
        ("U-matrix", found.distances if public else _from_enough(found.distances, patients, public)),
        ("Patients", _from_enough(patients, patients, public)),
        ("Share with the event", share(found.events / np.where(patients, patients, np.nan))),
        *((label, plane(label, means)) for label, means in found.planes.items()),
    ]


def _from_enough(values: Floats | Ints, patients: Floats | Ints, public: bool) -> Floats:
    return np.where(patients >= (1 if public else FEWEST_SHOWN), values, np.nan)
