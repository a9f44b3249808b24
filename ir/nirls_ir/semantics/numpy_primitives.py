"""Each primitive as a function on NumPy arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nirls_ir.semantics.expr import BOOL, QUIET_NAN, TRANSCENDENTALS, Expr, Rounding, Type

Array = NDArray[Any]
Function = Callable[..., Array]

_TOWARD = {"rtz": 0.0, "ru": math.inf, "rd": -math.inf}


def dtype_for(type_: Type) -> np.dtype[Any]:
    """A 1-bit integer takes a byte, and is 0 or 1, or 0 or -1 if it is signed."""
    return np.dtype(bool if type_ == BOOL else f"{type_.base}{max(type_.bit_size, 8)}")


def constant(node: Expr) -> Array:
    if node.is_float or node.type == BOOL:
        return np.array([[node.detail]]).astype(dtype_for(node.type))
    return _wrap(node.type, np.array([[node.detail % (1 << 64)]], np.uint64).astype(dtype_for(node.type)))


def _wrap(type_: Type, a: Array) -> Array:
    if type_.bit_size > 1 or type_ == BOOL:
        return a
    return -(a & 1) if type_.base == "int" else a & 1


def _narrow(a: Array, dtype: np.dtype[Any], rounding: Rounding | None) -> Array:
    nearest = a.astype(dtype)
    if rounding is None or rounding == "rtne":
        return nearest
    went_past = (
        abs(nearest) > abs(a) if rounding == "rtz" else nearest < a if rounding == "ru" else nearest > a
    )
    return np.where(went_past, np.nextafter(nearest, dtype.type(_TOWARD[rounding])), nearest)


def _exact_fma(a: float, b: float, c: float, toward_zero: bool) -> float:
    if not (a and b and math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        nearest = float(exact)
    except OverflowError:
        nearest = math.inf if exact > 0 else -math.inf
    return math.nextafter(nearest, 0) if toward_zero and abs(nearest) > abs(exact) else nearest


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum, and what rounding took from it."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _add_to_odd(a: Array, b: Array) -> Array:
    """An inexact sum gets an odd last bit, so that rounding it again cannot meet a false tie."""
    total, error = _two_sum(a, b)
    is_even = total.view(np.uint64) & 1 == 0
    return np.where(is_even & (abs(error) > 0), np.nextafter(total, np.copysign(np.inf, error)), total)


def _fma_of_doubles(a: Array, b: Array, c: Array, toward_zero: bool) -> Array:
    """Boldo and Melquiond's emulation, and fractions for the lanes in which it may overflow or underflow."""
    a, b, c = np.broadcast_arrays(a, b, c)
    a_high, b_high = (scaled - (scaled - x) for x in (a, b) for scaled in [x * (2.0**27 + 1)])
    a_low, b_low, product = a - a_high, b - b_high, a * b
    product_error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    total, sum_error = _two_sum(c, product)
    result = total + _add_to_odd(sum_error, product_error)
    hard = ~np.isfinite(result) | (abs(product) < 2.0**-900) | toward_zero
    lanes = zip(a[hard].tolist(), b[hard].tolist(), c[hard].tolist(), strict=True)
    result[hard] = [_exact_fma(*lane, toward_zero) for lane in lanes]
    return np.asarray(result)


def _fma(a: Array, b: Array, c: Array, rounding: Rounding | None) -> Array:
    if a.itemsize == 8:
        return _fma_of_doubles(a, b, c, rounding == "rtz")
    return _narrow(_add_to_odd(a.astype(np.float64) * b, c.astype(np.float64)), a.dtype, rounding)


def _mul_high_64(a: Array, b: Array) -> Array:
    a_low, b_low = (x & 0xFFFFFFFF for x in (a, b))
    a_high, b_high = a >> 32, b >> 32
    carry = (a_low * b_low).view(np.uint64) >> 32
    middle = a_high * b_low + carry.view(a.dtype)
    return np.asarray(a_high * b_high + (middle >> 32) + (a_low * b_high + (middle & 0xFFFFFFFF) >> 32))


def _in_double_precision(function: Function) -> Function:
    """NumPy's single-precision versions depend on the processor."""
    return lambda a, *others: function(a, *others, dtype=np.float64).astype(a.dtype)


def _with_quiet_nan(quiet_nan: Array, a: Array) -> Array:
    return np.where(a != a, quiet_nan, a.view(quiet_nan.dtype))


def _computes_nan(node: Expr) -> bool:
    """Whether a float may be a NaN of the processor's making, rather than a source's bits."""
    if node.op in ("fp_neg", "fp_abs", "select", "call"):
        return any(_computes_nan(operand) for operand in node.operands if operand.is_float)
    return node.op not in ("bitcast", "const")


_UFUNCS: dict[str, Function] = {
    name: function
    for function, names in (
        (np.add, "add fp_add"),
        (np.subtract, "sub fp_sub"),
        (np.multiply, "mul fp_mul"),
        (np.negative, "neg fp_neg"),
        (np.floor_divide, "udiv"),
        (np.fmod, "urem srem"),
        (np.left_shift, "shl"),
        (np.right_shift, "lshr ashr"),
        (np.bitwise_and, "and"),
        (np.bitwise_or, "or"),
        (np.bitwise_xor, "xor"),
        (np.invert, "not"),
        (np.less, "ult slt fp_lt"),
        (np.less_equal, "ule sle fp_le"),
        (np.greater, "ugt sgt fp_gt"),
        (np.greater_equal, "uge sge fp_ge"),
        (np.equal, "eq fp_eq"),
        (np.not_equal, "ne fp_ne"),
        (np.divide, "fp_div"),
        (np.absolute, "fp_abs"),
        (np.sqrt, "fp_sqrt"),
    )
    for name in names.split()
}
_UFUNCS["select"] = np.where
_UFUNCS["sdiv"] = lambda a, b: (a - np.fmod(a, b)) // b
_UFUNCS |= {name: _in_double_precision(getattr(np, name)) for name in TRANSCENDENTALS}

_ROUND_TO_INTEGRAL = {"rtne": np.rint, "rtz": np.trunc, "ru": np.ceil, "rd": np.floor}

_AS_FMA: dict[str, Callable[[Array, Array], tuple[Array, Array, Array]]] = {
    "fp_add": lambda a, b: (a, np.ones_like(a), b),
    "fp_sub": lambda a, b: (a, np.ones_like(a), -b),
    "fp_mul": lambda a, b: (a, b, -np.zeros_like(a)),
}


def shortcut(node: Expr) -> Function | None:
    """A function of a call's arguments that replaces its body."""
    if node.detail == "popcount":
        dtype = dtype_for(Type("uint", node.args[0].bit_size))
        return lambda a: np.bitwise_count(
            a.view(dtype) & 1 if node.args[0].bit_size == 1 else a.view(dtype)
        ).astype(np.uint32)
    return _mul_high_64 if node.detail == "mul_high" and node.bit_size == 64 else None


def primitive(node: Expr) -> Function:
    function = _unwrapped(node)
    if node.bit_size > 1 or node.type == BOOL or node.op in ("and", "or", "xor", "select"):
        return function
    if node.op == "bitcast" and node.args[0].type == BOOL and node.type.base == "uint":
        return function
    return lambda *args: _wrap(node.type, function(*args))


def _unwrapped(node: Expr) -> Function:
    dtype, rounding = dtype_for(node.type), node.detail
    match node.op:
        case "bitcast" if _computes_nan(node.args[0]) and node.args[0].is_float:
            return partial(_with_quiet_nan, np.array(QUIET_NAN[node.bit_size], dtype))
        case "bitcast":
            return methodcaller("view", dtype)
        case "resize" | "int_to_fp" | "fp_to_int":
            return methodcaller("astype", dtype)
        case "fp_to_fp":
            return partial(_narrow, dtype=dtype, rounding=rounding)
        case "fp_round":
            return _ROUND_TO_INTEGRAL[rounding]
        case "fp_fma":
            return partial(_fma, rounding=rounding)
        case op if rounding:
            return lambda a, b: _fma(*_AS_FMA[op](a, b), rounding)
    return _UFUNCS[node.op]
