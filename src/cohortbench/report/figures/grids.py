"""Heat maps of every cell's score."""

from operator import itemgetter

import numpy as np

from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Floats
from cohortbench.config.sections import Metric
from cohortbench.plan.studies import Study
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.heat_map import HeatMap
from cohortbench.report.tables.grids import (
    AXES,
    CLASSIFIER,
    NAIVE,
    RESAMPLING,
    SELECTOR,
    name_and_title,
    names_along,
    score_of,
)
from cohortbench.report.text.names import method_names
from cohortbench.report.text.wording import decimal, heading, metric_name

HEAT_ROWS, HEAT_COLUMNS = 40, 24


def heat_maps(comparison: Comparison, study: Study) -> list[Figure]:
    """Classifiers against selectors, and against resampling, with the third axis held at its plainest."""
    if comparison.part.protocol.as_published or not comparison.scored:
        return []
    maps = [
        _heat_map(comparison, study, SELECTOR, RESAMPLING),
        _heat_map(comparison, study, RESAMPLING, SELECTOR),
    ]
    return [each for each in maps if each]


def _heat_map(comparison: Comparison, study: Study, varied: int, held: int) -> Figure | None:
    metric, names = study.settings.metric, method_names(study)
    held_at = [each.cell.choices[held] for each in comparison.scored]
    plainest = next((each for each in held_at if each.name == "none"), held_at[0])
    cells = [each for each in comparison.cells if each.cell.choices[held].label == plainest.label]
    counts = {axis: len(names_along(study, cells, axis)) for axis in (varied, CLASSIFIER)}
    if counts[varied] == 1 and (varied == RESAMPLING or counts[CLASSIFIER] == 1):
        return None
    # A page has room for any number of rows, but for few columns.
    down, across = sorted(counts, key=lambda axis: -counts[axis])
    every_row, every_column = names_along(study, cells, down), names_along(study, cells, across)
    rows, columns = every_row[:HEAT_ROWS], every_column[:HEAT_COLUMNS]
    placed = {itemgetter(down, across)(names.of_cell(each.cell)): each for each in cells}
    boxes = [[placed.get((row, column)) for column in columns] for row in rows]
    scores = np.array([[each and score_of(each, metric) for each in row] for row in boxes], dtype=float)
    if np.isnan(scores).all():
        return None
    texts = [[_box_text(each, metric) for each in row] for row in boxes]
    title = f"{heading(metric_name(metric))} by {AXES[varied].lower()} and classifier"
    caption = f"{AXES[held]}: {names.of(plainest)}. Darker is better. {NAIVE}"
    if (rows, columns) != (every_row, every_column):
        caption += f" Only the first {len(rows)} rows and {len(columns)} columns are drawn."
    name, title = name_and_title(comparison, study, f"{AXES[varied].lower()}-by-classifier", title)
    return Figure(name, title, caption, HeatMap(rows, columns, texts, _darkness(scores, metric)))


def _darkness(scores: Floats, metric: Metric) -> Floats:
    """AUC has one scale everywhere, from chance to perfect, so that noise never looks like a pattern."""
    if metric.name == "auc":
        return np.clip(2 * scores - 1, 0, 1)
    better = scores if metric.higher_is_better else -scores
    return (better - np.nanmin(better)) / (np.nanmax(better) - np.nanmin(better) or 1)


def _box_text(scored: Candidate | None, metric: Metric) -> str:
    if scored is None or not scored.ok:
        return scored.record.status if scored else ""
    score = score_of(scored, metric)
    return "undefined" if score is None else decimal(score, 0 if metric.ratio else 3)
