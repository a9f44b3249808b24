"""Which kinds of float a value may be, and what each operation makes of them.

The number line is cut at 0, ±1 and ±infinity. On each piece, every operation here is monotonic, so
its results lie between those for the ends of the pieces.
"""

import math
import operator
from collections.abc import Callable, Sequence
from enum import IntFlag
from functools import lru_cache, reduce
from itertools import product

from nirls_ir.constants import as_float, float_bits


class FloatClass(IntFlag):
    """A set. A value that may be denormal may be `ZERO` too, since a GPU may flush it."""

    NEG_INF = 1 << 0
    LT_NEG_ONE = 1 << 1
    NEG_ONE = 1 << 2
    NEG_FRACTION = 1 << 3
    ZERO = 1 << 4
    POS_FRACTION = 1 << 5
    POS_ONE = 1 << 6
    GT_POS_ONE = 1 << 7
    POS_INF = 1 << 8
    NAN = 1 << 9
    NON_INTEGRAL = 1 << 10

    NEGATIVE = NEG_INF | LT_NEG_ONE | NEG_ONE | NEG_FRACTION
    POSITIVE = POS_FRACTION | POS_ONE | GT_POS_ONE | POS_INF
    INFINITE = NEG_INF | POS_INF
    FRACTION = NEG_FRACTION | POS_FRACTION
    ORDERED = NEGATIVE | ZERO | POSITIVE
    UNKNOWN = ORDERED | NAN | NON_INTEGRAL


F = FloatClass
_NONE = F(0)
_UNIT = F.NEG_ONE | F.FRACTION | F.ZERO | F.POS_ONE | F.NON_INTEGRAL
_FORMATS = {16: (10, 15), 32: (23, 127), 64: (52, 1023)}  # bits of fraction, and the largest exponent


def _total(function: Callable[[float], float], at_zero: float | None = None) -> Callable[[float], float]:
    """It gives NaN or infinity where Python would raise."""

    def total(x: float) -> float:
        try:
            return at_zero if x == 0 and at_zero is not None else function(x)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.inf

    return total


def _rounding(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: float(function(x)) if math.isfinite(x) else x


def _reciprocal(x: float) -> float:
    return 1 / x if x else math.copysign(math.inf, x)


def _of_numbers(pick: Callable[[float, float], float]) -> Callable[[float, float], float]:
    return lambda x, y: y if math.isnan(x) else x if math.isnan(y) else pick(x, y)


_KEEP_INTEGERS: dict[str, Callable[..., float]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fmulz": lambda x, y: x * y if x and y else 0.0,
    "square": lambda x: x * x,
    "fneg": operator.neg,
    "fabs": abs,
    "fmin": _of_numbers(min),
    "fmax": _of_numbers(max),
    "fsat": lambda x: min(x, 1.0) if x > 0 else 0.0,
    "f2f": float,
}
_MAKE_INTEGERS = {
    "ffloor": _rounding(math.floor),
    "fceil": _rounding(math.ceil),
    "ftrunc": _rounding(math.trunc),
    "fround_even": _rounding(round),
}
# GPUs only approximate these, so a result next to ±1 may be ±1.
_APPROXIMATE: dict[str, Callable[..., float]] = {
    "frcp": _reciprocal,
    "fsqrt": _total(math.sqrt),
    "frsq": _total(lambda x: _reciprocal(math.sqrt(x))),
    "fexp2": _total(math.exp2),
    "flog2": _total(math.log2, at_zero=-math.inf),
}
_MONOTONIC = _KEEP_INTEGERS | _MAKE_INTEGERS | _APPROXIMATE
OPERATIONS = frozenset((*_MONOTONIC, "ffma", "ffmaz", "flrp", "fpow", "fsign", "ffract", "fsin", "fcos"))


def class_of(number: float, bit_size: int) -> FloatClass:
    if math.isnan(number):
        return F.NAN
    found = F(1 << _piece(number))
    if abs(number) < _smallest_normal(bit_size):
        found |= F.ZERO
    return found if math.isinf(number) or number.is_integer() else found | F.NON_INTEGRAL


@lru_cache(maxsize=4096)
def result_class(op: str, sources: tuple[FloatClass, ...], source_size: int, bit_size: int) -> FloatClass:
    """`op` is one of `OPERATIONS`."""

    def step(op: str, *sources: FloatClass) -> FloatClass:
        return result_class(op, sources, bit_size, bit_size)

    x = sources[0]
    nan = F.NAN if x & (F.NAN | F.INFINITE) else _NONE
    match op:
        case "ffma" | "ffmaz":
            return step("fadd", step("fmul" if op == "ffma" else "fmulz", x, sources[1]), sources[2])
        case "flrp":
            return _by_both_forms_of_lerp(step, *sources) | F.NAN
        case "fpow":
            return F.UNKNOWN if x & (F.NEGATIVE | F.ZERO) else F.UNKNOWN & ~F.NEGATIVE
        case "fsign":
            signs = {F.NEGATIVE: F.NEG_ONE, F.ZERO: F.ZERO, F.POSITIVE: F.POS_ONE}
            return union([sign for side, sign in signs.items() if x & (side | F.NAN)])
        case "ffract":
            return F.ZERO | nan | (_UNIT & ~F.NEGATIVE if x & F.NON_INTEGRAL else _NONE)
        case "fsin" | "fcos":
            return _UNIT | nan
    found = _between_ends(op, sources, source_size, bit_size)
    if op in _MAKE_INTEGERS or (op in _KEEP_INTEGERS and not union(sources) & F.NON_INTEGRAL):
        return found & ~F.FRACTION
    return found | F.NON_INTEGRAL if found & (F.FRACTION | F.LT_NEG_ONE | F.GT_POS_ONE) else found


def union(classes: Sequence[FloatClass]) -> FloatClass:
    return reduce(operator.or_, classes, _NONE)


def _by_both_forms_of_lerp(
    step: Callable[..., FloatClass], x: FloatClass, y: FloatClass, t: FloatClass
) -> FloatClass:
    blended = step("fadd", step("fmul", x, step("fsub", F.POS_ONE, t)), step("fmul", y, t))
    return blended | step("fadd", x, step("fmul", t, step("fsub", y, x)))


def _between_ends(op: str, sources: Sequence[FloatClass], source_size: int, bit_size: int) -> FloatClass:
    found = 0
    for pieces in product(*(_pieces(source, source_size) for source in sources)):
        results = [_MONOTONIC[op](*ends) for ends in product(*pieces)]
        if any(map(math.isnan, results)):
            found |= F.NAN
        numbers = [number for number in results if not math.isnan(number)]
        at = [_piece(each) for number in numbers for each in _roundings(number, bit_size, op in _APPROXIMATE)]
        if at:
            found |= (2 << max(at)) - (1 << min(at))
    return F(found)


def _roundings(number: float, bit_size: int, is_approximate: bool) -> list[float]:
    """What an exact result may become, under any rounding mode and with denormals flushed."""
    if abs(number) < _smallest_normal(bit_size):
        return [number, 0.0]
    if is_approximate and abs(abs(number) - 1) < 4 * 2.0 ** -_FORMATS[bit_size][0]:
        return [number, math.copysign(1, number)]
    try:
        return [number, as_float(float_bits(number, bit_size), bit_size) or 0.0]
    except OverflowError:
        return [number, math.copysign(math.inf, number)]


def _pieces(classes: FloatClass, bit_size: int) -> list[tuple[float, ...]]:
    """The ends of each."""
    fraction_bits, exponent = _FORMATS[bit_size]
    step = 2.0**-fraction_bits
    below_one, above_one = (_smallest_normal(bit_size), 1 - step / 2), (1 + step, (2 - step) * 2.0**exponent)
    if not classes & F.NON_INTEGRAL:
        above_one = (2.0, above_one[1])
    positive: list[tuple[float, ...]] = [below_one, (1.0,), above_one, (math.inf,)]
    negative = [tuple(-end for end in ends) for ends in reversed(positive)]
    line = enumerate([*negative, (0.0,), *positive, (math.nan,)])
    return [ends for at, ends in line if classes >> at & 1] + [(-0.0,)] * bool(classes & F.ZERO)


def _piece(number: float) -> int:
    """The position of its flag."""
    size = abs(number)
    from_zero = (size > 0) + (size >= 1) + (size > 1) + (size == math.inf)
    return 4 + from_zero if number > 0 else 4 - from_zero


def _smallest_normal(bit_size: int) -> float:
    return 2.0 ** (1 - _FORMATS[bit_size][1])


def describe(classes: FloatClass) -> str | None:
    """Such as `in [0, 1], never NaN`. None if nothing is known."""
    ordered, phrases = int(classes & F.ORDERED), []
    if not ordered:
        return "NaN"
    lows = ("[-∞", "(-∞", "[-1", "(-1", "[0", "(0", "[1", "(1", "[∞")
    highs = ("-∞]", "-1)", "-1]", "0)", "0]", "1)", "1]", "∞)", "∞]")
    first, last = (ordered & -ordered).bit_length() - 1, ordered.bit_length() - 1
    if classes & F.INFINITE != F.INFINITE:
        phrases.append(f"in {lows[first]}, {highs[last]}")
    if first < 4 < last and not classes & F.ZERO:
        phrases.append("never 0")
    if not classes & F.NON_INTEGRAL:
        phrases.append("integral")
    if phrases or not classes & F.NAN:
        phrases.append("or NaN" if classes & F.NAN else "never NaN")
    return ", ".join(phrases) or None
