"""Small pieces of NIR text, and how to put one into a line."""

import re
from functools import lru_cache

from nirls_ir.constants import as_signed, base_of_format, float_text, padded_hex
from nirls_ir.opinfo.indices import PRINTED_NAMES, channel_letters
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Token

Splice = tuple[int, int, str]
"""New text for the columns from a start to an end."""


def index_text(name: str, value: str) -> str:
    """An intrinsic's index, from its name in the op-info tables and its printed value."""
    printed = PRINTED_NAMES.get(name, name)
    if name == "io_semantics":
        return f"io {value}" if value.startswith("location") else f"{name}={value}"
    if printed.startswith("xfb"):
        return f"{printed}({value})"
    return f"{printed}={value}" if name else value


@lru_cache(maxsize=1024)
def swizzle_text(channels: tuple[int, ...], num_components: int) -> str:
    """With its dot. `num_components` is that of the value that is swizzled, which picks the alphabet."""
    letters = channel_letters(max(num_components, max(channels, default=0) + 1)) + "?"
    return "." + "".join(letters[channel] for channel in channels)


def format_constant_like(line: Line) -> str:
    """A `load_const` line in the same formats, each made true to the bits."""
    node = line.node
    assert isinstance(node, n.Constant)
    bit_size = node.dest.bit_size

    def formatted(like: str, value: int) -> str:
        base = base_of_format(like)
        if base == "int":
            return f"{as_signed(value, bit_size):+d}" if like[0] in "+-" else str(value)
        return float_text(value, bit_size) if base == "float" else padded_hex(value, bit_size)

    splices: list[Splice] = []
    channel = -1
    for role, start, end in line.tokens:
        text = line.text[start:end]
        if role == "channel":
            channel += 1
        elif role == "constant_formats":
            like = text[1:-1].split(",")[0].strip() or "0"
            splices.append((start, end, f"({', '.join(formatted(like, each) for each in node.values)})"))
        elif role in ("constant_format", "old_constant_format"):
            like = text.strip("/* ")
            splices.append((start, end, text.replace(like, formatted(like, node.values[channel]))))
    return spliced(line.text, splices)


def intrinsic_names(text: str) -> list[str]:
    """Each once, from a text that need not be parsed. A pattern that starts with a literal is far quicker."""
    return list(dict.fromkeys(re.findall(r"@(\w+_\w+)" if "@" in text else r"intrinsic (\w+_\w+)", text)))


def old_size_span(text: str, start: int) -> tuple[int, int] | None:
    """Of the `vec4 32` at that column."""
    found = re.compile(r"vec\d+ +\d*").match(text, start)
    return found and found.span()


def deref_chain_span(text: str) -> tuple[int, int] | None:
    """Of the chain in the comment that follows a deref."""
    found = re.search(r"(?<=// &).*?(?=\s*$|\s+error: )|(?<=/\* &).*(?= \*/)", text)
    return found and found.span()


def with_index_number(text: str, number: int) -> str:
    """Mesa 22 prints an index's number beside its value: `bool32 /*38*/`."""
    return re.sub(r"/\*\d+\*/", f"/*{number}*/", text)


def spliced(text: str, splices: list[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def with_role(tokens: list[Token], role: str) -> list[Token]:
    return [token for token in tokens if token.role == role]
