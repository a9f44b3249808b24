"""Aligns the dumps of a document, or of a range, as Mesa would."""

from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.server import Job, Server
from nirls_ir.text.formatting import format_shader


def register(server: Server) -> None:
    server.handle_in_thread(lsp.TEXT_DOCUMENT_FORMATTING, "Formatting", _format_document)
    server.handle_in_thread(lsp.TEXT_DOCUMENT_RANGE_FORMATTING, "Formatting", _format_range)


def _format_document(job: Job, _params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    return _format(job, range(job.snapshot.document.row_count))


def _format_range(job: Job, params: lsp.DocumentRangeFormattingParams) -> list[lsp.TextEdit]:
    return _format(job, job.snapshot.rows(params.range))


def _format(job: Job, rows: range) -> list[lsp.TextEdit]:
    edits, refusals = list[lsp.TextEdit](), list[str]()
    for dump, own in job.snapshot.dumps_in(rows):
        job.progress.report(dump.row, rows.stop)
        try:
            edits += job.snapshot.text_edits(
                dump, [each for each in format_shader(dump.shader) if each.row in own]
            )
        except UserError as refusal:
            refusals.append(str(refusal))
    if refusals:  # the other dumps are formatted all the same
        job.server.show(refusals[0], lsp.MessageType.Warning)
    job.server.ensure_current(job.snapshot)
    return edits
