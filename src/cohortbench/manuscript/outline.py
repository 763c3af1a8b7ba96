"""Which text, tables and figures go where in a manuscript."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from cohortbench.analysis.results import StudyResults
from cohortbench.appraisal.stored import Appraised
from cohortbench.manuscript.blocks import Block, Captioned, Heading, Manuscript, Paragraph
from cohortbench.manuscript.flow import Flow
from cohortbench.manuscript.numbering import Numbering
from cohortbench.manuscript.results_text import results_paragraphs
from cohortbench.manuscript.tripod import tripod_table
from cohortbench.report.contents import Contents
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.page.chapters import Chapter
from cohortbench.report.page.layout import Section, filled

ABOUT = (
    "A draft, written from what was run. Shaded paragraphs like this one are for the authors: delete them. "
    "The last table says what a reviewer will still ask for."
)
UNMASKED = (
    "Small counts are not masked in these files, and may identify patients. Check before you share them."
)
TO_ADD = "Add how the patients were recruited, and how the outcome and the predictors were measured."
KINDS_OF_FIGURE = (
    "Figures labelled published are copied from the paper. A rerun follows the paper's protocol, flaws "
    "included, and can flatter. Only leak-free figures estimate performance in new patients."
)
PROBLEMS = "Some cells failed, were skipped or gave warnings. Their messages are in the report."
# The page has the methods as one paragraph, which on paper fills half a page.
_NEW_TOPIC = re.compile(
    r"(?<=\.) (?=We ran |The best pipeline was chosen |The default model |The software was )"
)


def manuscript_of(results: StudyResults, appraised: Mapping[str, Appraised], unmasked: bool) -> Manuscript:
    comparisons = tuple(replace(each, unmasked=unmasked) for each in results.comparisons)
    return _Outline(Contents.of(replace(results, comparisons=comparisons), appraised), appraised).manuscript()


class _Outline:
    def __init__(self, contents: Contents, appraised: Mapping[str, Appraised]) -> None:
        self.contents, self.study = contents, contents.results.study
        self.appraisals = {name: each.appraisal for name, each in appraised.items()}
        self.flows = {name: Flow.of(each) for name, each in contents.comparisons.items()}
        self.numbering = Numbering(list(contents.comparisons))

    def manuscript(self) -> Manuscript:
        # The text comes first, but cites numbers that the exhibits have yet to get.
        exhibits = [*(self._paper() if self.study.design else self._main()), *self._supplement()]
        checklist = self.numbering.add(tripod_table(self.numbering), None, supplementary=True)
        text = [*self._front(), *self._methods(), *self._results()]
        grids = [Captioned(each, "", each.title) for part in self.contents.chapters for each in part.saved]
        return Manuscript([*text, *exhibits, Heading("TRIPOD+AI", 1), checklist], grids)

    def _front(self) -> Iterator[Block]:
        design, comparisons = self.study.design, self.contents.comparisons.values()
        yield Heading(design.title if design else f"Prediction study: {self.study.name}", 0)
        yield Paragraph(ABOUT, "prompt")
        if any(each.shows_counts and not each.cohort_spec.public for each in comparisons):
            yield Paragraph(UNMASKED, "prompt")
        for chapter in self.contents.chapters:
            if brief := chapter.brief:
                whose = f" on {chapter.name}" * self._several
                yield Paragraph(f"The report's verdict{whose}: {brief.headline}", "prompt")
                yield from (Paragraph(f"For the limitations: {each}", "prompt") for each in brief.cautions)
        if self.contents.problems.rows:  # an error's message can hold a path, or a patient's values
            yield Paragraph(PROBLEMS, "prompt")

    def _methods(self) -> Iterator[Block]:
        yield from (Heading("Methods", 1), Paragraph(TO_ADD, "prompt"))
        for dataset, paragraph in self.contents.paragraphs.items():
            yield from self._cohort_heading(dataset)
            yield from map(Paragraph, _NEW_TOPIC.split(paragraph))
        if self.study.design and (choices := self.study.design.choices):
            yield Heading("What was chosen where the paper is silent", 2)
            yield from (Paragraph(each, "bullet") for each in choices)

    def _results(self) -> Iterator[Block]:
        contents = self.contents
        yield Heading("Results", 1)
        for dataset, flow in self.flows.items():
            yield from self._cohort_heading(dataset)
            if dataset in contents.stand_ins:
                yield Paragraph(contents.stand_ins[dataset])
            verdict, appraisal = contents.verdicts.get(dataset), self.appraisals.get(dataset)
            yield from map(Paragraph, results_paragraphs(flow, verdict, appraisal, self.numbering))
            if findings := contents.findings.get(dataset):
                yield Paragraph(" ".join(findings))

    def _paper(self) -> Iterator[Block]:
        yield from (Heading("The paper's tables and figures", 1), Paragraph(KINDS_OF_FIGURE))
        yield from (Captioned(each, "", each.title) for each in self.contents.paper)

    def _main(self) -> Iterator[Block]:
        yield Heading("Tables and figures", 1)
        for chapter in self.contents.chapters:
            yield from self._cohort_heading(chapter.name)
            for section in (self._patients(chapter), *chapter.model_sections):
                yield from self._section(section, section.exhibits, chapter.name, supplementary=False)
        if self._several:
            yield from self._section(
                Section("All cohorts"), self.contents.overview, None, supplementary=False
            )

    def _supplement(self) -> Iterator[Block]:
        yield Heading("Supplement", 1)
        for chapter in self.contents.chapters:
            yield from self._cohort_heading(chapter.name)
            patients, name = self._patients(chapter), chapter.name
            placed = [] if self.study.design else patients.exhibits
            counts = [*(each for each in patients.exhibits if not placed), self.flows[name].table()]
            yield from self._section(patients, counts, name)
            details = filled([chapter.figure, *(each for s in chapter.model_sections for each in s.details)])
            yield from self._section(Section("More on the model"), details, name)
            if chapter.search:
                yield Heading("The search", 2 + self._several)
                for answer in chapter.search.answers:
                    yield Paragraph(f"{answer.question} {answer.short} {answer.text}")
            for section in chapter.sections:
                every = (*section.exhibits, *section.details)
                rest = [each for each in every if not any(each is other for other in patients.exhibits)]
                yield from self._section(section, rest, name)
        study_wide = filled([*self.contents.ranks, self.contents.methods])
        yield from self._section(Section("The methods that were compared"), study_wide, None)

    def _patients(self, chapter: Chapter) -> Section:
        """The flow, and Table 1: by set where there are sets, since pooling would hide how they differ."""
        tables = {each.name.removeprefix(chapter.name): each for each in chapter.exhibits()}
        first = tables.get("-cohort-by-set") or tables["-cohort"]
        return Section("Patients", [self.flows[chapter.name].figure(), first])

    def _section(
        self,
        section: Section,
        exhibits: Sequence[Exhibit],
        dataset: str | None,
        supplementary: bool = True,
    ) -> Iterator[Block]:
        if exhibits:
            yield Heading(section.title, 2 + (self._several and dataset is not None))
            yield from (Paragraph(each, "note") for each in dict.fromkeys(section.notes))
            yield from (self.numbering.add(each, dataset, supplementary) for each in exhibits)

    def _cohort_heading(self, dataset: str) -> list[Heading]:
        return [Heading(dataset + " (stand-in)" * (dataset in self.contents.stand_ins), 2)] * self._several

    @property
    def _several(self) -> bool:
        return len(self.flows) > 1
