"""Fades all but what an instruction depends on, or all but what it affects, until the text changes."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.caching import while_parsed
from nirls.lsp.cursor import Cursor, cursor_at
from nirls.lsp.ir import analysis_of, whole_function
from nirls.lsp.offers import SOURCE, CursorArgument, DocumentArgument, Offer, Selection
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.symbols import symbol_at
from nirls_ir.analysis.slices import Dependences, rows_of
from nirls_ir.diagnostics import counted
from nirls_ir.model.instrs import Instr
from nirls_ir.model.shader import Function

_SHOW, _CLEAR = "nirls.showSlice", "nirls.clearSlice"
Direction = Literal["backward", "forward"]
_TITLES: dict[Direction, str] = {"backward": "Show what this depends on", "forward": "Show what this affects"}


@attrs.frozen
class SliceParams(CursorArgument):
    direction: Direction


@attrs.frozen
class Slice:
    hidden: list[lsp.FoldingRange]
    summary: str


class _Faded(NamedTuple):
    snapshot: Snapshot
    diagnostics: list[lsp.Diagnostic]


def register(server: Server) -> None:
    faded: dict[str, _Faded] = {}

    async def show(server: Server, params: SliceParams) -> Slice:
        snapshot = server.snapshot(params.text_document.uri)
        found = await server.in_background("Slicing", lambda _: _slice(snapshot, params))
        server.ensure_current(snapshot)
        if not server.client_draws_results:
            faded[snapshot.uri] = _Faded(snapshot, [_fading(snapshot, each) for each in found.hidden])
            server.store(snapshot.uri, snapshot)
            server.show(found.summary, lsp.MessageType.Info)
        return found

    async def clear(server: Server, params: DocumentArgument) -> None:
        if shown := faded.pop(params.text_document.uri, None):
            server.store(shown.snapshot.uri, shown.snapshot)

    def drop_if_stale(server: Server, uri: str) -> None:
        if uri in faded and faded[uri].snapshot is not server.documents.get(uri):
            del faded[uri]

    def offers(selection: Selection) -> Iterator[Offer]:
        document = lsp.TextDocumentIdentifier(selection.snapshot.uri)
        cursor = selection.cursor
        if selection.position and cursor and cursor.instr:
            for direction, title in _TITLES.items():
                yield Offer.of_command(title, _SHOW, SliceParams(document, selection.position, direction))
        if document.uri in faded:
            yield Offer.of_command("Show all lines again", _CLEAR, DocumentArgument(document))

    server.handle_command(_SHOW, SliceParams, show)
    server.handle_command(_CLEAR, DocumentArgument, clear)
    server.document_listeners.append(drop_if_stale)
    server.offer(SOURCE, offers)
    server.diagnostic_providers.append(lambda uri: faded[uri].diagnostics if uri in faded else [])


def _slice(snapshot: Snapshot, params: SliceParams) -> Slice:
    if cursor := cursor_at(snapshot, params.position):
        with whole_function(cursor.shader, cursor.opinfo, cursor.row) as function:
            if function and (row := _root_row(cursor)) in function.by_row:
                return _slice_from(function, row, params.direction, cursor.dump.row)
    raise UserError("Put the cursor on a value or an instruction first.")


@while_parsed
def _slice_from(function: Function, row: int, direction: Direction, first: int) -> Slice:
    """`first` is the dump's row in its document."""
    root, is_backward = function.by_row[row], direction == "backward"
    dependences = analysis_of(function, Dependences)
    nodes = dependences.backward(root) if is_backward else dependences.forward(root)
    shown = rows_of(function, nodes).union((function.rows[0], function.rows[-1]) if function.name else ())
    runs = (list(rows) for is_shown, rows in groupby(function.rows, shown.__contains__) if not is_shown)
    # A label or a comment alone is not worth a mark in the margin.
    hidden = [run for run in runs if not function.by_row.keys().isdisjoint(run)]
    count = sum(isinstance(each, Instr) and each is not root and each.row >= 0 for each in nodes)
    subject = root.dest.name if isinstance(root, Instr) and root.dest else f"Line {first + root.row + 1}"
    summary = f"{subject} {'depends on' if is_backward else 'affects'} {counted(count, 'other instruction')}."
    return Slice([lsp.FoldingRange(first + run[0], first + run[-1]) for run in hidden], summary)


def _root_row(cursor: Cursor) -> int:
    """That of the value under the cursor, or else the cursor's own."""
    found = symbol_at(cursor)
    row = found[0].row if found and found[0].kind == "value" else None
    return cursor.row if row is None else row


def _fading(snapshot: Snapshot, rows: lsp.FoldingRange) -> lsp.Diagnostic:
    """Editors fade what a diagnostic calls unnecessary."""
    where = lsp.Range(lsp.Position(rows.start_line, 0), snapshot.line_end(rows.end_line))
    tags = [lsp.DiagnosticTag.Unnecessary]
    return lsp.Diagnostic(
        where, "outside the slice", lsp.DiagnosticSeverity.Hint, "slice", source="nirls", tags=tags
    )
