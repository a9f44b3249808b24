"""Definition, references and highlights."""

from collections.abc import Awaitable, Callable

from lsprotocol.types import DocumentHighlightKind

from nirls.lsp.cursor import cursor_at
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.symbols import Mention, symbol_at
from nirls.lsp.wire import Json, optional


def register(server: Server) -> None:
    server.handle("textDocument/definition", _definition, definitionProvider=True)
    server.handle("textDocument/references", _references, referencesProvider=True)
    server.handle("textDocument/documentHighlight", _highlights, documentHighlightProvider=True)


def _definition(server: Server, params: Json) -> Json | None:
    cursor = cursor_at(server.snapshot(params), params)
    found = cursor and symbol_at(cursor)
    mention = found and found[0].definition
    if not cursor or not mention:
        return None
    snapshot = cursor.snapshot
    return {"uri": snapshot.uri, "range": snapshot.code_range(cursor.dump, mention.row, mention.span)}


def _references(server: Server, params: Json) -> Awaitable[list[Json]]:
    uri = server.snapshot(params).uri
    with_definition = optional(params, "context.includeDeclaration", bool)
    return _each_mention(
        server, params, lambda mention: {"uri": uri} if with_definition or not mention.is_definition else None
    )


def _highlights(server: Server, params: Json) -> Awaitable[list[Json]]:
    read, write = DocumentHighlightKind.Read.value, DocumentHighlightKind.Write.value
    return _each_mention(server, params, lambda mention: {"kind": write if mention.is_write else read})


def _each_mention(
    server: Server, params: Json, describe: Callable[[Mention], Json | None]
) -> Awaitable[list[Json]]:
    snapshot = server.snapshot(params)

    def work(progress: Progress) -> list[Json]:
        cursor = cursor_at(snapshot, params)
        found = cursor and symbol_at(cursor)
        if not cursor or not found:
            return []
        places = []
        for mention in found[0].mentions():
            progress.report(mention.row, len(cursor.shader.lines))
            if described := describe(mention):
                places.append(
                    {**described, "range": snapshot.code_range(cursor.dump, mention.row, mention.span)}
                )
        return places

    return server.in_background("Finding references", work, params)
