"""Where a matched instruction promises nothing, although Mesa's constant evaluator gives a value."""

from __future__ import annotations

from collections.abc import Sequence

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import Expr, convert, eq, ne
from nirls_passes.algebraic.expressions import Expression

_WRAP_CONDITIONS = {"no_signed_wrap": f.signed, "no_unsigned_wrap": f.unsigned}

CONDITIONS_ON_WRAPPING = frozenset(_WRAP_CONDITIONS)


def outside_domain(node: Expression, sources: Sequence[Expr], is_approximate: bool) -> Expr | None:
    """For one channel of each source of a per-channel opcode."""
    if node.condition in _WRAP_CONDITIONS and node.opcode in ("iadd", "isub", "imul", "ishl"):
        return _wraps(node.opcode, *map(_WRAP_CONDITIONS[node.condition], sources))
    match node.opcode, sources:
        case "amul", [a, b]:
            # It computes an offset inside a variable.
            return _wraps("imul", a, b) | (f.signed(a * b) < 0)
        case "idiv", [a, b]:
            # The quotient overflows. Mesa folds it to 0, but lowers it to a negation.
            return eq(a, 1 << a.bit_size - 1) & eq(b, -1)
        case "ufind_msb_rev", [a] if a.bit_size != 32:
            # Mesa's evaluator counts from bit 31 at every size, and so finds nothing in a shorter value.
            return ne(a, 0)
        case "i2imp", [a]:
            # Medium precision may be 16 bits or 32, and the opcode serves both signs.
            return a > 0x7FFF
        case "fsign", [a]:
            return f.isnan(f.as_float(a))
        case "ldexp", [a, b]:
            # This and the next are as in GLSL and SPIR-V.
            scaled = convert(
                f.times_power_of_two(f.at_least_single(f.as_float(a)), f.signed(b)), f.as_float(a).type
            )
            return ~f.isfinite(scaled) if is_approximate else ~f.isfinite(scaled) & ~f.isnan(scaled)
        case "fpow", [a, b] if is_approximate:
            base, exponent = f.as_float(a), f.as_float(b)
            is_finite = f.isfinite(base) & f.isfinite(exponent)
            return ~is_finite | (base < 0) | eq(base, 0) & (exponent <= 0)
    return None


def _wraps(opcode: str, a: Expr, b: Expr) -> Expr:
    if opcode == "ishl":
        count = convert(b & a.bit_size - 1, a.type)
        return ne(a << count >> count, a)
    if opcode == "imul":
        return ne(f.mul_high(a, b), a * b >> a.bit_size - 1 if a.type.base == "int" else 0)
    return ((a + b < a) if opcode == "iadd" else (a - b > a)) ^ (b < 0)
