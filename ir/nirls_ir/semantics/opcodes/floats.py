"""Float arithmetic."""

import math
from collections.abc import Sequence

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import (
    EXPONENT_BIAS,
    F16,
    F32,
    F64,
    FRACTION_BITS,
    I32,
    Expr,
    call,
    const,
    convert,
    eq,
    fp,
    named,
    ne,
    round_to_integral,
    rounded,
    select,
)
from nirls_ir.semantics.opcodes import VECTOR_SIZES, Formula, identity


def _zero_factor(a: Expr, b: Expr) -> Expr:
    return eq(a, 0) | eq(b, 0)


def _fmulz(a: Expr, b: Expr) -> Expr:
    return select(_zero_factor(a, b), 0, a * b)


def dot(a: Sequence[Expr], b: Sequence[Expr]) -> Expr:
    """Mesa adds the products from the last channel to the first."""
    return f.total([x * y for x, y in zip(a, b, strict=True)][::-1])


def accumulate_products(a: Sequence[Expr], b: Sequence[Expr], total: Expr) -> Expr:
    for x, y in zip(a, b, strict=True):
        total = f.fma(x, y, total)
    return total


def _ldexp(a: Expr, b: Expr) -> Expr:
    scaled = f.times_power_of_two(a, b)
    return select(f.isnormal(scaled), scaled, f.signed_zero(a))


@named
def exponent(a: Expr) -> Expr:
    """`floor(log2(abs(a)))`, of a finite number other than zero."""
    fraction_bits = FRACTION_BITS[a.bit_size]
    tiny = ~f.isnormal(a)
    normal = fp("fp_abs", select(tiny, a * 2.0**fraction_bits, a))
    biased = convert(f.unsigned(normal) >> fraction_bits, I32)
    return select(tiny, biased - fraction_bits, biased) - EXPONENT_BIAS[a.bit_size]


def _frexp_exp(a: Expr) -> Expr:
    return select(f.isfinite(a) & ne(a, 0), exponent(a) + 1, 0)


def _in_turns(function: str, label: str, factor: float) -> Formula:
    """Mesa scales the angle in double precision, and takes the sine in single precision."""

    def formula(a: Expr) -> Expr:
        scale = const(factor, F64)
        angle = convert(scale * convert(a, F64), F32)
        return fp(function, call("", angle, call(label, const(factor, a.type)) * a))

    return formula


def _cube(direction: Sequence[Expr]) -> list[Expr]:
    """The face coordinates t and s, twice the major axis, and the face. A NaN gives zeros."""
    x, y, z = direction
    faces = [(x, (-y, -z), (-y, z)), (y, (z, x), (-z, x)), (z, (-y, x), (-y, -x))]
    result = [const(0, F32)] * 4
    for index, (axis, positive, negative) in enumerate(faces):
        is_major = f.all_of(fp("fp_abs", axis) >= fp("fp_abs", other) for other in direction)
        t, s = (select(axis >= 0, *sides) for sides in zip(positive, negative, strict=True))
        face = select(axis >= 0, const(2 * index, F32), 2 * index + 1)
        result = [select(is_major, *pair) for pair in zip((t, s, 2 * axis, face), result, strict=True)]
    t, s, twice_major, face = result
    return [call("t", t), call("s", s), call("twice_major_axis", twice_major), call("face", face)]


def _cube_face_coord(direction: Sequence[Expr]) -> list[Expr]:
    t, s, twice_major, _ = _cube(direction)
    return [coordinate * (1 / twice_major) + 0.5 for coordinate in (s, t)]


def _fdph(a: Sequence[Expr], b: Sequence[Expr]) -> Expr:
    return f.total(x * y for x, y in zip(a, b, strict=False)) + b[3]


ONE_STEP: dict[str, Formula] = {
    "fmov": identity,
    "fcanonicalize": identity,
    "fadd": lambda a, b: a + b,
    "fsub": lambda a, b: a - b,
    "fmul": lambda a, b: a * b,
    "fmulz": _fmulz,
    "fmul_rtz": lambda a, b: rounded(a * b, "rtz"),
    "fdiv": lambda a, b: a / b,
    "frcp": lambda a: 1 / a,
    "fsqrt": lambda a: fp("fp_sqrt", a),
    "fneg": lambda a: -a,
    "fabs": lambda a: fp("fp_abs", a),
    "fsign": lambda a: select(a > 0, 1, select(a < 0, -1, select(f.isnan(a), 0, a))),
    "fcopysign_pco": f.copysign,
    "fsat": lambda a: f.clamp(a, 0, 1),
    "fsat_signed": lambda a: f.clamp(a, -1, 1),
    "fclamp_pos": lambda a: f.maximum(a, 0),
    "fmin": f.minimum,
    "fmax": f.maximum,
    "ffloor": f.floor,
    "fceil": lambda a: round_to_integral(a, "ru"),
    "ftrunc": f.trunc,
    "fround_even": f.round_even,
    "ffract": lambda a: a - f.floor(a),
    "fquantize2f16": lambda a: select(
        fp("fp_abs", a) < call("0x1p-14", const(2.0**-14, a.type)),
        f.signed_zero(a),
        convert(convert(a, F16), a.type),
    ),
    "fisfinite": f.isfinite,
    "fisfinite32": f.isfinite,
    "fisnormal": f.isnormal,
    "fand": lambda a, b: ne(a, 0) & ne(b, 0),
    "for": lambda a, b: ne(a, 0) | ne(b, 0),
    "fxor": lambda a, b: ne(a, 0) ^ ne(b, 0),
    "fnot": lambda a: eq(a, 0),
    **{
        f"fnoise{results}_{sources}": lambda a, results=results: [const(0, F32)] * results
        for results in range(1, 5)
        for sources in range(1, 5)
    },
}

IN_SINGLE_PRECISION: dict[str, Formula] = {
    "ffma": f.fma,
    "ffma_weak": f.fma,
    "ffmaz": lambda a, b, c: select(_zero_factor(a, b), 0 + c, f.fma(a, b, c)),
    "fmod": lambda a, b: a - b * f.floor(a / b),
    "frem": lambda a, b: a - b * f.trunc(a / b),
    "flrp": lambda a, b, c: a * (1 - c) + b * c,
    "frsq": lambda a: 1 / fp("fp_sqrt", a),
    "fexp2": lambda a: fp("exp2", a),
    "flog2": lambda a: fp("log2", a),
    "fpow": lambda a, b: fp("pow", a, b),
    "fsin": lambda a: fp("sin", a),
    "fcos": lambda a: fp("cos", a),
    "fsin_normalized_2_pi": _in_turns("sin", "2 * pi", 6.2831853),
    "fcos_normalized_2_pi": _in_turns("cos", "2 * pi", 6.2831853),
    "fsin_mdg": _in_turns("sin", "pi", math.pi),
    "fcos_mdg": _in_turns("cos", "pi", math.pi),
    "fsin_agx": _in_turns("sin", "pi / 2", 6.2831853 / 4),
    "ldexp": _ldexp,
    "ldexp16_pan": _ldexp,
    "frexp_exp": _frexp_exp,
    "frexp_sig": lambda a: f.times_power_of_two(a, -call("frexp_exp", _frexp_exp(a), a)),
    **{f"fdot{size}{suffix}": dot for size in VECTOR_SIZES for suffix in ("", "_replicated")},
    "fdph": _fdph,
    "fdph_replicated": _fdph,
    **{f"fsum{size}": f.total for size in (2, 3, 4)},
    "f16dot2_fadd": lambda a, b, c: accumulate_products(a, b, convert(c, F32)),
    "cube_amd": _cube,
    "cube_face_coord": _cube_face_coord,
    "cube_face_index": lambda a: _cube(a)[3],
}
"""Mesa widens the 16-bit sources of these to 32 bits, and rounds to 16 bits once, at the end."""

FORMULAS = ONE_STEP | IN_SINGLE_PRECISION
