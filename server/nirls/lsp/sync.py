"""Keeps the open documents as the editor has them."""

import gc
import sys
from contextlib import suppress
from dataclasses import replace

from nirls.analysis import Analysis
from nirls.lsp.configuration import config_of
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot, read_position
from nirls.lsp.wire import Json, required
from nirls_ir.text.document import Document

_INCREMENTAL = 2


def register(server: Server) -> None:
    server.handle("textDocument/didOpen", _open, textDocumentSync={"openClose": True, "change": _INCREMENTAL})
    server.handle("textDocument/didChange", _change)
    server.handle("textDocument/didClose", _close)


def _open(server: Server, params: Json) -> None:
    uri, version = required(params, "textDocument.uri", str), required(params, "textDocument.version", int)
    analysis = Analysis(Document(required(params, "textDocument.text", str)), config_of(server, uri))
    server.store(uri, Snapshot(uri, version, analysis, server.encoding))


def _change(server: Server, params: Json) -> None:
    snapshot = server.snapshot(params)
    document, row = snapshot.document, None
    for change in required(params, "contentChanges", list):
        text = required(change, "text", str)
        if change.get("range") is None:
            document = Document(text)
        else:
            start = read_position(document, server.encoding, change, "range.start")
            end = read_position(document, server.encoding, change, "range.end")
            document, row = document.edited(start, end, text), start.row
    version = required(params, "textDocument.version", int)
    analysis = snapshot.analysis.updated(document)
    server.store(snapshot.uri, replace(snapshot, version=version, analysis=analysis, edited_row=row))


def _close(server: Server, params: Json) -> None:
    server.store(required(params, "textDocument.uri", str), None)
    if not server.documents:
        _give_memory_back()


def _give_memory_back() -> None:
    """Full collections are otherwise put off, and glibc keeps the pages that a log's sections filled."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).malloc_trim(0)
