"""Prints an opcode's definition, with C's operators and precedence."""

from __future__ import annotations

from typing import NamedTuple

from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.semantics.definition import define
from nirls_ir.semantics.expr import BOOL, OPERATORS, Expr

_SYMBOLS = {primitive: symbol for symbol, primitives in OPERATORS.items() for primitive in primitives}
_ON_BOOLEANS = {"&": "&&", "|": "||", "^": "!="}
_LEVELS = ("?", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "prefix", "atom")
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
_BITWISE = ("|", "^", "&", "<<", ">>")
_FUNCTIONS = {"fp_abs": "abs", "fp_sqrt": "sqrt", "fp_fma": "fma"}
_ROUND_TO_INTEGRAL = {"rtne": "round_even", "rtz": "trunc", "ru": "ceil", "rd": "floor"}
_LONGEST_CHAIN = 5


class _Printed(NamedTuple):
    text: str
    outermost: str = "atom"

    def inside(self, symbol: str, on_the_right: bool = False) -> str:
        """Brackets also go where few readers remember C's precedence."""
        binds_less = _PRECEDENCE[self.outermost] < _PRECEDENCE[symbol] + on_the_right
        is_unclear = symbol in _BITWISE and self.outermost not in (symbol, "prefix", "atom")
        return f"({self.text})" if binds_less or is_unclear else self.text


def formula(opcode: Opcode) -> str:
    """Over the sources `a`, `b`, `c` and so on; `N` is the size in bits. Empty if it is not modelled."""
    # A conversion to its source's own size would show nothing.
    definition = define(opcode, 64 if opcode.is_conversion and opcode.output_type.bit_size == 32 else 32)
    if definition is None:
        return ""
    channels = [
        _print(value.args[0] if _changes_sign_only(value) else value).text for value in definition.values
    ]
    return channels[0] if len(set(channels)) == 1 else f"({', '.join(channels)})"


def _print(node: Expr) -> _Printed:
    op, args = node.op, node.args
    if op == "const":
        return _Printed(_number(node))
    if op == "select":
        return _choice(*map(_print, args))
    if op == "call":
        return _call(node)
    if _changes_sign_only(node):
        return _function(node.type.base, *args)
    if op == "bitcast":
        return _function("as_float" if node.is_float else "bits", *args)
    if op in ("neg", "fp_neg", "not"):
        symbol = "-" if op != "not" else "!" if node.type == BOOL else "~"
        return _Printed(symbol + _print(args[0]).inside("prefix"), "prefix")
    if op == "fp_round":
        return _function(_ROUND_TO_INTEGRAL[node.detail], *args)
    if op in _SYMBOLS:
        printed = _infix(node)
        return _Printed(f"{node.detail}({printed.text})") if node.detail else printed
    if op in ("resize", "int_to_fp", "fp_to_int", "fp_to_fp"):
        return _function(f"{node.type}_{node.detail}" if node.detail else str(node.type), *args)
    return _function(_FUNCTIONS.get(op, op), *args)


def _changes_sign_only(node: Expr) -> bool:
    return node.op == "bitcast" and not node.is_float and not node.args[0].is_float


def _number(node: Expr) -> str:
    is_mask = not node.is_float and node.detail > 64 and node.detail & node.detail + 1 == 0
    return hex(node.detail) if is_mask else str(node.detail)


def _choice(condition: _Printed, if_true: _Printed, if_false: _Printed) -> _Printed:
    return _Printed(f"{condition.inside('||')} ? {if_true.inside('||')} : {if_false.text}", "?")


def _function(name: str, *args: Expr) -> _Printed:
    return _Printed(f"{name}({', '.join(_print(arg).text for arg in args)})")


def _call(node: Expr) -> _Printed:
    name, args = node.detail, node.args
    if name == "undefined_if":
        return _choice(_print(args[0]), _Printed("undefined"), _print(args[1]))
    if name.endswith("[i]"):
        return _Printed(f"{_print(args[0]).inside('atom')}.{name}")
    if not name:
        return _print(args[0])
    return _function(name, *args) if args else _Printed(name)


def _infix(node: Expr) -> _Printed:
    symbol = _SYMBOLS[node.op]
    symbol = _ON_BOOLEANS.get(symbol, symbol) if node.type == BOOL else symbol
    first, later = node, []
    while first.op == node.op and (first is node or not first.detail):
        first, right = first.args
        later.append(_print(right).inside(symbol, on_the_right=symbol not in ("&&", "||")))
    terms = [_print(first).inside(symbol, on_the_right=symbol == "!="), *reversed(later)]
    if len(terms) > _LONGEST_CHAIN:
        terms[2:-1] = ["..."]
    return _Printed(f" {symbol} ".join(terms), symbol)
