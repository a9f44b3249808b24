"""The meaning of each ALU opcode, as a formula.

A formula gets its sources decoded as the opcode's signature says: a float, a signed or unsigned
integer or a bool, or a list of them for a source wider than one channel. `kernels` wraps or rounds
what it returns. A formula whose first parameter is `n` also gets the instruction's size in bits.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from nirls_ir.constants import as_signed
from nirls_ir.run.channels import FLOATS, UNDEFINED, mask
from nirls_ir.run.meaning import floats as f
from nirls_ir.run.meaning import integers as i
from nirls_ir.run.meaning.formats import (
    E4M3FN,
    E5M2,
    from_bfloat,
    from_snorm,
    from_unorm,
    to_bfloat,
    to_snorm,
    to_unorm,
)

Formula = Callable[..., Any]

_HALF, _SINGLE = FLOATS[16], FLOATS[32]
_WIDTHS = (2, 3, 4, 5, 8, 16)
_BOOLEAN_SIZES = ("", "8", "16", "32")


def _same(a: Any) -> Any:
    return a


def _remainder(whole: Callable[[float], float]) -> Formula:
    def formula(n: int, a: float, b: float) -> float:
        rounded = f.step_rounding(n)
        return a - rounded(b * whole(rounded(f.divide(a, b))))

    return formula


def _flushed_half(word: int) -> float:
    return _HALF.decode(_HALF.flush(word))


_FLOAT: dict[str, Formula] = {
    "fadd": lambda a, b: a + b,
    "fsub": lambda a, b: a - b,
    "fmul": lambda a, b: a * b,
    "fmulz": lambda a, b: a * b if a and b else 0.0,
    "fmul_rtz": lambda a, b: f.round_directed(a * b, 32, toward=0),
    "ffma": lambda n, a, b, c: f.fused_multiply_add(a, b, c, n),
    "ffmaz": lambda a, b, c: f.fused_multiply_add(a, b, c, 32) if a and b else 0.0 + c,
    "fdiv": f.divide,
    "fmod": _remainder(f.floor),
    "frem": _remainder(f.trunc),
    "flrp": lambda n, a, b, c: f.add_in_order((a * f.step_rounding(n)(1 - c), b * c), n),
    "fsign": lambda a: 0.0 if a != a else a and math.copysign(1, a),
    "fsat": lambda a: f.clamp(a, 0.0, 1.0),
    "fsat_signed": lambda a: f.clamp(a, -1.0, 1.0),
    "fclamp_pos": lambda a: f.maximum(a, 0.0),
    "fmin": f.minimum,
    "fmax": f.maximum,
    "fmin3": lambda a, b, c: f.minimum(a, f.minimum(b, c)),
    "fmax3": lambda a, b, c: f.maximum(a, f.maximum(b, c)),
    "fmed3": lambda a, b, c: f.maximum(f.minimum(f.maximum(a, b), c), f.minimum(a, b)),
    "fcanonicalize": _same,
    "fcopysign_pco": math.copysign,
    "ffloor": f.floor,
    "fceil": f.ceil,
    "ftrunc": f.trunc,
    "fround_even": f.round_even,
    "ffract": lambda a: a - f.floor(a),
    "fquantize2f16": lambda a: math.copysign(0, a) if abs(a) < _HALF.smallest_normal else _HALF.round(a),
    "frcp": lambda a: f.divide(1, a),
    "fsqrt": f.square_root,
    "frsq": lambda n, a: f.divide(1, f.step_rounding(n)(f.square_root(a))),
    "fexp2": f.exp2,
    "flog2": f.log2,
    "fpow": f.power,
    "fsin": f.sine,
    "fcos": f.cosine,
    "fsin_normalized_2_pi": lambda a: f.sine(_SINGLE.round(6.2831853 * a)),
    "fcos_normalized_2_pi": lambda a: f.cosine(_SINGLE.round(6.2831853 * a)),
    "fsin_mdg": lambda a: f.sine(_SINGLE.round(math.pi * a)),
    "fcos_mdg": lambda a: f.cosine(_SINGLE.round(math.pi * a)),
    "fsin_agx": lambda a: f.sine(_SINGLE.round(6.2831853 / 4 * a)),
    "ldexp": lambda n, a, b: f.scale(a, b, n),
    "ldexp16_pan": lambda a, b: f.scale(a, b, 16),
    "frexp_sig": lambda a: math.frexp(a)[0],
    "frexp_exp": lambda a: math.frexp(a)[1],
    "fisfinite": math.isfinite,
    "fisfinite32": math.isfinite,
    "fisnormal": lambda n, a: FLOATS[n].smallest_normal <= abs(a) < math.inf,
    "fand": lambda a, b: float(bool(a and b)),
    "for": lambda a, b: float(bool(a or b)),
    "fxor": lambda a, b: float(bool(a) != bool(b)),
    "fnot": lambda a: float(not a),
    **{f"fdot{w}{copies}": lambda n, a, b: f.dot(a, b, n) for w in _WIDTHS for copies in ("", "_replicated")},
    **dict.fromkeys(
        ("fdph", "fdph_replicated"), lambda n, a, b: f.add_in_order(map(operator.mul, [*a, 1.0], b), n)
    ),
    **{f"fsum{w}": lambda n, a: f.add_in_order(a, n) for w in (2, 3, 4)},
    "f16dot2_fadd": lambda a, b, c: f.accumulate_products(a, b, _SINGLE.round(c)),
    "cube_amd": f.cube,
    "cube_face_coord": f.cube_face_coordinates,
    "cube_face_index": lambda a: f.cube(a)[3],
}

ON_BITS: dict[str, Formula] = {
    "fmov": _same,
    "fneg": lambda n, a: a ^ 1 << n - 1,
    "fabs": lambda n, a: a & mask(n - 1),
}
"""Float opcodes that touch at most the sign. They get and give bits, so that a NaN keeps its payload."""

_INTEGER: dict[str, Formula] = {
    "iadd": lambda a, b: a + b,
    "iadd3": lambda a, b, c: a + b + c,
    "isub": lambda a, b: a - b,
    "imul": lambda a, b: a * b,
    "amul": lambda a, b: a * b,
    "imad": lambda a, b, c: a * b + c,
    "ineg": lambda a: -a,
    "iabs": abs,
    "isign": lambda a: (a > 0) - (a < 0),
    "idiv": lambda n, a, b: 0 if b == 0 or (b == -1 and a == -1 << n - 1) else i.quotient(a, b),
    "udiv": lambda a, b: b and a // b,
    "irem": lambda a, b: b and a - b * i.quotient(a, b),
    "imod": lambda a, b: b and a % b,
    "umod": lambda a, b: b and a % b,
    "udiv_aligned_4": lambda a: UNDEFINED if a % 4 else a // 4,
    "iadd_sat": lambda n, a, b: i.saturate_signed(a + b, n),
    "isub_sat": lambda n, a, b: i.saturate_signed(a - b, n),
    "uadd_sat": lambda n, a, b: i.saturate_unsigned(a + b, n),
    "usub_sat": lambda n, a, b: i.saturate_unsigned(a - b, n),
    "uadd_carry": lambda n, a, b: a + b >> n,
    "usub_borrow": lambda a, b: a < b,
    "uadd64_32": lambda a, b, c: i.split((b << 32 | a) + c, 2, 32),
    "umad64_32": lambda a, b, c, d: i.split(a * b + (d << 32 | c), 2, 32),
    "uabs_isub": lambda a, b: abs(a - b),
    "uabs_usub": lambda a, b: abs(a - b),
    **{f"{sign}hadd": lambda a, b: a + b >> 1 for sign in "iu"},
    **{f"{sign}rhadd": lambda a, b: a + b + 1 >> 1 for sign in "iu"},
    **{f"{sign}min{count}": min for sign in "iu" for count in ("", "3")},
    **{f"{sign}max{count}": max for sign in "iu" for count in ("", "3")},
    **{f"{sign}med3": lambda a, b, c: sorted((a, b, c))[1] for sign in "iu"},
    **{f"{sign}mul_high": lambda n, a, b: a * b >> n for sign in "iu"},
    **{f"{sign}mul_2x32_64": lambda a, b: a * b for sign in "iu"},
    "imul_32x16": lambda a, b: a * as_signed(b, 16),
    "umul_32x16": lambda a, b: a * (b & 0xFFFF),
    "umul_16x16": lambda a, b: (a & 0xFFFF) * (b & 0xFFFF),
    "imadsh_mix16": lambda a, b, c: ((a & 0xFFFF) * (b >> 16) << 16) + c,
    "imul24": lambda a, b: as_signed(a, 24) * as_signed(b, 24),
    "umul24": lambda a, b: (a & mask(24)) * (b & mask(24)),
    "imad24_ir3": lambda a, b, c: as_signed(a, 24) * as_signed(b, 24) + c,
    "umad24": lambda a, b, c: (a & mask(24)) * (b & mask(24)) + c,
    "imul24_relaxed": lambda a, b: a * b if (a, b) == (as_signed(a, 24), as_signed(b, 24)) else UNDEFINED,
    "umul24_relaxed": lambda a, b: UNDEFINED if (a | b) >> 24 else a * b,
    "umad24_relaxed": lambda a, b, c: UNDEFINED if (a | b) >> 24 else a * b + c,
    **{f"{sign}lea_agx": lambda a, b, c: a + (b << c) if c < 64 else UNDEFINED for sign in "iu"},
    "lea_nv": lambda n, a, b, c: a + (b << c % n),
    "bounds_agx": lambda a, b, c: a if b <= c else 0,
}


def _packed_dot(a: list[int], b: list[int]) -> int:
    return sum(map(operator.mul, a, b))


_PACKED: dict[str, Formula] = {
    "sdot_4x8_iadd": lambda a, b, c: _packed_dot(i.split_signed(a, 4, 8), i.split_signed(b, 4, 8)) + c,
    "udot_4x8_uadd": lambda a, b, c: _packed_dot(i.split(a, 4, 8), i.split(b, 4, 8)) + c,
    "sudot_4x8_iadd": lambda a, b, c: _packed_dot(i.split_signed(a, 4, 8), i.split(b, 4, 8)) + c,
    "sdot_2x16_iadd": lambda a, b, c: _packed_dot(i.split_signed(a, 2, 16), i.split_signed(b, 2, 16)) + c,
    "udot_2x16_uadd": lambda a, b, c: _packed_dot(i.split(a, 2, 16), i.split(b, 2, 16)) + c,
    "sdot_4x8_iadd_sat": lambda a, b, c: i.saturate_signed(_PACKED["sdot_4x8_iadd"](a, b, c), 32),
    "sudot_4x8_iadd_sat": lambda a, b, c: i.saturate_signed(_PACKED["sudot_4x8_iadd"](a, b, c), 32),
    "sdot_2x16_iadd_sat": lambda a, b, c: i.saturate_signed(_PACKED["sdot_2x16_iadd"](a, b, c), 32),
    "udot_4x8_uadd_sat": lambda a, b, c: i.saturate_unsigned(
        _PACKED["udot_4x8_uadd"](a, b, c & mask(32)), 32
    ),
    "udot_2x16_uadd_sat": lambda a, b, c: (
        UNDEFINED
        if (dot := _PACKED["udot_2x16_uadd"](a, b, 0)) >> 32
        else min(dot + (c & mask(32)), mask(32))
    ),
    "sad_u8x4": lambda a, b, c: i.byte_distance(a, b, skip_zeros=False) + c,
    "msad_4x8": lambda a, b, c: i.byte_distance(a, b, skip_zeros=True) + c,
    "mqsad_4x8": lambda a, b, c: [_PACKED["msad_4x8"](a, i.join(b, 32) >> 8 * k, c[k]) for k in range(4)],
    "usadd_4x8": i.bytewise(lambda a, b: min(a + b, 255)),
    "ussub_4x8": i.bytewise(lambda a, b: max(a - b, 0)),
    "umin_4x8": i.bytewise(min),
    "umax_4x8": i.bytewise(max),
    "umul_unorm_4x8": i.bytewise(lambda a, b: a * b // 255),
}

_BITS: dict[str, Formula] = {
    "mov": _same,
    "imov": _same,
    **{f"vec{w}": lambda *channels: channels for w in _WIDTHS},
    "iand": lambda a, b: a & b,
    "ior": lambda a, b: a | b,
    "ixor": lambda a, b: a ^ b,
    "inot": lambda a: ~a,
    "ishl": lambda n, a, b: a << b % n,
    "ishr": lambda n, a, b: a >> b % n,
    "ushr": lambda n, a, b: a >> b % n,
    "urol": lambda n, a, b: a << b % n | a >> -b % n,
    "uror": lambda n, a, b: a >> b % n | a << -b % n,
    "shfr": lambda a, b, c: (a << 32 | b) >> c % 32,
    "alignbyte_amd": lambda a, b, c: (a << 32 | b) >> c % 4 * 8,
    "shlg_ir3": lambda n, a, b, c: a << b % n | c,
    "shrg_ir3": lambda n, a, b, c: a >> b % n | c,
    "shlm_ir3": lambda n, a, b, c: a << b % n & c,
    "shrm_ir3": lambda n, a, b, c: a >> b % n & c,
    "andg_ir3": lambda a, b, c: a & b | c,
    "bit_count": lambda a: a.bit_count(),
    "bitfield_reverse": lambda n, a: int(f"{a:0{n}b}"[::-1], 2),
    "find_lsb": i.lowest_bit,
    "ufind_msb": i.highest_bit,
    "ifind_msb": i.highest_bit,
    "ufind_msb_rev": lambda n, a: i.from_top(i.highest_bit(a & mask(32))) if n >= 32 else -1,
    "ifind_msb_rev": lambda a: i.from_top(i.highest_bit(as_signed(a, 32))),
    "uclz": lambda a: 32 - a.bit_length(),
    "bfm": lambda a, b: mask(a % 32) << b % 32,
    "bfi": lambda a, b, c: i.select_bits(a, b << i.lowest_bit(a), c) if a else c,
    "bitfield_select": i.select_bits,
    "bitfield_insert": i.insert_field,
    "ubfe": lambda a, b, c: i.field(a, b % 32, c % 32, is_signed=False),
    "ibfe": lambda a, b, c: i.field(a, b % 32, c % 32, is_signed=True),
    "ubitfield_extract": lambda n, a, b, c: i.checked_field(a, b, c, n, is_signed=False),
    "ibitfield_extract": lambda n, a, b, c: i.checked_field(a, b, c, n, is_signed=True),
    "extract_u8": lambda n, a, b: i.checked_field(a, 8 * b, 8, n, is_signed=False),
    "extract_i8": lambda n, a, b: i.checked_field(a, 8 * b, 8, n, is_signed=True),
    "extract_u16": lambda n, a, b: i.checked_field(a, 16 * b, min(16, n), n, is_signed=False),
    "extract_i16": lambda n, a, b: i.checked_field(a, 16 * b, min(16, n), n, is_signed=True),
    "insert_u8": lambda n, a, b: (a & 0xFF) << 8 * b if 8 * b < n else UNDEFINED,
    "insert_u16": lambda n, a, b: (a & 0xFFFF) << 16 * b if 16 * b < n else UNDEFINED,
    "interleave": lambda a, b: i.spread_bits(a) | i.spread_bits(b) << 1,
}

_RELATIONS: dict[str, Formula] = {
    **{f"{kind}lt": operator.lt for kind in "fiu"},
    **{f"{kind}ge": operator.ge for kind in "fiu"},
    "feq": operator.eq,
    "ieq": operator.eq,
    "fneu": operator.ne,
    "ine": operator.ne,
    "fltu": lambda a, b: not a >= b,
    "fgeu": lambda a, b: not a < b,
    "fequ": lambda a, b: not (a < b or a > b),
    "fneo": lambda a, b: a < b or a > b,
    "ford": lambda a, b: a == a and b == b,
    "funord": lambda a, b: a != a or b != b,
    "bitz": lambda n, a, b: not a >> b % n & 1,
    "bitnz": lambda n, a, b: a >> b % n & 1,
}


def _all_equal(a: list[float], b: list[float]) -> bool:
    return all(map(operator.eq, a, b))


def _any_unequal(a: list[float], b: list[float]) -> bool:
    return any(map(operator.ne, a, b))


_COMPARISONS: dict[str, Formula] = {
    **{name + size: formula for name, formula in _RELATIONS.items() for size in _BOOLEAN_SIZES},
    **{f"b{size}all_{kind}equal{w}": _all_equal for size in _BOOLEAN_SIZES for kind in "fi" for w in _WIDTHS},
    **{
        f"b{size}any_{kind}nequal{w}": _any_unequal
        for size in _BOOLEAN_SIZES
        for kind in "fi"
        for w in _WIDTHS
    },
    **{f"fall_equal{w}": _all_equal for w in _WIDTHS},
    **{f"fany_nequal{w}": _any_unequal for w in _WIDTHS},
    "slt": operator.lt,
    "sge": operator.ge,
    "seq": operator.eq,
    "sne": operator.ne,
}

SELECTIONS: dict[str, Formula] = {
    **{f"b{size}csel": _same for size in _BOOLEAN_SIZES},
    "b32fcsel_mdg": _same,
    "fcsel": lambda a: a != 0,
    "fcsel_gt": lambda a: a > 0,
    "fcsel_ge": lambda a: a >= 0,
    "icsel_eqz": lambda a: a == 0,
    "i32csel_gt": lambda a: a > 0,
    "i32csel_ge": lambda a: a >= 0,
}
"""The condition on the first source that picks the second, not the third. The other may be undefined."""


def _truncate(low: int, limit: int) -> Formula:
    return lambda a: int(a) if low <= a < limit else UNDEFINED


def _truncate_clamped(low: int, limit: int) -> Formula:
    return lambda a: int(f.clamp(a, low, limit - 1)) if a == a else 0


def _conversions() -> dict[str, Formula]:
    table: dict[str, Formula] = {}
    for size in ("1", "8", "16", "32", "64", "mp"):
        bit_size = 16 if size == "mp" else int(size)
        table |= {
            f"{kinds}{size}": _same for kinds in ("i2i", "u2u", "f2f", "b2f", "b2i", "b2b", "i2b", "f2b")
        }
        for sign, low, limit in (("i", -1 << bit_size - 1, 1 << bit_size - 1), ("u", 0, 1 << bit_size)):
            table[f"{sign}2f{size}"] = lambda a, bit_size=bit_size: f.ratio_for_rounding(a, 1, bit_size)
            table[f"f2{sign}{size}"] = _truncate(low, limit)
            table[f"f2{sign}{size}_sat"] = _truncate_clamped(low, limit)
    return table


def _float8_dot(first: Callable[[int], float], second: Callable[[int], float]) -> Formula:
    return lambda a, b, c: f.accumulate_products(
        map(first, i.split(a, 4, 8)), map(second, i.split(b, 4, 8)), c
    )


_FORMATS: dict[str, Formula] = {
    "f2f16_rtne": _same,
    "f2f16_rtz": lambda a: f.round_directed(a, 16, toward=0),
    "f2f16_ru": lambda a: f.round_directed(a, 16, toward=math.inf),
    "f2f16_rd": lambda a: f.round_directed(a, 16, toward=-math.inf),
    "f2i32_rtne": lambda a: _truncate(-1 << 31, 1 << 31)(f.round_even(a)),
    "pack_32_2x16": lambda a: i.join(a, 16),
    "pack_32_4x8": lambda a: i.join(a, 8),
    "pack_64_2x32": lambda a: i.join(a, 32),
    "pack_64_4x16": lambda a: i.join(a, 16),
    "pack_double_2x32_dxil": lambda a: i.join(a, 32),
    "pack_uvec2_to_uint": lambda a: i.join(a, 16),
    "pack_uvec4_to_uint": lambda a: i.join(a, 8),
    "pack_32_2x16_split": lambda a, b: i.join((a, b), 16),
    "pack_32_4x8_split": lambda a, b, c, d: i.join((a, b, c, d), 8),
    "pack_64_2x32_split": lambda a, b: i.join((a, b), 32),
    "pack_2x32_to_2x16_v3d": lambda a, b: i.join((a, b), 16),
    "pack_uint_2x16": lambda a: i.join((i.saturate_unsigned(x, 16) for x in a), 16),
    "pack_sint_2x16": lambda a: i.join((i.saturate_signed(x, 16) for x in a), 16),
    "pack_half_2x16": lambda a: i.join(map(_HALF.encode, a), 16),
    "pack_half_2x16_split": lambda a, b: i.join(map(_HALF.encode, (a, b)), 16),
    "pack_half_2x16_rtz_split": lambda a, b: i.join(
        (_HALF.encode(f.round_directed(x, 16, 0)) for x in (a, b)), 16
    ),
    "pack_unorm_2x16": lambda a: i.join((to_unorm(x, 16) for x in a), 16),
    "pack_snorm_2x16": lambda a: i.join((to_snorm(x, 16) for x in a), 16),
    "pack_unorm_4x8": lambda a: i.join((to_unorm(x, 8) for x in a), 8),
    "pack_snorm_4x8": lambda a: i.join((to_snorm(x, 8) for x in a), 8),
    "unpack_32_2x16": lambda a: i.split(a, 2, 16),
    "unpack_32_4x8": lambda a: i.split(a, 4, 8),
    "unpack_64_2x32": lambda a: i.split(a, 2, 32),
    "unpack_64_4x16": lambda a: i.split(a, 4, 16),
    "unpack_double_2x32_dxil": lambda a: i.split(a, 2, 32),
    "unpack_32_2x16_split_x": _same,
    "unpack_32_2x16_split_y": lambda a: a >> 16,
    "unpack_64_2x32_split_x": _same,
    "unpack_64_2x32_split_y": lambda a: a >> 32,
    "unpack_half_2x16": lambda a: [_HALF.decode(x) for x in i.split(a, 2, 16)],
    "unpack_half_2x16_split_x": lambda a: _HALF.decode(a & 0xFFFF),
    "unpack_half_2x16_split_y": lambda a: _HALF.decode(a >> 16),
    "unpack_half_x_dxil": lambda a: _HALF.decode(a & 0xFFFF),
    "unpack_half_2x16_flush_to_zero": lambda a: [_flushed_half(x) for x in i.split(a, 2, 16)],
    "unpack_half_2x16_split_x_flush_to_zero": lambda a: _flushed_half(a & 0xFFFF),
    "unpack_half_2x16_split_y_flush_to_zero": lambda a: _flushed_half(a >> 16),
    "unpack_unorm_2x16": lambda a: [from_unorm(x, 16) for x in i.split(a, 2, 16)],
    "unpack_snorm_2x16": lambda a: [from_snorm(x, 16) for x in i.split(a, 2, 16)],
    "unpack_unorm_4x8": lambda a: [from_unorm(x, 8) for x in i.split(a, 4, 8)],
    "unpack_snorm_4x8": lambda a: [from_snorm(x, 8) for x in i.split(a, 4, 8)],
    "bf2f": from_bfloat,
    "f2bf": to_bfloat,
    "bfmul": lambda a, b: to_bfloat(from_bfloat(a) * from_bfloat(b)),
    "bffma": lambda a, b, c: to_bfloat(
        f.accumulate_products([from_bfloat(a)], [from_bfloat(b)], from_bfloat(c))
    ),
    **{
        f"bfdot{w}": lambda a, b: to_bfloat(f.dot([*map(from_bfloat, a)], [*map(from_bfloat, b)], 32))
        for w in _WIDTHS
    },
    "bfdot2_fadd": lambda a, b, c: f.accumulate_products(map(from_bfloat, a), map(from_bfloat, b), c),
    "bfdot2_bfadd": lambda a, b, c: to_bfloat(_FORMATS["bfdot2_fadd"](a, b, from_bfloat(c))),
    "e4m3fn2f": E4M3FN.decode,
    "e5m22f": E5M2.decode,
    "f2e4m3fn": E4M3FN.encode,
    "f2e5m2": E5M2.encode,
    "f2e4m3fn_sat": lambda a: E4M3FN.encode(a, saturate=True),
    "f2e5m2_sat": lambda a: E5M2.encode(a, saturate=True),
    "f2e4m3fn_satfn": lambda a: 0x7F if math.isinf(a) else E4M3FN.encode(a, saturate=True),
    "e4m3fn_dot4_fadd": _float8_dot(E4M3FN.decode, E4M3FN.decode),
    "e5m2_dot4_fadd": _float8_dot(E5M2.decode, E5M2.decode),
    "e4m3fn_e5m2_dot4_fadd": _float8_dot(E4M3FN.decode, E5M2.decode),
}

FORMULAS = _FLOAT | _INTEGER | _PACKED | _BITS | _COMPARISONS | _conversions() | _FORMATS
