"""The values of a run, kept as inlay hints until their document changes."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types as lsp

from nirls.lsp.server import Job, Server
from nirls.lsp.snapshot import Snapshot
from nirls_ir.text.document import Document, Dump


class _Shown(NamedTuple):
    document: Document
    labels: dict[int, str]  # by row of the document


class ValueHints:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._shown: dict[str, _Shown] = {}
        server.hint_providers.append(self._hints)
        server.document_listeners.append(self._drop_if_stale)

    def __contains__(self, uri: str) -> bool:
        return uri in self._shown

    def show(self, snapshot: Snapshot, dump: Dump, labels: dict[int, str]) -> None:
        self._server.ensure_current(snapshot)
        in_document = {dump.row + row: label for row, label in labels.items()}
        self._shown[snapshot.uri] = _Shown(snapshot.document, in_document)
        self._server.refresh_inlay_hints()

    def clear(self, uri: str) -> None:
        if self._shown.pop(uri, None):
            self._server.refresh_inlay_hints()

    def _drop_if_stale(self, server: Server, uri: str) -> None:
        snapshot, shown = server.documents.get(uri), self._shown.get(uri)
        if shown and not (snapshot and snapshot.document is shown.document):
            self.clear(uri)

    def _hints(self, job: Job, rows: range) -> Iterator[lsp.InlayHint]:
        shown = self._shown.get(job.snapshot.uri)
        if job.server.preferences.value_hints and shown and shown.document is job.snapshot.document:
            for row, label in shown.labels.items():
                if row in rows:
                    yield lsp.InlayHint(job.snapshot.line_end(row), label, padding_left=True)
