"""The tables and figures of the published studies, one layout for each design."""

from cohortbench.analysis.papers.rerun import reruns
from cohortbench.analysis.results import StudyResults
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.papers import aziida2019, desuky2016, findings, hamidi2018, khan2025, umar2021

LAYOUTS = {
    "desuky2016": desuky2016.exhibits,
    "umar2021": umar2021.exhibits,
    "khan2025": khan2025.exhibits,
    "hamidi2018": hamidi2018.exhibits,
    "aziida2019": aziida2019.exhibits,
}
FINDINGS = {
    "desuky2016": findings.desuky,
    "umar2021": findings.umar,
    "khan2025": findings.khan,
    "hamidi2018": findings.hamidi,
    "aziida2019": findings.aziida,
}
NO_FINDING = "The cells behind the paper's main result have no score."


def paper_findings(results: StudyResults) -> dict[str, list[str]]:
    """For each dataset, sentences with the main result first."""
    say = FINDINGS[results.study.settings.design or ""]
    return {rerun.cohort_spec.name: list(say(rerun)) or [NO_FINDING] for rerun in reruns(results)}


def paper_exhibits(results: StudyResults) -> list[Exhibit]:
    """For each dataset, the paper's tables and figures. Empty for a study or design without a layout."""
    layout = LAYOUTS.get(results.study.settings.design or "")
    return [exhibit for rerun in reruns(results) for exhibit in layout(rerun)] if layout else []
