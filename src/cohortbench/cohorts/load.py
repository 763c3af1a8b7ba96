"""From a study's `CohortSpec` to a checked `Cohort`."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cohortbench.arrays import Flags, Floats
from cohortbench.cohorts.censoring_columns import censoring_columns, without_unreached
from cohortbench.cohorts.checks.duplicates import copies_by_side, group_copies
from cohortbench.cohorts.checks.identifiers import ask_for_group, read_groups, renumbered
from cohortbench.cohorts.checks.leaks import check_leaks
from cohortbench.cohorts.checks.names import check_names
from cohortbench.cohorts.checks.patients import find_patient_column
from cohortbench.cohorts.cleaning.events import joined
from cohortbench.cohorts.cleaning.settings import cleaned, within_range
from cohortbench.cohorts.clinical_scores import read_scores
from cohortbench.cohorts.cohort import Categories, CensoringColumn, Cohort, Column, Horizon
from cohortbench.cohorts.columns import Predictors, choose_predictors
from cohortbench.cohorts.external import SourceRows, check_independent
from cohortbench.cohorts.findings import FOLLOW_UP_TIME, Findings
from cohortbench.cohorts.follow_up import supports
from cohortbench.cohorts.matching import matched
from cohortbench.cohorts.other import Development, read_other
from cohortbench.cohorts.outcome import read_outcome
from cohortbench.cohorts.partition import (
    DEVELOPMENT,
    check_sides,
    deciding_rows,
    on_one_side,
    partition_column,
    read_partition,
)
from cohortbench.cohorts.pooling import pooled_columns, pooled_sites
from cohortbench.cohorts.readers import file_bytes, read_records
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.subgroups import read_subgroups, stacked
from cohortbench.cohorts.values import Values
from cohortbench.errors import UserError
from cohortbench.outcomes import FollowUp, outlasted
from cohortbench.outcomes import joined as joined_outcomes
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.sources import Source, joint_digest
from cohortbench.words import counted, listing


def load(cohort_spec: CohortSpec) -> Cohort:
    """Read and check a cohort. One `UserError` lists every problem; the rest goes into its notes."""
    findings = Findings(f"Dataset '{cohort_spec.name}'")
    development, columns, sides = _development(cohort_spec, findings)
    parts, deciding = [development], deciding_rows(sides, cohort_spec, len(development.x))
    for source in cohort_spec.external:
        summary = Development.summing_up(
            development.settings,
            columns,
            development.x,
            development.outcome.event_is_no,
            development.outcome.horizon,
        )
        theirs = Findings(f"External cohort '{source.name}'")
        with theirs.collecting():
            parts += _external(source, development, summary, theirs)
        findings.absorb(theirs)
    if cohort_spec.external:
        names = (DEVELOPMENT, *(part.name for part in parts[1:]))
        sides = Categories(names, np.repeat(np.arange(len(parts)), [len(part.x) for part in parts]))
    outcome = joined_outcomes([part.outcome.values for part in parts])
    y, extra = outcome.event, len(outcome) - len(development.x)
    if sides:
        check_sides(sides, y, cohort_spec.site is not None, findings)
    scores = read_scores(parts, findings)
    groups = _stacked_groups(parts)
    censoring_by: tuple[CensoringColumn, ...] = ()
    if isinstance(own := development.outcome.values, FollowUp) and not own.known.all():
        by = partition_column(cohort_spec)
        censoring_by = censoring_columns(
            development.records, own, deciding, development.settings, by, findings
        )
        if sides and not cohort_spec.site and not cohort_spec.external:
            _check_follow_up(sides, own, findings)
        elif sides and cohort_spec.site:
            _check_sites_follow_up(sides, own, findings)
    subgroups = read_subgroups(parts, groups, cohort_spec.public, findings)
    findings.stop_on_problems()
    return Cohort(
        name=cohort_spec.name,
        x=np.ascontiguousarray(
            np.concatenate([part.x for part in parts]) if cohort_spec.external else development.x
        ),
        outcome=outcome,
        columns=columns,
        outcome_name=development.outcome.name,
        outcome_values=stacked([part.outcome.labels for part in parts]),
        event_is_no=development.outcome.event_is_no,
        external_rows=extra,
        groups=groups,
        partition=sides,
        row_numbers=np.concatenate([part.records.row_numbers for part in parts]),
        subgroups=subgroups,
        scores=scores,
        left_out=findings.left_out,
        notes=tuple(findings.notes),
        exclusions=tuple(findings.exclusions),
        horizon=_horizon(parts),
        censoring_by=tuple(
            replace(each, values=np.append(each.values, np.full(extra, np.nan))) for each in censoring_by
        ),
    )


def _development(
    cohort_spec: CohortSpec, findings: Findings
) -> tuple[SourceRows, tuple[Column, ...], Categories | None]:
    source, settings = cohort_spec.source, cohort_spec.source.settings
    with findings.collecting():
        settings.check_follow_up()
        records = _read(source, settings.nominal)
    findings.stop_on_problems()
    check_names(records, settings, findings)
    records = cleaned(records, settings, findings, settings.numeric, [*settings.nominal, *settings.ordinal])
    dropped, listed = records.spelt(settings.drop), records.spelt([*settings.predictors, settings.outcome])
    records = joined(
        records,
        settings.outcome,
        lambda name: name in listed if settings.predictors else name not in dropped,
        findings,
    )
    records = within_range(records, settings, findings)
    records, outcome = read_outcome(
        records, settings, findings, every_positive=not source.public, public=source.public
    )
    jobs = {
        partition_column(cohort_spec): "the column that validation splits by",
        settings.time: FOLLOW_UP_TIME,
        None
        if records.spelt([settings.group]) & records.spelt(settings.keep)
        else settings.group: "the `group` column",
    }
    roles = {name: job for given, job in jobs.items() for name in records.spelt([given])}
    sides = None
    with findings.collecting():
        sides = read_partition(records, cohort_spec, findings)
    deciding = deciding_rows(sides, cohort_spec, len(records))
    predictors = choose_predictors(
        records,
        deciding,
        settings,
        outcome.y if outcome else None,
        roles,
        source.entry.reasons if source.entry else {},
        findings,
    )
    groups = read_groups(records, settings.group, predictors.identifiers, findings)
    if outcome is None:
        raise findings.error()
    vouched = records.spelt([*settings.keep, *settings.always_keep])
    if isinstance(outcome.values, FollowUp):
        predictors = without_unreached(predictors, outcome.values, deciding, vouched, findings)
    check_leaks(predictors, outcome.y, vouched, findings)
    stated = groups
    if predictors.columns:
        groups = group_copies(predictors.x, outcome.y, groups, findings)
        _check_patients(predictors, outcome.y, groups, findings)
    if sides and groups is not None:
        sides = on_one_side(sides, groups, cohort_spec.site is not None, findings)
    columns, x = predictors.columns, predictors.x
    if sides and columns and not deciding.all():
        groups = copies_by_side(x, outcome.y, stated, groups, np.where(deciding, 0, sides.codes), findings)
    if not source.public:
        columns, x = pooled_columns(columns, x, deciding, groups, findings)
        sides = pooled_sites(sides, groups, findings) if sides and cohort_spec.site else sides
        if not columns and not findings.problems:
            findings.problem(
                f"No predictor is left: {listing(each.name for each in predictors.columns)} have only rare "
                "values."
            )
    if sides and not deciding.all():
        _match_test_rows(records, columns, x, ~deciding & (sides.codes > 0), findings)
    part = SourceRows(source.name, settings, records, outcome, x, groups)
    if sides and not (placed := sides.codes >= 0).all():
        part = replace(
            part,
            records=records.take(placed),
            outcome=outcome.rows(placed),
            x=part.x[placed],
            groups=None if groups is None else renumbered(groups[placed]),
        )
        sides = Categories(sides.names, sides.codes[placed])
    return part, columns, sides


def _match_test_rows(
    records: Records, columns: tuple[Column, ...], x: Floats, test: Flags, findings: Findings
) -> None:
    """Changes `x` in place: with the levels settled, test rows are read as new patients would be."""
    for at, column in enumerate(columns):
        found = matched(records.columns[column.name].take(test), column)
        x[test, at] = found.x
        if found.unseen.any():
            findings.notes.append(
                f"In {counted(int(found.unseen.sum()), 'test row')}, '{column.name}' is not a level that the "
                f"model knows, and read as {found.read_as}."
            )


def _horizon(parts: list[SourceRows]) -> Horizon | None:
    found = [each for part in parts if (each := part.outcome.horizon)]
    return replace(found[0], dropped=sum(each.dropped for each in found)) if found else None


def _check_follow_up(sides: Categories, outcome: FollowUp, findings: Findings) -> None:
    for code, name in enumerate(sides.names):
        if not supports(outcome.rows(sides.codes == code)):
            findings.problem(
                f"Too few patients of the validation set '{name}' are followed to the horizon. Choose a "
                "shorter `horizon`, or other rows under `validation`."
            )


def _check_sites_follow_up(sides: Categories, outcome: FollowUp, findings: Findings) -> None:
    if short := [
        name for code, name in enumerate(sides.names) if not outlasted(outcome.rows(sides.codes == code))
    ]:
        findings.notes.append(
            f"Nobody is followed to the horizon at {listing(short)}, so no risk can be observed there. Those "
            "patients help to fit the models, and are not tested."
        )


def _check_patients(
    predictors: Predictors, y: NDArray[np.int64], groups: NDArray[np.int64] | None, findings: Findings
) -> None:
    if any(remedy.setting == "group" for remedy in findings.remedies):
        return
    names, nominal = zip(*((each.name, each.kind == "nominal") for each in predictors.columns), strict=True)
    if found := find_patient_column(predictors.unvouched, names, predictors.x, np.array(nominal), y, groups):
        alike = listing(
            (f"'{name}'" if name else "the outcome" for name in reversed(found[1])), 4, quote=False
        )
        ask_for_group(found[0], f"rows that share a value agree in {alike} far beyond chance", findings)


def _external(
    source: Source, own: SourceRows, development: Development, findings: Findings
) -> list[SourceRows]:
    """The external cohort's rows, or nothing after a problem."""
    records = _read(source, [column.name for column in development.columns if column.kind == "nominal"])
    how = "list '{}' under this dataset's `keep`"
    found = read_other(
        source.name, records, source.settings, development, findings, how, public=source.public
    )
    if found is None:
        return []
    check_independent(own, found[0], findings)
    return [found[0]]


def _read(source: Source, nominal: Sequence[str]) -> Records:
    settings, entry = source.settings, source.entry
    expected = [settings.outcome or ""]
    if entry and entry.download:
        from cohortbench.cohorts.download import fetch, read_download

        return read_download(file_bytes(fetch(source)), entry)
    contents = [file_bytes(path) for path in source.paths]
    if joint_digest([hashlib.sha256(content).hexdigest() for content in contents]) != source.data_digest:
        raise UserError(f"{source.paths[0].name} changed after the run began. Start the run again.")
    if len(contents) == 1:
        return read_records(contents.pop(), source.paths[0].name, settings, expected, nominal=nominal)
    tables = [content.splitlines(keepends=False) for content in contents]
    pooled = b"\n".join([tables[0][0], *(row for table in tables for row in table[1:] if row)])
    records = read_records(pooled, source.paths[0].name, settings, expected, nominal=nominal)
    sizes = [sum(map(bool, table[1:])) for table in tables]
    sites = tuple(path.stem for path in source.paths)
    site = Values("site", np.full(len(records), np.nan), sites, np.repeat(np.arange(len(sites)), sizes))
    return replace(records, columns=records.columns | {"site": site})


def _stacked_groups(parts: list[SourceRows]) -> NDArray[np.int64] | None:
    if all(part.groups is None for part in parts):
        return None
    groups, start = [], 0
    for part in parts:
        groups.append(start + (np.arange(len(part.x)) if part.groups is None else part.groups))
        start += len(part.x)
    return renumbered(np.concatenate(groups))
