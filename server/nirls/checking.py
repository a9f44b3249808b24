"""The findings of one section of a document, at their columns and under the user's settings."""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from nirls_passes.checks import advice_summary, check_target, rows_affected_by
from nirls_passes.targets import Target

from nirls.config import Config
from nirls.directives import Directives
from nirls_ir.findings import Finding, Fix, Place, Severity
from nirls_ir.model.shader import Shader
from nirls_ir.text.section import Section
from nirls_ir.validate.driver import Validation, opinfo_for, validate
from nirls_ir.validate.site import nearest


class Location(NamedTuple):
    """Rows and columns count from 0, and columns in characters of the file."""

    row: int
    start: int
    end: int


class Diagnostic(NamedTuple):
    """In a section's rows. `shifted` gives it a document's."""

    location: Location
    code: str
    severity: Severity
    message: str
    related: tuple[tuple[Location, str], ...] = ()
    fix: Fix | None = None  # its edits count rows from the start of the dump

    def shifted(self, rows: int) -> "Diagnostic":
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
    flagged: list[Diagnostic]  # by the target's rules


# Kept while a shader stays parsed, so that an edit of one instruction need not check the rest.
_checked: WeakKeyDictionary[Section, tuple[Task, list[_Checked]]] = WeakKeyDictionary()


def check_section(section: Section, task: Task, remember: bool = False) -> list[Diagnostic]:
    """In order. With `remember`, the section's next version can be checked incrementally."""
    earlier, edited_row = _earlier(section, task)
    checked = []
    for nth, ((start, shader), aim) in enumerate(zip(section.found, task.aims, strict=True)):
        if not earlier:
            checked.append(_check_dump(shader, start, aim, task))
        elif start <= edited_row < start + len(shader.lines):
            checked.append(_recheck_dump(shader, start, aim, task, earlier[nth], edited_row - start))
        else:
            checked.append(earlier[nth])
    if remember:
        _checked.clear()
        _checked[section] = task, checked
    diagnostics = _unknown_targets(task)
    for (start, shader), aim, (validation, flagged) in zip(section.found, task.aims, checked, strict=True):
        diagnostics += _reported((_located(shader, start, each) for each in validation.findings), task)
        diagnostics += _reported(flagged, task) if aim.target else _as_advice(shader, start, flagged, task)
    return sorted(diagnostics, key=_position)


def _position(diagnostic: Diagnostic) -> Location:
    return diagnostic.location


def _earlier(section: Section, task: Task) -> tuple[list[_Checked], int]:
    if section.edited_from and (before := section.edited_from[0]) in _checked and _checked[before][0] == task:
        return _checked[before][1], section.edited_from[1]
    return [], 0


def _check_dump(shader: Shader, start: int, aim: Aim, task: Task) -> _Checked:
    return _Checked(validate(shader, task.config.opinfo), _flagged(shader, start, aim, task, None))


def _recheck_dump(shader: Shader, start: int, aim: Aim, task: Task, earlier: _Checked, row: int) -> _Checked:
    rows = rows_affected_by(earlier.validation.shader, shader, row) if aim.is_last else set()
    kept = [each for each in earlier.flagged if each.location.row - start not in rows]
    flagged = sorted(kept + _flagged(shader, start, aim, task, rows), key=_position)
    return _Checked(earlier.validation.after_edit(shader, row), flagged)


def _flagged(shader: Shader, start: int, aim: Aim, task: Task, rows: set[int] | None) -> list[Diagnostic]:
    if not aim.is_last:
        return []
    findings = check_target(shader, opinfo_for(shader, task.config.opinfo), aim.target, rows)
    if aim.target or task.hints:
        return [_located(shader, start, finding) for finding in findings]
    # Finding columns takes longer than finding faults, and of these only each rule's first is shown.
    firsts = {
        each.code: each
        for each in reversed(findings)
        if _is_reported(start + each.place.row, each.code, task)
    }
    return [
        _located(shader, start, each)
        if firsts.get(each.code) is each
        else Diagnostic(Location(start + each.place.row, 0, 0), each.code, each.severity, each.message)
        for each in findings
    ]


def _as_advice(shader: Shader, start: int, flagged: list[Diagnostic], task: Task) -> list[Diagnostic]:
    """With no target, a rule's first finding is an `info` that speaks for all, and the rest are hints."""
    by_code: dict[str, list[Diagnostic]] = {}
    for each in flagged:
        by_code.setdefault(each.code, []).append(each)
    advice = []
    for code, found in by_code.items():
        if task.directives.ignored:
            found = [each for each in found if _is_reported(each.location.row, code, task)]
        if found and task.config.reports(code):
            advice.append(found[0]._replace(severity="info", message=advice_summary(code, len(found))))
            advice += found[1:] if task.hints else ()
    return advice


def _is_reported(row: int, code: str, task: Task) -> bool:
    return task.config.reports(code) and (row, code) not in task.directives.ignored


def _reported(diagnostics: Iterable[Diagnostic], task: Task) -> list[Diagnostic]:
    severities = dict(task.config.severities)
    return [
        each._replace(severity=severities[each.code]) if each.code in severities else each
        for each in diagnostics
        if _is_reported(each.location.row, each.code, task)
    ]


def _located(shader: Shader, start: int, finding: Finding) -> Diagnostic:
    def locate(place: Place) -> Location:
        return Location(start + place.row, *shader.span(place))

    related = tuple((locate(place), words) for place, words in finding.related)
    return Diagnostic(
        locate(finding.place), finding.code, finding.severity, finding.message, related, finding.fix
    )


def _unknown_targets(task: Task) -> list[Diagnostic]:
    diagnostics = []
    for row, start, end, name in task.directives.targets:
        if name not in (known := task.config.targets):
            guess = nearest(name, known)
            advice = f"did you mean `{guess}`?" if guess else f"there are {', '.join(known)}"
            message = f"there is no target `{name}`; {advice}"
            diagnostics.append(Diagnostic(Location(row, start, end), "unknown-target", "error", message))
    return diagnostics
