"""Steers inputs to where random ones seldom get: comparisons that tie, and differences that vanish.

A test shader hides its result behind `result == expected` or `distance(result, expected) <= tolerance`.
"""

import numpy as np

from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.inputs import Inputs, Override, mix
from nirls_ir.run.operations import Operation
from nirls_ir.run.terms import PACK, Term
from nirls_ir.semantics.evaluate import dtype_of
from nirls_ir.semantics.numpy_primitives import Array
from nirls_ir.verify.freedom import is_float_operation
from nirls_ir.verify.relaxation import as_floats

_INVERTIBLE = (PACK, "opaque", "fneg", "fabs", "fadd", "fsub", "fmul", "ineg", "iadd", "isub", "ixor")
_SHARES = np.array([1, 1, 1, 0.9, 0.5, 0.5, 0.2])
"""How many of the comparisons are steered, by seed."""
_DEEPEST = 6
_FEW_TERMS = 20


class InputSearch:
    """Each step builds on the last, since steering one comparison moves the operands of others."""

    def __init__(self, terms: list[Term], group: int) -> None:
        self._group = group
        self._depths: dict[Term, int] = {}
        for term in terms:
            self._depths[term] = (
                0
                if term.op == "input"
                else 1 + min((self._depths[arg] for arg in _invertible(term)), default=_DEEPEST)
            )
        self._targets = [
            (term, *sides)
            for term in terms
            for sides in _sides(term)
            if min(map(self._depths.__getitem__, sides))
            < (_DEEPEST if term.detail.opcode.is_comparison else 2)
        ]
        self._has_tests = len(terms) < _FEW_TERMS or any(term.bit_size == 1 and term.args for term in terms)
        self._turn = 0

    def __bool__(self) -> bool:
        return self._has_tests and bool(self._targets)

    def step(self, evaluation: Evaluation) -> Inputs:
        self._evaluation, inputs = evaluation, evaluation.inputs
        self._fresh: dict[Term, Override] = {}
        shares = _SHARES[inputs.seeds % len(_SHARES)]
        with np.errstate(all="ignore"):
            for term, *sides in self._targets:
                steered, other = sorted(sides, key=self._depths.__getitem__)
                wanted, where = self._bits(other), self._random() < shares
                if term.detail.opcode.is_ordering:
                    wanted, where = self._near(wanted, term.detail.is_float), where & (self._random() < 0.5)
                elif term.op == "fadd":
                    wanted = (-as_floats(wanted)).view(wanted.dtype)
                if not term.detail.opcode.is_comparison and other.value is not None:  # seldom a test's doing
                    where = self._random() < 0.1
                self._aim(steered, wanted, where)
        overrides = dict(inputs.overrides)
        for term, fresh in self._fresh.items():
            overrides[term] = _either(fresh, overrides.get(term))
        return inputs.overridden(overrides)

    def _bits(self, term: Term) -> Array:
        """A setting holds for all invocations of a quad, so the first speaks for them."""
        return self._evaluation.bits(term)[:: self._group].repeat(self._group)

    def _random(self) -> Array:
        self._turn += 1
        return (
            mix(mix(self._evaluation.inputs.seeds + np.uint64(self._turn << 32))) >> np.uint64(40)
        ) / 2.0**24

    def _near(self, bits: Array, is_float: bool) -> Array:
        choice = (self._random() * 4).astype(int)
        if not is_float:
            return bits + np.array([0, 0, 1, -1]).astype(bits.dtype)[choice]
        numbers = as_floats(bits)
        moved = (
            numbers * np.array([1, 1, 0.5, 2])[choice]
            + (numbers == 0) * np.array([0, 0, -0.25, 0.25])[choice]
        )
        return moved.astype(numbers.dtype).view(bits.dtype)

    def _aim(self, term: Term, wanted: Array, where: Array, reach: int = _DEEPEST) -> None:
        """Change inputs so that the term has the wanted bits."""
        if self._depths[term] >= reach or not where.any():
            return
        if term.op == "input":
            if term.kind in ("index", "count"):
                where = where & (wanted < 1 << min(12, term.bit_size - 1))
            if term.kind not in ("bool", "fraction", "address"):
                self._fresh[term] = _either(
                    self._fresh.get(term) or Override(where, wanted), Override(where, wanted)
                )
        elif term.op == PACK:
            for half, shift in zip(term.args, (0, 32), strict=True):
                self._aim(half, (wanted >> np.uint64(shift)).astype(np.uint32), where, reach - 1)
        elif term.op == "select":
            holds = self._bits(term.args[0]) != 0
            self._aim(term.args[1], wanted, where & holds, reach - 1)
            self._aim(term.args[2], wanted, where & ~holds, reach - 1)
        else:
            arg = min(_invertible(term), key=self._depths.__getitem__)
            self._aim(arg, self._inverse(term, arg, wanted), where, reach - 1)

    def _inverse(self, term: Term, arg: Term, wanted: Array) -> Array:
        if _converts_number(term):
            numbers = wanted.view(f"{term.detail.result.base}{8 * wanted.itemsize}")
            return numbers.astype(str(term.detail.operands[0])).view(dtype_of(arg.bit_size))
        is_first = arg is term.args[0]
        result, other = wanted, self._bits(term.args[-1] if is_first else term.args[0])
        if is_float_operation(term):
            result, other = as_floats(result), as_floats(other)
        match term.op:
            case "fneg" | "ineg":
                result = -result
            case "fadd" | "iadd":
                result = result - other
            case "fsub" | "isub":
                result = result + other if is_first else other - result
            case "fmul":
                result = result / other
            case "ixor":
                result = result ^ other
        return result.view(wanted.dtype)


def _either(first: Override, second: Override | None) -> Override:
    return (
        first
        if second is None
        else Override(first.where | second.where, np.where(first.where, first.bits, second.bits))
    )


def _invertible(term: Term) -> tuple[Term, ...]:
    if term.op == "select":
        return term.args[1:]
    return term.args if term.bit_size > 1 and (term.op in _INVERTIBLE or _converts_number(term)) else ()


def _converts_number(term: Term) -> bool:
    operation = term.detail
    if not (isinstance(operation, Operation) and operation.opcode.is_conversion):
        return False
    return all(
        each.base != "bool" and each.bit_size > 1 for each in (operation.operands[0], operation.result)
    )


def _sides(term: Term) -> list[tuple[Term, Term]]:
    """Pairs of operands that are worth making equal, or for `fadd` opposite."""
    operation, args = term.detail, term.args
    if not isinstance(operation, Operation) or len(operation.sources) != 2 or args[0].bit_size == 1:
        return []
    is_distance = term.op == "fsub" or (term.op == "fadd" and any(arg.op == "fneg" for arg in args))
    if not (operation.opcode.is_comparison or is_distance):
        return []
    return list(zip(args[: len(args) // 2], args[len(args) // 2 :], strict=True))
