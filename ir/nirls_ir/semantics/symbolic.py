"""Translates definitions into z3 terms.

A value stays in the sort that it was computed in, a bit vector, a float or a boolean, until a
primitive needs another. So a chain of float opcodes never goes through bits.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import z3

from nirls_ir.constants import float_bits
from nirls_ir.semantics.definition import Definition, Source
from nirls_ir.semantics.expr import BOOL, FRACTION_BITS, QUIET_NAN, TRANSCENDENTALS, Expr

Z3Term = Any


class Term(NamedTuple):
    """One channel."""

    value: Z3Term
    undefined: Z3Term | None = None


def float_sort(bit_size: int, context: z3.Context | None = None) -> Z3Term:
    return z3.FPSort(bit_size - FRACTION_BITS[bit_size] - 1, FRACTION_BITS[bit_size] + 1, context)


def as_bits(value: Z3Term) -> Z3Term:
    if isinstance(value, z3.BoolRef):
        return z3.If(value, z3.BitVecVal(1, 1, value.ctx), z3.BitVecVal(0, 1, value.ctx))
    if isinstance(value, z3.FPRef):
        size = value.ebits() + value.sbits()
        return z3.If(z3.fpIsNaN(value, value.ctx), QUIET_NAN[size], z3.fpToIEEEBV(value, value.ctx))
    return value


def as_float(value: Z3Term) -> Z3Term:
    if isinstance(value, z3.FPRef):
        return value
    return z3.fpBVToFP(value, float_sort(value.size(), value.ctx), value.ctx)


def as_bool(value: Z3Term) -> Z3Term:
    return value if isinstance(value, z3.BoolRef) else as_bits(value) != 0


_ON_BITS: dict[str, Callable[..., Z3Term]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "udiv": z3.UDiv,
    "sdiv": operator.truediv,
    "urem": z3.URem,
    "srem": z3.SRem,
    "shl": operator.lshift,
    "lshr": z3.LShR,
    "ashr": operator.rshift,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "ult": z3.ULT,
    "ule": z3.ULE,
    "ugt": z3.UGT,
    "uge": z3.UGE,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
    "eq": operator.eq,
    "ne": operator.ne,
}
_ON_BOOLEANS = {"and": z3.And, "or": z3.Or, "xor": z3.Xor, "not": z3.Not}
_ON_FLOATS = {
    "fp_neg": z3.fpNeg,
    "fp_abs": z3.fpAbs,
    "fp_lt": z3.fpLT,
    "fp_le": z3.fpLEQ,
    "fp_gt": z3.fpGT,
    "fp_ge": z3.fpGEQ,
    "fp_eq": z3.fpEQ,
    "fp_ne": z3.fpNEQ,
}
_ROUNDED = {
    "fp_add": z3.fpAdd,
    "fp_sub": z3.fpSub,
    "fp_mul": z3.fpMul,
    "fp_div": z3.fpDiv,
    "fp_fma": z3.fpFMA,
    "fp_sqrt": z3.fpSqrt,
    "fp_round": z3.fpRoundToIntegral,
}
_ROUNDINGS = {None: z3.RNE, "rtne": z3.RNE, "rtz": z3.RTZ, "ru": z3.RTP, "rd": z3.RTN}


class Encoder:
    """Translates expressions whose inputs `read` gives by their keys. Each node is translated once.

    A transcendental becomes an uninterpreted function, so a model that involves one proves nothing
    until it is replayed.
    """

    def __init__(self, read: Callable[[Any], Z3Term], context: z3.Context | None = None) -> None:
        self._read = read
        self.context = context or z3.main_ctx()
        self._terms: dict[Expr, Z3Term] = {}

    def __call__(self, node: Expr) -> Z3Term:
        if node not in self._terms:
            self._terms[node] = self._translate(node)
        return self._terms[node]

    def _translate(self, node: Expr) -> Z3Term:
        op, args = node.op, [self(operand) for operand in node.operands]
        if op in ("call", "bitcast"):
            return args[0]
        if op == "input":
            return self._read(node.detail)
        if op == "const":
            return self._constant(node)
        if op == "select":
            return self._select(node, *args)
        if op in _ON_BOOLEANS and node.bit_size == 1:
            return _ON_BOOLEANS[op](*map(as_bool, args))
        if op in _ON_BITS:
            return _ON_BITS[op](*map(as_bits, args))
        if op in ("resize", "int_to_fp", "fp_to_int", "fp_to_fp"):
            return self._convert(node, args[0])
        return self._on_floats(node, args)

    def _constant(self, node: Expr) -> Z3Term:
        if node.type == BOOL:
            return z3.BoolVal(bool(node.detail), self.context)
        bits = float_bits(node.detail, node.bit_size) if node.is_float else node.detail
        return z3.BitVecVal(bits, node.bit_size, self.context)

    def _select(self, node: Expr, condition: Z3Term, *sides: Z3Term) -> Z3Term:
        floats = [isinstance(side, z3.FPRef) for side in sides]
        as_floats = any(floats) if node.is_float else all(floats)
        coerce = as_float if as_floats else as_bool if node.bit_size == 1 else as_bits
        return z3.If(as_bool(condition), *map(coerce, sides))

    def _convert(self, node: Expr, a: Z3Term) -> Z3Term:
        context, size, is_signed = self.context, node.bit_size, node.args[0].type.base == "int"
        if node.op == "resize":
            extra = size - node.args[0].bit_size
            if extra < 0:
                return z3.Extract(size - 1, 0, as_bits(a))
            return (z3.SignExt if is_signed else z3.ZeroExt)(extra, as_bits(a))
        if node.op == "fp_to_int":
            to_integer = z3.fpToSBV if node.type.base == "int" else z3.fpToUBV
            return to_integer(z3.RTZ(context), as_float(a), z3.BitVecSort(size, context), context)
        rounding, sort = _ROUNDINGS[node.detail](context), float_sort(size, context)
        if node.op == "fp_to_fp":
            return z3.fpFPToFP(rounding, as_float(a), sort, context)
        return (z3.fpSignedToFP if is_signed else z3.fpUnsignedToFP)(rounding, as_bits(a), sort, context)

    def _on_floats(self, node: Expr, args: list[Z3Term]) -> Z3Term:
        if node.op in ("fp_neg", "fp_abs") and not isinstance(args[0], z3.FPRef):
            # Only the sign changes, also that of a NaN.
            sign = 1 << node.bit_size - 1
            return args[0] ^ sign if node.op == "fp_neg" else args[0] & sign - 1
        args = [as_float(arg) for arg in args]
        if node.op in TRANSCENDENTALS:
            return z3.Function(f"{node.op}{node.bit_size}", *[args[0].sort()] * (len(args) + 1))(*args)
        if node.op in _ROUNDED:
            return _ROUNDED[node.op](_ROUNDINGS[node.detail](self.context), *args, self.context)
        return _ON_FLOATS[node.op](*args, self.context)


def encode(definition: Definition, sources: Sequence[Sequence[Term]]) -> list[Term]:
    """The result's channels, from the swizzled channels of each source."""
    context = sources[0][0].value.ctx
    undefined: Sequence[Expr | None] = definition.undefined
    if any(term.undefined is not None for source in sources for term in source):
        undefined = definition.undefined_given_sources()

    def encode_channel(channel: int) -> list[Term]:
        def read(key: Source) -> Z3Term:
            term = sources[key.position][channel if key.channel is None else key.channel]
            if not key.is_undefined_flag:
                return term.value
            return z3.BoolVal(False, context) if term.undefined is None else term.undefined

        encoder = Encoder(read, context)
        return [
            Term(encoder(result), None if flag is None else as_bool(encoder(flag)))
            for result, flag in zip(definition.results, undefined, strict=True)
        ]

    sizes = zip(sources, definition.opcode.input_sizes, strict=True)
    channels = max((len(source) for source, size in sizes if not size), default=1)
    return [term for channel in range(channels) for term in encode_channel(channel)]
