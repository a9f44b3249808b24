"""The bits of a constant, in words."""

import math

from nirls_ir.constants import as_float, as_signed, float_bits, padded_hex
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo

_SIZES = (1, 8, 16, 32, 64)
_LARGEST_LIKELY_INTEGER = 1 << 16


def table_of_readings(values: tuple[int, ...], bits: int) -> str:
    """In Markdown, with a row for each channel."""
    if bits not in _SIZES:
        return ""
    bases = ["bool"] if bits == 1 else ["hex", *(["float"] if bits > 8 else []), "int", "uint"]
    if bits > 1 and all(value in (0, (1 << bits) - 1) for value in values):
        bases.append("bool")
    letters = "xyzw" if len(values) <= 4 else "abcdefghijklmnop"
    rows = [["", *bases], ["---"] * (len(bases) + 1)]
    rows += [
        [letter, *(reading(value, bits, base) for base in bases)]
        for letter, value in zip(letters, values, strict=False)
    ]
    return "\n".join(f"| {' | '.join(row[len(values) == 1 :])} |" for row in rows)


def beside_use(def_info: DefInfo, user: n.Node, nth: int, opinfo: OpInfo) -> str:
    """The channels that an instruction's `nth` source reads, in the type in which it reads them."""
    source: n.Source = getattr(user, "sources", ())[nth]
    channels = source.swizzle or range(len(def_info.values))
    if def_info.bit_size not in _SIZES or max(channels) >= len(def_info.values):
        return ""
    values = [def_info.values[channel] for channel in channels]
    base = _base_of_use(user, nth, opinfo) or _likely_base(values, def_info.bit_size)
    return ", ".join(reading(value, def_info.bit_size, base) for value in values)


def reading(value: int, bits: int, base: str) -> str:
    value %= 1 << bits
    if base == "bool" or bits == 1:
        return "true" if value else "false"
    if base == "float" and (number := as_float(value, bits)) is not None:
        return _shortest(number, value, bits)
    return (
        padded_hex(value, bits) if base == "hex" else str(as_signed(value, bits) if base == "int" else value)
    )


def _shortest(number: float, value: int, bits: int) -> str:
    """With the fewest digits that give back the same bits."""
    for digits in range(1, 17) if math.isfinite(number) else ():
        rounded = float(f"{number:.{digits}g}")
        try:
            if float_bits(rounded, bits) == value:
                return repr(rounded)
        except OverflowError:
            continue
    return repr(number)


def _base_of_use(user: n.Node, nth: int, opinfo: OpInfo) -> str | None:
    """None where the type says nothing: NIR calls whatever it only moves `uint`."""
    opcode = opinfo.opcode(user.op) if isinstance(user, n.Alu) else None
    base = opcode.input_types[nth].base if opcode and nth < len(opcode.input_types) else "uint"
    return None if base == "uint" else base


def _likely_base(values: list[int], bits: int) -> str:
    if all(
        abs(as_signed(value % (1 << bits), bits)) < min(_LARGEST_LIKELY_INTEGER, 1 << bits // 2)
        for value in values
    ):
        return "int"
    numbers = [as_float(value, bits) for value in values]
    return (
        "float"
        if all(each is not None and (each == 0 or 1e-6 < abs(each) < 1e9) for each in numbers)
        else "hex"
    )
