"""A position in a dump, and the part of its line that stands there."""

from typing import NamedTuple

from lsprotocol import types as lsp

from nirls.lsp.ir import function_around
from nirls.lsp.snapshot import Snapshot
from nirls_ir.model.control_flow import If
from nirls_ir.model.instrs import Instr
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.syntax.lines import Line, Span, Token
from nirls_ir.text.document import Dump
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader


class Cursor(NamedTuple):
    snapshot: Snapshot
    dump: Dump
    row: int  # in the dump
    column: int  # in the line's code

    @property
    def shader(self) -> ParsedShader:
        return self.dump.shader

    @property
    def function(self) -> ParsedFunction | None:
        return self.shader.function_at(self.row)

    @property
    def line(self) -> Line:
        return self.shader.lines[self.row]

    @property
    def instr(self) -> Instr | If | None:
        """With the producers of its sources."""
        function = function_around(self.shader, self.opinfo, self.row, with_users=False)
        return function.by_row.get(self.row) if function else None

    @property
    def opinfo(self) -> OpInfo:
        return self.snapshot.analysis.opinfo(self.dump)

    @property
    def before(self) -> str:
        """The code to its left."""
        return self.line.text[: self.column]

    def token(self, *roles: str) -> Token | None:
        """The one with one of these roles that the cursor is in, or else just behind."""
        touched = [
            each for each in self.line.tokens if each.role in roles and each.start <= self.column <= each.end
        ]
        return touched[-1] if touched else None

    def range(self, span: Span | Token) -> lsp.Range:
        return self.snapshot.code_range(self.dump, self.row, Span(span.start, span.end))


def cursor_at(snapshot: Snapshot, where: lsp.Position) -> Cursor | None:
    """None outside every dump, and in a log's prefix. Past the end of a line is at its end."""
    position = snapshot.position(where)
    dump = snapshot.document.dump_at(position.row)
    if dump is None or (row := position.row - dump.row) >= len(dump.shader.lines):
        return None
    column = min(dump.shader.code_column(row, position.column), len(dump.shader.lines[row].text))
    return Cursor(snapshot, dump, row, column) if column >= 0 else None
