"""The things that have names, and each place where a dump mentions one."""

from collections.abc import Iterator
from typing import NamedTuple

from nirls.lsp.cursor import Cursor
from nirls.lsp.ir import function_around
from nirls_ir.model.defs import Def, Register
from nirls_ir.model.instrs import Deref
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.syntax.lines import Span
from nirls_ir.text.names import KINDS, Kind, name_spans
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader


class Mention(NamedTuple):
    row: int
    span: Span
    is_definition: bool = False
    is_write: bool = False  # a definition, or a register as a destination


class Symbol(NamedTuple):
    shader: ParsedShader
    opinfo: OpInfo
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

    def value(self, depth: int = 1) -> Def | None:
        """For a value or a register that is defined: its def, with all its uses."""
        row = self.row if self.kind in ("value", "register") else None
        function = None if row is None else function_around(self.shader, self.opinfo, row, depth)
        return function.defs.get(self.name) if function else None

    def spellings(self) -> Iterator[Mention]:
        """Each place where its name stands, comments included."""
        texts, defined_at = self.shader.lines.texts, self.row
        for row in [row for row in self.rows if self.name in texts[row]]:
            # A function's own variable hides a global one.
            if (
                self.kind != "variable"
                or self._replace(function=self.shader.function_at(row)).row == defined_at
            ):
                yield from self._mentions_in(row, defined_at)

    def mentions(self) -> list[Mention]:
        """With the uses that do not spell its name: Mesa prints a deref's constant index as a number."""
        found, value = list(self.spellings()), self.value()
        if isinstance(value, Register):
            dests = {(each.row, self.shader.lines[each.row].span("dest").start) for each in value.writes}
            return [
                each._replace(is_write=each.is_write or (each.row, each.span.start) in dests)
                for each in found
            ]
        users = {use.parent.row for use in value.uses if use.parent} if value else set()
        unspelt = users.difference(each.row for each in found)
        return sorted([*found, *(Mention(row, self.shader.lines[row].span("integer")) for row in unspelt)])

    def _mentions_in(self, row: int, defined_at: int | None) -> Iterator[Mention]:
        line = self.shader.lines[row]
        spans = [
            span for span in name_spans(line, self.kind) if line.text[span.start : span.end] == self.name
        ]
        for nth, span in enumerate(spans):
            is_definition = row == defined_at and not nth
            yield Mention(row, span, is_definition, is_definition)


def name_at(cursor: Cursor) -> tuple[Symbol, Span] | None:
    for kind in KINDS:
        for span in name_spans(cursor.line, kind):
            if span.start <= cursor.column <= span.end:
                name = cursor.line.text[span.start : span.end]
                return Symbol(cursor.shader, cursor.opinfo, cursor.function, kind, name), span
    return None


def symbol_at(cursor: Cursor) -> tuple[Symbol, Span] | None:
    """A name, or a deref's constant index, which stands for its `load_const`."""
    if found := name_at(cursor):
        return found
    token = cursor.token("integer")
    deref = token and cursor.instr
    if token and isinstance(deref, Deref) and deref.index and deref.index.ssa.name:
        symbol = Symbol(cursor.shader, cursor.opinfo, cursor.function, "value", deref.index.ssa.name)
        return symbol, Span(token.start, token.end)
    return None
