"""What a target objects to. Diagnostics, quick fixes and passes all ask here, so they cannot disagree.

Nearly all of it follows from a line's form, and is worked out once for each.
"""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from nirls_ir.memo import Memo
from nirls_ir.model.function import Function
from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.signatures import Opcode, OpInfo
from nirls_ir.printing import swizzle_text
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import Fact
from nirls_ir.syntax.lines import Form
from nirls_ir.validate.alu import PAIRED_RESULTS
from nirls_passes import bifrost, opcodes
from nirls_passes.operation import Operation, is_per_channel, operation_of
from nirls_passes.targets import Target


class Objection(NamedTuple):
    code: str
    what: str  # follows the name of the value: "is a 1-bit boolean"
    role: str = ""  # with `nth`, the part of the line
    nth: int = 0
    # What only other lines can tell. It gets the shader, the function, the row and `nth`.
    holds: Callable[[Shader, Function, int, int], bool] | None = None


# Stands for the objections to a write to a register, whose size is on another line.
_DEPENDS_ON_REGISTER = (Objection("", ""),)


def objections(
    shader: Shader, opinfo: OpInfo, target: Target, rows: Collection[int] | None = None
) -> Iterator[tuple[int, Objection]]:
    """In the order of the rows."""
    if target.accepts_everything:
        return
    forms, of_form = shader.lines.forms, _objections_by_form(opinfo, target)
    suspects: Iterator[int]
    if rows is None:
        suspects = compress(range(len(forms)), map(of_form.__getitem__, forms))
    else:
        suspects = (row for row in sorted(rows) if 0 <= row < len(forms))
    for row in suspects:
        found = of_form[forms[row]]
        if found is _DEPENDS_ON_REGISTER:
            found = tuple(_objections_to(forms[row].node, opinfo, target, written_register(shader, row)))
        for objection in found:
            if objection.holds is None or (
                (function := shader.function_at(row))
                and objection.holds(shader, function, row, objection.nth)
            ):
                yield row, objection


def written_register(shader: Shader, row: int) -> Fact | None:
    dest = getattr(shader.lines[row].form.node, "dest", None)
    if isinstance(dest, n.Register) and (function := shader.function_at(row)):
        return shader.fact(function, dest.name)
    return None


@lru_cache(maxsize=32)
def _objections_by_form(opinfo: OpInfo, target: Target) -> Memo[Form, tuple[Objection, ...]]:
    def of_form(form: Form) -> tuple[Objection, ...]:
        if form.is_mark:
            return ()
        if isinstance(getattr(form.node, "dest", None), n.Register):
            return _DEPENDS_ON_REGISTER
        return tuple(_objections_to(form.node, opinfo, target, None))

    return Memo(of_form, 40_000)


def _objections_to(
    node: n.Node, opinfo: OpInfo, target: Target, register: Fact | None
) -> Iterator[Objection]:
    if target.booleans != "1-bit" and (objection := _one_bit(node)):
        yield objection
    if operation := operation_of(node, opinfo, register):
        if objection := _too_wide(operation, target):
            yield objection
        if operation.op in target.missing_negations:
            yield Objection("unsupported-negate", f"is an `{operation.op}`", "opcode")
        if target.swizzles == "bifrost":
            yield from _illegal_swizzles(operation)


# ---- Booleans


def _one_bit(node: n.Node) -> Objection | None:
    dest = getattr(node, "dest", None)
    if isinstance(dest, n.Value) and dest.bits == 1 and not isinstance(node, n.Broken):
        return Objection("one-bit-bool", "is a 1-bit boolean", "dest")
    if isinstance(node, n.Intrinsic):
        if node.op == "decl_reg" and node.number("bit_size") == 1:
            return Objection("one-bit-bool", "is a 1-bit register", "dest")
    elif isinstance(node, n.RegisterDecl):
        if node.bits == 1:
            return Objection("one-bit-bool", "is a 1-bit register")
    elif isinstance(node, n.FunctionDecl):
        if any(parameter.bits == 1 for parameter in node.parameters or ()):
            return Objection("one-bit-bool", "has a 1-bit parameter")
    elif isinstance(node, n.ParallelCopy) and any(getattr(each, "bits", 0) == 1 for each, _ in node.copies):
        return Objection("one-bit-bool", "comes from a copy of a 1-bit boolean")
    return None


# ---- Widths


def can_split(opcode: Opcode) -> bool:
    return (
        is_per_channel(opcode) or opcode.name in opcodes.REDUCTIONS or opcode.name in opcodes.SPLITTABLE_PACKS
    )


def _too_wide(operation: Operation, target: Target) -> Objection | None:
    op, width = operation.op, operation.width
    if not (target.is_scalar(op) and can_split(operation.opcode)):
        return None
    if not is_per_channel(operation.opcode):
        return Objection("vector-op", f"is a `{op}` across channels", "opcode")
    # A 1-bit pair may well be a 16-bit pair once booleans have their sizes.
    may_be_16bit = operation.bits == 16 or (operation.bits == 1 and target.booleans == "source-size")
    if width < 2 or (width == 2 and may_be_16bit and target.allows_16bit_pair(op)):
        return None
    code = "vector-transcendental" if op in opcodes.TRANSCENDENTALS else "vector-op"
    objection = Objection(code, f"is a {width}-channel `{op}`", "opcode")
    return objection._replace(holds=_is_true_vector) if _looks_like_vivante_pair(operation) else objection


def _looks_like_vivante_pair(operation: Operation) -> bool:
    """etnaviv widens only the result, so what a source shows for a second channel is filler."""
    if operation.op not in PAIRED_RESULTS or operation.width != 2 or operation.bits != 32:
        return False
    swizzles = (source.swizzle for source in operation.node.sources)
    return all(swizzle is None or swizzle[-1] in (0, swizzle[0]) for swizzle in swizzles)


def _is_true_vector(shader: Shader, function: Function, row: int, _nth: int) -> bool:
    """Whether it is anything but the pair that newer Vivante cores return for an `fmul` to join."""
    line = shader.lines[row]
    node = line.form.node
    assert isinstance(node, n.Alu)
    facts = [shader.fact(function, name) for name in line.uses]
    widths = [
        len(source.swizzle) if source.swizzle else fact.width if fact else 0
        for source, fact in zip(node.sources, facts, strict=False)
    ]
    if 1 in widths:  # as the old dialect prints the pair
        return False
    if any(width and not source.swizzle for width, source in zip(widths, node.sources, strict=True)):
        return True
    users = function.users.get(line.defines or "", [])
    if len(users) != 2 or users[0] != users[1]:
        return True
    user = shader.lines[users[0]].form.node
    is_product = isinstance(user, n.Alu) and user.op == "fmul"
    return not (is_product and {source.swizzle for source in getattr(user, "sources", ())} == {(0,), (1,)})


# ---- Swizzles


def _illegal_swizzles(operation: Operation) -> Iterator[Objection]:
    for nth, source in enumerate(operation.node.sources):
        if source.swizzle and (encoding := bifrost.refusing_encoding(operation, nth)):
            becomes = f" becomes {encoding.instruction} and" if encoding.instruction else ""
            what = (
                f"is read as `{swizzle_text(source.swizzle, 0)}`, which {bifrost.movement(source.swizzle)}, "
            )
            what += f"but a 16-bit `{operation.op}`{becomes} {encoding.summary}"
            yield Objection("illegal-swizzle", what, "source", nth, _reads_16_bits)


def _reads_16_bits(shader: Shader, function: Function, row: int, nth: int) -> bool:
    line = shader.lines[row]
    fact, node = shader.fact(function, line.uses[nth]), line.form.node
    assert isinstance(node, n.Alu)
    if fact is None:
        # In a fragment: these opcodes have one size throughout.
        uniform = (
            node.op in bifrost.ENCODINGS and node.op != "b2i16" and not (nth and node.op in opcodes.SHIFTS)
        )
        return uniform and line.fact is not None and line.fact.bits == 16
    return fact.bits == 16 and max(node.sources[nth].swizzle or (0,)) < fact.width
