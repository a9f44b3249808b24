"""Turns `fneg` and `ineg` into a subtraction where they feed an addition, and spells out the rest."""

from nirls_ir.model.builder import Builder
from nirls_ir.model.defs import Def
from nirls_ir.model.instrs import Alu
from nirls_ir.model.shader import Shader
from nirls_passes.lowering import builder_before, each_alu
from nirls_passes.targets import BackEnd

_ADDITION = {"fneg": "fadd", "ineg": "iadd"}
_SUBTRACTION = {"fadd": "fsub", "iadd": "isub"}


def lower_negations(back_end: BackEnd, shader: Shader, negations: list[Alu]) -> None:
    # A register may hold something else by the time of the addition.
    fusable = {
        neg for neg in negations if neg.dest.uses and not neg.touches_registers and "sat" not in neg.flags
    }
    users = {use.parent: neg for neg in negations if neg in fusable for use in neg.dest.uses}
    for user, neg in users.items():
        if isinstance(user, Alu) and user.op == _ADDITION[neg.op]:
            _subtract(user, fusable)
    for neg in fusable:
        # Where the text is cut off, there may be users out of sight.
        if neg.block and neg.block.function.is_complete and not neg.dest.uses:
            neg.remove()
    each_alu(_spell_out)(back_end, shader, [neg for neg in negations if neg.block])


def _subtract(addition: Alu, fusable: set[Alu]) -> None:
    for minuend, negated in (addition.srcs, addition.srcs[::-1]):
        if isinstance(neg := negated.producer, Alu) and neg in fusable and not negated.has_modifiers:
            b = builder_before(addition)
            # That `a + -b` does not wrap says nothing of `a - b`.
            flags, subtrahend = addition.flags & {"sat"}, neg.srcs[0].swizzled(negated.channels)
            b.replace(addition, b.alu(_SUBTRACTION[addition.op], minuend, subtrahend, flags=flags))
            return


def _spell_out(b: Builder, neg: Alu) -> Def:
    bit_size = neg.dest.bit_size
    if not bit_size:
        raise b.refusal(f"the size of {neg.dest.name} is not declared in this text")
    # A mask may have a number of channels that no value can have.
    num_components = 1 if neg.reg_write else neg.dest.num_components
    if neg.op == "fneg":  # never `0 - x`, which gives +0 for +0
        return b.fmul(neg.srcs[0], b.imm_float(-1.0, bit_size, num_components), flags=neg.flags)
    return b.isub(b.imm_int(0, bit_size, num_components), neg.srcs[0], flags=neg.flags)
