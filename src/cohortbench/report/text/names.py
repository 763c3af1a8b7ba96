"""What a study's methods are called: by a design's own short names, and otherwise as in the config."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from cohortbench.plan.cells import Cell
from cohortbench.plan.studies import Study
from cohortbench.specs.choices import Choice


@dataclass(frozen=True)
class MethodNames:
    # By axis and label: the paper's name, with only those options that tell its variants apart.
    short: dict[tuple[str, str], Choice]

    def of(self, choice: Choice) -> str:
        if (named := self.short.get((choice.axis, choice.label))) is None:
            return choice.label
        return next(_grouped([named]))

    def of_cell(self, cell: Cell) -> list[str]:
        return [self.of(choice) for choice in cell.choices]

    def listed(self, choices: Iterable[Choice]) -> list[str]:
        """For a sentence, with a method's variants together: metacost (ratio = 10, 50)."""
        distinct = {(each.axis, each.label): each for each in choices}
        return list(_grouped(self.short.get(key, each) for key, each in distinct.items()))


@lru_cache(maxsize=1)
def method_names(study: Study) -> MethodNames:
    short = {}
    if design := study.design:
        for axis, names in design.methods.items():
            for name in names:
                variants = design.named(axis, name)
                for each in variants:
                    own = tuple(
                        pair for pair in each.given if any(pair not in other.given for other in variants)
                    )
                    short[str(axis), each.label] = replace(each, name=name, given=own)
    return MethodNames(short)


def options_text(choice: Choice) -> str:
    """The given options, as in its label."""
    return replace(choice, name="").label[1:-1]


def _grouped(choices: Iterable[Choice]) -> Iterator[str]:
    groups: dict[tuple[str, tuple[str, ...]], list[Choice]] = {}
    for each in choices:
        groups.setdefault((each.name, tuple(option for option, _ in each.given)), []).append(each)
    for (name, options), members in groups.items():
        texts = [options_text(each) for each in members]
        if len(options) == 1:
            yield f"{name} ({options[0]} = {', '.join(text.partition('=')[2] for text in texts)})"
        else:
            yield f"{name} ({'; '.join(texts)})" if options else name
