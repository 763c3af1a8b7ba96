"""The points chart as one page to print."""

from cohortbench.explaining.facts import origin
from cohortbench.explaining.templating import filled
from cohortbench.models.model_file import SavedModel
from cohortbench.report.tables.appraisal import chart_tables


def chart_page(saved: SavedModel) -> str:
    points, risks = chart_tables(saved, saved.columns)
    items: list[tuple[str, list[list[str]]]] = []
    for label, *band in points.shown():
        items += [(label, [])] * bool(label)
        items[-1][1].append(band)
    return filled(
        "points.html",
        predicts=saved.about.predicts,
        items=items,
        risks=risks.shown(),
        notes=[*points.notes, origin(saved.about)],
        cautions=saved.cautions,
    )
