"""What refitting the model shows, in plain sentences."""

from collections.abc import Iterator

from cohortbench.analysis.answers import Events
from cohortbench.appraisal.parts import Appraisal, Effects, Stability
from cohortbench.report.text.estimates import interval_text
from cohortbench.report.text.wording import in_words, percent
from cohortbench.words import counted

NAMED = 3
NOT_CAUSE = (
    "These effects describe how the model predicts, not what causes the outcome: they are shrunk towards no "
    "effect, and depend on the other predictors."
)


def ratio_name(effects: Effects) -> str:
    return "Hazard ratio" if effects.hazards else "Odds ratio"


def driven(appraisal: Appraisal) -> Iterator[str]:
    if leading := [each.label for each in appraisal.importance if each.loss.low > 0][:NAMED]:
        yield f"It relies most on {in_words(leading)}."


def added(appraisal: Appraisal) -> Iterator[str]:
    if not (values := appraisal.added_value):
        return
    credited = [each.label for each in values if each.credited]
    yield (
        ("Yes." if len(credited) == len(values) else f"Only {in_words(credited)}.")
        if credited
        else "No gain was shown."
    )
    for each in values[:NAMED]:
        yield f"With {each.label}, the AUC changes by {interval_text(each.gains['auc'], 3, signed=True)}."
    if any(each.credited and each.gains["auc"].low <= 0 for each in values):
        yield "The verdict goes by log loss, which notices smaller gains than the AUC does."


def big_enough(events: Events, stability: Stability | None) -> Iterator[str]:
    size = events.size
    yield "No." if size.too_small else "Yes."
    yield (
        f"Riley's criteria ask for {size.needed:,} patients for {counted(size.parameters, 'parameter')}, and "
        f"there were {size.patients:,}."
    )
    if stability:
        yield (
            f"Another cohort of this size would move a patient's risk by {100 * stability.error:.1f} "
            f"percentage points on average, and {percent(stability.reclassified)} of patients across the "
            "cut-off."
        )
