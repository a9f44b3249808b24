"""What a feature is given: the open documents, the client, and ways to register and to work long.

Handlers run on the event loop, take `(server, params)` and return plain JSON. One that may take more
than a few milliseconds returns `server.in_background(…)`. `UserError` fails a request with its words.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from cattrs import Converter
from lsprotocol.types import MessageType
from pygls.exceptions import FeatureRequestError, JsonRpcContentModified
from pygls.server import JsonRPCServer

from nirls.errors import UserError
from nirls.lsp.connection import Connection, log
from nirls.lsp.encoding import Encoding
from nirls.lsp.offers import Offer, Selection
from nirls.lsp.preferences import Preferences
from nirls.lsp.progress import Progress
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json, optional, required
from nirls.printable import printable

T = TypeVar("T")
Handler = Callable[["Server", Json], Any]

_MAX_WORKERS = 8


class Server(JsonRPCServer):
    protocol: Connection

    def __init__(self) -> None:
        super().__init__(Connection, Converter, _MAX_WORKERS)
        self.capabilities: Json = {}
        self.client_capabilities: Json = {}
        self.encoding = Encoding.UTF16
        self.preferences = Preferences()
        self.documents: dict[str, Snapshot] = {}
        self.progresses: dict[int | str, Progress] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        # What features contribute to one another. A command's handler gets the first argument.
        self.commands: dict[str, Handler] = {}
        self.action_providers: list[Callable[[Server, Selection], Iterable[Offer]]] = []
        self.hint_providers: list[Callable[[Server, Snapshot, range], Iterable[Json]]] = []
        # Called with the URI after a document was opened, edited, configured anew or closed.
        self.document_listeners: list[Callable[[Server, str], None]] = []

    def handle(self, method: str, handler: Handler, **capabilities: object) -> None:
        """Registers a request or a notification, with the server capabilities that announce it."""
        self.protocol.serve(method, partial(handler, self))
        self.capabilities.update(capabilities)

    # ---- Documents

    def snapshot(self, params: Json) -> Snapshot:
        """Of `params.textDocument`."""
        uri = required(params, "textDocument.uri", str)
        if uri not in self.documents:
            raise UserError(f"{uri} is not open")
        return self.documents[uri]

    def store(self, uri: str, snapshot: Snapshot | None) -> None:
        if snapshot:
            self.documents[uri] = snapshot
        else:
            self.documents.pop(uri, None)
        for listener in self.document_listeners:
            listener(self, uri)

    def ensure_current(self, snapshot: Snapshot) -> None:
        """Edits that were worked out for one text must not reach another."""
        if self.documents.get(snapshot.uri) is not snapshot:
            raise JsonRpcContentModified("the document has changed; ask again")

    def workspace_edit(self, snapshot: Snapshot, edits: list[Json]) -> Json:
        """With its version where the client can take one, so that it too refuses a changed text."""
        self.ensure_current(snapshot)
        if not self.supports("workspace.workspaceEdit.documentChanges"):
            return {"changes": {snapshot.uri: edits}}
        document = {"uri": snapshot.uri, "version": snapshot.version}
        return {"documentChanges": [{"textDocument": document, "edits": edits}]}

    # ---- The client

    def supports(self, capability: str) -> bool:
        return bool(optional(self.client_capabilities, capability, bool))

    def accepts(self, capability: str, choice: str) -> bool:
        """For a capability that is a list."""
        return choice in (optional(self.client_capabilities, capability, list) or ())

    async def ask(self, method: str, params: Json) -> Any:
        """None if the client refuses."""
        return await self.protocol.send_request_async(method, params)

    def refresh(self, feature: str) -> None:
        """Has the client ask again for its `inlayHint`, `codeLens` or `semanticTokens`."""
        if self.supports(f"workspace.{feature}.refreshSupport"):
            self.protocol.send_request(f"workspace/{feature}/refresh")

    def show(self, message: str, kind: MessageType = MessageType.Error) -> None:
        # VS Code makes a link of `[words](target)` in a message.
        words = printable(message).replace("](", "] (")
        self.protocol.notify("window/showMessage", {"type": kind.value, "message": words})

    def report_server_error(self, error: Exception, source: Any) -> None:
        if source is not FeatureRequestError:  # that one is in its response
            log.warning("A notification was not handled: %s", error)

    # ---- Long work

    async def in_background(self, title: str, work: Callable[[Progress], T], params: Json | None = None) -> T:
        """Runs `work` in a thread, with progress under the `workDoneToken` of `params` or a new one.

        A cancelled request is answered at once. Its thread stops at its next `Progress.report`.
        """
        with self.progress(title, params) as progress:
            return await asyncio.get_running_loop().run_in_executor(self.thread_pool, work, progress)

    @contextmanager
    def progress(self, title: str, params: Json | None = None) -> Iterator[Progress]:
        """If the user cancels it, so is the current task."""
        token = optional(params, "workDoneToken", str) or optional(params, "workDoneToken", int)
        progress = Progress(self.protocol, title, token, self.supports("window.workDoneProgress"))
        self.progresses[progress.token] = progress
        try:
            yield progress
        finally:
            self.progresses.pop(progress.token, None)
            progress.close()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """For work that no request waits for."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)  # the loop holds it only weakly
        task.add_done_callback(self._tasks.discard)
        return task
