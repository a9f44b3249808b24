"""The findings of one section of a document, at their columns and under the user's settings."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from nirls.config import Config
from nirls.directives import Directives
from nirls.spelling import no_such
from nirls_ir.diagnostics import Diagnostic, Fix, Place, Severity
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.section import Section
from nirls_ir.validate.driver import Validation, opinfo_for, validate
from nirls_passes.checks import advice_summary, advised_rows, check_target, rows_affected_by
from nirls_passes.targets import Target


class Location(NamedTuple):
    """Rows and columns count from 0, and columns in characters of the file."""

    row: int
    start: int
    end: int


class LocatedDiagnostic(NamedTuple):
    """In a section's rows. `shifted` gives it a document's."""

    location: Location
    code: str
    severity: Severity
    message: str
    related: tuple[tuple[Location, str], ...] = ()
    fix: Fix | None = None  # its edits count rows from the start of the dump

    def shifted(self, rows: int) -> "LocatedDiagnostic":
        if not rows:
            return self
        related = tuple((where._replace(row=where.row + rows), words) for where, words in self.related)
        return self._replace(location=self.location._replace(row=self.location.row + rows), related=related)


class Aim(NamedTuple):
    """The target of one dump."""

    target: Target | None
    origin: str | None  # "comment", "setting" or "nirls.toml"
    is_last: bool  # target rules apply only to a shader's last dump


class Task(NamedTuple):
    """All that a section's diagnostics depend on, beside its text."""

    config: Config
    aims: tuple[Aim, ...]
    directives: Directives
    hints: bool


class _Checked(NamedTuple):
    validation: Validation
    flagged: list[LocatedDiagnostic]  # by the target's rules, in order, less those that the user ignores


# Of the section checked last with `remember`, so that an edit of one instruction need not check the rest.
_checked: WeakKeyDictionary[Section, tuple[Task, list[_Checked]]] = WeakKeyDictionary()
_location = itemgetter(0)
_code = itemgetter(1)


def check_section(section: Section, task: Task, remember: bool = False) -> list[LocatedDiagnostic]:
    """In order. With `remember`, the section's next version can be checked incrementally."""
    earlier, edited_row = _earlier(section, task)
    checked, diagnostics = [], _unknown_targets(task)
    for nth, (found, aim) in enumerate(zip(section.found, task.aims, strict=True)):
        checker = _DumpChecker(found.shader, found.row, aim, task)
        checked.append(checker.recheck(earlier[nth], edited_row - found.row) if earlier else checker.check())
        diagnostics += checker.diagnostics(checked[-1])
    if remember:
        _checked.clear()
        _checked[section] = task, checked
    return sorted(diagnostics, key=_location)


def is_incremental(section: Section, task: Task) -> bool:
    """Whether `check_section` has only an edited line and its users to look at."""
    return bool(_earlier(section, task)[0])


def _earlier(section: Section, task: Task) -> tuple[list[_Checked], int]:
    if (edit := section.edited_from) and (known := _checked.get(edit[0])) and known[0] == task:
        return known[1], edit[1]
    return [], 0


class _DumpChecker(NamedTuple):
    shader: ParsedShader
    start: int  # its row in the section
    aim: Aim
    task: Task

    def check(self) -> _Checked:
        return _Checked(validate(self.shader, self.task.config.opinfo), self._flagged(None))

    def recheck(self, earlier: _Checked, row: int) -> _Checked:
        if row not in range(len(self.shader.lines)):
            return earlier
        if not self.task.hints:  # its summaries cannot be updated
            return self.check()
        rows = rows_affected_by(earlier.validation.shader, self.shader, row) if self.aim.is_last else set()
        flagged = earlier.flagged.copy()
        for each in rows:
            first, last = (bisect_left(flagged, (self.start + at,), key=_location) for at in (each, each + 1))
            del flagged[first:last]
        for diagnostic in self._flagged(rows):
            insort(flagged, diagnostic, key=_location)
        return _Checked(earlier.validation.after_edit(self.shader, row), flagged)

    def diagnostics(self, checked: _Checked) -> list[LocatedDiagnostic]:
        invalid = [self._located(each) for each in self._reported(checked.validation.diagnostics)]
        return invalid + (checked.flagged if self.aim.target else self._as_advice(checked.flagged))

    def _flagged(self, rows: set[int] | None) -> list[LocatedDiagnostic]:
        if not self.aim.is_last or self.shader.is_torn:
            return []
        opinfo = opinfo_for(self.shader, self.task.config.opinfo)
        if not (self.aim.target or self.task.hints):
            return list(self._summaries(opinfo))
        findings = self._reported(check_target(self.shader, opinfo, self.aim.target, rows))
        return sorted(map(self._located, findings), key=_location)

    def _summaries(self, opinfo: OpInfo) -> Iterator[LocatedDiagnostic]:
        """What `_as_advice` gives, less the hints, which take far longer to word and place than to count."""
        for code, flagged in advised_rows(self.shader, opinfo).items():
            if rows := [row for row in flagged if self._is_reported(row, code)]:
                first = next(
                    each for each in check_target(self.shader, opinfo, None, rows[:1]) if each.code == code
                )
                yield _summary(self._located(first), len(rows))

    def _as_advice(self, flagged: list[LocatedDiagnostic]) -> list[LocatedDiagnostic]:
        """With no target, a rule's first finding is an `info` that speaks for all, and the rest are hints."""
        if not self.task.hints:
            return flagged
        advice, codes = flagged.copy(), list(map(_code, flagged))
        for code in set(codes):
            first = codes.index(code)
            advice[first] = _summary(advice[first], codes.count(code))
        return advice

    def _reported(self, findings: list[Diagnostic]) -> list[Diagnostic]:
        return [each for each in findings if self._is_reported(each.place.row, each.code)]

    def _is_reported(self, row: int, code: str) -> bool:
        return self.task.config.reports(code) and (self.start + row, code) not in self.task.directives.ignored

    def _located(self, finding: Diagnostic) -> LocatedDiagnostic:
        place, code, message, severity, related, fix, _ = finding
        if severity != "hint":  # advice never fails a lint, whatever the settings say of its rule
            severity = dict(self.task.config.severities).get(code, severity)
        located = tuple([(self._location(where), words) for where, words in related])
        return LocatedDiagnostic(self._location(place), code, severity, message, located, fix)

    def _location(self, place: Place) -> Location:
        return Location(self.start + place.row, *self.shader.span(place))


def _summary(first: LocatedDiagnostic, count: int) -> LocatedDiagnostic:
    return first._replace(severity="info", message=advice_summary(first.code, count))


def _unknown_targets(task: Task) -> list[LocatedDiagnostic]:
    code, known = "unknown-target", task.config.targets if task.directives.targets else {}
    severity = dict(task.config.severities).get(code, "error")
    return [
        LocatedDiagnostic(Location(row, start, end), code, severity, no_such("target", name, known))
        for row, start, end, name in task.directives.unknown_targets(known)
        if task.config.reports(code) and (row, code) not in task.directives.ignored
    ]
