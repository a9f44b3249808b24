"""Runs the checks over a dump, and again over what one edit can have changed."""

from functools import lru_cache, partial

from nirls_ir.diagnostics import Diagnostic
from nirls_ir.memo import lazy
from nirls_ir.opinfo.signatures import OpInfo, for_dialect
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.rows import line_end
from nirls_ir.validate.abridged import allowing_for_transport
from nirls_ir.validate.cache import Screen
from nirls_ir.validate.causes import one_finding_for_each_cause
from nirls_ir.validate.context import CheckContext, Fault, RowFault
from nirls_ir.validate.line import check_line, syntax_fault
from nirls_ir.validate.placement import check_placement
from nirls_ir.validate.recent import check_recent_structure
from nirls_ir.validate.structure import check_structure
from nirls_ir.validate.subscripts import check_subscripts
from nirls_ir.validate.variables import check_variable

_screen_for = lru_cache(maxsize=8)(Screen)


class Validation:
    def __init__(
        self,
        shader: ParsedShader,
        opinfo: OpInfo,
        by_row: dict[int, Fault],
        structure: list[RowFault],
        subscripts: list[RowFault],
    ) -> None:
        self.shader = shader
        self._opinfo = opinfo
        self._by_row = by_row
        self._structure = structure
        self._subscripts = subscripts

    @lazy
    def diagnostics(self) -> list[Diagnostic]:
        """In the order of their rows."""
        by_row = self._by_row and allowing_for_transport(self.shader.lines, self._by_row)
        faults = [*self._structure, *by_row.items()]
        faults += [(row, fault) for row, fault in self._subscripts if row not in self._by_row]
        diagnostics = one_finding_for_each_cause(self.shader, faults)
        if self.shader.note_rows:
            from nirls_ir.validate.notes import note_findings  # only failure dumps need it

            diagnostics += note_findings(
                self.shader, {row for row, fault in faults if fault.severity == "error"}
            )
        return sorted(diagnostics, key=lambda diagnostic: diagnostic.place.row)

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]

    def after_edit(self, shader: ParsedShader, row: int) -> "Validation":
        """For the result of `Shader.with_instruction`: checks only that row and its users."""
        old, new, function = self.shader.lines[row], shader.lines[row], shader.function_at(row)
        if function is None or self._reaches_further(shader, row):
            return validate(shader, self._opinfo)
        rows = {row}
        if new.defines and new.def_info is not old.def_info:
            rows.update(function.rows_using(new.defines))
        by_row = {other: fault for other, fault in self._by_row.items() if other not in rows}
        by_row.update(_check_rows(shader, function, self._opinfo, sorted(rows)))
        subscripts = self._subscripts
        if (old.template.integer, bool(old.uses)) != (new.template.integer, bool(new.uses)):
            subscripts = [fault for each in shader.functions for fault in check_subscripts(each)]
        return Validation(shader, self._opinfo, by_row, self._structure, subscripts)

    def _reaches_further(self, shader: ParsedShader, row: int) -> bool:
        """Whether the edit can change what holds of lines that do not use its value."""
        nodes = self.shader.lines[row].template.node, shader.lines[row].template.node
        kinds = set(map(type, nodes))
        has_duplicates = any(fault.code == "duplicate-value" for _, fault in self._structure)
        if has_duplicates or (len(kinds) > 1 and n.Phi in kinds):
            return True
        if self._changes_its_age(shader):
            return True
        tells_release = len({bool(getattr(node, "controls", ())) for node in nodes}) > 1
        return tells_release and shader.prints_float_controls != self.shader.prints_float_controls

    def _changes_its_age(self, shader: ParsedShader) -> bool:
        """No check can have relied on an age that was never worked out."""
        return "age" in vars(self.shader) and shader.age != self.shader.age


def opinfo_for(shader: ParsedShader, pinned: OpInfo | None = None) -> OpInfo:
    return pinned or for_dialect(shader.is_old_dialect)


def validate(shader: ParsedShader, pinned: OpInfo | None = None) -> Validation:
    opinfo = opinfo_for(shader, pinned)
    screen = _screen_for(opinfo)
    by_row: dict[int, Fault] = {}
    structure: list[RowFault] = []
    subscripts: list[RowFault] = []
    for function in shader.functions:
        structure += check_structure(function)
        if opinfo.pinned:
            structure += check_recent_structure(function, opinfo.tables[0].release)
        subscripts += check_subscripts(function)
        by_row.update(_check_rows(shader, function, opinfo, screen.suspects(shader, function)))
    for row in set(shader.lines.notable).intersection(shader.outer_rows):
        if fault := _check_declaration(shader, row):
            by_row[row] = fault
    if (last := len(shader.lines) - 1) in by_row and _is_cut_off(shader, by_row[last]):
        del by_row[last]
    return Validation(shader, opinfo, by_row, structure, subscripts)


def _check_declaration(shader: ParsedShader, row: int) -> Fault | None:
    node = shader.lines.templates[row].node
    if isinstance(node, n.Variable):
        return next(check_variable(node, lambda: shader.stage), None)
    return syntax_fault(shader.lines[row]) if isinstance(node, n.Broken) else None


def _check_rows(
    shader: ParsedShader, function: ParsedFunction, opinfo: OpInfo, rows: list[int]
) -> dict[int, Fault]:
    def_info, screen, lines = partial(shader.def_info, function), _screen_for(opinfo), shader.lines
    faults = {}
    for row in rows:
        fault = check_placement(function, row)
        if fault is None and not screen.passes(
            shader, function, lines.templates[row], tuple(map(def_info, lines.uses(row)))
        ):
            fault = check_line(CheckContext(shader, function, opinfo, lines[row], def_info))
        if fault:
            faults[row] = fault
    return faults


def _is_cut_off(shader: ParsedShader, fault: Fault) -> bool:
    """Whether a fault on the dump's last line may only be that the line stops early."""
    function, line = shader.function_at(len(shader.lines) - 1), shader.lines[-1]
    if function and function.outline.closed:
        return False
    if function and function.name and not line_end(shader.rows[-1]):
        return True
    if fault.code == "syntax":
        is_unbalanced = any(line.text.count(a) > line.text.count(b) for a, b in (("(", ")"), ("/*", "*/")))
        return is_unbalanced or not line.text[line.span("error").end :].strip()
    return fault.code == "source-count" and len(shader.lines) > 1
