"""Evaluates two shaders with the freedom that NIR gives a pass, taken at random."""

from collections.abc import Hashable, Iterable
from functools import reduce

import numpy as np

from nirls_ir.run.control_flow import Poll
from nirls_ir.run.evaluation import Evaluation, with_undefined
from nirls_ir.run.inputs import Inputs, mix
from nirls_ir.run.operations import Operation
from nirls_ir.run.terms import DIVISIONS, Term, round_numbers
from nirls_ir.semantics.evaluate import Lanes
from nirls_ir.semantics.numpy_primitives import Array
from nirls_ir.verify.freedom import Freedom, Rewrite

_WRAPPING = {"iadd": np.add, "isub": np.subtract, "imul": np.multiply}

_NOISE = {16: 2 * 2.0**-10, 32: 16 * 2.0**-23, 64: 64 * 2.0**-52}
"""How far a number is moved, relative to its size."""
_FLOATS = {size: np.dtype(f"f{size}") for size in (2, 4, 8)}
_PRINTING_ERROR = 5e-7
_NOISE_TABLE = (mix(mix(np.arange(1, 1 << 15, dtype=np.uint64))) >> np.uint64(40)) / 2.0**23 - 1


class Relaxation(Evaluation):
    """A result of the first shader is undefined where a pass may make it anything."""

    def __init__(self, inputs: Inputs, poll: Poll, rewrite: Rewrite, is_sampled: Array, draws: Array) -> None:
        """Lanes with the same number in `draws` take the same liberties, if they are sampled at all."""
        super().__init__(inputs, poll)
        self._rewrite, self._is_sampled, self._draws = rewrite, is_sampled, draws
        self._turn = 1
        self.excused = np.zeros(len(inputs), bool)
        """Where the second shader leaves the range of floats in a way that the first allows."""

    def _random(self, rows: int = 1) -> Array:
        """From -1 to 1."""
        starts = np.arange(self._turn, self._turn + rows)[:, np.newaxis] * 1021 % (len(_NOISE_TABLE) // 2)
        self._turn += rows
        return np.asarray(_NOISE_TABLE[starts + self._draws] * self._is_sampled)

    def likeness(self, term: Term) -> Hashable:
        rewrite = self._rewrite
        new = term in rewrite.new and tuple([arg in rewrite.new for arg in term.args])
        freedom = term.detail.is_float and rewrite.freedom(term)
        return term.detail, freedom, new, term in rewrite.old, term in rewrite.tested_for_nan

    def compute(self, term: Term, args: list[Lanes]) -> Lanes:
        operation = term.detail
        if term.op == "choice":
            return Lanes((self._random() > 0).view(np.uint8))
        if term.op == "printed":
            return self._moved(args[0], _PRINTING_ERROR, _PRINTING_ERROR)
        if not isinstance(operation, Operation):
            return super().compute(term, args)
        result = operation(args)
        if operation.is_float:
            return self._relaxed(term, operation, args, result)
        if term not in self._rewrite.new:
            return with_undefined(result, _out_of_range(operation, args))
        if (
            self._rewrite.context.may_narrow
            and operation.result.bit_size == 16
            and args[0].bits.itemsize == 4
        ):
            self.excused |= (args[0].bits >= 1 << 15).any(axis=0)
        return result

    def _relaxed(self, term: Term, operation: Operation, args: list[Lanes], result: Lanes) -> Lanes:
        freedom, is_old = self._rewrite.freedom(term), term in self._rewrite.old
        if not any(freedom):
            return result
        positions = [at for at, type_ in enumerate(operation.operands) if type_.base == "float"]
        operands = [as_floats(args[at].bits) for at in positions]
        results = [as_floats(result.bits)] if operation.result.base == "float" else []
        special = None
        if is_old:
            special = _is_special(operation, freedom, operands, results)
            if results and term in self._rewrite.tested_for_nan:
                special = special & ~np.isnan(results[0])
        elif term in self._rewrite.new:
            kept = [
                numbers
                for at, numbers in zip(positions, operands, strict=True)
                if term.args[at] not in self._rewrite.new
            ]
            self.excused |= _is_special(operation, freedom, kept, []).any(axis=0)
            if freedom.precision and results:
                self.excused |= _leaves_range(operation, operands, results[0]).any(axis=0)
        if freedom.precision or freedom.sign_of_zero:
            noise = freedom.precision and _NOISE.get(freedom.precision, 0) * ~_all(
                map(_is_round, operands + results)
            )
            args = args.copy()
            for at in positions:
                args[at] = self._moved(args[at], noise, 0, freedom.sign_of_zero)
            result = operation(args)
            if results:
                error = operation.float_traits.absolute_error if freedom.precision else 0
                result = self._moved(result, noise, error, freedom.sign_of_zero)
        if results and is_old:  # no pass keeps the payload of a NaN
            other_nan = np.isnan(as_floats(result.bits)) & (self._random(len(result.bits)) > 0)
            result = Lanes(np.where(other_nan, ~result.bits.dtype.type(0), result.bits), result.undefined)
        return with_undefined(result, special)

    def _moved(self, lanes: Lanes, noise: Array | float, error: float, flips_zero: bool = False) -> Lanes:
        numbers, random = as_floats(lanes.bits), self._random(len(lanes.bits))
        moved = numbers * (1 + random * noise)
        if error:
            moved = moved + random * error
        if flips_zero:
            moved = np.where((numbers == 0) & (random > 0), -moved, moved)
        bits = np.where(np.isnan(numbers), lanes.bits, moved.astype(numbers.dtype).view(lanes.bits.dtype))
        return Lanes(bits) if lanes.undefined is None else with_undefined(Lanes(bits), lanes.undefined)


def as_floats(bits: Array) -> Array:
    return bits.view(_FLOATS[bits.itemsize])


def _is_round(numbers: Array) -> Array:
    unit, limit = round_numbers(8 * numbers.itemsize)
    scaled = numbers * unit
    return np.asarray((abs(numbers) <= limit) & (scaled == np.rint(scaled)))


def _is_special(operation: Operation, freedom: Freedom, operands: list[Array], results: list[Array]) -> Array:
    special = np.zeros((1, 1), bool)
    for numbers in operands + results:
        if freedom.nans:
            special = special | np.isnan(numbers)
        if freedom.infinities:
            special = special | np.isinf(numbers)
        if freedom.denormals:
            special = special | ((abs(numbers) < np.finfo(numbers.dtype).tiny) & (numbers != 0))
    if results and freedom.denormals and operation.float_traits.can_underflow:
        special = special | ((results[0] == 0) & _all(numbers != 0 for numbers in operands))
    if results and operation.name == "fpow":
        special = special | (operands[0] < 0) | ((operands[0] == 0) & (operands[1] <= 0))
    return special


def _leaves_range(operation: Operation, operands: list[Array], result: Array) -> Array:
    """Whether ordinary numbers overflow or underflow, as they may once they are regrouped."""
    is_tiny = abs(result) < np.finfo(result.dtype).tiny
    is_out = np.isinf(result) | (is_tiny if operation.float_traits.can_underflow else False)
    return is_out & _all(
        np.isfinite(numbers) & ((numbers != 0) | (len(operands) > 2)) for numbers in operands
    )


def _all(conditions: Iterable[Array]) -> Array:
    return reduce(np.logical_and, conditions, np.ones((1, 1), bool))


def _out_of_range(operation: Operation, args: list[Lanes]) -> Array | None:
    """Mesa's evaluator gives these cases a result, but its passes do not keep to it."""
    name = operation.name
    if not (operation.controls or name in (*DIVISIONS, "i2imp", "amul", "imul24_relaxed", "umul24_relaxed")):
        return None
    first, last = args[0].bits, args[-1].bits
    a, b = (bits.view(f"i{bits.itemsize}").astype(float) for bits in (first, last))
    top = 2.0 ** (8 * first.itemsize - 1)
    if name in DIVISIONS:
        return np.asarray((b == 0) | ((a == -top) & (b == -1) & (operation.result.base == "int")))
    if name == "i2imp":
        return np.asarray(first >= 1 << 15)
    if not operation.controls:
        return np.asarray((abs(a) >= 1 << 23) | (abs(b) >= 1 << 23) | (abs(a * b) >= 1 << 23))
    exact = _WRAPPING.get(name, lambda x, y: x * 2.0 ** (y % (8 * first.itemsize)))
    signed, unsigned = exact(a, b), exact(first.astype(float), last.astype(float))
    wraps = {"nsw": (signed < -top) | (signed >= top), "nuw": (unsigned < 0) | (unsigned >= 2 * top)}
    return reduce(np.logical_or, (wraps[flag] for flag in operation.controls))
