"""Runs passes on a dump: reads it into the IR once, and refuses what would come out wrong."""

from collections.abc import Collection, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from nirls_ir.diagnostics import Diagnostic, Edit
from nirls_ir.model.query import InstrQuery
from nirls_ir.model.reader import read_shader
from nirls_ir.model.rows import op_at
from nirls_ir.model.write_back import edits_of
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.refusal import Refusal
from nirls_ir.validate.driver import Validation, opinfo_for, validate
from nirls_passes.catalogue import Pass, aimed_at
from nirls_passes.checks import HEADLINE_RULES
from nirls_passes.lowering import Lowering, Predicate
from nirls_passes.predicates import pass_for
from nirls_passes.targets import BackEnd, Target, back_ends_for

# Past this, trying a pass takes longer than a person will wait for a menu.
MOST_ROWS_TRIED = 300


class Lowered(NamedTuple):
    shader: ParsedShader
    edits: tuple[Edit, ...]  # against the rows of the shader that went in; none if nothing changed


def lower(
    parsed: ParsedShader,
    passes: Iterable[Pass],
    opinfo: OpInfo | None = None,
    rows: Collection[int] | None = None,
) -> Lowered:
    """Run the passes in order. Raises Refusal.

    The functions must be free of errors, since a broken line may be one to lower. With `rows`, a lowering
    takes only those and what must change with them, and an error elsewhere is no obstacle.
    """
    validation = validate(parsed, opinfo)
    reasons = _invalid_rows(validation)
    obstacles = sorted(row for row in reasons if parsed.function_at(row) and (rows is None or row in rows))
    if obstacles and rows is None:
        raise Refusal(reasons[obstacles[0]], obstacles[0])
    shader = read_shader(parsed, opinfo, reasons)
    for each in passes:
        if isinstance(each.run, Lowering):
            each.run(shader, rows)
        else:
            each.run(shader)
    edits = tuple(edits_of(shader))
    if not edits and obstacles:
        raise Refusal(reasons[obstacles[0]], obstacles[0])
    return Lowered(_validated(parsed, edits, opinfo, validation.errors) if edits else parsed, edits)


def _invalid_rows(validation: Validation) -> dict[int, str]:
    """With a reason for each. Refuses a torn dump: it is not checked, so any of its lines may be wrong."""
    reasons: dict[int, str] = {}
    for each in (*validation.diagnostics, *validation.unmerged):
        if each.code == "torn":
            raise Refusal(_quoted(each), each.place.row)
        if each.severity == "error":
            reasons.setdefault(each.place.row, f"the shader is not valid: {_quoted(each)}")
    return reasons


def _validated(
    parsed: ParsedShader, edits: tuple[Edit, ...], opinfo: OpInfo | None, earlier: list[Diagnostic]
) -> ParsedShader:
    """An intrinsic, say, may have no form for a wider boolean."""
    result = parsed.apply(edits)
    errors, known = validate(result, opinfo).errors, {error.message for error in earlier}
    if len(errors) > len(earlier):
        error = next((each for each in errors if each.message not in known), errors[0])
        row = error.place.row
        for edit in edits:  # back to the rows that went in
            if edit.row <= row:
                row = max(edit.row, row - len(edit.lines) + 1)
        raise Refusal(f"the result would not be valid: {_quoted(error)}", row)
    return result


def _quoted(error: Diagnostic) -> str:
    return f"{error.message} [{error.code}]"


def would_change(
    parsed: ParsedShader,
    passes: Iterable[Pass],
    opinfo: OpInfo | None = None,
    rows: Collection[int] | None = None,
) -> bool:
    """Quick: it does not validate, so the passes may still refuse. Only lowerings work on some `rows`.

    In a large shader, a pass that is no lowering is assumed to find something.
    """
    return any(_would_change(parsed, each, opinfo_for(parsed, opinfo), rows) for each in passes)


def _would_change(parsed: ParsedShader, which: Pass, opinfo: OpInfo, rows: Collection[int] | None) -> bool:
    if isinstance(which.run, Lowering):
        back_end = back_ends_for(which.run.target, opinfo, parsed)[0]
        return _query_for(which.run.applies_to, back_end, opinfo).holds_anywhere(parsed, rows)
    if rows is not None or len(parsed.lines) > MOST_ROWS_TRIED:
        return rows is None
    try:
        return which.run(read_shader(parsed, opinfo, _invalid_rows(validate(parsed, opinfo))))
    except Refusal:
        return False


@lru_cache(maxsize=64)
def _query_for(applies_to: Predicate, back_end: BackEnd, opinfo: OpInfo) -> InstrQuery[object]:
    return InstrQuery(partial(applies_to, back_end), opinfo)


def fixing_pass(parsed: ParsedShader, row: int, code: str, target: Target | None) -> Pass:
    """For a target rule's diagnostic. On that row alone, it is the quick fix."""
    target = target or HEADLINE_RULES
    return aimed_at(target, pass_for(code, op_at(parsed, row), target.releases[0]))
