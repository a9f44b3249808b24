"""Between the bits of a channel and the text that a person reads or types."""

import math
from typing import Literal, TypeAlias

from nirls_ir.constants import as_signed
from nirls_ir.run.channels import FLOATS, Missing, mask

Kind: TypeAlias = Literal["float", "int", "bool", "index"]
"""How bits are read. An `index` is an integer that the hardware keeps small and not negative."""

Number: TypeAlias = float | int | bool
"""An input, before its size is known. An `int` is bits, whatever they are used as."""

_KINDS: dict[str, Kind] = {"float": "float", "int": "int", "uint": "int", "bool": "bool"}


def kind_of_type(name: str | None) -> Kind | None:
    """For a NIR type such as `uint16`."""
    return _KINDS.get((name or "").rstrip("0123456789"))


def to_bits(number: Number, bit_size: int) -> int:
    if isinstance(number, bool):
        return mask(bit_size) if number else 0
    if isinstance(number, int):
        return number & mask(bit_size)
    if bit_size in FLOATS:
        return FLOATS[bit_size].encode(number)
    return int(number) & mask(bit_size) if math.isfinite(number) else 0


def parse_number(text: str, kind: Kind) -> Number:
    """A whole decimal number is read as `kind` says; every other spelling says what it is."""
    word = text.strip().lower()
    if word in ("true", "false"):
        return word == "true"
    try:
        if "0x" in word:
            return int(word, 16)
        if kind != "float" and word.lstrip("+-").isdecimal():
            return bool(int(word)) if kind == "bool" else int(word)
        return float(word)
    except ValueError:
        raise ValueError(f"`{text[:40]}` is not a number; write 1.5, -2, 0x3f800000, nan or true") from None


def spell_number(number: Number) -> str:
    """A spelling that `parse_number` reads back as the same number, for every kind."""
    if isinstance(number, bool):
        return str(number).lower()
    return hex(number) if isinstance(number, int) else repr(number)


def spell_bits(channel: object, bit_size: int) -> str | None:
    return f"{channel:0{(bit_size + 3) // 4}x}" if isinstance(channel, int) else None


def spell_channel(channel: object, bit_size: int, kind: Kind) -> str:
    """As short as it can be while it still tells the bits."""
    if isinstance(channel, Missing):
        return channel.value
    if not isinstance(channel, int):
        return str(channel)
    if (kind == "bool" or bit_size == 1) and channel in (0, mask(bit_size)):
        return "true" if channel else "false"
    if kind == "float" and bit_size in FLOATS:
        layout = FLOATS[bit_size]
        number = layout.decode(channel)
        shortened = (float(f"{number:.{digits}g}") for digits in range(1, 18))
        return repr(next((short for short in shortened if layout.encode(short) == channel), number))
    whole = as_signed(channel, bit_size)
    return str(whole) if kind != "bool" and abs(whole) < 1 << 15 else hex(channel)
