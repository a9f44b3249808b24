"""What colouring needs to know of many lines, without building their IR."""

from typing import NamedTuple

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line
from nirls_ir.text.parsed_function import ParsedFunction

_DIGITS_BLANKED = str.maketrans("123456789", "0" * 9)


class ValueStyle(NamedTuple):
    is_constant: bool = False
    is_boolean: bool = False
    is_divergent: bool = False


def layout_key(line: Line) -> object:
    """Equal for lines whose tokens have the same roles and columns."""
    return line.template, line.text.translate(_DIGITS_BLANKED)


def value_style(function: ParsedFunction, name: str) -> ValueStyle:
    row = function.definitions.get(name)
    node = None if row is None else function.lines.templates[row].node
    dest = getattr(node, "dest", None)
    if not isinstance(dest, n.Def):
        return ValueStyle()
    return ValueStyle(isinstance(node, n.Constant), dest.bit_size == 1, dest.divergence == "div")
