"""Gives every 1-bit value a size that hardware has. True is all ones, so sizes convert by sign extension."""

from nirls_ir.model.builder import Builder
from nirls_ir.model.control_flow import If
from nirls_ir.model.defs import Def, Src
from nirls_ir.model.instrs import Alu, Instr, Intrinsic, Jump, LoadConst, Phi, Tex, Unknown
from nirls_ir.model.shader import Shader, Signature
from nirls_ir.opinfo.signatures import AluType
from nirls_ir.opinfo.traits import CONDITIONAL_DISCARDS, with_boolean_size
from nirls_passes.lowering import builder_before
from nirls_passes.lowerings.boolean_sizes import (
    FULL_SIZE,
    Member,
    connected,
    has_narrow_booleans,
    is_boolean_register,
    sizes_from_sources,
)
from nirls_passes.targets import BackEnd

# What does to booleans of all ones what each opcode does to single bits.
_LOGIC = {op: op for op in ("inot", "iand", "ior", "ixor", "imin", "imax", "umin", "umax")}
_LOGIC |= {"iadd": "ixor", "isub": "ixor", "imul": "iand", "ineg": "mov", "iabs": "mov"}
_CONVERSIONS = {kind: kind for kind in ("b2b", "b2f", "b2i", "i2f", "i2i")} | {"u2f": "b2f", "u2u": "b2i"}
_TO_ONE_BIT = ("b2b1", "b2i1", "i2i1", "u2u1")

_BOOL1, _BOOL32 = AluType("bool", 1), AluType("bool", FULL_SIZE)


def lower_booleans(back_end: BackEnd, shader: Shader, flagged: list[Member]) -> None:
    follows_sources = back_end.booleans == "source-size" and has_narrow_booleans(shader)
    members, booleans = connected(shader, flagged)
    in_order = sorted(booleans, key=lambda ssa: ssa.parent.row if ssa.parent else -1)
    sizes = sizes_from_sources(in_order, shader.opinfo) if follows_sources else {}
    for boolean in in_order:
        boolean.resize(sizes.get(boolean, FULL_SIZE))
        for use in boolean.uses:  # on one bit, a modifier changed nothing; now it would
            use.negate = use.absolute = False
    widening = _Widening(booleans, follows_sources, back_end.sized_selects)
    for member in members:
        widening.rewrite(member)


def resize_condition(b: Builder, select: Alu) -> Def:
    bit_size, (condition, *data) = select.dest.bit_size, select.srcs
    resized = _resized(b, condition, bit_size)
    return b.alu(f"b{bit_size}csel", resized, *data, bit_size=bit_size, flags=select.flags)


def _resized(b: Builder, boolean: Src, bit_size: int) -> Def:
    controls, b.fp_math_ctrl = b.fp_math_ctrl, frozenset()
    resized = b.alu(f"i2i{bit_size}", boolean)
    b.fp_math_ctrl = controls
    return resized


class _Widening:
    """Mends each instruction around booleans that already have their new sizes."""

    def __init__(self, booleans: set[Def], follows_sources: bool, sized_selects: bool) -> None:
        self._sized_selects = sized_selects
        self._booleans = booleans
        self._follows_sources = follows_sources

    def rewrite(self, member: Member) -> None:
        if isinstance(member, Signature):
            member.params = [
                param._replace(bit_size=FULL_SIZE) if param.bit_size == 1 else param
                for param in member.params
            ]
            return
        b = builder_before(member)
        match member:
            case Unknown():
                raise b.refusal(member.reason)
            case Alu():
                self._alu(b, member)
            case LoadConst():
                b.replace(member, b.imm([-value for value in member.values], FULL_SIZE))
            case Phi():
                for pred, src in zip(member.preds, member.srcs, strict=True):
                    if self._size(b, src) != member.dest.bit_size:
                        self._convert(b.at_end(pred), src, member.dest.bit_size)
            case If() | Jump():
                pass
            case _:
                self._opaque(b, member)

    def _size(self, b: Builder, src: Src) -> int:
        if not src.bit_size and self._follows_sources:
            raise b.refusal(f"it hangs on the size of {src.ssa.name}, which this text does not define")
        return src.bit_size or FULL_SIZE

    def _convert(self, b: Builder, src: Src, bit_size: int) -> None:
        """The conversion takes over the swizzle."""
        if self._size(b, src) != bit_size:
            src.rewrite(Src(_resized(b, src, bit_size)))

    def _alu(self, b: Builder, alu: Alu) -> None:
        op, srcs, bit_size = alu.op, alu.srcs, alu.dest.bit_size
        gives_boolean = alu.dest in self._booleans
        meeting: list[Src] = []  # the sources that must have one size
        common = bit_size
        if alu.info.is_select:
            if op == "bcsel":
                if self._sized_selects and self._follows_sources and bit_size <= FULL_SIZE:
                    self._convert(b, srcs[0], bit_size)
                op = f"b{self._size(b, srcs[0])}csel"
            meeting = srcs[1:] if gives_boolean else []
        elif op in _TO_ONE_BIT and (alu.info.input_types[0].base == "bool" or srcs[0].ssa in self._booleans):
            op = "mov" if self._size(b, srcs[0]) == bit_size else f"i2i{bit_size}"
        elif op == "b2b32":
            op = "i2i32" if self._follows_sources else "mov"
        elif alu.info.family in _CONVERSIONS and not gives_boolean:
            op = f"{_CONVERSIONS[alu.info.family]}{alu.info.output_type.bit_size}"
        elif alu.is_copy or op in _LOGIC:
            op, meeting = _LOGIC.get(op, op), srcs
        elif alu.info.output_type.base == "bool":
            op = with_boolean_size(op, bit_size) if gives_boolean else op
            if any(src.ssa in self._booleans for src in srcs):
                meeting = [
                    src for src, kind in zip(srcs, alu.info.input_types, strict=True) if not kind.bit_size
                ]
                common = self._size(b, srcs[0])
        else:
            raise b.refusal(f"`{op}` on 1-bit values has no counterpart on wider booleans")
        for src in meeting:
            self._convert(b, src, common)
        if op != alu.op:
            b.replace(alu, b.alu(op, *srcs, bit_size=bit_size, flags=alu.flags & {"sat"}))

    def _opaque(self, b: Builder, instr: Instr) -> None:
        """The pass cannot see inside it, so what goes in and comes out has the full size."""
        # A discard only tests its boolean. Any other may store it or hand it on.
        for src in instr.srcs if instr.op not in CONDITIONAL_DISCARDS else ():
            if src.ssa in self._booleans:
                self._convert(b, src, FULL_SIZE)
        if isinstance(instr, Tex) and instr.dest_type == _BOOL1:
            instr.dest_type = _BOOL32
        if isinstance(instr, Intrinsic):
            if (reduction := instr.indices.get("reduction_op")) in ("iadd", "imul"):
                raise b.refusal(f"`{reduction}` across invocations does not keep a wider boolean all ones")
            sizes = instr.info.bit_sizes if instr.info and instr.dest in self._booleans else ()
            if sizes and FULL_SIZE not in sizes:
                raise b.refusal(f"the result would not be valid: `{instr.op}` cannot give a wider boolean")
            if is_boolean_register(instr):
                instr.set_index("bit_size", FULL_SIZE)
            for name in [name for name, value in instr.indices.items() if value == _BOOL1]:
                instr.set_index(name, _BOOL32)
