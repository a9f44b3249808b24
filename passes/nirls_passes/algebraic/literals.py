"""Works out the value of a Python expression that is written out in full. Nothing is run."""

from __future__ import annotations

import ast
import math
import operator
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from nirls_passes.algebraic.expressions import BARE_VARIABLES, RuleError

KNOWN_NAMES: dict[str, object] = {
    **{name: name for name in BARE_VARIABLES},
    **dict.fromkeys(("pi", "math.pi"), math.pi),
    **dict.fromkeys(("NAN", "nan", "math.nan"), math.nan),
    **dict.fromkeys(("inf", "math.inf"), math.inf),
    **{
        f"{module}TestStatus.{status}": status
        for module in ("", "nir_algebraic.")
        for status in ("PASS", "XFAIL", "UNSUPPORTED")
    },
}

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_LARGEST_EXPONENT = 1100
_LARGEST_OPERAND = 1 << 128
_LONGEST_STRING = 10_000


class NotLiteralError(RuleError):
    """The value is known only by running the code around it."""


class IgnoreExact(tuple[object, ...]):
    """The items of an `ignore_exact(…)`."""

    def __repr__(self) -> str:
        return f"ignore_exact{tuple(self)!r}"


def parse_python(text: str) -> ast.Module:
    """Raises SyntaxError for whatever Python cannot read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "it is nested too deeply") from None


def evaluate(node: ast.expr, names: Mapping[str, object] = KNOWN_NAMES) -> object:
    """Tuples, strings, numbers, arithmetic and `names`."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Tuple(items):
            return tuple(evaluate(item, names) for item in items)
        case ast.Name(name) if name in names:
            return names[name]
        case ast.Attribute() if ast.unparse(node) in names:
            return names[ast.unparse(node)]
        case ast.Call(ast.Name("ignore_exact") | ast.Attribute(attr="ignore_exact"), items, []):
            return IgnoreExact(evaluate(item, names) for item in items)
        case ast.Call(ast.Name("float"), [item], []):
            return _apply(node, float, evaluate(item, names))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _apply(node, _OPERATORS[type(op)], evaluate(operand, names))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            operands = evaluate(left, names), evaluate(right, names)
            if _is_bounded(op, *operands):
                return _apply(node, _OPERATORS[type(op)], *operands)
    raise NotLiteralError(f"the value of `{_quoted(node)}` is not written out")


def _is_bounded(op: ast.operator, left: object, right: object) -> bool:
    """Whether the result is sure to be small."""
    if isinstance(left, str) and isinstance(right, str):
        return isinstance(op, ast.Add) and len(left) + len(right) <= _LONGEST_STRING
    if not (isinstance(left, int | float) and isinstance(right, int | float)):
        return False
    if any(isinstance(operand, int) and abs(operand) > _LARGEST_OPERAND for operand in (left, right)):
        return False
    return not isinstance(op, ast.Pow | ast.LShift) or abs(right) <= _LARGEST_EXPONENT


def _apply(node: ast.expr, function: Callable[..., Any], *operands: object) -> object:
    try:
        return function(*operands)
    except (ArithmeticError, TypeError, ValueError) as error:
        raise RuleError(f"`{_quoted(node)}` has no value: {error}") from None


def _quoted(node: ast.expr) -> str:
    text = ast.unparse(node)
    return text if len(text) <= 40 else text[:37] + "..."
