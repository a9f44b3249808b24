"""Writes a line with other names, and pads it to another function's width."""

import re
from collections.abc import Callable

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import VALUE_NAME, Line


def renamed(line: Line, new_name: Callable[[str], str]) -> str:
    """`new_name` is asked about each value, register, block and `&variable`."""
    text = line.text
    if isinstance(line.template.node, (n.Label, n.Phi, n.Jump, n.RegisterDecl)) or "%" not in text:
        for role, start, end in reversed(line.tokens):
            if role in ("block", "register"):
                text = text[:start] + new_name(text[start:end]) + text[end:]
    for name in (line.defines, *line.uses):
        if name and name[0] == "&" and (new := new_name(name)) != name:
            text = re.sub(rf"(?<=[\s&]){re.escape(name[1:])}(?!\S)", new[1:].replace("\\", r"\\"), text)
    return VALUE_NAME.sub(lambda found: new_name(found[0]), text)


def def_width(text: str) -> int:
    """Mesa pads each `32x4 %7` in a function to one width. The old dialect has no such padding."""
    return len(text.partition(" = ")[0].lstrip())


def repadded(text: str, old_width: int, new_width: int, has_dest: bool) -> str:
    code = text.lstrip()
    indent = text[: len(text) - len(code)]
    if has_dest:
        size, mark, rest = code.partition("%")
        size = size.rstrip()
        gap = new_width - len(size) - len(mark + rest.partition(" = ")[0])
        return f"{indent}{size}{' ' * max(1, gap)}{mark}{rest}"
    # An instruction with no result stands under the opcodes of the others.
    return " " * (len(indent) - old_width + new_width) + code if len(indent) > old_width else text
