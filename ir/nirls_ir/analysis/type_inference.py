"""Infers what sort of number a value holds. NIR has no types, so this only decides how to show one."""

from collections.abc import Iterator

from nirls_ir.glsl_types import Numeric
from nirls_ir.model.control_flow import If
from nirls_ir.model.defs import Def, Src
from nirls_ir.model.instrs import Alu, Deref, Instr, Intrinsic, Phi, Tex
from nirls_ir.opinfo.traits import CONDITIONAL_DISCARDS, stores_first_source, texture_source_type

_MOST_CHANNELS_VISITED = 200

_Channel = tuple[Def, int]


def infer_type(ssa: Def, channel: int = 0) -> str | None:
    """`float`, `int`, `uint` or `bool`, from the nearest instruction that makes or uses the channel as one.

    It looks through moves, vectors, selects and phis. None if nothing tells.
    """
    if ssa.bit_size == 1:
        return "bool"
    queue = [(ssa, channel)]
    for current in queue:
        for clue in _clues(*current):
            if isinstance(clue, str):
                return clue
            if clue and clue not in queue and len(queue) < _MOST_CHANNELS_VISITED:
                queue.append(clue)
    return None


def _clues(ssa: Def, channel: int) -> Iterator[str | _Channel | None]:
    """Types, and other channels that hold the same bits."""
    if maker := ssa.parent:
        copied = [src for src in maker.srcs if _is_copied(maker, src)]
        if not copied:
            yield _result_type(maker)
        elif _is_vec(maker):
            yield from ((src.ssa, src.channels[0]) for src in copied[channel : channel + 1])
        else:
            yield from ((src.ssa, at) for src in copied for at in src.channels[channel : channel + 1])
    for use in ssa.uses:
        user = use.parent
        if user is None or channel not in use.channels:
            continue
        if isinstance(user, If):
            yield "bool"
        elif user.dest and _is_copied(user, use):
            yield (
                user.dest,
                user.srcs.index(use) if _is_vec(user) else use.channels.index(channel),
            )
        elif use in user.srcs:
            yield _source_type(user, user.srcs.index(use))


def _is_vec(instr: Instr) -> bool:
    return isinstance(instr, Alu) and instr.info.is_vec


def _is_copied(instr: Instr, src: Src) -> bool:
    if isinstance(instr, Alu):
        return instr.is_copy or (instr.info.is_select and src in instr.srcs[1:])
    return isinstance(instr, Phi)


def _result_type(instr: Instr) -> str | None:
    match instr:
        case Alu():
            return instr.info.output_type.base
        case Tex():
            return instr.dest_type.base if instr.dest_type else None
        case Intrinsic():
            declared = instr.indices.alu_type("dest_type") or instr.indices.alu_type("type")
            return declared.base if declared else _pointee_type(instr)
    return None


def _source_type(instr: Instr, position: int) -> str | None:
    match instr:
        case Alu():
            return instr.info.input_types[position].base
        case Tex():
            return texture_source_type(instr.op, instr.src_types[position])
        case Deref():
            return "int" if position else None
        case Intrinsic(op="store_deref"):
            return _pointee_type(instr) if position else None
        case Intrinsic() if stores_first_source(instr.op) and not position:
            declared = instr.indices.alu_type("src_type")
            return declared.base if declared else None
        case Intrinsic() if instr.op in CONDITIONAL_DISCARDS:
            return "bool"
    return None


def _pointee_type(instr: Intrinsic) -> str | None:
    deref = instr.srcs[0].producer if instr.srcs else None
    pointee = deref.type if isinstance(deref, Deref) else None
    return pointee.base if isinstance(pointee, Numeric) else None
