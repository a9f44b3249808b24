"""Shaders, their dumps, functions and blocks, as symbols."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from lsprotocol import types as lsp
from lsprotocol.types import SymbolKind

from nirls.lsp.server import Job, Server
from nirls.lsp.snapshot import Snapshot, lsp_range
from nirls.printable import printable
from nirls_ir.history.pass_names import caption
from nirls_ir.text.document import Dump
from nirls_ir.text.parsed_function import ParsedFunction

_CLIENT = "text_document.document_symbol"


def register(server: Server) -> None:
    server.handle_in_thread(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, "Outlining", _outline)


def _outline(
    job: Job, _params: lsp.DocumentSymbolParams
) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    knows_key = job.server.accepts(f"{_CLIENT}.symbol_kind.value_set", SymbolKind.Key)
    symbols = list(_shaders(job, SymbolKind.Key if knows_key else SymbolKind.Field))
    if job.server.capability(f"{_CLIENT}.hierarchical_document_symbol_support"):
        return symbols
    return list(_flattened(job.snapshot.uri, symbols, ""))


def _shaders(job: Job, block_kind: SymbolKind) -> Iterator[lsp.DocumentSymbol]:
    """A symbol must hold its children, so a shader that a log comes back to gets another."""
    snapshot = job.snapshot
    numbered = enumerate(snapshot.document.dumps, 1)
    for _, run in groupby(numbered, lambda each: each[1].identity if each[1].is_headed else each[0]):
        dumps, children = list(run), []
        for number, dump in dumps:
            job.progress.report(dump.row, snapshot.document.row_count)
            functions = [] if snapshot.is_large else _functions(snapshot, dump, block_kind)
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


def _functions(snapshot: Snapshot, dump: Dump, block_kind: SymbolKind) -> list[lsp.DocumentSymbol]:
    symbols = []
    for function in dump.shader.functions:
        blocks = list(_blocks(snapshot, dump, function, block_kind))
        rows = _in_document(dump, function.rows)
        symbols += (
            [_symbol(snapshot, function.name, "", SymbolKind.Function, rows, blocks)]
            if function.name
            else blocks
        )
    return symbols


def _blocks(
    snapshot: Snapshot, dump: Dump, function: ParsedFunction, kind: SymbolKind
) -> Iterator[lsp.DocumentSymbol]:
    for block in function.blocks:
        if block.name and block.rows:
            successors = ", ".join(filter(None, function.cfg.succ_names[block.number]))
            detail = successors and f"→ {successors}"
            yield _symbol(snapshot, block.name, detail, kind, _in_document(dump, block.rows), [])


def _in_document(dump: Dump, rows: range) -> range:
    return range(dump.row + rows.start, dump.row + rows.stop)


def _symbol(
    snapshot: Snapshot,
    name: str,
    detail: str,
    kind: SymbolKind,
    rows: range,
    children: list[lsp.DocumentSymbol],
) -> lsp.DocumentSymbol:
    whole, first = _whole_rows(snapshot, rows), _whole_rows(snapshot, rows[:1])
    return lsp.DocumentSymbol(printable(name), kind, whole, first, printable(detail), children=children)


def _whole_rows(snapshot: Snapshot, rows: range) -> lsp.Range:
    """In a large log it stops at the start of the last, so that no row need be read."""
    end = 0 if snapshot.is_large else snapshot.line_end(rows[-1]).character
    return lsp_range(rows.start, 0, rows[-1], end)


def _flattened(
    uri: str, symbols: Sequence[lsp.DocumentSymbol], container: str
) -> Iterator[lsp.SymbolInformation]:
    for each in symbols:
        yield lsp.SymbolInformation(
            lsp.Location(uri, each.range), each.name, each.kind, container_name=container
        )
        yield from _flattened(uri, each.children or (), each.name)
