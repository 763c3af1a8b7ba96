"""What each design found, in sentences. The first is its main result, which the index of studies shows.

A stand-in's figures are never set against the paper's. A sentence whose cells have no score is left out.
"""

from collections.abc import Iterator

from cohortbench.analysis.papers.comparators import pairings
from cohortbench.analysis.papers.rerun import Rerun
from cohortbench.report.papers import desuky2016, hamidi2018, khan2025, umar2021
from cohortbench.report.papers.aziida2019_grid import chosen, pairs
from cohortbench.report.papers.labels import with_interval
from cohortbench.report.papers.layouts import ACCURACY, AUC, percent
from cohortbench.words import counted

PRINTED_TO = 0.011  # Desuky and El Bakrawy round some accuracies to two places, and cut others short


def desuky(rerun: Rerun) -> Iterator[str]:
    *lines, majority = desuky2016.lines(rerun)
    accuracy = desuky2016.ACCURACY
    means = [mean for line in lines if (mean := accuracy.mean(line.leak_free)) is not None]
    if means and (plain := accuracy.mean(majority.leak_free)) is not None:
        yield (
            f"The highest leak-free accuracy of a model is {max(means):.2f}%, and predicting the commoner "
            f"outcome for everyone scores {plain:.2f}%."
        )
    if not rerun.own:
        return
    seeded = [(line, seeds) for line in lines if len(seeds := accuracy.by_seed(line.as_published).round(2))]
    outside = [
        f"{', '.join(line.labels)} ({printed:.2f}; seeds {seeds.min():.2f} to {seeds.max():.2f})"
        for line, seeds in seeded
        if not seeds.min() - PRINTED_TO <= (printed := line.published["accuracy"]) <= seeds.max()
    ]
    if seeded:
        yield (
            f"{len(seeded) - len(outside)} of the {len(seeded)} published accuracies lie in the seeds' range."
            + (f" Outside it: {'; '.join(outside)}." if outside else "")
        )
    trained, held_out = (
        percent("g_mean", "G-mean").mean(rerun.find(part, "RF", "SVM"))
        for part in ("training_rows", "leak_free")
    )
    if trained is not None and held_out is not None:
        printed = rerun.design.published["table_5"]["SVM (RF)"][2]
        yield (
            f"The SVM after ReliefF has a published G-mean of {printed}. "
            f"Here it has {trained:.1f} on its training rows, and {held_out:.1f} cross-validated."
        )


def umar(rerun: Rerun) -> Iterator[str]:
    lines = umar2021.lines(rerun)
    main = next(line for line in lines if line.published)
    printed, result = main.published["accuracy"], main.as_published
    if (mean := ACCURACY.mean(result)) is not None:
        reached = f", of which {ACCURACY.reaching(result, printed):.1f}% reach the published {printed}%"
        yield (
            f"Chi-square with logistic regression averages {mean:.1f}% accuracy over the rerun's splits"
            f"{reached * rerun.own}."
        )
    everything, majority = (ACCURACY.mean(lines[at].as_published) for at in (0, -1))
    if everything is not None and majority is not None:
        yield (
            f"With all features, logistic regression averages {everything:.1f}%, and the majority class "
            f"{majority:.1f}%."
        )


def khan(rerun: Rerun) -> Iterator[str]:
    lines = {each: khan2025.line(rerun, khan2025.ALL, each) for each in khan2025.CLASSIFIERS}
    if aucs := [auc for line in lines.values() if (auc := AUC.mean(line.leak_free)) is not None]:
        yield (
            f"Untuned and on all features, the classifiers have leak-free AUCs of {min(aucs):.3f} to "
            f"{max(aucs):.3f}."
        )
    if not rerun.own:
        return
    for classifier, printed in rerun.design.published["unnamed_metric"].items():
        result = lines[classifier].as_published
        if (auc := AUC.mean(result)) is not None:
            yield (
                f"{classifier}, quoted at {printed} on an unnamed metric: untuned, its mean AUC is {auc:.3f} "
                f"and its mean accuracy {ACCURACY.mean(result):.1f}%. "
                f"{ACCURACY.reaching(result, printed):.1f}% of splits reach {printed}% accuracy."
            )
    if (accuracy := ACCURACY.mean(rerun.find("cnn_splits", khan2025.ALL, "CNN", layers=3))) is not None:
        printed = rerun.design.published["cnn"][3]["accuracy"]
        yield f"The three-layer CNN averages {accuracy:.1f}% accuracy, against the published {printed}%."


def hamidi(rerun: Rerun) -> Iterator[str]:
    for part, where in (("leak_free", "Leak-free"), ("as_published", "In the rerun")):
        cheaper = [
            hamidi2018.costs(each, ratio).mean() < min(hamidi2018.rules(*hamidi2018.tested(each), ratio))
            for ratio in rerun.design.published["table_4"]
            for each in hamidi2018.with_and_without(rerun, part, ratio)
            if each.ok
        ]
        if cheaper:
            yield (
                f"{where}, {sum(cheaper)} of the {counted(len(cheaper), 'cost-sensitive model')} cost less "
                "than both treating all and treating none."
            )


def aziida(rerun: Rerun) -> Iterator[str]:
    if (best := chosen(rerun)) is None:
        return
    aside = "test_set" in rerun.parts
    result = best.find(rerun, "test_set" if aside else "leak_free")
    for score in rerun.cohort.scores if result.ok else ():
        for each in pairings(result, score):
            where = (
                f"{counted(each.patients, 'patient')} set aside"
                if aside
                else "the folds that chose it, which flatter it"
            )
            yield (
                f"On {where}, the chosen model ({best.label}) has an AUC of {each.model.estimate:.3f} and "
                f"{score.name} {each.score.estimate:.3f}: a difference of {with_interval(each.difference)}."
            )
    before, after = (
        [AUC.mean(pair.find(rerun, "leak_free")) for pair in pairs(when)] for when in (False, True)
    )
    aucs = [auc for auc in before + after if auc is not None]
    raised = [
        one < other for one, other in zip(before, after, strict=True) if one is not None and other is not None
    ]
    yield (
        f"Leak-free AUCs run from {min(aucs):.3f} to {max(aucs):.3f}. Backward selection raises the AUC in "
        f"{sum(raised)} of {counted(len(raised), 'pair')}."
    )
