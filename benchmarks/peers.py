"""Every method, called as users call it, beside its fastest peer: python benchmarks/peers.py [METHOD ...].

Both sides get the same DataFrame, learn from four fifths of it and predict or transform the rest. Three peers
are not installed with the tests: `pip install fast-select Boruta mlxtend`. The table goes to standard output.
Standard error has each timing, beside what the method's spec expects of the fit alone.
"""

import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from peer_pipelines import PEERS, Options, Split
from sklearn.model_selection import train_test_split
from tabulate import tabulate
from timing import as_frame, cpu_seconds, four_cohorts, machine

import cohortbench
from cohortbench.cohorts.cohort import Cohort
from cohortbench.errors import UserError, unknown
from cohortbench.methods.base import Skip
from cohortbench.specs import REGISTRY
from cohortbench.specs.choices import Choice, choose
from cohortbench.specs.declare import GRID_AXES, Axis

TITLES = {"hepatitis": "Hepatitis", "mi_complications": "MI", "gusto": "GUSTO-I", "wide": "Wide"}
TARGET = 1.25


@dataclass(frozen=True)
class Race:
    """One row. `rows` and `columns` cut the named cohorts down to their first so many, for both sides."""

    options: Options = field(default_factory=dict)
    rows: dict[str, int] = field(default_factory=dict)
    columns: dict[str, int] = field(default_factory=dict)
    alone: bool = False  # the method's peers do not compute this variant

    def settings(self) -> str:
        cuts = [f"{TITLES[name]}: {count:,} rows" for name, count in self.rows.items()]
        cuts += [f"{TITLES[name]}: {count:,} columns" for name, count in self.columns.items()]
        return "; ".join([_written(self.options), *cuts] if self.options else cuts)

    def cut(self, cohort: str, split: Split) -> Split:
        rows, columns = slice(self.rows.get(cohort)), slice(self.columns.get(cohort))
        return Split(split.train.iloc[rows, columns], split.y[rows], split.test.iloc[rows, columns])


_FEW_COLUMNS = {"hepatitis": 7, "mi_complications": 7, "gusto": 7}
_FEW_ROWS = {"gusto": 5000}
# Any other method runs once, with its defaults, on the whole of each cohort.
RACES = {
    "chi2": [Race(alone=True), Race({"variant": "counts"})],
    "relieff": [Race(rows=_FEW_ROWS)],
    "importance": [Race({"classifier": {"random_forest": {"trees": 20}}})],
    "rfe": [
        Race({"k": 5, "sizes": 4, "classifier": {"random_forest": {"trees": 10}}}),
        Race({"k": 5, "classifier": "logistic"}),
    ],
    "boruta": [Race({"trees": 5, "runs": 16, "tentative": "median"}, _FEW_ROWS)],
    "forward": [Race({"k": 2}, columns=_FEW_COLUMNS)],
    "backward": [Race({"k": 5}, columns=_FEW_COLUMNS)],
    "backward_p": [Race(alone=True), Race({"test": "wald"})],
    "random_forest": [Race({"trees": 50})],
    "smote": [Race(rows={"gusto": 10_000})],
    "mlp": [Race({"epochs": 2}, {"gusto": 2000})],
    "ann": [Race({"epochs": 3})],
    "cnn": [Race({"epochs": 1}, {"mi_complications": 320, "gusto": 320})],
}


def _written(value: Any) -> str:
    if not isinstance(value, dict):
        return str(value)
    return ", ".join(f"{key} {_written(item)}" for key, item in value.items())


def split_of(cohort: Cohort) -> Split:
    nominal = [column.name for column in cohort.columns if column.kind == "nominal"]
    frame = as_frame(cohort)[cohort.names].astype(dict.fromkeys(nominal, "category"))
    frame = frame.copy()  # joins the columns into blocks, which pandas reads far quicker
    train, test, y, _ = train_test_split(frame, cohort.y, test_size=0.2, stratify=cohort.y, random_state=0)
    return Split(train, y, test)


def ours(axis: Axis, name: str, options: Options, split: Split) -> object:
    if axis == "selector":
        return cohortbench.selector(name, **options).fit(split.train, split.y).transform(split.test)
    if axis == "classifier":
        return cohortbench.classifier(name, **options).fit(split.train, split.y).predict(split.test)
    return cohortbench.resampler(name, **options).fit_resample(split.train, split.y)


def installed_peers(choice: Choice, warm_up: Split, absent: list[str]) -> dict[str, Any]:
    """Each is run once, which imports it and compiles its kernels."""
    found = {}
    for title, peer in PEERS.get(choice.name, {}).items():
        try:
            peer(warm_up, choice.options)
            found[title] = peer
        except ModuleNotFoundError:
            absent.append(f"{title} is not installed, so {choice.name} was not timed against it.")
    return found


def row(axis: Axis, name: str, race: Race, splits: dict[str, Split], absent: list[str]) -> list[str]:
    choice, warm_up = choose(axis, {name: race.options}), race.cut("hepatitis", splits["hepatitis"])
    ours(axis, name, race.options, warm_up)
    peers = {} if race.alone else installed_peers(choice, warm_up, absent)
    entries, fastest = [], []
    for cohort, whole in splits.items():
        split, theirs = race.cut(cohort, whole), {}
        try:
            seconds = cpu_seconds(partial(ours, axis, name, race.options, split))
        except Skip:
            entries.append("skipped")
            continue
        for title, peer in peers.items():
            with suppress(NotImplementedError):
                theirs[title] = cpu_seconds(partial(peer, split, choice.options))
        entries.append(_figure(seconds))
        if theirs:
            fastest.append(min(theirs, key=theirs.__getitem__))
            ratio = seconds / theirs[fastest[-1]]
            entries[-1] += f" (**{ratio:.2f}×**)" if ratio > TARGET else f" ({ratio:.2f}×)"
        times = {"ours": seconds, "spec": choice.seconds(*split.train.shape), **theirs}
        print(name, cohort, *(f"{key} {_figure(s)}" for key, s in times.items()), sep=" | ", file=sys.stderr)
    return [f"{axis} `{name}`", race.settings(), ", ".join(dict.fromkeys(fastest)), *entries]


def _figure(seconds: float) -> str:
    return np.format_float_positional(seconds, 2, fractional=False, trim="-")


def rows(names: list[str], splits: dict[str, Split], absent: list[str]) -> Iterator[list[str]]:
    for axis, specs in ((each, REGISTRY[each]) for each in GRID_AXES):
        for name in (name for name in specs if name in names or not names):
            try:
                yield from (row(axis, name, race, splits, absent) for race in RACES.get(name, [Race()]))
            except UserError as error:  # an optional extra is not installed
                absent.append(f"{name} was not timed. {error}")


def main(names: list[str]) -> None:
    known = [name for axis in GRID_AXES for name in REGISTRY[axis]]
    if wrong := [name for name in names if name not in known]:
        sys.exit(unknown("method", wrong[0], known))
    warnings.simplefilter("ignore")
    warnings.showwarning = lambda *_, **__: None  # statsmodels switches its own back on
    cohorts, absent = four_cohorts(), list[str]()
    splits = {name: split_of(cohort) for name, cohort in cohorts.items()}
    shapes = [f"{TITLES[name]}, {len(each.y):,} × {len(each.columns):,}" for name, each in cohorts.items()]
    table = list(rows(names, splits, absent))
    print(tabulate(table, ["Method", "Settings", "Fastest peer", *shapes], "github", disable_numparse=True))
    print(
        f"\nCPU seconds on one thread ({machine()}) to learn from 80% of the rows and apply the result to "
        f"the rest. In brackets, that time over the peer's: below 1 is quicker, and above {TARGET} is bold. "
        "Settings and cuts hold for both sides. A method is skipped past its stated size limit.",
        "Some peers do less: their forests rank by impurity where ours permute, `forward` and `backward` "
        "read levels as numbers, and `DummyClassifier` never reads the columns.",
        *absent,
    )


if __name__ == "__main__":
    main(sys.argv[1:])
