"""Keeps the open documents as the editor has them."""

import gc
import sys
from contextlib import suppress
from dataclasses import replace

from lsprotocol import types as lsp

from nirls.analysis import Analysis
from nirls.lsp.configuration import config_of
from nirls.lsp.encoding import Encoding
from nirls.lsp.ir import forget_functions
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot, read_position
from nirls_ir.text.document import Document


def register(server: Server) -> None:
    server.handle(lsp.TEXT_DOCUMENT_DID_OPEN, _open)
    server.handle(lsp.TEXT_DOCUMENT_DID_CHANGE, _change)
    server.handle(lsp.TEXT_DOCUMENT_DID_CLOSE, _close)


def _open(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    item, encoding = params.text_document, Encoding(server.workspace.position_encoding)
    analysis = Analysis(Document(item.text), config_of(server, item.uri))
    server.store(item.uri, Snapshot(item.uri, item.version, analysis, encoding))


def _change(server: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    snapshot = server.documents.get(params.text_document.uri)
    if snapshot is None:  # VS Code may send the edit that reverts a file after it has closed it
        return
    document, row = snapshot.document, None
    for change in params.content_changes:
        if isinstance(change, lsp.TextDocumentContentChangePartial):
            start = read_position(document, snapshot.encoding, change.range.start)
            end = read_position(document, snapshot.encoding, change.range.end)
            document, row = document.edited(start, end, change.text), start.row
        else:
            document = Document(change.text)
    version, analysis = params.text_document.version, snapshot.analysis.updated(document)
    server.store(snapshot.uri, replace(snapshot, version=version, analysis=analysis, edited_row=row))


def _close(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    server.store(params.text_document.uri, None)
    if not server.documents:
        _give_memory_back()


def _give_memory_back() -> None:
    """Full collections are otherwise put off, and glibc keeps the pages that a log's sections filled."""
    forget_functions()
    gc.collect()
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).malloc_trim(0)
