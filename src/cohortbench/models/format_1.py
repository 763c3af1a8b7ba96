"""Model files of format 1 as those of format 2.

These functions work on the stored data, and know no class.
"""

from typing import Any

import numpy as np

from cohortbench.models.packing import Arrays

# Format 1 named each class, and its module too, though no two had one name.
TAGS = {
    "FinalModel": "final",
    "Front": "front",
    "Arrangement": "arrangement",
    "Constant": "constant",
    "Prepared": "prepared",
    "Selection": "selection",
    "Steps": "steps",
    "Imputer": "fill",
    "Encoder": "encoder",
    "Components": "components",
    "Calibrated": "calibrated",
    "Isotonic": "isotonic",
    "Platt": "platt",
    "LinearMargin": "linear margin",
    "LinearRisk": "linear risk",
    "Additive": "boosted slopes",
    "Splines": "cubic splines",
    "Gaussians": "gaussians",
    "Evidence": "likelihood ratios",
    "Neighbours": "neighbours",
    "Codebook": "codebook",
    "SupportVectors": "support vectors",
    "Pearson": "pearson kernel",
    "Polynomial": "polynomial kernel",
    "Radial": "radial kernel",
    "OneSplit": "one split",
    "MultiwayTree": "multiway tree",
    "Trees": "binary trees",
    "Vote": "vote",
    "Boosted": "xgboost",
    "Thinned": "thinned",
    "Perceptron": "perceptron",
    "Network": "network",
}


def upgraded(root: Any, arrays: Arrays) -> tuple[Any, Arrays]:
    """Its model read every column of the cohort, blank where it was not needed. Now it reads only those."""
    final = _tagged(root)["state"]
    front, fitted = (final["model"]["state"][key] for key in ("transform", "model"))
    arrangement, imputer, selection = (front["state"][key] for key in ("arrangement", "imputer", "selection"))

    def array(node: Any, key: str) -> Any:
        return arrays[node["state"][key]["array"]]

    needed, projects = arrays[final["needed"]["array"]], selection["state"]["projection"] is not None
    read = np.arange(final["width"]) if projects else array(selection, "columns")
    recoded, codes = (arrangement["state"][key]["tuple"] for key in ("recoded", "codes"))
    lookups = {
        int(needed.searchsorted(at)): each for at, each in zip(recoded, codes, strict=True) if at in needed
    }
    made = {"order": needed.searchsorted(array(arrangement, "order")[read])}
    steps = [
        _node(
            "arrangement",
            order={"array": "order"},
            recoded={"tuple": [*lookups]},
            codes={"tuple": [*lookups.values()]},
        )
    ]
    if imputer:
        made["fill"] = array(imputer, "fill")[read]
        steps.append(_node("fill", fill={"array": "fill"}))
    transform = _node("steps", steps={"tuple": [*steps, *([selection] if projects else [])]})
    model = _node("prepared", transform=transform, model=fitted)
    kept = {key: final[key] for key in ("cut", "recalibration")}
    return _node("final", model=model, least_risk=0.0, **kept), arrays | made


def _tagged(node: Any) -> Any:
    match node:
        case {"class": name, "state": state}:
            return _node(TAGS[name], **{key: _tagged(item) for key, item in state.items()})
        case dict():
            return {key: _tagged(item) for key, item in node.items()}
    return list(map(_tagged, node)) if isinstance(node, list) else node


def _node(tag: str, /, **state: Any) -> dict[str, Any]:
    return {"tag": tag, "state": state}
