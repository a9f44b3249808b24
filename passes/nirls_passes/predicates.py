"""What a target objects to. Diagnostics, quick fixes and passes all ask here, so they cannot disagree.

Nearly all of it follows from a line's form, and is worked out once for each.
"""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from nirls_ir.memo import Memo
from nirls_ir.opinfo.signatures import Opcode, OpInfo
from nirls_ir.opinfo.traits import VIVANTE_PAIRS
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.lines import LineTemplate
from nirls_ir.syntax.spelling import swizzle_text
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes import bifrost, opcodes
from nirls_passes.operation import Operation, is_per_channel, operation_of
from nirls_passes.targets import Target


class Objection(NamedTuple):
    code: str
    what: str  # follows the name of the value: "is a 1-bit boolean"
    role: str = ""  # with `nth`, the part of the line
    nth: int = 0
    # What only other lines can tell. It gets the shader, the function, the row and `nth`.
    holds: Callable[[ParsedShader, ParsedFunction, int, int], bool] | None = None


# Stands for the objections to a write to a register, whose size is on another line.
_DEPENDS_ON_REGISTER = (Objection("", ""),)


def objections(
    shader: ParsedShader, opinfo: OpInfo, target: Target, rows: Collection[int] | None = None
) -> Iterator[tuple[int, Objection]]:
    """In the order of the rows."""
    if target.accepts_everything:
        return
    templates, of_form = shader.lines.templates, _objections_by_form(opinfo, target)
    suspects: Iterator[int]
    if rows is None:
        suspects = compress(range(len(templates)), map(of_form.__getitem__, templates))
    else:
        suspects = (row for row in sorted(rows) if 0 <= row < len(templates))
    for row in suspects:
        found = of_form[templates[row]]
        if found is _DEPENDS_ON_REGISTER:
            found = tuple(_objections_to(templates[row].node, opinfo, target, written_register(shader, row)))
        for objection in found:
            if objection.holds is None or (
                (function := shader.function_at(row))
                and objection.holds(shader, function, row, objection.nth)
            ):
                yield row, objection


def written_register(shader: ParsedShader, row: int) -> DefInfo | None:
    dest = getattr(shader.lines[row].template.node, "dest", None)
    if isinstance(dest, n.Register) and (function := shader.function_at(row)):
        return shader.def_info(function, dest.name)
    return None


@lru_cache(maxsize=32)
def _objections_by_form(opinfo: OpInfo, target: Target) -> Memo[LineTemplate, tuple[Objection, ...]]:
    def of_form(template: LineTemplate) -> tuple[Objection, ...]:
        if template.is_control_flow:
            return ()
        if isinstance(getattr(template.node, "dest", None), n.Register):
            return _DEPENDS_ON_REGISTER
        return tuple(_objections_to(template.node, opinfo, target, None))

    return Memo(of_form, 40_000)


def _objections_to(
    node: n.Node, opinfo: OpInfo, target: Target, register: DefInfo | None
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
    if isinstance(dest, n.Def) and dest.bit_size == 1 and not isinstance(node, n.Broken):
        return Objection("one-bit-bool", "is a 1-bit boolean", "dest")
    if isinstance(node, n.Intrinsic):
        if node.op == "decl_reg" and node.number("bit_size") == 1:
            return Objection("one-bit-bool", "is a 1-bit register", "dest")
    elif isinstance(node, n.RegisterDecl):
        if node.bit_size == 1:
            return Objection("one-bit-bool", "is a 1-bit register")
    elif isinstance(node, n.FunctionDecl):
        if any(parameter.bit_size == 1 for parameter in node.parameters or ()):
            return Objection("one-bit-bool", "has a 1-bit parameter")
    elif isinstance(node, n.ParallelCopy) and any(
        getattr(each, "bit_size", 0) == 1 for each, _ in node.copies
    ):
        return Objection("one-bit-bool", "comes from a copy of a 1-bit boolean")
    return None


# ---- Widths


def can_split(opcode: Opcode) -> bool:
    return (
        is_per_channel(opcode) or opcode.name in opcodes.REDUCTIONS or opcode.name in opcodes.SPLITTABLE_PACKS
    )


def _too_wide(operation: Operation, target: Target) -> Objection | None:
    op, num_components = operation.op, operation.num_components
    if not (target.is_scalar(op) and can_split(operation.opcode)):
        return None
    if not is_per_channel(operation.opcode):
        return Objection("vector-op", f"is a `{op}` across channels", "opcode")
    # A 1-bit pair may well be a 16-bit pair once booleans have their sizes.
    may_be_16bit = operation.bit_size == 16 or (operation.bit_size == 1 and target.booleans == "source-size")
    if num_components < 2 or (num_components == 2 and may_be_16bit and target.allows_16bit_pair(op)):
        return None
    code = "vector-transcendental" if op in opcodes.TRANSCENDENTALS else "vector-op"
    objection = Objection(code, f"is a {num_components}-channel `{op}`", "opcode")
    return objection._replace(holds=_is_true_vector) if _looks_like_vivante_pair(operation) else objection


def _looks_like_vivante_pair(operation: Operation) -> bool:
    """etnaviv widens only the result, so what a source shows for a second channel is filler."""
    if operation.op not in VIVANTE_PAIRS or operation.num_components != 2 or operation.bit_size != 32:
        return False
    swizzles = (source.swizzle for source in operation.node.sources)
    return all(swizzle is None or swizzle[-1] in (0, swizzle[0]) for swizzle in swizzles)


def _is_true_vector(shader: ParsedShader, function: ParsedFunction, row: int, _nth: int) -> bool:
    """Whether it is anything but the pair that newer Vivante cores return for an `fmul` to join."""
    line = shader.lines[row]
    node = line.template.node
    assert isinstance(node, n.Alu)
    def_infos = [shader.def_info(function, name) for name in line.uses]
    widths = [
        len(source.swizzle) if source.swizzle else def_info.num_components if def_info else 0
        for source, def_info in zip(node.sources, def_infos, strict=False)
    ]
    if 1 in widths:  # as the old dialect prints the pair
        return False
    if any(
        num_components and not source.swizzle
        for num_components, source in zip(widths, node.sources, strict=True)
    ):
        return True
    users = function.users.get(line.defines or "", [])
    if len(users) != 2 or users[0] != users[1]:
        return True
    user = shader.lines[users[0]].template.node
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


def _reads_16_bits(shader: ParsedShader, function: ParsedFunction, row: int, nth: int) -> bool:
    line = shader.lines[row]
    def_info, node = shader.def_info(function, line.uses[nth]), line.template.node
    assert isinstance(node, n.Alu)
    if def_info is None:
        # In a fragment: these opcodes have one size throughout.
        uniform = (
            node.op in bifrost.ENCODINGS and node.op != "b2i16" and not (nth and node.op in opcodes.SHIFTS)
        )
        return uniform and line.def_info is not None and line.def_info.bit_size == 16
    return def_info.bit_size == 16 and max(node.sources[nth].swizzle or (0,)) < def_info.num_components
