"""One version of a document under one configuration: what the command and the server both ask."""

from collections.abc import Iterable, Iterator
from itertools import compress, count
from operator import is_not, not_
from typing import NamedTuple, TypeVar

from nirls.checking import Aim, CheckedDump, Task, recheck_section
from nirls.config import Config
from nirls.directives import NO_DIRECTIVES, Directives, find_directives
from nirls.located import NO_DIAGNOSTICS, DiagnosticList, LocatedDiagnostic
from nirls_ir.history.grouping import Fingerprint, fingerprint, number_shaders
from nirls_ir.memo import lazy
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.document import Document, Dump
from nirls_ir.text.section import Section
from nirls_ir.text.splice import splice_between
from nirls_ir.validate.driver import opinfo_for
from nirls_passes.checks import advised_rules
from nirls_passes.targets import Target
from nirls_passes.targets.guess import Guess, guess_back_end

T = TypeVar("T")

_IDENTIFYING_LENGTH = 80  # of a header: its stage, and the start of its source hash


class _Survey(NamedTuple):
    """What a section contributes to the tasks of the others."""

    fingerprints: tuple[Fingerprint | None, ...]
    directives: Directives
    choices_above_end: tuple[int, ...]  # for each dump, how many target comments precede its end
    guess: Guess | None


class Analysis:
    """Sections are checked one at a time and on demand, so a caller can share them out or pause."""

    def __init__(self, document: Document, config: Config, hints: bool = True) -> None:
        self.document = document
        self.config = config
        self._hints = hints
        self._surveys: list[_Survey | None] = [None] * len(document.sections)
        self._reports: list[DiagnosticList | None] = [None] * len(document.sections)
        self._reported_tasks: list[Task | None] = [None] * len(document.sections)
        self._remembered: list[CheckedDump] = []
        self._earlier_plan: tuple[list[_Survey | None], list[Task]] | None = None

    def updated(self, document: Document) -> "Analysis":
        """For a later version of the document, keeping what is known of the sections that stayed."""
        later = Analysis(document, self.config, self._hints)
        later._remembered = self._remembered
        head, old_stop, stop = splice_between(self.document.sections, document.sections)
        tail = len(document.sections) - stop
        # A thread may be in `check`, which writes these in the other order: no task comes without its report.
        _copy_ends(self._reported_tasks, later._reported_tasks, head, tail)
        _copy_ends(self._reports, later._reports, head, tail)
        # A survey also looks at the end of the section above, and at the start of the one below.
        _copy_ends(self._surveys, later._surveys, max(0, head - 1), max(0, tail - 1))
        if stop == head + 1 and _is_surveyed_alike(
            self.document.sections[head:old_stop], document.sections[head]
        ):
            later._surveys[head] = self._surveys[head]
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

    def guess(self, dump: Dump | None = None) -> Guess | None:
        """The back end that a dump is evidently for, or else the first that the document shows."""
        numbers = [*([self.document.section_number(dump.row)] if dump else ()), *range(len(self._surveys))]
        return next(filter(None, (self.survey(number).guess for number in numbers)), None)

    def targets_on_offer(self, dump: Dump | None) -> list[Target]:
        """The guessed one first."""
        guess = self.guess(dump)
        return sorted(self.config.targets.values(), key=lambda each: not guess or each.name != guess.target)

    def _chosen(self, comment: str | None) -> tuple[Target | None, str | None]:
        if comment is not None and (target := self.config.targets.get(comment)):
            return target, "comment"
        return self.config.target, self.config.target_origin

    # ---- Diagnostics

    def likely_superseded(self) -> list[int]:
        """The sections that open like a later one. Only `tasks` knows for sure which dumps are last ones."""
        openings = [section.text[:_IDENTIFYING_LENGTH] for section in self.document.sections]
        last = dict(zip(openings, count()))
        return [number for number, opening in enumerate(openings) if number < last[opening]]

    def unsurveyed(self) -> list[int]:
        return _numbers_of(map(not_, self._surveys))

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
            fingerprints = tuple(map(fingerprint, dumps))
            heading = next((each.caption.text for each in fingerprints if each), None)
            # Of a run of one shader's dumps, the last shows its back end best, so only that is searched.
            below = self.document.sections[number + 1 : number + 2]
            goes_on = below and below[0].text.startswith(section.text[:_IDENTIFYING_LENGTH])
            guess = guess_back_end(heading or "", "" if goes_on else section.text) if dumps else None
            survey = self._surveys[number] = _Survey(fingerprints, directives, counts, guess)
        return survey

    @lazy
    def tasks(self) -> list[Task]:
        """One for each section."""
        for number in self.unsurveyed():
            self.survey(number)
        earlier, self._earlier_plan = self._earlier_plan, None
        return earlier[1] if earlier and earlier[0] == self._surveys else self._plan()

    def _plan(self) -> list[Task]:
        surveys = list(filter(None, self._surveys))
        fingerprints = [each for survey in surveys for each in survey.fingerprints]
        last_dumps = set({shader: at for at, shader in enumerate(number_shaders(fingerprints))}.values())
        # Mesa gave up before such a dump reached the back end.
        last_dumps -= {at for at, each in enumerate(fingerprints) if each and each.caption.is_failure}
        tasks: list[Task] = []
        alike: dict[tuple[object, ...], Task] = {}  # a log has few distinct ones
        dumps_above, guess = 0, self.guess()
        comments: list[str | None] = [None]
        for survey in surveys:
            comments = [comments[-1], *(choice.name for choice in survey.directives.targets)]
            dumps = range(dumps_above, dumps_above + len(survey.fingerprints))
            key = (
                comments[0],
                survey.directives,
                survey.choices_above_end,
                *[at in last_dumps for at in dumps],
            )
            if key not in alike:
                pairs = zip(survey.choices_above_end, dumps, strict=True)
                aims = tuple(
                    Aim(*self._chosen(comments[above]), at in last_dumps, guess) for above, at in pairs
                )
                alike[key] = Task(self.config, aims, survey.directives, self._hints)
            tasks.append(alike[key])
            dumps_above = dumps.stop
        return _with_note(tasks) if guess and guess.target and not advised_rules(guess) else tasks

    def unchecked(self) -> list[int]:
        """The numbers of the sections that `check` has yet to look at."""
        tasks, reported = self.tasks, self._reported_tasks
        for number in _numbers_of(map(is_not, tasks, reported)):
            if tasks[number] == reported[number]:
                reported[number] = tasks[number]
        return _numbers_of(map(is_not, tasks, reported))

    def check(self, number: int, remember: bool = False) -> DiagnosticList:
        """In the section's rows. With `remember`, the next edit of this section is checked incrementally."""
        task = self.tasks[number]
        if self._reported_tasks[number] != task:
            section, earlier = self.document.sections[number], self._remembered if remember else []
            found, checked = recheck_section(section, task, earlier)
            self._reports[number] = found or None  # which C's loops pass over without a call
            self._reported_tasks[number] = task
            if remember:
                self._remembered = checked
        return self._reports[number] or NO_DIAGNOSTICS

    def reports(self) -> Iterator[tuple[int, DiagnosticList]]:
        """What `check` gives for each section that has a diagnostic, with its number."""
        for number in self.unchecked():
            self.check(number)
        return ((number, self.check(number)) for number in _numbers_of(self._reports))

    def diagnostics(self) -> Iterator[LocatedDiagnostic]:
        """All of them, in order and in the document's rows."""
        for number, report in self.reports():
            first_row = self.document.section_rows[number]
            yield from (diagnostic.shifted(first_row) for diagnostic in report)


def _is_surveyed_alike(earlier: list[Section], section: Section) -> bool:
    """A survey reads a section's opening, its directives, its declarations and its intrinsics."""
    edit = section.edit
    if (
        edit is None
        or [edit.earlier()] != earlier
        or edit.row < _IDENTIFYING_LENGTH
        or section.mentions_nirls
    ):
        return False
    return not any(sign in edit.text for sign in ("decl_", "@", "intrinsic "))


def _with_note(tasks: list[Task]) -> list[Task]:
    """The one note about the guess goes on the first dump that a target's rules would apply to."""
    for number, task in enumerate(tasks):
        for nth, aim in enumerate(task.aims):
            if aim.is_last and aim.target is None:
                aims = (*task.aims[:nth], aim._replace(has_note=True), *task.aims[nth + 1 :])
                return [*tasks[:number], task._replace(aims=aims), *tasks[number + 1 :]]
    return tasks


# These run at each keystroke over the thousands of sections of a log, so their loops are C's.


def _numbers_of(flags: Iterable[object]) -> list[int]:
    return list(compress(count(), flags))


def _copy_ends(old: list[T], new: list[T], head: int, tail: int) -> None:
    new[:head], new[len(new) - tail :] = old[:head], old[len(old) - tail :]
