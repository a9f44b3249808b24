"""Evaluates terms with NumPy, on all lanes at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import chain

import numpy as np

from nirls_ir.run.inputs import MOODS, Inputs
from nirls_ir.run.operations import Operation, stacked
from nirls_ir.run.terms import Key, Term, cone
from nirls_ir.semantics.evaluate import Lanes, dtype_of
from nirls_ir.semantics.numpy_primitives import Array

_MOST_ROWS = 32  # more would not stay in the cache
_JUNK = {8: 0xA5, 16: 0xD5A5, 32: 0xC4A5_A5A5, 64: 0xC094_A5A5_C4A5_A5A5}
"""The bits of an undefined value: far from any usual result, as a float or as an integer."""


class Evaluation:
    """Each term has bits in every lane, even where it is undefined. An array of one lane stands for all."""

    def __init__(self, inputs: Inputs, poll: Callable[[], None] = lambda: None) -> None:
        self.inputs = inputs
        self.values: dict[Term, Lanes] = {}
        self._poll = poll

    def evaluate(self, roots: Iterable[Term]) -> None:
        self.evaluate_in_order(cone(roots, self.values))

    def evaluate_in_order(self, terms: list[Term]) -> None:
        """A call of NumPy costs more than its lanes do, so like terms of one depth share their calls."""
        depths: dict[Term, int] = {}
        levels: defaultdict[int, dict[Hashable, list[Term]]] = defaultdict(dict)
        for term in terms:
            depth = depths[term] = 1 + max([depths.get(arg, 0) for arg in term.args], default=0)
            levels[depth].setdefault(self.likeness(term) if is_per_channel(term) else term, []).append(term)
        with np.errstate(all="ignore"):
            for alike in chain.from_iterable(level.values() for level in levels.values()):
                for start in range(0, len(alike), _MOST_ROWS):
                    self._poll()
                    self._evaluate_together(alike[start : start + _MOST_ROWS])

    def likeness(self, term: Term) -> Hashable:
        """The same for terms that `compute` treats alike."""
        return (term.detail,)

    def _evaluate_together(self, terms: list[Term]) -> None:
        values, first = self.values, terms[0]
        if len(terms) == 1:
            values[first] = self.compute(first, [values[arg] for arg in first.args])
            return
        columns = zip(*[term.args for term in terms], strict=True)
        bits, undefined = self.compute(first, [stacked([values[arg] for arg in args]) for args in columns])
        if len(bits) == 1:  # the result does not depend on the operands
            values.update(dict.fromkeys(terms, Lanes(bits, undefined)))
            return
        for row, term in enumerate(terms):
            own = undefined[row : row + 1] if undefined is not None and undefined[row].any() else None
            values[term] = Lanes(bits[row : row + 1], own)

    def bits(self, term: Term) -> Array:
        if term not in self.values:
            self.evaluate([term])
        return self._in_every_lane(self.values[term].bits)

    def undefined(self, term: Term) -> Array:
        self.bits(term)
        undefined = self.values[term].undefined
        return np.zeros(len(self.inputs), bool) if undefined is None else self._in_every_lane(undefined)

    def holds(self, condition: Term) -> Array:
        return self.bits(condition) != 0

    def key_at(self, key: Key, lane: int) -> list[str | int]:
        return [int(self.bits(part)[lane]) if isinstance(part, Term) else part for part in key]

    def _in_every_lane(self, array: Array) -> Array:
        return array[0] if array.shape[1] == len(self.inputs) else array[0].repeat(len(self.inputs))

    def compute(self, term: Term, args: list[Lanes]) -> Lanes:
        """The arguments may have further rows, for terms like it."""
        if isinstance(term.detail, Operation):
            return term.detail(args)
        match term.op:
            case "const" | "choice":
                return Lanes(np.array([[term.value or 0]], dtype_of(term.bit_size)))
            case "select":
                return _select(*args)
            case "input":
                bits = self.inputs.read(term, [arg.bits[0] for arg in args])
                return with_undefined(Lanes(bits[np.newaxis]), *(arg.undefined for arg in args))
            case "field":
                arrays, split = [arg.bits[0] for arg in args], len(args) - len(term.detail[1])
                bits, undefined = self.inputs.sample(term, arrays[:split], arrays[split:])
                return with_undefined(Lanes(bits[np.newaxis]), undefined, *(arg.undefined for arg in args))
            case "invocation":
                return Lanes(self.inputs.invocations[np.newaxis])
            case "lane":
                return self._lane(*args)
            case "opaque" | "printed":
                return args[0]
        if term.bit_size == 1:  # neither truth value is far from the usual, so take turns
            junk = (self.inputs.seeds // MOODS % 2 == 0).view(np.uint8)[np.newaxis]
        else:
            junk = np.array([[_JUNK[term.bit_size]]], dtype_of(term.bit_size))
        return Lanes(junk, np.ones(junk.shape, bool))

    def _lane(self, value: Lanes, invocation: Lanes) -> Lanes:
        if value.bits.shape[1] > 1:
            group = self.inputs.group
            lanes = np.arange(len(self.inputs)) // group * group + invocation.bits[0] % group
            value = Lanes(
                value.bits[:, lanes], None if value.undefined is None else value.undefined[:, lanes]
            )
        return with_undefined(value, invocation.undefined)


def is_per_channel(term: Term) -> bool:
    return isinstance(term.detail, Operation) and term.detail.is_per_channel


def with_undefined(lanes: Lanes, *masks: Array | None) -> Lanes:
    bits, undefined = lanes
    for mask in masks:
        if mask is not None and mask.any():
            undefined = np.atleast_2d(mask) if undefined is None else undefined | mask
    if undefined is None or undefined.shape == bits.shape:
        return Lanes(bits, undefined)
    return Lanes(*np.broadcast_arrays(bits, undefined))


def _select(condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes:
    result = Lanes(np.where(condition.bits, if_true.bits, if_false.bits))
    if if_true.undefined is None and if_false.undefined is None:
        return result if condition.undefined is None else with_undefined(result, condition.undefined)
    sides = [False if side.undefined is None else side.undefined for side in (if_true, if_false)]
    return with_undefined(result, np.where(condition.bits, *sides), condition.undefined)
