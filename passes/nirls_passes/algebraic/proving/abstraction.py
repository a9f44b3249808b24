"""Translates expressions into z3 terms, bit by bit or with their costly arithmetic left unknown.

A multiplier or a float adder is thousands of gates, yet most rules that hold one only move it about.
Such a rule holds for any operation that obeys a few laws, and that is quickly shown.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import z3

from nirls_ir.semantics.expr import Expr, walk
from nirls_ir.semantics.symbolic import Encoder, Z3Term, as_bits, as_float

_COSTLY_ON_FLOATS = frozenset(("fp_add", "fp_sub", "fp_mul", "fp_div", "fp_fma", "fp_sqrt"))
_COSTLY_ON_BITS = frozenset(("mul", "udiv", "sdiv", "urem", "srem"))
_COMMUTATIVE = frozenset(("fp_add", "fp_mul", "fp_fma", "mul"))


def is_costly(node: Expr) -> bool:
    if node.op in _COSTLY_ON_BITS:
        return all(any(part.op == "input" for part in walk(arg)) for arg in node.args)
    return node.op in _COSTLY_ON_FLOATS


class BitEncoder(Encoder):
    def _translate(self, node: Expr) -> Z3Term:
        if node.op == "call" and node.detail == "is_same_float":
            # z3's own equality of floats is this one, and spares the detour through bits.
            a, b = (as_float(self(arg)) for arg in node.args)
            return a == b
        return super()._translate(node)


class AbstractEncoder(BitEncoder):
    """What cannot be satisfied together with `laws` cannot be with the true operations either."""

    def __init__(self, read: Callable[[Any], Z3Term], context: z3.Context) -> None:
        super().__init__(read, context)
        self.laws: list[Z3Term] = []
        self._uses: dict[object, list[tuple[list[Z3Term], Z3Term]]] = {}

    def _translate(self, node: Expr) -> Z3Term:
        if not is_costly(node):
            return super()._translate(node)
        if not node.is_float:
            return self._unknown(node.op, node, [as_bits(self(arg)) for arg in node.args])
        context, op = self.context, node.op
        args = [as_float(self(arg)) for arg in node.args]
        if op == "fp_sub":
            op, args[1] = "fp_add", z3.fpNeg(args[1], context)
        if op in ("fp_add", "fp_sqrt"):
            return self._unknown(op, node, args)
        # Rounding to nearest and toward zero are symmetric, so only the product of the signs counts.
        is_negative = z3.Xor(*(z3.fpIsNegative(factor, context) for factor in args[:2]))
        magnitudes = [z3.fpAbs(factor, context) for factor in args[:2]]
        if op == "fp_fma":
            return self._unknown(op, node, [*magnitudes, args[2], is_negative])
        magnitude = z3.fpAbs(self._unknown(op, node, magnitudes), context)
        return z3.If(is_negative, z3.fpNeg(magnitude, context), magnitude)

    def _unknown(self, op: str, node: Expr, args: list[Z3Term]) -> Z3Term:
        """Equal operands give equal results, and a NaN gives a NaN."""
        uses = self._uses.setdefault((op, node.bit_size, node.detail), [])
        orders = [args, [args[1], args[0], *args[2:]]] if op in _COMMUTATIVE else [args]
        for others, result in uses:
            if any(all(map(z3.eq, order, others)) for order in orders):
                return result
        result = z3.FreshConst(args[0].sort())
        self.laws += [
            z3.Implies(z3.And([a == b for a, b in zip(order, others, strict=True)]), result == other_result)
            for others, other_result in uses
            for order in orders
        ]
        if node.is_float:
            nans = [z3.fpIsNaN(arg, self.context) for arg in args if z3.is_fp(arg)]
            self.laws.append(z3.Implies(z3.Or(nans), z3.fpIsNaN(result, self.context)))
        uses.append((args, result))
        return result
