"""Where a config's studies are written, and what stands in the way."""

from cohortbench.plan.plan import Plan
from cohortbench.plan.studies import Study
from cohortbench.store.format_1 import take_over
from cohortbench.store.layout import CELLS, INDEX, WORK
from cohortbench.store.ownership import OwnedFolder, refuse
from cohortbench.store.studies import SCORES, Owner, StudyFolder, folder_for


def owner_of(plan: Plan, study: Study) -> Owner:
    title = f"{study.design.title}, at {study.settings.effort} effort" if study.design else ""
    return Owner.of(plan.results, plan.file, study.name, [each.name for each in study.cohort_specs], title)


def folders_of(plan: Plan) -> dict[str, StudyFolder]:
    take_over(plan.results)
    return {
        name: folder_for(
            plan.results, owner_of(plan, study), [other for other in plan.studies if other != name]
        )
        for name, study in plan.studies.items()
    }


def refuse_clashes(plan: Plan, folders: dict[str, StudyFolder], reported: bool) -> None:
    """Before any job starts. Without `reported` the run stops at scores.csv."""
    top = OwnedFolder(plan.results)
    clashes = top.clashes("none", [f"{CELLS}/.any", f"{WORK}/.any"])
    clashes += top.clashes("index", [INDEX]) if reported else []
    for folder in folders.values():
        clashes += folder.clashes("scores", [SCORES]) + (folder.report_clashes() if reported else [])
    refuse(clashes)
