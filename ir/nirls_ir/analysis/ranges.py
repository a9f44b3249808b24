"""What is known of a value whatever the inputs: its float classes, or its integer bounds and bits."""

import math
from collections.abc import Callable, Generator
from functools import reduce
from typing import TypeVar

from nirls_ir.analysis import float_classes, integer_bounds
from nirls_ir.analysis.float_classes import FloatClass, class_of, result_class
from nirls_ir.analysis.integer_bounds import IntRange
from nirls_ir.constants import as_float
from nirls_ir.model.defs import Def, Register, Src
from nirls_ir.model.instrs import Alu, Instr, Phi
from nirls_ir.model.shader import workgroup_size

Scalar = tuple[Def, int]  # a def, and one of its channels
_Range = TypeVar("_Range")
_Steps = Generator[Scalar, _Range, _Range]
"""It yields each scalar whose range it needs, and is sent that range."""

_ZERO_OR_ONE = ("b2f", "slt", "sge", "seq", "sne")


class Ranges:
    """It remembers its answers, which stay true while passes keep what the values compute."""

    def __init__(self) -> None:
        self._floats: dict[Scalar, FloatClass] = {}
        self._integers: dict[Scalar, IntRange] = {}

    def float_class(self, src: Src) -> FloatClass:
        """Of all the channels that it reads."""
        if src.has_modifiers or not src.channels:
            return FloatClass.UNKNOWN
        return float_classes.union([self._float_class((src.ssa, channel)) for channel in src.channels])

    def int_range(self, src: Src) -> IntRange:
        """Of all the channels that it reads."""
        if src.has_modifiers or not src.channels:
            return _any_integer(src.ssa)
        return reduce(IntRange.union, [self._int_range((src.ssa, channel)) for channel in src.channels])

    def describe(self, ssa: Def, is_float: bool) -> str | None:
        """Such as `in [0, 1], never NaN` or `0 to 252, a multiple of 4`. None if nothing is known."""
        if is_float:
            return float_classes.describe(self.float_class(Src(ssa)))
        return self.int_range(Src(ssa)).describe() if ssa.bit_size > 1 else None

    def _float_class(self, scalar: Scalar) -> FloatClass:
        return _solve(scalar, self._floats, self._float_steps, lambda _: FloatClass.UNKNOWN)

    def _int_range(self, scalar: Scalar) -> IntRange:
        return _solve(scalar, self._integers, _integer_steps, _any_integer)

    def _float_steps(self, instr: Instr, ssa: Def, channel: int) -> _Steps[FloatClass]:
        size = ssa.bit_size
        if size < 16:
            return FloatClass.UNKNOWN
        if instr.values:
            return class_of(as_float(instr.values[channel], size) or 0.0, size)
        if copied := _copied(instr, channel):
            return float_classes.union((yield from _each(copied)))
        if not isinstance(instr, Alu):
            return FloatClass.UNKNOWN
        op, srcs = instr.info.family, instr.srcs
        if op in _ZERO_OR_ONE:
            return FloatClass.ZERO | FloatClass.POS_ONE
        if op in ("i2f", "u2f"):
            return _converted(self._int_range(_scalar(srcs[0], channel)), op == "i2f", size)
        is_square = len(srcs) > 1 and (srcs[0].ssa, srcs[0].channels) == (srcs[1].ssa, srcs[1].channels)
        if op == "fdot" and is_square:
            return FloatClass.UNKNOWN & ~FloatClass.NEGATIVE
        if op not in float_classes.OPERATIONS or srcs[0].bit_size < 16:
            return FloatClass.UNKNOWN
        sources: tuple[FloatClass, ...] = yield from _each([_scalar(src, channel) for src in srcs])
        if is_square and op in ("fmul", "fmulz", "ffma", "ffmaz"):
            square = result_class("square", sources[:1], size, size)
            return result_class("fadd", (square, sources[2]), size, size) if sources[2:] else square
        return result_class(op, sources, srcs[0].bit_size, size)


def _integer_steps(instr: Instr, ssa: Def, channel: int) -> _Steps[IntRange]:
    if instr.values:
        return IntRange.of(ssa.bit_size, instr.values[channel], instr.values[channel])
    if copied := _copied(instr, channel):
        return reduce(IntRange.union, (yield from _each(copied)))
    is_local_id = instr.op in ("load_local_invocation_id", "load_local_invocation_index")
    if is_local_id and instr.block and (sizes := workgroup_size(instr.block.function.shader.header)):
        counted = sizes if instr.op == "load_local_invocation_index" else sizes[channel : channel + 1]
        return IntRange.of(ssa.bit_size, 0, math.prod(counted) - 1)
    operation = isinstance(instr, Alu) and integer_bounds.OPERATIONS.get(instr.info.family)
    if not operation:
        return _any_integer(ssa)
    return operation(ssa.bit_size, *(yield from _each([_scalar(src, channel) for src in instr.srcs])))


def _solve(
    wanted: Scalar,
    known: dict[Scalar, _Range],
    steps: Callable[[Instr, Def, int], _Steps[_Range]],
    unknown: Callable[[Def], _Range],
) -> _Range:
    """Without recursion, since a chain may be thousands long. What comes round a loop is unknown."""
    stack: list[tuple[Scalar, _Steps[_Range]]] = []
    while True:
        ssa, channel = wanted
        is_new = wanted not in known
        if is_new:
            known[wanted] = unknown(ssa)
        found: _Range | None = known[wanted]
        if is_new and ssa.parent and _is_plain(ssa.parent, ssa, channel):
            stack.append((wanted, steps(ssa.parent, ssa, channel)))
            found = None
        while stack:
            try:
                wanted = stack[-1][1].send(found)  # type: ignore[arg-type]
                break
            except StopIteration as done:
                found = known[stack.pop()[0]] = done.value
        else:
            assert found is not None
            return found


def _each(scalars: list[Scalar]) -> Generator[Scalar, _Range, tuple[_Range, ...]]:
    ranges = []
    for scalar in scalars:
        ranges.append((yield scalar))
    return tuple(ranges)


def _is_plain(instr: Instr, ssa: Def, channel: int) -> bool:
    """Whether its opcode and sources alone say what the channel holds."""
    if (
        isinstance(ssa, Register)
        or not ssa.bit_size
        or channel >= len(instr.values or range(ssa.num_components))
    ):
        return False
    has_flags = isinstance(instr, Alu) and instr.flags - {"nsw", "nuw"}
    return not has_flags and not any(src.has_modifiers for src in instr.srcs)


def _copied(instr: Instr, channel: int) -> list[Scalar]:
    """The scalars of which the channel is one."""
    if isinstance(instr, Phi):
        return [(src.ssa, channel) for src in instr.srcs]
    if isinstance(instr, Alu) and instr.is_copy:
        return [_scalar(instr.copied(channel), 0)]
    if isinstance(instr, Alu) and instr.info.is_select:
        return [_scalar(src, channel) for src in instr.srcs[1:]]
    return []


def _scalar(src: Src, channel: int) -> Scalar:
    return src.ssa, src.channels[channel]


def _any_integer(ssa: Def) -> IntRange:
    return IntRange.of(ssa.bit_size or 64)


def _converted(source: IntRange, is_signed: bool, bit_size: int) -> FloatClass:
    low, high = source.low, source.high
    if is_signed and high >> source.bit_size - 1:
        low, high = -(1 << source.bit_size - 1), 1 << source.bit_size - 1
    numbers = [number for number in (low, -1, 0, 1, high) if low <= number <= high]
    classes = float_classes.union([class_of(float(number), bit_size) for number in numbers])
    overflows = bit_size == 16 and high > 65504
    return result_class("f2f", (classes,), 64, bit_size) if overflows else classes
