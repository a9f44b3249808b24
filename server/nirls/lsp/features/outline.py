"""Shaders, their dumps, functions and blocks, as symbols."""

from collections.abc import Awaitable, Iterator
from itertools import groupby

from lsprotocol.types import SymbolKind

from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json, lsp_range
from nirls.printable import printable
from nirls_ir.history.pass_names import caption
from nirls_ir.text.document import Dump
from nirls_ir.text.parsed_function import ParsedFunction


def register(server: Server) -> None:
    server.handle("textDocument/documentSymbol", _outline, documentSymbolProvider=True)


def _outline(server: Server, params: Json) -> Awaitable[list[Json]]:
    snapshot = server.snapshot(params)
    is_nested = server.supports("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")

    def work(progress: Progress) -> list[Json]:
        symbols = list(_shaders(snapshot, progress))
        return symbols if is_nested else list(_flattened(snapshot.uri, symbols, ""))

    return server.in_background("Outlining", work, params)


def _shaders(snapshot: Snapshot, progress: Progress) -> Iterator[Json]:
    """A symbol must hold its children, so a shader that a log comes back to gets another."""
    numbered = enumerate(snapshot.document.dumps, 1)
    for _, run in groupby(numbered, lambda each: each[1].identity if each[1].is_headed else each[0]):
        dumps, children = list(run), []
        for number, dump in dumps:
            progress.report(dump.row, snapshot.document.row_count)
            functions = [] if snapshot.is_large else _functions(snapshot, dump)
            label = caption(dump).text
            if label or len(dumps) > 1:
                name, detail = label or f"dump {number}", f"dump {number}" if label else ""
                children.append(_symbol(snapshot, name, detail, SymbolKind.Namespace, dump.rows, functions))
            else:
                children += functions
        identity, rows = dumps[0][1].identity, range(dumps[0][1].row, dumps[-1][1].rows.stop)
        stage = identity.stage.removeprefix("MESA_SHADER_").lower() if identity.stage else "NIR"
        title, *details = filter(None, (identity.name, stage, identity.debug_label))
        yield _symbol(snapshot, title, ", ".join(details), SymbolKind.Module, rows, children)


def _functions(snapshot: Snapshot, dump: Dump) -> list[Json]:
    symbols = []
    for function in dump.shader.functions:
        blocks = list(_blocks(snapshot, dump, function))
        rows = _in_document(dump, function.rows)
        symbols += (
            [_symbol(snapshot, function.name, "", SymbolKind.Function, rows, blocks)]
            if function.name
            else blocks
        )
    return symbols


def _blocks(snapshot: Snapshot, dump: Dump, function: ParsedFunction) -> Iterator[Json]:
    for block in function.blocks:
        if block.name and block.rows:
            successors = ", ".join(filter(None, function.cfg.names(block.succs)))
            detail = successors and f"→ {successors}"
            yield _symbol(snapshot, block.name, detail, SymbolKind.Key, _in_document(dump, block.rows), [])


def _in_document(dump: Dump, rows: range) -> range:
    return range(dump.row + rows.start, dump.row + rows.stop)


def _symbol(
    snapshot: Snapshot, name: str, detail: str, kind: SymbolKind, rows: range, children: list[Json]
) -> Json:
    return {
        "name": printable(name),
        "detail": printable(detail),
        "kind": kind.value,
        "range": _whole_rows(snapshot, rows),
        "selectionRange": _whole_rows(snapshot, rows[:1]),
        "children": children,
    }


def _whole_rows(snapshot: Snapshot, rows: range) -> Json:
    """In a large log it stops at the start of the last, so that no row need be read."""
    end = 0 if snapshot.is_large else snapshot.line_end(rows[-1])["character"]
    return lsp_range(rows.start, 0, rows[-1], end)


def _flattened(uri: str, symbols: list[Json], container: str) -> Iterator[Json]:
    for each in symbols:
        location = {"uri": uri, "range": each["range"]}
        yield {"name": each["name"], "kind": each["kind"], "location": location, "containerName": container}
        yield from _flattened(uri, each["children"], each["name"])
