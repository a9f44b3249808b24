"""Tries an instance on many inputs at once. The same inputs on every machine."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.evaluate import Program, dtype_of
from nirls_ir.semantics.expr import Expr
from nirls_ir.semantics.numpy_primitives import Array
from nirls_passes.algebraic.expressions import Constant, constant_bits, expressions, nodes
from nirls_passes.algebraic.proving.instance import InputKey, Instance

Assignment = dict[InputKey, int]
Samples = Mapping[InputKey, Array]

LANES = 4096
_MOST_BITS_TO_EXHAUST = 17
_LARGEST_ORDINARY = 16
_LARGEST_LIMIT = 4096

# Where the formats' denormals, fractions and ranges end, and those of the integers.
_EDGE_EXPONENTS = (
    *(-1074, -1022, -149, -126, -24, -14, -1, 0, 1, 7, 8, 10, 15, 16, 23, 24, 31, 32, 52, 63, 64),
    *(127, 1023, math.inf),
)
_SIMPLE_INTEGERS = (0, 1, -1, 2, -2, 3, 4, 8, 16, 32, 64)
_SIMPLE_FLOATS = (0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 1.5, 3.0, -0.0, math.inf, -math.inf, math.nan)


@cache
def _random_words(seed: str) -> Array:
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * LANES), "<u8")


def _draw(pool: Array, seed: str) -> Array:
    return np.asarray(pool[_random_words(seed) % np.uint64(len(pool))])


def _words(values: Sequence[float], bit_size: int) -> Array:
    return np.array([constant_bits(value, bit_size) for value in values], dtype_of(bit_size))


@cache
def _simple(bit_size: int, is_float: bool) -> Array:
    top = 1 << bit_size - 1
    return _words(_SIMPLE_FLOATS if is_float else (*_SIMPLE_INTEGERS, top, top - 1), bit_size)


@cache
def _pools(bit_size: int, is_float: bool, is_ordinary: bool) -> tuple[Array, Array]:
    """Values at which opcodes change their behaviour, and random ones."""
    dtype, noise = dtype_of(bit_size), _random_words("noise")
    if is_ordinary:
        # Few digits and a small range, so that neither rounding nor overflow sets two sides apart.
        return _words([step / 2 for step in range(-8, 9)], bit_size), _words(
            [step / 8 for step in range(-32, 33)], bit_size
        )
    if is_float:
        powers = _words([sign * 2.0**exponent for exponent in _EDGE_EXPONENTS for sign in (1, -1)], bit_size)
        halves = _words([step / 2 for step in range(-12, 13)], bit_size)
        moderate = ((noise >> 11) * 2.0**-50 - 4).astype(f"f{dtype.itemsize}").view(dtype)
        edges = np.concatenate([powers, powers - 1, powers + 1, halves])
        return edges, np.concatenate([moderate, noise.astype(dtype)])
    single_bits = [1 << bit for bit in range(bit_size)]
    near_powers = [sign * power + step for power in single_bits for sign in (1, -1) for step in (0, -1, 1)]
    two_bits = [power | 1 for power in single_bits] + [3 * power for power in single_bits]
    ones = np.uint64((1 << bit_size) - 1)
    shifts = _random_words("shifts") % np.uint64(bit_size)
    random = np.concatenate([noise & ones, (noise & ones) >> shifts, noise << shifts & ones]).astype(dtype)
    return _words([*near_powers, *two_bits, *range(66)], bit_size), random


def _is_float(instance: Instance, key: InputKey, bit_size: int) -> bool:
    return key[0] in instance.floats and bit_size >= 16


def is_exhaustible(instance: Instance) -> bool:
    return not instance.tolerance and sum(node.bit_size for node in instance.inputs) <= _MOST_BITS_TO_EXHAUST


def samples_for(instance: Instance) -> Samples:
    """Every input if there are few, else `LANES` of them, drawn to meet the variables' conditions."""
    samples: dict[InputKey, Array] = {}
    if is_exhaustible(instance):
        counter: Array = np.arange(1 << sum(node.bit_size for node in instance.inputs), dtype=np.uint32)
        for node in instance.inputs:
            samples[node.detail] = (counter & (1 << node.bit_size) - 1).astype(dtype_of(node.bit_size))
            counter = counter >> node.bit_size
        return samples
    rule = instance.rule
    constants = [
        node.value
        for side in (rule.search, rule.replace)
        for node in nodes(side)
        if isinstance(node, Constant)
    ]
    for name, channels in instance.variables.items():
        drawn = {node.detail: _draw_input(instance, node, constants, samples) for node in channels}
        if name in instance.promises:
            (is_met,) = evaluate([f.all_of(instance.promises[name])], drawn)
            if is_met.size == LANES and is_met.any():
                lanes = np.where(is_met, np.arange(LANES), _draw(np.flatnonzero(is_met), name))
                drawn = {key: values[lanes] for key, values in drawn.items()}
        samples |= drawn
    return samples


def _draw_input(instance: Instance, node: Expr, constants: Sequence[float], earlier: Samples) -> Array:
    size, seed = node.bit_size, str(node.detail)
    is_float = _is_float(instance, node.detail, size)
    is_ordinary = is_float and bool(instance.tolerance)
    edges, random = _pools(size, is_float, is_ordinary)
    if instance.tolerance and not is_float and _returns_from_floats(instance):
        # No tolerance covers an integer result, so take only what a float holds exactly.
        return _draw(_words(range(-128, 256), size), seed)
    simple = edges if is_ordinary and instance.is_real else _simple(size, is_float)
    own = _words([0, *(value for value in constants if size >= 16 or not isinstance(value, float))], size)
    near_own = simple if size == 1 else np.concatenate([own, own - 1, own + 1])
    if is_ordinary:
        whole = [round(value) for value in constants if abs(value) <= _LARGEST_ORDINARY]
        near = [value + step for value in (0, *whole) for step in (-1.0, 0.0, 1.0)]
        # A clamp shows only past its limit.
        past = [2.0 * value for value in constants if _LARGEST_ORDINARY < abs(value) <= _LARGEST_LIMIT]
        near_own = _words([*near, *past], size)
    kinds = [_draw(pool, seed) for pool in (simple, simple, edges, edges, near_own, random, random)]
    # Many rules turn on two of their variables being equal.
    alike = [
        values
        for key, values in earlier.items()
        if instance.variables[key[0]][0].bit_size == size and _is_float(instance, key, size) == is_float
    ]
    kinds.append(alike[-1] if alike else kinds[0])
    chosen = np.choose((_random_words(f"kind {seed}") % np.uint64(len(kinds))).astype(np.intp), kinds)
    chosen[: LANES // 4] = kinds[0][: LANES // 4]
    return np.asarray(chosen)


def _returns_from_floats(instance: Instance) -> bool:
    opcodes = (node.signature(instance.opinfo) for node in expressions(instance.rule.search))
    return instance.comparison.read_floats is None and any(
        each.is_conversion
        and each.input_types[0].base in ("int", "uint")
        and each.output_type.base == "float"
        for each in opcodes
    )


def evaluate(roots: Sequence[Expr], samples: Samples) -> list[Array]:
    program = Program(roots)
    with np.errstate(all="ignore"):
        return [result.ravel() for result in program([samples[key] for key in program.inputs])]


def one_lane(instance: Instance, assignment: Assignment) -> dict[InputKey, Array]:
    return {
        node.detail: np.array([assignment[node.detail]], dtype_of(node.bit_size)) for node in instance.inputs
    }


def _first_lane(is_met: Array, samples: Samples) -> Assignment | None:
    lane = int(is_met.argmax())
    return {key: int(values[lane]) for key, values in samples.items()} if is_met[lane] else None


def simplified(instance: Instance, goal: Expr, assignment: Assignment) -> Assignment:
    """Each value in turn becomes the simplest for which `goal` still holds."""
    assignment = dict(assignment)
    for node in instance.inputs:
        candidates = _simple(node.bit_size, _is_float(instance, node.detail, node.bit_size))
        (is_met,) = evaluate([goal], one_lane(instance, assignment) | {node.detail: candidates})
        assignment |= _first_lane(is_met, {node.detail: candidates}) or {}
    return assignment


def first_sample(instance: Instance, goal: Expr) -> Assignment | None:
    samples = samples_for(instance)
    return _first_lane(evaluate([goal], samples)[0], samples)


def holds(instance: Instance, goal: Expr, assignment: Assignment) -> bool:
    return bool(evaluate([goal], one_lane(instance, assignment))[0][0])
