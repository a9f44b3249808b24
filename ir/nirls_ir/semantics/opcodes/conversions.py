"""Conversions between number types, the small float formats included."""

import math
from collections.abc import Callable
from typing import NamedTuple

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import (
    F16,
    F32,
    F64,
    I32,
    U8,
    U16,
    U32,
    Expr,
    Rounding,
    Type,
    call,
    const,
    convert,
    eq,
    fp,
    named,
    rounded,
    select,
    undefined_if,
)
from nirls_ir.semantics.opcodes import VECTOR_SIZES, Formula, identity
from nirls_ir.semantics.opcodes.floats import accumulate_products, dot


def _bounds(type_: Type) -> tuple[int, int]:
    """The lowest integer of a type, and the one after its highest."""
    span = 1 << type_.bit_size
    return (-span // 2, span // 2) if type_.base == "int" else (0, span)


def _to_integer(a: Expr, type_: Type) -> Expr:
    a = f.at_least_single(a)
    low, limit = _bounds(type_)
    return undefined_if(~((a >= low) & (a < limit)), convert(a, type_))


def _to_integer_clamped(a: Expr, type_: Type) -> Expr:
    low, limit = _bounds(type_)
    return select(f.isnan(a), 0, convert(f.clamp(convert(a, F64), low, limit - 1), type_))


def _to_half(rounding: Rounding) -> Formula:
    return lambda a: rounded(convert(a, F16), rounding)


def _sized_conversions(suffix: str, size: int) -> dict[str, Formula]:
    formulas: dict[str, Formula] = dict.fromkeys(
        (kinds + suffix for kinds in ("i2i", "u2u", "f2f", "b2f", "b2i", "b2b", "i2b", "f2b")), identity
    )
    for type_ in (Type("int", size), Type("uint", size)):
        sign = type_.base[0]
        # Through 32 bits, which hold every integer that a 16-bit float does, for the rounding mode to apply.
        formulas[f"{sign}2f{suffix}"] = (lambda a: call("", convert(a, F32), a)) if size == 16 else identity
        formulas[f"f2{sign}{suffix}"] = lambda a, type_=type_: _to_integer(a, type_)
        formulas[f"f2{sign}{suffix}_sat"] = lambda a, type_=type_: _to_integer_clamped(a, type_)
    return formulas


@named
def from_bfloat16(a: Expr) -> Expr:
    return f.as_float(convert(f.unsigned(a), U32) << 16)


@named
def to_bfloat16(a: Expr) -> Expr:
    bits = f.unsigned(a)
    return convert(select(f.isnan(a), bits >> 16 | 0x40, bits + 0x7FFF + (bits >> 16 & 1) >> 16), U16)


def _bfloats(channels: list[Expr]) -> list[Expr]:
    return [from_bfloat16(channel) for channel in channels]


class SmallFloat(NamedTuple):
    """The magnitudes of a float format of under 16 bits."""

    fraction_bits: int
    bias: int
    largest: int
    """The code of the largest finite number."""

    def magnitude(self, code: Expr) -> Expr:
        """Moved into place as a 32-bit float, a code differs from its value only in the bias."""
        return f.as_float(code << 23 - self.fraction_bits) * 2.0 ** (127 - self.bias)

    def nearest_code(self, magnitude: Expr) -> Expr:
        """Above `largest` if it overflows."""
        dropped = 23 - self.fraction_bits
        bits = f.unsigned(magnitude) - (127 - self.bias << 23)
        normal = bits + ((1 << dropped - 1) - 1) + (bits >> dropped & 1) >> dropped
        denormal = convert(f.round_even(magnitude * 2.0 ** (self.bias - 1 + self.fraction_bits)), U32)
        return select(magnitude < 2.0 ** (1 - self.bias), denormal, normal)


class Float8(NamedTuple):
    name: str
    layout: SmallFloat
    has_infinity: bool
    nan: int

    def decode(self, a: Expr) -> Expr:
        code, largest = convert(a, U32) & 0x7F, self.layout.largest
        special = select(
            eq(code, largest + 1), const(math.inf if self.has_infinity else math.nan, F32), math.nan
        )
        magnitude = select(code > largest, special, self.layout.magnitude(code))
        return call(f"from_{self.name}", select(a >= 0x80, -magnitude, magnitude), a)

    def encode(self, a: Expr, saturate: bool = False) -> Expr:
        code, largest = self.layout.nearest_code(fp("fp_abs", a)), self.layout.largest
        with_sign = f.minimum(code, largest if saturate else largest + 1) | f.unsigned(a) >> 31 << 7
        is_nan = f.isnan(a) if saturate or self.has_infinity else f.isnan(a) | (code > largest)
        name = f"to_{self.name}{'_saturating' if saturate else ''}"
        return call(name, convert(select(is_nan, self.nan, with_sign), U8), a)


E4M3FN = Float8("e4m3fn", SmallFloat(fraction_bits=3, bias=7, largest=0x7E), has_infinity=False, nan=0xFF)
E5M2 = Float8("e5m2", SmallFloat(fraction_bits=2, bias=15, largest=0x7B), has_infinity=True, nan=0xFE)


def _float8_dot(first: Callable[[Expr], Expr], second: Callable[[Expr], Expr]) -> Formula:
    def formula(a: Expr, b: Expr, c: Expr) -> Expr:
        exact = accumulate_products([*map(first, f.split(a, U8))], [*map(second, f.split(b, U8))], c)
        return call(
            "", exact, c + f.over_parts("sum", f.total, lambda x, y: first(x) * second(y), (a, U8), (b, U8))
        )

    return formula


FORMULAS: dict[str, Formula] = {
    **{
        name: formula
        for size in (1, 8, 16, 32, 64)
        for name, formula in _sized_conversions(str(size), size).items()
    },
    **_sized_conversions("mp", 16),
    "f2f16_rtne": _to_half("rtne"),
    "f2f16_rtz": _to_half("rtz"),
    "f2f16_ru": _to_half("ru"),
    "f2f16_rd": _to_half("rd"),
    "f2i32_rtne": lambda a: _to_integer(f.round_even(a), I32),
    "f2u32_rtne": lambda a: _to_integer(f.round_even(a), U32),
    "bf2f": from_bfloat16,
    "f2bf": to_bfloat16,
    "bfmul": lambda a, b: to_bfloat16(from_bfloat16(a) * from_bfloat16(b)),
    "bffma": lambda a, b, c: to_bfloat16(f.fma(*_bfloats([a, b, c]))),
    "bfmul_mixed_intel": lambda a, b: to_bfloat16(from_bfloat16(a) * b),
    "bffma_mixed_intel": lambda a, b, c: to_bfloat16(f.fma(a, *_bfloats([b, c]))),
    **{f"bfdot{size}": lambda a, b: to_bfloat16(dot(_bfloats(a), _bfloats(b))) for size in VECTOR_SIZES},
    "bfdot2_fadd": lambda a, b, c: accumulate_products(_bfloats(a), _bfloats(b), c),
    "bfdot2_bfadd": lambda a, b, c: to_bfloat16(
        accumulate_products(_bfloats(a), _bfloats(b), from_bfloat16(c))
    ),
    "e4m3fn2f": E4M3FN.decode,
    "e5m22f": E5M2.decode,
    "f2e4m3fn": E4M3FN.encode,
    "f2e5m2": E5M2.encode,
    "f2e4m3fn_sat": lambda a: E4M3FN.encode(a, saturate=True),
    "f2e5m2_sat": lambda a: E5M2.encode(a, saturate=True),
    "f2e4m3fn_satfn": lambda a: select(eq(fp("fp_abs", a), math.inf), 0x7F, E4M3FN.encode(a, saturate=True)),
    "e4m3fn_dot4_fadd": _float8_dot(E4M3FN.decode, E4M3FN.decode),
    "e5m2_dot4_fadd": _float8_dot(E5M2.decode, E5M2.decode),
    "e4m3fn_e5m2_dot4_fadd": _float8_dot(E4M3FN.decode, E5M2.decode),
}
