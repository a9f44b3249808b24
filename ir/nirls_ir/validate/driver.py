"""Runs the checks over a dump, and again over what one edit can have changed."""

from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import groupby

from nirls_ir.diagnostics import Diagnostic
from nirls_ir.memo import lazy
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.syntax import nodes as n
from nirls_ir.text.change import Change, change_between
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.splice import Splice
from nirls_ir.validate.abridged import allowing_for_transport
from nirls_ir.validate.cache import ValidationCache, depends_on_its_place
from nirls_ir.validate.causes import one_for_each_cause
from nirls_ir.validate.chains import check_chains, follows_chain
from nirls_ir.validate.context import CheckContext
from nirls_ir.validate.header import check_subgroup_sizes
from nirls_ir.validate.line import check_line, syntax_error
from nirls_ir.validate.placement import check_placement
from nirls_ir.validate.recent import check_recent_structure
from nirls_ir.validate.structure import check_structure
from nirls_ir.validate.subscripts import check_subscripts
from nirls_ir.validate.unchecked import missing_parts, torn
from nirls_ir.validate.variables import check_variable

_TRACES_OF_TEARS = ("syntax", "block-structure", "misplaced-jump")
_cache_for = lru_cache(maxsize=8)(ValidationCache)


class Validation:
    def __init__(
        self,
        shader: ParsedShader,
        opinfo: OpInfo,
        by_row: dict[int, Diagnostic],
        structure: list[Diagnostic],
        subscripts: list[Diagnostic],
        intact: "tuple[Validation, Splice] | None" = None,
    ) -> None:
        self.shader = shader
        self._opinfo = opinfo
        self._by_row = by_row
        self._structure = structure
        self._subscripts = subscripts
        self._intact = intact  # of the last version before edits broke the control flow, and those edits

    @lazy
    def unmerged(self) -> list[Diagnostic]:
        """One for each spoilt line, even where several lines have one cause."""
        by_row = self._by_row and allowing_for_transport(self.shader, self._by_row)
        diagnostics = [*self._structure, *(diagnostic.at(row) for row, diagnostic in by_row.items())]
        diagnostics += [each for each in self._subscripts if each.place.row not in self._by_row]
        return diagnostics

    @lazy
    def diagnostics(self) -> list[Diagnostic]:
        """In the order of their rows."""
        diagnostics = self.unmerged
        missing = list(missing_parts(self.shader))
        is_garbled = missing or any(each.code in _TRACES_OF_TEARS for each in diagnostics)
        if (is_garbled or self.shader.is_piece) and (warning := torn(self.shader)):
            return [warning]
        merged = one_for_each_cause(self.shader, diagnostics) + missing
        if self.shader.note_rows:
            from nirls_ir.validate.notes import note_diagnostics  # only failure dumps need it

            merged += note_diagnostics(
                self.shader, {each.place.row for each in diagnostics if each.severity == "error"}
            )
        return sorted(merged, key=lambda diagnostic: diagnostic.place.row)

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]

    def after(self, change: Change) -> "Validation":
        """Checks only the rows that the change can reach, and those that had a diagnostic."""
        shader, splice = change.after, change.splice
        intact = self._intact and (self._intact[0], self._intact[1].then(splice))
        if intact and change.function.has_known_dominance:
            mended = change_between(intact[0].shader, shader, intact[1])
            return intact[0].after(mended) if mended else validate(shader, self._opinfo)
        if self._reaches_further(change) or (placed := change.rows_placed_anew) is None:
            return validate(shader, self._opinfo)
        rows = change.rows | {splice.moved(row) for row in self._by_row if row not in splice.old}
        rows.update(row for row in placed if depends_on_its_place(shader.lines.templates[row].node))
        by_row = _check_lines(shader, self._opinfo, groupby(sorted(rows), shader.function_at))
        structure, subscripts = self._structure, self._subscripts
        if structure or not change.keeps_structure:
            structure = _check_structure(shader, self._opinfo)
        has_integer = any(line.template.integer is not None for line in change.old + change.new)
        if subscripts or has_integer:
            subscripts = _check_subscripts(shader)
        if change.earlier.has_known_dominance and not change.function.has_known_dominance:
            intact = intact or (self, splice)
        return Validation(shader, self._opinfo, by_row, structure, subscripts, intact)

    def _reaches_further(self, change: Change) -> bool:
        """Whether it can change what holds of lines that do not use its values."""
        if any(
            isinstance(line.template.node, (n.Deref, n.Intrinsic)) for line in change.old + change.new
        ) and any(follows_chain(template.node) for template in set(change.after.lines.templates)):
            return True
        # No check can have relied on releases that were never worked out.
        return "releases" in vars(self.shader) and change.after.releases != self.shader.releases


def opinfo_for(shader: ParsedShader, pinned: OpInfo | None = None) -> OpInfo:
    return pinned or for_dialect(shader.is_old_dialect)


def validate(shader: ParsedShader, pinned: OpInfo | None = None) -> Validation:
    opinfo = opinfo_for(shader, pinned)
    suspects = {function: _cache_for(opinfo).suspects(shader, function) for function in shader.functions}
    structure = _check_structure(shader, opinfo)
    # The cache knows a value by its nearest definition, and the checks by its first.
    twice = [each.place.row for each in structure if each.code == "duplicate-value"]
    for function, rows in groupby(twice, shader.function_at):
        if function:
            suspects[function] += function.rows_using(*(shader.lines.defines[row] for row in rows))
    by_row = _check_lines(shader, opinfo, [*suspects.items(), (None, shader.notable_outer_rows)])
    return Validation(shader, opinfo, by_row, structure, _check_subscripts(shader))


def _check_structure(shader: ParsedShader, opinfo: OpInfo) -> list[Diagnostic]:
    structure = list(check_subgroup_sizes(shader))
    for function in shader.functions:
        structure += check_structure(function)
        if opinfo.pinned:
            structure += check_recent_structure(function, opinfo.tables[0].version)
    return structure


def _check_subscripts(shader: ParsedShader) -> list[Diagnostic]:
    return [diagnostic for function in shader.functions for diagnostic in check_subscripts(function)]


def _check_lines(
    shader: ParsedShader, opinfo: OpInfo, groups: Iterable[tuple[ParsedFunction | None, Iterable[int]]]
) -> dict[int, Diagnostic]:
    """Rows by their function, or by None if they are outside all."""
    by_row: dict[int, Diagnostic] = {}
    for function, rows in groups:
        if function:
            by_row |= _check_rows(shader, function, opinfo, rows)
        else:
            by_row |= {row: found for row in rows if (found := _check_declaration(shader, row, opinfo))}
    return by_row


def _check_declaration(shader: ParsedShader, row: int, opinfo: OpInfo) -> Diagnostic | None:
    node = shader.lines.templates[row].node
    if isinstance(node, n.Variable):
        return next(check_variable(node, shader.stage, opinfo.pinned), None)
    return syntax_error(shader.lines[row]) if isinstance(node, n.Broken) else None


def _check_rows(
    shader: ParsedShader, function: ParsedFunction, opinfo: OpInfo, rows: Iterable[int]
) -> dict[int, Diagnostic]:
    def_info, cache, lines = partial(shader.def_info, function), _cache_for(opinfo), shader.lines
    diagnostics = {}
    for row in rows:
        diagnostic = check_placement(shader, function, row)
        if diagnostic is None and not cache.passes(
            shader, function, lines.templates[row], tuple(map(def_info, lines.uses(row)))
        ):
            diagnostic = check_line(CheckContext(shader, function, opinfo, lines[row], def_info))
        if diagnostic := diagnostic or next(check_chains(shader, function, row), None):
            diagnostics[row] = diagnostic
    return diagnostics
