"""An opcode's formula, made into expressions from bits to bits at one size and float mode."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from nirls_ir.opinfo.indices import channel_letters
from nirls_ir.opinfo.renamed import RENAMED_OPCODES
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.opinfo.versions import Version
from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import (
    BOOL,
    F16,
    FRACTION_BITS,
    TRANSCENDENTALS,
    Expr,
    Type,
    bitcast,
    call,
    const,
    convert,
    eq,
    input_,
    ne,
    rounded,
    select,
    walk,
)
from nirls_ir.semantics.opcodes import Formula, bits, comparisons, conversions, floats, integers, packing

FORMULAS: dict[str, Formula] = {
    name: formula
    for module in (floats, integers, bits, comparisons, conversions, packing)
    for name, formula in module.FORMULAS.items()
}

# Above 16 bits, Mesa's evaluator applies the rounding mode to these alone, and to conversions.
_FOLLOW_ROUNDING_MODE = frozenset(("fadd", "fsub", "fmul", "fmulz", "ffma", "ffmaz", "ffma_weak"))
_UNFUSED = {"fmad": "fmul", "fmadz": "fmulz"}


class FloatMode(NamedTuple):
    """What a shader's execution mode asks for, as sets of bit sizes."""

    flush: frozenset[int] = frozenset()
    toward_zero: frozenset[int] = frozenset()


DEFAULT_MODE = FloatMode()


class Source(NamedTuple):
    """The key of an input: the bits of a source, or whether they are undefined."""

    position: int
    channel: int | None
    """None for a per-channel source."""
    is_undefined_flag: bool = False


class Definition(NamedTuple):
    """Each tuple has an entry for each channel of the result, or just one if the opcode is per-channel."""

    opcode: Opcode
    values: tuple[Expr, ...]
    """In the result's type, over sources that are shown as `a`, `b.x` and so on."""
    results: tuple[Expr, ...]
    """The bits of `values`."""
    undefined: tuple[Expr | None, ...]
    """When a result is undefined although the sources are defined; None for never."""

    @property
    def approximate(self) -> bool:
        """Whether it takes a function that no two libraries round alike."""
        return any(node.op in TRANSCENDENTALS for node in walk(*self.results))

    def undefined_given_sources(self) -> list[Expr]:
        """As `undefined`, where sources may be undefined too."""
        inherited = map(_inherits_undefined, self.values)
        return [
            flag if own is None else flag | own for flag, own in zip(inherited, self.undefined, strict=True)
        ]


def fusion(name: str, version: Version | None = None) -> Literal["fused", "unfused", "either"] | None:
    """How a multiply-add may round. `either` is evaluated as fused, as Mesa folds it."""
    if name in ("ffma", "ffmaz"):
        return "either" if version is None or _is_before(version, 26, 2) else "fused"
    return "either" if name == "ffma_weak" else "unfused" if name in _UNFUSED else None


def _is_before(version: Version | None, major: int, minor: int = 0) -> bool:
    return version is not None and version < (major, minor)


@cache
def define(
    opcode: Opcode, bit_size: int, mode: FloatMode = DEFAULT_MODE, version: Version | None = None
) -> Definition | None:
    """`bit_size` is that of the unsized operands, and no `version` means the newest.

    None if the opcode is unknown, or has no such size.
    """
    types = [
        Type(type_.base, type_.bit_size or bit_size) for type_ in (*opcode.input_types, opcode.output_type)
    ]
    if any(
        type_.bit_size not in (FRACTION_BITS if type_.base == "float" else (1, 8, 16, 32, 64))
        for type_ in types
    ):
        return None
    sources = [
        [_read(Source(position, channel), size, type_, mode) for channel in (range(size) if size else [None])]
        for position, (type_, size) in enumerate(zip(types, opcode.input_sizes, strict=False))
    ]
    try:
        computed = _compute(RENAMED_OPCODES.get(opcode.name, opcode.name), sources, types[-1], mode, version)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError):
        # An imported table may hold a new opcode, or a known name with another signature.
        return None
    if len(computed) == 1:
        computed *= opcode.output_size or 1
    values = tuple(_as_result(value, types[-1], mode) for value in computed)
    undefined = tuple(value.args[0] if value.detail == "undefined_if" else None for value in computed)
    return Definition(opcode, values, tuple(_bits(value, types[-1].bit_size) for value in values), undefined)


def _read(source: Source, size: int, type_: Type, mode: FloatMode) -> Expr:
    value = input_(source, type_.bit_size)
    value = ne(value, 0) if type_.base == "bool" and type_ != BOOL else bitcast(value, type_)
    if value.is_float and type_.bit_size in mode.flush:
        value = f.flush_denormal(value)
    name = "abcdefghijklmnop"[source.position]
    if size > 1:
        name += "." + channel_letters(size)[source.channel or 0]
    return call(name, value)


def _compute(
    name: str, sources: Sequence[Sequence[Expr]], result: Type, mode: FloatMode, version: Version | None
) -> list[Expr]:
    if name in _UNFUSED:
        product = _as_result(_compute(_UNFUSED[name], sources[:2], result, mode, version)[0], result, mode)
        return _compute("fadd", [[product], sources[2]], result, mode, version)
    formula = FORMULAS[name]
    if 16 in mode.flush and not _is_before(version, 24):
        formula = packing.FLUSHING_HALVES.get(name, formula)
    if 32 in mode.flush:
        formula = comparisons.FLUSHING_SINGLES.get(name, formula)
    if name == "imadsh_mix16" and _is_before(version, 23):
        sources = [sources[1], sources[0], sources[2]]
    toward_zero = result.base == "float" and result.bit_size in mode.toward_zero
    if name in floats.IN_SINGLE_PRECISION or (toward_zero and result == F16):
        sources = [[f.at_least_single(channel) for channel in source] for source in sources]
    computed = formula(*(source[0] if len(source) == 1 else source for source in sources))
    if isinstance(computed, Expr):
        return [rounded(computed, "rtz") if toward_zero and name in _FOLLOW_ROUNDING_MODE else computed]
    return list(computed)


def _as_result(value: Expr, type_: Type, mode: FloatMode) -> Expr:
    converted = convert(value, type_)
    if converted.is_float:
        if converted is not value and type_.bit_size in mode.toward_zero:
            converted = rounded(converted, "rtz")
        if type_.bit_size in mode.flush:
            converted = f.flush_denormal(converted)
    return converted


def _bits(value: Expr, bit_size: int) -> Expr:
    if value.type == BOOL and bit_size > 1:
        return select(value, f.highest(Type("uint", bit_size)), 0)
    return f.unsigned(value)


def _inherits_undefined(value: Expr) -> Expr:
    """A result is undefined if a source that it reads is, unless another source decides it alone."""
    while value.op == "bitcast":
        value = value.args[0]
    if value.op == "select":
        condition, if_true, if_false = value.args
        first, second = _inherits_undefined(if_true), _inherits_undefined(if_false)
        matters = first | second | ne(f.unsigned(if_true), f.unsigned(if_false))
        return select(_reads_undefined(condition), matters, select(condition, first, second))
    if value.op in ("and", "or") and value.type != BOOL:
        absorbing = 0 if value.op == "and" else -1
        decided = f.any_of(~_reads_undefined(side) & eq(side, absorbing) for side in value.args)
        return _reads_undefined(value) & ~decided
    if value.detail == "flush_denormal":
        return _inherits_undefined(value.args[0])
    return _reads_undefined(value)


def _reads_undefined(value: Expr) -> Expr:
    keys = [node.detail for node in walk(value) if node.op == "input"]
    flags = [bitcast(input_(key._replace(is_undefined_flag=True), 1), BOOL) for key in keys]
    return f.any_of(flags) if flags else const(False, BOOL)
