"""The logs that requests name: open documents, and files too large or too compressed to be opened."""

import os
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple, TypeVar

import attrs
from lsprotocol import types as lsp

from nirls.config import Config
from nirls.errors import UserError
from nirls.files import read_file
from nirls.lsp.configuration import config_of
from nirls.lsp.custom.places import file_at
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls_ir.history.log import Entry, Log
from nirls_ir.text.document import Document

T = TypeVar("T")
AboutLog = TypeVar("AboutLog", bound="LogParams")

_FILES_KEPT = 2  # each may take as much memory as it has bytes


@attrs.frozen
class LogParams:
    log: str
    work_done_token: lsp.ProgressToken | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class DumpRef(LogParams):
    dump: int


class Source:
    """One version of a log. The first request that needs it reads it, and the others wait for that."""

    def __init__(self, version: object, read: Callable[[], Document]) -> None:
        self.version = version
        self._read = read
        self._log: Log | None = None
        self._lock = Lock()

    def log(self, report: Callable[[int, int], None] = lambda _done, _total: None) -> Log:
        with self._lock:
            if self._log is None:
                document = self._read()
                # Finding the dumps is most of the work, and section by section it can be stopped.
                for number in range(len(document.sections)):
                    report(number, len(document.sections))
                    document.dumps_in(number)
                self._log = Log(document)
            return self._log


class Query(NamedTuple):
    """A request about a log, as its worker thread sees it."""

    log: Log
    config: Config
    progress: Progress

    def entry(self, number: int) -> Entry:
        if entry := self.log.entry(number):
            return entry
        raise UserError(f"The log has no dump {number}. It may have changed since it was listed.")


class Logs:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._open: dict[str, Source] = {}
        self._on_disk: dict[str, Source] = {}  # the most recently used comes last
        server.document_listeners.append(self._forget)

    async def answer(self, title: str, work: Callable[[Query, AboutLog], T], params: AboutLog) -> T:
        """Runs `work` in the background, on the log that `params.log` names."""
        uri = params.log
        snapshot = self._server.documents.get(uri)
        source = self.of_document(uri, snapshot.document) if snapshot else self._of_file(file_at(uri))
        config = snapshot.analysis.config if snapshot else config_of(self._server, uri)
        return await self._server.in_background(
            title,
            lambda progress: work(Query(source.log(progress.report), config, progress), params),
            params.work_done_token,
        )

    def of_document(self, uri: str, document: Document) -> Source:
        source = self._open.get(uri)
        if source is None or source.version is not document:
            source = self._open[uri] = Source(document, lambda: document)
        return source

    def _of_file(self, path: str) -> Source:
        status = os.stat(path)
        version = status.st_ino, status.st_size, status.st_mtime_ns
        source = self._on_disk.pop(path, None)
        if source is None or source.version != version:
            source = Source(version, lambda: read_file(path).document)
        self._on_disk = dict([*self._on_disk.items(), (path, source)][-_FILES_KEPT:])
        return source

    def _forget(self, _server: Server, uri: str) -> None:
        self._open.pop(uri, None)
