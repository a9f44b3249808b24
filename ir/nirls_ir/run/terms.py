"""Terms: scalar expressions over a shader's inputs, numbered so that equal ones are one object.

Moves, vectors, swizzles, variables and branches leave no trace in them. So two shaders that share a
table of terms compute the same wherever they arrive at the same term.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np

from nirls_ir.constants import as_float
from nirls_ir.opinfo.lookup import for_dialect
from nirls_ir.opinfo.versions import Version
from nirls_ir.run.operations import Operation, operations
from nirls_ir.run.places import Place, Port
from nirls_ir.semantics.evaluate import Lanes, dtype_of

PACK, LOW_HALF, HIGH_HALF = "pack_64_2x32_split", "unpack_64_2x32_split_x", "unpack_64_2x32_split_y"
FLOAT_KINDS = ("float", "fraction")
DIVISIONS = ("idiv", "udiv", "imod", "umod", "irem")

_LOGIC = frozenset(("iand", "ior", "ixor", "inot", "ieq", "ine", "i2i8", "i2i16", "i2i32"))
_NEUTRAL = {"iadd": 0, "isub": 0, "ior": 0, "ixor": 0, "ishl": 0, "ishr": 0, "ushr": 0, "imul": 1}


class Term:
    """`op` is an ALU opcode, whose `detail` is its `Operation`, or one of these:

    const, undef
    select      a condition, then two values
    input       what is at the `Place` in `detail`; the arguments are its indices
    field       as `input`, but a smooth function of further arguments, as a texture is
    invocation  the number of the invocation within its subgroup
    lane        the first argument, as the invocation that the second names has it
    phi         a loop's variable in any round, while `induction` looks ahead
    opaque      its argument, hidden from folding
    printed     its argument, a float of which the dump shows only six decimals
    choice      false, but an implementation may make it true
    """

    __slots__ = ("args", "bit_size", "detail", "index", "kind", "op", "value")

    def __init__(self, op: str, bit_size: int, args: tuple[Term, ...], detail: Any, index: int) -> None:
        self.op = op
        self.bit_size = bit_size
        self.args = args
        self.detail = detail
        self.index = index  # higher than that of any argument; 0 for a pointer
        self.value: int | None = None  # of a constant
        self.kind: str | None = None  # how it is used, which decides what inputs are plausible

    def __repr__(self) -> str:
        return f"<{self.op} {self.index}>" if self.value is None else hex(self.value)


Vector: TypeAlias = tuple[Term, ...]
Key: TypeAlias = tuple[str | int | Term, ...]
"""The name of a place, with a term for each index that is known only at run time."""


class Terms:
    """Makes terms, and simplifies them only where no freedom of NIR's is lost."""

    def __init__(self, version: Version | None = None) -> None:
        self.version = version
        self.count = 0
        self._known: dict[tuple[Any, ...], Term] = {}
        self.caches: defaultdict[Hashable, dict[Hashable, Any]] = defaultdict(dict)
        self._plain: dict[tuple[str, int], Operation] = {}
        self.false, self.true = self.const(0, 1), self.const(1, 1)
        self.invocation = self.make("invocation", 32)

    def make(self, op: str, bit_size: int, args: Vector = (), detail: Any = None) -> Term:
        key = (op, bit_size, args, detail)
        term = self._known.get(key)
        if term is None:
            self.count += 1
            term = self._known[key] = Term(op, bit_size, args, detail, self.count)
        return term

    def const(self, value: int, bit_size: int = 32) -> Term:
        term = self._known.get((value, bit_size))
        if term is None:
            bits = value & (1 << bit_size) - 1
            term = self._known[value, bit_size] = self.make("const", bit_size, (), bits)
            term.value = bits
        return term

    def undef(self, bit_size: int) -> Term:
        return self.make("undef", bit_size)

    def input(self, port: Port, key: Key, bit_size: int) -> Term:
        term = self._known.get((port, key, bit_size))
        if term is None:
            place, indices = split_key(port, key)
            term = self._known[port, key, bit_size] = self.make("input", bit_size, indices, place)
        return term

    def lane(self, term: Term, invocation: Term) -> Term:
        return term if term.value is not None else self.make("lane", term.bit_size, (term, invocation))

    # ---- Arithmetic

    def apply(self, operation: Operation, args: Vector) -> Term:
        if operation.is_commutative and _rank(args[0]) > _rank(args[1]):
            args = (args[1], args[0], *args[2:])
        key = (operation, args)
        term = self._known.get(key)
        if term is None:
            term = self._known[key] = self.simplified(operation, args) or self._applied(operation, args)
        return term

    def alu(self, name: str, *args: Term) -> Term:
        """A per-channel opcode without controls. Its first operand gives the size."""
        operation = self._plain.get((name, args[0].bit_size))
        if operation is None:
            opcode = for_dialect(False).opcode(name)
            (operation,) = operations(opcode, args[0].bit_size, self.version) if opcode else ()
            self._plain[name, args[0].bit_size] = operation
        return self.apply(operation, args)

    def _applied(self, operation: Operation, args: Vector) -> Term:
        if [arg.index and arg.bit_size for arg in args] != operation.operand_sizes:
            raise ValueError(f"the operands do not fit {operation.name}")
        if (
            args[0].value is not None
            and (bits := _folded(operation, *[arg.value for arg in args])) is not None
        ):
            return self.const(bits, operation.result.bit_size)
        self.count += 1
        term = Term(operation.name, operation.result.bit_size, args, operation, self.count)
        if operation.name not in (PACK, LOW_HALF, HIGH_HALF):
            term.kind = operation.result.base.removeprefix("u")
            for arg, type_ in zip(args, operation.operands, strict=True):
                if arg.kind is None:
                    hint(arg, type_.base.removeprefix("u"))
        return term

    def simplified(self, operation: Operation, args: Vector) -> Term | None:
        name, first, last = operation.name, args[0], args[-1]
        if last.value is not None and last.value == _NEUTRAL.get(name):
            return first
        if first.bit_size == 1:
            if name == "inot" and first.op == "inot":
                return first.args[0]
            if name in ("iand", "ior"):
                absorbing = self.false if name == "iand" else self.true
                if last is absorbing or (last.op == "inot" and last.args[0] is first):
                    return absorbing
                if last.value is not None or last is first:
                    return first
                if last.op == name and first in last.args:
                    return last
        elif name in _LOGIC and first.op == "select" and all(truths := [*map(self.as_boolean, args)]):
            narrow = (
                self.alu(name, *filter(None, truths)) if not operation.opcode.is_conversion else truths[0]
            )
            return narrow and self.resized(narrow, operation.result.bit_size)
        elif name in (LOW_HALF, HIGH_HALF) and first.op == PACK:
            return first.args[name == HIGH_HALF]
        elif name == PACK and (first.op, last.op) == (LOW_HALF, HIGH_HALF) and first.args == last.args:
            return first.args[0]
        return None

    def as_boolean(self, term: Term) -> Term | None:
        """The truth of a term that can only be zero or all ones."""
        ones = (1 << term.bit_size) - 1
        if term.op == "select" and (term.args[1].value, term.args[2].value) in ((ones, 0), (0, ones)):
            return term.args[0] if term.args[1].value else self.negation(term.args[0])
        return {0: self.false, ones: self.true, None: None}.get(term.value)

    def offset(self, term: Term, amount: int) -> Term:
        """`term + amount`, in a form that `equal` can tell from its neighbours."""
        if term.value is not None:
            return self.const(term.value + amount, term.bit_size)
        base, start = _base_and_offset(term)
        total = self.const(start + amount, term.bit_size)
        return self.alu("iadd", base, total) if base else total

    def scaled(self, term: Term, factor: int) -> Term:
        return self.alu("imul", term, self.const(factor, term.bit_size))

    def resized(self, term: Term, bit_size: int, sign: str = "u") -> Term:
        """A boolean keeps its truth."""
        if term.bit_size == bit_size:
            return term
        if term.op == "undef":
            return self.undef(bit_size)
        if bit_size == 1:
            return self.truth(term)
        if term.bit_size == 1:
            return self.select(term, self.const(-1, bit_size), self.const(0, bit_size))
        return self.alu(f"{sign}2{sign}{bit_size}", term)

    # ---- Conditions

    def select(self, condition: Term, if_true: Term, if_false: Term) -> Term:
        if condition.op == "inot":
            condition, if_true, if_false = condition.args[0], if_false, if_true
        if condition.value is not None:
            return if_true if condition.value else if_false
        if if_true.op == "select" and if_true.args[0] is condition:
            if_true = if_true.args[1]
        if if_false.op == "select" and if_false.args[0] is condition:
            if_false = if_false.args[2]
        if if_true.bit_size == 1:
            if_true, if_false = self._given(condition, True, if_true), self._given(condition, False, if_false)
        if if_true is if_false:
            return if_true
        if if_true.bit_size != if_false.bit_size or not (if_true.index and if_false.index):
            raise ValueError("the two sides are not numbers of one size")
        if if_true is self.true and if_false is self.false:
            return condition
        if if_true is self.false and if_false is self.true:
            return self.negation(condition)
        may_be_wide = if_true.bit_size > 1 and "select" in (if_true.op, if_false.op)
        if may_be_wide and (first := self.as_boolean(if_true)) and (second := self.as_boolean(if_false)):
            return self.resized(self.select(condition, first, second), if_true.bit_size)
        term = self.make("select", if_true.bit_size, (condition, if_true, if_false))
        if term.kind is None and (kind := if_true.kind or if_false.kind):
            hint(term, kind)
        return term

    def _given(self, condition: Term, holds: bool, term: Term) -> Term:
        if term is condition or (term.op == "inot" and term.args[0] is condition):
            return self.true if holds == (term is condition) else self.false
        return term

    def truth(self, term: Term) -> Term:
        if term.bit_size == 1:
            return term
        if truth := self.as_boolean(term):
            return truth
        hint(term, "bool")
        return self.alu("ine", term, self.const(0, term.bit_size))

    def both(self, first: Term, second: Term) -> Term:
        return second if first is self.true else self.alu("iand", first, second)

    def either(self, first: Term, second: Term) -> Term:
        return second if first is self.false else self.alu("ior", first, second)

    def negation(self, term: Term) -> Term:
        return self.alu("inot", term)

    def equal(self, first: Key, second: Key) -> Term:
        """Whether two keys name one place."""
        if len(first) != len(second):
            return self.false
        open_pairs = []
        for one, other in zip(first, second, strict=True):
            if one == other:
                continue
            if isinstance(other, Term):
                one, other = other, one
            if not isinstance(one, Term) or isinstance(other, str):
                return self.false
            open_pairs.append((one, other if isinstance(other, Term) else self.const(other, one.bit_size)))
        result = self.true
        for one, other in open_pairs:
            (base, start), (other_base, other_start) = _base_and_offset(one), _base_and_offset(other)
            if base is other_base and start != other_start:
                return self.false
            result = self.both(result, self.alu("ieq", one, self.resized(other, one.bit_size)))
        return result


def split_key(port: Port, key: Key) -> tuple[Place, Vector]:
    indices = tuple([part for part in key if isinstance(part, Term)])
    return Place(port, tuple([None if isinstance(part, Term) else part for part in key])), indices


def place_of(term: Term) -> Place | None:
    """What an input or a field reads."""
    place: Place | None = (
        term.detail if term.op == "input" else term.detail[0] if term.op == "field" else None
    )
    return place


def key_part(term: Term) -> int | Term:
    return term if term.value is None else term.value


def hint(term: Term, kind: str) -> Term:
    """Note how a term is used, unless that is known, and likewise for those that it passes on."""
    if term.kind is not None:
        return term
    pending = [(term, kind)]
    while pending:
        each, kind = pending.pop()
        if each.kind is not None or each.value is not None or each.op == "undef":
            continue
        each.kind = kind
        if each.op == "select":
            pending += [(each.args[1], kind), (each.args[2], kind)]
        elif each.op in ("lane", "opaque"):
            pending.append((each.args[0], kind))
        elif each.op == PACK:
            for half in each.args:  # code that takes a double apart uses its halves as integers
                half.kind = None if kind == "float" and half.op == "input" else half.kind
            pending += zip(each.args, ("low", "double") if kind == "float" else (kind, "high"), strict=True)
    return term


def cone(roots: Iterable[Term], known: Any = ()) -> list[Term]:
    """All that the roots are computed from, arguments first, short of what is `known`."""
    found = {root for root in roots if root not in known}
    pending = list(found)
    while pending:
        for arg in pending.pop().args:
            if arg not in found and arg not in known:
                found.add(arg)
                pending.append(arg)
    return sorted(found, key=attrgetter("index"))


def _rank(term: Term) -> tuple[bool, int]:
    return term.value is not None, term.index


def _base_and_offset(term: Term) -> tuple[Term | None, int]:
    if term.value is not None:
        return None, term.value
    if term.op == "iadd" and term.args[1].value is not None and not term.detail.controls:
        base, start = _base_and_offset(term.args[0])
        return base, (start + term.args[1].value) % (1 << term.bit_size)
    return term, 0


@lru_cache(maxsize=4096)
def _folded(operation: Operation, *values: int | None) -> int | None:
    """The result for constant operands, unless NIR leaves a pass some freedom in it."""
    known = [value for value in values if value is not None]
    if len(known) < len(values) or (operation.name in DIVISIONS and not known[1]):
        return None
    sized = zip(known, operation.operand_sizes, strict=True)
    bits, undefined = operation([Lanes(np.full((1, 1), value, dtype_of(size))) for value, size in sized])
    result = int(bits[0, 0])
    typed = zip((*known, result), (*operation.operands, operation.result), strict=True)
    is_certain = not (operation.is_float and operation.opcode.is_packing)
    is_certain &= all(_is_round(value, type_.bit_size) for value, type_ in typed if type_.base == "float")
    return result if undefined is None and is_certain else None


def _is_round(bits: int, bit_size: int) -> bool:
    """Arithmetic on such floats gives the same in any order and precision. Loops count with them."""
    number = as_float(bits, bit_size) or 0.0
    unit, limit = round_numbers(bit_size)
    return abs(number) <= limit and (number * unit).is_integer()


def round_numbers(bit_size: int) -> Sequence[int]:
    """They are multiples of one over the first number, up to the second."""
    return (4, 64) if bit_size == 16 else (64, 4096)
