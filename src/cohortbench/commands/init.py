"""`cohortbench init`: a config that runs as it is, written from what the checks find in a file."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from cohortbench.cohorts.censoring_columns import UNREACHED
from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.findings import FOLLOW_UP_TIME, CohortError, Remedy
from cohortbench.cohorts.load import load
from cohortbench.cohorts.summary import left_out_lines, mostly_left_out
from cohortbench.config.catalogue import catalogue
from cohortbench.config.datasets import Dataset
from cohortbench.config.strict import parse
from cohortbench.engine.weighing import event_rate
from cohortbench.errors import UserError
from cohortbench.outcomes import rarer_count
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.sources import resolve
from cohortbench.words import counted, listing, tidy

WIDTH = 100
FEW, MANY = 100, 250  # patients with the rarer outcome
LARGE = 1_000_000  # rows x columns, from which the starting grid is smaller
_ARGUMENTS = ("path", "cohort", "outcome", "positive")
SET_EXAMPLE = '--set "missing: {age: 999}"'


@dataclass(frozen=True)
class Starter:
    text: str
    findings: list[str]  # what the user must not miss: the event, and all that was left out or changed


def starter_config(
    path: Path | str, outcome: str, positive: Sequence[str] | None = None, **options: object
) -> Starter:
    """A config for the current folder.

    `options` are dataset settings. What only the user can settle raises.
    """
    path = Path(path)
    name = re.sub(r"\W+", "_", path.name.split(".")[0]).strip("_")[:40] or "patients"
    name = f"my_{name}" if name in catalogue() else name
    given: dict[str, Any] = {
        "path": path.as_posix(),
        "outcome": outcome,
        "positive": positive[0] if positive and len(positive) == 1 else list(positive or ()) or None,
        **options,
    }
    given = {key: value for key, value in given.items() if value is not None}
    if isinstance(horizon := given.get("horizon"), float) and horizon.is_integer():
        given["horizon"] = int(horizon)
    cohort, remedies = _settled(name, given)
    dropped = {each.column: each.why for each in remedies if each.setting == "drop"}
    found = [
        *filter(None, [mostly_left_out(cohort)]),
        *left_out_lines(
            {name: why for name, why in (cohort.left_out | dropped).items() if "`group`" not in why}
        ),
        *(
            f"Read as missing in '{each.column}': {listing(each.values)} ({each.why})."
            for each in remedies
            if each.setting == "missing"
        ),
        *(f"Rows with one '{each.column}' are one patient." for each in remedies if each.setting == "group"),
        *cohort.notes,
    ]
    lines = [
        *(line for each in found for line in _comment(each)),
        "#",
        "# Check it with `cohortbench check THIS_FILE`; run it with `cohortbench run THIS_FILE`.",
        "results: results  # paths are relative to this file",
        "",
        "datasets:",
        f"  {_yaml(name)}:",
        *(f"    {line}".rstrip() for line in _dataset(cohort, given, remedies)),
        "",
        "studies:",
        "  main:",
        f"    datasets: [{_yaml(name)}]",
        *(f"    {line}" for line in _grid(cohort)),
    ]
    return Starter("\n".join(lines) + "\n", found)


def starter_for_command(
    path: Path,
    outcome: str,
    positive: Sequence[str] | None,
    options: Mapping[str, object],
    texts: Sequence[str],
) -> Starter:
    """`texts` are settings as a config spells them, so that `--set` can take whatever a message advises."""
    settings = dict(options)
    for text in texts:
        for key, value in settings_in(text).items():
            before = settings.get(key)
            settings[key] = before | value if isinstance(before, dict) and isinstance(value, dict) else value
    try:
        return starter_config(path, outcome, positive, **settings)
    except CohortError as error:
        advised = set(re.findall(r"`(\w+)[`:]", str(error))) & Dataset.model_fields.keys()
        if advised <= {*options, *_ARGUMENTS}:
            raise
        raise UserError(f"{error}\n`init` takes any such setting with --set, as in {SET_EXAMPLE}.") from None


def settings_in(text: str) -> dict[str, object]:
    try:
        found = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise UserError(f"--set takes a setting and its value, as in {SET_EXAMPLE}, not {text!r}.")
    if taken := [key for key in _ARGUMENTS if key in found]:
        raise UserError(f"--set takes no `{taken[0]}`. Name the file, --outcome and --positive on their own.")
    return {str(key): value for key, value in found.items()}


def _settled(name: str, given: dict[str, Any]) -> tuple[Cohort, list[Remedy]]:
    """Load the file, taking the safe remedy for each problem that has one."""
    remedies = _stated(given)
    while True:
        settings = {
            "drop": [each.column for each in remedies if each.setting == "drop"],
            "missing": _missing(remedies),
        }
        groups = [each.column for each in remedies if each.setting == "group"]
        dataset = parse(Dataset, settings | ({"group": groups[0]} if groups else {}) | given)
        try:
            return load(CohortSpec(resolve(name, {name: dataset}, Path()))), remedies
        except CohortError as error:
            new = [each for each in dict.fromkeys(error.remedies) if each not in remedies]
            # Codes for unknown come first: without them, a column may need no other remedy.
            taken = [each for each in new if each.setting == "missing"] or [
                *(each for each in new if each.setting == "drop"),
                *[each for each in new if each.setting == "group" and not dataset.group][:1],
            ]
            if not taken:
                raise
            remedies += taken


def _stated(given: dict[str, Any]) -> list[Remedy]:
    """Takes the user's own `drop` and `missing` out of `given`, as the checks may add to them."""
    own = parse(Dataset, {key: given.pop(key, None) for key in ("drop", "missing")})
    return [
        *(Remedy("drop", name, "listed under `drop`") for name in own.drop),
        *(Remedy("missing", name, "listed under `missing`", codes) for name, codes in own.missing.items()),
    ]


def _missing(remedies: list[Remedy]) -> dict[str, list[object]]:
    codes: dict[str, list[object]] = {}
    for each in (each for each in remedies if each.setting == "missing"):
        codes.setdefault(each.column, []).extend(each.values)
    return codes


def _dataset(cohort: Cohort, given: dict[str, Any], remedies: list[Remedy]) -> list[str]:
    events = counted(int(cohort.y.sum()), "event")
    lines = [
        f"# {counted(len(cohort.y), 'row')}, {events}"
        + f" ({cohort.y.mean():.1%})" * bool(cohort.outcome.known.all())
    ]
    lines += [f"{key}: {_yaml(value)}" for key, value in given.items()]
    lines += [f"group: {_yaml(each.column)}  # {each.why}" for each in remedies if each.setting == "group"]
    if missing := _missing(remedies):
        lines += ["missing:", *(f"  {_yaml(name)}: {_yaml(codes)}" for name, codes in missing.items())]
    reasons = cohort.left_out | {each.column: each.why for each in remedies if each.setting == "drop"}
    dropped = {name: why for name, why in reasons.items() if not _has_a_job(why)}
    lines += ["", "# Drop every column that was not known at the time of prediction: no check can tell."]
    lines += [
        "drop:" if dropped else "drop: []",
        *(f"  - {_yaml(name)}  # {tidy(why).partition(': ')[0]}" for name, why in dropped.items()),
    ]
    lines.append("")
    for kind in ("numeric", "nominal"):
        if names := [column.name for column in cohort.columns if column.kind == kind]:
            lines += _comment(f"Read as {kind}: {listing(names, 60, quote=False)}")
    if codes := _possible_codes(cohort):
        lines += ["# These hold a few whole numbers. If they are codes without an order, use:"]
        lines += [f"# nominal: {_yaml(codes[:30])}"]
    return lines


def _has_a_job(why: str) -> bool:
    return "`group`" in why or why in (FOLLOW_UP_TIME, UNREACHED)


def _possible_codes(cohort: Cohort) -> list[str]:
    codes = []
    for column, cells in zip(cohort.columns, cohort.x[:5000].T, strict=True):
        distinct = np.unique(cells[~np.isnan(cells)])
        if column.kind == "numeric" and len(distinct) <= 8 and (distinct % 1 == 0).all():
            codes.append(column.name)
    return codes


def _grid(cohort: Cohort) -> list[str]:
    fewest = rarer_count(cohort.outcome.strata, cohort.groups)
    if fewest < 3:
        within = f" by the `horizon` of {cohort.horizon.shown}" if cohort.horizon else ""
        raise UserError(
            f"Only {counted(fewest, 'patient')} had the rarer outcome{within}. Validation needs at least 3."
        )
    rare, large = event_rate(cohort, cohort.own_rows), cohort.x.size > LARGE
    # Trees need more events than a small cohort has, and a large one has little to gain from a penalty.
    trees = ["xgboost"] if large else ["{random_forest: {trees: 100}}", "xgboost"] * (fewest >= FEW)
    classifiers = ["logistic", *["elastic_net"] * (not large), *trees]
    selectors = [
        "none",
        *[f"{{chi2: {{k: {min(10, len(cohort.columns) // 2)}}}}}"] * (len(cohort.columns) > 3),
    ]
    resampling = ["none"]
    if rare < 1 / 3:
        resampling += [*["smote"] * (not large), f"{{threshold: {{ratio: {round((1 - rare) / rare)}}}}}"]
    # Where events are few, a model learns much from each, so few are held out at a time.
    folds, repeats = (min(10, fewest), 1) if fewest < FEW else (5, 2 if fewest < MANY else 1)
    return [
        "# The recommended model needs no grid. This search is tried against it.",
        f"selectors: [{', '.join(selectors)}]",
        f"classifiers: [{', '.join(classifiers)}]",
        f"resampling: [{', '.join(resampling)}]",
        f"validation: {{folds: {folds}, repeats: {1 if large else repeats}, seed: 0, nested: true}}",
        "# cut_off: {sensitivity: 0.9}  # or {risk: 0.1}, or {ratio: 10}; by default the event rate",
    ]


def _yaml(value: object) -> str:
    """On one line, in ASCII, so that no name can break the config and no shell can garble it."""
    return yaml.safe_dump([value], default_flow_style=True, width=10**9).strip()[1:-1]


def _comment(text: str) -> list[str]:
    printable = "".join(each if each.isprintable() else " " for each in text)
    return textwrap.wrap(printable, WIDTH, initial_indent="# ", subsequent_indent="#   ")
