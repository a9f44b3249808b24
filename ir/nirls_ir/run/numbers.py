"""Between the bits of a channel and the text that a person reads or types."""

import math
from typing import TypeAlias

from nirls_ir.constants import as_float, as_signed, float_bits

Number: TypeAlias = float | int | bool
"""An input, before its size is known. An `int` is bits, whatever they are used as."""


def to_bits(number: Number, bit_size: int) -> int:
    if isinstance(number, float) and bit_size >= 16:
        try:
            return float_bits(number, bit_size)
        except OverflowError:
            return float_bits(math.copysign(math.inf, number), bit_size)
    whole = -number if isinstance(number, bool) else int(number) if math.isfinite(number) else 0
    return whole & (1 << bit_size) - 1


def parse_number(text: str, kind: str | None) -> Number:
    """A whole decimal number is read as `kind` says; every other spelling says what it is."""
    word = text.strip().lower()
    if word in ("true", "false"):
        return word == "true"
    try:
        if "0x" in word:
            return int(word, 16) % (1 << 64)
        if kind != "float" and word.lstrip("+-").isdecimal():
            return bool(int(word)) if kind == "bool" else int(word) % (1 << 64)
        return float(word)
    except ValueError:
        raise ValueError(f"`{text[:40]}` is not a number; write 1.5, -2, 0x3f800000, nan or true") from None


def spell_number(bits: int, bit_size: int, kind: str | None) -> str:
    """As short as it can be while it still tells the bits."""
    if (kind == "bool" or bit_size == 1) and bits in (0, (1 << bit_size) - 1):
        return "true" if bits else "false"
    if kind == "float" and (number := as_float(bits, bit_size)) is not None:
        shortened = (float(f"{number:.{digits}g}") for digits in range(1, 18))
        return repr(next((short for short in shortened if to_bits(short, bit_size) == bits), number))
    whole = as_signed(bits, bit_size)
    return str(whole) if kind != "bool" and abs(whole) < 1 << 15 else hex(bits)


def spell_setting(bits: int, bit_size: int, kind: str | None) -> str:
    """A spelling that gives the same bits again, whatever they are used as."""
    text = spell_number(bits, bit_size, kind)
    return text if to_bits(parse_number(text, "float"), bit_size) == bits and text != "0" else hex(bits)
