"""One version of an open document, and the way between its places and the client's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count

from lsprotocol import types as lsp

from nirls.analysis import Analysis
from nirls.errors import UserError
from nirls.located import LocatedDiagnostic
from nirls.lsp.encoding import Encoding
from nirls_ir.diagnostics import Edit
from nirls_ir.syntax.lines import Span
from nirls_ir.text.document import Document, Dump, Position
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.refusal import Refusal
from nirls_ir.text.rows import line_end

_MOST_ROWS_READ_WHOLE = 100_000


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Immutable, so a long request can keep one while the editor goes on."""

    uri: str
    version: int
    analysis: Analysis
    encoding: Encoding
    edited_row: int | None = None  # of the latest edit
    # Unlike `version`, it is never reused when a document is closed and opened again.
    serial: int = field(default_factory=count().__next__, init=False)

    @property
    def document(self) -> Document:
        return self.analysis.document

    @property
    def is_large(self) -> bool:
        """Too large to be parsed whole after each edit, for the sake of an outline or of colours."""
        return self.document.row_count > _MOST_ROWS_READ_WHOLE

    def diagnostics(self, dump: Dump, rows: range | None = None) -> list[LocatedDiagnostic]:
        """Of a dump, or of some of its rows. They are in the rows of its section."""
        found = self.analysis.check(self.document.section_number(dump.row), remember=True)
        first = dump.row - dump.section_row
        ends = (0, len(dump.rows)) if rows is None else (rows.start, rows.stop)
        start, stop = (found.count_above(first + row) for row in ends)
        return found[start:stop]

    # ---- From the client

    def position(self, position: lsp.Position) -> Position:
        return read_position(self.document, self.encoding, position)

    def rows(self, where: lsp.Range) -> range:
        """The rows that a range touches. It does not touch one at whose very start it ends."""
        start, end = sorted((each.line, each.character) for each in (where.start, where.end))
        stop = end[0] + (end[1] > 0 or end[0] == start[0])
        return range(max(0, start[0]), min(stop, self.document.row_count))

    def dumps_in(self, rows: range) -> Iterator[tuple[Dump, range]]:
        """Each dump that these rows touch, and which of its own rows they are."""
        document = self.document
        for number in range(document.section_number(rows.start), document.section_number(rows.stop - 1) + 1):
            for dump in document.dumps_in(number):
                own = dump.rows
                if shared := range(
                    max(rows.start, own.start) - own.start, min(rows.stop, own.stop) - own.start
                ):
                    yield dump, shared

    # ---- To the client. Rows are those of the dump, and columns those of the code.

    def code_range(self, dump: Dump, row: int, span: Span) -> lsp.Range:
        start, end = self.code_columns(dump.shader, row, span)
        return lsp_range(dump.row + row, start, dump.row + row, end)

    def code_columns(self, shader: ParsedShader, row: int, span: Span) -> Span:
        if self.has_plain_columns(shader, range(row, row + 1)):
            return span
        start, end = shader.file_span(row, span)
        return Span(self.encoding.units(shader.rows[row], start), self.encoding.units(shader.rows[row], end))

    @staticmethod
    def has_plain_columns(shader: ParsedShader, rows: range) -> bool:
        """Whether the code's columns are the client's, as they nearly always are."""
        text, codes = "".join(shader.rows[rows.start : rows.stop]), shader.lines.texts[rows.start : rows.stop]
        return text.isascii() and text.replace("\r\n", "\n").removesuffix("\n") == "\n".join(codes)

    def line_end(self, row: int) -> lsp.Position:
        """The position after the last character of a row of the document."""
        text = self.document.row(row)
        return lsp.Position(row, self.encoding.units(text, len(text) - len(line_end(text))))

    def text_edits(self, dump: Dump, edits: Iterable[Edit]) -> list[lsp.TextEdit]:
        """One for each run of rows. Raises UserError if one would damage the text around the dump."""
        render, first = dump.shader.render, dump.row
        runs: list[tuple[int, list[list[str]]]] = []  # its first row, and what replaces each
        try:
            for edit in sorted(edits):
                if not runs or edit.row != runs[-1][0] + len(runs[-1][1]):
                    runs.append((edit.row, []))
                runs[-1][1].append(render(edit))
        except Refusal as refusal:
            raise UserError(f"Cannot edit line {first + refusal.row + 1}: {refusal.reason}") from None
        return [self.replacement(first + row, len(run), [*chain(*run)]) for row, run in runs]

    def replacement(self, row: int, length: int, rows: list[str]) -> lsp.TextEdit:
        """A text edit that puts `rows` in the place of so many rows of the document."""
        is_last = row + length >= self.document.row_count
        end = self.line_end(row + length - 1) if is_last else lsp.Position(row + length, 0)
        return lsp.TextEdit(lsp.Range(lsp.Position(row, 0), end), "".join(rows))


def read_position(document: Document, encoding: Encoding, position: lsp.Position) -> Position:
    """It may lie past the end of its row, or of the text."""
    row = max(0, position.line)
    return Position(row, encoding.column(document.row(row), max(0, position.character)))


def lsp_range(row: int, start: int, end_row: int, end: int) -> lsp.Range:
    """Of columns that are already in the client's encoding."""
    return lsp.Range(lsp.Position(row, start), lsp.Position(end_row, end))
