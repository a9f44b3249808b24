"""What one channel of a value can hold, and how its bits are read as a number."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, TypeAlias


class Missing(Enum):
    """Why a channel has no bits."""

    UNDEFINED = "undefined"
    """NIR allows any value here."""
    UNKNOWN = "unknown"
    """There is a right value, but nirls does not model it."""


UNDEFINED = Missing.UNDEFINED
UNKNOWN = Missing.UNKNOWN

Channel: TypeAlias = int | Missing
"""The bits, as an unsigned integer."""


def missing_among(channels: tuple[object, ...] | list[Channel]) -> Missing | None:
    """What a result that needs all of `channels` lacks, if anything."""
    for channel in channels:
        if type(channel) is not int:
            defined = all(type(other) is int or other is UNDEFINED for other in channels)
            return UNDEFINED if defined else UNKNOWN
    return None


def mask(bit_size: int) -> int:
    return (1 << bit_size) - 1


class FloatFormat(NamedTuple):
    decode: Callable[[int], float]
    encode: Callable[[float], int]
    """Rounds to nearest, ties to even. Every NaN becomes `nan`, so that no result depends on the host."""
    sign: int
    infinity: int
    nan: int
    epsilon: float
    smallest_normal: float

    def round(self, number: float) -> float:
        return self.decode(self.encode(number))

    def flush(self, word: int) -> int:
        """Turn a denormal into a zero of the same sign."""
        return word if word & self.infinity else word & self.sign


def _float_format(float_code: str, word_code: str, bit_size: int, fraction_bits: int) -> FloatFormat:
    floats, words = struct.Struct(f"<{float_code}"), struct.Struct(f"<{word_code}")
    pack_float, unpack_float, pack_word, from_bytes = floats.pack, floats.unpack, words.pack, int.from_bytes
    sign = 1 << bit_size - 1
    infinity = sign - (1 << fraction_bits)
    nan = infinity | 1 << fraction_bits - 1

    def decode(word: int) -> float:
        return unpack_float(pack_word(word))[0]  # type: ignore[no-any-return]

    def encode(number: float) -> int:
        if number != number:
            return nan
        try:
            return from_bytes(pack_float(number), "little")
        except OverflowError:
            return infinity | (sign if number < 0 else 0)

    return FloatFormat(
        decode, encode, sign, infinity, nan, math.ldexp(1, -fraction_bits), decode(1 << fraction_bits)
    )


FLOATS = {
    16: _float_format("e", "H", 16, 10),
    32: _float_format("f", "I", 32, 23),
    64: _float_format("d", "Q", 64, 52),
}
