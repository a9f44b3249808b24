"""Definition, references and highlights."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from nirls.lsp.cursor import cursor_at
from nirls.lsp.server import Job, Server
from nirls.lsp.symbols import Mention, symbol_at


def register(server: Server) -> None:
    server.handle(lsp.TEXT_DOCUMENT_DEFINITION, _definition)
    server.handle_in_thread(lsp.TEXT_DOCUMENT_REFERENCES, "Finding references", _references)
    server.handle_in_thread(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, "Finding references", _highlights)


def _definition(server: Server, params: lsp.DefinitionParams) -> lsp.Location | None:
    snapshot = server.snapshot(params.text_document.uri)
    cursor = cursor_at(snapshot, params.position)
    found = cursor and symbol_at(cursor)
    mention = found and found[0].definition
    if not cursor or not mention:
        return None
    return lsp.Location(snapshot.uri, snapshot.code_range(cursor.dump, mention.row, mention.span))


def _references(job: Job, params: lsp.ReferenceParams) -> list[lsp.Location]:
    return [
        lsp.Location(job.snapshot.uri, where)
        for mention, where in _mentions(job, params.position)
        if params.context.include_declaration or not mention.is_definition
    ]


def _highlights(job: Job, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
    read, write = lsp.DocumentHighlightKind.Read, lsp.DocumentHighlightKind.Write
    return [
        lsp.DocumentHighlight(where, write if mention.is_write else read)
        for mention, where in _mentions(job, params.position)
    ]


def _mentions(job: Job, position: lsp.Position) -> Iterator[tuple[Mention, lsp.Range]]:
    cursor = cursor_at(job.snapshot, position)
    if cursor and (found := symbol_at(cursor)):
        for mention in found[0].mentions():
            job.progress.report(mention.row, len(cursor.shader.lines))
            yield mention, job.snapshot.code_range(cursor.dump, mention.row, mention.span)
