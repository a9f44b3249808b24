"""One version of a document under one configuration: what the command and the server both ask."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from nirls.checking import Aim, Diagnostic, Task, check_section
from nirls.config import Config
from nirls.directives import NO_DIRECTIVES, Directives, find_directives
from nirls_ir.history.grouping import Fingerprint, fingerprint, number_shaders
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.text.document import Document, Dump
from nirls_ir.text.section import Section
from nirls_ir.validate.driver import opinfo_for
from nirls_passes.targets import Target


class _Survey(NamedTuple):
    """What a section contributes to the tasks of the others."""

    fingerprints: tuple[Fingerprint | None, ...]
    directives: Directives
    choices_above_end: tuple[int, ...]  # for each dump, how many target comments precede its end


class Analysis:
    """Sections are checked one at a time and on demand, so a caller can share them out or pause."""

    def __init__(self, document: Document, config: Config, hints: bool = True) -> None:
        self.document = document
        self.config = config
        self._hints = hints
        self._surveys: list[_Survey | None] = [None] * len(document.sections)
        self._reports: list[tuple[Task, list[Diagnostic]] | None] = [None] * len(document.sections)
        self._earlier_plan: tuple[list[_Survey | None], list[Task]] | None = None

    def updated(self, document: Document) -> "Analysis":
        """For a later version of the document, keeping what is known of the sections that stayed."""
        later = Analysis(document, self.config, self._hints)
        head, tail = _shared_ends(self.document.sections, document.sections)
        old_end, new_end = len(self._surveys) - tail, len(document.sections) - tail
        later._reports[:head], later._reports[new_end:] = self._reports[:head], self._reports[old_end:]
        # A dump's label stands in the section above it, so the survey below the change is stale too.
        later._surveys[:head], later._surveys[new_end + 1 :] = (
            self._surveys[:head],
            self._surveys[old_end + 1 :],
        )
        later._earlier_plan = (self._surveys, self.tasks) if "tasks" in vars(self) else self._earlier_plan
        return later

    # ---- Settings that hold for a dump

    def opinfo(self, dump: Dump) -> OpInfo:
        return opinfo_for(dump.shader, self.config.opinfo)

    def target(self, dump: Dump) -> tuple[Target | None, str | None]:
        """And its origin. A comment holds for the dump that it stands in and for those below."""
        for number in range(self.document.section_number(dump.row), -1, -1):
            section = self.document.sections[number]
            if section.mentions_nirls:
                end = dump.rows.stop - self.document.section_rows[number]
                if choices := [each for each in find_directives(section.text).targets if each.row < end]:
                    return self._chosen(choices[-1].name)
        return self._chosen(None)

    def _chosen(self, comment: str | None) -> tuple[Target | None, str | None]:
        if comment is not None and (target := self.config.targets.get(comment)):
            return target, "comment"
        return self.config.target, self.config.target_origin

    # ---- Diagnostics

    def survey(self, number: int) -> _Survey:
        """`tasks` needs each section's. Ask for them ahead to spread that work."""
        survey = self._surveys[number]
        if survey is None:
            section, dumps = self.document.sections[number], self.document.dumps_in(number)
            directives, counts = NO_DIRECTIVES, (0,) * len(dumps)
            if section.mentions_nirls:
                directives = find_directives(section.text)
                counts = tuple(
                    sum(each.row < rows.stop for each in directives.targets) for rows in section.extents
                )
            survey = self._surveys[number] = _Survey(tuple(map(fingerprint, dumps)), directives, counts)
        return survey

    @cached_property
    def tasks(self) -> list[Task]:
        """One for each section."""
        surveys = [each or self.survey(number) for number, each in enumerate(self._surveys)]
        earlier, self._earlier_plan = self._earlier_plan, None
        if earlier and earlier[0] == surveys:
            return earlier[1]
        shaders = number_shaders([each for survey in surveys for each in survey.fingerprints])
        last_dumps = set({shader: at for at, shader in enumerate(shaders)}.values())
        tasks: list[Task] = []
        dumps_above = 0
        comments: list[str | None] = [None]
        for survey in surveys:
            comments = [comments[-1], *(choice.name for choice in survey.directives.targets)]
            aims = tuple(
                Aim(*self._chosen(comments[count]), at in last_dumps)
                for at, count in enumerate(survey.choices_above_end, dumps_above)
            )
            task = Task(self.config, aims, survey.directives, self._hints)
            tasks.append(tasks[-1] if tasks and tasks[-1] == task else task)  # a log's are mostly alike
            dumps_above += len(aims)
        return tasks

    def unchecked(self) -> list[int]:
        """The numbers of the sections that `check` has yet to look at."""
        pairs = enumerate(zip(self._reports, self.tasks, strict=True))
        return [
            at
            for at, (report, task) in pairs
            if report is None or (report[0] is not task and report[0] != task)
        ]

    def check(self, number: int, remember: bool = False) -> list[Diagnostic]:
        """In the section's rows. With `remember`, the next edit of this section is checked incrementally."""
        report, task = self._reports[number], self.tasks[number]
        if report is None or report[0] != task:
            report = self._reports[number] = (
                task,
                check_section(self.document.sections[number], task, remember),
            )
        return report[1]

    def diagnostics(self) -> Iterator[Diagnostic]:
        """All of them, in order and in the document's rows."""
        for number in self.unchecked():
            self.check(number)
        for number, report in enumerate(self._reports):
            if report and report[1]:
                first_row = self.document.section_rows[number]
                yield from (diagnostic.shifted(first_row) for diagnostic in report[1])


def _shared_ends(old: list[Section], new: list[Section]) -> tuple[int, int]:
    """How many sections the two have in common at the start, and how many more at the end."""
    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] is not new[at]), shortest)
    tail = next((at for at in range(shortest - head) if old[-1 - at] is not new[-1 - at]), shortest - head)
    return head, tail
