"""Progress of long work, and the user's wish to stop it."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from itertools import count
from typing import Self, TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

T = TypeVar("T")

_QUIET_SECONDS = 0.03  # shorter work shows nothing
_SECONDS_BETWEEN_REPORTS = 0.1
_numbers = count(1)


class Cancelled(Exception):
    """Unwinds a worker thread whose result nobody waits for."""


class Progress:
    """Entered by a task, which is cancelled if the user asks. `report` may be called from any thread."""

    def __init__(self, server: LanguageServer, title: str, token: lsp.ProgressToken | None = None) -> None:
        self._server = server
        self._title = title
        self._token = f"nirls/{next(_numbers)}" if token is None else token
        self._loop = asyncio.get_running_loop()
        self._task = asyncio.current_task()
        self._has_begun = self._is_closed = False
        self._reported_at = time.monotonic()
        self._percentage = 0
        self._timer: asyncio.TimerHandle | None = None
        window = server.client_capabilities.window
        if token is not None:
            self._begin()
        elif window and window.work_done_progress:
            self._timer = self._loop.call_later(_QUIET_SECONDS, self._create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_begun:
            self._server.work_done_progress.end(self._token, lsp.WorkDoneProgressEnd())
        if self._timer:
            self._timer.cancel()
        self._is_closed = True
        self._task = self._timer = None

    def report(self, done: int, total: int) -> None:
        """Raises Cancelled once the work is no longer wanted, so call it often."""
        if self._is_closed:
            raise Cancelled
        if (now := time.monotonic()) - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._reported_at = now
            # Work may go round again, but LSP wants a figure that only rises.
            self._percentage = min(100, max(self._percentage, 100 * done // max(1, total)))
            self._loop.call_soon_threadsafe(self._send_report)

    def poll(self) -> None:
        """For work that cannot tell how far it has come."""
        self.report(0, 1)

    def over(self, items: Sequence[T]) -> Iterator[T]:
        """With a report before each."""
        for done, item in enumerate(items):
            self.report(done, len(items))
            yield item

    def _create(self) -> None:
        params = lsp.WorkDoneProgressCreateParams(self._token)
        self._server.window_work_done_progress_create(params).add_done_callback(self._created)

    def _created(self, answer: Future[None]) -> None:
        if not (self._is_closed or answer.cancelled() or answer.exception()):
            self._begin()

    def _begin(self) -> None:
        self._has_begun = True
        bars = self._server.work_done_progress
        bars.begin(self._token, lsp.WorkDoneProgressBegin(self._title, cancellable=True, percentage=0))
        bars.tokens[self._token].add_done_callback(lambda _: self._task and self._task.cancel())

    def _send_report(self) -> None:
        if self._has_begun and not self._is_closed:
            report = lsp.WorkDoneProgressReport(percentage=self._percentage)
            self._server.work_done_progress.report(self._token, report)
