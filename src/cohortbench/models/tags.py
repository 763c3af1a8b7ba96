"""The name under which each fitted class is saved. A tag never changes; a class may move or be renamed."""

from pkgutil import resolve_name

from cohortbench.errors import UserError
from cohortbench.methods.base import Fitted

# Below `cohortbench`. A module is imported only for a model that has one of its tags.
CLASSES = {
    "final": "models.final:FinalModel",
    "arrangement": "engine.arrangement:Arrangement",
    "constant": "methods.base:Constant",
    "prepared": "methods.base:Prepared",
    "selection": "methods.base:Selection",
    "steps": "methods.base:Steps",
    "fill": "methods.imputation.typical:Fill",
    "draws": "methods.imputation.draws:Draws",
    "imputed": "methods.base:Imputed",
    "effects": "methods.smooth.effects:Effects",
    "effects on log odds": "methods.smooth.effects:EffectsOnLogOdds",
    "hazards": "methods.survival.hazards:Hazards",
    "boosted hazard": "methods.survival.boosted:BoostedHazard",
    "with products": "methods.smooth.products:WithProducts",
    "blended": "methods.classifiers.blend:Blended",
    "encoder": "methods.encoding:Encoder",
    "components": "methods.selectors.pca:Components",
    "calibrated": "methods.calibration:Calibrated",
    "isotonic": "methods.calibration:Isotonic",
    "platt": "methods.calibration:Platt",
    "linear margin": "methods.classifiers.linear:LinearMargin",
    "linear risk": "methods.classifiers.linear:LinearRisk",
    "boosted slopes": "methods.classifiers.simple_logistic:BoostedSlopes",
    "cubic splines": "methods.classifiers.logistic_spline:Splines",
    "gaussians": "methods.classifiers.gaussian_nb:Gaussians",
    "likelihood ratios": "methods.classifiers.naive_bayes:LikelihoodRatios",
    "neighbours": "methods.classifiers.knn:Neighbours",
    "codebook": "methods.classifiers.lvq:Codebook",
    "support vectors": "methods.classifiers.svm:SupportVectors",
    "pearson kernel": "methods.classifiers.svm_kernels:Pearson",
    "polynomial kernel": "methods.classifiers.svm_kernels:Polynomial",
    "radial kernel": "methods.classifiers.svm_kernels:Radial",
    "one split": "methods.classifiers.stump:OneSplit",
    "multiway tree": "methods.classifiers.c45:MultiwayTree",
    "binary trees": "methods.classifiers.tree_scoring:Trees",
    "boosted bags": "methods.classifiers.balanced:BoostedBags",
    "vote": "methods.classifiers.adaboost:Vote",
    "xgboost": "methods.classifiers.xgboost:Boosted",
    "thinned": "methods.classifiers.xgboost:Thinned",
    "perceptron": "methods.classifiers.mlp:Perceptron",
    "network": "methods.classifiers.layers:Network",
}


def tag_of(kind: type) -> str | None:
    place = f"{kind.__module__}:{kind.__name__}"
    return next((tag for tag, target in CLASSES.items() if f"cohortbench.{target}" == place), None)


def class_of(tag: str) -> type[Fitted]:
    try:
        return resolve_name(f"cohortbench.{CLASSES[tag]}")
    except ModuleNotFoundError as error:
        raise UserError(f"This model needs the library '{error.name}', which is not installed.") from None
