"""Everything in a study's folder apart from scores.csv."""

import json
from collections import Counter

from cohortbench.analysis.answers import Winner
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.verdict import mean_ranks, verdict
from cohortbench.report.codebook import with_words
from cohortbench.report.exhibits import Exhibit, exhibit_files
from cohortbench.report.page.chapters import chapter
from cohortbench.report.page.downloads import downloads
from cohortbench.report.page.layout import shown
from cohortbench.report.page.leaderboard import leaderboard
from cohortbench.report.page.templating import page
from cohortbench.report.privacy import shown_verdict
from cohortbench.report.scores import scores_table
from cohortbench.report.summary import dataset_summary, stand_in_labels
from cohortbench.report.tables.overview import methods_table, overview_table, problem_table, rank_table
from cohortbench.report.tables.table import as_csv
from cohortbench.report.text.methods import methods_paragraph
from cohortbench.store.layout import INDEX
from cohortbench.store.studies import REPORT, SCORES, SUMMARY

MOST_CELLS_CARRIED = 4000  # the scores.csv of more would not fit in the page, so it is not made again


def study_files(results: StudyResults) -> dict[str, str]:
    """The content of each file, by its path inside the study's folder."""
    study, results = results.study, with_words(results)
    by_dataset: dict[str, list[Comparison]] = {}
    for comparison in results.comparisons:
        by_dataset.setdefault(comparison.dataset, []).append(comparison)
    firsts = {name: comparisons[0] for name, comparisons in by_dataset.items()}
    verdicts = (
        {}
        if study.design
        else {name: shown_verdict(verdict(each, study), each) for name, each in firsts.items()}
    )
    winners = {each.winner.cell.cell.file for each in verdicts.values() if isinstance(each.winner, Winner)}

    chapters = [chapter(each, study, verdicts.get(name)) for name, each in by_dataset.items()]
    (paper, findings), stand_ins = _paper(results), stand_in_labels(results)
    overview = [overview_table(firsts, verdicts)] if verdicts else []
    ranks = [rank_table(each) for each in mean_ranks(results)] if verdicts else []
    problems, methods = problem_table(results), methods_table(results)
    exhibits = [
        *paper,
        *overview,
        *ranks,
        problems,
        methods,
        *(each for part in chapters for each in part.exhibits()),
    ]
    files = dict(exhibit_files(exhibits))
    scores = {SCORES: as_csv(scores_table(study))} if len(study.cells) <= MOST_CELLS_CARRIED else {}
    html = page(
        "report.html",
        scripts=("page.js", "downloads.js", "leaderboard.js"),
        study=study,
        index=INDEX,
        statuses=Counter(
            each.record.status for comparison in results.comparisons for each in comparison.cells
        ),
        paper=paper,
        findings=findings,
        stand_ins=stand_ins,
        overview=overview,
        chapters=chapters,
        ranks=ranks,
        board=leaderboard(results, winners),
        problems=problems,
        paragraphs={
            name: methods_paragraph(study, each, verdicts.get(name)) for name, each in by_dataset.items()
        },
        methods=methods,
        downloads=downloads(exhibits, files | scores),
        shown=shown,
    )
    summary = {
        name: dataset_summary(each, study.settings, verdicts.get(name), stand_ins.get(name))
        for name, each in firsts.items()
    }
    for name, said in findings.items():
        summary[name] |= {"headline": [*said[:1], *summary[name]["headline"]], "verdict": said}
    return files | {SUMMARY: json.dumps(summary, indent=2, allow_nan=False) + "\n", REPORT: html}


def _paper(results: StudyResults) -> tuple[list[Exhibit], dict[str, list[str]]]:
    """A design's tables and figures, and its findings by dataset."""
    if results.study.design is None:
        return [], {}
    # Slow to import, and only designs need them.
    from cohortbench.report.papers import paper_exhibits, paper_findings

    return paper_exhibits(results), paper_findings(results)
