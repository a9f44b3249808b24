"""The bits of a constant as a float, an integer or a boolean."""

import math

from nirls.lsp.markdown import code_block
from nirls_ir.constants import as_float, as_signed, float_bits, padded_hex
from nirls_ir.model.defs import Src
from nirls_ir.model.instrs import Alu
from nirls_ir.opinfo.indices import channel_letters

_SIZES = (1, 8, 16, 32, 64)
_LARGEST_LIKELY_INTEGER = 1 << 16


def format_table(values: tuple[int, ...], bit_size: int) -> str:
    """With a row for each channel. It is a code block, since editors pad no table in a hover."""
    if bit_size not in _SIZES:
        return ""
    bases = ["bool"] if bit_size == 1 else ["hex", *(["float"] if bit_size > 8 else []), "int", "uint"]
    if bit_size > 1 and all(value in (0, (1 << bit_size) - 1) for value in values):
        bases.append("bool")
    rows = [["", *bases]] + [
        [letter, *(_formatted(value, bit_size, base) for base in bases)]
        for letter, value in zip(channel_letters(len(values)), values, strict=False)
    ]
    columns = list(zip(*rows, strict=True))[len(values) == 1 :]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    return code_block(["   ".join(cells) for cells in zip(*padded, strict=True)], "text")


def beside_use(src: Src) -> str:
    """The channels that it reads of a constant, in the type in which it reads them. Empty for any other."""
    values = src.producer.values if src.producer else ()
    if src.bit_size not in _SIZES or max(src.channels, default=0) >= len(values):
        return ""
    read = [values[channel] for channel in src.channels]
    base = _base_of_use(src) or _likely_base(read, src.bit_size)
    return ", ".join(_formatted(value, src.bit_size, base) for value in read)


def _formatted(value: int, bit_size: int, base: str) -> str:
    value %= 1 << bit_size
    if base == "bool" or bit_size == 1:
        return "true" if value else "false"
    if base == "float" and (number := as_float(value, bit_size)) is not None:
        return _shortest(number, value, bit_size)
    return (
        padded_hex(value, bit_size)
        if base == "hex"
        else str(as_signed(value, bit_size) if base == "int" else value)
    )


def _shortest(number: float, value: int, bit_size: int) -> str:
    """With the fewest digits that give back the same bits."""
    for digits in range(1, 17) if math.isfinite(number) else ():
        rounded = float(f"{number:.{digits}g}")
        try:
            if float_bits(rounded, bit_size) == value:
                return repr(rounded)
        except OverflowError:
            continue
    return repr(number)


def _base_of_use(src: Src) -> str | None:
    """None where the type says nothing: NIR calls whatever it only moves `uint`."""
    user = src.parent
    base = user.info.input_types[user.srcs.index(src)].base if isinstance(user, Alu) else "uint"
    return None if base == "uint" else base


def _likely_base(values: list[int], bit_size: int) -> str:
    if all(
        abs(as_signed(value % (1 << bit_size), bit_size)) < min(_LARGEST_LIKELY_INTEGER, 1 << bit_size // 2)
        for value in values
    ):
        return "int"
    numbers = [as_float(value, bit_size) for value in values]
    return (
        "float"
        if all(each is not None and (each == 0 or 1e-6 < abs(each) < 1e9) for each in numbers)
        else "hex"
    )
