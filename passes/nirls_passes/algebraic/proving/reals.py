"""Translates expressions into z3 terms in which floats are real numbers and nothing is rounded."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import z3

from nirls_ir.constants import as_float
from nirls_ir.semantics.expr import TRANSCENDENTALS, Expr
from nirls_ir.semantics.symbolic import Encoder, Z3Term, as_bits, as_bool


class NotRealError(Exception):
    """The expression looks at a float's bits, or holds an infinity or a NaN."""


def _floor(a: Z3Term) -> Z3Term:
    return z3.ToReal(z3.ToInt(a))


def _round_even(a: Z3Term) -> Z3Term:
    up = _floor(a + 0.5)
    return z3.If(up == a + 0.5, 2 * _floor(up / 2), up)


_ROUND_TO_INTEGRAL: dict[str, Callable[[Z3Term], Z3Term]] = {
    "rd": _floor,
    "ru": lambda a: -_floor(-a),
    "rtz": lambda a: z3.If(a < 0, -_floor(-a), _floor(a)),
    "rtne": _round_even,
}
_OPERATIONS: dict[str, Callable[..., Z3Term]] = {
    "fp_add": operator.add,
    "fp_sub": operator.sub,
    "fp_mul": operator.mul,
    "fp_div": operator.truediv,
    "fp_fma": lambda a, b, c: a * b + c,
    "fp_neg": operator.neg,
    "fp_abs": z3.Abs,
    "fp_to_fp": lambda a: a,
    "fp_lt": operator.lt,
    "fp_le": operator.le,
    "fp_gt": operator.gt,
    "fp_ge": operator.ge,
    "fp_eq": operator.eq,
    "fp_ne": operator.ne,
}
_DOMAINS: dict[str, Callable[..., Z3Term]] = {
    "fp_div": lambda _, b: b != 0,
    "fp_sqrt": lambda a: a >= 0,
    "log2": lambda a: a > 0,
}


class RealEncoder(Encoder):
    def __init__(self, read: Callable[[Any], Z3Term], context: z3.Context) -> None:
        super().__init__(read, context)
        self.definitions: list[Z3Term] = []
        """Of the symbols that stand for square roots."""
        self._has_value: dict[Expr, Z3Term] = {}

    def _translate(self, node: Expr) -> Z3Term:
        if node.op == "call" and (special := self._call(node)) is not None:
            return special
        if node.op in ("call", "bitcast", "input", "const"):
            return super()._translate(node)
        args = [self(arg) for arg in node.args]
        if node.op in ("select", "eq", "ne") and any(map(z3.is_real, args)):
            a, b = map(self._real, args[-2:])
            return (
                z3.If(as_bool(args[0]), a, b) if node.op == "select" else _OPERATIONS[f"fp_{node.op}"](a, b)
            )
        if node.op == "int_to_fp":
            return z3.ToReal(z3.BV2Int(self._bits(args[0]), node.args[0].type.base == "int"))
        if node.op.startswith("fp_") or node.op in TRANSCENDENTALS:
            return self._on_reals(node, [self._real(arg) for arg in args])
        if any(map(z3.is_real, args)):
            raise NotRealError
        return super()._translate(node)

    def _call(self, node: Expr) -> Z3Term | None:
        match node.detail, node.args:
            case "isfinite", [a]:
                return self._is_real_number(a)
            case "is_close", [a, b]:
                return z3.And(self._is_real_number(b), self._real(self(a)) == self._real(self(b)))
            case "signbit", [a]:
                return self._real(self(a)) < 0
            case "flush_denormal", [a]:
                return self(a)
        return None

    def _on_reals(self, node: Expr, args: list[Z3Term]) -> Z3Term:
        if node.op == "fp_round":
            return _ROUND_TO_INTEGRAL[node.detail](*args)
        if node.op == "fp_to_int":
            return z3.Int2BV(z3.ToInt(_ROUND_TO_INTEGRAL["rtz"](*args)), node.bit_size)
        if node.op in _OPERATIONS:
            return _OPERATIONS[node.op](*args)
        result = z3.Function(node.op, *[z3.RealSort(self.context)] * (len(args) + 1))(*args)
        if node.op == "fp_sqrt":
            self.definitions.append(z3.Implies(args[0] >= 0, z3.And(result >= 0, result * result == args[0])))
        return result

    def _is_real_number(self, node: Expr) -> Z3Term:
        """Whether nothing on the way to the value divides by zero or leaves a function's domain."""
        if node not in self._has_value:
            parts = [self._is_real_number(operand) for operand in node.operands]
            if node.op == "select":
                parts[1:] = [z3.If(as_bool(self(node.args[0])), *parts[1:])]
            if node.op in _DOMAINS:
                parts.append(_DOMAINS[node.op](*(self._real(self(arg)) for arg in node.args)))
            parts = [part for part in parts if not z3.is_true(part)]
            self._has_value[node] = z3.And(parts) if parts else z3.BoolVal(True, self.context)
        return self._has_value[node]

    def _real(self, term: Z3Term) -> Z3Term:
        """Bits have a real value only if they are constants, or a choice of constants."""
        if z3.is_real(term):
            return term
        if z3.is_app_of(term, z3.Z3_OP_ITE):
            return z3.If(term.arg(0), self._real(term.arg(1)), self._real(term.arg(2)))
        number = as_float(term.as_long(), term.size()) if z3.is_bv_value(term) else None
        if number is None or not math.isfinite(number):
            raise NotRealError
        return z3.RealVal(Fraction(number), self.context)

    def _bits(self, term: Z3Term) -> Z3Term:
        if z3.is_real(term):
            raise NotRealError
        return as_bits(term)
