"""Checks each document as it changes, without holding up a request, and publishes the result."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from lsprotocol import types as lsp

from nirls.lsp.progress import Progress
from nirls.lsp.report import Reporter
from nirls.lsp.rule_files import is_rule_file
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot
from nirls_ir.text.section import Section

_SLICE_SECONDS = 0.004
_MAX_ROWS_IN_A_SLICE = 1_000
_SURVEYS_AT_ONCE = 20
_TURNS_TO_HANDLE_A_MESSAGE = 5  # of the event loop, from noticing it to answering it

# Its own thread, so that diagnostics never queue behind long requests.
_checker = ThreadPoolExecutor(1, "checker")


def register(server: Server) -> None:
    publishers: dict[str, _Publisher] = {}

    def follow(server: Server, uri: str) -> None:
        if uri in server.documents and not is_rule_file(server.documents[uri]):
            if uri not in publishers:
                publishers[uri] = _Publisher(server, uri)
            publishers[uri].wake()
        elif publisher := publishers.pop(uri, None):
            publisher.close()

    server.document_listeners.append(follow)


class _Publisher:
    def __init__(self, server: Server, uri: str) -> None:
        self._server = server
        self._uri = uri
        self._reporter = Reporter(server.capability("text_document.publish_diagnostics.related_information"))
        self._task: asyncio.Task[None] | None = None
        self._slice_ends = 0.0

    def wake(self) -> None:
        if self._task is None or self._task.done():
            self._task = self._server.spawn(self._catch_up())

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._publish(None, [])

    async def _catch_up(self) -> None:
        """Versions that come while one is being checked are skipped for the newest."""
        self._slice_ends = time.monotonic() + _SLICE_SECONDS
        with Progress(self._server, "Checking NIR") as progress:
            while not await self._check(snapshot := self._server.documents[self._uri], progress):
                pass
        found = self._reporter.report(snapshot, self._server.preferences.max_diagnostics)
        found += (each for provider in self._server.diagnostic_providers for each in provider(self._uri))
        self._publish(snapshot.version, found)

    async def _check(self, snapshot: Snapshot, progress: Progress) -> bool:
        """False if the document changed meanwhile. What was checked by then is not lost."""
        analysis, sections = snapshot.analysis, snapshot.document.sections
        unsurveyed = analysis.unsurveyed()
        for first in range(0, len(unsurveyed), _SURVEYS_AT_ONCE):
            for number in unsurveyed[first : first + _SURVEYS_AT_ONCE]:
                analysis.survey(number)
            if not await self._is_current_after_pause(snapshot):
                return False
        unchecked = analysis.unchecked()
        edited = snapshot.document.section_number(snapshot.edited_row or 0)
        for done, number in enumerate(unchecked):
            remember = snapshot.edited_row is None or number == edited
            if _is_quick(sections[number]):
                analysis.check(number, remember)
            else:
                await asyncio.wrap_future(_checker.submit(analysis.check, number, remember))
            progress.report(len(sections) - len(unchecked) + done, len(sections))
            if done + 1 < len(unchecked) and not await self._is_current_after_pause(snapshot):
                return False
        return self._server.documents[self._uri] is snapshot

    async def _is_current_after_pause(self, snapshot: Snapshot) -> bool:
        if time.monotonic() > self._slice_ends:
            for _ in range(_TURNS_TO_HANDLE_A_MESSAGE):
                await asyncio.sleep(0)
            self._slice_ends = time.monotonic() + _SLICE_SECONDS
        return self._server.documents[self._uri] is snapshot

    def _publish(self, version: int | None, diagnostics: list[lsp.Diagnostic]) -> None:
        params = lsp.PublishDiagnosticsParams(self._uri, diagnostics, version)
        self._server.text_document_publish_diagnostics(params)


def _is_quick(section: Section) -> bool:
    return section.line_ends <= _MAX_ROWS_IN_A_SLICE or section.is_spliced
