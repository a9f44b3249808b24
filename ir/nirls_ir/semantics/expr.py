"""Typed expressions over the primitives that every back end implements.

Python's operators only build nodes here. The operands' type picks the primitive, so `a < b` is
`ult`, `slt` or `fp_lt`, and no back end has to guess a sign.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Literal, NoReturn, ParamSpec

from nirls_ir.opinfo.signatures import AluType

Type = AluType
Rounding = Literal["rtne", "rtz", "ru", "rd"]

BOOL = Type("bool", 1)
F16, F32, F64 = (Type("float", size) for size in (16, 32, 64))
I8, I16, I32, I64 = (Type("int", size) for size in (8, 16, 32, 64))
U8, U16, U32, U64 = (Type("uint", size) for size in (8, 16, 32, 64))

FRACTION_BITS = {16: 10, 32: 23, 64: 52}
EXPONENT_BIAS = {16: 15, 32: 127, 64: 1023}
QUIET_NAN = {16: 0x7E00, 32: 0x7FC0_0000, 64: 0x7FF8 << 48}
"""The one NaN that arithmetic gives. NIR leaves the payload open, and processors differ in it."""

OPERATORS: dict[str, tuple[str | None, str | None, str | None]] = {
    "+": ("add", "add", "fp_add"),
    "-": ("sub", "sub", "fp_sub"),
    "*": ("mul", "mul", "fp_mul"),
    "/": ("udiv", "sdiv", "fp_div"),
    "%": ("urem", "srem", None),
    "<<": ("shl", "shl", None),
    ">>": ("lshr", "ashr", None),
    "&": ("and", "and", None),
    "|": ("or", "or", None),
    "^": ("xor", "xor", None),
    "<": ("ult", "slt", "fp_lt"),
    "<=": ("ule", "sle", "fp_le"),
    ">": ("ugt", "sgt", "fp_gt"),
    ">=": ("uge", "sge", "fp_ge"),
    "==": ("eq", "eq", "fp_eq"),
    "!=": ("ne", "ne", "fp_ne"),
}
"""The primitive behind each operator, for unsigned, signed and float operands."""

COMPARISONS = frozenset(("<", "<=", ">", ">=", "==", "!="))
TRANSCENDENTALS = frozenset(("sin", "cos", "exp2", "log2", "pow"))


def _operator(symbol: str, swapped: bool = False) -> Callable[[Expr, Expr | float], Expr]:
    return lambda a, b: binary(symbol, b, a) if swapped else binary(symbol, a, b)


class Expr:
    """A primitive applied to `args`. Nodes are shared, and are equal only to themselves.

    `detail` is a constant's value, an input's key, a float primitive's rounding, or the name of a
    `call`. A call means its `body`; its name and arguments are what a formula shows instead.
    """

    __slots__ = ("args", "body", "detail", "op", "type")

    def __init__(self, op: str, type_: Type, *args: Expr, detail: Any = None, body: Expr | None = None):
        self.op, self.type, self.args, self.detail, self.body = op, type_, args, detail, body

    @property
    def bit_size(self) -> int:
        return self.type.bit_size

    @property
    def is_float(self) -> bool:
        return self.type.base == "float"

    @property
    def operands(self) -> tuple[Expr, ...]:
        """What the value is computed from."""
        return self.args if self.body is None else (self.body,)

    def __bool__(self) -> NoReturn:
        raise TypeError("an expression has no truth value; use select()")

    def __neg__(self) -> Expr:
        return Expr("fp_neg" if self.is_float else "neg", self.type, self)

    def __invert__(self) -> Expr:
        return Expr("not", self.type, self)

    __add__, __radd__ = _operator("+"), _operator("+", swapped=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", swapped=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", swapped=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", swapped=True)
    __mod__, __lshift__, __rshift__ = _operator("%"), _operator("<<"), _operator(">>")
    __and__, __or__, __xor__ = _operator("&"), _operator("|"), _operator("^")
    __lt__, __le__, __gt__, __ge__ = _operator("<"), _operator("<="), _operator(">"), _operator(">=")


Operand = Expr | float


def const(value: float, type_: Type) -> Expr:
    if type_.base == "float":
        return Expr("const", type_, detail=float(value))
    return Expr("const", type_, detail=int(value))


def input_(key: object, bit_size: int) -> Expr:
    """Bits that the back end is given under `key`."""
    return Expr("input", Type("uint", bit_size), detail=key)


def call(name: str, body: Expr, *shown: Expr) -> Expr:
    return Expr("call", body.type, *shown, detail=name, body=body)


_Arguments = ParamSpec("_Arguments")


def named(function: Callable[_Arguments, Expr]) -> Callable[_Arguments, Expr]:
    """Formulas show the function by its name, rather than by what it expands to."""

    @wraps(function)
    def build(*args: _Arguments.args, **options: _Arguments.kwargs) -> Expr:
        shown = [arg for arg in args if isinstance(arg, Expr)]
        return call(function.__name__.rstrip("_"), function(*args, **options), *shown)

    return build


def alike(a: Operand, b: Operand) -> tuple[Expr, Expr]:
    """Two operands of one type. A Python number takes the type of the other."""
    if not isinstance(a, Expr):
        assert isinstance(b, Expr)
        return const(a, b.type), b
    if not isinstance(b, Expr):
        return a, const(b, a.type)
    if a.type != b.type:
        raise TypeError(f"operands of {a.type} and {b.type}")
    return a, b


def binary(symbol: str, a: Operand, b: Operand) -> Expr:
    """`/` and `%` of integers truncate. A shift by the size or more leaves only the fill."""
    if symbol in ("<<", ">>") and isinstance(a, Expr) and isinstance(b, Expr):
        b = call("", convert(b, a.type), b)
    a, b = alike(a, b)
    primitive = OPERATORS[symbol][{"int": 1, "float": 2}.get(a.type.base, 0)]
    if primitive is None:
        raise TypeError(f"`{symbol}` of floats")
    return Expr(primitive, BOOL if symbol in COMPARISONS else a.type, a, b)


eq, ne = _operator("=="), _operator("!=")


def select(condition: Expr, if_true: Operand, if_false: Operand) -> Expr:
    if_true, if_false = alike(if_true, if_false)
    return Expr("select", if_true.type, condition, if_true, if_false)


def undefined_if(condition: Expr, value: Expr) -> Expr:
    """Only for the whole result of an opcode."""
    return call("undefined_if", select(condition, 0, value), condition, value)


def fp(name: str, a: Expr, *others: Expr) -> Expr:
    """A float primitive with no operator: `fp_abs`, `fp_sqrt`, `fp_fma` or one of `TRANSCENDENTALS`."""
    return Expr(name, a.type, a, *others)


def round_to_integral(a: Expr, rounding: Rounding) -> Expr:
    return Expr("fp_round", a.type, a, detail=rounding)


def rounded(a: Expr, rounding: Rounding) -> Expr:
    """The same expression, with another rounding of its last step."""
    if a.op == "select":
        return select(a.args[0], rounded(a.args[1], rounding), rounded(a.args[2], rounding))
    if a.op in ("fp_add", "fp_sub", "fp_mul", "fp_fma", "fp_to_fp"):
        return Expr(a.op, a.type, *a.args, detail=rounding)
    return a


def bitcast(a: Expr, type_: Type) -> Expr:
    if a.bit_size != type_.bit_size:
        raise TypeError(f"{a.type} and {type_} differ in size")
    if a.op == "bitcast":
        a = a.args[0]
    return a if a.type == type_ else Expr("bitcast", type_, a)


def convert(a: Expr, type_: Type) -> Expr:
    """The same number in another type, as C casts it. A float must fit the integer type."""
    if a.type == type_:
        return a
    if type_.base == "bool":
        return a if a.type == BOOL else ne(a, 0)
    if a.type == BOOL:
        return select(a, const(1, type_), 0)
    if type_.base == "float":
        return Expr("fp_to_fp" if a.is_float else "int_to_fp", type_, a)
    if a.is_float:
        return Expr("fp_to_int", type_, a)
    return bitcast(a, type_) if a.bit_size == type_.bit_size else Expr("resize", type_, a)


def walk(*roots: Expr) -> Iterator[Expr]:
    """Each node once, operands first."""
    seen: set[Expr] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend((operand, False) for operand in reversed(node.operands))


def substitute(node: Expr, value_of: Callable[[Any], Expr], copies: dict[Expr, Expr]) -> Expr:
    """With each input replaced by what `value_of` gives for its key. `copies` keeps shared nodes shared."""
    if node.op in ("input", "const"):
        return value_of(node.detail) if node.op == "input" else node
    if node not in copies:
        body = None if node.body is None else substitute(node.body, value_of, copies)
        args = (substitute(arg, value_of, copies) for arg in node.args)
        copies[node] = Expr(node.op, node.type, *args, detail=node.detail, body=body)
    return copies[node]
