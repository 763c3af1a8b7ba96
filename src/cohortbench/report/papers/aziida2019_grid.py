"""The pairs of selector and classifier in Aziida (2019), and the choice among them."""

from dataclasses import dataclass

from cohortbench.analysis.papers.rerun import Rerun, Result

CLASSIFIERS = ("RF", "SVM", "LR", "EN", "DT")
RANKERS = (*CLASSIFIERS, "LVQ")
SELECTORS = (*RANKERS, "RFE", "Boruta", "CD", "GA")
ABBREVIATIONS = (
    "RF random forest, LR logistic regression, EN elastic net, DT decision tree, LVQ learning vector "
    "quantisation, RFE recursive feature elimination, CD cluster dendrogram, GA genetic algorithm, SBS "
    "sequential backward selection."
)


@dataclass(frozen=True)
class Pair:
    selector: str
    classifier: str
    backward: bool

    @property
    def label(self) -> str:
        if self._selection == "all features":
            return f"{self.classifier} on all features"
        return f"{self.classifier} after {self.selector} selection" + " and SBS" * self.backward

    @property
    def _selection(self) -> str:
        # A ranking alone drops no feature.
        if self.backward:
            return f"{self.selector}, SBS"
        return "all features" if self.selector in RANKERS else self.selector

    def find(self, rerun: Rerun, part: str) -> Result:
        result = rerun.find(part, self._selection, self.classifier, "rose")
        assert result
        return result


def pairs(backward: bool) -> list[Pair]:
    return [
        Pair(selector, classifier, backward)
        for selector in SELECTORS
        for classifier in (CLASSIFIERS if selector in CLASSIFIERS else CLASSIFIERS[:2])
    ]


def chosen(rerun: Rerun) -> Pair | None:
    """The highest leak-free AUC in the development rows. No rerun or set-aside score has a say."""
    aucs = {pair: pair.find(rerun, "leak_free").mean("auc") for pair in (*pairs(True), *pairs(False))}
    return max((pair for pair, auc in aucs.items() if auc >= 0), key=aucs.__getitem__, default=None)
