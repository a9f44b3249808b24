"""IEEE 754 arithmetic where Python raises an exception, loses a zero's sign or rounds twice."""

import math
from collections.abc import Callable, Iterable, Sequence

from nirls_ir.run.channels import FLOATS

INF, NAN = math.inf, math.nan


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(INF, b)


def square_root(a: float) -> float:
    return math.sqrt(a) if a >= 0 else NAN


def exp2(a: float) -> float:
    return INF if a >= 1024 else math.exp2(a)


def log2(a: float) -> float:
    return math.log2(a) if a > 0 else -INF if a == 0 else NAN


def power(a: float, b: float) -> float:
    try:
        return math.pow(a, b)
    except (OverflowError, ValueError):
        if a < 0 and b % 1:
            return NAN
        return math.copysign(INF, a) if b % 2 == 1 else INF


def sine(a: float) -> float:
    return math.sin(a) if math.isfinite(a) else NAN


def cosine(a: float) -> float:
    return math.cos(a) if math.isfinite(a) else NAN


def _whole(to_integer: Callable[[float], int]) -> Callable[[float], float]:
    return lambda a: math.copysign(to_integer(a), a) if math.isfinite(a) else a


floor, ceil, trunc, round_even = _whole(math.floor), _whole(math.ceil), _whole(math.trunc), _whole(round)


def minimum(a: float, b: float) -> float:
    """A number wins over NaN, and -0 is below +0."""
    return a if a < b or b != b or (a == b and math.copysign(1, a) < 0) else b


def maximum(a: float, b: float) -> float:
    return -minimum(-a, -b)


def clamp(a: float, low: float, high: float) -> float:
    """NaN gives `low`."""
    return minimum(maximum(a, low), high)


def scale(a: float, exponent: int, bit_size: int) -> float:
    """`a` times a power of two. As in Mesa, any result that is not a normal number becomes zero."""
    layout = FLOATS[max(bit_size, 32)]
    try:
        result = layout.round(math.ldexp(a, exponent))
    except OverflowError:
        result = INF
    return result if layout.smallest_normal <= abs(result) < INF else math.copysign(0, a)


def ratio_for_rounding(numerator: int, denominator: int, bit_size: int) -> float:
    """A double that rounds to `bits` as the exact ratio would.

    Rounding to the nearest double first could land on a tie. Rounding to an odd double cannot.
    """
    try:
        nearest = numerator / denominator
    except OverflowError:
        return INF if numerator > 0 else -INF
    top, bottom = nearest.as_integer_ratio()
    error = numerator * bottom - top * denominator
    if bit_size == 64 or not error or FLOATS[64].encode(nearest) & 1:
        return nearest
    return math.nextafter(nearest, INF if error > 0 else -INF)


def fused_multiply_add(a: float, b: float, c: float, bit_size: int) -> float:
    product = a * b
    total = product + c
    if not (a and b and math.isfinite(a) and math.isfinite(b)):
        return total
    if not math.isfinite(c):
        return c
    # Below 64 bits the product is exact, and the sum usually is too.
    if bit_size < 64 and total - product == c and total - c == product:
        return total
    (an, ad), (bn, bd), (cn, cd) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
    return ratio_for_rounding(an * bn * cd + cn * ad * bd, ad * bd * cd, bit_size)


def round_directed(a: float, bit_size: int, toward: float) -> float:
    """Round to a float of `bits` that lies between `a` and `toward`."""
    layout = FLOATS[bit_size]
    word = layout.encode(a)
    nearest = layout.decode(word)
    if a != a or min(a, toward) <= nearest <= max(a, toward):
        return nearest
    return layout.decode(word - 1 if abs(nearest) > abs(a) else word + 1)


def step_rounding(bit_size: int) -> Callable[[float], float]:
    """How an opcode of several steps rounds between them: Mesa works 16-bit floats at 32 bits."""
    return FLOATS[max(bit_size, 32)].round


def add_in_order(terms: Iterable[float], bit_size: int) -> float:
    rounded = step_rounding(bit_size)
    total, *rest = map(rounded, terms)
    for term in rest:
        total = rounded(total + term)
    return total


def dot(a: Sequence[float], b: Sequence[float], bit_size: int) -> float:
    """Mesa adds the products from the last channel to the first."""
    return add_in_order([x * y for x, y in zip(a, b, strict=True)][::-1], bit_size)


def accumulate_products(a: Iterable[float], b: Iterable[float], total: float) -> float:
    for x, y in zip(a, b, strict=True):
        total = FLOATS[32].round(fused_multiply_add(x, y, total, 32))
    return total


def cube(direction: Sequence[float]) -> tuple[float, float, float, float]:
    """The face coordinates t and s, twice the major axis, and the face."""
    x, y, z = direction
    if abs(z) >= abs(x) and abs(z) >= abs(y):
        return (-y, x, 2 * z, 4) if z >= 0 else (-y, -x, 2 * z, 5)
    if abs(y) >= abs(x) and abs(y) >= abs(z):
        return (z, x, 2 * y, 2) if y >= 0 else (-z, x, 2 * y, 3)
    if abs(x) >= abs(y) and abs(x) >= abs(z):
        return (-y, -z, 2 * x, 0) if x >= 0 else (-y, z, 2 * x, 1)
    return 0, 0, 0, 0


def cube_face_coordinates(direction: Sequence[float]) -> tuple[float, float]:
    t, s, axis, _ = cube(direction)
    rounded = FLOATS[32].round
    inverse = rounded(divide(1, rounded(axis)))
    return rounded(s * inverse) + 0.5, rounded(t * inverse) + 0.5
