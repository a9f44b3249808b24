"""Moves, logic, shifts and bit fields."""

import operator
from collections.abc import Callable

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import (
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    Expr,
    Type,
    call,
    const,
    convert,
    eq,
    named,
    ne,
    select,
    undefined_if,
)
from nirls_ir.semantics.opcodes import VECTOR_SIZES, Formula, identity


def wrapped_count(count: Expr, a: Expr) -> Expr:
    return count & f.size_of(a, count.type) - 1


def _left(a: Expr, count: Expr) -> Expr:
    return a << wrapped_count(count, a)


def _right(a: Expr, count: Expr) -> Expr:
    return a >> wrapped_count(count, a)


_SHIFTS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "lshift": _left,
    "rshift": _right,
    "arshift": _right,
    "lrot": lambda a, count: _left(a, count) | _right(a, -count),
    "rrot": lambda a, count: _right(a, count) | _left(a, -count),
}


def _shift_then(shift: str, logic: Callable[[Expr, Expr], Expr]) -> Formula:
    return lambda a, b, c: logic(_SHIFTS[shift](a, b), convert(c, a.type))


def _stripes(a: Expr, width: int) -> int:
    """A mask of `width` set bits, then as many clear ones, and so on."""
    return ((1 << a.bit_size) - 1) // ((1 << width) + 1)


@named
def reverse_bits(a: Expr) -> Expr:
    for step in range(a.bit_size.bit_length() - 1):
        width = 1 << step
        a = (a & _stripes(a, width)) << width | a >> width & _stripes(a, width)
    return a


@named
def spread_to_even_bits(a: Expr) -> Expr:
    a = convert(convert(a, U16), U32)
    for width in (8, 4, 2, 1):
        a = (a | a << width) & _stripes(a, width)
    return a


def _without_sign(a: Expr) -> Expr:
    return select(a < 0, ~a, a)


def _msb_from_top(a: Expr) -> Expr:
    return select(eq(a, 0), -1, 31 - f.highest_set_bit(a))


def _select_bits(mask: Expr, ones: Expr, zeros: Expr) -> Expr:
    return mask & ones | ~mask & zeros


@named
def field(a: Expr, offset: Expr, count: Expr) -> Expr:
    """`count` bits from `offset` up, signed if `a` is. Bits past the top read as the fill."""
    spare = a.bit_size - count
    return select(eq(count, 0), 0, a >> offset << spare >> spare)


def _lies_outside(a: Expr, offset: Expr, count: Expr) -> Expr:
    return ne(count, 0) & ((offset < 0) | (count < 0) | (offset > f.size_of(a, I32) - count))


def _bitfield_insert(base: Expr, insert: Expr, offset: Expr, count: Expr) -> Expr:
    mask = f.low_mask(count, base.type) << offset
    return undefined_if(_lies_outside(base, offset, count), _select_bits(mask, insert << offset, base))


def _has_no_part(a: Expr, index: Expr, part: Type) -> Expr:
    count = max(a.bit_size // part.bit_size, 1)
    limit = call(f"N / {part.bit_size}", const(count - 1, f.unsigned(index).type))
    return call("", f.unsigned(index) > limit, f.unsigned(index) >= limit)


def _extract(part: Type) -> Formula:
    return lambda a, b: undefined_if(
        _has_no_part(a, b, part), _implicitly(convert(a >> part.bit_size * b, part), a.type)
    )


def _insert(part: Type) -> Formula:
    return lambda a, b: undefined_if(
        _has_no_part(a, b, part), _implicitly(convert(a, part), a.type) << part.bit_size * b
    )


def _implicitly(a: Expr, type_: Type) -> Expr:
    return call("", convert(a, type_), a)


def _extr_agx(a: Expr, b: Expr, c: Expr, d: Expr) -> Expr:
    window = convert(f.join((a, b)) >> (c & 0x7F), U32)
    return undefined_if(d > 31, select(eq(d, 0), window, window & f.low_mask(d)))


@named
def byte(word: Expr, index: Expr) -> Expr:
    return convert(word >> 8 * index, U8)


@named
def sign_fill(a: Expr) -> Expr:
    return f.unsigned(f.signed(a) >> a.bit_size - 1)


def _byte_perm_amd(a: Expr, b: Expr, c: Expr) -> Expr:
    pair = f.join((b, a))

    def pick(selector: Expr) -> Expr:
        special = select(
            selector < 12,
            sign_fill(byte(pair, 2 * selector - 15)),
            select(eq(selector, 12), const(0, U8), 0xFF),
        )
        return select(selector < 8, byte(pair, selector), special)

    return f.over_parts("concat", f.join, pick, (c, U8))


def _prmt_nv(a: Expr, b: Expr, c: Expr) -> Expr:
    def pick(selector: Expr) -> Expr:
        chosen = byte(f.join((b, c)), selector & 7)
        return select(eq(selector & 8, 0), chosen, sign_fill(chosen))

    picked = f.join(pick(a >> 4 * nibble) for nibble in range(4))
    return call("concat", picked, pick(call("uint4[i]", a, a)))


_LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}

FORMULAS: dict[str, Formula] = {
    "mov": identity,
    "imov": identity,
    **{f"vec{size}": lambda *channels: channels for size in VECTOR_SIZES},
    **{f"i{name}": logic for name, logic in _LOGIC.items()},
    "inot": lambda a: ~a,
    "ishl": _left,
    "ishr": _right,
    "ushr": _right,
    "urol": _SHIFTS["lrot"],
    "uror": _SHIFTS["rrot"],
    "shfr": lambda a, b, c: f.join((b, a)) >> (c & 31),
    "alignbyte_amd": lambda a, b, c: f.join((b, a)) >> 8 * (c & 3),
    "shlg_ir3": _shift_then("lshift", operator.or_),
    "shrg_ir3": _shift_then("rshift", operator.or_),
    "shlm_ir3": _shift_then("lshift", operator.and_),
    "shrm_ir3": _shift_then("rshift", operator.and_),
    "andg_ir3": lambda a, b, c: a & b | c,
    **{
        f"{shift}_{name}_pan": _shift_then(shift, logic)
        for shift in _SHIFTS
        for name, logic in _LOGIC.items()
    },
    "bit_count": f.popcount,
    "bitfield_reverse": reverse_bits,
    "find_lsb": lambda a: select(eq(a, 0), -1, f.trailing_zeros(a)),
    "ufind_msb": lambda a: select(eq(a, 0), -1, f.highest_set_bit(a)),
    "ifind_msb": lambda a: f.highest_set_bit(_without_sign(a)),
    "ufind_msb_rev": lambda a: _msb_from_top(convert(a, U32)) if a.bit_size >= 32 else const(-1, I32),
    "ifind_msb_rev": lambda a: _msb_from_top(_without_sign(convert(a, I32))),
    "uclz": lambda a: 31 - f.highest_set_bit(a),
    "bfm": lambda a, b: f.low_mask(a & 31) << (b & 31),
    "bfi": lambda a, b, c: _select_bits(a, b << f.trailing_zeros(a), c),
    "bitfield_select": _select_bits,
    "bitfield_insert": _bitfield_insert,
    "bitfield_insert_etna": lambda a, b, c: _bitfield_insert(a, b, *c),
    **{f"{sign}bfe": lambda a, b, c: field(a, b & 31, c & 31) for sign in "iu"},
    **{
        f"{sign}bitfield_extract": lambda a, b, c: undefined_if(_lies_outside(a, b, c), field(a, b, c))
        for sign in "iu"
    },
    **{f"extract_{part.base[0]}{part.bit_size}": _extract(part) for part in (U8, I8, U16, I16)},
    "insert_u8": _insert(U8),
    "insert_u16": _insert(U16),
    "extr_agx": _extr_agx,
    "interleave": lambda a, b: spread_to_even_bits(a) | spread_to_even_bits(b) << 1,
    "byte_perm_amd": _byte_perm_amd,
    "prmt_nv": _prmt_nv,
}
