"""How Mesa reads and prints the bits of a constant."""

import math
import struct

_FLOAT_LAYOUTS = {16: "<e", 32: "<f", 64: "<d"}


def as_float(value: int, bit_size: int) -> float | None:
    """None at a size that has no floats."""
    if bit_size not in _FLOAT_LAYOUTS:
        return None
    number: float = struct.unpack(
        _FLOAT_LAYOUTS[bit_size], (value % (1 << bit_size)).to_bytes(bit_size // 8, "little")
    )[0]
    return number


def as_signed(value: int, bit_size: int) -> int:
    """The low `bits` of a value, read in two's complement."""
    sign = 1 << bit_size - 1
    return ((value & (sign << 1) - 1) ^ sign) - sign


def float_bits(number: float, bit_size: int) -> int:
    """Of a number that fits the size."""
    return int.from_bytes(struct.pack(_FLOAT_LAYOUTS[bit_size], number), "little")


def padded_hex(value: int, bit_size: int) -> str:
    return ("true" if value else "false") if bit_size == 1 else f"0x{value:0{bit_size // 4}x}"


def float_text(value: int, bit_size: int, exponent: bool = False) -> str:
    """As C's `%f` prints it. With `exponent`, large numbers are as Mesa 26 prints them."""
    number = as_float(value, bit_size)
    if number is None:
        return f"{value:#x}"
    if math.isnan(number):
        return "-nan" if value >> (bit_size - 1) else "nan"
    return f"{number:e}" if exponent and abs(number) >= 1e6 else f"{number:f}"


def inline_text(value: int, bit_size: int, base: str) -> str:
    """One channel beside a use of type `base`: float, int, uint or bool."""
    if bit_size == 1 or base == "bool":
        return "true" if value else "false"
    return float_text(value, bit_size) if base == "float" else f"{value:#x}"


def base_of_format(text: str) -> str:
    """The type in which a printed number shows its bits."""
    if text in ("true", "false"):
        return "bool"
    if text.startswith("0x"):
        return "uint"
    return "int" if text.lstrip("+-").isdecimal() else "float"


def is_format_of(text: str, value: int, bit_size: int) -> bool:
    """Whether a printed number is one way to read the bits, to the digits that it gives."""
    base = base_of_format(text)
    try:
        if base == "bool":
            # Mesa looks only at the lowest byte of a wide boolean.
            return (text == "true") in (bool(value), bool(value & 0xFF), bool(value & 1))
        if base == "uint":
            return int(text, 16) == value
        if base == "int":
            return int(text) in (value, as_signed(value, bit_size), as_float(value, bit_size))
        # Some C libraries print `nan(ind)` or `1.#INF00`.
        printed, number = float(text), as_float(value, bit_size)
    except ValueError:
        return True
    if number is None or math.isnan(number) or math.isnan(printed):
        return number is None or math.isnan(number) == math.isnan(printed)
    return math.isclose(printed, number, rel_tol=1e-6, abs_tol=1e-6)
