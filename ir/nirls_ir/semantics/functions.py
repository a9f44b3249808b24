"""Functions that several opcodes share, each written in primitives."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from functools import reduce

from nirls_ir.semantics.expr import (
    EXPONENT_BIAS,
    F16,
    F32,
    FRACTION_BITS,
    I32,
    U16,
    U32,
    Expr,
    Operand,
    Type,
    alike,
    bitcast,
    call,
    const,
    convert,
    eq,
    fp,
    named,
    ne,
    round_to_integral,
    select,
)


def unsigned(a: Expr) -> Expr:
    return bitcast(a, Type("uint", a.bit_size))


def signed(a: Expr) -> Expr:
    return bitcast(a, Type("int", a.bit_size))


def as_float(a: Expr) -> Expr:
    return bitcast(a, Type("float", a.bit_size))


def size_of(a: Expr, type_: Type = U32) -> Expr:
    return call("N", const(a.bit_size, type_))


def lowest(type_: Type) -> Expr:
    return call("INT_MIN", const(-1 << type_.bit_size - 1, type_)) if type_.base == "int" else const(0, type_)


def highest(type_: Type) -> Expr:
    name, bits = ("INT_MAX", type_.bit_size - 1) if type_.base == "int" else ("UINT_MAX", type_.bit_size)
    return call(name, const((1 << bits) - 1, type_))


def total(terms: Iterable[Expr]) -> Expr:
    """Added from the first to the last."""
    return reduce(operator.add, terms)


def all_of(conditions: Iterable[Expr]) -> Expr:
    return reduce(operator.and_, conditions)


def any_of(conditions: Iterable[Expr]) -> Expr:
    return reduce(operator.or_, conditions)


def minimum(a: Expr, b: Operand) -> Expr:
    """Of floats: a number wins over NaN, and -0 is below +0."""
    a, b = alike(a, b)
    first = (a < b) | isnan(b) | eq(a, b) & signbit(a) if a.is_float else a < b
    return call("min", select(first, a, b), a, b)


def maximum(a: Expr, b: Operand) -> Expr:
    a, b = alike(a, b)
    first = (a > b) | isnan(b) | eq(a, b) & signbit(b) if a.is_float else a > b
    return call("max", select(first, a, b), a, b)


def clamp(a: Expr, low: float, high: float) -> Expr:
    """NaN gives `low`."""
    bottom, top = const(low, a.type), const(high, a.type)
    return call("clamp", select(a > bottom, select(a > top, top, a), bottom), a, bottom, top)


@named
def distance(a: Expr, b: Expr) -> Expr:
    return select(a > b, a - b, b - a)


# Floats


@named
def isnan(a: Expr) -> Expr:
    return ne(a, a)


@named
def isfinite(a: Expr) -> Expr:
    return fp("fp_abs", a) < math.inf


def smallest_normal(type_: Type) -> Expr:
    return const(2.0 ** (1 - EXPONENT_BIAS[type_.bit_size]), type_)


@named
def isnormal(a: Expr) -> Expr:
    return isfinite(a) & (fp("fp_abs", a) >= smallest_normal(a.type))


@named
def signbit(a: Expr) -> Expr:
    return signed(a) < 0


@named
def copysign(a: Expr, b: Expr) -> Expr:
    return select(signbit(b), -fp("fp_abs", a), fp("fp_abs", a))


def signed_zero(a: Expr) -> Expr:
    return copysign(const(0, a.type), a)


@named
def flush_denormal(a: Expr) -> Expr:
    return select(fp("fp_abs", a) < smallest_normal(a.type), signed_zero(a), a)


def floor(a: Expr) -> Expr:
    return round_to_integral(a, "rd")


def trunc(a: Expr) -> Expr:
    return round_to_integral(a, "rtz")


def round_even(a: Expr) -> Expr:
    return round_to_integral(a, "rtne")


def fma(a: Expr, b: Expr, c: Expr) -> Expr:
    return fp("fp_fma", a, b, c)


def at_least_single(a: Expr) -> Expr:
    return convert(a, F32) if a.type == F16 else a


def half(word: Expr) -> Expr:
    """The 16-bit float in the low bits."""
    return as_float(convert(word, U16))


def times_power_of_two(a: Expr, exponent: Expr) -> Expr:
    """Multiplies in three steps, as no one power of two spans the range of a float."""
    bias, bits = EXPONENT_BIAS[a.bit_size], Type("int", a.bit_size)
    reach = 2 * bias + FRACTION_BITS[a.bit_size] + 2
    whole = convert(clamp(convert(exponent, I32), -reach, reach), bits)
    third = whole / 3
    first, last = (as_float(part + bias << FRACTION_BITS[a.bit_size]) for part in (third, whole - 2 * third))
    return call("scalbn", a * first * first * last, a, exponent)


# Bits


@named
def popcount(a: Expr) -> Expr:
    return convert(total(unsigned(a) >> bit & 1 for bit in range(a.bit_size)), U32)


@named
def highest_set_bit(a: Expr) -> Expr:
    """-1 if there is none."""
    smeared = unsigned(a)
    for step in range(a.bit_size.bit_length() - 1):
        smeared |= smeared >> (1 << step)
    return signed(popcount(smeared)) - 1


@named
def trailing_zeros(a: Expr) -> Expr:
    return signed(popcount(~a & a - 1))


@named
def low_mask(count: Expr, type_: Type = U32) -> Expr:
    return ~(const(-1, type_) << count)


def low_bits(a: Expr, count: int) -> Expr:
    """The low bits as a number of their own, signed if `a` is."""
    spare = a.bit_size - count
    return call(f"{a.type.base}{count}", a << spare >> spare, a)


@named
def mul_high(a: Expr, b: Expr) -> Expr:
    wide = Type(a.type.base, max(2 * a.bit_size, 8))
    return convert(convert(a, wide) * convert(b, wide) >> a.bit_size, a.type)


def split(word: Expr, part: Type) -> list[Expr]:
    """The parts of a word, the lowest first."""
    offsets = range(0, word.bit_size, part.bit_size)
    return [convert(word >> offset if offset else word, part) for offset in offsets]


def join(parts: Iterable[Expr]) -> Expr:
    """A word from parts of one size, the lowest first. Formulas show them as one writes digits."""
    parts = list(parts)
    size = parts[0].bit_size
    word = Type("uint", size * len(parts))
    placed = (convert(unsigned(part), word) << size * position for position, part in enumerate(parts))
    return call("concat", any_of(placed), *reversed(parts))


def over_parts(
    name: str,
    combine: Callable[[Iterable[Expr]], Expr],
    operation: Callable[..., Expr],
    *words: tuple[Expr, Type],
) -> Expr:
    """Combines an operation on corresponding parts of words. Formulas show it once, for part `i`."""
    parts = [split(word, part) for word, part in words]
    samples = [call(f"{part}[i]", own[0], word) for (word, part), own in zip(words, parts, strict=True)]
    return call(name, combine(map(operation, *parts)), operation(*samples))
