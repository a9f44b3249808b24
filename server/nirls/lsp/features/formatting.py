"""Aligns the dumps of a document, or of a range, as Mesa would."""

from collections.abc import Awaitable

from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.wire import Json
from nirls_ir.tidy.formatting import format_shader


def register(server: Server) -> None:
    server.handle("textDocument/formatting", _format, documentFormattingProvider=True)
    server.handle("textDocument/rangeFormatting", _format, documentRangeFormattingProvider=True)


def _format(server: Server, params: Json) -> Awaitable[list[Json]]:
    snapshot = server.snapshot(params)
    rows = snapshot.rows(params) if "range" in params else range(snapshot.document.row_count)

    def work(progress: Progress) -> list[Json]:
        edits = []
        for dump, own in snapshot.dumps_in(rows):
            progress.report(dump.row, rows.stop)
            edits += snapshot.text_edits(
                dump, [each for each in format_shader(dump.shader) if each.row in own]
            )
        server.ensure_current(snapshot)
        return edits

    return server.in_background("Formatting", work, params)
