"""The conditions on a variable, as in `'b(is_pos_power_of_two)'`. Each holds only where it is certain."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from nirls_ir.analysis.float_classes import FloatClass as F
from nirls_ir.constants import as_float, as_signed
from nirls_ir.model.defs import Src
from nirls_ir.model.instrs import Alu, Instr, Undef
from nirls_passes.algebraic.context import Context


class Operand(NamedTuple):
    context: Context
    user: Alu
    base: str  # as what its user reads it: float, int, uint or bool
    src: Src  # with the channels that the match reads

    @property
    def integers(self) -> list[int]:
        """Of a constant, with their signs if they are read so. Otherwise there are none."""
        bits = self.src.constant or ()
        return [as_signed(each, self.src.bit_size) if self.base == "int" else each for each in bits]

    @property
    def floats(self) -> list[float]:
        numbers = (as_float(each, self.src.bit_size) for each in self.src.constant or ())
        return [number for number in numbers if number is not None and self.base != "int"]


Condition = Callable[[Operand], object]


def _bits(test: Callable[[int, int], object]) -> Condition:
    """Of a constant's unsigned channels, each with the mask of its bit size."""
    return lambda a: a.src.constant and all(test(each, (1 << a.src.bit_size) - 1) for each in a.src.constant)


def _integers(test: Callable[[int], object]) -> Condition:
    return lambda a: a.base in ("int", "uint") and a.integers and all(map(test, a.integers))


def _floats(test: Callable[[float], bool]) -> Condition:
    return lambda a: a.floats and all(map(test, a.floats))


def _is_power_of_two(number: int) -> bool:
    return number > 0 and number.bit_count() == 1


def _lower_half(mask: int) -> int:
    return (1 << mask.bit_length() // 2) - 1


def _fits_16_bits(scale: int, a: Operand) -> bool:
    """All channels as signed numbers, or all as unsigned ones."""
    size = a.src.bit_size if a.context.controls.is_before_26 else 64
    numbers = [as_signed(as_signed(each, size) * scale, 64) for each in a.src.constant or ()]
    low, high = min(numbers, default=-math.inf), max(numbers, default=math.inf)
    return (low >= 0 and high <= 0xFFFF) or (low >= -0x8000 and high <= 0x7FFF)


def _channel_is_zero(channel: int, a: Operand) -> bool:
    if channel >= a.src.num_components:
        return False
    src = a.src.channel(channel)
    while isinstance(copy := _plain_producer(src), Alu) and copy.is_copy:
        src = copy.copied(src.channels[0])
    return a._replace(src=src).floats == [0]


def _plain_producer(src: Src) -> Instr | None:
    producer = None if src.has_modifiers else src.producer
    return None if isinstance(producer, Alu) and "sat" in producer.flags else producer


def _past_negation(a: Operand) -> str | None:
    """The opcode that computes it, but for its sign. None if that is out of sight."""
    producer = a.src.producer
    while producer and producer.op == "fneg" and producer.srcs:
        producer = producer.srcs[0].producer
    return producer.op if producer else None


def _is_not_const(a: Operand) -> bool:
    return a.src.producer is not None and not a.src.producer.values


def _is_not_const_zero(a: Operand) -> bool:
    return _is_not_const(a) or bool(a.integers and all(a.floats if a.base == "float" else a.integers))


def _is_created_as(base: str, src: Src) -> bool:
    producer = src.producer
    return isinstance(producer, Alu) and producer.info.output_type.base == base


def has_type(base: str, src: Src) -> bool:
    """For `'a@bool'` and the like."""
    return src.bit_size == 1 if base == "bool" else _is_created_as(base, src)


def _can_add_output_modifier(a: Operand) -> bool:
    return _is_created_as("float", a.src) and len(a.src.ssa.uses) == 1


def _sees_all_uses(a: Operand) -> bool:
    return a.user.block is not None and a.user.block.function.is_complete


def _is_multiple_of(power: int, a: Operand) -> bool:
    return a.context.ranges.int_range(a.src).trailing_zeros >= power


def _is_never(excluded: F, a: Operand) -> bool:
    if a.context.controls.is_before_26:
        if a.base == "int":
            return not _class_of_integer(a) & excluded
    elif a.base == "float":
        # Where its user need not keep them, infinity and NaN give an undefined result anyway.
        kept = a.context.must_keep(a.user)
        excluded &= ~((F(0) if "inf" in kept else F.INFINITE) | (F(0) if "nan" in kept else F.NAN))
    return not a.context.ranges.float_class(a.src) & excluded


def _class_of_integer(a: Operand) -> F:
    bounds = a.context.ranges.int_range(a.src)
    sign = 1 << bounds.bit_size - 1
    possible = {
        F.ZERO: bounds.low == 0,
        F.POS_ONE | F.GT_POS_ONE: bounds.high > 0 and bounds.low < sign,
        F.NEG_ONE | F.LT_NEG_ONE: bounds.high >= sign,
    }
    return F(sum(classes for classes, is_possible in possible.items() if is_possible))


def _is_within(excluded: F, a: Operand) -> bool:
    """Before Mesa 26, these asked about constants only."""
    if a.context.controls.is_before_26:
        return bool(a.src.constant) and a.base == "float" and _is_never(excluded | F.NAN, a)
    return _is_never(excluded, a)


_ABOVE_ONE = F.GT_POS_ONE | F.POS_INF
_EXCLUDED = {
    "lt_zero": F.POSITIVE | F.ZERO,
    "gt_zero": F.NEGATIVE | F.ZERO,
    **dict.fromkeys(("not_positive", "le_zero"), F.POSITIVE),
    **dict.fromkeys(("not_negative", "ge_zero"), F.NEGATIVE),
    **dict.fromkeys(("not_zero", "ne_zero"), F.ZERO),
    "le_pos_one": _ABOVE_ONE,
    "ge_pos_one": F.NEGATIVE | F.ZERO | F.POS_FRACTION,
    "zero_to_one": F.NEGATIVE | _ABOVE_ONE,
    "gt_0_and_lt_1": F.ORDERED & ~F.POS_FRACTION,
}

RANGE_CONDITIONS: dict[str, Condition] = {
    **{f"is_{name}": partial(_is_never, excluded) for name, excluded in _EXCLUDED.items()},
    **{f"is_a_number_{name}": partial(_is_never, excluded | F.NAN) for name, excluded in _EXCLUDED.items()},
    **{f"is_{name}": partial(_is_within, _EXCLUDED[name]) for name in ("zero_to_one", "gt_0_and_lt_1")},
    "is_a_number": partial(_is_never, F.NAN),
    "is_finite": partial(_is_never, F.NAN | F.INFINITE),
    "is_finite_not_zero": partial(_is_never, F.NAN | F.INFINITE | F.ZERO),
    "is_integral": partial(_is_never, F.NON_INTEGRAL),
    **{f"is_unsigned_multiple_of_{1 << power}": partial(_is_multiple_of, power) for power in range(1, 7)},
}
"""They rest on range analysis, which may see more or less than Mesa's does."""

CONSTANT_CONDITIONS: dict[str, Condition] = {
    "is_pos_power_of_two": _integers(_is_power_of_two),
    "is_neg_power_of_two": lambda a: (
        _integers(lambda each: _is_power_of_two(-each))(a) and -1 << a.src.bit_size - 1 not in a.integers
    ),
    "is_odd": _integers(lambda each: each & 1),
    "is_bitcount2": _bits(lambda bits, _: bits.bit_count() == 2),
    "is_ult_32": _bits(lambda bits, _: bits < 32),
    "is_ult_0xfffc07fc": _bits(lambda bits, _: bits < 0xFFFC07FC),
    "is_first_5_bits_uge_2": _bits(lambda bits, _: bits & 30),
    "is_5lsb_not_zero": _bits(lambda bits, _: bits & 31),
    "is_not_uint_zero": _bits(lambda bits, _: bits),
    "is_not_uint_max": _bits(lambda bits, mask: bits != mask),
    "is_upper_half_zero": _bits(lambda bits, mask: bits <= _lower_half(mask)),
    "is_lower_half_zero": _bits(lambda bits, mask: not bits & _lower_half(mask)),
    "is_upper_half_negative_one": _bits(lambda bits, mask: bits | _lower_half(mask) == mask),
    "is_lower_half_negative_one": _bits(lambda bits, mask: not ~bits & _lower_half(mask)),
    "is_const_bitmask": _bits(lambda bits, mask: bits != mask and _is_power_of_two(bits + 1)),
    "is_const_bfm": _bits(lambda bits, mask: bits != mask and _is_power_of_two(bits + (bits & -bits))),
    "is_16_bits": partial(_fits_16_bits, 1),
    "is_2x_16_bits": partial(_fits_16_bits, 2),
    "is_neg2x_16_bits": partial(_fits_16_bits, -2),
    "is_nan": _floats(math.isnan),
    "is_infinite": _floats(math.isinf),
    "is_negative_zero": _floats(lambda number: str(number) == "-0.0"),
    "is_any_comp_nan": lambda a: any(map(math.isnan, a.floats)),
    "is_not_const": _is_not_const,
    "is_not_const_zero": _is_not_const_zero,
}
"""They look no further than the instruction that makes the source."""

SOURCE_CONDITIONS: dict[str, Condition] = {
    **RANGE_CONDITIONS,
    **CONSTANT_CONDITIONS,
    **{f"{letter}_is_zero": partial(_channel_is_zero, channel) for channel, letter in enumerate("xyzw")},
    "is_not_const_and_not_fsign": lambda a: _is_not_const(a) and _past_negation(a) not in (None, "fsign"),
    "is_fmul": lambda a: _past_negation(a) in ("fmul", "fmulz"),
    "is_not_fmul": lambda a: _past_negation(a) not in (None, "fmul", "fmulz"),
    "is_undef": lambda a: isinstance(a.src.producer, Undef),
    "is_created_as_float": lambda a: _is_created_as("float", a.src),
    "has_multiple_uses": lambda a: len(a.user.dest.uses) > 1,  # Mesa counts those of the user
    "can_add_output_modifier": lambda a: _sees_all_uses(a) and _can_add_output_modifier(a),
    "cannot_add_output_modifier": lambda a: _sees_all_uses(a) and not _can_add_output_modifier(a),
}
