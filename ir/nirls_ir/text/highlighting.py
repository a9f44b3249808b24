"""What colouring needs to know of many lines, without building their IR."""

from collections.abc import Hashable, Iterator

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Lines
from nirls_ir.text.parsed_function import ParsedFunction

_DIGITS_BLANKED = str.maketrans("123456789", "0" * 9)


def layout_keys(lines: Lines, rows: range) -> Iterator[Hashable]:
    """Equal for lines whose tokens have the same roles and columns."""
    blanked = "\n".join(lines.texts[rows.start : rows.stop]).translate(_DIGITS_BLANKED).split("\n")
    return zip(lines.templates[rows.start : rows.stop], blanked, strict=False)


def value_style(function: ParsedFunction | None, name: str) -> tuple[bool, bool, bool]:
    """Whether it is a constant, a boolean, and divergent."""
    row = function.definitions.get(name) if function else None
    node = function.lines.templates[row].node if function and row is not None else None
    dest = getattr(node, "dest", None)
    if not isinstance(dest, n.Def):
        return False, False, False
    return isinstance(node, n.Constant), dest.bit_size == 1, dest.divergence == "div"
