"""Tables 2 to 5 of Khan (2025), which describe the patients."""

import numpy as np

from cohortbench.analysis.papers.associations import correlation, crosstab
from cohortbench.analysis.papers.rerun import Rerun
from cohortbench.arrays import Floats
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.report.papers.labels import absent, published_label, table
from cohortbench.report.privacy import MASKED, MASKING_NOTE, masked, masked_table
from cohortbench.report.tables.table import TextTable, Value

MOST_CORRELATED = 12
MOST_CATEGORIES = 12
STATISTICS = ("Patients", "Mean", "SD", "Minimum", "Median", "Maximum")
NO_NUMBERS = "The cohort has {} numeric predictor."


def cohort_tables(rerun: Rerun) -> list[TextTable]:
    cohort = rerun.development
    numbers = {each.name: cohort.x[:, at] for at, each in enumerate(cohort.columns) if each.kind != "nominal"}
    return [_statistics_table(rerun, numbers), _correlation_table(rerun, numbers), *_sex_tables(rerun)]


def _statistics_table(rerun: Rerun, numbers: dict[str, Floats]) -> TextTable:
    name, title = "table-2", "Table 2. Descriptive statistics"
    if not numbers:
        return absent(rerun, name, title, NO_NUMBERS.format("no"))
    printed = rerun.design.published["table_2"] if rerun.own else {}
    rows: list[list[Value]] = []
    for column, values in numbers.items():
        if column in printed:
            rows.append([column, "published", *map(printed[column].get, STATISTICS)])
        rows.append([column, "this cohort", *_statistics(values, rerun.public)])
    notes = ["Blanks are left out. An ordinal predictor is counted in steps from its lowest level."]
    if not rerun.public:
        notes.append("A minimum or maximum is one patient's value, so both are masked. " + MASKING_NOTE)
    return table(rerun, name, title, ["Predictor", "Figures", *STATISTICS], rows, notes=notes, digits=2)


def _statistics(values: Floats, public: bool) -> list[Value]:
    known = values[~np.isnan(values)]
    count = (
        len(known) if len(known) == len(values) else masked([len(values) - len(known), len(known)], public)[1]
    )
    if len(known) < (2 if public else FEWEST_SHOWN):
        return [count, *[None if public else MASKED] * 5]
    low, high = (float(known.min()), float(known.max())) if public else (MASKED, MASKED)
    moments = [float(known.mean()), float(known.std(ddof=1))]
    # All the digits of a mean would give away the count that it is over.
    return [
        count,
        *(each if public else round(each, 2) for each in moments),
        low,
        float(np.median(known)),
        high,
    ]


def _correlation_table(rerun: Rerun, numbers: dict[str, Floats]) -> TextTable:
    name, title = "table-3", "Table 3. Correlations"
    if len(numbers) < 2:
        return absent(rerun, name, title, NO_NUMBERS.format("only one" if numbers else "no"))
    shown = list(numbers)[:MOST_CORRELATED]
    rows = [
        [one, *(correlation(numbers[one], numbers[other], FEWEST_SHOWN) for other in shown)] for one in shown
    ]
    notes = ["Pearson's r over the patients with both values. The paper's text gives no values."]
    if len(numbers) > len(shown):
        notes.append(f"The first {len(shown)} of {len(numbers)} numeric predictors are shown.")
    return table(rerun, name, title, ["Predictor", *shown], rows, notes=notes, digits=2)


def _sex_tables(rerun: Rerun) -> list[TextTable]:
    cohort = rerun.development
    both = "tables-4-and-5", "Tables 4 and 5. Sex by outcome"
    named = [at for at, name in enumerate(cohort.names) if name.strip().casefold() in ("sex", "gender")]
    if not named or not 0 < len((sex := cohort.columns[named[0]]).levels) <= MOST_CATEGORIES:
        return [absent(rerun, *both, "The cohort has no categorical predictor named sex or gender.")]
    known = ~np.isnan(values := cohort.x[:, named[0]])
    spelt_out = (
        len(np.unique(cohort.outcome_values.codes)) <= MOST_CATEGORIES
        and cohort.outcome_values.codes.min() >= 0
    )
    outcomes, outcome = (
        (cohort.outcome_values.names, cohort.outcome_values.codes)
        if spelt_out
        else (("no event", "event"), cohort.y)
    )
    found = crosstab(values[known].astype(np.int64), outcome[known])
    if min(found.observed.shape) < 2:
        return [absent(rerun, *both, "The patients whose sex is known all have the same sex or outcome.")]
    columns = [sex.name, *(f"{cohort.outcome_name} = {outcomes[code]}" for code in found.columns)]
    levels = [sex.levels[code] for code in found.rows]
    # Blanks are masked along with the rest, since the reader knows each outcome's total.
    blanks = [] if known.all() else [[int((outcome[~known] == code).sum()) for code in found.columns]]
    counts = masked_table([*found.observed.tolist(), *blanks], rerun.public)
    rows = [[level, *row] for level, row in zip([*levels, "(missing)"], counts, strict=False)]
    masking = [] if rerun.public else [MASKING_NOTE]
    observed = table(
        rerun, "table-4", "Table 4. Patients by sex and outcome", [*columns, "All"], rows, notes=masking
    )
    name, title = "table-5", "Table 5. Patients expected if sex and outcome were unrelated"
    if any(isinstance(count, str) for row in counts for count in row):
        return [observed, absent(rerun, name, title, "It would give away the masked counts of Table 4.")]
    printed = rerun.design.published["chi_squared"]
    notes = [
        f"Chi-square is {found.chi_squared:.2f} on {found.df} df (p = {found.p:.2g}); "
        f"{published_label(rerun)}: {printed['value']} on {printed['df']} df."
    ]
    if found.expected.min() < 5:
        notes.append("With expected counts under 5, the p-value is rough.")
    rows = [[level, *row] for level, row in zip(levels, found.expected.tolist(), strict=True)]
    return [observed, table(rerun, name, title, columns, rows, notes=notes, digits=1)]
