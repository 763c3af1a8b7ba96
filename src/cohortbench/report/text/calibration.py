"""Whether risks can be believed, by the size of their error as well as its significance."""

from collections.abc import Iterator

from cohortbench.analysis.answers import Tested
from cohortbench.analysis.calibration import Calibration
from cohortbench.report.text.estimates import interval_text
from cohortbench.report.text.wording import in_words, percent

# Risks that are off by less than this share of the event rate, on average, change few decisions. A slope
# of 0.8 at an AUC of 0.8 comes to about this.
TOLERATED = 0.1


def faults(calibration: Calibration) -> list[str]:
    """Those that are statistically clear, of any size."""
    intercept, slope, found = calibration.intercept, calibration.slope, []
    if intercept and not intercept.low <= 0 <= intercept.high:
        found.append("too high" if intercept.high < 0 else "too low")
    if slope and not slope.low <= 1 <= slope.high:
        found.append("too extreme" if slope.high < 1 else "too close to the average")
    return found


def serious_faults(calibration: Calibration) -> list[str]:
    return faults(calibration) if calibration.error > TOLERATED else []


def believable(calibration: Calibration, events: Tested, sites_differ: bool = False) -> Iterator[str]:
    """A short answer, and then its grounds."""
    if events.censored_dropped:
        yield from (
            "No verdict can be given.",
            "Without the censored patients, the share with the event is not the risk.",
        )
        return
    if serious := serious_faults(calibration):
        yield f"No: they are {in_words(serious)}."
    elif sites_differ:
        yield "Not at every site, although their errors cancel overall."
    elif calibration.intercept is None or calibration.slope is None or events.too_few_to_test:
        yield "These data cannot tell."
    elif slight := faults(calibration):
        yield f"Yes, nearly: they are {in_words(f'slightly {each}' for each in slight)}."
    else:
        yield "No fault was shown."
    yield (
        f"The mean risk is {percent(calibration.mean_risk)}, and the observed risk "
        f"{percent(calibration.observed)}."
    )
    if calibration.slope:
        yield f"The calibration slope is {interval_text(calibration.slope)}; 1 is ideal."
    if faults(calibration):
        points = 100 * calibration.error * min(calibration.observed, 1 - calibration.observed)
        yield f"A patient's risk is off by {points:.1f} percentage points on average."
