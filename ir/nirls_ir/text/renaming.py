"""Where the names of values stand in a line, and the line with other names."""

from collections.abc import Mapping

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
