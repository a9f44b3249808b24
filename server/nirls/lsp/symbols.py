"""The things that have names, and each place where a dump mentions one."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from nirls.lsp.cursor import Cursor
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Span
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.renaming import value_spans

Kind = Literal["value", "register", "block", "variable", "function"]

_KINDS: tuple[Kind, ...] = ("value", "register", "block", "variable", "function")


class Mention(NamedTuple):
    row: int
    span: Span
    is_definition: bool
    is_write: bool  # a definition, or a register as a destination


class Symbol(NamedTuple):
    shader: ParsedShader
    function: ParsedFunction | None  # in which the name is looked up
    kind: Kind
    name: str

    @property
    def row(self) -> int | None:
        """Of its definition."""
        shader, function = self.shader, self.function
        if self.kind == "function":
            body = shader.function_named(self.name)
            return body.rows.start if body else shader.declarations.get(self.name)
        if self.kind == "block":
            block = function and function.block_named(self.name)
            return block.rows.start if block else None
        key = f"&{self.name}" if self.kind == "variable" else self.name
        return shader.definition(function, key) if function else shader.globals.get(key)

    @property
    def definition(self) -> Mention | None:
        row = self.row
        return None if row is None else next(self._mentions_in(row, row), None)

    @property
    def rows(self) -> range:
        """In which it can be mentioned."""
        row = self.row
        is_global = self.kind == "function" or (row is not None and not self.shader.function_at(row))
        return self.function.rows if self.function and not is_global else range(len(self.shader.lines))

    def mentions(self) -> Iterator[Mention]:
        lines, defined_at = self.shader.lines, self.row
        for row in [row for row in self.rows if self.name in lines[row].text]:
            # A function's own variable hides a global one.
            if (
                self.kind != "variable"
                or self._replace(function=self.shader.function_at(row)).row == defined_at
            ):
                yield from self._mentions_in(row, defined_at)

    def _mentions_in(self, row: int, defined_at: int | None) -> Iterator[Mention]:
        line = self.shader.lines[row]
        spans = [span for span in _spans(line, self.kind) if line.text[span.start : span.end] == self.name]
        for nth, span in enumerate(spans):
            is_definition = row == defined_at and not nth
            is_dest = self.kind == "register" and _has_dest(line) and span.start == line.span("dest").start
            yield Mention(row, span, is_definition, is_definition or is_dest)


def symbol_at(cursor: Cursor) -> tuple[Symbol, Span] | None:
    for kind in _KINDS:
        for span in _spans(cursor.line, kind):
            if span.start <= cursor.column <= span.end:
                return Symbol(
                    cursor.shader, cursor.function, kind, cursor.line.text[span.start : span.end]
                ), span
    return None


def _has_dest(line: Line) -> bool:
    return isinstance(getattr(line.template.node, "dest", None), n.Register)


def _spans(line: Line, kind: Kind) -> list[Span]:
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
