"""Opcodes that put several values into one word, or take them out."""

import math
from collections.abc import Callable

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import (
    F16,
    F32,
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    Expr,
    Type,
    call,
    const,
    convert,
    eq,
    rounded,
    select,
)
from nirls_ir.semantics.opcodes import Formula, identity
from nirls_ir.semantics.opcodes.conversions import SmallFloat

_Part = Callable[[Expr], Expr]


def _scale(part: Type) -> int:
    return (1 << part.bit_size - (part.base == "int")) - 1


def _to_normalized(part: Type) -> _Part:
    """To an snorm if `part` is signed, else to a unorm."""
    low = -1 if part.base == "int" else 0

    def encode(a: Expr) -> Expr:
        code = convert(f.round_even(f.clamp(convert(a, F32), low, 1) * _scale(part)), part)
        return call(f"to_{'s' if low else 'u'}norm{part.bit_size}", code, a)

    return encode


def _from_normalized(a: Expr) -> Expr:
    fraction = call("", convert(a, F32), a) / _scale(a.type)
    return f.maximum(fraction, -1) if a.type.base == "int" else fraction


def _to(type_: Type) -> _Part:
    return lambda a: convert(a, type_)


def _pack(part: _Part = identity) -> Formula:
    return lambda a: f.join(map(part, a))


def _pack_split(part: _Part = identity) -> Formula:
    return lambda *sources: f.join(map(part, sources))


def _unpack(type_: Type, part: _Part = identity) -> Formula:
    return lambda a: [part(bits) for bits in f.split(a, type_)]


def _unpack_one(type_: Type, position: int, part: _Part = identity) -> Formula:
    return lambda a: part(f.split(a, type_)[position])


def _half_unpacks(read: _Part) -> dict[str, Formula]:
    return {
        "unpack_half_2x16": _unpack(U16, read),
        "unpack_half_2x16_split_x": _unpack_one(U16, 0, read),
        "unpack_half_2x16_split_y": _unpack_one(U16, 1, read),
        "unpack_half_x_dxil": _unpack_one(U16, 0, read),
    }


FLUSHING_HALVES = _half_unpacks(lambda bits: f.flush_denormal(f.as_float(bits)))
"""These read 16-bit floats out of an integer, so flushing 16-bit denormals changes them."""


def _to_unsigned_float(bits: Expr, fraction_bits: int) -> Expr:
    """A 16-bit float as a channel of R11G11B10."""
    a, infinity = convert(f.as_float(bits), F32), 31 << fraction_bits
    finite = f.minimum(SmallFloat(fraction_bits, 15, infinity - 1).nearest_code(a), infinity - 1)
    code = select(f.isnan(a), infinity | 1, select(a > 0, select(eq(a, math.inf), infinity, finite), 0))
    return call(f"to_float{5 + fraction_bits}", code, f.as_float(bits))


def _r11g11b10(a: Expr, b: Expr) -> Expr:
    (red, green), (blue, _) = f.split(a, U16), f.split(b, U16)
    return _to_unsigned_float(red, 6) | _to_unsigned_float(green, 6) << 11 | _to_unsigned_float(blue, 5) << 22


def _halves_to_unorm(*scales: int) -> Formula:
    """V3D multiplies by a denormal, whose bits count in the same steps as the integer that is wanted."""

    def formula(a: Expr) -> Expr:
        halves = (
            f.clamp(call("", convert(f.as_float(bits), F32), f.as_float(bits)), 0, 1)
            for bits in f.split(a, U16)
        )
        return f.join(convert(f.round_even(x * scale), U16) for x, scale in zip(halves, scales, strict=True))

    return formula


def _halves_to_normalized(part: Type) -> Formula:
    encode = _to_normalized(part)
    return lambda a: f.join(convert(f.unsigned(encode(f.as_float(bits))), U16) for bits in f.split(a, U16))


_V3D: dict[str, Formula] = {
    "pack_2x32_to_2x16_v3d": _pack_split(_to(U16)),
    "pack_4x16_to_4x8_v3d": lambda a, b: f.join([*f.split(a, U8)[::2], *f.split(b, U8)[::2]]),
    "pack_32_to_r11g11b10_v3d": _r11g11b10,
    "pack_uint_32_to_r10g10b10a2_v3d": lambda a, b: (
        a & 0x3FF | (a >> 16 & 0x3FF) << 10 | (b & 0x3FF) << 20 | b >> 16 << 30
    ),
    "pack_2x16_to_unorm_2x8_v3d": _halves_to_normalized(U8),
    "pack_2x16_to_snorm_2x8_v3d": _halves_to_normalized(I8),
    "pack_2x16_to_unorm_2x10_v3d": _halves_to_unorm(1023, 1023),
    "pack_2x16_to_unorm_10_2_v3d": _halves_to_unorm(1023, 3),
    "f2unorm_16_v3d": lambda a: _to_normalized(U16)(f.as_float(a)),
    "f2snorm_16_v3d": lambda a: f.unsigned(_to_normalized(I16)(f.as_float(a))),
    "unorm2f_16_v3d": lambda a: f.unsigned(convert(a, F32) * (const(1, F32) / 65535)),
    "snorm2f_16_v3d": lambda a: f.unsigned(
        f.maximum(convert(convert(a, I32), F32) * (const(1, F32) / 32767), -1)
    ),
}

FORMULAS: dict[str, Formula] = {
    **dict.fromkeys(
        ("pack_32_2x16", "pack_32_4x8", "pack_64_2x32", "pack_64_4x16", "pack_double_2x32_dxil"), _pack()
    ),
    **dict.fromkeys(("pack_32_2x16_split", "pack_32_4x8_split", "pack_64_2x32_split"), _pack_split()),
    "pack_uvec2_to_uint": _pack(_to(U16)),
    "pack_uvec4_to_uint": _pack(_to(U8)),
    "pack_uint_2x16": _pack(lambda a: convert(f.minimum(a, 0xFFFF), U16)),
    "pack_sint_2x16": _pack(lambda a: convert(f.clamp(a, -32768, 32767), I16)),
    "pack_half_2x16": _pack(_to(F16)),
    "pack_half_2x16_split": _pack_split(_to(F16)),
    "pack_half_2x16_rtz_split": _pack_split(lambda a: rounded(convert(a, F16), "rtz")),
    "pack_unorm_2x16": _pack(_to_normalized(U16)),
    "pack_snorm_2x16": _pack(_to_normalized(I16)),
    "pack_unorm_4x8": _pack(_to_normalized(U8)),
    "pack_snorm_4x8": _pack(_to_normalized(I8)),
    "unpack_32_2x16": _unpack(U16),
    "unpack_32_4x8": _unpack(U8),
    "unpack_64_2x32": _unpack(U32),
    "unpack_64_4x16": _unpack(U16),
    "unpack_double_2x32_dxil": _unpack(U32),
    "unpack_32_2x16_split_x": _unpack_one(U16, 0),
    "unpack_32_2x16_split_y": _unpack_one(U16, 1),
    "unpack_64_2x32_split_x": _unpack_one(U32, 0),
    "unpack_64_2x32_split_y": _unpack_one(U32, 1),
    "unpack_unorm_2x16": _unpack(U16, _from_normalized),
    "unpack_snorm_2x16": _unpack(I16, _from_normalized),
    "unpack_unorm_4x8": _unpack(U8, _from_normalized),
    "unpack_snorm_4x8": _unpack(I8, _from_normalized),
    **_half_unpacks(f.as_float),
    **{f"{name}_flush_to_zero": formula for name, formula in FLUSHING_HALVES.items()},
    **_V3D,
}
