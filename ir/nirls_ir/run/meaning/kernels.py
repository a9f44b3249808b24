"""Turns an opcode's formula into a function from bits to bits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from nirls_ir.constants import as_signed
from nirls_ir.opinfo.renamed import RENAMED_OPCODES
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.run.channels import FLOATS, UNDEFINED, Channel, mask, missing_among
from nirls_ir.run.meaning.table import FORMULAS, ON_BITS, SELECTIONS, Formula

Kernel = Callable[..., tuple[Channel, ...]]
"""Takes the channels of each source, already swizzled, and gives the channels of the result."""

_Decode = Callable[[int], Any]
_Encode = Callable[[Any], Channel]

# A source that decides the result alone, whatever the other holds: no bits set, or all.
_ABSORBING = {"iand": 0, "ior": -1}


@cache
def kernel(opcode: Opcode, bit_size: int, flushed: frozenset[int] = frozenset()) -> Kernel | None:
    """The function of an opcode whose unsized operands have `bits`; None if it is not modelled.

    `flushed` holds the float sizes at which denormals count as zero.
    """
    name = RENAMED_OPCODES.get(opcode.name, opcode.name)
    types = [(type_.base, type_.bit_size or bit_size) for type_ in (*opcode.input_types, opcode.output_type)]
    if any(size < 1 or (base == "float" and size not in FLOATS) for base, size in types):
        return None
    decoders = [_decoder(base, size, size in flushed) for base, size in types[:-1]]
    encode = _encoder(*types[-1], types[-1][1] in flushed)
    if name in ("mov", "imov"):
        return tuple
    if name.startswith("vec") and name in FORMULAS:
        return lambda *sources: tuple([source[0] for source in sources])
    if name in SELECTIONS:
        return _per_channel(_selection(SELECTIONS[name], decoders[0]))
    if name in ON_BITS:
        return _per_channel(_scalar(_with_size(ON_BITS[name], bit_size), [int], int))
    if name not in FORMULAS:
        return None
    formula = _with_size(FORMULAS[name], bit_size)
    if any(opcode.input_sizes):
        return _whole_vectors(formula, decoders, encode, opcode)
    scalar = _scalar(formula, decoders, encode)
    return _per_channel(
        _absorbing(scalar, _ABSORBING[name] & mask(bit_size)) if name in _ABSORBING else scalar
    )


def _with_size(formula: Formula, bit_size: int) -> Formula:
    code = getattr(formula, "__code__", None)
    return partial(formula, bit_size) if code and code.co_varnames[:1] == ("n",) else formula


def _decoder(base: str, bit_size: int, flush: bool) -> _Decode:
    if base == "float":
        layout = FLOATS[bit_size]
        return (lambda word: layout.decode(layout.flush(word))) if flush else layout.decode
    if base == "int":
        return lambda word: as_signed(word, bit_size)
    return bool if base == "bool" else int


def _encoder(base: str, bit_size: int, flush: bool) -> _Encode:
    ones = mask(bit_size)
    if base == "float":
        layout = FLOATS[bit_size]
        return (lambda number: layout.flush(layout.encode(number))) if flush else layout.encode
    if base == "bool":
        return lambda truth: ones if truth else 0
    return lambda number: UNDEFINED if number is UNDEFINED else int(number) & ones


def _per_channel(scalar: Callable[..., Channel]) -> Kernel:
    return lambda *sources: tuple(map(scalar, *sources))


def _scalar(formula: Formula, decoders: list[_Decode], encode: _Encode) -> Callable[..., Channel]:
    """The formula for one channel. Nearly all time is spent here, so the usual arities are spelt out."""

    def general(*words: Any) -> Channel:
        return missing_among(words) or encode(
            formula(*[read(w) for read, w in zip(decoders, words, strict=True)])
        )

    first, last = decoders[0], decoders[-1]

    def unary(a: Channel) -> Channel:
        return encode(formula(first(a))) if type(a) is int else general(a)

    def binary(a: Channel, b: Channel) -> Channel:
        return encode(formula(first(a), last(b))) if type(a) is int and type(b) is int else general(a, b)

    return unary if len(decoders) == 1 else binary if len(decoders) == 2 else general


def _absorbing(scalar: Callable[..., Channel], absorber: int) -> Callable[..., Channel]:
    return lambda a, b: absorber if absorber in (a, b) else scalar(a, b)


def _selection(condition: Formula, decode: _Decode) -> Callable[..., Channel]:
    def select(a: Channel, b: Channel, c: Channel) -> Channel:
        if type(a) is int:
            return b if condition(decode(a)) else c
        return b if b == c else missing_among((a, b, c)) or a

    return select


def _whole_vectors(formula: Formula, decoders: list[_Decode], encode: _Encode, opcode: Opcode) -> Kernel:
    """For sources of a fixed width. A result that fills every channel is given once."""

    def apply(*sources: Sequence[Any]) -> tuple[Channel, ...]:
        if missing := missing_among([channel for source in sources for channel in source]):
            return (missing,) * (opcode.output_size or 1)
        arguments = [
            decode(source[0]) if len(source) == 1 else list(map(decode, source))
            for decode, source in zip(decoders, sources, strict=True)
        ]
        result = formula(*arguments)
        return tuple(map(encode, result)) if isinstance(result, list | tuple) else (encode(result),)

    return apply
