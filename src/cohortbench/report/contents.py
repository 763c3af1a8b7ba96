"""All that is said of a study, from which the page and the manuscript are both made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.verdict import Verdict, mean_ranks, verdict
from cohortbench.appraisal.stored import Appraised
from cohortbench.report.codebook import with_words
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.page.chapters import Chapter, chapter
from cohortbench.report.privacy import shown_verdict
from cohortbench.report.summary import stand_in_labels
from cohortbench.report.tables.overview import methods_table, overview_table, problem_table, rank_table
from cohortbench.report.tables.table import TextTable
from cohortbench.report.text.methods import methods_paragraph


@dataclass(frozen=True, eq=False)
class Contents:
    """Mappings are by dataset. A design has no verdicts, and only a design has `paper` and `findings`."""

    results: StudyResults
    comparisons: Mapping[str, Comparison]  # of the first part
    verdicts: Mapping[str, Verdict]
    chapters: list[Chapter]
    paragraphs: Mapping[str, str]
    paper: list[Exhibit]
    findings: Mapping[str, list[str]]
    stand_ins: Mapping[str, str]
    overview: list[TextTable]
    ranks: list[TextTable]
    problems: TextTable
    methods: TextTable

    @classmethod
    def of(cls, results: StudyResults, appraised: Mapping[str, Appraised]) -> Self:
        study, results = results.study, with_words(results)
        by_dataset: dict[str, list[Comparison]] = {}
        for comparison in results.comparisons:
            by_dataset.setdefault(comparison.dataset, []).append(comparison)
        firsts = {name: comparisons[0] for name, comparisons in by_dataset.items()}
        verdicts = {
            name: shown_verdict(verdict(each, study), each)
            for name, each in firsts.items()
            if not study.design
        }
        return cls(
            results,
            firsts,
            verdicts,
            [
                chapter(each, study, verdicts.get(name), appraised.get(name))
                for name, each in by_dataset.items()
            ],
            {name: methods_paragraph(study, each, verdicts.get(name)) for name, each in by_dataset.items()},
            *_paper(results),
            stand_in_labels(results),
            [overview_table(firsts, verdicts)] if verdicts else [],
            [rank_table(each) for each in mean_ranks(results)] if verdicts else [],
            problem_table(results),
            methods_table(results),
        )

    def exhibits(self) -> list[Exhibit]:
        own = (each for part in self.chapters for each in part.exhibits())
        return [*self.paper, *self.overview, *self.ranks, self.problems, self.methods, *own]


def _paper(results: StudyResults) -> tuple[list[Exhibit], dict[str, list[str]]]:
    """A design's tables and figures, and its findings by dataset."""
    if results.study.design is None:
        return [], {}
    # Slow to import, and only designs need them.
    from cohortbench.report.papers import paper_exhibits, paper_findings

    return paper_exhibits(results), paper_findings(results)
