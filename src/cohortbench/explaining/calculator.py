"""One offline page that gives a patient the risk, warnings and reasons that `predict` would."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from markupsafe import Markup
from scipy.special import ndtri

from cohortbench.arrays import Floats
from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.spans import NINES, impossible
from cohortbench.cohorts.values import folded, is_numeral
from cohortbench.config.datasets import Reading
from cohortbench.explaining.facts import origin, performance
from cohortbench.explaining.spellings import read_as
from cohortbench.explaining.templating import TEMPLATES, filled, kind_of
from cohortbench.methods.formula import Formula
from cohortbench.methods.imputation.draws import Draws, normal_scores
from cohortbench.models.filling import Filling, filling_of
from cohortbench.models.model_file import SavedModel
from cohortbench.models.reasons import MOST_REASONS, NO_REASON, mixes_of
from cohortbench.report.page.templating import policy


def calculator_page(saved: SavedModel, formula: Formula) -> str:
    filling, about = filling_of(saved), saved.about
    known = filling.known if filling else [None] * len(saved.columns)
    model = {
        "formula": formula,
        "fields": [
            _field(column, saved.reading) | {"known": levels}
            for column, levels in zip(saved.columns, known, strict=True)
        ],
        "filling": filling and _draws(filling),
        "mixes": mixes_of(saved),
        "threshold": about.threshold,
        "average": about.event_rate,
        "mostReasons": MOST_REASONS,
    }
    style = _asset("calculator.css")
    script = _asset("risk.js") + _asset("calculator.js")
    return filled(
        "calculator.html",
        policy=policy(script, style),
        style=style,
        script=script,
        model=_plain(model),
        about=about,
        origin=origin(about),
        performance=performance(about),
        cautions=saved.cautions,
        no_reason=NO_REASON,
    )


def _field(column: Column, reading: Reading) -> dict[str, Any]:
    """With the limits that `predict` applies to it."""
    bounds = next((each for name, each in reading.range.items() if folded(name) == folded(column.name)), None)
    # A `range` replaces the model's own idea of what is impossible.
    span = None if bounds else column.span
    nines = np.array([*NINES, *(-each for each in NINES)])
    numbers = [pair for pair in read_as(column, reading).items() if is_numeral(pair[0])]
    return {
        "name": column.name,
        "label": column.shown,
        "levels": column.levels,
        "readAs": [] if column.levels else [[float(old), float(new or "nan")] for old, new in numbers],
        "range": bounds,
        "usual": column.span and column.span.usual,
        "possible": span and span.possible,
        "nines": nines[impossible(nines, span)] if span else [],
    }


def _draws(filling: Filling) -> dict[str, Any]:
    """What needs the normal distribution is worked out here, so that the script only looks it up."""
    imputer, candidates = filling.imputer, filling.in_own_terms(filling.imputer.candidates)
    if not isinstance(imputer, Draws):  # one typical value is one draw from one candidate
        return {"candidates": candidates, "cuts": [], "alone": np.zeros((1, len(candidates))), "linked": []}
    order = filling.arrangement.order
    alone = imputer.conditioned(np.full((1, len(candidates)), np.nan), imputer.noise.T).T
    return {
        "candidates": candidates,
        "cuts": _cuts(imputer, alone),
        "alone": alone[:, np.argsort(order)],
        "linked": [
            {"column": at, **_scores(candidates[at]), "precision": precision, "noise": noise}
            for at, precision, noise in zip(
                order[imputer.linked], imputer.precision, imputer.noise.T[imputer.linked], strict=True
            )
        ],
    }


def _cuts(draws: Draws, alone: Floats) -> Floats:
    """The least normal score for each candidate but the first.

    The scores drawn where no known value bears on a blank, `alone`, can fall on a cut. Rounding then decides
    the side, so the cut is moved to where it decides as `predict` does.
    """
    count = draws.quantiles.shape[1]
    cuts, scores = ndtri(np.arange(1, count) / count), np.unique(alone)
    for score, place in zip(scores, draws.places(scores), strict=True):
        cuts[:place] = cuts[:place].clip(max=score)
        cuts[place:] = cuts[place:].clip(min=np.nextafter(score, np.inf))
    return cuts


def _scores(candidates: Floats) -> dict[str, Floats]:
    """The normal score below the first distinct value, at it, between it and the next, and so on."""
    distinct = np.unique(candidates)
    probes = np.append(-np.inf, np.column_stack([distinct, np.nextafter(distinct, np.inf)]))
    return {"distinct": distinct, "scores": normal_scores(probes[:, None], candidates[None])[:, 0]}


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    match value:
        case float():
            return float(value) if math.isfinite(value) else None
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case list() | tuple():
            return list(map(_plain, value))
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {"kind": kind_of(value)} | {
            each.name: _plain(getattr(value, each.name)) for each in fields(value)
        }
    return value


def _asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))
