"""Does the model serve every subgroup alike?"""

from collections.abc import Iterator
from dataclasses import dataclass

from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.performance import Performance, performance
from cohortbench.analysis.predicted import Predicted
from cohortbench.cohorts.cohort import Cohort


@dataclass(frozen=True)
class Subgroups:
    """The levels of one column."""

    column: str
    levels: tuple[Performance, ...]
    reference: int  # the largest level

    def differences(self) -> Iterator[tuple[str, dict[str, Interval | None]]]:
        """Each other level's measures, minus those of the reference."""
        theirs = measures(self.levels[self.reference])
        for at, level in enumerate(self.levels):
            if at != self.reference:
                pairs = ((name, own, theirs[name]) for name, own in measures(level).items())
                yield level.label, {name: own and other and own.minus(other) for name, own, other in pairs}


def measures(level: Performance) -> dict[str, Interval | None]:
    rates = {
        name: getattr(level.at_cut_off, name, None) for name in ("sensitivity", "specificity", "net_benefit")
    }
    return {"auc": level.auc, "ratio": level.ratio, "slope": level.slope, **rates}


def judge_subgroups(cohort: Cohort, nested: Predicted, assessment: Assessment) -> tuple[Subgroups, ...]:
    found, shown = [], {column.name: column.shown for column in cohort.columns}
    for column, labels in cohort.subgroups.items():
        codes = labels.codes[assessment.rows]
        levels = tuple(
            performance(level, nested.risks, nested.cuts, assessment.within(codes == code))
            for code, level in enumerate(labels.names)
        )
        largest = max(range(len(levels)), key=lambda at: int(levels[at].rows), default=0)
        found += [Subgroups(shown.get(column, column), levels, largest)] * bool(levels)
    return tuple(found)
