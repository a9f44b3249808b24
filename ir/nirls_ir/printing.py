"""Writes instructions as the dump around them is written."""

from nirls_ir.constants import as_signed, base_of_reading, float_text, padded_hex
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line


def swizzle_text(channels: tuple[int, ...], width: int) -> str:
    """With its dot. `width` is that of the value that is swizzled, which picks the alphabet."""
    letters = "xyzw" if width <= 4 and max(channels, default=0) < 4 else "abcdefghijklmnop?"
    return "." + "".join(letters[channel] for channel in channels)


def format_constant_like(line: Line) -> str:
    """A `load_const` line with the same kinds of reading, each made true to the bits."""
    node = line.node
    assert isinstance(node, n.Constant)
    bits = node.dest.bits

    def read(like: str, value: int) -> str:
        base = base_of_reading(like)
        if base == "int":
            return f"{as_signed(value, bits):+d}" if like[0] in "+-" else str(value)
        return float_text(value, bits) if base == "float" else padded_hex(value, bits)

    code, channel = line.text, len(node.values)
    for role, start, end in reversed(line.tokens):
        text, value = code[start:end], node.values[max(0, channel - 1)]
        if role == "channel":
            channel -= 1
        elif role == "readings":
            like = text[1:-1].split(",")[0].strip() or "0"
            code = f"{code[:start]}({', '.join(read(like, each) for each in node.values)}){code[end:]}"
        elif role in ("reading", "old_reading"):
            like = text.strip("/* ")
            code = code[:start] + text.replace(like, read(like, value)) + code[end:]
    return code
