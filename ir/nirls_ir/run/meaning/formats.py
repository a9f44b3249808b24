"""Number formats that opcodes keep in integers: normalised fractions, bfloat16 and 8-bit floats."""

import math
from typing import NamedTuple

from nirls_ir.constants import as_signed
from nirls_ir.run.channels import FLOATS, mask
from nirls_ir.run.meaning.floats import NAN, clamp

_SINGLE = FLOATS[32]


def to_unorm(a: float, bit_size: int) -> int:
    return round(_SINGLE.round(clamp(a, 0, 1) * mask(bit_size)))


def to_snorm(a: float, bit_size: int) -> int:
    return round(_SINGLE.round(clamp(a, -1, 1) * mask(bit_size - 1)))


def from_unorm(word: int, bit_size: int) -> float:
    return word / mask(bit_size)


def from_snorm(word: int, bit_size: int) -> float:
    return max(as_signed(word, bit_size) / mask(bit_size - 1), -1)


def from_bfloat(word: int) -> float:
    return _SINGLE.decode((word & 0xFFFF) << 16)


def to_bfloat(a: float) -> int:
    word = _SINGLE.encode(a)
    return word + 0x7FFF + (word >> 16 & 1) >> 16


class Float8(NamedTuple):
    fraction_bits: int
    bias: int
    largest: int
    """The code of the largest finite number."""
    infinity: int | None
    nan: int

    def decode(self, word: int) -> float:
        code = word & 0x7F
        if code > self.largest:
            magnitude = math.inf if code == self.infinity else NAN
        else:
            exponent = max(code >> self.fraction_bits, 1)
            significand = code - (exponent - 1 << self.fraction_bits)
            magnitude = math.ldexp(significand, exponent - self.bias - self.fraction_bits)
        return -magnitude if word & 0x80 else magnitude

    def encode(self, a: float, saturate: bool = False) -> int:
        if a != a:
            return self.nan
        magnitude = min(abs(a), 2 * self.decode(self.largest))
        exponent = max(math.frexp(magnitude)[1] - 1 + self.bias, 1) if magnitude else 1
        significand = round(math.ldexp(magnitude, self.bias + self.fraction_bits - exponent))
        code = (exponent - 1 << self.fraction_bits) + significand
        if code > self.largest:
            overflow = self.largest if saturate else self.infinity
            if overflow is None:
                return self.nan
            code = overflow
        return code | (0x80 if math.copysign(1, a) < 0 else 0)


E4M3FN = Float8(fraction_bits=3, bias=7, largest=0x7E, infinity=None, nan=0xFF)
E5M2 = Float8(fraction_bits=2, bias=15, largest=0x7B, infinity=0x7C, nan=0xFE)
