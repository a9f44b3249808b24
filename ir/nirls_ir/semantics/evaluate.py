"""Evaluates definitions with NumPy, for many lanes at once.

Floats overflow and integers are divided by zero here as a matter of course, so run kernels and
programs under `np.errstate(all="ignore")`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.opinfo.versions import Version
from nirls_ir.semantics.definition import DEFAULT_MODE, Definition, FloatMode, Source, define
from nirls_ir.semantics.expr import Expr, Type
from nirls_ir.semantics.numpy_primitives import Array, Function, constant, dtype_for, primitive, shortcut

_DEFINED = np.zeros((1, 1), np.uint8)


class Lanes(NamedTuple):
    bits: Array
    """Unsigned, of shape (channels, lanes). One lane stands for all."""
    undefined: Array | None = None
    """Booleans of the same shape, or None if every channel of every lane is defined."""


def dtype_of(bit_size: int) -> np.dtype[Any]:
    return dtype_for(Type("uint", bit_size))


class Program:
    """Expressions as a list of NumPy calls, with all that is constant worked out beforehand."""

    def __init__(self, roots: Sequence[Expr]) -> None:
        self.inputs: dict[Any, int] = {}
        """The keys of the inputs that it reads, in the order in which it takes them."""
        self._initial: list[Any] = []
        self._steps: list[tuple[int, Function, Callable[[list[Any]], Any]]] = []
        self._slots: dict[Expr, int] = {}
        with np.errstate(all="ignore"):
            self._results = [self._slot(root) for root in roots]

    def __call__(self, inputs: Sequence[Array]) -> list[Array]:
        slots = self._initial.copy()
        for slot, value in zip(self.inputs.values(), inputs, strict=True):
            slots[slot] = value
        for slot, function, operands in self._steps:
            slots[slot] = function(*operands(slots))
        return [slots[slot] for slot in self._results]

    def _slot(self, node: Expr) -> int:
        if node not in self._slots:
            self._slots[node] = self._compile(node)
        return self._slots[node]

    def _compile(self, node: Expr) -> int:
        if node.op == "const":
            return self._allocate(constant(node))
        if node.op == "input":
            if node.detail not in self.inputs:
                self.inputs[node.detail] = self._allocate(None)
            return self.inputs[node.detail]
        function = primitive(node) if node.body is None else shortcut(node)
        if function is None:
            return self._slot(node.operands[0])
        first, *others = operands = [self._slot(arg) for arg in node.args]
        if all(self._initial[slot] is not None for slot in operands):
            return self._allocate(function(*(self._initial[slot] for slot in operands)))
        slot = self._allocate(None)
        self._steps.append(
            (slot, function, itemgetter(*operands) if others else itemgetter(slice(first, first + 1)))
        )
        return slot

    def _allocate(self, value: Array | None) -> int:
        self._initial.append(value)
        return len(self._initial) - 1


class Kernel:
    """An opcode as a function from its swizzled sources to its result, which may share their memory."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self._channels = len(definition.results)
        own = [flag for flag in definition.undefined if flag is not None]
        self._for_defined = Program([*definition.results, *own])

    @cached_property
    def _for_undefined(self) -> Program:
        return Program([*self.definition.results, *self.definition.undefined_given_sources()])

    def __call__(self, *sources: Lanes) -> Lanes:
        program = self._for_defined
        for source in sources:
            if source.undefined is not None:
                program = self._for_undefined
        results = program([_fetch(sources[key.position], key) for key in program.inputs])
        if len(results) == 1:
            return Lanes(results[0])
        bits = stack(results[: self._channels])
        undefined = stack(results[self._channels :]) if len(results) > self._channels else None
        if undefined is None or not undefined.any():
            return Lanes(bits)
        return (
            Lanes(bits, undefined)
            if bits.shape == undefined.shape
            else Lanes(*np.broadcast_arrays(bits, undefined))
        )


def _fetch(source: Lanes, key: Source) -> Array:
    array = source.bits
    if key.is_undefined_flag:
        if source.undefined is None:
            return _DEFINED
        array = source.undefined.view(np.uint8)
    return array if key.channel is None else array[key.channel : key.channel + 1]


def stack(channels: Sequence[Array]) -> Array:
    if len(channels) == 1:
        return channels[0]
    stacked = np.empty((len(channels), max([channel.shape[1] for channel in channels])), channels[0].dtype)
    for position, channel in enumerate(channels):
        stacked[position] = channel
    return stacked


@cache
def kernel(
    opcode: Opcode, bit_size: int, mode: FloatMode = DEFAULT_MODE, version: Version | None = None
) -> Kernel | None:
    """Takes the arguments of `define`. A `_replicated` opcode of no fixed size gives one channel."""
    definition = define(opcode, bit_size, mode, version)
    return None if definition is None else Kernel(definition)


def fold(
    opcode: Opcode,
    bit_size: int,
    sources: Sequence[Sequence[int]],
    mode: FloatMode = DEFAULT_MODE,
    version: Version | None = None,
) -> tuple[int, ...] | None:
    """The result's channels for the swizzled channels of constant sources, all as unsigned bits.

    None if the opcode is not modelled or a channel is undefined.
    """
    compute = kernel(opcode, bit_size, mode, version)
    if compute is None:
        return None
    arrays = (
        np.array(channels, dtype_of(type_.bit_size or bit_size))[:, np.newaxis]
        for channels, type_ in zip(sources, opcode.input_types, strict=True)
    )
    with np.errstate(all="ignore"):
        bits, undefined = compute(*map(Lanes, arrays))
    return tuple(bits[:, 0].tolist()) if undefined is None else None
