"""Everything in a study's folder apart from scores.csv."""

import json
from collections import Counter
from collections.abc import Mapping

from cohortbench.analysis.answers import Winner
from cohortbench.analysis.results import StudyResults
from cohortbench.appraisal.stored import Appraised
from cohortbench.report.contents import Contents
from cohortbench.report.exhibits import exhibit_files
from cohortbench.report.page.downloads import downloads
from cohortbench.report.page.layout import shown
from cohortbench.report.page.leaderboard import leaderboard
from cohortbench.report.page.templating import page
from cohortbench.report.scores import scores_table
from cohortbench.report.summary import dataset_summary
from cohortbench.report.tables.table import as_csv
from cohortbench.store.layout import INDEX
from cohortbench.store.studies import REPORT, SCORES, SUMMARY

MOST_CELLS_CARRIED = 4000  # the scores.csv of more would not fit in the page, so it is not made again


def study_files(results: StudyResults, appraised: Mapping[str, Appraised]) -> dict[str, str]:
    """The content of each file, by its path inside the study's folder."""
    study, contents = results.study, Contents.of(results, appraised)
    verdicts, exhibits = contents.verdicts, contents.exhibits()
    winners = {each.winner.cell.cell.file for each in verdicts.values() if isinstance(each.winner, Winner)}
    files = dict(exhibit_files(exhibits))
    scores = {SCORES: as_csv(scores_table(study))} if len(study.cells) <= MOST_CELLS_CARRIED else {}
    html = page(
        "report.html",
        scripts=("page.js", "downloads.js", "leaderboard.js"),
        study=study,
        index=INDEX,
        pipelines=len({cell.label for cell in study.cells}),
        statuses=Counter(
            each.record.status for comparison in results.comparisons for each in comparison.cells
        ),
        board=leaderboard(contents.results, winners),
        downloads=downloads(exhibits, files | scores),
        shown=shown,
        **vars(contents),
    )
    appraisals = {name: each.appraisal for name, each in appraised.items()}
    summary = {
        name: dataset_summary(
            each, study.settings, verdicts.get(name), contents.stand_ins.get(name), appraisals.get(name)
        )
        for name, each in contents.comparisons.items()
    }
    for name, said in contents.findings.items():
        summary[name] |= {"headline": [*said[:1], *summary[name]["headline"]], "verdict": said}
    return files | {SUMMARY: json.dumps(summary, indent=2, allow_nan=False) + "\n", REPORT: html}
