"""The tables and figures of the published studies, one layout for each design."""

from cohortbench.analysis.papers.rerun import reruns
from cohortbench.analysis.results import StudyResults
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.papers import aziida2019, desuky2016, hamidi2018, khan2025, umar2021

LAYOUTS = {
    "desuky2016": desuky2016.exhibits,
    "umar2021": umar2021.exhibits,
    "khan2025": khan2025.exhibits,
    "hamidi2018": hamidi2018.exhibits,
    "aziida2019": aziida2019.exhibits,
}


def paper_exhibits(results: StudyResults) -> list[Exhibit]:
    """For each dataset, the paper's tables and figures. Empty for a study or design without a layout."""
    layout = LAYOUTS.get(results.study.settings.design or "")
    return [exhibit for rerun in reruns(results) for exhibit in layout(rerun)] if layout else []
