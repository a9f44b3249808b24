"""Where a line spells the name of a value, register, block, variable or function."""

import re
from typing import Literal

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Span
from nirls_ir.text.renaming import value_spans

Kind = Literal["value", "register", "block", "variable", "function"]
KINDS: tuple[Kind, ...] = ("value", "register", "block", "variable", "function")

# The comment after a deref: `// &lights[%3].colour`.
_ROOT_OF_CHAIN = re.compile(r"/[/*] *&([^\s\[.(]+)")
# The comment after a load or a store of an input, an output or a uniform: `// colour`.
_ACCESSED = re.compile(r"/[/*] ([A-Za-z_][\w@#]*)(?: \*/)?\s*$")
# A rename must not pass over a line that is still being typed.
_IN_BROKEN_LINE: dict[Kind, re.Pattern[str]] = {
    "register": re.compile(r"\b(r\d+)\b"),
    "block": re.compile(r"\b((?:b|block_)\d+)\b"),
    "variable": re.compile(r"&([A-Za-z_][\w@#]*)"),
    "function": re.compile(r"\bcall +(\w+)"),
}


def name_spans(line: Line, kind: Kind) -> list[Span]:
    """Those in the comments that Mesa prints too."""
    if kind == "value":
        return value_spans(line)
    tokens, node = line.tokens, line.template.node
    if isinstance(node, n.Broken):
        return [Span(*found.span(1)) for found in _IN_BROKEN_LINE[kind].finditer(line.text)]
    if kind == "variable" and isinstance(node, n.Variable) and node.name:
        end = max(token.end for token in tokens if token.role == "word")
        return [Span(end - len(node.name), end)]
    if kind == "variable" and isinstance(node, n.Deref) and node.kind != "var":
        chain = _ROOT_OF_CHAIN.search(line.text, max(token.end for token in tokens if token.role == "type"))
        return [Span(*chain.span(1))] if chain else []
    if kind == "variable" and isinstance(node, n.Intrinsic):
        accessed = _ACCESSED.search(line.text)
        return [Span(*accessed.span(1))] if accessed else []
    return [Span(start, end) for role, start, end in tokens if role == kind]
