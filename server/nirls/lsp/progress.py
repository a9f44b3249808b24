"""Progress of long work, and the user's wish to stop it."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TypeVar

from nirls.lsp.connection import Connection
from nirls.lsp.wire import Json

T = TypeVar("T")

_QUIET_SECONDS = 0.03  # shorter work shows nothing
_SECONDS_BETWEEN_REPORTS = 0.1
_numbers = count(1)


class Cancelled(Exception):
    """Unwinds a worker thread whose result nobody waits for."""


class Progress:
    """Made and closed on the event loop. `report` may be called from any thread."""

    def __init__(self, connection: Connection, title: str, token: int | str | None, may_create: bool) -> None:
        self.token = f"nirls/{next(_numbers)}" if token is None else token
        self._connection = connection
        self._title = title
        self._loop = asyncio.get_running_loop()
        self._task = asyncio.current_task()
        self._has_begun = self._is_closed = False
        self._reported_at = time.monotonic()
        self._percentage = 0
        self._timer: asyncio.TimerHandle | None = None
        if token is not None:
            self._begin()
        elif may_create:
            self._timer = self._loop.call_later(_QUIET_SECONDS, self._create)

    def report(self, done: int, total: int) -> None:
        """Raises Cancelled once the work is no longer wanted, so call it often."""
        if self._is_closed:
            raise Cancelled
        if (now := time.monotonic()) - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._reported_at = now
            # Work may go round again, but LSP wants a figure that only rises.
            self._percentage = min(100, max(self._percentage, 100 * done // max(1, total)))
            self._loop.call_soon_threadsafe(self._send, {"kind": "report", "percentage": self._percentage})

    def over(self, items: Sequence[T]) -> Iterator[T]:
        """With a report before each."""
        for done, item in enumerate(items):
            self.report(done, len(items))
            yield item

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def close(self) -> None:
        self._send({"kind": "end"})
        self._is_closed = True
        self._task = None
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _create(self) -> None:
        params = {"token": self.token}
        self._connection.send_request("window/workDoneProgress/create", params, lambda _: self._begin())

    def _begin(self) -> None:
        self._has_begun = True
        self._send({"kind": "begin", "title": self._title, "cancellable": True, "percentage": 0})

    def _send(self, value: Json) -> None:
        if self._has_begun and not self._is_closed:
            self._connection.notify("$/progress", {"token": self.token, "value": value})
