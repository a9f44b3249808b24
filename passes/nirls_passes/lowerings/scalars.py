"""Splits an ALU operation into one instruction for each channel."""

from collections.abc import Iterator
from functools import lru_cache

from nirls_ir.model.builder import Builder, Operand
from nirls_ir.model.defs import Def, Src, Swizzle
from nirls_ir.model.instrs import Alu
from nirls_passes import opcodes


def lower_to_scalar(b: Builder, alu: Alu) -> Def:
    if not alu.dest.bit_size:
        raise b.refusal(f"the size of {alu.dest.name} is not declared in this text")
    src = alu.srcs[0]
    if alu.op in opcodes.REDUCTIONS:
        return _replicated(b, alu, _reduce(b, alu))
    if alu.op == "pack_half_2x16":
        return b.pack_half_2x16_split(src.channel(0), src.channel(1))
    if alu.op == "unpack_half_2x16":
        halves = (f"unpack_half_2x16_split_{'xy'[channel > 0]}" for channel in _written(alu))
        return _gather(b, alu, [b.alu(half, src, flags=alu.flags) for half in halves])
    if alu.op in opcodes.SPLITTABLE_PACKS:
        return _pack_integers(b, src)
    op, bit_size, flags = alu.op, alu.dest.bit_size, alu.flags
    channels = [
        b.alu(op, *srcs, bit_size=bit_size, num_components=1, flags=flags)
        for srcs in _sources_by_channel(alu, alu.dest.num_components)
    ]
    return _gather(b, alu, channels)


def _sources_by_channel(alu: Alu, count: int) -> Iterator[tuple[Src, ...]]:
    scalars = [list(map(src.copy, _scalar_swizzles(src.channels, count))) for src in alu.srcs]
    return zip(*scalars, strict=True)


@lru_cache(maxsize=1024)
def _scalar_swizzles(swizzle: Swizzle, count: int) -> list[Swizzle]:
    """A source of fixed size 1 gives the same to every channel."""
    return [(channel,) for channel in (swizzle * count)[:count]]


def _reduce(b: Builder, alu: Alu) -> Def:
    """From the first channel to the last, which is the order that an exact one must keep."""
    each, join = opcodes.REDUCTIONS[alu.op]
    bit_size = alu.dest.bit_size
    terms: list[Operand] = [
        b.alu(each, *srcs, bit_size=bit_size) if each else srcs[0]
        for srcs in _sources_by_channel(alu, alu.srcs[0].num_components)
    ]
    if alu.op in opcodes.HOMOGENEOUS_DOTS:
        terms.append(alu.srcs[1].channel(3))
    total = terms[0]
    for term in terms[1:-1]:
        total = b.alu(join, total, term, bit_size=bit_size)
    return b.alu(join, total, terms[-1], bit_size=bit_size, flags=alu.flags)  # saturate only the whole


def _pack_integers(b: Builder, src: Src) -> Def:
    size, lowest = 32 // src.num_components, b.imm_int(0)
    packed, *fields = [b.alu(f"extract_u{size}", src.channel(at), lowest) for at in range(src.num_components)]
    for field in [b.ishl(field, b.imm_int(at * size)) for at, field in enumerate(fields, 1)]:
        packed = b.ior(packed, field)
    return packed


def _written(alu: Alu) -> tuple[int, ...]:
    return (alu.reg_write and alu.reg_write.write_mask) or tuple(range(alu.dest.num_components))


def _replicated(b: Builder, alu: Alu, scalar: Def) -> Def:
    count = len(_written(alu))
    return scalar if count == 1 else _gather(b, alu, [scalar] * count)


def _gather(b: Builder, alu: Alu, channels: list[Def]) -> Def:
    """A register is written only here, so an instruction that also reads it sees its old value throughout."""
    if alu.reg_write:
        # A mask picks from a vector as wide as the register. What stands in the gaps is not written.
        written = dict(zip(_written(alu), channels, strict=True))
        channels = [written.get(at, channels[0]) for at in range(alu.reg_write.register.num_components)]
    return b.vec(channels)
