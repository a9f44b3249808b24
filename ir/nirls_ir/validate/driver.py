"""Runs the checks over a dump, and turns their faults into one finding for each cause."""

from functools import cached_property, lru_cache, partial

from nirls_ir.findings import Edit, Finding, Fix, Place, Related
from nirls_ir.model.function import Function
from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.signatures import OpInfo, for_dialect
from nirls_ir.syntax import nodes as n
from nirls_ir.validate.line import check_line, syntax_fault
from nirls_ir.validate.notes import note_findings
from nirls_ir.validate.placement import check_placement
from nirls_ir.validate.screen import Screen
from nirls_ir.validate.site import Fault, Site
from nirls_ir.validate.structure import RowFault, check_structure

_MAX_RELATED = 20
_screen_for = lru_cache(maxsize=8)(Screen)


class Validation:
    def __init__(
        self, shader: Shader, opinfo: OpInfo, by_row: dict[int, Fault], whole: list[RowFault]
    ) -> None:
        self.shader = shader
        self._opinfo = opinfo
        self._by_row = by_row
        self._whole = whole

    @cached_property
    def findings(self) -> list[Finding]:
        """In the order of their rows."""
        faults = sorted([*self._whole, *self._by_row.items()], key=_precedence)
        findings = _merged(self.shader, faults)
        findings += note_findings(self.shader, {row for row, fault in faults if fault.severity == "error"})
        return sorted(findings, key=lambda finding: finding.place.row)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def after_edit(self, shader: Shader, row: int) -> "Validation":
        """For the result of `Shader.with_instruction`: checks only that row and its users."""
        old, new, function = self.shader.lines[row], shader.lines[row], shader.function_at(row)
        kinds = {type(old.form.node), type(new.form.node)}
        moves_others = n.Phi in kinds and len(kinds) > 1
        tells_release = len({bool(getattr(line.form.node, "controls", ())) for line in (old, new)}) > 1
        changes_release = tells_release and shader.prints_float_controls != self.shader.prints_float_controls
        if function is None or moves_others or changes_release or self._whole:
            return validate(shader, self._opinfo)
        rows = [row]
        if new.fact is not old.fact:
            rows += [user for user in function.rows if new.defines in shader.lines[user].uses]
        by_row = {other: fault for other, fault in self._by_row.items() if other not in rows}
        by_row.update(_check_rows(shader, function, self._opinfo, rows))
        return Validation(shader, self._opinfo, by_row, self._whole)


def opinfo_for(shader: Shader, pinned: OpInfo | None = None) -> OpInfo:
    return pinned or for_dialect(shader.is_old_dialect)


def validate(shader: Shader, pinned: OpInfo | None = None) -> Validation:
    opinfo = opinfo_for(shader, pinned)
    screen = _screen_for(opinfo)
    by_row: dict[int, Fault] = {}
    whole: list[RowFault] = []
    for function in shader.functions:
        whole += check_structure(function)
        by_row.update(_check_rows(shader, function, opinfo, screen.suspects(shader, function)))
    for row in shader.outer_rows:
        if isinstance(shader.lines[row].form.node, n.Broken):
            by_row[row] = syntax_fault(shader.lines[row])
    if (last := len(shader.lines) - 1) in by_row and _is_cut_off(shader, by_row[last]):
        del by_row[last]
    return Validation(shader, opinfo, by_row, whole)


def _check_rows(shader: Shader, function: Function, opinfo: OpInfo, rows: list[int]) -> dict[int, Fault]:
    fact = partial(shader.fact, function)
    return {
        row: fault
        for row in rows
        if (
            fault := check_placement(function, row)
            or check_line(Site(shader, function, opinfo, shader.lines[row], fact))
        )
    }


def _is_cut_off(shader: Shader, fault: Fault) -> bool:
    """Whether a fault on the dump's last line may only be that the line stops early."""
    function, line = shader.function_at(len(shader.lines) - 1), shader.lines[-1]
    if function and function.outline.closed:
        return False
    if fault.code == "syntax":
        return not line.text[line.span("error").end :].strip() or line.text.count("(") > line.text.count(")")
    return fault.code == "source-count" and len(shader.lines) > 1


def _precedence(entry: RowFault) -> tuple[bool, bool, int]:
    """Among faults with one cause, an error leads, and one in a definition leads those in its uses."""
    row, fault = entry
    return fault.severity != "error", fault.code != "duplicate-value", row


def _merged(shader: Shader, faults: list[RowFault]) -> list[Finding]:
    findings: list[Finding] = []
    claims: dict[tuple[Function | None, str], int] = {}
    for row, fault in faults:
        function = shader.function_at(row)
        causes = [(function, name) for name in fault.suspects]
        place = Place(row, fault.role, fault.nth)
        leader = next((claims[cause] for cause in causes if cause in claims), None)
        if leader is None or (fault.code == "duplicate-value"):
            claims.update(dict.fromkeys(causes, len(findings)))
            related = (*fault.related, *_definitions(shader, function, row, fault))
            findings.append(
                Finding(place, fault.code, fault.message, fault.severity, related, _fix(row, fault))
            )
        else:
            findings[leader] = _with_consequence(findings[leader], place, fault)
    return findings


def _with_consequence(finding: Finding, place: Place, fault: Fault) -> Finding:
    related, fix, other = finding.related, finding.fix, _fix(place.row, fault)
    if len(related) < _MAX_RELATED:
        related = (*related, Related(place, f"also here: {fault.message}"))
    if fix and other and fault.code == finding.code:
        fix = fix._replace(edits=fix.edits + other.edits)
    return finding._replace(related=related, fix=fix)


def _fix(row: int, fault: Fault) -> Fix | None:
    if fault.repair is None:
        return None
    title, code, safe = fault.repair
    return Fix(title, (Edit(row, () if code is None else (code,)),), safe)


def _definitions(shader: Shader, function: Function | None, row: int, fault: Fault) -> list[Related]:
    related = []
    for name in dict.fromkeys(fault.suspects) if function and not fault.related else ():
        definition = function and shader.definition(function, name)
        if function and definition is not None and definition != row:
            fact = shader.fact(function, name)
            words = "declared here" if name[0] == "&" else "defined here"
            words += f" as {fact.size}" if fact and fact.bits else ""
            related.append(Related(Place(definition, "dest"), f"{name.removeprefix('&')} is {words}"))
    return related
