"""`cohortbench methods` and docs/methods.md, both written from the specs."""

import json
import textwrap
from collections.abc import Mapping
from typing import Any

from cohortbench.errors import UserError, unknown
from cohortbench.specs import EVERY_CLASSIFIER, REGISTRY
from cohortbench.specs.declare import Axis, Option, Spec

WIDTH = 100
TITLES: dict[Axis, str] = {
    "selector": "Selectors",
    "classifier": "Classifiers",
    "resampling": "Resampling",
    "imputation": "Imputation",
}
INTRODUCTION = """\
# Methods

<!-- Generated from the specs: cohortbench methods --markdown > docs/methods.md -->

In each training split a cell imputes, selects, resamples, encodes and scales, then fits. Every option has a
default, so a bare name always works, and a list of values makes one cell per value:

```yaml
selectors: [none, {chi2: {k: [5, 8]}}]
classifiers: [logistic, {svm_rbf: {tune: true, calibrate: platt}}]
resampling: [none, rose, {metacost: {ratio: [10, 50]}}]
```

`cohortbench methods NAME` prints one method. To call the methods from Python, or to add your own, see
[python.md](python.md). Blanks are imputed for every method unless a study sets `impute: none`."""


def listing(name: str | None) -> str:
    """Every method in brief, or all about the methods of one name."""
    if name is None:
        sections = [
            "\n".join([TITLES[axis], *map(_in_brief, specs.values())]) for axis, specs in REGISTRY.items()
        ]
        shared = "\n".join(["Options of every classifier", *_option_lines(EVERY_CLASSIFIER)])
        return "\n\n".join([*sections, shared, "For what each option means: cohortbench methods NAME"])
    found = [_in_full(axis, specs[name]) for axis, specs in REGISTRY.items() if name in specs]
    if not found:
        raise UserError(
            unknown("method", name, dict.fromkeys(n for specs in REGISTRY.values() for n in specs))
        )
    return "\n\n".join(found)


def markdown() -> str:
    """The page docs/methods.md."""
    index = [(f"[{title}](#{title.lower()})", _links(axis)) for axis, title in TITLES.items()]
    blocks = [INTRODUCTION, _table(("Axis", "Names"), index)]
    for axis, specs in REGISTRY.items():
        blocks.append(f"## {TITLES[axis]}")
        if axis == "classifier":
            blocks += ["Every classifier also takes these options:", _option_table(EVERY_CLASSIFIER)]
        for spec in specs.values():
            blocks += [f"### {_heading(axis, spec)}", spec.summary]
            blocks += [_option_table(spec.options)] if spec.options else []
            blocks.append("\n".join(f"- **{label}:** {text}" for label, text in _facts(axis, spec).items()))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _facts(axis: Axis, spec: Spec) -> dict[str, str]:
    grid = "; ".join(f"`{key}`: {', '.join(map(_written, values))}" for key, values in spec.grid.items())
    facts = {
        "Source": spec.source,
        "Differences": spec.differences,
        "`tune: true` tries": grid,
        "In use": " ".join(_behaviour(axis, spec)),
    }
    return {label: text for label, text in facts.items() if text}


def _behaviour(axis: Axis, spec: Spec) -> list[str]:
    can, classifier = set(spec.abilities), axis == "classifier"
    sentences = (
        (classifier and "risks" in can, "Gives risks."),
        (
            classifier and "probabilities" in can and "risks" not in can,
            "Gives probabilities, which `fit` recalibrates.",
        ),
        (classifier and "probabilities" not in can, "Gives margins; `calibrate` turns them into risks."),
        (classifier and "weights" not in can, "Takes no row weights, so `class_weight` is skipped."),
        ("ranks" in can, "Scores every column."),
        ("missing" in can and "reads_blanks" not in can and axis != "imputation", "Can take blanks."),
        ("reads_blanks" in can, "Can take blanks, and then learns from where they are."),
        ("keeps_rows" in can, "A saved model holds patient rows."),
        (spec.exclusive, f"Give only one of {' and '.join(f'`{name}`' for name in spec.exclusive)}."),
        (spec.max_rows, f"Takes at most {spec.max_rows or 0:,} training rows."),
        (spec.extra, f"Needs the optional extra `{spec.extra}`."),
    )
    return [sentence for applies, sentence in sentences if applies]


def _in_brief(spec: Spec) -> str:
    options = ", ".join(f"{name}={_written(option.default)}" for name, option in spec.options.items())
    details = {"Options": options, "Source": spec.source, "Differences": spec.differences}
    lines = [_wrapped(f"{label}: {text}", 6, hang=2) for label, text in details.items() if text]
    return "\n".join([f"\n  {spec.name}", _wrapped(spec.summary, 6), *lines])


def _in_full(axis: Axis, spec: Spec) -> str:
    options = {**spec.options, **(EVERY_CLASSIFIER if axis == "classifier" else {})}
    lines = [f"{spec.name} ({axis})", _wrapped(spec.summary, 2)]
    lines += [_wrapped(f"{label}: {text}", 2, hang=2) for label, text in _facts(axis, spec).items()]
    return "\n".join([*lines, *(["", "Options", *_option_lines(options)] if options else [])])


def _option_lines(options: Mapping[str, Option]) -> list[str]:
    return [
        _wrapped(
            f"{name}: {each.help}. Takes {each.accepts}; the default is {_written(each.default)}.", 2, hang=4
        )
        for name, each in options.items()
    ]


def _wrapped(text: str, indent: int, hang: int = 0) -> str:
    first, later = " " * indent, " " * (indent + hang)
    plain = text.replace("`", "")
    return textwrap.fill(plain, WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)


def _heading(axis: Axis, spec: Spec) -> str:
    """A name that two axes share says which is meant, so that each has a link of its own."""
    shared = sum(spec.name in specs for specs in REGISTRY.values()) > 1
    return f"{spec.name} ({axis})" if shared else spec.name


def _links(axis: Axis) -> str:
    anchors = {
        name: _heading(axis, spec).replace(" (", "-").rstrip(")") for name, spec in REGISTRY[axis].items()
    }
    return ", ".join(f"[{name}](#{anchor})" for name, anchor in anchors.items())


def _option_table(options: Mapping[str, Option]) -> str:
    rows = [
        (f"`{name}`", f"`{_written(each.default)}`", each.accepts, each.help)
        for name, each in options.items()
    ]
    return _table(("Option", "Default", "Takes", "Meaning"), rows)


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = (header, ("---",) * len(header), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _written(value: Any) -> str:
    """A value as a config writes it."""
    return f"{value:g}" if isinstance(value, float) else json.dumps(value).replace('"', "")
