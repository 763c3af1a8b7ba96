"""What the sites or test sets say of the model, in plain sentences."""

from collections.abc import Iterator

from cohortbench.analysis.performance import Performance
from cohortbench.analysis.sites import Measure, Sites
from cohortbench.report.text.estimates import interval_text
from cohortbench.report.text.wording import decimal, in_words

MEASURES: dict[Measure, str] = {
    "auc": "AUC",
    "ratio": "observed over expected",
    "slope": "calibration slope",
}


def aucs_text(sites: Sites) -> str:
    """Completes "its AUC was", for a few sets."""
    return in_words(
        (f"{interval_text(each.auc, named=not at)} in {each.label}" for at, each in enumerate(scored(sites))),
        4,
    )


def scored(sites: Sites) -> list[Performance]:
    return [each for each in sites.each if each.auc]


def disagreement(sites: Sites) -> str:
    """A caution, or nothing."""
    if not sites.differing:
        return ""
    spans = []
    for measure in sites.differing:
        own = sorted(value.estimate for each in sites.each if (value := getattr(each, measure)))
        span = f" ({decimal(own[0])} to {decimal(own[-1])})" if len(own) == len(sites.each) else ""
        spans.append(MEASURES[measure] + span)
    return (
        f"The sites or test sets disagree in {in_words(spans)}, so figures for all of them together hide its "
        "errors. Test the model at each new site before using it there."
    )


def travels(sites: Sites) -> Iterator[str]:
    """A short answer, and then its grounds."""
    if len(sites.each) > 1:
        yield "Not alike everywhere." if sites.differing else "No difference between the sets was shown."
    else:
        yield "It was tested in one set of patients, and may differ in others."
    ranges = [
        f"{'an' if measure != 'slope' else 'a'} {MEASURES[measure]} of "
        f"{decimal(each.at_new_site.low)} to {decimal(each.at_new_site.high)}"
        for measure, each in sites.pooled.items()
    ]
    if ranges:
        yield f"At a new site, expect {in_words(ranges)}."
    elif len(sites.each) > 1:
        yield "They are too few to say what a new site should expect."
    if sites.internal and sites.internal.auc:
        yield f"Cross-validated in the development rows, its AUC was {interval_text(sites.internal.auc)}."
