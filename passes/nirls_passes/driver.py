"""Runs passes: finds the rows, refuses what would come out wrong, and keeps edits against the first text."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from nirls_ir.diagnostics import Diagnostic, Edit, Fix
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.refusal import Refusal
from nirls_ir.validate.driver import opinfo_for, validate
from nirls_passes.builder import Builder
from nirls_passes.catalogue import PASSES, Pass, passes_for
from nirls_passes.checks import HEADLINE_RULES, pass_for
from nirls_passes.predicates import objections
from nirls_passes.targets import Target

__all__ = [
    "PASSES",
    "Lowered",
    "Pass",
    "Refusal",
    "fix_title",
    "lower",
    "lower_for_target",
    "passes_for",
    "quick_fix",
    "would_change",
]


class Lowered(NamedTuple):
    shader: ParsedShader
    edits: tuple[Edit, ...]  # against the rows of the shader that went in; none if nothing changed


def would_change(
    shader: ParsedShader,
    passes: Iterable[Pass],
    opinfo: OpInfo | None = None,
    rows: Collection[int] | None = None,
) -> bool:
    """Quick: it neither validates nor rewrites, so the passes may still refuse."""
    opinfo = opinfo_for(shader, opinfo)
    return any(next(_flagged(shader, each, opinfo, rows), None) is not None for each in passes)


def lower_for_target(
    shader: ParsedShader, target: Target, opinfo: OpInfo | None = None, rows: Collection[int] | None = None
) -> Lowered:
    return lower(shader, passes_for(target), opinfo, rows)


def lower(
    shader: ParsedShader,
    passes: Iterable[Pass],
    opinfo: OpInfo | None = None,
    rows: Collection[int] | None = None,
) -> Lowered:
    """Run the passes in order. Raises Refusal.

    The functions must be free of errors, since a broken line may be one to lower. With `rows`, the passes
    take only those and what must change with them, and an error elsewhere is no obstacle.
    """
    opinfo = opinfo_for(shader, opinfo)
    errors = validate(shader, opinfo).errors
    for error in errors if rows is None else ():
        if shader.function_at(error.place.row):
            raise _invalid(error)
    current, origins = shader, list(range(len(shader.lines)))  # for each row, the one that it came from
    chosen, touched = None if rows is None else set(rows), set[int]()
    for each in passes:
        within = None if chosen is None else [row for row, origin in enumerate(origins) if origin in chosen]
        try:
            edits = _edits(current, each, opinfo, within, errors)
            if edits:
                touched.update(origins[edit.row] for edit in edits)
                current, origins = current.apply(edits), _origins_after(origins, edits)
                errors = _no_new_errors(current, opinfo, errors)
        except Refusal as refusal:
            raise Refusal(refusal.reason, origins[refusal.row]) from None
        if chosen is not None:
            chosen |= touched
    codes: dict[int, list[str]] = {row: [] for row in sorted(touched)}
    for row, origin in enumerate(origins):
        if origin in codes:
            codes[origin].append(current.lines[row].text)
    return Lowered(current, tuple(Edit(row, tuple(lines)) for row, lines in codes.items()))


def fix_title(shader: ParsedShader, row: int, code: str, target: Target | None) -> str:
    """Of `quick_fix`, without the work of finding its edits."""
    return f"Lower this with `{_fixing_pass(shader, row, code, target).name}`"


def quick_fix(
    shader: ParsedShader, row: int, code: str, target: Target | None, opinfo: OpInfo | None = None
) -> Fix:
    """For a target rule's finding: that instruction, or the least that can change with it. Raises Refusal."""
    lowered = lower(shader, [_fixing_pass(shader, row, code, target)], opinfo, [row])
    return Fix(fix_title(shader, row, code, target), lowered.edits)


def _fixing_pass(shader: ParsedShader, row: int, code: str, target: Target | None) -> Pass:
    target = target or HEADLINE_RULES
    named = PASSES[pass_for(code, getattr(shader.lines[row].template.node, "op", ""), target)]
    # Take what the target itself would run: a user's may split opcodes that the plain pass leaves.
    own = (
        each
        for each in passes_for(target)
        if each.lowering is named.lowering and each.name not in target.missing_negations
    )
    return next(own, named)._replace(name=named.name)


def _flagged(
    shader: ParsedShader, which: Pass, opinfo: OpInfo, rows: Collection[int] | None
) -> Iterator[int]:
    return (
        row
        for row, objection in objections(shader, opinfo, which.goal, rows)
        if objection.code in which.rules
    )


def _edits(
    shader: ParsedShader, which: Pass, opinfo: OpInfo, rows: Collection[int] | None, errors: list[Diagnostic]
) -> list[Edit]:
    flagged = list(dict.fromkeys(_flagged(shader, which, opinfo, rows)))
    if not flagged:
        return []
    _refuse_if_involved(shader, flagged, errors)
    lowering = which.lowering(shader, opinfo, which.goal, flagged)
    _refuse_if_involved(shader, lowering.rows, errors)
    edits = list(lowering.declarations())
    for function, inside in groupby(sorted(lowering.rows), shader.function_at):
        if function:
            builder = Builder(shader, function, opinfo)
            for builder.row in inside:
                lowering.rewrite(builder)
            edits += builder.edits()
    return sorted(edits)


def _refuse_if_involved(shader: ParsedShader, rows: Collection[int], errors: list[Diagnostic]) -> None:
    """If an error is on one of the rows, on a definition that they use, or on a use of what they define."""
    if not errors:
        return
    lines, chosen = shader.lines, set(rows)
    defined = {lines[row].defines for row in chosen}
    named = defined.union(*(lines[row].uses for row in chosen)) - {None}
    for error in errors:
        line = lines[error.place.row]
        if error.place.row in chosen or line.defines in named or not defined.isdisjoint(line.uses):
            raise _invalid(error)


def _invalid(error: Diagnostic) -> Refusal:
    return Refusal(f"the shader is not valid: {error.message} [{error.code}]", error.place.row)


def _no_new_errors(shader: ParsedShader, opinfo: OpInfo, earlier: list[Diagnostic]) -> list[Diagnostic]:
    """Every pass is validated as it ends: an intrinsic, say, may have no form for a wider boolean."""
    errors, known = validate(shader, opinfo).errors, {error.message for error in earlier}
    if len(errors) > len(earlier):
        error = next((each for each in errors if each.message not in known), errors[0])
        raise Refusal(f"the result would not be valid: {error.message} [{error.code}]", error.place.row)
    return errors


def _origins_after(origins: list[int], edits: list[Edit]) -> list[int]:
    counts = {edit.row: len(edit.lines) for edit in edits}
    return [origin for row, origin in enumerate(origins) for _ in range(counts.get(row, 1))]
