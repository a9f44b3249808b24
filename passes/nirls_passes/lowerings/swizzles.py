"""Takes out the swizzles that Mali cannot encode, each by the cheapest means."""

from collections.abc import Hashable, Sequence

from nirls_ir.model.builder import Builder
from nirls_ir.model.defs import Def, Src, Swizzle
from nirls_ir.model.instrs import Alu
from nirls_ir.model.shader import Shader
from nirls_passes.lowering import builder_before
from nirls_passes.predicates import is_per_channel
from nirls_passes.swizzle_rule import illegal_swizzles
from nirls_passes.targets import BackEnd, swizzles

_ZERO_THE_UPPER_HALF = ("frcp", "frsq")

ChannelNumbers = dict[Def, Sequence[Hashable]]
"""For a value, a value number for each channel. Channels with one number are equal."""


def lower_swizzles(back_end: BackEnd, shader: Shader, alus: list[Alu]) -> None:
    numbers = _number_channels(shader)
    for alu in alus:
        b = builder_before(alu)
        fixes: dict[Hashable, Src] = {}
        for nth in illegal_swizzles(back_end.swizzles, alu):
            src = alu.srcs[nth]
            key = src.ssa, src.swizzle, src.element
            fix = fixes.get(key) or _folded(b, src) or _dropped(src, numbers)
            if fix is None and (clamped := _moved_after_clamp(b, alu, back_end)):
                b.replace(alu, clamped)
                break
            fixes[key] = fix = fix or Src(b.vec([_without_modifiers(src)], bit_size=16))
            src.rewrite(fix)


def _without_modifiers(src: Src) -> Src:
    return Src(src.ssa, src.swizzle, element=src.element, inline=src.inline)


def _register_of(channel: int) -> Swizzle:
    return channel & ~1, channel | 1


def _folded(b: Builder, src: Src) -> Src | None:
    values = _without_modifiers(src).constant
    return Src(b.imm(values, 16)) if values else None


def _dropped(src: Src, numbers: ChannelNumbers) -> Src | None:
    """The register as it lies, if it holds the same as the swizzle would pick."""
    own, picked = numbers.get(src.ssa, ()), src.channels
    in_order = _register_of(picked[0])[: len(picked)]
    if max(*picked, *in_order) < len(own) and [own[at] for at in picked] == [own[at] for at in in_order]:
        return src.copy(in_order)
    return None


def _moved_after_clamp(b: Builder, alu: Alu, back_end: BackEnd) -> Def | None:
    """Clamp the register as it lies, and swizzle the result, so that the clamp can join its producer."""
    channels = alu.srcs[0].channels
    if alu.op not in swizzles.CLAMPS or swizzles.movement(channels) == swizzles.TWO_REGISTERS:
        return None
    halves = [channel % 2 for channel in channels]
    in_order = _register_of(channels[0])[: max(halves) + 1]
    if in_order[1:] and back_end.most_channels(alu.op, 16) < 2:
        return None
    return b.vec([b.alu(alu.op, alu.srcs[0].copy(in_order), flags=alu.flags).swizzled(halves)])


def _number_channels(shader: Shader) -> ChannelNumbers:
    """One sweep is enough, since only phis use values from further down, and their channels all differ."""
    numbers: ChannelNumbers = {}

    def number(src: Src, at: int) -> Hashable:
        channel, own = src.channels[at if src.num_components > 1 else 0], numbers.get(src.ssa, ())
        return src.ssa, src.negate, src.absolute, src.element, own[channel] if channel < len(own) else channel

    for instr in shader.instrs:
        if not instr.dest or instr.reg_write or instr.dest.num_components < 2:
            continue
        if instr.values:
            numbers[instr.dest] = instr.values
        elif isinstance(instr, Alu) and instr.dest.bit_size == 16:
            if instr.info.is_vec:
                keys = [number(src, 0) for src in instr.srcs]
            elif is_per_channel(instr.info) and instr.op not in _ZERO_THE_UPPER_HALF:
                keys = [
                    tuple(number(src, at) for src in instr.srcs) for at in range(instr.dest.num_components)
                ]
            else:
                continue
            numbers[instr.dest] = [keys.index(key) for key in keys]
    return numbers
