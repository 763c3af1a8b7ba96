"""`cohortbench export`: write a finished study's manuscript, tables and figures."""

import shlex
from pathlib import Path

from cohortbench.analysis.results import read_study
from cohortbench.appraisal.stored import read_appraised
from cohortbench.commands.fit import one_of
from cohortbench.errors import UserError
from cohortbench.manuscript.files import WORD_FILE, WORKBOOK, manuscript_files
from cohortbench.manuscript.outline import UNMASKED, manuscript_of
from cohortbench.plan.keys import metrics_key
from cohortbench.plan.plan import load_plan
from cohortbench.plan.studies import Study
from cohortbench.report.figures.figure import Figure
from cohortbench.store.ownership import ASKED, OwnedFolder, refuse
from cohortbench.store.records import stored_record
from cohortbench.store.studies import REPORT
from cohortbench.words import counted
from cohortbench.workflow.folders import folders_of

KIND = "manuscript"


def export_study(config: Path | None, study_name: str | None, output: Path, unmasked: bool) -> list[str]:
    """Returns the lines to print."""
    plan, folder = load_plan(config), OwnedFolder(output)
    study = one_of("study", plan.studies, study_name)
    if not _finished(study):
        state = (
            "is out of date: its config, its data or the program has changed since its report was made"
            if (folders_of(plan)[study.name].path / REPORT).exists()
            else "is not finished"
        )
        command = shlex.join(["cohortbench", "run", *([str(config)] if config else [])])
        raise UserError(f"The study '{study.name}' {state}. Run `{command}`, and then export it.")
    refuse(folder.clashes(KIND, [WORD_FILE, WORKBOOK]), ASKED)  # before the slow part
    manuscript = manuscript_of(read_study(study), read_appraised(study), unmasked)
    folder.publish_asked(KIND, manuscript_files(manuscript))
    figures = sum(isinstance(each.exhibit, Figure) for each in manuscript.captioned)
    return [
        f"Wrote {output / WORD_FILE}",
        f"Wrote {output / WORKBOOK}, with {counted(len(manuscript.captioned) - figures, 'table')}",
        f"Wrote {counted(figures, 'figure')} to {output / 'figures'}, as PDF and TIFF",
        *[UNMASKED] * (unmasked and not all(each.public for each in study.cohort_specs)),
    ]


def _finished(study: Study) -> bool:
    """Files are named by all that they depend on, so a stale one is not found. A failed cell is finished."""
    if not all(each.findings_file.exists() for each in study.cohort_specs):
        return False
    records = (stored_record(cell.path) for cell in study.every_cell)
    measured = all(each and (each.status != "ok" or each.metrics_key == metrics_key()) for each in records)
    return measured and all(study.appraisal_file(each).exists() for each in study.with_models)
