"""Where the names of values stand in a line, and the line with other names."""

import re
from collections.abc import Callable, Mapping

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import VALUE_NAME, Line, Span

# These parts hold names from the shader's source, which may look like a value's.
_FOREIGN_ROLES = ("variable", "member", "type", "cast", "function", "argument_name", "debug_name")


def value_spans(line: Line) -> list[Span]:
    """Those in comments too, such as the chain that Mesa prints after a deref."""
    node = line.template.node
    if not (line.template.in_body or isinstance(node, (n.Blank, n.Broken))):
        return []
    spans = [Span(*found.span()) for found in VALUE_NAME.finditer(line.text)]
    if isinstance(node, (n.Deref, n.Call)) or (line.template.notable and line.defines):
        foreign = [token for token in line.tokens if token.role in _FOREIGN_ROLES]
        return [span for span in spans if not any(each.start <= span.start < each.end for each in foreign)]
    return spans


def renamed_values(line: Line, names: Mapping[str, str]) -> list[tuple[Span, str]]:
    """Replacements, in order. A result's padding gives or takes room, so that its `=` stays in place."""
    replacements = []
    for at, (start, end) in enumerate(value_spans(line)):
        old = line.text[start:end]
        new = names.get(old, old)
        if new == old:
            continue
        if at == 0 and old == line.defines and old[0] == "%":
            spare = start - len(line.text[:start].rstrip(" ")) - 1
            start -= max(0, min(spare, len(new) - len(old)))
            new = new.rjust(len(old))
        replacements.append((Span(start, end), new))
    return replacements


def with_names(line: Line, new_name: Callable[[str], str]) -> str:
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
