"""What the `is_…` conditions promise about values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from nirls_ir.opinfo.versions import Version
from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import BOOL, F64, I64, U64, Expr, const, convert, eq, fp, ne
from nirls_passes.algebraic.expressions import Variable

_Predicate = Callable[[Expr], Expr]

STRUCTURAL_CONDITIONS = frozenset(
    (
        "is_not_const",
        "is_fmul",
        "is_not_fmul",
        "is_not_const_and_not_fsign",
        "is_created_as_float",
        "has_multiple_uses",
        "can_add_output_modifier",
        "cannot_add_output_modifier",
        "is_ubo_or_input",
        "needs_vs_trig_input_fixup",
        "is_used_once",
        "is_used_by_if",
        "is_not_used_by_if",
        "is_only_used_by_if",
        "is_not_used_in_single_if",
        "is_used_by_non_fsat",
        "is_used_by_non_ldc_nv",
        "is_only_used_by_fadd",
        "is_not_only_used_by_fadd",
        "is_only_used_by_iadd",
        "is_only_used_by_iand",
        "is_only_used_by_ior",
    )
)
"""They ask where a value comes from or goes to, and promise nothing about the value."""

# Each holds for NaN too, unless it is written with `a_number`.
_RANGES: dict[str, _Predicate] = {
    "lt_zero": lambda a: ~(a >= 0),
    "le_zero": lambda a: ~(a > 0),
    "not_positive": lambda a: ~(a > 0),
    "gt_zero": lambda a: ~(a <= 0),
    "ge_zero": lambda a: ~(a < 0),
    "not_negative": lambda a: ~(a < 0),
    "not_zero": lambda a: ne(a, 0),
    "ne_zero": lambda a: ne(a, 0),
    "zero_to_one": lambda a: ~((a < 0) | (a > 1)),
    "gt_0_and_lt_1": lambda a: ~((a <= 0) | (a >= 1)),
    "le_pos_one": lambda a: ~(a > 1),
    "ge_pos_one": lambda a: ~(a < 1),
}


def _and_a_number(predicate: _Predicate) -> _Predicate:
    return lambda a: ~f.isnan(a) & predicate(a)


_ON_FLOATS: dict[str, _Predicate] = {
    **{f"is_{name}": predicate for name, predicate in _RANGES.items()},
    **{f"is_a_number_{name}": _and_a_number(predicate) for name, predicate in _RANGES.items()},
    "is_a_number": lambda a: ~f.isnan(a),
    "is_nan": f.isnan,
    "is_finite": f.isfinite,
    "is_finite_not_zero": lambda a: f.isfinite(a) & ne(a, 0),
    "is_infinite": lambda a: eq(fp("fp_abs", a), math.inf),
    "is_integral": lambda a: ~(f.floor(a) < a),
    "is_negative_zero": lambda a: eq(a, 0) & f.signbit(a),
}


def _is_power_of_two(a: Expr) -> Expr:
    return (a > 0) & eq(a & a - 1, 0)


def _is_low_mask(a: Expr) -> Expr:
    return eq(a & a + 1, 0)


def _half(a: Expr, upper: bool) -> Expr:
    half = a.bit_size // 2
    return f.signed(a) >> half if upper else f.signed(a) << half >> half


def _is_below(limit: int) -> _Predicate:
    return lambda a: convert(f.unsigned(a), U64) < limit


def _is_multiple_of(factor: int) -> _Predicate:
    return lambda a: eq(a & factor - 1, 0)


_ON_INTEGERS: dict[str, _Predicate] = {
    "is_pos_power_of_two": _is_power_of_two,
    "is_neg_power_of_two": lambda a: _is_power_of_two(-f.signed(a)),
    "is_bitcount2": lambda a: _is_power_of_two(f.unsigned(a & a - 1)),
    "is_odd": lambda a: ne(a & 1, 0),
    "is_ult_32": _is_below(32),
    "is_ult_0xfffc07fc": _is_below(0xFFFC07FC),
    "is_first_5_bits_uge_2": lambda a: ne(a & 30, 0),
    "is_5lsb_not_zero": lambda a: ne(a & 31, 0),
    "is_not_uint_max": lambda a: ne(a, -1),
    "is_not_uint_zero": lambda a: ne(a, 0),
    "is_upper_half_zero": lambda a: eq(_half(a, upper=True), 0),
    "is_lower_half_zero": lambda a: eq(_half(a, upper=False), 0),
    "is_upper_half_negative_one": lambda a: eq(_half(a, upper=True), -1),
    "is_lower_half_negative_one": lambda a: eq(_half(a, upper=False), -1),
    "is_const_bitmask": lambda a: _is_low_mask(a) & ne(a, -1),
    "is_const_bfm": lambda a: _is_low_mask(a | a - 1) & ne(a, 0) & ne(a, -1),
    **{f"is_unsigned_multiple_of_{1 << power}": _is_multiple_of(1 << power) for power in range(1, 7)},
}

_SCALES_TO_16_BITS = {"is_16_bits": 1, "is_2x_16_bits": 2, "is_neg2x_16_bits": -2}
_ZERO_CHANNELS = {f"{letter}_is_zero": channel for channel, letter in enumerate("xyzw")}
_CONSTANT_RANGES_BEFORE_26 = ("is_zero_to_one", "is_gt_0_and_lt_1")


def assumption(variable: Variable, channels: Sequence[Expr], base: str, version: Version) -> Expr | None:
    """What its condition says of a variable that an opcode reads as `base`. None if it is unknown."""
    name, bit_size = variable.condition, channels[0].bit_size
    if (
        name is None
        or name in STRUCTURAL_CONDITIONS
        or (name == "is_not_const_zero" and not variable.is_constant)
    ):
        return const(True, BOOL)
    if name == "is_not_const_zero":
        return f.all_of(ne(f.as_float(a) if base == "float" else a, 0) for a in channels)
    typed = [f.signed(a) if base == "int" else a for a in channels]
    if name in _ON_INTEGERS:
        return f.all_of(map(_ON_INTEGERS[name], typed))
    if name in _SCALES_TO_16_BITS:
        # Mesa 26 no longer extends the constant's sign.
        wide = (convert(f.signed(a) if version < (26, 0) else a, I64) for a in channels)
        return f.all_of((a >= -0x8000) & (a <= 0xFFFF) for a in (a * _SCALES_TO_16_BITS[name] for a in wide))
    if version < (26, 0) and base in ("int", "uint"):
        floats = [convert(a, F64) for a in typed]
    elif bit_size >= 16:
        floats = [f.as_float(a) for a in channels]
    else:
        return None
    if version < (26, 0) and name in _CONSTANT_RANGES_BEFORE_26:
        name = name.replace("is_", "is_a_number_")
    if name == "is_any_comp_nan":
        return f.any_of(map(f.isnan, floats))
    if name in _ZERO_CHANNELS and _ZERO_CHANNELS[name] < len(floats):
        return eq(floats[_ZERO_CHANNELS[name]], 0)
    return f.all_of(map(_ON_FLOATS[name], floats)) if name in _ON_FLOATS else None
