"""Write docs/results.md from a finished run: python benchmarks/results.py [papers.yaml [docs/results.md]].

Prints each as-published mean beside that of a rerun with the paper's own tool, and exits 1 if one is out
of tolerance.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from references import BARS, TOLERANCES, Check, checks

from cohortbench.analysis.papers.comparators import pairings
from cohortbench.analysis.papers.rerun import Rerun, reruns
from cohortbench.analysis.results import read_study
from cohortbench.errors import UserError
from cohortbench.home import HOME
from cohortbench.plan.plan import load_plan
from cohortbench.report.papers import LAYOUTS, desuky2016, hamidi2018, khan2025, umar2021
from cohortbench.report.papers.aziida2019_grid import chosen, pairs
from cohortbench.report.papers.labels import with_interval
from cohortbench.report.papers.layouts import ACCURACY, AUC
from cohortbench.report.tables.table import TextTable, as_markdown, as_text

FIRST_HEADING = "\n## "  # what stands before it is written by hand, and kept


def desuky(rerun: Rerun) -> Iterator[str]:
    *lines, majority = desuky2016.lines(rerun)
    accuracy, outside = desuky2016.ACCURACY, []
    for line in lines:
        seeds = accuracy.by_seed(line.as_published).round(2)
        # The paper rounds some figures and cuts others short.
        if not seeds.min() - 0.011 <= line.published["accuracy"] <= seeds.max():
            printed = line.published["accuracy"]
            outside.append(
                f"{', '.join(line.labels)} ({printed:.2f}; seeds {seeds.min():.2f} to {seeds.max():.2f})"
            )
    yield (
        f"{len(lines) - len(outside)} of the {len(lines)} published accuracies lie in the seeds' range."
        + (f" Outside it: {'; '.join(outside)}." if outside else "")
    )
    best = max(accuracy.mean(line.leak_free) for line in lines)
    yield (
        f"Predicting the commoner outcome for everyone scores {accuracy.mean(majority.leak_free):.2f}%. The "
        f"highest leak-free accuracy of a model is {best:.2f}%."
    )
    trained, held_out = (
        100 * rerun.find(part, "RF", "SVM").mean("g_mean") for part in ("training_rows", "leak_free")
    )
    printed = rerun.design.published["table_5"]["SVM (RF)"][2]
    yield (
        f"The SVM after ReliefF has a published G-mean of {printed}. "
        f"Here it has {trained:.1f} on its training rows, and {held_out:.1f} cross-validated."
    )


def umar(rerun: Rerun) -> Iterator[str]:
    lines = umar2021.lines(rerun)
    headline = next(line for line in lines if line.published)
    printed, result = headline.published["accuracy"], headline.as_published
    yield (
        f"Chi-square with logistic regression averages {ACCURACY.mean(result):.1f}% over the splits, "
        f"of which {ACCURACY.reaching(result, printed):.1f}% reach the published {printed}%."
    )
    everything, majority = (ACCURACY.mean(lines[at].as_published) for at in (0, -1))
    yield f"With all features it averages {everything:.1f}%, and the majority class {majority:.1f}%."


def khan(rerun: Rerun) -> Iterator[str]:
    for classifier, printed in rerun.design.published["unnamed_metric"].items():
        result = khan2025.line(rerun, khan2025.ALL, classifier).as_published
        yield (
            f"{classifier}, quoted at {printed} on an unnamed metric: untuned, its mean AUC is "
            f"{AUC.mean(result):.3f} and its mean accuracy {ACCURACY.mean(result):.1f}%. "
            f"{ACCURACY.reaching(result, printed):.1f}% of splits reach {printed}% accuracy."
        )
    if (accuracy := ACCURACY.mean(rerun.find("cnn_splits", khan2025.ALL, "CNN", layers=3))) is not None:
        printed = rerun.design.published["cnn"][3]["accuracy"]
        yield f"The three-layer CNN averages {accuracy:.1f}% accuracy, against the published {printed}%."


def hamidi(rerun: Rerun) -> Iterator[str]:
    for part in hamidi2018.PARTS:
        cells = [
            (each, ratio)
            for ratio in rerun.design.published["table_4"]
            for each in hamidi2018.with_and_without(rerun, part, ratio)
        ]
        cheaper = sum(
            hamidi2018.costs(each, ratio).mean() < min(hamidi2018.rules(*hamidi2018.tested(each), ratio))
            for each, ratio in cells
        )
        yield (
            f"{cells[0][0].protocol.label.capitalize()}, {cheaper} of the {len(cells)} cost-sensitive "
            "models cost less than both treating all and treating none."
        )


def aziida(rerun: Rerun) -> Iterator[str]:
    before, after = (
        [pair.find(rerun, "leak_free").mean("auc") for pair in pairs(when)] for when in (False, True)
    )
    raised = sum(one < other for one, other in zip(before, after, strict=True))
    yield (
        f"Leak-free AUCs run from {min(before + after):.3f} to {max(before + after):.3f}. Backward selection "
        f"raises the AUC in {raised} of {len(before)} pairs."
    )
    best, aside = chosen(rerun), "test_set" in rerun.parts
    for score in rerun.cohort.scores:
        for each in pairings(best.find(rerun, "test_set" if aside else "leak_free"), score):
            where = (
                f"{each.patients:,} patients set aside"
                if aside
                else "the folds that chose it, which flatter it"
            )
            yield (
                f"On {where}, the chosen model ({best.label}) has an AUC of {each.model.estimate:.3f} and "
                f"{score.name} {each.score.estimate:.3f}: a difference of {with_interval(each.difference)}."
            )


HEADLINES = {
    "desuky2016": (desuky, ("table-3", "table-4", "table-5")),
    "umar2021": (umar, ("accuracy",)),
    "khan2025": (khan, ("quoted", "table-11", "external")),
    "hamidi2018": (hamidi, ("table-3", "table-4")),
    "aziida2019": (aziida, ("table-4-3", "table-4-4", "clinical-score")),
}


def check_table(design: str, found: list[Check]) -> TextTable:
    columns = ["Row", "Measure", "Reference", "Here", "Difference", "Tolerance", "Met"]
    if design in BARS:
        columns += [f"Splits ≥ {BARS[design]}%, {whose} (%)" for whose in ("reference", "here")]
    rows = [
        [
            *(each.row, each.measure, each.reference, each.here, each.here - each.reference, each.tolerance),
            *("yes" if each.met else "NO", each.reference_reaching, each.reaching),
        ][: len(columns)]
        for each in found
    ]
    digits = [0, 0, 3, 3, 3, 2, 0, 1, 1][: len(columns)]
    return TextTable(
        design, f"{design}: as-published means against the reference", columns, rows, digits=digits
    )


def agreement(design: str, found: list[Check]) -> str:
    tool = (
        "WEKA"
        if design == "desuky2016"
        else "scikit-learn and XGBoost"
        if design == "khan2025"
        else "scikit-learn"
    )
    gaps = []
    for measure in dict.fromkeys(each.measure for each in found):
        worst = max(
            (each for each in found if each.measure == measure), key=lambda c: abs(c.here - c.reference)
        )
        gaps.append(f"{measure} {abs(worst.here - worst.reference):.2g} (tolerance {worst.tolerance:g})")
    met = sum(each.met for each in found)
    return f"{met} of {len(found)} means agree with a rerun in {tool}. Largest gaps: {'; '.join(gaps)}."


def main(config: Path = HOME / "papers.yaml", page: Path = HOME / "docs" / "results.md") -> int:
    opening = (HOME / "docs" / "results.md").read_text().partition(FIRST_HEADING)[0].strip()
    plan, sections, missed = load_plan(config), [opening], 0
    for study in plan.studies.values():
        design = study.settings.design
        findings, headline = HEADLINES[design]
        for rerun in reruns(read_study(study)):
            # Against a paper whose patients are public, a stand-in has nothing to say.
            lines = list(findings(rerun)) if rerun.own or not rerun.design.own_datasets else []
            if design in TOLERANCES and rerun.own and not rerun.quick:
                found = checks(design, rerun)
                print(as_text(check_table(design, found)), end="\n\n")
                lines.insert(0, agreement(design, found))
                missed += sum(not each.met for each in found)
            made = {exhibit.name: exhibit for exhibit in LAYOUTS[design](rerun)}
            sections += [
                f"## `{design}` on `{rerun.cohort_spec.name}`" + ("" if rerun.own else " (stand-in)"),
                "\n".join(f"- {line}" for line in lines),
                *(as_markdown(made[f"{rerun.cohort_spec.name}-{name}"]).strip() for name in headline),
            ]
    page.write_text("\n\n".join(sections) + "\n")
    print(f"Wrote {page}. Means out of tolerance: {missed}.")
    return int(missed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main(*map(Path, sys.argv[1:])))
    except UserError as error:
        sys.exit(str(error))
