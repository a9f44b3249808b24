"""The diagnostics of one section of a document, at their columns and under the user's settings."""

from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from nirls.config import Config
from nirls.directives import NO_DIRECTIVES, Directives
from nirls.located import NO_DIAGNOSTICS, DiagnosticList, LocatedDiagnostic, Location
from nirls.spelling import no_such
from nirls_ir.diagnostics import Diagnostic, Place
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.change import Change, change_between
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.section import Section
from nirls_ir.text.splice import Splice
from nirls_ir.validate.driver import Validation, opinfo_for, validate
from nirls_passes.checks import RULES, advice_summary, advised_rows, advised_rules, check_target, guess_note
from nirls_passes.targets import BackEnd, Target, back_ends_for
from nirls_passes.targets.guess import Guess


class Aim(NamedTuple):
    """The target of one dump."""

    target: Target | None
    origin: str | None  # "comment", "setting" or "nirls.toml"
    is_last: bool  # target rules apply only to a shader's last dump
    guess: Guess | None = None  # of the whole document
    has_note: bool = False  # whether the note about that guess stands on this dump


class Task(NamedTuple):
    """All that a section's diagnostics depend on, beside its text."""

    config: Config
    aims: tuple[Aim, ...]
    directives: Directives
    hints: bool

    @property
    def only_validates(self) -> bool:
        """Whether `validate_section` gives the same diagnostics."""
        return self.directives == NO_DIRECTIVES and not any(aim.is_last for aim in self.aims)


class CheckedDump(NamedTuple):
    """What is kept of a check, so that the next version need not be checked in full."""

    settings: tuple[int, Aim, Config, bool, tuple[BackEnd, ...]]
    validation: Validation
    flagged: DiagnosticList  # by the target's rules


def check_section(section: Section, task: Task) -> DiagnosticList:
    return recheck_section(section, task, [])[0]


def validate_section(section: Section, config: Config) -> DiagnosticList:
    """With no target's rules and no directives, so it needs to know nothing of other sections."""
    aims = (Aim(None, None, is_last=False),) * len(section.found)
    return check_section(section, Task(config, aims, NO_DIRECTIVES, hints=False))


def recheck_section(
    section: Section, task: Task, earlier: list[CheckedDump]
) -> tuple[DiagnosticList, list[CheckedDump]]:
    """`earlier` may be of any section. Where a dump is much like the one there, it saves the work."""
    checked, lists = [], []
    for nth, (found, aim) in enumerate(zip(section.found, task.aims, strict=True)):
        checker = _DumpChecker(found.shader, found.row, aim, task)
        checked.append(checker.check(earlier[nth] if nth < len(earlier) else None))
        lists.append(checker.diagnostics(checked[-1]))
    diagnostics = lists[0] if len(lists) == 1 else DiagnosticList.of(each for own in lists for each in own)
    return diagnostics.merged(_unknown_targets(task)), checked


class _DumpChecker(NamedTuple):
    shader: ParsedShader
    start: int  # its row in the section
    aim: Aim
    task: Task

    def check(self, earlier: CheckedDump | None) -> CheckedDump:
        settings = self.start, self.aim, self.task.config, self.task.hints, self._back_ends()
        if earlier and earlier.settings == settings and self.task.hints:  # summaries cannot be updated
            if earlier.validation.shader is self.shader:
                return earlier
            if change := change_between(earlier.validation.shader, self.shader):
                return CheckedDump(
                    settings, earlier.validation.after(change), self._reflagged(earlier.flagged, change)
                )
        flagged = DiagnosticList.of(self._flagged(None))
        return CheckedDump(settings, validate(self.shader, self.task.config.opinfo), flagged)

    def _back_ends(self) -> tuple[BackEnd, ...]:
        """An edit can show the dump's release, and so change the rules for every line."""
        if not (self.aim.target and self.aim.is_last):
            return ()
        return back_ends_for(self.aim.target, opinfo_for(self.shader, self.task.config.opinfo), self.shader)

    def diagnostics(self, checked: CheckedDump) -> DiagnosticList:
        found, flagged = checked.validation.diagnostics, checked.flagged
        if found and found[0].code == "torn":
            flagged = NO_DIAGNOSTICS
        elif ignored := self.task.directives.ignored:
            flagged = DiagnosticList.of(
                each for each in flagged if (each.location.row, each.code) not in ignored
            )
        if self.aim.has_note and self.aim.guess:
            found = [*found, Diagnostic(Place(0), "no-target", guess_note(self.aim.guess), "info")]
        invalid = [self._located(each) for each in found if self._is_reported(each.place.row, each.code)]
        if self.task.hints and not self.aim.target:  # a rule's first diagnostic is then an `info` for all
            flagged = flagged.summarized(self._summary)
        return flagged.merged(invalid)

    def _reflagged(self, earlier: DiagnosticList, change: Change) -> DiagnosticList:
        if not self.aim.is_last:
            return NO_DIAGNOSTICS
        rows = change.rows | change.producers  # a target's rule may look at a value's users
        splice = Splice(*(self.start + row for row in change.splice))
        return earlier.spliced(splice, [self.start + row for row in rows]).merged(self._flagged(rows))

    def _flagged(self, rows: set[int] | None) -> list[LocatedDiagnostic]:
        if not self.aim.is_last:
            return []
        rules = RULES if self.aim.target else advised_rules(self.aim.guess)
        if not (codes := set(filter(self.task.config.reports, rules))):
            return []
        opinfo = opinfo_for(self.shader, self.task.config.opinfo)
        if not (self.aim.target or self.task.hints):
            return [each for each in self._summaries(opinfo) if each.code in codes]
        found = check_target(self.shader, opinfo, self.aim.target, rows)
        return [self._located(each) for each in found if each.code in codes]

    def _summaries(self, opinfo: OpInfo) -> Iterator[LocatedDiagnostic]:
        """The advice without its hints, which take far longer to word and place than to count."""
        for code, flagged in advised_rows(self.shader, opinfo).items():
            ignored = {row - self.start for row, each in self.task.directives.ignored if each == code}
            if rows := list(filterfalse(ignored.__contains__, flagged)):
                first = next(
                    each for each in check_target(self.shader, opinfo, None, rows[:1]) if each.code == code
                )
                yield self._summary(self._located(first), len(rows))

    def _summary(self, first: LocatedDiagnostic, count: int) -> LocatedDiagnostic:
        return first._replace(severity="info", message=advice_summary(first.code, count, self.aim.guess))

    def _is_reported(self, row: int, code: str) -> bool:
        return self.task.config.reports(code) and (self.start + row, code) not in self.task.directives.ignored

    def _located(self, diagnostic: Diagnostic) -> LocatedDiagnostic:
        place, code, message, severity, related, fix, _ = diagnostic
        if severity != "hint":  # advice never fails a lint, whatever the settings say of its rule
            severity = dict(self.task.config.severities).get(code, severity)
        located = tuple([(self._location(where), words) for where, words in related])
        return LocatedDiagnostic(self._location(place), code, severity, message, located, fix)

    def _location(self, place: Place) -> Location:
        return Location(self.start + place.row, *self.shader.span(place))


def _unknown_targets(task: Task) -> list[LocatedDiagnostic]:
    if not task.directives.targets:
        return []
    code, known = "unknown-target", task.config.targets
    severity = dict(task.config.severities).get(code, "error")
    return [
        LocatedDiagnostic(Location(row, start, end), code, severity, no_such("target", name, known))
        for row, start, end, name in task.directives.unknown_targets(known)
        if task.config.reports(code) and (row, code) not in task.directives.ignored
    ]
