"""Everything in a study's folder apart from scores.csv."""

import json
from collections import Counter

from cohortbench.analysis.answers import Winner
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.verdict import mean_ranks, verdict
from cohortbench.report.exhibits import Exhibit, exhibit_files
from cohortbench.report.page.chapters import chapter
from cohortbench.report.page.layout import shown
from cohortbench.report.page.leaderboard import leaderboard
from cohortbench.report.page.templating import page
from cohortbench.report.privacy import shown_verdict
from cohortbench.report.summary import dataset_summary, stand_in_labels
from cohortbench.report.tables.overview import methods_table, overview_table, problem_table, rank_table
from cohortbench.report.text.methods import methods_paragraphs
from cohortbench.words import counted


def study_files(results: StudyResults) -> dict[str, str]:
    """The content of each file, by its path inside the study's folder."""
    study = results.study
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
    paper, stand_ins = _paper_exhibits(results), stand_in_labels(results)
    overview = [overview_table(firsts, verdicts)] if verdicts else []
    ranks = [rank_table(each) for each in mean_ranks(results)] if verdicts else []
    problems, methods = problem_table(results), methods_table(results)
    html = page(
        "report.html",
        script="leaderboard.js",
        study=study,
        statuses=Counter(
            each.record.status for comparison in results.comparisons for each in comparison.cells
        ),
        paper=paper,
        stand_ins=stand_ins,
        overview=overview,
        chapters=chapters,
        ranks=ranks,
        board=leaderboard(results, winners),
        problems=problems,
        paragraphs=methods_paragraphs(results, list(verdicts.values())),
        methods=methods,
        shown=shown,
        counted=counted,
    )
    exhibits = [
        *paper,
        *overview,
        *ranks,
        problems,
        methods,
        *(each for part in chapters for each in part.exhibits()),
    ]
    summary = {
        name: dataset_summary(each, study.settings, verdicts.get(name), stand_ins.get(name))
        for name, each in firsts.items()
    }
    return dict(exhibit_files(exhibits)) | {
        "summary.json": json.dumps(summary, indent=2, allow_nan=False) + "\n",
        "report.html": html,
    }


def _paper_exhibits(results: StudyResults) -> list[Exhibit]:
    if results.study.design is None:
        return []
    from cohortbench.report.papers import paper_exhibits  # slow to import, and only designs need it

    return paper_exhibits(results)
