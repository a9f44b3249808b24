"""The logs that requests name: open documents, and files too large or too compressed to be opened."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from stat import S_ISREG
from threading import Lock
from typing import NamedTuple, NoReturn, TypeVar

import attrs
from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from nirls import mda
from nirls.analysis import Analysis
from nirls.config import Config
from nirls.errors import UserError, reason
from nirls.files import read_file
from nirls.lsp.configuration import config_of
from nirls.lsp.custom.keys import Keys, number_of
from nirls.lsp.progress import Cancelled, Progress
from nirls.lsp.server import Server
from nirls_ir.history.log import Entry, History, Log
from nirls_ir.memo import lazy
from nirls_ir.text.document import Document
from nirls_passes.targets import TARGETS

T = TypeVar("T")
AboutLog = TypeVar("AboutLog", bound="LogParams")
Report = Callable[[int, int], None]

_FILES_KEPT = 2  # each may take as much memory as it has bytes


@attrs.frozen
class LogParams:
    log: str
    work_done_token: lsp.ProgressToken | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class DumpRef(LogParams):
    dump: int | str  # its number or its key


@attrs.frozen
class DumpLabel:
    dump: int
    key: str
    pass_: str | None


class Source:
    """One version of a log. The first request that needs it reads it, and the others wait for that."""

    def __init__(self, version: object, read: Callable[[Report], Document]) -> None:
        self.version = version
        self._read = read
        self._document: Document | None = None  # a cancelled request leaves it for the next
        self._log: Log | None = None
        self._lock = Lock()

    def log(self, report: Report = lambda _done, _total: None) -> Log:
        with self._lock:
            if self._log is None:
                try:
                    document = self._document = self._document or self._read(report)
                except Cancelled as error:
                    # Its frames hold all that was read, and the next request is about to read it again.
                    raise error.with_traceback(None) from None
                # Finding the dumps is the second half of the work. Section by section, it can be stopped.
                total = len(document.sections)
                for number in range(total):
                    report(total + number, 2 * total)
                    document.dumps_in(number)
                self._log = Log(document)
            return self._log

    @lazy
    def keys(self) -> Keys:
        return Keys(self.log())


class Query(NamedTuple):
    """A request about a log, as its worker thread sees it."""

    source: Source
    log: Log
    config: Config
    progress: Progress

    def entry(self, dump: int | str) -> Entry:
        return self.log.entry(number_of(dump, self.source.keys.dumps)) or _refuse("dump", dump)

    def history(self, shader: int | str) -> History:
        return self.log.history(number_of(shader, self.source.keys.shaders)) or _refuse("shader", shader)

    def label(self, entry: Entry) -> tuple[int, str, str | None]:
        """The fields of a `DumpLabel`."""
        return entry.number, self.source.keys.dumps[entry.number], entry.title

    def preface(self, entry: Entry) -> str:
        """A comment by which a dump, opened on its own, keeps the target rules that it has in its log."""
        if entry.caption.is_failure:
            return "// nirls: target=none (validation failed before the last pass)\n"
        if entry is not self.log.history_of(entry).entries[-1]:
            return "// nirls: target=none (more passes follow)\n"
        target, origin = Analysis(self.log.document, self.config).target(entry.dump)
        # The editor's setting applies anyway, and so does the nirls.toml that defines a project's own target.
        if target and (origin == "comment" or (origin != "setting" and target.name in TARGETS)):
            return f"// nirls: target={target.name}\n"
        return ""

    def first_line(self, entry: Entry) -> int:
        """Of a dump in its own text, below the preface."""
        return self.preface(entry).count("\n")


def _refuse(kind: str, wanted: int | str) -> NoReturn:
    if isinstance(wanted, str):
        raise UserError(f"The log has changed, and no longer has the {kind} “{wanted}”.")
    raise UserError(f"The log has no {kind} {wanted}. It may have changed since it was listed.")


class Logs:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._open: dict[str, Source] = {}
        self._on_disk: dict[str, Source] = {}  # the most recently used comes last
        # glibc gives freed memory back only to the thread that had it, so one thread reads every file.
        self._reader = ThreadPoolExecutor(1)
        server.document_listeners.append(self._forget)

    def handle(
        self, method: str, kind: type[AboutLog], title: str, work: Callable[[Query, AboutLog], object]
    ) -> None:
        """Declares a request about a log, with `title` on its progress."""

        async def answer(_server: Server, params: AboutLog) -> object:
            return await self.answer(title, work, params)

        self._server.handle(self._server.declared(method, kind), answer)

    async def answer(self, title: str, work: Callable[[Query, AboutLog], T], params: AboutLog) -> T:
        """Runs `work` in the background, on the log that `params.log` names."""
        query = self.opener(params.log)
        return await self._server.in_background(
            title, lambda progress: work(query(progress), params), params.work_done_token
        )

    def opener(self, uri: str) -> Callable[[Progress], Query]:
        """Settles now which version of the log is meant. A worker thread then reads it."""
        snapshot = self._server.documents.get(uri)
        source = self.of_document(uri, snapshot.document) if snapshot else self._of_file(uri)
        config = snapshot.analysis.config if snapshot else config_of(self._server, uri)
        return lambda progress: Query(source, source.log(progress.report), config, progress)

    def of_document(self, uri: str, document: Document) -> Source:
        source = self._open.get(uri)
        if source is None or source.version is not document:
            source = self._open[uri] = Source(document, lambda _: document)
        return source

    def _of_file(self, uri: str) -> Source:
        source = self._on_disk.pop(uri, None)
        path = to_fs_path(uri) or uri
        statuses = _statuses(path, uri)
        version = [(each.st_ino, each.st_size, each.st_mtime_ns) for each in statuses]
        size = sum(each.st_size for each in statuses)

        def read(report: Report) -> Document:
            reading = self._reader.submit(read_file, path, lambda done: report(min(done, size), 2 * size))
            return reading.result().document

        if source is None or source.version != version:
            source = Source(version, read)
        self._on_disk = dict([*self._on_disk.items(), (uri, source)][-_FILES_KEPT:])
        return source

    def _forget(self, _server: Server, uri: str) -> None:
        self._open.pop(uri, None)


def _statuses(path: str, uri: str) -> list[os.stat_result]:
    """Of a regular file, or of those in an unpacked archive. Reading a pipe or a terminal would never end."""
    if uri.startswith("file:"):
        try:
            if mda.is_unpacked(path):
                return [each.stat() for each in Path(path).rglob("*")]
            if S_ISREG((status := os.stat(path)).st_mode):
                return [status]
        except FileNotFoundError:
            raise UserError(f"{os.path.basename(path)} no longer exists.") from None
        except (OSError, ValueError) as error:
            raise UserError(f"cannot read {path}: {reason(error)}") from None
    raise UserError(f"{path} is neither an open document nor a file.")
