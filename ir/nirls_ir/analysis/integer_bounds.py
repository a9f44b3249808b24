"""The bounds and the known bits of an unsigned integer, and what each operation makes of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class IntRange(NamedTuple):
    bit_size: int
    low: int
    high: int
    zeros: int  # the bits that are known to be 0
    ones: int

    @classmethod
    def of(cls, bit_size: int, low: int = 0, high: int = -1, zeros: int = 0, ones: int = 0) -> IntRange:
        """Bounds and bits sharpen each other. Bounds that do not fit the size say nothing."""
        mask = (1 << bit_size) - 1
        if not 0 <= low <= high <= mask:
            low, high = 0, mask
        low, high = max(low, ones & mask), min(high, mask & ~zeros)
        shared = mask & -1 << (low ^ high).bit_length()
        return cls(bit_size, low, high, (zeros | shared & ~low) & mask, (ones | shared & low) & mask)

    @property
    def trailing_zeros(self) -> int:
        return (~self.zeros & self.zeros + 1).bit_length() - 1

    @property
    def constant(self) -> int | None:
        return self.low if self.low == self.high else None

    def union(self, other: IntRange) -> IntRange:
        bounds = min(self.low, other.low), max(self.high, other.high)
        return IntRange.of(self.bit_size, *bounds, self.zeros & other.zeros, self.ones & other.ones)

    def describe(self) -> str | None:
        """Such as `0 to 252, a multiple of 4`. None if nothing is known."""
        if self.constant is not None:
            return f"always {self.low}"
        factor = 1 << self.trailing_zeros
        phrases = (
            [f"{self.low:,} to {self.high:,}"] if self.low or self.high + factor < 1 << self.bit_size else []
        )
        if factor > 1:
            phrases.append(f"a multiple of {factor}")
        if (self.zeros, self.ones) != IntRange.of(*self[:3], zeros=factor - 1)[3:]:
            bits = ("1" if self.ones >> at & 1 else "0" if self.zeros >> at & 1 else "?" for at in range(64))
            phrases.append("bits " + "".join(bits)[: self.high.bit_length()][::-1])
        return ", ".join(phrases) or None


def _low_bits(count: int) -> int:
    return (1 << count) - 1


def _add(size: int, a: IntRange, b: IntRange) -> IntRange:
    zeros = _low_bits(min(a.trailing_zeros, b.trailing_zeros))
    return IntRange.of(size, a.low + b.low, a.high + b.high, zeros)


def _subtract(size: int, a: IntRange, b: IntRange) -> IntRange:
    zeros = _low_bits(min(a.trailing_zeros, b.trailing_zeros))
    return IntRange.of(size, a.low - b.high, a.high - b.low, zeros)


def _multiply(size: int, a: IntRange, b: IntRange) -> IntRange:
    return IntRange.of(size, a.low * b.low, a.high * b.high, _low_bits(a.trailing_zeros + b.trailing_zeros))


def _xor(size: int, a: IntRange, b: IntRange) -> IntRange:
    zeros, ones = a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros
    return IntRange.of(size, zeros=zeros, ones=ones)


def _shift_left(size: int, a: IntRange, count: IntRange) -> IntRange:
    if count.constant is None:
        return IntRange.of(size, zeros=_low_bits(a.trailing_zeros))
    by = count.constant % size
    return IntRange.of(size, a.low << by, a.high << by, a.zeros << by | _low_bits(by), a.ones << by)


def _shift_right(size: int, a: IntRange, count: IntRange) -> IntRange:
    if count.constant is None:
        return IntRange.of(size, 0, a.high)
    by = count.constant % size
    return IntRange.of(size, a.low >> by, a.high >> by, a.zeros >> by, a.ones >> by)


def _shift_right_signed(size: int, a: IntRange, count: IntRange) -> IntRange:
    if not _may_be_negative(a):
        return _shift_right(size, a, count)
    return IntRange.of(size, zeros=0 if count.constant is None else a.zeros >> count.constant % size)


def _may_be_negative(a: IntRange) -> bool:
    return a.high >> a.bit_size - 1 > 0


def _convert(size: int, a: IntRange) -> IntRange:
    return IntRange.of(size, a.low, a.high, a.zeros, a.ones)


def _unless_negative(function: Callable[..., IntRange]) -> Callable[..., IntRange]:
    """The signed form of an operation."""
    return lambda size, *sources: (
        IntRange.of(size) if any(map(_may_be_negative, sources)) else function(size, *sources)
    )


def _minimum(size: int, a: IntRange, b: IntRange) -> IntRange:
    return IntRange.of(size, min(a.low, b.low), min(a.high, b.high), a.zeros & b.zeros)


def _maximum(size: int, a: IntRange, b: IntRange) -> IntRange:
    return IntRange.of(size, max(a.low, b.low), max(a.high, b.high), a.zeros & b.zeros)


OPERATIONS: dict[str, Callable[..., IntRange]] = {
    "iadd": _add,
    "isub": _subtract,
    "imul": _multiply,
    "iand": lambda size, a, b: IntRange.of(size, 0, min(a.high, b.high), a.zeros | b.zeros, a.ones & b.ones),
    "ior": lambda size, a, b: IntRange.of(size, zeros=a.zeros & b.zeros, ones=a.ones | b.ones),
    "ixor": _xor,
    "inot": lambda size, a: IntRange.of(size, zeros=a.ones, ones=a.zeros),
    "ishl": _shift_left,
    "ushr": _shift_right,
    "ishr": _shift_right_signed,
    "umin": _minimum,
    "umax": _maximum,
    "imin": _unless_negative(_minimum),
    "imax": _unless_negative(_maximum),
    "udiv": lambda size, a, b: (
        IntRange.of(size, a.low // b.high, a.high // b.low) if b.low else IntRange.of(size)
    ),
    "umod": lambda size, a, b: IntRange.of(size, 0, min(a.high, b.high - 1)) if b.low else IntRange.of(size),
    "u2u": _convert,
    "i2i": _unless_negative(_convert),
    "b2i": lambda size, _: IntRange.of(size, 0, 1),
    "extract_u8": lambda size, *_: IntRange.of(size, 0, 0xFF),
    "extract_u16": lambda size, *_: IntRange.of(size, 0, 0xFFFF),
    "ubfe": lambda size, _a, _offset, bits: IntRange.of(size, 0, _low_bits(min(bits.high, size))),
    "bit_count": lambda size, a: IntRange.of(size, 0, a.high.bit_length()),
}
"""Each takes the result's bit size and the sources. A conversion is listed without its size."""
