"""Integer arithmetic, on whole words and on their parts."""

from collections.abc import Callable, Sequence

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import (
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Expr,
    Type,
    call,
    const,
    convert,
    eq,
    named,
    ne,
    select,
    undefined_if,
)
from nirls_ir.semantics.opcodes import Formula


def _is_indivisible(a: Expr, b: Expr) -> Expr:
    return eq(b, 0) | eq(a, f.lowest(a.type)) & eq(b, -1)


def _imod(a: Expr, b: Expr) -> Expr:
    rest = a % b
    return select(eq(b, 0), 0, select(ne(rest, 0) & (a ^ b < 0), rest + b, rest))


def _saturated(wrapped: Expr, overflows: Expr, a: Expr) -> Expr:
    """A signed sum or difference overflows toward the sign of its first operand."""
    return call(
        "saturate", select(overflows, select(a < 0, f.lowest(a.type), f.highest(a.type)), wrapped), wrapped
    )


def _iadd_sat(a: Expr, b: Expr) -> Expr:
    wrapped = a + b
    return _saturated(wrapped, (wrapped ^ a) & (wrapped ^ b) < 0, a)


def _isub_sat(a: Expr, b: Expr) -> Expr:
    wrapped = a - b
    return _saturated(wrapped, (wrapped ^ a) & (a ^ b) < 0, a)


def _uadd_sat(a: Expr, b: Expr) -> Expr:
    wrapped = a + b
    return call("saturate", select(wrapped < a, f.highest(a.type), wrapped), wrapped)


def _usub_sat(a: Expr, b: Expr) -> Expr:
    return select(a < b, 0, a - b)


def _median(a: Expr, b: Expr, c: Expr) -> Expr:
    return f.maximum(f.minimum(f.maximum(a, b), c), f.minimum(a, b))


def _mul24(a: Expr, b: Expr) -> Expr:
    return f.low_bits(a, 24) * f.low_bits(b, 24)


def _exceeds_24_bits(a: Expr, b: Expr) -> Expr:
    return ne(f.low_bits(a, 24), a) | ne(f.low_bits(b, 24), b)


def _shifted_index(index: Expr, count: Expr) -> Expr:
    return f.unsigned(convert(index, Type(index.type.base, 64)) << count)


def _with_shifted(combine: Callable[[Expr, Expr], Expr]) -> Formula:
    return lambda a, b, c, d: undefined_if(
        f.unsigned(d) >= f.size_of(d, f.unsigned(d).type), combine(a * b, c << d)
    )


_WHOLE_WORDS: dict[str, Formula] = {
    "iadd": lambda a, b: a + b,
    "iadd3": lambda a, b, c: a + b + c,
    "isub": lambda a, b: a - b,
    "imul": lambda a, b: a * b,
    "amul": lambda a, b: a * b,
    "imad": lambda a, b, c: a * b + c,
    "ineg": lambda a: -a,
    "iabs": lambda a: select(a < 0, -a, a),
    "isign": lambda a: select(a > 0, 1, select(a < 0, const(-1, a.type), 0)),
    "idiv": lambda a, b: select(_is_indivisible(a, b), 0, a / b),
    "udiv": lambda a, b: select(eq(b, 0), 0, a / b),
    "irem": lambda a, b: select(eq(b, 0), 0, a % b),
    "umod": lambda a, b: select(eq(b, 0), 0, a % b),
    "imod": _imod,
    "udiv_aligned_4": lambda a: undefined_if(ne(a & 3, 0), a >> 2 if a.bit_size > 1 else a),
    "iadd_sat": _iadd_sat,
    "isub_sat": _isub_sat,
    "uadd_sat": _uadd_sat,
    "usub_sat": _usub_sat,
    "uadd_carry": lambda a, b: a + b < a,
    "usub_borrow": lambda a, b: a < b,
    "uadd64_32": lambda a, b, c: f.split(f.join((a, b)) + convert(c, U64), U32),
    "umad64_32": lambda a, b, c, d: f.split(convert(a, U64) * convert(b, U64) + f.join((c, d)), U32),
    "uabs_isub": f.distance,
    "uabs_usub": f.distance,
    "imul_2x32_64": lambda a, b: convert(a, I64) * convert(b, I64),
    "umul_2x32_64": lambda a, b: convert(a, U64) * convert(b, U64),
    "umul_16x16": lambda a, b: f.low_bits(a, 16) * f.low_bits(b, 16),
    "imadsh_mix16": lambda a, b, c: ((a & 0xFFFF) * (b >> 16) << 16) + c,
    "imul24": _mul24,
    "umul24": lambda a, b: _mul24(f.unsigned(a), f.unsigned(b)),
    "imad24_ir3": lambda a, b, c: _mul24(a, b) + c,
    "umad24": lambda a, b, c: _mul24(a, b) + c,
    "umad24_relaxed": lambda a, b, c: undefined_if(_exceeds_24_bits(a, b), a * b + c),
    "imadshl_agx": _with_shifted(lambda product, shifted: product + shifted),
    "imsubshl_agx": _with_shifted(lambda product, shifted: product - shifted),
    "lea_nv": lambda a, b, c: a + (b << c % f.size_of(a)),
    "bounds_agx": lambda a, b, c: select(b <= c, a, 0),
}

_EITHER_SIGN: dict[str, Formula] = {
    "hadd": lambda a, b: (a & b) + ((a ^ b) >> 1),
    "rhadd": lambda a, b: (a | b) - ((a ^ b) >> 1),
    "min": f.minimum,
    "max": f.maximum,
    "mul_high": f.mul_high,
    "mul_32x16": lambda a, b: a * f.low_bits(b, 16),
    "mul24_relaxed": lambda a, b: undefined_if(_exceeds_24_bits(a, b), a * b),
    "lea_agx": lambda a, b, c: undefined_if(c >= 64, a + _shifted_index(b, c)),
}

_OF_THREE: dict[str, Formula] = {
    "min3": lambda a, b, c: f.minimum(a, f.minimum(b, c)),
    "max3": lambda a, b, c: f.maximum(a, f.maximum(b, c)),
    "med3": _median,
}


def _sum_of_parts(
    operation: Callable[[Expr, Expr], Expr], a: tuple[Expr, Type], b: tuple[Expr, Type], sum_type: Type
) -> Expr:
    def widened(x: Expr, y: Expr) -> Expr:
        return operation(call("", convert(x, sum_type), x), call("", convert(y, sum_type), y))

    return f.over_parts("sum", f.total, widened, a, b)


def _packed_dot(a: Expr, b: Expr, parts: tuple[Type, Type], sum_type: Type) -> Expr:
    return _sum_of_parts(lambda x, y: x * y, (a, parts[0]), (b, parts[1]), sum_type)


def _packed_dots(name: str, *parts: Type) -> dict[str, Formula]:
    pair = parts[0], parts[1]

    def signed_saturating(a: Expr, b: Expr, c: Expr) -> Expr:
        exact = _packed_dot(a, b, pair, I64) + call("", convert(c, I64), c)
        return call("saturate", convert(f.clamp(exact, -1 << 31, (1 << 31) - 1), I32), exact)

    def unsigned_saturating(a: Expr, b: Expr, c: Expr) -> Expr:
        result = _uadd_sat(_packed_dot(a, b, pair, U32), f.unsigned(c))
        # Four products of bytes always fit.
        return result if pair[0] == U8 else undefined_if(_packed_dot(a, b, pair, U64) > 0xFFFFFFFF, result)

    return {
        name: lambda a, b, c: _packed_dot(a, b, pair, c.type) + c,
        f"{name}_sat": signed_saturating if pair[0].base == "int" else unsigned_saturating,
    }


@named
def msad_4x8(a: Expr, b: Expr, c: Expr) -> Expr:
    return _sum_of_parts(lambda x, y: select(eq(x, 0), 0, f.distance(x, y)), (a, U8), (b, U8), U32) + c


def _mqsad(a: Expr, b: Sequence[Expr], c: Sequence[Expr]) -> list[Expr]:
    return [msad_4x8(a, convert(f.join(b) >> 8 * window, U32), c[window]) for window in range(4)]


def _bytewise(operation: Callable[[Expr, Expr], Expr]) -> Formula:
    return lambda a, b: f.over_parts("concat", f.join, operation, (a, U8), (b, U8))


_PARTS: dict[str, Formula] = {
    **_packed_dots("sdot_4x8_iadd", I8, I8),
    **_packed_dots("sudot_4x8_iadd", I8, U8),
    **_packed_dots("udot_4x8_uadd", U8, U8),
    **_packed_dots("sdot_2x16_iadd", I16, I16),
    **_packed_dots("udot_2x16_uadd", U16, U16),
    "sad_u8x4": lambda a, b, c: (
        convert(_sum_of_parts(f.distance, (convert(a, U32), U8), (convert(b, U32), U8), U32), c.type) + c
    ),
    "msad_4x8": lambda a, b, c: msad_4x8(a, b, c).operands[0],
    "mqsad_4x8": _mqsad,
    "usadd_4x8": _bytewise(_uadd_sat),
    "ussub_4x8": _bytewise(_usub_sat),
    "umin_4x8": _bytewise(f.minimum),
    "umax_4x8": _bytewise(f.maximum),
    "umul_unorm_4x8": _bytewise(lambda a, b: convert(convert(a, U16) * convert(b, U16) / 255, U8)),
}

FORMULAS = {
    **_WHOLE_WORDS,
    **_PARTS,
    **{sign + name: formula for name, formula in _EITHER_SIGN.items() for sign in "iu"},
    **{kind + name: formula for name, formula in _OF_THREE.items() for kind in "fiu"},
}
