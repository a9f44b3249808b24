"""Turns what a line says into a way to make its instruction, which all lines of one template share."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol, cast

from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import Block
from nirls_ir.model.defs import Def, Src, identity_swizzle
from nirls_ir.model.variables import Variable
from nirls_ir.opinfo.indices import decode_index, decode_indices
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.signatures import AluType
from nirls_ir.opinfo.traits import VIVANTE_PAIRS
from nirls_ir.syntax import nodes as n

_as_set = cache(frozenset[str])


class Scope(Protocol):
    """Finds what a line refers to, besides its sources."""

    def constant_index(self, index: int, dest: Def) -> Def: ...
    def variable(self, node: n.Deref) -> Variable: ...
    def callee(self, node: n.Call) -> str: ...
    def block_named(self, name: str) -> Block: ...


# The kind of instruction says whether there is a def.
Make = Callable[[Scope, Any, list[Src]], ir.Instr]


class Decoded(NamedTuple):
    sources: Sequence[n.Source]  # those of an ALU instruction all have a swizzle
    make: Make
    is_alu: bool = False


def decode(node: n.Instruction, opinfo: OpInfo, defs: Mapping[str, Def]) -> Decoded:
    """Of any but a parallel copy. `defs` is asked only where the line does not show a size that matters."""
    if isinstance(node, n.Alu):
        return _alu(node, opinfo, defs)
    return Decoded(node.sources, _maker(node, opinfo))


def _maker(node: n.Instruction, opinfo: OpInfo) -> Make:
    match node:
        case n.Constant(values=values):
            return lambda _, dest, __: ir.LoadConst(dest, values)
        case n.Intrinsic(op=op, indices=printed, positional=positional):
            info = node.signature(opinfo)
            indices = node.decoded(info)
            return lambda _, dest, srcs: ir.Intrinsic(dest, op, info, srcs, indices, printed, positional)
        case n.Deref():
            return lambda scope, dest, srcs: _deref(node, scope, dest, srcs)
        case n.Phi():
            return lambda scope, dest, srcs: ir.Phi(dest, srcs, tuple(map(scope.block_named, node.blocks)))
        case n.Texture():
            decoded = decode_index("dest_type", node.type or "")
            dest_type = decoded if isinstance(decoded, AluType) else None
            return lambda _, dest, srcs: ir.Tex(dest, node.op, srcs, node.roles, dest_type, node.fields)
        case n.Jump():
            return lambda scope, _, srcs: ir.Jump(node.op, srcs, list(map(scope.block_named, node.targets)))
        case n.Call():
            return lambda scope, _, srcs: ir.Call(node.op, scope.callee(node), srcs, node.indirect)
    return lambda _, dest, srcs: ir.Undef(dest, srcs)


def _deref(node: n.Deref, scope: Scope, dest: Def, srcs: list[Src]) -> ir.Deref:
    if node.subscript is not None:
        srcs.append(Src(scope.constant_index(node.subscript, dest)))
    deref = ir.Deref(dest, cast(ir.DerefType, node.kind), srcs, node.modes, node.type)
    deref.precision, deref.in_bounds = node.precision, node.in_bounds
    if node.kind == "var":
        deref.var = scope.variable(node)
    elif node.kind == "struct":
        deref.member = node.name
    elif node.indices:
        deref.printed_indices, deref.indices = node.indices, decode_indices(node.indices)
    return deref


def _alu(node: n.Alu, opinfo: OpInfo, defs: Mapping[str, Def]) -> Decoded:
    written, op, sources, is_exact, flags, controls = node
    info = opinfo.opcode_for(op, len(sources))
    if info is None:
        return _unknown(node, opinfo)
    if isinstance(written, n.Def):
        num_components = written.num_components
    else:  # a mask picks from a result of fixed size
        masked = len(written.mask or ()) or defs[written.name].num_components
        num_components = info.output_size or masked or _num_components(sources[0], defs) or 1
    if op in VIVANTE_PAIRS and num_components == 2 and _num_components(sources[0], defs) == 1:
        flags = (*flags, "pair")  # the old dialect prints one channel for both
        sources = tuple([each._replace(swizzle=(each.swizzle or (0,))[:1] * 2) for each in sources])
    swizzled = []
    for source, size in zip(sources, info.input_sizes, strict=True):
        count = size or num_components
        if source.swizzle is None and 0 < count <= 16:
            source = n.Source(source.name, identity_swizzle(count), *source[2:])
        elif len(source.swizzle or ()) != count:
            return _unknown(node, opinfo)
        swizzled.append(source)
    flag_set, fp_math_ctrl = _as_set(flags), _as_set((*controls, "exact") if is_exact else controls)

    def make(_: Scope, dest: Def, srcs: list[Src]) -> ir.Alu:
        dest.num_components = num_components
        return ir.Alu(dest, op, info, srcs, flag_set, fp_math_ctrl)

    return Decoded(swizzled, make, is_alu=True)


def _num_components(source: n.Source, defs: Mapping[str, Def]) -> int:
    return len(source.swizzle or ()) or defs[source.name].num_components


def _unknown(node: n.Alu, opinfo: OpInfo) -> Decoded:
    op = node.op
    reason = f"the sources do not fit `{op}`" if opinfo.opcode(op) else f"no op-info table has `{op}`"
    return Decoded(node.sources, lambda _, dest, srcs: ir.Unknown(dest, op, srcs, reason))
