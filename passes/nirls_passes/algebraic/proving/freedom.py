"""How far a rule's two sides may differ."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.semantics import functions as f
from nirls_ir.semantics.definition import FloatMode
from nirls_ir.semantics.expr import F32, F64, U16, Expr, call, convert, eq, fp
from nirls_ir.semantics.opcodes.conversions import E4M3FN, E5M2, from_bfloat16
from nirls_passes.algebraic.expressions import Constant, Expression, Value, expressions, nodes
from nirls_passes.algebraic.options import ALWAYS, OptionCondition
from nirls_passes.algebraic.rules import Rule

_MEDIUM_PRECISION = ("f2fmp", "i2fmp", "u2fmp")
_PACKS = ("pack_32_2x16", "pack_32_2x16_split")
_HALF_PACKS = ("pack_half_2x16", "pack_half_2x16_split", "pack_half_2x16_rtz_split")
_USED_BITS = {"only_lower_8_bits_used": 0xFF, "only_lower_16_bits_used": 0xFFFF}
_USED_AS_FLOAT = ("is_only_used_as_float", "is_only_used_as_float_nsz", "r300_is_only_used_as_float")

_SMALL_FLOAT_RESULTS: dict[str, Callable[[Expr], Expr]] = {
    **dict.fromkeys(("f2bf", "bfmul", "bffma", "bfmul_mixed_intel", "bffma_mixed_intel"), from_bfloat16),
    **dict.fromkeys(("f2e4m3fn", "f2e4m3fn_sat", "f2e4m3fn_satfn"), E4M3FN.decode),
    **dict.fromkeys(("f2e5m2", "f2e5m2_sat"), E5M2.decode),
}

CONDITIONS_ON_USES = frozenset((*_USED_BITS, *_USED_AS_FLOAT, "xz_components_unused"))

_ReadFloats = Callable[[Expr], list[Expr]]


class Freedom(NamedTuple):
    is_inexact: bool
    """Marked `~` or `contract`, or of medium precision: it need hold only over the reals."""
    is_lowering: bool
    """It is on floats, and depends on an option or is a driver's: it may lose precision and a zero's sign."""
    is_drivers: bool
    """It serves one back end, which may have no NaN, or define what NIR leaves undefined."""
    mode: FloatMode

    @classmethod
    def of(cls, rule: Rule, pass_name: str | None, opinfo: OpInfo) -> Freedom:
        is_inexact = any(
            node.inexact or "contract" in node.flags or node.opcode in _MEDIUM_PRECISION
            for node in expressions(rule.search)
        )
        mode = FloatMode(
            *(_required_sizes(rule.condition, name) for name in ("denorm_flush_to_zero", "rounding_mode_rtz"))
        )
        is_drivers = pass_name is not None and not pass_name.startswith("nir_")
        is_lowering = (is_drivers or rule.condition != ALWAYS) and _has_floats(rule.search, opinfo)
        return cls(is_inexact, is_lowering, is_drivers, mode)


def _has_floats(search: Expression, opinfo: OpInfo) -> bool:
    read = (type_.base for node in expressions(search) for type_ in node.signature(opinfo).input_types)
    return "float" in read or any(floats_in(node, opinfo) for node in nodes(search))


def has_free_zeros(node: Expression) -> bool:
    """NIR only prefers that `fsign` keep the sign of a zero."""
    return "nsz" in node.flags or node.opcode == "fsign"


def required_atoms(condition: OptionCondition) -> dict[str, bool]:
    """The atoms that must be true, or false, for the condition to hold."""
    return {
        atom: value
        for atom in condition.atoms()
        for value in (True, False)
        if condition.holds({atom: not value}.get) is False
    }


def _required_sizes(condition: OptionCondition, mode: str) -> frozenset[int]:
    atoms = (atom for atom, value in required_atoms(condition).items() if value)
    return frozenset(
        int(found[1]) for atom in atoms if (found := re.fullmatch(rf"nir_is_{mode}\(.*, ?(\d\d)\)", atom))
    )


def moves_sources(node: Expression, opinfo: OpInfo) -> tuple[Value, ...]:
    """The sources whose bits it hands on untouched."""
    opcode = node.signature(opinfo)
    if opcode.is_move or opcode.is_vec:
        return node.sources
    return node.sources[1:] if opcode.is_select else ()


def floats_in(value: Value, opinfo: OpInfo) -> _ReadFloats | None:
    """How to read the floats that a value's bits hold. None if it holds none."""
    if isinstance(value, Constant) and isinstance(value.value, float):
        return _as_one_float
    if not isinstance(value, Expression):
        return None
    if value.signature(opinfo).output_type.base == "float" or value.condition in _USED_AS_FLOAT:
        return _as_one_float
    if decode := _SMALL_FLOAT_RESULTS.get(value.opcode):
        return lambda bits: [decode(bits)]
    packs_halves = value.opcode in _PACKS and any(floats_in(each, opinfo) for each in value.sources)
    if packs_halves or value.opcode in _HALF_PACKS:
        return lambda bits: [f.as_float(half) for half in f.split(bits, U16)]
    return next(filter(None, (floats_in(source, opinfo) for source in moves_sources(value, opinfo))), None)


def _as_one_float(bits: Expr) -> list[Expr]:
    return [f.as_float(bits)] if bits.bit_size >= 16 else []


class Comparison(NamedTuple):
    """When a channel of the replacement is as good as that of the search expression."""

    read_floats: _ReadFloats | None
    ignores_sign_of_zero: bool
    root_condition: str | None

    @classmethod
    def of(cls, rule: Rule, freedom: Freedom, opinfo: OpInfo) -> Comparison:
        root = rule.search
        is_float = root.signature(opinfo).output_type.base == "float"
        ignores_sign = (
            freedom.is_lowering
            or root.condition == "is_only_used_as_float_nsz"
            or (is_float and has_free_zeros(root))
        )
        return cls(floats_in(root, opinfo) or floats_in(rule.replace, opinfo), ignores_sign, root.condition)

    def is_used(self, channel: int) -> bool:
        return self.root_condition != "xz_components_unused" or channel not in (0, 2)

    def agree(self, before: Expr, after: Expr, tolerance: float = 0) -> Expr:
        if self.root_condition in _USED_BITS:
            return eq((before ^ after) & _USED_BITS[self.root_condition], 0)
        if self.read_floats is None or not self.read_floats(before):
            return eq(before, after)
        pairs = zip(self.read_floats(before), self.read_floats(after), strict=True)
        return f.all_of(_is_close(a, b, tolerance) if tolerance else self._is_same(a, b) for a, b in pairs)

    def _is_same(self, a: Expr, b: Expr) -> Expr:
        both_nan = f.isnan(a) & f.isnan(b)
        if self.ignores_sign_of_zero:
            return eq(a, b) | both_nan
        return call("is_same_float", eq(f.unsigned(a), f.unsigned(b)) | both_nan, a, b)


def _is_close(a: Expr, b: Expr, tolerance: float) -> Expr:
    """The tolerance is relative, and absolute below 1. What is not a real number has no wrong result."""
    x, y = (convert(each, F64 if each.type == F64 else F32) for each in (a, b))
    return ~f.isfinite(a) | call("is_close", fp("fp_abs", x - y) <= (fp("fp_abs", x) + 1) * tolerance, a, b)
